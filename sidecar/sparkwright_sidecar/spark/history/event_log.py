"""What `historyServer: NAME` gives a job or a Connect server: the properties, and the claim or the store's settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import HistorySpec
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.history import store
from sparkwright_sidecar.spark.longrunning.children import digest
from sparkwright_sidecar.spark.longrunning.daemon import STOCK_IMAGE_ID
from sparkwright_sidecar.spark.secret_refs import REDACTION, SecretRefs, redaction_regex

ENABLED = "spark.eventLog.enabled"
DIRECTORY = "spark.eventLog.dir"

_PACKAGES, _REPOSITORIES = "spark.jars.packages", "spark.jars.repositories"
# What `advise` reads. Without a polling interval, memory is sampled only at each heartbeat, 10 s apart.
_FOR_SIZING = {
    "spark.eventLog.logStageExecutorMetrics": "true",
    "spark.executor.processTreeMetrics.enabled": "true",
    "spark.executor.metrics.pollingInterval": "1s",
}
_ROLLING = "spark.eventLog.rolling."
# A rolling log is a directory, and one that the server may not read ends its every scan. One such file is skipped.
_FOR_A_CLAIM = {f"{_ROLLING}enabled": "false"}
# An object store shows a file only once it is closed, so this much is what a killed driver loses.
_FOR_REMOTE = {f"{_ROLLING}enabled": "true", f"{_ROLLING}maxFileSize": "10m"}
# Not the default file system, which would move the job's own data.
_OF_THE_STORE = re.compile(r"spark\.hadoop\.d?fs\.(?!defaultFS$|default\.name$)")
# Hadoop reads `impl` before it knows the bucket.
_S3A_OPTION = re.compile(r"spark\.hadoop\.fs\.s3a\.(?!impl(?:\.|$)|bucket\.)(.+)")


@dataclass(frozen=True)
class EventLog:
    """Where one server reads event logs, and how a driver gets there."""

    server: str
    url: str
    directory: str
    claim: str = ""
    properties: Mapping[str, str] = field(default_factory=dict)
    secrets: SecretRefs = field(default_factory=dict)
    spark_version: str = ""
    packages: Mapping[str, str] = field(default_factory=dict)
    """What the server fetches to reach the store. Those jars fit one version of Spark."""
    is_missing: bool = False
    """No server has been ready on that directory, so the driver has to make it."""

    def for_job(self, own: Mapping[str, str], *, is_named: bool) -> "EventLog | None":
        """What is left beside the job's `own` properties, which win. None if they log elsewhere or not at all."""
        if _is_turned_off(own):
            return None
        if own.get(DIRECTORY, self.directory).rstrip("/") != self.directory.rstrip("/"):
            # It may be the same place under another name, such as the job's own mount of the claim.
            return EventLog(self.server, self.url, own[DIRECTORY]) if is_named else None
        return replace(
            self,
            properties={key: value for key, value in self.properties.items() if key not in own},
            secrets={key: ref for key, ref in self.secrets.items() if key not in own},
        )

    @property
    def imprint(self) -> str:
        """A digest of what shapes a driver's pod, or has to agree with it."""
        secrets = {key: ref.to_json() for key, ref in self.secrets.items()}
        return digest([self.server, self.directory, self.claim, secrets, dict(self.packages), self.is_missing])

    def added_to(self, conf: Mapping[str, str], spark_version: str) -> dict[str, str]:
        """The properties to set over `conf`, which may hold the operator's defaults as well as the job's own."""
        usual = _FOR_SIZING | (_FOR_A_CLAIM if self.claim else _FOR_REMOTE)
        added = {key: value for key, value in usual.items() if key not in conf}
        if spark_version == self.spark_version:
            added |= {key: _joined(conf.get(key, ""), value, key) for key, value in self.packages.items()}
        if self.secrets:
            added[REDACTION] = redaction_regex(self.secrets, conf.get(REDACTION))
        return added | {ENABLED: "true", DIRECTORY: self.directory, **self.properties}


def read_event_log(server: Json) -> EventLog | None:
    """None if the SparkHistoryServer names no usable place. Any other mistake in it stops no job."""
    spec = store.read_store(server)
    if spec is None:
        return None
    status, directory = server.get("status") or {}, store.log_directory(spec)
    log = EventLog(server["metadata"]["name"], status.get("url") or "", directory, spec.claim_name or "")
    if log.claim:
        return log
    conf, secrets = spec.spark_conf or {}, spec.spark_conf_secret_refs or {}
    # Weakest first: of two keys that become one, the bucket's own stands.
    keys = sorted((key for key in {*conf, *secrets} if _OF_THE_STORE.match(key)), key=_is_for_a_bucket)
    sources = {_for_this_bucket(key, spec): key for key in keys}
    return replace(
        log,
        properties={key: conf[source] for key, source in sources.items() if source not in secrets},
        secrets={key: secrets[source] for key, source in sources.items() if source in secrets},
        spark_version=spec.spark_version or "",
        packages={key: conf[key] for key in (_PACKAGES, _REPOSITORIES) if key in conf},
        is_missing=status.get("logDirectory") != directory,
    )


def server_name(named: object, settings: Settings) -> str:
    """`named` is the spec's `historyServer`, where "" turns the default off. `settings` are the namespace's."""
    return named if isinstance(named, str) else settings.job_defaults.history_server


def needs_server(own: Mapping[str, str], *, is_named: bool) -> bool:
    """Whether a job with these properties of its own has to wait for a server that does not exist."""
    return not _is_turned_off(own) and (is_named or DIRECTORY not in own)


def check_history_server(named: str | None, own: Mapping[str, str]) -> list[Problem]:
    at = ("spec", "historyServer")
    if not named:
        return []
    if not names.is_service_name(named):
        return [Problem(at, f"must name a SparkHistoryServer: {names.DNS_LABEL_RULE}, starting with a letter")]
    if _is_turned_off(own):
        return [Problem(at, f"has no effect while {ENABLED} is not true; remove one of them", "warning")]
    if DIRECTORY in own:
        message = f"shows this job only if it reads the directory in {DIRECTORY}; remove that to use the server's"
        return [Problem(at, message, "warning")]
    return []


def with_claim(pod_spec: Json, container: str, claim: str) -> Json:
    """The pod, with the claim mounted in that container. The kubelet hangs on a pod that lists one claim twice."""
    volumes, ours = pod_spec.get("volumes", []), store.claim_volume(claim)
    own = next((each for each in volumes if each.get("persistentVolumeClaim") in _writable(claim)), None)
    mount = {"name": (own or ours)["name"], "mountPath": store.MOUNT_PATH}

    def mounted(each: Json) -> Json:
        mounts = each.get("volumeMounts", [])
        is_taken = any(other["mountPath"].rstrip("/") == store.MOUNT_PATH for other in mounts)
        return each if is_taken else each | {"volumeMounts": [*mounts, mount]}

    containers = [mounted(each) if each["name"] == container else each for each in pod_spec["containers"]]
    # The server's fsGroup opens the claim to that group. An fsGroup here would also change the job's other volumes.
    security = pod_spec.get("securityContext", {})
    groups = list(dict.fromkeys([*security.get("supplementalGroups", ()), STOCK_IMAGE_ID]))
    return pod_spec | {
        "containers": containers,
        "volumes": volumes if own else [*volumes, ours],
        "securityContext": security | {"supplementalGroups": groups},
    }


def _writable(claim: str) -> list[Json]:
    return [{"claimName": claim}, {"claimName": claim, "readOnly": False}]


def _is_turned_off(own: Mapping[str, str]) -> bool:
    return own.get(ENABLED, "true").strip().lower() != "true"


def _is_for_a_bucket(key: str) -> tuple[bool, str]:
    return ".bucket." in key, key


def _for_this_bucket(key: str, spec: HistorySpec) -> str:
    """So that the log's endpoint and keys leave those of the job's data alone."""
    location, option = urlsplit(spec.log_directory or ""), _S3A_OPTION.fullmatch(key)
    return f"spark.hadoop.fs.s3a.bucket.{location.netloc}.{option[1]}" if option and location.scheme == "s3a" else key


def _joined(own: str, inherited: str, key: str) -> str:
    """Two comma-separated lists. Of one package, the job's version stands."""
    items: dict[str, str] = {}
    for item in filter(None, map(str.strip, f"{own},{inherited}".split(","))):
        items.setdefault(item.rpartition(":")[0] if key == _PACKAGES else item, item)
    return ",".join(items.values())

"""What `historyServer: NAME` gives a job or a Connect server: the properties, and the claim or the store's settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import HistoryStatus
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.history import store
from sparkwright_sidecar.spark.history.store import PACKAGES, REPOSITORIES, S3A
from sparkwright_sidecar.spark.longrunning.children import digest
from sparkwright_sidecar.spark.secret_refs import REDACTION, SecretRefs, redaction_regex

ENABLED = "spark.eventLog.enabled"
DIRECTORY = "spark.eventLog.dir"
FIELD = ("spec", "historyServer")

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
# Where the server is silent on these, the job's hold for the log's bucket too.
_S3A_DESTINATION = (f"{S3A}endpoint", f"{S3A}aws.credentials.provider")


@dataclass(frozen=True)
class EventLog:
    """Where one server reads event logs, and how a driver gets there."""

    server: str
    url: str
    directory: str
    """Empty if the job has its own."""
    claim: str = ""
    properties: Mapping[str, str] = field(default_factory=dict)
    secrets: SecretRefs = field(default_factory=dict)
    spark_version: str = ""
    packages: Mapping[str, str] = field(default_factory=dict)
    """What the server fetches to reach the store. Those jars fit one version of Spark."""
    needs_directory: bool = False
    """No server has been ready on that directory, so the driver has to make it."""

    def for_job(self, own: Mapping[str, str], *, is_named: bool) -> "EventLog | None":
        """What is left beside the job's `own` properties, which win. None if they log elsewhere or not at all."""
        if _is_turned_off(own):
            return None
        if own.get(DIRECTORY, self.directory).rstrip("/") != self.directory.rstrip("/"):
            # It may be the same place under another name, such as the job's own mount of the claim.
            return EventLog(self.server, self.url, "") if is_named else None
        return replace(
            self,
            properties={key: value for key, value in self.properties.items() if key not in own},
            secrets={key: ref for key, ref in self.secrets.items() if key not in own},
        )

    @property
    def imprint(self) -> str:
        """A digest of what shapes a driver's pod, or has to agree with it."""
        secrets = {key: ref.to_json() for key, ref in self.secrets.items()}
        return digest([self.server, self.directory, self.claim, secrets, dict(self.packages), self.needs_directory])

    def added_to(self, conf: Mapping[str, str], spark_version: str) -> dict[str, str]:
        """The properties to set over `conf`, which may hold the operator's defaults as well as the job's own."""
        added = {key: value for key, value in _FOR_SIZING.items() if key not in conf} | {ENABLED: "true"}
        if not self.directory:
            return added
        added |= {key: value for key, value in (_FOR_A_CLAIM if self.claim else _FOR_REMOTE).items() if key not in conf}
        if _minor(spark_version) == _minor(self.spark_version):
            added |= {key: _joined(conf.get(key, ""), value, key) for key, value in self.packages.items()}
        if self.secrets:
            added[REDACTION] = redaction_regex(self.secrets, conf.get(REDACTION))
        return added | {DIRECTORY: self.directory, **self.properties}

    def warnings(self, conf: Mapping[str, str], image: str, pod_spec: Json) -> Iterator[Problem]:
        """Why a driver may not reach the store. `conf` has had `added_to` it."""
        if store.lacks_s3a(self.directory, image, conf, pod_spec):
            fix = f"use an image that has it, or add the version of its Hadoop to {PACKAGES}"
            yield self.warning(f"logs to S3, and Apache's image lacks hadoop-aws; {fix}")
        for key in _S3A_DESTINATION:
            own = store.for_the_bucket(key, self.directory)
            if key in conf and own not in conf and own not in self.secrets:
                yield self.warning(f"does not set {key}, so the job's holds for its logs too; set it in the server")

    def warning(self, message: str) -> Problem:
        return Problem(FIELD, f"SparkHistoryServer {self.server} {message}", "warning")


def read_event_log(server: Json) -> EventLog | None:
    """None if the SparkHistoryServer names no usable place."""
    if (place := store.read_store(server)) is None:
        return None
    status, conf = HistoryStatus.read(server.get("status")), dict(place.spark_conf or {})
    packages = {key: conf.pop(key) for key in (PACKAGES, REPOSITORIES) if key in conf}
    return EventLog(
        server["metadata"]["name"],
        status.url or "",
        place.log_directory,
        place.claim_name or "",
        conf,
        place.spark_conf_secret_refs or {},
        place.spark_version or "",
        packages,
        needs_directory=not place.claim_name and status.log_directory != place.log_directory,
    )


def server_name(named: object, settings: Settings) -> str:
    """`named` is the spec's `historyServer`, where "" turns the default off. `settings` are the namespace's."""
    return named if isinstance(named, str) else settings.job_defaults.history_server


def needs_server(own: Mapping[str, str], *, is_named: bool) -> bool:
    """Whether a job with these properties of its own has to wait for a server that does not exist."""
    return not _is_turned_off(own) and (is_named or DIRECTORY not in own)


def check_history_server(named: str | None, own: Mapping[str, str]) -> list[Problem]:
    if not named:
        return []
    if not names.is_service_name(named):
        return [Problem(FIELD, f"must name a SparkHistoryServer: {names.DNS_LABEL_RULE}, starting with a letter")]
    if _is_turned_off(own):
        return [Problem(FIELD, f"has no effect while {ENABLED} is not true; remove one of them", "warning")]
    if DIRECTORY in own:
        message = f"shows this job only if it reads the directory in {DIRECTORY}; remove that to use the server's"
        return [Problem(FIELD, message, "warning")]
    return []


def _is_turned_off(own: Mapping[str, str]) -> bool:
    return own.get(ENABLED, "true").strip().lower() != "true"


def _minor(version: str) -> list[str]:
    """Its releases share a version of Hadoop."""
    return version.split(".")[:2]


def _joined(own: str, inherited: str, key: str) -> str:
    """Two comma-separated lists. Of one package, the job's version stands."""
    items: dict[str, str] = {}
    for item in filter(None, map(str.strip, f"{own},{inherited}".split(","))):
        items.setdefault(item.rpartition(":")[0] if key == PACKAGES else item, item)
    return ",".join(items.values())

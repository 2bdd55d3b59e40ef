"""Where a history server's event logs are. The server and its jobs see them under the same name."""

import re
from collections.abc import Iterator, Mapping

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import HistorySpec, HistoryStatus, Store
from sparkwright_sidecar.api.problems import InvalidSpec, Problem, parse
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.secret_refs import check_secret_refs

VOLUME = "sparkwright-event-logs"
MOUNT_PATH = "/var/spark-event-logs"
PACKAGES, REPOSITORIES = "spark.jars.packages", "spark.jars.repositories"
S3A = "spark.hadoop.fs.s3a."

_CLASS_PATH = ("spark.jars", PACKAGES, "spark.driver.extraClassPath")
# Not the default file system, which would move the job's own data.
_OF_THE_STORE = re.compile(r"spark\.hadoop\.d?fs\.(?!defaultFS$|default\.name$)")
# Hadoop reads `impl` before it knows the bucket.
_S3A_OPTION = re.compile(rf"{re.escape(S3A)}(?!impl(?:\.|$)|bucket\.)(.+)")
_BUCKET = re.compile("s3a://([^/]+)")
_URI = re.compile(r"(?P<scheme>[a-zA-Z][-+.a-zA-Z0-9]*)://(?P<authority>[^/]*)(?P<path>.*)", re.DOTALL)
# Hadoop reads some of these as a pattern, Spark and the kubelet as a variable, and Spark 4.2 a comma as a list.
_SPECIAL = re.compile(r"""[\s\x00-\x1f\x7f*\[\]{}\\$,#%"<>^`|]""")
# In these, what stands before an @ is a container or a bucket.
_AT_IS_A_NAME = frozenset({"abfs", "abfss", "wasb", "wasbs", "oci"})


def read_store(server: Json) -> Store | None:
    """As it was last applied. Until then it is the spec's, whatever else is wrong there; None if that is unusable."""
    if applied := HistoryStatus.read(server.get("status")).store:
        return applied
    written = server.get("spec") or {}
    fields = ("sparkVersion", "claimName", "logDirectory", "sparkConf", "sparkConfSecretRefs")
    try:
        spec = parse(HistorySpec, {name: written[name] for name in fields if name in written}, ("spec",))
    except InvalidSpec:
        return None
    problems = [*check_store(spec), *check_secret_refs(spec.spark_conf_secret_refs or {})]
    return None if problems else store_of(spec)


def store_of(spec: HistorySpec) -> Store:
    if spec.claim_name:
        return Store(claim_name=spec.claim_name, log_directory=log_directory(spec))
    conf, secrets = spec.spark_conf or {}, spec.spark_conf_secret_refs or {}
    # Of two keys that become one, the bucket's own comes last and stands.
    keys = sorted(filter(_OF_THE_STORE.match, {*conf, *secrets}), key=lambda key: (".bucket." in key, key))
    sources = {for_the_bucket(key, log_directory(spec)): key for key in keys}
    plain = {key: conf[source] for key, source in sources.items() if source not in secrets}
    return Store(
        log_directory=log_directory(spec),
        spark_version=spec.spark_version,
        spark_conf=plain | {key: conf[key] for key in (PACKAGES, REPOSITORIES) if key in conf} or None,
        spark_conf_secret_refs={key: secrets[source] for key, source in sources.items() if source in secrets} or None,
    )


def for_the_bucket(key: str, directory: str) -> str:
    """So that the log's endpoint and keys leave those of the job's data alone."""
    bucket, option = _BUCKET.match(directory), _S3A_OPTION.fullmatch(key)
    return f"{S3A}bucket.{bucket[1]}.{option[1]}" if bucket and option else key


def lacks_s3a(directory: str, image: str, conf: Mapping[str, str], pod_spec: Json) -> bool:
    """Whether a pod is sure to have no connector for that directory."""
    is_stock = image.removeprefix("docker.io/").startswith(("apache/spark:", "spark:", "library/spark:"))
    may_have_jars = any(map(conf.get, _CLASS_PATH)) or pod_spec.get("initContainers")
    return directory.startswith("s3a://") and is_stock and not may_have_jars


def log_directory(spec: HistorySpec) -> str:
    """On a claim it is the root, which exists even if the server has never run."""
    return f"file://{MOUNT_PATH}" if spec.claim_name else spec.log_directory or ""


def claim_volume(claim_name: str) -> Json:
    return {"name": VOLUME, "persistentVolumeClaim": {"claimName": claim_name}}


def check_store(spec: HistorySpec) -> Iterator[Problem]:
    if spec.claim_name and spec.log_directory:
        yield Problem(("spec", "logDirectory"), "is set beside spec.claimName; keep one of the two")
    elif spec.claim_name:
        if not names.is_dns_subdomain(spec.claim_name):
            yield Problem(("spec", "claimName"), f"must be {names.DNS_SUBDOMAIN_RULE}")
    elif not spec.log_directory:
        yield Problem(("spec",), "has no place for the event logs; set claimName or logDirectory")
    elif mistake := _directory_mistake(spec.log_directory):
        yield Problem(("spec", "logDirectory"), mistake)
    if spec.set_fs_group is not None and not spec.claim_name:
        yield Problem.superfluous(("spec", "setFsGroup"), "has no effect without spec.claimName; remove it")


def _directory_mistake(directory: str) -> str | None:
    """Never quotes the directory, which may hold a secret."""
    uri = _URI.fullmatch(directory)
    if not uri or (scheme := uri["scheme"].lower()) in ("file", "local"):
        return "must be in a remote store, such as s3a://bucket/events; for a volume, set spec.claimName instead"
    # A secret key may have a slash in it, so the @ need not be in what looks like the authority.
    user, at, _ = (uri["authority"] + uri["path"]).partition("@")
    if "?" in directory or (at and (":" in user or ("/" not in user and scheme not in _AT_IS_A_NAME))):
        return "must hold no credentials or query, since every job shows it; use spec.sparkConfSecretRefs"
    if special := _SPECIAL.search(directory):
        return f"may not contain {special[0]!r}; choose a plainer name"
    if not uri["path"].strip("/"):
        return "must name a directory below the store's root; add one, such as /events"
    return None

"""Reading a SparkHistoryServer: its mistakes repaired, its fields checked, its image worked out."""

from collections.abc import Iterator
from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import PORT, ROLE, HistorySpec
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.history import store
from sparkwright_sidecar.spark.longrunning import pods, ui
from sparkwright_sidecar.spark.longrunning.daemon import DAEMON_MEMORY, Daemon, check_daemon
from sparkwright_sidecar.spark.longrunning.defaults import defaults_for, with_defaults
from sparkwright_sidecar.spark.longrunning.launch import VARIABLE_REFERENCE
from sparkwright_sidecar.spark.longrunning.pods import Template
from sparkwright_sidecar.spark.longrunning.reading import Parent, only_warnings, read_spec
from sparkwright_sidecar.spark.longrunning.template_repair import with_repaired_template
from sparkwright_sidecar.spark.secret_refs import check_secret_refs
from sparkwright_sidecar.spark.sizes import spark_mebibytes

CACHE_VOLUME = "spark-history-cache"
OWN_LABELS = frozenset({labels.HISTORY_NAME, labels.SPARK_ROLE})

LOG_DIRECTORY = "spark.history.fs.logDirectory"
UI_PORT = "spark.history.ui.port"
CLEANER = "spark.history.fs.cleaner.enabled"
MAX_AGE = "spark.history.fs.cleaner.maxAge"

_OWNED = {
    LOG_DIRECTORY: "use spec.claimName or spec.logDirectory",
    UI_PORT: f"the server listens on {PORT}",
    "spark.master": "the server runs in its own pod",
    "spark.remote": "the server runs in its own pod",
    "spark.submit.deployMode": "the server runs in its own pod",
    "spark.driver.memory": f"the heap follows the container's memory limit, or its variable {DAEMON_MEMORY}",
}
_OF_JOBS = ("spark.eventLog.", "spark.executor.", "spark.kubernetes.", "spark.dynamicAllocation.")
# Only Spark's own scripts for daemons read these.
_UNREAD_ENV = {
    "SPARK_HISTORY_OPTS": "spec.sparkConf",
    "SPARK_DAEMON_JAVA_OPTS": "spark.driver.extraJavaOptions",
    "SPARK_DAEMON_CLASSPATH": "spark.driver.extraClassPath",
}


@dataclass(frozen=True)
class History(Parent):
    spec: HistorySpec
    server: Daemon


def read_history(obj: Json, settings: Settings | None = None) -> History:
    """Raises InvalidSpec, which holds the warnings as well."""
    spec, problems = read_spec(HistorySpec, obj, lambda spec, found: with_repaired_template(spec, ("spec",), found))
    template = Template.read(spec.template, ("spec", "template"), [ROLE])
    defaults = defaults_for(HISTORY, obj, settings)
    image = pods.choose_image(template, spec.image, defaults.field_or_property("image"), version=spec.spark_version)
    volumes = [CACHE_VOLUME, store.VOLUME] if spec.claim_name else [CACHE_VOLUME]
    problems += [
        *pods.check_version(spec.spark_version),
        *store.check_store(spec),
        *_check_jars(spec, template, image),
        *_check_conf(spec),
        *check_daemon(template, image, OWN_LABELS, volumes),
        *_check_env(template),
        *ui.check_ingress(spec.ingress),
    ]
    return History(obj, only_warnings(problems, obj), spec, Daemon(with_defaults(template, defaults), image or ""))


def _check_jars(spec: HistorySpec, template: Template, image: str | None) -> Iterator[Problem]:
    if store.lacks_s3a(spec.log_directory or "", image or "", spec.spark_conf or {}, template.spec):
        message = (
            "needs hadoop-aws, which Apache's image lacks; use an image that has it, or add to spec.sparkConf "
            "`spark.jars.packages: org.apache.hadoop:hadoop-aws:VERSION`, with the version of the image's Hadoop"
        )
        yield Problem(("spec", "logDirectory"), message, "warning")


def _check_conf(spec: HistorySpec) -> Iterator[Problem]:
    conf, secrets = spec.spark_conf or {}, spec.spark_conf_secret_refs or {}
    owned = _OWNED | dict.fromkeys((CLEANER, MAX_AGE) if spec.retention_days else (), "spec.retentionDays sets it")
    yield from check_secret_refs(secrets)
    for field, keys in (("sparkConf", conf), ("sparkConfSecretRefs", secrets)):
        for key in sorted(owned.keys() & keys.keys()):
            yield Problem(("spec", field, key), f"may not be set: {owned[key]}; remove it")
    for key, value in conf.items():
        if key not in owned and (warning := _warning(spec, key, value)):
            yield Problem(("spec", "sparkConf", key), warning, "warning")


def _warning(spec: HistorySpec, key: str, value: str) -> str | None:
    conf = spec.spark_conf or {}
    if key in (spec.spark_conf_secret_refs or ()):
        return "is in spec.sparkConfSecretRefs too, which wins; remove it here"
    if not key.startswith("spark."):
        return 'has no effect: Spark reads only properties that start with "spark."'
    if key.startswith(_OF_JOBS) and not key.startswith("spark.eventLog.rolling.compaction."):
        return "has no effect on a history server, and its jobs do not inherit it; set it in the job"
    if VARIABLE_REFERENCE.search(value):
        return "is passed as written: $(NAME) is not expanded. For a value in a Secret use spec.sparkConfSecretRefs"
    if key.startswith("spark.history.fs.cleaner.") and not (spec.retention_days or CLEANER in conf):
        return "has no effect while the cleaner is off; set spec.retentionDays"
    if key in ("spark.ssl.enabled", "spark.ssl.historyServer.enabled") and ui.uses_tls(conf, "historyServer"):
        return "sends visitors on to a port that the Service lacks; end TLS at spec.ingress instead"
    return None


def _check_env(template: Template) -> Iterator[Problem]:
    for index, variable in enumerate(template.container.get("env", ())):
        name, path = variable["name"], (*template.container_path, "env", index)
        if name in _UNREAD_ENV:
            yield Problem(path, f"{name} has no effect; use {_UNREAD_ENV[name]}", "warning")
        elif name == DAEMON_MEMORY and "valueFrom" not in variable:
            try:
                spark_mebibytes(variable.get("value", ""))
            except ValueError as error:
                yield Problem(path, f"{name}: {error}")

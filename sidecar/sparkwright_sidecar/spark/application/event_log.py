"""`historyServer` of an application. It joins at submission, so it is no part of the plan or the run hash."""

from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark import secret_refs
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.draft import PodDraft
from sparkwright_sidecar.spark.application.driver import PROPERTIES_FILE
from sparkwright_sidecar.spark.application.executor import CONF_DIRECTORY
from sparkwright_sidecar.spark.application.job import ParsedJob
from sparkwright_sidecar.spark.history.claim import PATH_TAKEN, is_path_taken
from sparkwright_sidecar.spark.history.directory import make_directory
from sparkwright_sidecar.spark.history.event_log import EventLog


def own_properties(job: ParsedJob, conf: Conf) -> dict[str, str]:
    """All that the job's author has set. A value that is in a Secret is not known."""
    written = {key: value for key, value in conf.values.items() if conf.origin(key)[:1] == ("spec",)}
    return written | dict.fromkeys(job.spec.spark_conf_secret_refs or (), "")


def fit_event_log(
    job: ParsedJob, conf: Conf, driver: PodDraft, offered: EventLog | None
) -> tuple[EventLog | None, list[Problem]]:
    """What the job takes of a server, and the warnings. A job that cannot log there runs without."""
    log = offered and offered.for_job(own_properties(job, conf), is_named=bool(job.spec.history_server))
    if log is None:
        return None, []
    _, pod_spec = driver.finish()
    container = next(each for each in pod_spec["containers"] if each["name"] == driver.container.values["name"])
    if log.claim and is_path_taken(pod_spec, container, log.claim):
        return None, [log.warning(PATH_TAKEN)]
    if log.secrets and driver.env.by_key["SPARK_CONF_DIR"].get("value") != CONF_DIRECTORY:
        message = "gets no event log, since the driver's own SPARK_CONF_DIR would hide the store's secrets from Spark"
        return None, [log.warning(f"{message}; remove it, and use spec.sparkConfigMap")]
    merged = conf.values | log.added_to(conf.values, job.spec.spark_version)
    return log, list(log.warnings(merged, container.get("image", ""), pod_spec))


def configure_event_log(
    job: ParsedJob, conf: Conf, secrets: secret_refs.SecretRefs, log: EventLog
) -> secret_refs.SecretRefs:
    """Returns the secrets that the driver now reads."""
    for key, value in log.added_to(conf.values, job.spec.spark_version).items():
        conf.amend(key, value)
    return {**secrets, **log.secrets}


def make_directory_script(secrets: secret_refs.SecretRefs, log: EventLog) -> str:
    """Lines for spark-env.sh, which Spark sources once. If they fail, the driver says what is wrong with the store."""
    words = secret_refs.secret_conf_words(secrets)
    command = make_directory(log.directory, f'"$SPARK_CONF_DIR"/{PROPERTIES_FILE}', words)
    return secret_refs.before_spark_submit(f"{command} || true")

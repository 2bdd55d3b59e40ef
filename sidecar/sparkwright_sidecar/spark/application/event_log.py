"""`historyServer` of an application. It joins at submission, so it is no part of the plan or the run hash."""

from sparkwright_sidecar.spark import secret_refs
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.driver import PROPERTIES_FILE
from sparkwright_sidecar.spark.application.job import ParsedJob
from sparkwright_sidecar.spark.history.directory import make_directory
from sparkwright_sidecar.spark.history.event_log import EventLog


def own_properties(job: ParsedJob, conf: Conf) -> dict[str, str]:
    """All that the job's author has set. A value that is in a Secret is not known."""
    written = {key: value for key, value in conf.values.items() if conf.origin(key)[:1] == ("spec",)}
    return written | dict.fromkeys(job.spec.spark_conf_secret_refs or (), "")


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

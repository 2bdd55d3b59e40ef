"""Making a remote log directory. Spark does not, and neither a job nor a history server starts without it."""

import shlex
from collections.abc import Mapping

from sparkwright_sidecar.spark.secret_refs import SecretRefs, secret_variables

_HADOOP = "spark.hadoop."
_CLASS_PATH = ("spark.jars", "spark.jars.", "spark.driver.extraClassPath")


def make_directory(directory: str, properties: Mapping[str, str], secrets: SecretRefs) -> str:
    """A shell command, for a container that has `secret_env(secrets)`.

    It runs Hadoop's own shell under spark-submit, which fetches `spark.jars.packages` but hands it no properties.
    """
    plain = {key: shlex.quote(value) for key, value in properties.items()}
    words = plain | {key: f'"${variable}"' for key, variable in secret_variables(secrets).items()}
    submit = [f"--conf {shlex.quote(key)}={word}" for key, word in plain.items() if key.startswith(_CLASS_PATH)]
    shell = [
        f"-D{shlex.quote(key.removeprefix(_HADOOP))}={word}" for key, word in words.items() if key.startswith(_HADOOP)
    ]
    return " ".join(
        [
            '"${SPARK_HOME:-/opt/spark}/bin/spark-submit" --master local --deploy-mode client',
            *submit,
            "--class org.apache.hadoop.fs.FsShell spark-internal",
            *shell,
            f"-mkdir -p {shlex.quote(directory)}",
        ]
    )

"""Making a remote log directory. Spark does not, and neither a job nor a history server starts without it."""

import shlex
from collections.abc import Mapping

from sparkwright_sidecar.spark.longrunning import launch
from sparkwright_sidecar.spark.secret_refs import SecretRefs, secret_variables

_HADOOP = "spark.hadoop."
_CLASS_PATH = ("spark.jars", "spark.jars.", "spark.driver.extraClassPath")

SUBMIT = f'"$home/bin/spark-submit" {launch.PROPERTIES_OPTION} --master local --deploy-mode client'
"""Unlike spark-class, spark-submit fetches `spark.jars.packages`."""

# Hadoop's shell knows nothing of `spark.hadoop.*`. But spark-submit makes each a system property, and Hadoop expands
# references to those, so no value is on a command line.
MAKE_DIRECTORY = rf"""mapfile -t hadoop < <(
  sed -nE 's/^\s*(spark\.hadoop\.([-._[:alnum:]]+))[=:[:space:]].*/-D\2=${{\1}}/p' {launch.PROPERTIES_FILE}
)
{SUBMIT} --driver-memory 256m --class org.apache.hadoop.fs.FsShell spark-internal \
  ${{AWS_ENDPOINT_URL:+"-Dfs.s3a.endpoint=$AWS_ENDPOINT_URL"}} "${{hadoop[@]}}" -mkdir -p "$1"
"""
"""Lines for `launch_script`, which make the directory in the script's first argument."""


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

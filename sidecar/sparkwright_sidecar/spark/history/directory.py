"""Making a remote log directory. Spark does not, and neither a job nor a history server starts without it."""

import shlex
from collections.abc import Iterable

_HADOOP = "spark.hadoop."
_AS_REFERENCES = r"'s/^\s*(spark\.hadoop\.([-._[:alnum:]]+))[=:[:space:]].*/-D\2=${\1}/p'"


def local_submit(properties_file: str) -> str:
    """The start of a command that runs a class in this container. Unlike spark-class, it fetches packages."""
    program = '"${SPARK_HOME:-/opt/spark}/bin/spark-submit"'
    return f"{program} --properties-file {properties_file} --master local --deploy-mode client"


def make_directory(directory: str, properties_file: str, options: str = "", keys: Iterable[str] = ()) -> str:
    """A shell command. `options` are words for spark-submit that set the properties `keys`, beyond the file's.

    Hadoop's shell knows nothing of `spark.hadoop.*`. But spark-submit makes each a system property, and Hadoop expands
    references to those, so no value has to be on a command line.
    """
    references = [f"-D{key.removeprefix(_HADOOP)}=${{{key}}}" for key in keys if key.startswith(_HADOOP)]
    return f"""(
  mapfile -t hadoop < <(sed -nE {_AS_REFERENCES} {properties_file})
  {local_submit(properties_file)} {options} --conf spark.archives= --driver-memory 256m \\
    --class org.apache.hadoop.fs.FsShell spark-internal ${{AWS_ENDPOINT_URL:+"-Dfs.s3a.endpoint=$AWS_ENDPOINT_URL"}} \\
    "${{hadoop[@]}}" {shlex.join([*references, "-mkdir", "-p", directory])}
)"""

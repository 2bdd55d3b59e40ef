"""Making a remote log directory. Spark does not, and neither a job nor a history server starts without it."""

from sparkwright_sidecar.spark.longrunning import launch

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

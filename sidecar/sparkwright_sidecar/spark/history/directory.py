"""Making a remote log directory. Spark does not, and neither a job nor a history server starts without it."""

import shlex

# Run by Janino, the Java compiler that every Spark has. Hadoop's own shell would know nothing of Spark's properties,
# and does not start without a core-site.xml.
_PROGRAM = """import org.apache.hadoop.fs.Path;
import org.apache.spark.deploy.SparkHadoopUtil;
public class MakeDirectory {
  public static void main(String[] arguments) throws Exception {
    Path path = new Path(arguments[0]);
    if (!path.getFileSystem(SparkHadoopUtil.get().conf()).mkdirs(path)) throw new Exception("cannot make " + path);
    System.exit(0);
  }
}"""


def local_submit(properties_file: str) -> str:
    """The start of a command that runs a class in this container. Unlike spark-class, it fetches packages."""
    program = '"${SPARK_HOME:-/opt/spark}/bin/spark-submit"'
    return f"{program} --properties-file {properties_file} --master local --deploy-mode client"


def make_directory(directory: str, properties_file: str, options: str = "") -> str:
    """A Bash command. `options` are words for spark-submit that set properties beyond the file's."""
    return (
        f"{local_submit(properties_file)} {options} --conf spark.archives= --driver-memory 256m "
        f"--class org.codehaus.janino.SimpleCompiler spark-internal <(echo '{_PROGRAM}') "
        f"MakeDirectory {shlex.quote(directory)}"
    )

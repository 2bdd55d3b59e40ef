"""Real Spark distributions, installed from the pyspark packages into the cache."""

import os
import subprocess
import sys
import venv
from pathlib import Path

from sparkwright.sandbox.cache import cached_directory
from sparkwright.sandbox.toolchain import tool

SPARK_VERSIONS = ("3.5.10", "4.0.4", "4.1.4")


def spark_home(version: str) -> Path:
    """SPARK_HOME for a release: bin/spark-submit, jars/, examples/ and python/ are under it."""

    def install(target: Path) -> None:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--target", target, f"pyspark=={version}"], check=True)

    return cached_directory(f"pyspark/{version}", install) / "pyspark"


def connect_python(version: str) -> Path:
    """A Python with that release's Connect client, whose libraries nothing else here needs."""

    def install(target: Path) -> None:
        venv.create(target, with_pip=True, symlinks=True)
        pip = [target / "bin/python", "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, f"pyspark-client=={version}", "pandas<3"], check=True)

    return cached_directory(f"pyspark-client/{version}", install) / "bin/python"


def spark_environment(version: str) -> dict[str, str]:
    """This process's environment, plus what that release's spark-submit needs."""
    java = tool("java")
    home = spark_home(version)
    return os.environ | {
        "JAVA_HOME": str(java.parents[1]),
        "SPARK_HOME": str(home),
        "PYSPARK_PYTHON": sys.executable,
        "PATH": os.pathsep.join([str(home / "bin"), str(java.parent), os.environ["PATH"]]),
    }

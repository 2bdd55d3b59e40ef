"""The generator's command line, and the real tools that read its output."""

import os
import subprocess
from pathlib import Path

from click.testing import CliRunner

from sparkwright.cli.main import main
from sparkwright.documents import parse_documents
from sparkwright.render.manifests import identity, operator_deployment
from sparkwright.sandbox.toolchain import tool

CHECKOUT = Path(__file__).parents[2]
EXAMPLE_VALUES = CHECKOUT / "examples/values"
HELMS = ("helm3", "helm4")


def render(*args, stdin=None, status=0):
    result = CliRunner().invoke(main, ["render", *map(str, args)], input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_tool(name, *args, stdin=None, kubeconfig=os.devnull, check=True):
    command = [tool(name), *map(str, args)]
    environment = {**os.environ, "KUBECONFIG": str(kubeconfig)}
    result = subprocess.run(command, input=stdin, env=environment, capture_output=True, encoding="utf-8")
    assert not (check and result.returncode), f"{name} {args}: {result.stderr}{result.stdout[-2000:]}"
    return result


def by_identity(objects):
    result = {identity(obj): obj for obj in objects}
    assert len(result) == len(objects), "two objects have one name"
    return result


def objects_in(text):
    return by_identity([document.data for document in parse_documents(text, "output")])


def helm_template(helm, chart, *args, name="sparkwright", namespace="spark-operator"):
    return objects_in(run_tool(helm, "template", name, chart, "--namespace", namespace, *args).stdout)


def kustomize_build(directory):
    return objects_in(run_tool("kustomize", "build", directory).stdout)


def only(objects, kind):
    (obj,) = (obj for obj in objects.values() if obj["kind"] == kind)
    return obj


def pod_spec(objects):
    return operator_deployment(objects.values())["spec"]["template"]["spec"]


def reconciler(objects):
    return next(container for container in pod_spec(objects)["containers"] if container["name"] == "reconciler")


def files_under(directory):
    return {str(path.relative_to(directory)): path.read_text() for path in directory.rglob("*") if path.is_file()}

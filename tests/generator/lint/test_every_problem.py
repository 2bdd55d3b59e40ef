"""One run reports all that can be known, and only what has a consequence fails --strict."""

import subprocess

import pytest

from sparkwright.documents import parse_documents
from sparkwright.sandbox.toolchain import tool
from tests.support.manifests import CLUSTER, CONNECT, JOB, SCHEDULE

BAD_SIZE = JOB.replace("1g", "1.5g")
MOUNTED = JOB + "    volumeMounts: [{name: a, mountPath: /a}]\n"
MALFORMED = {
    "unknown field": (BAD_SIZE + "  retries: 1\n", ["driver.memory", "retries"]),
    "wrong type": (BAD_SIZE + "  arguments: [a, 1]\n", ["driver.memory", "arguments[1]"]),
    "required field": (BAD_SIZE.replace(": 4.0.1", ": 4"), ["sparkVersion", "driver.memory"]),
    "field missing in a list": (BAD_SIZE + "    env: [{value: a}]\n", ["driver.memory", "executor.env[0].name"]),
    "schedule": (SCHEDULE.replace("30 2", "61 2") + "  suspended: true\n", ["schedule", "suspended"]),
    "cluster": (CLUSTER + "  ingress: {host: a/b}\n  imag: a\n", ["ingress.host", "imag"]),
    "Connect server": (CONNECT + "  sparkConf: {spark.master: a}\n  imag: a\n", ['sparkConf["spark.master"]', "imag"]),
    "not the image that is misspelt": (JOB.replace("image:", "imag:"), ["imag"]),
    "not the mount of a malformed volume": (MOUNTED + "  volumes: [{name: a}, 5]\n", ["volumes[1]"]),
    "not the limit of a malformed size": (JOB.replace("1g", "500\n    memoryLimit: 1g"), ["driver.memory"]),
}


@pytest.mark.parametrize(("text", "fields"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_field_hides_no_problem_and_causes_none(here, text, fields):
    assert [each["field"] for each in here.report("-", stdin=text)["findings"]] == [f"spec.{each}" for each in fields]


def test_a_harmless_warning_is_told_and_passes_strict(here):
    text = JOB + "  mainClass: Job\n"
    result = here.run("lint", "--strict", "-", stdin=text)
    assert (result.exit_code, "(harmless)" in result.stdout) == (0, True)
    assert [(each["severity"], each["harmless"]) for each in here.report("-", stdin=text)["findings"]] == [
        ("warning", True)
    ]
    assert here.run("lint", "--strict", "-", stdin=text + "  failureRetries: 2\n").exit_code == 1


TWICE = JOB + "    instances: 7\n"


def test_a_duplicate_key_is_previewed_with_its_last_value(here):
    result = here.run("preview", "-", stdin=TWICE)
    assert (result.exit_code, "warning: duplicate key" in result.stderr) == (0, True)
    assert "spark.executor.instances=7" in result.stdout
    assert [here.run("lint", *flags, "-", stdin=TWICE).exit_code for flags in ([], ["--strict"])] == [0, 1]


def test_a_duplicate_key_in_values_is_refused_as_render_refuses_it(here):
    assert here.found("-", stdin="replicas: 1\nreplicas: 2\n") == [("<stdin>", "error", "ambiguous-yaml")]


def test_the_real_tools_do_with_a_duplicate_key_what_the_warning_says(here):
    def run(name, *arguments):
        return subprocess.run([tool(name), *arguments], capture_output=True, text=True, check=False)

    here.write("app/job.yaml", TWICE)
    here.write("app/kustomization.yaml", {"resources": ["job.yaml"]})
    here.write("chart/Chart.yaml", {"apiVersion": "v2", "name": "a", "version": "1.0.0"})
    here.write("chart/templates/job.yaml", "{{ toYaml .Values }}")
    sync = {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "spec": {"path": "app"}}
    here.write("sync.yaml", sync | {"metadata": {"name": "a"}})
    for taken in (
        run("kubectl", "label", "--local", "-f", "app/job.yaml", "a=b", "-o", "yaml"),
        *(run(helm, "template", "chart", "-f", "app/job.yaml") for helm in ("helm3", "helm4")),
    ):
        assert parse_documents(taken.stdout, "")[0].data["spec"]["executor"]["instances"] == 7
    flux = ["build", "kustomization", "a", "--path", "app", "--kustomization-file", "sync.yaml", "--dry-run"]
    for refused in (run("kustomize", "build", "app"), run("flux", *flux)):
        assert '"instances" already defined' in refused.stderr
    assert here.run("lint", "app").exit_code != 0

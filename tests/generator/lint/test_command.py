import subprocess
import sys

import pytest

from sparkwright.sandbox.toolchain import tool
from tests.support.manifests import ALL_KINDS, EXAMPLES, JOB

BROKEN = JOB.replace("instances", "instance")
WARNED = JOB.replace("instances: 2", "instances: 010")
CHART = {"apiVersion": "v2", "name": "jobs", "version": "1.0.0"}

EXITS = {
    "clean": (JOB, [], 0),
    "warning": (WARNED, [], 0),
    "strict warning": (WARNED, ["--strict"], 1),
    "ignored warning": (WARNED, ["--strict", "--ignore", "unquoted"], 0),
    "error": (BROKEN, [], 1),
    "an error cannot be ignored": (BROKEN, ["--ignore", "spec"], 1),
    "not YAML": ("a: [", [], 2),
    "not a mapping": ("just words", [], 1),
    "nothing came down the pipe": ("", ["--strict"], 1),
    "missing path": (JOB, ["absent.yaml"], 2),
    "missing values": (JOB, ["-f", "absent.yaml"], 2),
    "stdin twice": (JOB, ["-f", "-"], 2),
    "bad namespace": (JOB, ["-n", "A"], 2),
}


@pytest.mark.parametrize(("stdin", "options", "status"), EXITS.values(), ids=EXITS)
def test_exit_status(here, stdin, options, status):
    assert here.run("lint", "-", *options, stdin=stdin).exit_code == status


def test_one_unreadable_file_does_not_stop_the_others(here):
    here.write("a.yaml", JOB + "\t- x\n")
    here.write("b.yaml", BROKEN)
    assert here.found(".") == [("a.yaml", "error", "unreadable"), ("b.yaml", "error", "spec")]


def test_json_output(here):
    here.write("job.yaml", BROKEN + "---\n{apiVersion: v1, kind: ConfigMap}")
    finding = {"file": "job.yaml", "line": 15, "severity": "error", "rule": "spec", "object": "SparkApplication/etl"}
    finding |= {"field": "spec.executor.instance", "message": 'unknown field; did you mean "instances"?'}
    finding |= {"harmless": False, "difference": None}
    counts = {"errors": 1, "warnings": 0, "manifests": 1, "valuesFiles": 0, "passedOver": 1}
    assert here.report("job.yaml") == {"findings": [finding], **counts, "skipped": {}, "notes": []}


def test_users_text_stays_on_its_line(here):
    here.write("a,b:c.yaml", JOB.replace("name: etl", 'name: "5%\\n::warning::\\e"'))
    (annotation,) = here.run("lint", "-o", "github", ".").stdout.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%3Ac.yaml,line=4,title=sparkwright metadata::SparkApplication/5%25%0A::warning::\\x1b: "
    )
    (line,) = here.run("lint", ".").stdout.splitlines()
    assert "5%\\n::warning::\\x1b" in line


def test_a_repository_is_searched_for_what_is_ours(here):
    here.write("jobs/deep/all.YML", ALL_KINDS)
    here.write("envs/prod.yaml", "replica: 2\n")
    here.write("other.yaml", "apiVersion: v1\nkind: ConfigMap\ndata: {a: 1, a: 2}\n")
    here.write("workflow.yaml", "on: push\njobs: !custom {}\n")
    here.write("tsconfig.json", "// a comment\n{a: [")
    here.write("redis/values.yaml", "architecture: replication\nauth: {}\nimage: {}\n")
    for ignored in (".hidden/job.yaml", "node_modules/job.yaml", "vendor/x/job.yaml", "job.txt"):
        here.write(ignored, BROKEN)
    (here.root / "jobs/loop").symlink_to(here.root)
    report = here.report(".", "--exclude", "vendor/")
    assert [(finding["file"], finding["rule"]) for finding in report["findings"]] == [("envs/prod.yaml", "values")]
    assert (report["manifests"], report["valuesFiles"], report["passedOver"]) == (4, 1, 4)


def test_a_named_file_is_taken_for_values_unless_told_otherwise(here):
    here.write("site.yaml", "theme: dark\n")
    assert here.found("site.yaml") == [("site.yaml", "error", "values")]
    assert here.found("--skip-unrelated", "site.yaml") == []


def test_a_chart_is_skipped_and_its_output_checked(here):
    here.write("chart/Chart.yaml", CHART)
    here.write("chart/values.yaml", {"image": "registry.example.com/spark:4"})
    here.write(
        "chart/templates/jobs/job.yaml", BROKEN.replace("registry.example.com/spark:4.0.1", "{{ .Values.image }}")
    )
    result = here.run("lint", "--strict", "--ignore", "nothing-checked", ".")
    assert (result.stdout, result.exit_code) == ("", 0)
    assert "Skipped 1 file of Helm templates" in result.stderr
    rendered = subprocess.run([tool("helm4"), "template", "chart"], capture_output=True, check=True).stdout
    assert here.found("-", stdin=rendered) == [("<stdin>", "error", "spec")]


def test_the_examples_have_no_errors(here):
    folders = [str(EXAMPLES / name) for name in ("jobs", "schedules", "clusters")]
    here.write("values.yaml", {"sparkJobNamespaces": [], "batchSchedulers": {"volcano": True, "yunikorn": True}})
    result = here.run("lint", "-f", "values.yaml", *folders, str(EXAMPLES / "values"))
    assert result.exit_code == 0, result.output


def test_checking_a_job_loads_nothing_that_it_does_not_need():
    script = "import sys; from sparkwright.cli.lint import lint; assert lint(['-']).manifests; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], input=JOB, capture_output=True, text=True, check=True)
    unneeded = {"aiohttp", "kubernetes", "jinja2"}
    assert unneeded & set(run.stdout.split()) == set()

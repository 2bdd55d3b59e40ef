"""Values files as people write them, right and wrong."""

import json

import pytest
import yaml
from click.testing import CliRunner

from sparkwright.cli.main import main
from sparkwright.documents import parse_documents
from sparkwright.values.loading import check_values, load_values
from sparkwright.values.model import Values
from tests.generator.render.cases import flags_of
from tests.support.rendering import render

CLEAN = "sparkJobNamespaces: [a, b]\npodAnnotations:\n  note: é\ncommonAnnotations:\n  note: é\n"
SAME = {
    "a byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "comments and empty documents": f"# ours\n---\n---\n{CLEAN}...\n---\n".encode(),
    "JSON": json.dumps(yaml.safe_load(CLEAN)).encode(),
    "anchors": "sparkJobNamespaces: [a, b]\npodAnnotations: &a {note: é}\ncommonAnnotations: {<<: *a}\n".encode(),
    "keys left empty": f"{CLEAN}tolerations:\nprobes:\n  # liveness: {{}}\n".encode(),
}
WRONG = {
    "misspelt key": (
        "replicas: 1\nsparkJobNamespace: a\n",
        ':2: sparkJobNamespace: unknown key; did you mean "sparkJobNamespaces"?',
    ),
    "misspelt empty key": ("probes:\n  livenes:\n", ':2: probes.livenes: unknown key; did you mean "liveness"?'),
    "key at the wrong depth": ("pullPolicy: Always\n", ':1: pullPolicy: unknown key; did you mean "image.pullPolicy"?'),
    "Kubeflow's key": ("webhook:\n  enable: true\n", "`sparkwright import FILE` converts them"),
    "a parent chart's values": ("sparkwright:\n  replicas: 2\n", ":1: sparkwright: unknown key; give the keys beneath"),
    "the heading of helm get values": ("USER-SUPPLIED VALUES:\nreplicas: 2\n", "`helm get values -o yaml`"),
    "wrong type": ("\nreplicas: two\n", ':2: replicas: must be a whole number, not "two"'),
    "tag read as a number": (
        "image:\n  tag: 1.10\n",
        ':2: image.tag: must be a string, not 1.1; put it in quotes: "1.10"',
    ),
    "namespace read as a boolean": (
        "sparkJobNamespaces:\n- a\n- no\n",
        ':3: sparkJobNamespaces[1]: must be a string, not false; put it in quotes: "no"',
    ),
    "namespace read as a number": ("sparkJobNamespaces: 123\n", 'put it in quotes: "123"'),
    "variable read as a boolean": (
        "env:\n- name: A\n  value: on\n",
        ':3: env[0].value: must be a string, not true; put it in quotes: "on"',
    ),
    "bad namespace in a list": (
        "sparkJobNamespaces:\n- Team_A\n",
        ":2: sparkJobNamespaces[0]: 'Team_A' must be a namespace name",
    ),
    "bad namespace in a string": (
        "sparkJobNamespaces: a,,b\n",
        ":1: sparkJobNamespaces: 'a,,b' must be comma-separated",
    ),
    "unknown placeholder": (
        "\nlogUrlFormat: https://a/{{$driver}}\n",
        """:2: logUrlFormat: '{{$driver}}' is no placeholder; did you mean "{{$driverPod}}"?""",
    ),
    "a metric's own label": ("metrics:\n  labels: [cause]\n", ":2: metrics.labels: cause would be the label cause"),
    "bad selector": ("sparkJobNamespaceSelector: 'team: a'\n", "must be a label selector"),
    "tag in the repository": ("image: {repository: 'spark:1'}\n", "its tag goes in image.tag"),
    "unknown controller": ("controllers: [aplication]\n", ":1: controllers[0]: should be 'application', 'schedule'"),
    "selector label": ("podLabels:\n  app.kubernetes.io/name: x\n", "is part of the Deployment's selector"),
    "number too large for Helm": ("affinity: {a: 9007199254740993}\n", "cannot hold this number exactly"),
    "keys in conflict": (
        "replicas: 1\nhealth:\n  port: 8080\n",
        ":3: health.port: metrics.port and health.port are the same",
    ),
    "duplicate key": ("replicas: 1\nworkers: 1\nreplicas: 2\n", "lines 1 and 3"),
    "broken YAML": ("replicas: 1\nimage: [a\n", "values.yaml:"),
    "not a mapping": ("- a\n", ":1: values must be a mapping"),
    "a manifest": ("apiVersion: v1\nkind: Pod\n", ":1: this is a Pod manifest, not a values file"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_it_reads_like_the_clean_file(content):
    assert render("-f", "-", stdin=content).stdout == render("-f", "-", stdin=CLEAN).stdout


def test_an_empty_file_is_the_defaults(tmp_path):
    (tmp_path / "values.yaml").write_text("# nothing yet\n")

    assert load_values([tmp_path / "values.yaml"]).to_json() == Values().to_json()


@pytest.mark.parametrize(("text", "message"), WRONG.values(), ids=WRONG)
def test_bad_values_are_told_by_file_and_line_and_nothing_is_written(text, message, tmp_path):
    (tmp_path / "values.yaml").write_text(text)
    result = render("-f", tmp_path / "values.yaml", "-o", tmp_path / "out", status=2)

    assert result.stderr.startswith(f"error: {tmp_path}/values.yaml:")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


DOUBTFUL = {
    "resources: {limit: {cpu: 2}}": 'resources.limit: unknown field; did you mean "limits"?',
    "resources: {limits: {memory: 512MB}}": "resources.limits.memory: must be a Kubernetes quantity",
    "resources: {requests: {memory: 64Gi}}": "resources.requests.memory: is above its limit",
    "securityContext: {fsGroup: 1}": "securityContext.fsGroup: is not a field here",
    "extraContainers: [{image: a}]": "extraContainers[0].name: is required",
    "jobDefaults: {tolerations: [{efect: a}]}": "jobDefaults.tolerations[0].efect: unknown field",
    "controllers: [schedule]": 'controllers: has "schedule" without "application"',
    "defaultTimeZone: Europe/Berln": "defaultTimeZone: stops every schedule that names no zone: unknown time zone",
    "jobDefaults: {labels: {team: a b}}": "jobDefaults.labels.team: fails every job that takes it",
    "ui: {ingress: {urlFormat: '{{$name}}.example.com'}}": "ui.ingress.urlFormat: gives",
}


@pytest.mark.parametrize(("text", "message"), DOUBTFUL.items(), ids=DOUBTFUL)
def test_values_that_may_not_work_render_with_one_warning(text, message, tmp_path):
    (tmp_path / "prod.yaml").write_text("replicas: 2")
    flags = ["--format", "kustomize", "--overlay", f"prod={tmp_path}/prod.yaml", "-o", tmp_path / "out"]
    warning, _ = render("-f", "-", *flags, stdin=f"\n{text}").stderr.splitlines()

    assert warning.startswith(f"warning: <stdin>:2: {message}")


@pytest.mark.parametrize(("text", "message"), DOUBTFUL.items(), ids=DOUBTFUL)
def test_lint_gives_the_same_warning(text, message):
    result = CliRunner().invoke(main, ["lint", "-"], input=f"\n{text}")
    (warning,) = result.stdout.splitlines()

    assert result.exit_code == 0
    assert warning.startswith(f"<stdin>:2: warning: {message}")


def test_sound_values_get_no_warning():
    assert render(*flags_of("production"), "--set", "defaultTimeZone=Europe/Oslo").stderr == ""


def test_a_missing_file_is_named():
    assert "absent.yaml" in render("-f", "absent.yaml", status=2).stderr


def test_each_problem_is_laid_at_the_source_that_won(tmp_path):
    (tmp_path / "1.yaml").write_text("replicas: one\nworkers: few\nimage: {pullPolicy: Always}\n")
    (tmp_path / "2.yaml").write_text("\n\nworkers: many\n")
    errors = render("-f", tmp_path / "1.yaml", "-f", tmp_path / "2.yaml", "--set", "image.tag=7", status=2).stderr

    assert "1.yaml:1: replicas:" in errors
    assert "2.yaml:3: workers:" in errors
    assert "--set image.tag: must be a string, not 7; use --set-string" in errors


@pytest.mark.parametrize("assignment", ["", "replicas", "=1", "a..b=1", "a[x]=1", "env[99999999].name=a"])
def test_a_malformed_assignment_is_refused(assignment):
    assert render("--set", assignment, status=2).stderr.startswith("error: --set ")


def test_a_comma_with_no_key_after_it_belongs_to_the_value():
    values = load_values(sets=["sparkJobNamespaces=a,b,replicas=2"])

    assert (values.job_namespaces(), values.replicas) == (["a", "b"], 2)


def test_all_problems_of_a_file_are_listed():
    (document,) = parse_documents("replica: 1\nworkers: 0\n", "values.yaml")

    assert [problem.path for problem in check_values(document)[1]] == [("replica",), ("workers",)]


@pytest.mark.parametrize(("content", "is_told"), [("", True), ("# As the defaults.\n", False)])
def test_render_warns_of_a_file_that_a_failed_command_left_empty(tmp_path, content, is_told):
    (tmp_path / "values.yaml").write_text(content)
    result = CliRunner().invoke(main, ["render", "-f", str(tmp_path / "values.yaml")])
    assert result.exit_code == 0
    assert ("values.yaml is empty" in result.stderr) == is_told

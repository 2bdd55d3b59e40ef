import pytest

from sparkwright import api
from tests.support.manifests import ALL_KINDS, CLUSTER, CONNECT, JOB, SCHEDULE, example_manifests, mutations

TTL = "  timeToLiveSeconds: 60\n"


def with_metadata(line):
    return JOB.replace("spec:\n", f"  {line}\nspec:\n")


def with_conf(line):
    return f"{JOB}  sparkConf:\n    {line}\n"


TRAPS = {
    "misspelt field": (JOB.replace("instances", "instance"), "15 error spec", 'did you mean "instances"'),
    "fractional memory": (JOB.replace("1g", "1.5g"), "12 error spec", "1536m"),
    "missing spec": (JOB.partition("spec:")[0], "1 error spec", "spec"),
    "bad cron": (SCHEDULE.replace("30 2", "61 2"), "6 error spec", "61"),
    "bad zone": (SCHEDULE.replace("Berlin", "Berlim"), "7 error spec", "Europe/Berlin"),
    "bad template": (SCHEDULE.replace("1g", "1.5g"), "14 error spec", "spec.template.driver.memory"),
    "same group twice": (CLUSTER + CLUSTER.partition("workerGroups:\n")[2], "12 error spec", "small"),
    "wrong type": (CONNECT.replace("instances: 2", "instances: two"), "13 error spec", "whole number"),
    "version loses a digit": (JOB.replace(": 4.0.1", ": 3.10"), "8 error spec", 'reads 3.10 as 3.1; write "3.10"'),
    "argument turns boolean": (JOB + "  arguments: [--region, no]\n", "16 error spec", 'write "no" in quotes'),
    "namespace named no": (JOB.replace("default", "no"), "5 error metadata", 'write "no" in quotes'),
    "namespace named 123": (JOB.replace("default", "123"), "5 error metadata", "put it in quotes"),
    "quoted count": (JOB.replace("instances: 2", "instances: '2'"), "15 error spec", "remove the quotes"),
    "empty unknown field": (JOB + "    requests:\n", "16 error spec", "unknown field"),
    "number past 64 bits": (JOB + f"  timeToLiveSeconds: {2**63}\n", "16 error spec", "timeToLiveSeconds"),
    "octal count": (JOB.replace("instances: 2", "instances: 010"), "15 warning unquoted", "010 as 8"),
    "duplicate key": (JOB + "  type: Python\n", "16 warning ambiguous-yaml", "lines 7 and 16"),
    "old version": (JOB.replace("v1beta2", "v1beta1"), "1 error kind", "write sparkoperator.k8s.io/v1beta2"),
    "another kind's version": (CLUSTER.replace("v1alpha1", "v1beta2"), "1 error kind", "v1alpha1"),
    "misspelt group": (JOB.replace("sparkoperator", "spark-operator"), "1 error kind", "is not served"),
    "no apiVersion": (JOB.partition("\n")[2], "1 error kind", "is missing"),
    "no kind": (JOB.replace("kind: SparkApplication\n", ""), "1 error kind", "is missing"),
    "misspelt kind": (JOB.replace("SparkApplication", "SparkAplication"), "2 error kind", '"SparkApplication"?'),
    "Apache's group": (JOB.replace("sparkoperator.k8s.io", "spark.apache.org"), "1 warning kind", "sparkwright import"),
    "field outside spec": (JOB + "suspend: true\n", "16 error metadata", "indentation"),
    "no name": (JOB.replace("  name: etl\n", ""), "3 error metadata", "metadata.name: is required"),
    "bad name": (JOB.replace("name: etl", "name: My_Job"), "4 error metadata", "lower-case"),
    "bad namespace": (JOB.replace("default", "a.b"), "5 error metadata", "lower-case"),
    "misspelt metadata": (with_metadata("lables: {}"), "6 error metadata", '"labels"?'),
    "bad label key": (with_metadata("labels: {a/b/c: d}"), "6 error metadata", "optional domain"),
    "bad label value": (with_metadata("labels: {owner: a b}"), "6 error metadata", "goes in an annotation"),
    "numeric annotation": (with_metadata("annotations: {a/sync-wave: 1}"), "6 error metadata", "quotes"),
    "large object": (
        JOB + f"  arguments: [{'x' * 100_000}, {'y' * 100_000}, {'z' * 70_000}]\n",
        "1 warning size",
        "262,144",
    ),
    "too many values": (JOB + f"  arguments: [{'a,' * 10_001}]\n", "16 error size", "limit of 10,000 values"),
    "TTL under Argo CD": (
        with_metadata("annotations: {argocd.argoproj.io/sync-wave: '1'}") + TTL,
        "17 warning ttl-in-git",
        "keeps the object",
    ),
    "same object twice": (f"{JOB}---\n{JOB}", "20 error duplicate", "also defined at job.yaml:4"),
}


@pytest.mark.parametrize(("text", "where", "message"), TRAPS.values(), ids=TRAPS)
def test_a_trap_gives_one_finding(here, text, where, message):
    here.write("job.yaml", text)
    line, severity, rule = where.split()
    result = here.run("lint", "job.yaml")
    (finding,) = result.stdout.splitlines()
    assert finding.startswith(f"job.yaml:{line}: {severity}: ")
    assert finding.endswith(f"[{rule}]")
    assert message in finding
    assert result.exit_code == (severity == "error")


CLEAN = {
    "all kinds": ALL_KINDS,
    "generated name": JOB.replace("name: etl", "generateName: etl-"),
    "as kubectl prints it": with_metadata("creationTimestamp: null\n  uid: a\n  generation: 2") + "status: {a: 010}\n",
    "TTL outside Git": JOB + TTL,
    "a date as text": JOB + "  arguments: [2026-01-31, 12:30]\n",
    "a file mode": JOB
    + "    volumeMounts: [{name: a, mountPath: /a}]\n"
    + "  volumes: [{name: a, secret: {secretName: a, defaultMode: 0440}}]\n",
    "a reference": with_conf("spark.db.password: ${env:DB_PASSWORD}"),
    "a token's file": with_conf("spark.x.oauthTokenFile: /var/run/token"),
    "a provider's class": with_conf("spark.hadoop.fs.s3a.aws.credentials.provider: org.example.Provider"),
    "a Secret's name": with_conf("spark.kubernetes.driver.secretKeyRef.DB_PASSWORD: db:password"),
    "a mounted Secret": with_conf("spark.kubernetes.driver.secrets.db-secret: /mnt/db"),
    "a container in a URL": with_conf("spark.eventLog.dir: abfss://logs@account.example.com/spark"),
}


@pytest.mark.parametrize("text", CLEAN.values(), ids=CLEAN)
def test_no_false_alarm(here, text):
    result = here.run("lint", "--strict", "-", stdin=text)
    assert (result.stdout, result.exit_code) == ("", 0)


PASSWORDS = {
    "sparkConf": with_conf("spark.hadoop.fs.s3a.secret.key: hunter2"),
    "hadoopConf": JOB + "  hadoopConf: {fs.azure.account.key.acct.example.com: hunter2}\n",
    "in a URL": with_conf("spark.db.url: postgresql://etl:hunter2@db/x"),
    "in a JDBC URL": with_conf("spark.db.url: jdbc:postgresql://db/x?user=a&password=hunter2"),
    "Java option": JOB + "    javaOptions: -Djavax.net.ssl.keyStorePassword=hunter2\n",
    "env": JOB + "    env: [{name: AWS_SECRET_ACCESS_KEY, value: hunter2}]\n",
    "schedule": SCHEDULE + "    sparkConf: {spark.db.password: hunter2}\n",
    "cluster": CLUSTER + "  sparkConf: {spark.ssl.keyPassword: hunter2}\n",
    "values": "jobDefaults:\n  sparkConf: {spark.db.password: hunter2}\n",
    "unquoted number": with_conf("spark.db.password: 7654321"),
}


@pytest.mark.parametrize("text", PASSWORDS.values(), ids=PASSWORDS)
def test_a_password_is_reported_and_never_repeated(here, text):
    output = here.run("lint", "-", stdin=text).output
    assert output.count("[plaintext-secret]") == 1
    assert "hunter2" not in output
    assert "7654321" not in output


@pytest.mark.parametrize("mark", [".git/HEAD", "jobs/kustomization.yaml"])
def test_a_ttl_is_reported_where_the_file_is_synced(here, mark):
    here.write(mark, "resources: [job.yaml, schedule.yaml]\n")
    here.write("jobs/job.yaml", JOB + TTL)
    here.write("generated.yaml", JOB.replace("name: etl", "generateName: etl-") + TTL)
    here.write("jobs/schedule.yaml", f"{SCHEDULE}  {TTL}")
    assert here.found(".") == [("jobs/job.yaml", "warning", "ttl-in-git")]


def test_a_key_with_no_value_is_reported_where_the_file_is_synced(here):
    here.write("job.yaml", JOB + "  arguments:\n")
    assert here.found(".") == []
    here.write(".git/HEAD", "")
    assert here.found(".") == [("job.yaml", "warning", "null-in-git")]


WATCHING = {
    "listed": ({"sparkJobNamespaces": ["a", "default"]}, []),
    "listed in a string": ({"sparkJobNamespaces": "a,default"}, []),
    "all": ({"sparkJobNamespaces": []}, []),
    "a selector may match": ({"sparkJobNamespaces": ["a"], "sparkJobNamespaceSelector": "team=x"}, []),
    "not listed": ({"sparkJobNamespaces": ["a"]}, ["error"]),
    "controller off": ({"sparkJobNamespaces": ["a"], "controllers": ["cluster"]}, ["warning"]),
}


@pytest.mark.parametrize("arguments", [["-f", "values.yaml", "job.yaml"], ["job.yaml", "values.yaml"], ["."]])
@pytest.mark.parametrize(("values", "severities"), WATCHING.values(), ids=WATCHING)
def test_whether_the_operator_watches_it(here, arguments, values, severities):
    here.write("values.yaml", values)
    here.write("job.yaml", JOB)
    assert here.found(*arguments) == [("job.yaml", severity, "unwatched") for severity in severities]


def test_a_manifest_without_a_namespace_is_judged_only_when_one_is_given(here):
    here.write("values.yaml", {"sparkJobNamespaces": ["a"]})
    assert here.found("-f", "values.yaml", "-", stdin=CLUSTER) == []
    assert here.found("-f", "values.yaml", "-n", "b", "-", stdin=CLUSTER) == [("<stdin>", "error", "unwatched")]


def test_the_values_settings_apply(here):
    here.write("job.yaml", JOB + "  batchScheduler: volcano\n")
    here.write("values.yaml", {"batchSchedulers": {"volcano": True}})
    assert here.found("job.yaml") == [("job.yaml", "warning", "spec")]
    assert here.found("job.yaml", "-f", "values.yaml") == here.found(".") == []


def test_every_problem_of_a_values_file_has_its_line(here):
    here.write("values.yaml", "replica: 2\nimage:\n  tag: 1.10\nsparkJobNamespaces:\n  - a\n  - no\n")
    findings = here.report("values.yaml")["findings"]
    assert [(finding["line"], finding["field"]) for finding in findings] == [
        (1, "replica"),
        (3, "image.tag"),
        (6, "sparkJobNamespaces[1]"),
    ]
    assert 'write "1.10"' in findings[1]["message"]


def test_environments_are_read_over_their_base(here):
    here.write("values.yaml", {"podMonitor": {"enabled": True}})
    here.write("envs/prod.yaml", {"prometheusRule": {"enabled": True}, "sparkJobNamespaces": ["prod"]})
    here.write("envs/test.yaml", {"sparkJobNamespaces": ["test"]})
    for namespace in ("prod", "test", "nowhere"):
        here.write(f"jobs/{namespace}.yaml", JOB.replace("default", namespace))
    assert here.found(".") == [("jobs/nowhere.yaml", "error", "unwatched")]
    assert here.found("envs/prod.yaml") == [("envs/prod.yaml", "error", "values")]
    assert here.found("envs/prod.yaml", "-f", "values.yaml") == []


FLUX = """apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
spec:
  chart: {spec: {chart: ./charts/sparkwright}}
  values:
    sparkJobNamespaces: [a]
"""
ARGO_CD = """apiVersion: argoproj.io/v1alpha1
kind: Application
spec:
  sources:
    - chart: sparkwright
      helm:
        valuesObject:
          sparkJobNamespaces: [a]
"""


@pytest.mark.parametrize(
    ("release", "more_values"),
    [(FLUX, "  valuesFrom: [{kind: ConfigMap, name: a}]\n"), (ARGO_CD, "        valueFiles: [a.yaml]\n")],
    ids=["Flux", "Argo CD"],
)
def test_values_inside_a_release(here, release, more_values):
    misspelt = release.replace("Namespaces", "Namspaces")
    (finding,) = here.report("-", stdin=misspelt)["findings"]
    assert (finding["rule"], finding["line"]) == ("values", release.count("\n"))
    assert here.found("--skip-unrelated", "-", stdin=misspelt.replace("sparkwright", "redis")) == []
    assert here.found("-", stdin=f"{release}---\n{JOB}") == [("<stdin>", "error", "unwatched")]
    assert here.found("-", stdin=f"{release}{more_values}---\n{JOB}") == []


def test_duplicates_count_within_a_folder(here):
    for name in ("prod/a.yaml", "prod/b.yaml", "test/a.yaml"):
        here.write(name, JOB)
    assert here.found(".", "prod/a.yaml") == [("prod/b.yaml", "warning", "duplicate")]


def test_no_mutation_crashes_and_what_is_valid_can_be_previewed():
    valid = 0
    for obj in mutations(example_manifests(), 1500, seed=1):
        if not any(problem.severity == "error" for problem in api.validate(obj)):
            assert api.preview(obj)
            valid += 1
    assert 100 < valid < 1400


@pytest.mark.parametrize(
    ("line", "told"), [("replica: 2", 'did you mean "replicas"'), ("workers: 2: 3", "not valid YAML")]
)
def test_values_in_an_applications_string_are_checked_on_their_own_lines(here, line, told):
    head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  source:\n    chart: sparkwright\n    helm:\n"
    here.write("app.yaml", f"{head}      values: |\n        sparkJobNamespaces: [etl]\n        {line}\n")
    (finding,) = (each for each in here.report("app.yaml")["findings"] if each["severity"] == "error")
    assert (finding["line"], told in finding["message"]) == (9, True)

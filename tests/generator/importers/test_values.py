import pytest

from tests.generator.importers.importing import imported, nested, refused
from tests.support.gitops import sparkwright
from tests.support.objects import merged
from tests.support.rendering import objects_in, reconciler

BASELINES = {
    "kubeflow-v2": {"sparkJobNamespaces": ["default"], "spark.serviceAccount.name": "spark-operator-spark"},
    "kubeflow-v1": {"sparkJobNamespaces": [], "spark.serviceAccount.name": "spark-operator-spark"},
    "apache": {"sparkJobNamespaces": [], "spark.serviceAccount.name": "spark"},
}
TTL_GATE = [{"name": "DefaultTimeToLive", "enabled": True}]
WORKLOADS = "workloadResources.namespaces"
CONTAINER = "operatorDeployment.operatorPod.operatorContainer"

# Their keys, and how ours then differ from the baseline.
V2 = {
    "no values": ({}, {}),
    "an empty list is all namespaces": ({"spark.jobNamespaces": []}, {"sparkJobNamespaces": []}),
    "names beside all keep their account": (
        {"spark.jobNamespaces": ["", "a"]},
        {"sparkJobNamespaces": [], "spark.rbac.namespaces": ["a"]},
    ),
    "a selector alone": (
        {"spark.jobNamespaces": [], "spark.jobNamespaceSelector": "spark=on"},
        {"sparkJobNamespaces": [], "sparkJobNamespaceSelector": "spark=on"},
    ),
    "an account that is not made is default": (
        {"spark.serviceAccount.create": False},
        {"spark.serviceAccount.create": False, "spark.serviceAccount.name": "default"},
    ),
    "false and zero are values": (
        {"controller.replicas": 0, "controller.uiService.enable": False, "controller.leaderElection.enable": False},
        {"replicas": 0, "ui.service.enabled": False, "leaderElection.enabled": False},
    ),
    "a quoted number": ({"controller.kubeAPIQPS": "500"}, {"kubeApi.qps": 500}),
    "a duration": ({"controller.leaderElection.leaseDuration": "1m30s"}, {"leaderElection.leaseDurationSeconds": 90}),
    "logging": (
        {"controller.logEncoder": "Console", "controller.logLevel": "debug"},
        {"logging.format": "text", "logging.level": "debug"},
    ),
    "a TTL behind its gate": (
        {"controller.defaultTimeToLiveSeconds": 60, "controller.featureGates": TTL_GATE},
        {"jobDefaults.timeToLiveSeconds": 60},
    ),
    "metrics on the health port": ({"prometheus.metrics.port": 8081}, {"metrics.port": 8081, "health.port": 8082}),
    "labels of metrics": (
        {"prometheus.metrics.labels": "app_type, cost-center,namespace,namespace"},
        {"metrics.labels": ["app_type", "cost-center", "namespace"]},
    ),
    "a sidecar": ({"controller.sidecars": [{"name": "a"}]}, {"extraContainers": [{"name": "a"}]}),
}
V1 = {
    "no values watch all": ({}, {}),
    "one namespace as text": ({"sparkJobNamespace": "a"}, {"sparkJobNamespaces": ["a"]}),
    "a list of the empty name": ({"sparkJobNamespaces": [""]}, {}),
    "a numeric level": ({"logLevel": 2}, {"logging.level": "info"}),
    "the scheduler is Volcano": ({"batchScheduler.enable": True}, {"batchSchedulers.volcano": True}),
    "rbac.create false is its default": ({"rbac.create": False}, {}),
    "no Role": ({"rbac.createRole": False}, {"spark.rbac.create": False}),
    "a monitor": ({"podMonitor.enable": True}, {"podMonitor.enabled": True}),
}
APACHE = {
    "no values": ({}, {}),
    "namespaces": ({f"{WORKLOADS}.data": ["a", "b"]}, {"sparkJobNamespaces": ["a", "b"]}),
    "namespaces that are not watched": (
        {f"{WORKLOADS}.data": ["a"], f"{WORKLOADS}.overrideWatchedNamespaces": False},
        {"sparkJobNamespaces": ["default"], "spark.rbac.namespaces": ["a"]},
    ),
    "empty mappings in place of lists": ({f"{CONTAINER}.volumeMounts": {}, f"{CONTAINER}.envFrom": None}, {}),
    "probes": ({f"{CONTAINER}.probes.startupProbe.periodSeconds": 3}, {"probes.startup.periodSeconds": 3}),
}
CASES = {
    f"{chart}: {name}": (chart, *case)
    for chart, cases in (("kubeflow-v2", V2), ("kubeflow-v1", V1), ("apache", APACHE))
    for name, case in cases.items()
}


@pytest.mark.parametrize(("chart", "theirs", "ours"), CASES.values(), ids=CASES)
def test_values_are_carried(chart, theirs, ours):
    result = imported(nested(theirs), "--from", chart)
    assert result.data == merged(nested(BASELINES[chart]), nested(ours))
    assert result.not_carried == {}


NOT_CARRIED = {
    "webhook.enable": (False, "no webhook"),
    "webhook.resourceQuotaEnforcement.enable": (True, "quota"),
    "hook.upgradeCrd": (True, "no hook"),
    "image.tag": ("2.1.0", "old operator's image"),
    "controller.workers": (10, "old chart's default"),
    "controller.uiIngress.urlFormat": ("a.example.com", "uiIngress.enable is off"),
    "controller.batchScheduler.default": ("volcano", "batchScheduler.enable is off"),
    "controller.defaultTimeToLiveSeconds": (60, "gate"),
    "controller.podDisruptionBudget.minAvailable": (1, "maxUnavailable"),
    "controller.replica": (2, 'did you mean "replicas"'),
    "prometheus.metrics.prefix": ("x", "no prefix"),
    "prometheus.metrics.labels": ("instance", "instance is left out"),
    "replicaCount": (2, "chart 1.x"),
    "somethingElse.deep": (0, "not a key"),
}


def test_each_key_that_is_not_carried_is_listed_with_its_reason():
    result = imported(nested({key: value for key, (value, _) in NOT_CARRIED.items()}))
    assert result.data == nested(BASELINES["kubeflow-v2"])
    assert result.not_carried.keys() == NOT_CARRIED.keys()
    for key, (_, words) in NOT_CARRIED.items():
        assert words in result.not_carried[key]


def test_a_label_of_metrics_that_clashes_costs_no_other():
    result = imported(nested({"prometheus.metrics.labels": "job,a-b,a_b,team"}))
    assert result.data["metrics"] == {"labels": ["a-b", "team"]}


def test_chart_1_never_read_labels_of_metrics():
    result = imported(nested({"metrics.labels": "team"}), "--from", "kubeflow-v1")
    assert "had no effect" in result.not_carried["metrics.labels"]


def test_what_the_old_chart_let_pass_is_dropped_and_listed():
    theirs = nested(
        {
            "controller.featureGates": [{"name": "LoadSparkDefaults", "enabled": True}],
            "prometheus.metrics.enable": False,
            "prometheus.podMonitor.create": True,
            "commonLabels": {"app.kubernetes.io/name": "spark", "team": "data"},
        }
    )
    result = imported(theirs)
    assert result.data["commonLabels"] == {"team": "data"}
    assert list(result.not_carried) == [
        'commonLabels["app.kubernetes.io/name"]',
        "controller.featureGates[0].name",
        "prometheus.podMonitor.create",
    ]


@pytest.mark.parametrize(
    ("theirs", "options", "account"),
    [
        ({}, "--from kubeflow-v2 --release data", "data-spark-operator-spark"),
        ({}, "--from kubeflow-v2 --release my-spark-operator", "my-spark-operator-spark"),
        ({"nameOverride": "op"}, "--from kubeflow-v2 --release data", "data-op-spark"),
        ({"fullnameOverride": "op"}, "--from kubeflow-v2", "op-spark"),
        ({"fullnameOverride": "op"}, "--from kubeflow-v1 --release data", "data-spark"),
    ],
)
def test_the_job_account_keeps_the_name_that_the_old_chart_gave_it(theirs, options, account):
    assert imported(theirs, *options.split()).data["spark"]["serviceAccount"]["name"] == account


def test_a_large_request_does_not_meet_a_default_limit():
    values = imported(nested({"controller.resources.requests.cpu": 4})).text
    resources = reconciler(objects_in(sparkwright("render", "-f", "-", stdin=values).stdout))["resources"]
    assert (resources["requests"]["cpu"], resources["limits"]) == (4, {"memory": "512Mi"})


def test_helms_word_for_no_values_gives_the_old_charts_defaults():
    assert imported("null\n", "--from", "kubeflow-v2").data == nested(BASELINES["kubeflow-v2"])


def test_carried_keys_that_may_now_mean_something_else_are_pointed_out():
    spread = [{"maxSkew": 1, "topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "old"}}}]
    theirs = {"topologySpreadConstraints": spread, "env": [{"name": "A", "value": "a"}], "rbac": {"create": False}}
    told = imported({"controller": theirs}, "--release", "data").to_check
    assert told.keys() == {"controller.topologySpreadConstraints", "controller.env", "controller.rbac.create"}


def test_text_that_yaml_would_change_stays_as_written():
    text = "spark: {jobNamespaces: [no, 0123]}\ncontroller:\n  labels: {v: 1.10}\n  env: [{name: A, value: on}]\n"
    values = imported(text).data
    assert values["sparkJobNamespaces"] == ["no", "0123"]
    assert (values["podLabels"], values["env"]) == ({"v": "1.10"}, [{"name": "A", "value": "on"}])


def test_apaches_property_names_the_watched_namespaces():
    properties = "spark.kubernetes.operator.watchedNamespaces=a, b\nother=1\n"
    result = imported({"operatorConfiguration": {"spark-operator.properties": properties}})
    assert result.data["sparkJobNamespaces"] == ["a", "b"]
    assert list(result.not_carried) == ['operatorConfiguration["spark-operator.properties"]: other']


@pytest.mark.parametrize(
    ("text", "not_carried"),
    [
        ("USER-SUPPLIED VALUES:\ncontroller:\n  replicas: 3\n", []),
        ("spark-operator:\n  controller:\n    replicas: 3\nredis: {enabled: true}\n", ["redis.enabled"]),
        ("replicas: 3\nsparkJobNamespaces: [a]\n", []),
        ("replicaCount: 3 # as for spark-submit jobs\n", []),
    ],
    ids=["helm get values", "a subchart", "ours already", "1.x"],
)
def test_values_are_recognised(text, not_carried):
    result = imported(text)
    assert (result.data["replicas"], list(result.not_carried)) == (3, not_carried)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "check the command that wrote it"),
        ("null", "add --from"),
        ("image: {tag: a}", "no key tells whose values"),
        ("- a", ":1: is not a chart's values"),
        ("controller: on", ":1: controller: must be a mapping"),
        ("controller:\n  replicas: two", ":2: controller.replicas: must be a whole number"),
        ("controller:\n  replicas: -1", ":2: controller.replicas: as replicas:"),
        ("controller:\n  uiService: {enable: 'false'}", "must be true or false"),
        ("spark:\n  jobNamespaces: [Team_A]", ":2: spark.jobNamespaces: as sparkJobNamespaces[0]"),
        ("spark: {}\nspark: {}", ":2:"),
        ("spark: {}\n---\nspark: {}", "second document"),
    ],
)
def test_bad_values_are_refused_at_their_line(text, words):
    assert words in refused(text)


def test_every_bad_value_is_told_in_one_run():
    text = "controller:\n  replicas: two\n  workers: -1\n  uiService: 1\n  a: 1\n  a: 2\nspark: {jobNamespaces: [A]}\n"
    assert [line.split(":")[2] for line in refused(text).splitlines()] == ["2", "3", "4", "6", "7"]


def test_strict_fails_only_when_a_key_is_lost():
    sparkwright("import", "-", "--strict", stdin="controller: {replicas: 2}")
    assert (
        "replicas: 2"
        in sparkwright("import", "-", "--strict", stdin="controller: {replicas: 2, a: 1}", status=1).stdout
    )

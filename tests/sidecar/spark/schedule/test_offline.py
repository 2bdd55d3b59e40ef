import pytest
import yaml

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.problems import InvalidSpec, format_path
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.names import is_dns_label, is_dns_subdomain, is_label_value, is_service_name
from sparkwright_sidecar.spark.schedule.offline import check, next_runs, preview
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from tests.support.commands import CHECKOUT
from tests.support.schedules import scheduled, utc

NOW = utc("2026-03-27T12:00")
SETTINGS = Settings()
TIME = "SPARKWRIGHT_SCHEDULED_TIME"


def daily(name="etl", schedule="0 7 * * *", **spec):
    return scheduled(name, "jobs", schedule, **spec)


FINDINGS = {
    "impossible date": (daily(schedule="0 0 30 2 *"), "error", "spec.schedule", "matches no date"),
    "prefix alone": (daily(schedule="TZ=UTC"), "error", "spec.schedule", "needs 5 fields"),
    "zone": (daily(timeZone="europe/berln"), "error", "spec.timeZone", 'did you mean "Europe/Berlin"'),
    "abbreviation": (daily(timeZone="CEST"), "error", "spec.timeZone", "use an IANA name"),
    "zone in the prefix": (daily(schedule="TZ=Nowhere @daily"), "error", "spec.schedule", "unknown time zone"),
    "policy": (daily(concurrencyPolicy="forbid"), "error", "spec.concurrencyPolicy", "Forbid"),
    "limit": (daily(failedRunHistoryLimit=-1), "error", "spec.failedRunHistoryLimit", "0"),
    "typo": (daily(timezone="UTC"), "error", "spec.timezone", 'did you mean "timeZone"'),
    "template": (daily(template={"driver": {"memory": "lots"}}), "error", "spec.template.driver.memory", "lots"),
    "name that is no label value": (daily("x" * 64), "error", "metadata.name", "63"),
    "our variable": (
        daily(template={"executor": {"env": [{"name": TIME, "value": "x"}]}}),
        "error",
        "spec.template.executor.env[0]",
        "set for each run",
    ),
    "two zones": (daily(schedule="TZ=UTC @daily", timeZone="Asia/Tokyo"), "warning", "spec.timeZone", "no effect"),
    "catch-up": (daily(concurrencyPolicy="Replace", catchUpLimit=3), "warning", "spec.catchUpLimit", "no effect"),
    "endless run": (
        daily(concurrencyPolicy="Forbid", template={"restartPolicy": {"type": "Always"}}),
        "warning",
        "spec.template.restartPolicy.type",
        "no later tick",
    ),
    "one pod name": (daily(template={"driver": {"podName": "a"}}), "warning", "spec.template.driver.podName", "remove"),
    "wrong suspend": (daily(template={"suspend": True}), "warning", "spec.template.suspend", "spec.suspend"),
    "update strategy": (
        daily(template={"updateStrategy": {"preflight": True}}),
        "warning",
        "spec.template.updateStrategy",
        "applies from the next run",
    ),
    "growth in a queue": (
        daily(
            metadata={"labels": {labels.KUEUE_QUEUE: "batch"}},
            template={"restartPolicy": {"type": "OnFailure", "onFailureRetries": 1, "memoryGrowth": {"limit": "8g"}}},
        ),
        "warning",
        "spec.template.restartPolicy.memoryGrowth",
        "Kueue",
    ),
}


@pytest.mark.parametrize(("obj", "severity", "path", "words"), FINDINGS.values(), ids=FINDINGS)
def test_check_names_the_field(obj, severity, path, words):
    (problem,) = check(obj, SETTINGS)
    assert (problem.severity, format_path(problem.path)) == (severity, path)
    assert words in problem.message


@pytest.mark.parametrize("spec", [None, [], "x", {}, {"schedule": 5, "template": None}])
def test_a_shapeless_spec_is_reported(spec):
    obj = daily() | {"spec": spec}
    assert check(obj, SETTINGS)
    with pytest.raises(InvalidSpec):
        preview(obj, SETTINGS, NOW)


def test_the_operators_zone_is_the_default_and_is_blamed_when_wrong():
    assert check(daily(timeZone=None, suspend=None), SETTINGS) == []
    assert next_runs(daily(), Settings(default_time_zone="Asia/Tokyo"), NOW, 1) == [utc("2026-03-27T22:00")]
    (problem,) = check(daily(), Settings(default_time_zone="Nowhere"))
    assert "defaultTimeZone" in problem.message


def test_next_runs_are_in_the_schedules_zone():
    runs = next_runs(daily(schedule="30 2 * * *", timeZone="Europe/Berlin"), SETTINGS, NOW, 3)
    expected = ["2026-03-28T02:30:00+01:00", "2026-03-29T03:00:00+02:00", "2026-03-30T02:30:00+02:00"]
    assert [run.isoformat() for run in runs] == expected


def test_jitter_spreads_schedules_evenly_and_keeps_each_ones_rhythm():
    runs = [next_runs(daily(f"job-{n}", "@daily", jitterSeconds=599), SETTINGS, NOW, 2) for n in range(500)]
    assert {(second - first).total_seconds() for first, second in runs} == {86400}
    per_minute = [sum((first.hour, first.minute) == (0, minute) for first, _ in runs) for minute in range(10)]
    assert sum(per_minute) == 500
    assert max(per_minute) < 75


def test_a_run_knows_its_tick_and_the_local_date():
    obj = daily(schedule="0 7 * * *", timeZone="Asia/Tokyo", jitterSeconds=600)
    run, *objects = preview(obj, SETTINGS, NOW)
    assert run["metadata"]["annotations"][labels.SCHEDULED_TIME] == "2026-03-27T22:00:00Z"
    variables = [
        {"name": TIME, "value": "2026-03-27T22:00:00Z"},
        {"name": "SPARKWRIGHT_SCHEDULED_DATE", "value": "2026-03-28"},
    ]
    (pod,) = [each for each in objects if each["kind"] == "Pod"]
    assert all(variable in pod["spec"]["containers"][0]["env"] for variable in variables)
    assert run["spec"]["executor"]["env"] == variables


def test_a_run_inherits_no_tracking_marks_and_ours_cannot_be_overridden():
    metadata = {
        "labels": {
            "team": "data",
            "kueue.x-k8s.io/queue-name": "batch",
            "app.kubernetes.io/instance": "etl",
            "app.kubernetes.io/managed-by": "Helm",
            "argocd.argoproj.io/instance": "etl",
            "kustomize.toolkit.fluxcd.io/name": "etl",
            labels.SCHEDULED_APP_NAME: "other",
        },
        "annotations": {
            "owner": "data",
            "argocd.argoproj.io/tracking-id": "etl",
            "meta.helm.sh/release-name": "etl",
            "kubectl.kubernetes.io/last-applied-configuration": "{}",
            labels.RUN_NOW: "1",
            labels.TRIGGER: "other",
        },
    }
    run, *objects = preview(daily(metadata=metadata), SETTINGS, NOW)
    expected = {"team": "data", "kueue.x-k8s.io/queue-name": "batch", labels.SCHEDULED_APP_NAME: "etl"}
    assert run["metadata"]["labels"] == expected
    assert run["metadata"]["annotations"] == {
        "owner": "data",
        labels.SCHEDULED_TIME: "2026-03-28T07:00:00Z",
        labels.TRIGGER: "schedule",
    }
    (pod,) = [each for each in objects if each["kind"] == "Pod"]
    assert {"team": "data", "app.kubernetes.io/instance": "etl"}.items() <= pod["metadata"]["labels"].items()
    assert "kueue.x-k8s.io/queue-name" not in pod["metadata"]["labels"]


def test_a_name_that_fits_is_kubeflows():
    assert run_name("x" * 43, Occasion(NOW)) == "x" * 43 + "-1774612800000000000"
    assert run_name("etl", Occasion(NOW, Trigger.RUN_NOW)) == "etl-1774612800000000001"


@pytest.mark.parametrize("length", [43, 44, 55, 63])
def test_long_names_give_valid_and_distinct_runs_pods_and_services(length):
    objects = [
        each
        for last in "ab"
        for now in (NOW, utc("2026-03-28T12:00"))
        for each in preview(daily("x" * (length - 1) + last), SETTINGS, now)
    ]
    names = [(each["kind"], each["metadata"]["name"]) for each in objects]
    # The others are named after the submission ID, which is the same in every preview.
    derived = [(kind, name) for kind, name in names if name.startswith("x")]
    assert {"SparkApplication", "Pod", "Service"} <= {kind for kind, _ in derived}
    assert len(set(derived)) == len(derived)
    rules = {"SparkApplication": is_dns_label, "Service": is_service_name}
    assert all(rules.get(kind, is_dns_subdomain)(name) for kind, name in names)
    assert all(is_label_value(value) for each in objects for value in each["metadata"].get("labels", {}).values())


@pytest.mark.parametrize("file", ["pi.yaml", "daily-partition.yaml"])
def test_the_examples_are_clean(file):
    obj = yaml.safe_load((CHECKOUT / "examples/schedules" / file).read_text())
    obj["metadata"]["namespace"] = "jobs"
    assert check(obj, SETTINGS) == []
    assert "Pod" in [each["kind"] for each in preview(obj, SETTINGS, NOW)]


def test_an_argument_can_name_the_date():
    """The kubelet expands `$(NAME)` in a container's arguments, unless it has been escaped on the way."""
    _, *objects = preview(daily(template={"arguments": ["$(SPARKWRIGHT_SCHEDULED_DATE)"]}), SETTINGS, NOW)
    (pod,) = [each for each in objects if each["kind"] == "Pod"]
    assert pod["spec"]["containers"][0]["args"][-1] == "$(SPARKWRIGHT_SCHEDULED_DATE)"

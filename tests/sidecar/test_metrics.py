import pytest

from sparkwright_sidecar.api.labels import SCHEDULED_APP_NAME
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.kube.stored import Stored
from tests.support.metrics import Exporter

FAILED, LATE = "sparkwright_application_failed", "sparkwright_application_late"
CRASH_LOOPING, RESULT = "sparkwright_application_crash_looping", "sparkwright_schedule_last_result"
SUCCESS = "sparkwright_schedule_last_success_timestamp_seconds"
ATTEMPTS, RUNNING = "sparkwright_failed_attempts_total", "spark_application_running_count"
OVERFLOW = "sparkwright_metrics_overflow"
JOB = ("job_namespace", "job_name")


def test_a_failed_job_is_named_for_an_hour_from_its_failure():
    exporter = Exporter(["team"])
    exporter.job("a/old", "FAILED", ago=3600)
    exporter.job("a/fine", "COMPLETED")
    exporter.job("a/new", "FAILED", cause="OOMKilled", ago=600, labels={"team": "ml", SCHEDULED_APP_NAME: "daily"})

    assert exporter.series(FAILED, *JOB, "schedule_name", "cause", "team") == {
        ("a", "new", "daily", "OOMKilled", "ml"): 1
    }
    exporter.now += 3000
    assert exporter.series(FAILED) == {}


def test_a_rerun_clears_a_failure():
    exporter = Exporter()
    exporter.job("a/job", "FAILED")
    exporter.job("a/job", "PENDING_RERUN")

    assert exporter.series(FAILED) == {}


def test_a_failure_outlives_its_job_by_ten_minutes_even_if_the_name_is_taken_again():
    exporter = Exporter()
    exporter.delete(exporter.job("a/job", "FAILED"))
    exporter.delete(exporter.job("a/job", "COMPLETED", uid="second"))

    exporter.now += 599
    assert exporter.series(FAILED, *JOB) == {("a", "job"): 1}
    exporter.now += 1
    assert exporter.series(FAILED) == {}


@pytest.mark.parametrize(("condition", "metric"), [("Late", LATE), ("CrashLooping", CRASH_LOOPING)])
def test_a_job_is_named_while_its_condition_holds(condition, metric):
    exporter = Exporter()
    _, _, deleted = (exporter.job(f"a/{name}", holds=[condition]) for name in ("stays", "recovers", "deleted"))
    exporter.job("a/recovers")
    exporter.delete(deleted)

    assert exporter.series(metric, *JOB) == {("a", "stays"): 1}


def test_a_schedule_shows_its_last_result_success_and_lateness_until_it_is_deleted():
    exporter = Exporter(["team"])
    exporter.schedule("a/new")
    failing = exporter.schedule("a/daily", "FAILED", succeeded_ago=90, holds=["Late"], labels={"team": "ml"})

    assert exporter.series(RESULT, "schedule_name", "team", "result", "suspended") == {
        ("daily", "ml", "FAILED", "false"): 1
    }
    assert exporter.series(SUCCESS) == {("a", "daily", "ml"): exporter.now - 90}
    assert exporter.series("sparkwright_schedule_late") == {("a", "daily", "ml"): 1}
    exporter.delete(failing)
    assert [exporter.series(name) for name in (RESULT, SUCCESS, "sparkwright_schedule_late")] == [{}] * 3


def test_a_standby_exports_none_of_it_but_is_ready_to():
    exporter = Exporter()
    exporter.leading = False
    exporter.delete(exporter.job("a/failed", "FAILED"))
    exporter.job("a/slow", holds=["Late", "CrashLooping"])
    exporter.schedule("a/daily", "FAILED", succeeded_ago=1, holds=["Late"])
    names = FAILED, LATE, CRASH_LOOPING, RESULT, SUCCESS, "sparkwright_schedule_late", RUNNING

    assert [sum(exporter.series(name).values()) for name in names] == [0] * 7
    exporter.leading = True
    assert all(sum(exporter.series(name).values()) for name in names)


def test_a_scrape_parses_no_object(monkeypatch):
    exporter = Exporter(["team"])
    exporter.job("a/failed", "FAILED")
    exporter.job("a/slow", holds=["Late"], labels={"team": "ml"})
    exporter.schedule("a/daily", "FAILED")
    monkeypatch.delattr(Stored, "load")

    assert exporter.series(RUNNING, "app_type", "team")["Python", "ml"] == 1


def test_a_cause_that_is_not_ours_makes_no_series_of_its_own():
    exporter = Exporter()
    for cause in ("ExecutorOOMKilled", "PendingDeadlineExceeded", "OutOfcpu", 'x"\n'):
        exporter.metrics.count_failed_attempt("a", {}, cause)
    exporter.now += 60

    assert exporter.series(ATTEMPTS, "cause") == {
        ("ExecutorOOMKilled",): 1,
        ("PendingDeadlineExceeded",): 1,
        ("Other",): 2,
    }


def test_a_counter_is_seen_at_zero_first_and_goes_when_it_is_idle():
    exporter = Exporter()
    for _ in range(2):
        exporter.metrics.count_usage("a", {}, Usage(core_seconds=3, memory_gib_seconds=5, gpu_seconds=-1))
    names = [f"sparkwright_usage_{unit}_seconds_total" for unit in ("core", "memory_gib", "gpu")]

    assert list(map(exporter.series, names)) == [{("a",): 0}] * 3
    exporter.now += 60
    assert list(map(exporter.series, names)) == [{("a",): 6}, {("a",): 10}, {("a",): 0}]
    exporter.now += 3540
    assert list(map(exporter.series, names)) == [{}] * 3


CARRIED = {
    "none": ([], {"team": "ml"}, {"app_type": "Python"}),
    "a missing one": (["team"], {}, {"app_type": "Python", "team": "Unknown"}),
    "a prefix and a dash": (["a.b/c-d"], {"a.b/c-d": "x"}, {"app_type": "Python", "a_b_c_d": "x"}),
    "by the metric's name for it": (["c_d"], {"c-d": "x"}, {"app_type": "Python", "c_d": "x"}),
    "the key itself first": (["c_d"], {"c_d": "x", "c-d": "y"}, {"app_type": "Python", "c_d": "x"}),
    "Kubeflow's two": (["app_type", "namespace"], {"app-type": "etl"}, {"app_type": "etl", "namespace": "a"}),
}


@pytest.mark.parametrize(("keys", "labels", "expected"), CARRIED.values(), ids=CARRIED)
def test_labels_are_carried_onto_kubeflows_metrics(keys, labels, expected):
    exporter = Exporter(keys)
    exporter.job("a/job", labels=labels)
    values = tuple(expected[name] for name in sorted(expected))

    assert {key for key, count in exporter.series(RUNNING).items() if count} == {values}
    assert exporter.series("spark_application_failure_count")[values] == 0


def test_named_series_are_shared_out_and_the_rest_folded(caplog):
    exporter = Exporter(most=4)
    for number in range(10):
        exporter.job(f"noisy/j{number}", "FAILED", ago=100 - number)
    exporter.job("quiet/only", "FAILED")

    assert exporter.series(FAILED, *JOB) == {
        **{("noisy", f"j{number}"): 1 for number in range(3)},
        ("noisy", "_overflow"): 7,
        ("quiet", "only"): 1,
    }
    assert exporter.series(OVERFLOW) == {("noisy", FAILED): 1}
    assert ["metrics.maxSeries" in message for message in caplog.messages] == [True]
    exporter.now += 3600
    assert exporter.series(OVERFLOW) == {}


def test_past_the_cap_a_failing_schedule_keeps_its_name():
    exporter = Exporter(most=1)
    exporter.schedule("a/first", "COMPLETED", succeeded_ago=10)
    exporter.schedule("a/second", "COMPLETED", succeeded_ago=20)
    exporter.schedule("a/third", "FAILED", succeeded_ago=30)

    assert exporter.series(RESULT, "schedule_name", "result") == {("third", "FAILED"): 1, ("_overflow", "COMPLETED"): 2}
    assert exporter.series(SUCCESS)["a", "_overflow"] == exporter.now - 20


@pytest.mark.parametrize(("shared", "named"), [(True, 5), (False, 10)])
def test_one_namespace_cannot_take_all_the_room_of_a_counter(shared, named):
    exporter = Exporter(["run"], most=10, shared=shared)
    for number in range(50):
        exporter.metrics.count_failed_attempt("noisy", {"run": str(number)}, "Error")
    exporter.metrics.count_failed_attempt("quiet", {"run": "x"}, "Error")
    exporter.now += 60

    assert exporter.series(ATTEMPTS, "job_namespace", "run") == {
        **{("noisy", str(number)): 1 for number in range(named)},
        ("noisy", "_overflow"): 50 - named,
        ("quiet", "x" if shared else "_overflow"): 1,
    }


def test_without_carried_labels_no_counter_is_folded():
    exporter = Exporter(most=1)
    for namespace in "abc":
        exporter.metrics.count_failed_attempt(namespace, {}, "Error")

    assert (len(exporter.series(ATTEMPTS)), exporter.series(OVERFLOW)) == (3, {})


def test_kubeflows_series_are_capped_and_idle_ones_make_room():
    exporter = Exporter(["run"], most=2, shared=False)
    at_start = exporter.series(RUNNING)
    jobs = [exporter.job(f"a/j{number}", labels={"run": str(number)}) for number in range(5)]

    assert exporter.series(RUNNING) == at_start | {("Python", "0"): 1, ("Python", "1"): 1, ("Python", "_overflow"): 3}
    for job in jobs[:4]:
        exporter.delete(job)
    exporter.now += 9 * 24 * 3600
    exporter.series(RUNNING)
    assert exporter.series(RUNNING) == at_start | {("Python", "4"): 1, ("Python", "_overflow"): 0}
    assert exporter.series("spark_application_count").keys() == exporter.series(RUNNING).keys()

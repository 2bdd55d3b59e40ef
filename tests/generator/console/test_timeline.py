from sparkwright.console.timeline import attempts_of, chart_of, executors_of
from tests.support.records import NOW, ago, attempt, before, job, view


def bars(obj):
    app = view(obj)
    chart = chart_of(app, attempts_of(app), executors_of(app, []), NOW)
    return chart and [tuple(bar) for bar in chart.bars]


def test_the_chart_has_the_last_run_with_its_live_attempt():
    past = attempt(90, 89), attempt(3, 2, "OOMKilled", run=2)
    live = {"submissionID": "live", "submissionAttempts": 31, "lastSubmissionAttemptTime": ago(1)}
    assert bars(job("a", "SUBMITTED", *past, **live)) == [
        ("Attempt 30", "Error", before(3), before(3), before(2)),
        ("Attempt 31", "SUBMITTED", before(1), None, NOW),
    ]


def test_another_operators_status_is_one_attempt():
    obj = job("a", "FAILED", lastSubmissionAttemptTime=ago(2), terminationTime=ago(1))
    assert bars(obj) == [("Attempt 1", "FAILED", before(2), before(2), before(1))]


def test_what_has_no_times_gets_no_bar():
    obj = job("a", "FAILED", lastSubmissionAttemptTime=ago(2), executorState={"e-1": "COMPLETED", "e-2": "FAILED"})
    assert bars(obj) is None
    assert [each.name for each in executors_of(view(obj), [])] == ["e-2", "e-1"]

"""What `why` and `status` make of an object, with no cluster."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkwright.live.details import details
from sparkwright.live.history import History
from sparkwright.live.overview import row
from sparkwright.live.past import pruned_details
from sparkwright.live.related import Related
from sparkwright.live.runs import latest_run
from sparkwright.live.tunnel import public_address
from sparkwright.live.usage import Hours, usage_by
from sparkwright.live.usage_report import UsageReport
from sparkwright.live.why.cause import cause_lines, paragraphs
from sparkwright.live.why.digest import Digest
from sparkwright.live.why.explain import explain
from sparkwright.live.why.facts import Facts
from sparkwright.live.why.schedules import explain_pruned
from sparkwright.live.why.vocabulary import describe
from sparkwright.live.why.waits import WAITS
from sparkwright.text import render
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import EndReason, FailureCause, State
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, KINDS, SCHEDULE
from sparkwright_sidecar.views.kinds import view_of

NOW = datetime(2027, 3, 1, tzinfo=UTC)
MESSAGE = "patch of pod pi-driver: denied by no-gates"
STUCK_POD = {
    "metadata": {"name": "pi-0", "labels": {labels.SPARK_ROLE: "worker"}},
    "spec": {"containers": [{"name": "worker"}]},
    "status": {"conditions": [{"type": "PodScheduled", "reason": "Unschedulable"}]},
}
# With a word that its explanation must have.
REASONS = {
    "QuotaExceeded": "ResourceQuota",
    "OperatorForbidden": "RBAC",
    "RequestRefused": "policy or webhook",
    "ApiServerFault": "webhook",
    "RequestHadNoEffect": "mutating webhook",
    "CrdOutdated": "upgrade the CRD",
    "NameTaken": "rename",
}
OTHERWISE = {
    "new application": (APPLICATION, {"observedGeneration": -1}),
    "edited application": (APPLICATION, {"observedGeneration": 1, "applicationState": {"state": "RUNNING"}}),
    **{
        f"{state} application": (APPLICATION, {"applicationState": {"state": state}})
        for state in ("SUBMITTED", "RUNNING", "COMPLETED", "FAILED")
    },
    "schedule": (SCHEDULE, {"scheduleState": "Scheduled"}),
    "ready cluster": (CLUSTER, {"state": "Ready"}),
    "ready server": (CONNECT, {"state": "Ready"}),
}


def view(kind, status, spec=None, **metadata):
    identity = {"name": "pi", "namespace": "jobs", "uid": "u", "generation": 2}
    metadata |= identity | {"creationTimestamp": "2027-01-01T00:00:00Z"}
    return view_of({"kind": kind.name, "metadata": metadata, "spec": spec or {}, "status": status})


def waiting(reason, generation=2):
    condition = {"type": "Waiting", "status": "True", "reason": reason, "message": MESSAGE}
    return {"observedGeneration": 2, "conditions": [condition | {"observedGeneration": generation}]}


def reasons(obj, **facts):
    return [cause.reason for cause in explain(Facts(obj, **facts))]


def text(lines):
    return "\n".join(render(line, colour=False) for line in lines)


@pytest.mark.parametrize(("reason", "word"), REASONS.items())
@pytest.mark.parametrize(("kind", "status"), OTHERWISE.values(), ids=OTHERWISE)
def test_a_failed_request_is_explained_and_shown(kind, status, reason, word):
    obj = view(kind, waiting(reason) | status)
    first, *others = explain(Facts(obj))
    assert (first.reason, list(first.evidence)) == (reason, [MESSAGE])
    assert word in first.summary + first.advice
    assert [cause.reason for cause in others] == (["Error"] if obj.state == "FAILED" else [])
    assert row(obj, NOW, with_namespace=False)[3] == f"{reason}: {MESSAGE}"
    assert f"{reason}: {MESSAGE}" in text(details(obj, Related([], [], []), NOW))


def test_a_failed_request_is_not_hidden_by_another_cause():
    refused = waiting("RequestRefused")
    assert reasons(view(CLUSTER, refused), pods=[STUCK_POD]) == ["RequestRefused", "Unschedulable"]
    assert reasons(view(APPLICATION, refused, annotations={labels.HELD: "true"})) == ["RequestRefused", "Held"]
    queued = view(APPLICATION, refused, {"suspend": True}, labels={labels.KUEUE_QUEUE: "batch"})
    assert reasons(queued) == ["RequestRefused", "Queued"]


def test_an_edit_after_the_failed_request_may_be_unanswered():
    obj = view(CLUSTER, waiting("ApiServerFault", generation=1) | {"observedGeneration": 1})
    assert reasons(obj) == ["ApiServerFault", "Unanswered"]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.controller)
def test_a_reason_of_a_later_release_is_quoted(kind):
    (cause,) = explain(Facts(view(kind, waiting("Novel"))))
    assert (cause.reason, list(cause.evidence)) == ("Novel", [MESSAGE])


@pytest.mark.parametrize("reason", WaitReason)
@pytest.mark.parametrize(("kind", "status"), OTHERWISE.values(), ids=OTHERWISE)
def test_every_wait_reason_has_an_explanation_and_a_fix(kind, status, reason):
    assert reason in WAITS or reason in (WaitReason.UNSCHEDULABLE, WaitReason.CONTAINER_CREATING)
    (cause,) = [each for each in explain(Facts(view(kind, waiting(reason) | status))) if each.reason == reason]
    assert cause.advice
    assert list(cause.evidence) == [MESSAGE]


@pytest.mark.parametrize("reason", ["Forbidden", "PodsRefused", "AwaitingDeletion", "ClusterNotReady", "BackOff"])
def test_a_wait_of_a_server_is_explained_beside_its_pods(reason):
    of_the_pod, cause = explain(Facts(view(CONNECT, waiting(reason)), pods=[STUCK_POD]))
    assert (of_the_pod.reason, cause.reason, cause.advice) == ("Unschedulable", reason, WAITS[reason][1])


WORDS = ["", "True", "Waiting", "Stalled", "UTC", "Local", "../x", "@every 1h", "0 0 30 2 *", "@yearly", "\x1b[2J"]
TIMES = ["0001-01-01T00:00:00Z", "1970-01-01T00:00:00+14:00", "2027-02-01t00:00:00z", "8999-12-31T23:59:59Z"]


def accepted_by(schema):
    """What the API server lets through. It checks types and formats, and nothing of meaning."""
    match schema:
        case {"properties": fields}:
            return st.fixed_dictionaries({}, optional={name: accepted_by(each) for name, each in fields.items()})
        case {"additionalProperties": dict(values)}:
            return st.dictionaries(st.sampled_from(["", "running"]), accepted_by(values))
        case {"items": items}:
            return st.lists(accepted_by(items), max_size=2)
        case {"format": "date-time"}:
            return st.sampled_from([*TIMES, "9999-12-31T23:59:59-12:00"])
        case {"type": "string"}:
            return st.sampled_from(WORDS) | st.sampled_from([*State, *EndReason, *WaitReason]).map(str)
        case {"type": "integer"}:
            return st.sampled_from([-(2**63), -1, 0, 1, 2, 2**63 - 1])
        case {"type": "boolean"}:
            return st.booleans()
    return st.just({})


def show_in_every_way(obj):
    text([row(obj, NOW, with_namespace=True), *details(obj, Related([], [], []), NOW)])
    text(cause_lines(obj, explain(Facts(obj))))
    public_address(obj)
    history, since = History([obj]), datetime(1970, 1, 1, tzinfo=UTC)
    digest = Digest.of(history, since, NOW)
    report = UsageReport(usage_by(history, "team", since, NOW), "team", since, NOW, Hours(1, 1, 1))
    text([*digest.lines(with_namespace=True), *report.lines(), report.to_csv()])
    json.dumps([digest.to_json(), report.to_json()], allow_nan=False)
    for run in (run for record in history.records.values() for run in record.pruned()):
        text([*pruned_details(run, NOW), *paragraphs(explain_pruned(run)), json.dumps(run.to_json())])
    if obj.kind is APPLICATION:
        latest_run(obj)._replace(number=1).verdict(obj)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.controller)
def test_no_status_makes_a_command_raise(kind):
    schema = build_crd(kind)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"]

    @settings(max_examples=60, deadline=None, derandomize=True)
    @given(accepted_by(schema))
    def check(status):
        show_in_every_way(view(kind, status))

    check()


@pytest.mark.parametrize("schedule", [*WORDS, "@every 800000h", "0 0 29 2 1"])
def test_no_recorded_timing_makes_status_raise(schedule):
    for zone in ("", "UTC", "Local", "../x", "Pacific/Kiritimati", "\x00"):
        for time in TIMES:
            timing = {"schedule": schedule, "timeZone": zone, "since": TIMES[2]}
            show_in_every_way(view(SCHEDULE, {"nextRun": time, "timing": timing}, {"jitterSeconds": 60}))


def failed_with(**attempt):
    attempt = {"reason": "Error", "message": "exit 1"} | attempt
    obj = view(APPLICATION, {"observedGeneration": 2, "applicationState": {"state": "FAILED"}, "attempts": [attempt]})
    (cause,) = explain(Facts(obj, log=attempt.get("logTail", "")))
    return cause


@pytest.mark.parametrize("word", [*FailureCause, "OfALaterRelease"])
def test_a_stored_cause_is_given_whatever_the_log_says(word):
    cause = failed_with(cause=str(word), logTail="java.lang.OutOfMemoryError")
    assert (cause.reason, cause.advice != "") == (word, True)
    assert (word in describe(word).summary) == (word == "OfALaterRelease")


def test_an_attempt_of_an_earlier_release_is_judged_by_its_log():
    cause = failed_with(logTail='  File "/app/a.py", line 2, in f\nOSError: disk')
    assert (cause.reason, cause.advice) == ("PythonException", "fix the code at /app/a.py, line 2, or its input.")


def test_without_a_log_the_exceptions_type_is_given():
    assert failed_with(cause="PythonException", exception="OSError").summary.endswith("exception: OSError")

"""A chaos run's zeros mean something only if each counter can rise."""

import pytest

from bench.chaos.stories import EDITED_ARGUMENT, STORY
from bench.chaos.witness import Witness
from bench.pods import SUBMISSION_ID

MIDNIGHT = "2026-01-01T00:00:00Z", 1767225600
GATE = {"name": "sparkoperator.k8s.io/submission"}


def app(state="COMPLETED", story="succeeds", uid="app", **annotations):
    metadata = {"name": uid, "uid": uid, "annotations": {STORY: story, **annotations}}
    return {"metadata": metadata, "status": {"applicationState": {"state": state}}}


def run_of_tick(uid):
    run = app(uid=uid, **{"sparkoperator.k8s.io/scheduled-time": MIDNIGHT[0]})
    run["metadata"]["labels"] = {"sparkoperator.k8s.io/scheduled-app-name": "nightly"}
    return run


def driver(uid="pod", submission=None, owner="app", phase="Succeeded", args=(), gated=False):
    labels = {SUBMISSION_ID: submission or uid, "spark-role": "driver"}
    return {
        "kind": "Pod",
        "metadata": {"name": uid, "uid": uid, "labels": labels, "ownerReferences": [{"uid": owner}]},
        "spec": {"containers": [{"args": list(args)}], "schedulingGates": [GATE] if gated else []},
        "status": {"phase": phase},
    }


def service(owner):
    return {"kind": "Service", "metadata": {"name": "ui", "ownerReferences": [{"uid": owner}]}, "spec": {}}


def risen(apps, drivers, owed=(), remaining=()):
    witness = Witness()
    for each in apps:
        witness.see_application("MODIFIED", each)
    for each in drivers:
        witness.see_driver("MODIFIED", each)
    return {name for name, cases in witness.verdict(set(owed), list(remaining)).items() if cases}


def test_a_clean_history_raises_no_counter():
    drivers = [driver(), driver("other", owner="run")]
    assert risen([app(), run_of_tick("run")], drivers, [("nightly", MIDNIGHT[1])], drivers) == set()


@pytest.mark.parametrize(
    ("counter", "history"),
    [
        ("doubleRuns", ([app()], [driver("a"), driver("b")])),
        ("doubleRuns", ([app(story="suspended")], [driver("a", "same"), driver("b", "same")])),
        ("doubleRuns", ([app(story="edited")], [driver(uid, args=[EDITED_ARGUMENT]) for uid in "ab"])),
        ("doubleRuns", ([run_of_tick("a"), run_of_tick("b")], [driver(uid, owner=uid) for uid in "ab"])),
        ("lostJobs", ([app("RUNNING")], [driver()])),
        ("lostJobs", ([app(story="edited")], [driver()])),
        ("lostJobs", ([app(story="rerun")], [driver()])),
        ("lostTicks", ([], [], [("nightly", MIDNIGHT[1])])),
        ("orphans", ([app()], [driver()], [], [driver("stray", gated=True)])),
        ("orphans", ([app()], [driver()], [], [driver("stray", owner="gone")])),
        ("orphans", ([app()], [driver()], [], [driver(), service("pod")])),
        ("orphans", ([app(None, **{"sparkoperator.k8s.io/held": "true"})], [])),
        ("wrongFinalStates", ([app("FAILED")], [driver()])),
        ("wrongFinalStates", ([app()], [driver(phase="Running")])),
        ("wrongFinalStates", ([app(), app("RUNNING"), app()], [driver()])),
    ],
)
def test_each_fault_raises_its_counter_alone(counter, history):
    assert risen(*history) == {counter}


@pytest.mark.parametrize(
    ("story", "known_to", "is_accepted"),
    [
        ("vanishes", [], True),
        ("grows-old", [], True),
        ("vanishes", ["etcd"], False),
        ("grows-old", ["the watch cache"], False),
        ("vanishes", None, False),
        ("succeeds", [], False),
    ],
)
def test_an_unknown_outcome_is_accepted_only_if_the_server_was_shown_to_have_forgotten(story, known_to, is_accepted):
    witness, failed = Witness(), app("FAILED", story)
    failed["status"]["attempts"] = [{"reason": "OutcomeUnknown"}]
    witness.see_application("MODIFIED", failed)
    witness.see_driver("MODIFIED", driver())
    witness.lives["app"].last_driver.known_to = known_to
    assert bool(witness.verdict(set(), [])["wrongFinalStates"]) != is_accepted

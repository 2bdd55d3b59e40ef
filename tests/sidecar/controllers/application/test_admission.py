"""Whoever may start is woken: nothing polls the line."""

from dataclasses import replace

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers.application.admission import Admission
from sparkwright_sidecar.controllers.application.record import slim_application
from tests.support.objects import application

METADATA = {"resourceVersion": "1", "generation": 1, "creationTimestamp": "2026-01-01T00:00:00Z"}


def new(name):
    return slim_application(application(name, "ns", metadata=METADATA | {"uid": name}))


A, B, C = map(new, "abc")


def line(limit, *records):
    woken = []
    admission = Admission(Settings(max_running_applications_per_namespace=limit), woken.append)
    for record in records:
        admission.update(record, deleted=False)
    return admission, woken


@pytest.mark.parametrize(("state", "expected"), [("FAILED", [B.key]), ("SUBMITTED", [])])
def test_a_refused_submission_hands_its_place_on(state, expected):
    admission, woken = line(1, A, B, C)
    with admission.submitting(A.key):
        admission.update(replace(A, state=state, observed=True), deleted=False)
    assert woken == expected


def test_so_does_a_vain_try_for_quota_which_changes_no_status():
    admission, woken = line(1, replace(A, waiting="QuotaExceeded", observed=True), B)
    with admission.submitting(A.key):
        assert not admission.admits(B)
    assert woken == [B.key]


@pytest.mark.parametrize(("before", "keeps_it"), [("RUNNING", True), ("COMPLETED", False)])
def test_a_job_keeps_its_place_from_one_driver_to_the_next_unless_it_had_finished(before, keeps_it):
    steps = [replace(C, state=state, observed=True) for state in (before, "INVALIDATING", "PENDING_RERUN")]
    admission, _ = line(1, steps[0], replace(A, waiting="Queued"), *steps[1:])
    assert (admission.admits(steps[-1]), admission.admits(A)) == (keeps_it, not keeps_it)


def test_submissions_that_keep_failing_do_not_wake_each_other():
    admission, woken = line(2, A, B, C)
    with admission.submitting(A.key):
        pass
    assert woken == []


def test_a_backfills_run_waits_behind_younger_jobs_of_its_priority():
    marks = {"annotations": {labels.BACKFILL: "1"}}
    early = slim_application(application("early", "ns", metadata=METADATA | marks | {"uid": "early"}))
    younger = replace(A, created="2026-01-02T00:00:00Z")
    admission, _ = line(1, early, younger)
    assert (admission.admits(early), admission.admits(younger)) == (False, True)

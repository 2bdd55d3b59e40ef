"""A fault at each write of each path: one driver for each submission, a stable ID, no orphan, the true end.

This is a quarter of the matrix, which still puts each fault at each write once. tests/release runs all of it.
"""

import threading

import pytest

from tests.cluster.application.fault_cases import WRITES
from tests.cluster.application.fault_run import CIRCUMSTANCES, EVERY_WRITE, FAULTS, FaultRun, run_faults
from tests.support.faults import Reject
from tests.support.jobs import RETRY_ONCE


@pytest.fixture(scope="module")
def operator_options():
    return {"proxy": True}


def test_the_matrix_knows_every_write_of_each_path(cluster):
    with FaultRun.under(cluster, "alone") as run:
        for path in WRITES:
            run.add(path)
        run.run()
    for case, expected in zip(run.cases, WRITES.values(), strict=True):
        # A UI Service that garbage collection has yet to take is replaced, with further writes.
        distinct = [write for write in case.writes() if write.status < 300]
        assert expected <= len(distinct) <= expected + 1, distinct


@pytest.mark.parametrize("circumstance", CIRCUMSTANCES)
@pytest.mark.slow
def test_a_fault_at_every_write(cluster, circumstance):
    turn = CIRCUMSTANCES.index(circumstance)
    run_faults(cluster, circumstance, [(path, nth, FAULTS[(nth + turn) % len(FAULTS)]) for path, nth in EVERY_WRITE])


def test_a_client_that_edits_annotations_without_pause_cannot_starve_a_job(jobs, kubelet, operator):
    jobs.create(suspend=True, restartPolicy=RETRY_ONCE)
    done = threading.Event()

    def annotate():
        count = 0
        while not done.is_set():
            jobs.annotate(count=str(count := count + 1))

    thread = threading.Thread(target=annotate)
    thread.start()
    try:
        jobs.edit(suspend=False)
        kubelet.succeed(jobs.run_next(after=kubelet.fail(jobs.run_next())))
        jobs.state("COMPLETED")
    finally:
        done.set()
        thread.join()
    assert len(jobs.releases()) == len(operator.proxy.writes(verb="create", resource="pods", about=jobs.name)) == 2
    assert '"level": "error"' not in operator.logs()


def test_events_that_cannot_be_written_hold_nothing_up(jobs, operator):
    with operator.proxy.inject(Reject(500), times=None, resource="events", about=jobs.name) as rule:
        jobs.completed()
        rule.wait()
    assert len(jobs.releases()) == 1

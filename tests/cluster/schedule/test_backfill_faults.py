"""The fault matrix of a backfill: each fault at each of its writes leaves every tick with exactly one driver."""

import threading
from collections import Counter

import pytest

from tests.support.faults import After, Before, LoseReply, Reject
from tests.support.waiting import TIMEOUT, eventually

DAYS = {"name": "days", "from": "2020-03-01", "to": "2020-03-02"}
PRUNED = {"successfulRunHistoryLimit": 0}


def record(where):
    def matches(write):
        return any(map(where, write.body["status"].get("backfills", ())))

    return {"verb": "update", "resource": "scheduledsparkapplications", "where": matches}


WRITES = {
    "take the request": record(lambda backfill: len(backfill.get("pendingTicks", ())) == 2),
    "create": {"verb": "create", "resource": "sparkapplications"},
    "record the first": record(lambda backfill: "activeTicks" in backfill),
    "release": {"verb": "patch", "resource": "sparkapplications"},
    "count the first": record(lambda backfill: "succeeded" in backfill),
    "record the last": record(lambda backfill: "pendingTicks" not in backfill),
    "prune": {"verb": "delete", "resource": "sparkapplications"},
    "finish": record(lambda backfill: backfill["state"] == "Completed"),
}
POLICIES = ["Forbid", "Allow"]

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("drivers_succeed")]


def one_for_each_write(schedules, name, policy):
    spec = PRUNED | {"concurrencyPolicy": policy}
    return [schedules.seen(f"{name}-{number}", "0 0 1,2 3 *", **spec) for number in range(len(WRITES))]


def ask(schedules, schedule):
    schedules.client.patch(schedule, {"spec": {"backfills": [DAYS | {"parallel": 2}]}})


def assert_one_driver_for_each_tick(schedules, made):
    for schedule in made:
        live = schedules.cluster.wait_for(
            schedule, lambda live: [each["state"] for each in live["status"].get("backfills", ())] == ["Completed"]
        )
        assert live["status"]["backfills"][0]["succeeded"] == 2
        assert [run["state"] for run in live["status"]["recentRuns"]] == ["COMPLETED"] * 2
        eventually(lambda schedule=schedule: not schedules.runs(schedule), "the runs to be pruned")
        schedules.edit(schedule, failedRunHistoryLimit=2)
        assert sorted(Counter(schedules.started(schedule)).values()) == [1, 1]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    "fault",
    [Reject(500), Reject(409), LoseReply()],
    ids=["error", "conflict", "lost reply"],
)
def test_with_a_fault_at_each_write(operator, schedules, name, fault, policy):
    made = one_for_each_write(schedules, name, policy)
    rules = [
        operator.proxy.inject(fault, about=schedule["metadata"]["name"], **write)
        for schedule, write in zip(made, WRITES.values(), strict=True)
    ]
    for schedule in made:
        ask(schedules, schedule)
    for rule in rules:
        rule.wait()
    assert_one_driver_for_each_tick(schedules, made)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("moment", [Before, After])
def test_with_a_crash_at_each_write(operator, schedules, name, moment, policy):
    """Each schedule is stopped at a different write, so that one kill falls at all of them."""
    arrived, killed = threading.Semaphore(0), threading.Event()
    made = one_for_each_write(schedules, name, policy)
    for schedule, write in zip(made, WRITES.values(), strict=True):
        stop = moment(lambda: (arrived.release(), killed.wait(TIMEOUT)))
        operator.proxy.inject(stop, about=schedule["metadata"]["name"], **write)
        ask(schedules, schedule)
    assert all(arrived.acquire(timeout=TIMEOUT) for _ in made)
    operator.kill()
    killed.set()
    operator.start()
    assert_one_driver_for_each_tick(schedules, made)


def test_with_two_sidecars_racing_for_each_tick(rival, schedules, name):
    made = one_for_each_write(schedules, name, "Forbid")
    for schedule in made:
        ask(schedules, schedule)
    assert_one_driver_for_each_tick(schedules, made)
    assert rival.proxy.writes(about=name, verb="create", resource="sparkapplications")

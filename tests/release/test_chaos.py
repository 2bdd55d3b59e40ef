"""A short form of the chaos run."""

from bench.chaos.run import Plan, run_chaos

FAULTS = ("sidecarKills", "frozenLeaders", "apiServerRestarts", "lostReplies", "unobservedEnds", "etcdRestores")


def test_chaos_runs_nothing_twice_and_loses_nothing():
    result = run_chaos(Plan(applications=150, schedules=15, seconds=60))
    assert result["cases"] == {}
    assert result["seen"]["applications"] == 150
    assert result["seen"]["ticksOwed"] >= 15
    # The server is made to forget a third of them.
    assert 0 < result["seen"]["ofThoseRecovered"] < result["seen"]["oldDriversEndedUnobserved"]
    for fault in FAULTS:
        assert result["faults"].get(fault), result

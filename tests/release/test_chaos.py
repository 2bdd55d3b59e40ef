"""A short form of the chaos run."""

from bench.chaos.run import Plan, run_chaos


def test_chaos_runs_nothing_twice_and_loses_nothing():
    result = run_chaos(Plan(applications=150, schedules=15, seconds=60))
    assert result["cases"] == {}
    assert result["seen"]["applications"] == 150
    assert result["seen"]["ticksOwed"] >= 15
    for fault in ("sidecarKills", "frozenLeaders", "apiServerRestarts", "lostReplies"):
        assert result["faults"].get(fault), result

import asyncio
from types import SimpleNamespace

from sparkwright_sidecar import health
from sparkwright_sidecar.health import Health


def test_a_reconcile_is_stuck_only_when_its_own_requests_have_stopped(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(health, "time", clock)
    monitor = Health()
    with monitor.timing("Job", ("jobs", "wedged")), monitor.timing("Job", ("jobs", "throttled")):
        for _ in range(3):
            clock.now += health.RECONCILE_LIMIT_SECONDS / 2
            monitor.note_progress()
        assert [fault.split()[4] for fault in monitor.faults() if "reconcile" in fault] == ["jobs/wedged"]


def test_a_task_may_end_only_by_being_told_to():
    async def leak_a_cancellation():
        raise asyncio.CancelledError

    async def scenario():
        monitor = Health()
        monitor.spawn("stopped", monitor.beat())
        await asyncio.wait([monitor.spawn("leaky", leak_a_cancellation())])
        await monitor.stop()
        return monitor.faults()

    assert asyncio.run(scenario()) == ["the task 'leaky' has died: CancelledError()"]

"""The memory that a run completed with reaches the next run's pods."""

import pytest

from sparkwright import api
from tests.support.jobs import RETRY_ONCE
from tests.support.objects import merged
from tests.support.schedules import scheduled
from tests.support.waiting import eventually


def memory_of(pod):
    return pod["spec"]["containers"][0]["resources"]["limits"]["memory"]


@pytest.mark.slow
def test_it_outlives_the_run_and_the_operator_but_not_an_edit(cluster, kubelet, operator, schedules, name, tmp_path):
    template = {"restartPolicy": RETRY_ONCE | {"memoryGrowth": {"limit": "8g"}}, "driver": {"memory": "1g"}}
    spec = {"template": template, "successfulRunHistoryLimit": 0}
    schedule = schedules.seen(name, **spec)

    def next_run():
        return schedules.run_of(schedule, *schedules.miss(schedule, 1))

    killed = kubelet.oom_kill(kubelet.run(cluster.wait_for_driver(run := next_run())))
    raised = kubelet.succeed(kubelet.run(cluster.wait_for_driver(run, after=killed)))
    assert (memory_of(killed), memory_of(raised)) == ("1433Mi", "1638Mi")
    eventually(lambda: not schedules.runs(schedule), "the run to be pruned")
    operator.kill()
    operator.start()
    assert memory_of(cluster.wait_for_driver(next_run())) == "1638Mi"

    edit = {"template": {"driver": {"memory": "1100m"}}}
    manifest = merged(scheduled(name, schedules.namespace, "@every 1h", **spec), {"spec": edit})
    (file := tmp_path / "schedule.yaml").write_text(api.dump_yaml(manifest))
    (change,) = api.plan_live(file, kubeconfig=cluster.kubeconfig).changes
    assert "The spec gives less (1100m heap, 440m overhead)" in change.notes[-1]
    schedules.edit(schedule, **edit)
    schedules.edit(schedule, template=template)
    assert memory_of(cluster.wait_for_driver(next_run())) == "1433Mi"

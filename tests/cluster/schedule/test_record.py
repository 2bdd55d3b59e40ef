"""What a schedule keeps of its runs, when it is late, and how a run is repaired."""

from sparkwright.sandbox.toolchain import tool
from tests.cluster.schedule.schedules import PREFIX
from tests.support.commands import run
from tests.support.objects import condition_of
from tests.support.waiting import eventually


def record(live):
    return [(entry["state"], entry.get("cause")) for entry in live["status"].get("recentRuns", ())]


def test_a_result_outlives_a_ttl_of_zero_and_kubectl_shows_it(cluster, schedules, name):
    schedule = schedules.edit(schedules.seen(name), template={"timeToLiveSeconds": 0})
    schedules.finish(schedules.run_of(schedule, *schedules.miss(schedule, 1)), succeed=False)
    live = cluster.wait_for(schedule, lambda live: record(live) == [("FAILED", "Error")])
    eventually(lambda: not schedules.runs(schedule), "the run to expire")
    assert live["status"]["recentRuns"][0]["sparkApplicationId"].startswith("spark-")
    get = ("get", "scheduledsparkapp", name, "--namespace", schedules.namespace)
    header, row = run(tool("kubectl"), "--kubeconfig", cluster.kubeconfig, *get).splitlines()
    assert row[header.index("LAST RESULT") :] == "FAILED"


def test_a_run_that_a_person_deletes_is_recorded_as_that(client, cluster, schedules, name):
    schedule = schedules.seen(name)
    client.delete(schedules.run_of(schedule, *schedules.miss(schedule, 1)))
    cluster.wait_for(schedule, lambda live: record(live) == [("DELETED", "RunDeleted")])


def test_a_late_schedule_says_so_until_its_run_ends(cluster, schedules, name):
    schedule = schedules.seen(name, expectedWithinSeconds=30)
    late = schedules.run_of(schedule, *schedules.miss(schedule, 1))
    assert late["metadata"]["name"] in condition_of(cluster.refresh(schedule), "Late")["message"]
    schedules.event(schedule, "Late")
    schedules.finish(late)
    live = cluster.wait_for(schedule, lambda live: record(live) == [("COMPLETED", None)])
    assert [each["type"] for each in live["status"]["conditions"]] == ["Ready"]


def test_a_rerun_waits_under_forbid_tells_of_its_old_template_and_is_kept(client, cluster, schedules, name):
    schedule = schedules.seen(name, concurrencyPolicy="Forbid")
    first, second = schedules.miss(schedules.edit(schedule, catchUpLimit=2), 2)
    schedules.finish(failed := schedules.run_of(schedule, first), succeed=False)
    cluster.wait_for_driver(live := schedules.run_of(schedule, second))
    schedules.edit(schedule, template={"image": "spark:mended"})

    client.patch(failed, {"metadata": {"annotations": {f"{PREFIX}rerun": "again"}}})
    cluster.wait_for(failed, lambda app: condition_of(app, "Waiting")["reason"] == "PreviousRunActive")
    assert len(schedules.started(schedule)) == 2

    schedules.finish(live)
    assert "sparkwright rerun" in schedules.event(failed, "OldTemplate")["message"]
    eventually(lambda: len(schedules.started(schedule)) == 3, "the rerun's driver")
    schedules.finish(failed)
    cluster.wait_for(schedule, lambda live: record(live) == [("COMPLETED", None)] * 2)
    eventually(lambda: len(schedules.runs(schedule)) == 1, "the other run to be pruned")
    assert schedules.runs(schedule)[0]["metadata"]["uid"] == failed["metadata"]["uid"]

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sparkwright_sidecar.api.base import format_time, parse_time
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from tests.cluster.schedule.schedules import PREFIX, tick_of
from tests.support.faults import Reject
from tests.support.objects import application, condition_of
from tests.support.waiting import consistently, eventually


def names(*runs):
    return [run["metadata"]["name"] for run in runs]


def test_a_timer_starts_runs_that_know_their_tick_and_go_with_the_schedule(cluster, client, schedules, name):
    marks = {"labels": {"team": "data", "kustomize.toolkit.fluxcd.io/name": "jobs"}}
    schedule = schedules.create(name, "@every 2s", catchUpLimit=9, metadata=marks)
    tick = parse_time(schedule["metadata"]["creationTimestamp"]) + timedelta(seconds=2)
    first, _ = schedules.run_of(schedule, tick), schedules.run_of(schedule, tick + timedelta(seconds=2))
    assert first["metadata"]["labels"] == {"team": "data", f"{PREFIX}scheduled-app-name": name}
    variables = cluster.wait_for_driver(first)["spec"]["containers"][0]["env"]
    assert {"name": "SPARKWRIGHT_SCHEDULED_TIME", "value": format_time(tick)} in variables
    client.delete(schedule)
    cluster.wait_until_gone(first)


def test_a_tick_costs_three_writes_and_rest_costs_none(cluster, operator, schedules, name):
    schedule = schedules.seen(name)
    late_before = operator.metric("sparkwright_schedule_lateness_seconds_sum")
    run = schedules.run_of(schedule, *schedules.miss(schedule, 1))
    cluster.kubelet.run(cluster.wait_for_driver(run))
    cluster.wait_for_state(run, "RUNNING")

    def writes():
        ours = operator.proxy.writes(about=name, resource=("scheduledsparkapplications", "sparkapplications"))
        return [w.verb for w in ours if (w.resource, w.subresource) != ("sparkapplications", "status")]

    consistently(lambda: writes() == ["update", "create", "update", "patch"], seconds=1)
    assert operator.metric("sparkwright_schedule_lateness_seconds_sum") - late_before >= 60


def test_edits_of_schedule_zone_suspend_and_template_apply_at_once(schedules, name):
    def next_run(obj, zone="UTC"):
        return f"{parse_time(obj['status']['nextRun']).astimezone(ZoneInfo(zone)):%m-%d %H:%M}"

    schedule = schedules.seen(name, "0 6 1 7 *")
    assert next_run(schedule) == "07-01 06:00"
    assert next_run(schedules.edit(schedule, schedule="10 4 1 7 *")) == "07-01 04:10"
    assert next_run(schedules.edit(schedule, timeZone="Asia/Tokyo"), "Asia/Tokyo") == "07-01 04:10"
    suspended = schedules.edit(schedule, suspend=True)
    assert not suspended["status"].get("nextRun")
    assert [condition_of(suspended, "Ready")[key] for key in ("status", "reason")] == ["True", "Suspended"]
    schedules.edit(schedule, suspend=False, schedule="@every 1h", template={"arguments": ["new"]})
    assert schedules.run_of(schedule, *schedules.miss(schedule, 1))["spec"]["arguments"] == ["new"]


def test_an_invalid_schedule_is_reported_once_and_recovers_when_corrected(operator, schedules, name):
    schedule = schedules.seen(name, "0 0 30 2 *")
    assert schedule["status"]["scheduleState"] == "FailedValidation"
    assert "matches no date" in schedule["status"]["reason"]
    assert condition_of(schedule, "Stalled")["status"] == "True"
    assert schedules.event(schedule, "FailedValidation")["message"] == schedule["status"]["reason"]
    assert len(operator.proxy.writes(about=name, subresource="status")) == 1

    corrected = schedules.edit(schedule, schedule="@every 1s", concurrencyPolicy="Forbid")
    assert (corrected["status"]["scheduleState"], condition_of(corrected, "Stalled")) == ("Scheduled", {})
    eventually(lambda: schedules.started(schedule))


def test_five_missed_ticks_give_one_run_and_an_event(operator, schedules, name):
    schedule = schedules.seen(name)
    missed_before = operator.metric("sparkwright_schedule_missed_ticks_total")
    ticks = schedules.miss(schedule, 5)
    schedules.run_of(schedule, ticks[-1])
    assert list(map(tick_of, schedules.runs(schedule))) == ticks[-1:]
    assert f"Skipped 4 ticks from {format_time(ticks[0])}" in schedules.event(schedule, "TickSkipped")["message"]
    assert operator.metric("sparkwright_schedule_missed_ticks_total") - missed_before == 4


def test_a_tick_past_its_deadline_is_skipped(schedules, name):
    schedule = schedules.seen(name, startingDeadlineSeconds=30)
    schedules.miss(schedule, 1)
    assert "startingDeadlineSeconds (30)" in schedules.event(schedule, "TickSkipped")["message"]
    assert schedules.runs(schedule) == []


def test_forbid_catches_up_in_order_past_failed_and_deleted_runs(cluster, client, schedules, name):
    schedule = schedules.seen(name, concurrencyPolicy="Forbid", catchUpLimit=4)
    ticks, runs = schedules.miss(schedule, 4), []
    for tick, end in zip(
        ticks, (schedules.finish, lambda r: schedules.finish(r, succeed=False), client.delete), strict=False
    ):
        runs.append(schedules.run_of(schedule, tick))
        cluster.wait_for_driver(runs[-1])
        cluster.wait_for(schedule, lambda live: names(runs[-1])[0] in condition_of(live, "Waiting")["message"])
        assert max(map(tick_of, schedules.runs(schedule))) == tick
        end(runs[-1])
    runs.append(schedules.run_of(schedule, ticks[-1]))
    schedules.finish(runs[-1])
    cluster.wait_until_gone(runs[0])
    # The status is written after the delete.
    pruned = cluster.wait_for(schedule, lambda now: now["status"]["pastSuccessfulRunNames"] == names(runs[3]))
    assert pruned["status"]["pastFailedRunNames"] == names(runs[1])
    assert schedules.started(schedule) == names(*runs)
    assert schedules.event(schedule, "PreviousRunActive")["type"] == "Normal"


def test_history_limits_spare_live_runs(cluster, schedules, name):
    schedule = schedules.seen(name, catchUpLimit=2, successfulRunHistoryLimit=0)
    live, done = (schedules.run_of(schedule, tick) for tick in schedules.miss(schedule, 2))
    schedules.finish(done)
    cluster.wait_until_gone(done)
    cluster.wait_for(schedule, lambda now: now["status"]["activeRunNames"] == names(live))
    assert names(*schedules.runs(schedule)) == names(live)


def test_replace_waits_until_the_old_driver_is_gone(cluster, kubelet, schedules, name):
    schedule = schedules.seen(name, concurrencyPolicy="Replace")
    old = schedules.run_of(schedule, *schedules.miss(schedule, 1))
    driver = cluster.wait_for_driver(old)
    kubelet.bind(driver)
    kubelet.run(cluster.refresh(driver))
    (tick,) = schedules.miss(schedule, 1)
    cluster.wait_for(driver, lambda live: "deletionTimestamp" in live["metadata"])
    cluster.wait_for(schedule, lambda live: condition_of(live, "Waiting")["reason"] == "PreviousRunStopping")
    consistently(lambda: names(*schedules.runs(schedule)) == names(old), seconds=1)
    kubelet.finish_deletion(driver)
    cluster.wait_for_driver(schedules.run_of(schedule, tick))
    assert names(old)[0] in schedules.event(schedule, "RunReplaced")["message"]


def test_run_now_by_token_and_by_annotation_respects_forbid(cluster, client, schedules, name):
    schedule = schedules.seen(name, concurrencyPolicy="Forbid", runNowToken="from Git")
    assert "requestTime" not in schedule["status"]["runNow"]
    schedules.edit(schedule, runNowToken="again")
    (first,) = eventually(lambda: schedules.runs(schedule))
    assert first["metadata"]["annotations"][f"{PREFIX}trigger"] == "run-now"
    cluster.wait_for_driver(first)
    client.patch(schedule, {"metadata": {"annotations": {f"{PREFIX}run-now": "1"}}})
    cluster.wait_for(schedule, lambda live: "The extra run waits" in condition_of(live, "Waiting")["message"])
    schedules.finish(first)
    eventually(lambda: len(schedules.started(schedule)) == 2)
    assert cluster.refresh(schedule)["status"]["runNow"]["pending"] is False


def test_a_refused_run_shows_in_status_and_is_tried_again(cluster, operator, schedules, name):
    schedule = schedules.seen(name)
    with operator.proxy.inject(
        Reject(403, message="exceeded quota"), times=None, about=name, resource="sparkapplications"
    ):
        (tick,) = schedules.miss(schedule, 1)
        assert "exceeded quota" in schedules.event(schedule, "RunRefused")["message"]
        assert condition_of(cluster.refresh(schedule), "Waiting")["reason"] == "RunRefused"
    schedules.run_of(schedule, tick)


def test_past_runs_are_pruned_while_a_quota_refuses_the_next(cluster, operator, schedules, name):
    schedule = schedules.seen(name, concurrencyPolicy="Allow")
    runs = [schedules.run_of(schedule, *schedules.miss(schedule, 1)) for _ in range(2)]
    refusal = Reject(403, message="exceeded quota")
    with operator.proxy.inject(refusal, times=None, about=name, verb="create", resource="sparkapplications"):
        schedules.miss(schedule, 1)
        schedules.event(schedule, "RunRefused")
        for run in runs:
            schedules.finish(run)
        eventually(lambda: len(schedules.runs(schedule)) == 1)


def test_someone_elses_application_under_a_runs_name_is_left_alone(cluster, client, namespace, schedules, name):
    schedule = schedules.seen(name, suspend=True, concurrencyPolicy="Replace")
    (tick,) = schedules.miss(schedule, 1)
    other = client.create(application(run_name(name, Occasion(tick)), namespace, suspend=True))
    schedules.edit(schedule, suspend=False)
    assert "does not belong to this schedule" in schedules.event(schedule, "TickSkipped")["message"]
    assert "deletionTimestamp" not in cluster.refresh(other)["metadata"]


def test_names_of_63_characters_that_differ_at_the_end_each_get_a_driver(cluster, schedules, name):
    twins = [schedules.seen(name.ljust(62, "x") + last) for last in "ab"]
    drivers = [cluster.wait_for_driver(schedules.run_of(each, *schedules.miss(each, 1))) for each in twins]
    assert len(set(names(*drivers))) == 2


def test_a_schedule_from_kubeflow_continues_and_its_live_run_blocks(
    cluster, client, operator, namespace, schedules, name
):
    last_run = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=90)
    with operator.proxy.hold_watches(resource="scheduledsparkapplications"):
        schedule = schedules.create(name, concurrencyPolicy="Forbid")
        owner = {key: schedule[key] for key in ("apiVersion", "kind")} | {
            "name": name,
            "uid": schedule["metadata"]["uid"],
        }
        metadata = {"labels": {f"{PREFIX}scheduled-app-name": name}, "ownerReferences": [owner]}
        theirs = client.create(application(f"{name}-1700000000123456789", namespace, metadata=metadata))
        cluster.wait_for_driver(theirs)
        status = {"scheduleState": "Scheduled", "lastRun": format_time(last_run), "lastRunName": names(theirs)[0]}
        client.patch(schedule, {"status": status}, subresource="status")
    cluster.wait_for(schedule, lambda live: names(theirs)[0] in condition_of(live, "Waiting")["message"])
    schedules.finish(theirs)
    live = cluster.wait_for(schedule, lambda live: live["status"]["lastTick"])
    assert live["status"]["lastTick"] == format_time(last_run + timedelta(hours=1))

"""An upgrade from each past release reruns no job, restarts no pod and moves no tick."""

import warnings
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel

from sparkwright.sandbox.install import install_crds
from sparkwright_sidecar.api.base import parse_time
from sparkwright_sidecar.views.kinds import view_of
from tests.support.jobs import GROUP, OTHER_IMAGE, Jobs, is_observed, uid_of
from tests.support.long_running import is_in
from tests.support.objects import merged, state_of
from tests.support.past_releases import RELEASES, scenario
from tests.support.past_releases.scenario import DECADES, NAMESPACE, SPARK_KINDS, key_of, objects_in
from tests.support.waiting import eventually

# What a harmless edit, a new form of the hashes or a replay may change in a job's status.
MAY_CHANGE = {
    "observedGeneration": None,
    "conditions": None,
    "run": {"generation": None, "specHash": None, "fieldHashes": None},
    "driverInfo": {"attachedGeneration": None, "podResourceVersion": None},
}
# Older API servers write this out as null, and the one that a release was recorded on does not.
SERVERS_DIFFER = {"template": {"metadata": {"creationTimestamp": None}}}
CONTROLLERS = dict(zip(SPARK_KINDS, ("application", "schedule", "cluster", "connect"), strict=True))


def starting_points():
    for release in RELEASES:
        yield pytest.param(release, scenario.left_by_recorded, id=f"{release.version}-recorded")
        if release.is_in_history():
            yield pytest.param(release, scenario.left_by_live, id=f"{release.version}-live")
        else:
            warnings.warn(f"this clone lacks release {release.version}, so only its recording is tested", stacklevel=1)


@pytest.mark.parametrize(("release", "left_by"), list(starting_points()))
@pytest.mark.slow
def test_an_upgrade_disturbs_nothing(release, left_by):
    with left_by(release) as (cluster, left):
        client = cluster.client
        # The release's own copy wins: the new CRDs would hide a field that they prune.
        before = objects_in(cluster) | {key_of(obj): obj for obj in left["objects"]}
        assert_statuses_read_whole(before)
        drivers = cluster.releases.of(NAMESPACE)
        changed = Jobs(cluster, NAMESPACE, "changed")
        old_driver = changed.driver()
        replaced = {uid_of(changed.get()), uid_of(old_driver)}
        before = {key: obj for key, obj in before.items() if replaced.isdisjoint(own_and_owners_uids(obj))}
        # The release may have stopped halfway through a tick. Those runs have no pods.
        jobs = [app for app in of_kind(before, "SparkApplication") if schedule_of(app) not in ("often", "daily")]
        # Any edit gives an invalid job another try.
        edited = [app for app in jobs if app["metadata"]["name"] != "invalid"]

        # No operator runs. One set of the jobs that spell out defaults is first met as the release left it.
        for app in edited:
            if not app["metadata"]["name"].startswith("spelt-out") or "edited" in app["metadata"]["name"]:
                client.patch(app, {"spec": {"timeToLiveSeconds": DECADES}})
        changed.edit(image=OTHER_IMAGE)

        rendered = scenario.rendered_now(cluster)
        install_crds(client, rendered)
        with scenario.running(cluster, rendered) as operator:
            # An edit that does shape the run still counts, once.
            changed.run_next(after=old_driver)
            drivers.append(changed.releases()[1])

            def assert_undisturbed():
                wait_for_a_look_at_everything(cluster, operator, before)
                after = objects_in(cluster)
                assert cluster.releases.of(NAMESPACE) == drivers
                assert_same_objects(before, after)
                for app in jobs:
                    assert_same_run(app, after[key_of(app)])
                for schedule in of_kind(before, "ScheduledSparkApplication"):
                    assert_same_ticks(schedule, before, after)
                assert_statuses_read_whole(after)

            assert_undisturbed()
            for app in edited:
                client.patch(app, {"spec": {"timeToLiveSeconds": DECADES + 1}})
            for schedule in of_kind(before, "ScheduledSparkApplication"):
                client.patch(schedule, {"spec": {"failedRunHistoryLimit": 2}})
            assert_undisturbed()

            assert_jobs_go_on(cluster)
            assert sorted(set(left["metrics"]) - set(scenario.metrics_of(operator))) == []
            assert "Traceback" not in operator.logs()


def wait_for_a_look_at_everything(cluster, operator, objects):
    """An object that needs no write leaves no trace of a reconcile but in the metrics."""
    for kind, controller in CONTROLLERS.items():
        count = len(of_kind(objects, kind))
        eventually(lambda c=controller, n=count: operator.metric("sparkwright_reconciles_total", controller=c) >= n)
        for obj in of_kind(objects, kind):
            cluster.wait_for(obj, is_in("Ready") if kind in ("SparkCluster", "SparkConnect") else is_observed)
    often = cluster.refresh(objects["ScheduledSparkApplication/often"])
    cluster.wait_for(often, lambda live: live["status"]["lastTick"] > often["status"]["lastTick"])
    eventually(lambda: operator.metric("sparkwright_queue_depth") == 0)


def assert_same_objects(before, after):
    for key, old in before.items():
        assert key in after, f"{key} is gone"
        new = after[key]["metadata"]
        assert (new["uid"], new.get("deletionTimestamp")) == (uid_of(old), None), key
        if old["kind"] in ("StatefulSet", "Deployment"):
            # Their pods would be replaced only later.
            assert merged(after[key]["spec"], SERVERS_DIFFER) == merged(old["spec"], SERVERS_DIFFER), key
        if old["kind"] == "ConfigMap":
            assert after[key].get("data") == old.get("data"), key


def assert_same_run(old, new):
    assert lost(merged(old["status"], MAY_CHANGE), new["status"]) == [], key_of(old)
    # The scenario's drivers create no executors, and in a replay they have run for long.
    assert merged(true_conditions(new), {"ExecutorsWaiting": None}) == true_conditions(old), key_of(old)


def assert_same_ticks(schedule, before, after):
    """Time passes, in a replay by years. So a tick may come due, but only where the release would have put it."""
    name, old, new = schedule["metadata"]["name"], schedule["status"], after[key_of(schedule)]["status"]
    runs = [app for app in of_kind(after, "SparkApplication") if schedule_of(app) == name]
    new_ticks = [tick_of(app) for app in runs if key_of(app) not in before]
    assert len({tick_of(app) for app in runs}) == len(runs), name
    assert new["timing"]["since"] == old["timing"]["since"], name
    assert all(tick > parse_time(old["timing"]["settledThrough"]) for tick in new_ticks), name
    if name == "often":
        times = [*new_ticks, parse_time(new["nextRun"])]
        assert new_ticks
        assert not any((time - parse_time(old["nextRun"])) % timedelta(seconds=3) for time in times)
    elif name == "daily" and new["nextRun"] != old["nextRun"]:
        zone = ZoneInfo(schedule["spec"]["timeZone"])
        was, now = (parse_time(status["nextRun"]).astimezone(zone) for status in (old, new))
        assert now.time() == was.time()
        # It moves on only by firing.
        assert max(new_ticks).astimezone(zone).date() == now.date() - timedelta(days=1)
    else:
        assert (new.get("nextRun"), new_ticks) == (old.get("nextRun"), []), name
        assert lost(merged(old, {"observedGeneration": None, "conditions": None, "timing": None}), new) == [], name


def assert_statuses_read_whole(objects):
    # A run that is still held has no status yet.
    for obj in (obj for obj in objects.values() if obj["kind"] in SPARK_KINDS and "status" in obj):
        view = view_of(obj)
        assert lost(obj["status"], view.status.model_dump(by_alias=True)) == [], key_of(obj)
        assert unknown_fields(view.status) == [], key_of(obj)
        assert view.state == (state_of(obj) or obj["status"].get("scheduleState") or obj["status"].get("state", ""))


def assert_jobs_go_on(cluster):
    """The new operator has taken the jobs over, and not merely left them alone."""
    for name in ("running", "spelt-out-queued"):
        job = Jobs(cluster, NAMESPACE, name)
        cluster.kubelet.succeed(job.driver())
        assert job.state("COMPLETED")["status"]["executionAttempts"] == len(job.releases()) == 1
    suspended = Jobs(cluster, NAMESPACE, "suspended")
    suspended.edit(suspend=False)
    suspended.run_next()
    finished = Jobs(cluster, NAMESPACE, "spelt-out-completed")
    old_driver = finished.driver()
    finished.edit(driver={"memory": "2g"})
    finished.run_next(after=old_driver)
    assert finished.get()["status"]["run"]["number"] == len(finished.releases()) == 2


def lost(old, new, path=""):
    """What `old` says and `new` does not."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key, value in old.items() for loss in lost(value, new.get(key), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [loss for pair in zip(old, new, strict=True) for loss in lost(*pair, f"{path}[]")]
    # A writer may leave out a zero.
    return [] if old == new or not (old or new) else [f"{path}: {old!r} became {new!r}"]


def unknown_fields(value):
    """The fields that a model carries along without knowing them."""
    if isinstance(value, BaseModel):
        return [*(value.model_extra or ()), *unknown_fields(vars(value))]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [name for each in inner for name in unknown_fields(each)]


def of_kind(objects, kind):
    return [obj for obj in objects.values() if obj["kind"] == kind]


def own_and_owners_uids(obj):
    return [each["uid"] for each in (obj["metadata"], *obj["metadata"].get("ownerReferences", []))]


def schedule_of(app):
    return app["metadata"].get("labels", {}).get(f"{GROUP}/scheduled-app-name")


def tick_of(app):
    return parse_time(app["metadata"]["annotations"][f"{GROUP}/scheduled-time"])


def true_conditions(obj):
    return {each["type"]: each["reason"] for each in obj["status"]["conditions"] if each["status"] == "True"}

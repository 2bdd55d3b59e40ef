"""Jobs and schedules with a past, as the operator would have recorded it. Times are hours before NOW."""

from datetime import UTC, datetime, timedelta

from sparkwright.live.history import History
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from sparkwright_sidecar.views.kinds import view_of
from tests.support.objects import application, merged
from tests.support.schedules import scheduled

NOW = datetime.now(UTC).replace(microsecond=0)
GROUP = "sparkoperator.k8s.io"


def before(hours):
    return NOW - timedelta(hours=hours)


def ago(hours):
    return format_time(before(hours))


def used(core_hours):
    return {"coreSeconds": int(core_hours * 3600), "memoryGibSeconds": int(core_hours * 3600 * 4)}


def condition(type_, reason, message="", *, holds=True, since=1):
    return {"type": type_, "status": str(holds), "reason": reason, "message": message, "lastTransitionTime": ago(since)}


def attempt(start, end, cause="", *, run=1, **more):
    times = {"submissionTime": ago(start), "startTime": ago(start), "endTime": ago(end)}
    ending = {"reason": "Error", "cause": cause, "message": "exit code 1"} if cause else {"reason": "Completed"}
    return {"run": run, "submissionID": f"s{start}", "usage": used(start - end), **times, **ending, **more}


def job(name, state, *attempts, conditions=(), namespace="jobs", metadata=None, spec=None, **status):
    status |= {"observedGeneration": 1, "applicationState": {"state": state}, "conditions": list(conditions)}
    if attempts:
        status |= {"attempts": list(attempts), "run": {"number": attempts[-1]["run"]}}
    if attempts and state in ("COMPLETED", "FAILED"):
        status["terminationTime"] = attempts[-1]["endTime"]
    if state == "FAILED":
        status["conditions"].append(condition("Stalled", "Error", "exit code 1"))
    return application(name, namespace, metadata=metadata, **spec or {}) | {"status": status}


def entry(tick, cause="", *, took=1, backfill=0, start=None, of="etl", **more):
    trigger, start = Trigger.BACKFILL if backfill else Trigger.SCHEDULE, start or tick
    return {
        "tick": ago(tick),
        "name": run_name(of, Occasion(before(tick), trigger, backfill)),
        "trigger": trigger.value,
        "state": "FAILED" if cause else "COMPLETED",
        "cause": cause,
        "startTime": ago(start),
        "endTime": ago(start - took),
        "usage": used(took),
        **more,
    }


def failure(of_entry):
    return {key: of_entry[key] for key in ("tick", "name", "cause", "endTime")}


def run_of(of_entry, *attempts, backfill=0, of="etl", **more):
    """The run of that entry, before it is pruned."""
    marks = {"scheduled-time": of_entry["tick"], "trigger": of_entry["trigger"], "backfill": str(backfill)}
    metadata = {
        "labels": {f"{GROUP}/scheduled-app-name": of},
        "annotations": {f"{GROUP}/{key}": value for key, value in marks.items()},
    }
    return job(of_entry["name"], of_entry["state"], *attempts, metadata=metadata, **more)


def schedule(*entries, name="etl", namespace="jobs", labels=None, spec=None, **status):
    status = {"observedGeneration": 1, "scheduleState": "Scheduled", "recentRuns": list(entries), **status}
    if entries:
        last = entries[0]
        status |= {"lastRunName": last["name"], "lastRun": last["startTime"], "lastTick": last["tick"]}
        status["lastResult"] = next((each["state"] for each in entries if each["state"] != "ACTIVE"), "")
    return scheduled(name, namespace, "@hourly", metadata={"labels": labels or {}}, **spec or {}) | {"status": status}


def view(obj):
    return view_of(merged({"metadata": {"uid": "u", "generation": 1, "creationTimestamp": ago(100)}}, obj))


def history(*objects):
    return History(list(map(view, objects)))


def store(client, namespace, *objects):
    """In a namespace that no operator watches."""
    for obj in objects:
        created = client.create(merged(obj, {"metadata": {"namespace": namespace}, "status": None}))
        client.replace(created | {"status": obj["status"]}, subresource="status", query={"fieldValidation": "Strict"})

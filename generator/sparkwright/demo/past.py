"""Giving what has just been played the times of the scenario.

An API server lets no one change a time of creation, so this writes to the sandbox's etcd.
"""

import base64
import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

import orjson

from sparkwright.demo.scenario import COMPLETED, Job, Schedule, Take
from sparkwright.live.client import Client, kind_of
from sparkwright.live.objects import name_of, namespace_of, part
from sparkwright.sandbox.control_plane import etcd_gateway
from sparkwright.sandbox.process import StartupError
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.conditions import LATE
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.scheduled_run import schedule_of


class Past:
    """No operator may be running."""

    def __init__(self, client: Client, directory: Path) -> None:
        self._client, self._directory = client, directory
        # Their names end in the time at which they were told, which is finer than their time stamps.
        self._events = sorted(client.list("Event"), key=name_of)

    def move_server(self, server: Json, created: datetime) -> None:
        server = self._read(server)
        _date_conditions(server, created)
        for event in self._events_of(server):
            self._move_event(event, created)
        self._store(server, created)

    def move_job(self, job: Job) -> ApplicationView:
        """The starts of its attempts and their usage are right already: the operator takes them from the pods."""
        app = self._read(job.manifest)
        status, run = app["status"], app["status"]["run"]
        attempts = status.get("attempts", [])
        for attempt, take in zip(attempts, job.takes, strict=False):
            _date(attempt, submissionTime=take.submitted, endTime=take.end)
        last = job.takes[-1] if job.takes else Take(job.created, job.created, None, COMPLETED)
        _date(status, lastSubmissionAttemptTime=last.submitted, terminationTime=last.end)
        _date(run, pendingSince=last.submitted, countedFrom=last.submitted if run["number"] > 1 else job.created)
        _date_conditions(app, last.end if last.end and "terminationTime" in status else last.start)

        if (seconds := app["spec"].get("expectedWithinSeconds")) and not last.end:
            # The operator gives the reason, and keeps the time.
            due = format_time(job.created + timedelta(seconds=seconds))
            status["conditions"].append({"type": LATE, "status": "True", "lastTransitionTime": due})
        self._move_events_of_job(app, job.takes or [last])
        self._store(app, job.created)
        return ApplicationView(app)

    def move_schedule(self, schedule: Schedule, jobs: Sequence[ApplicationView]) -> None:
        """Its record gets every tick. The operator fills in those that were played, when it starts."""
        obj = self._read(schedule.manifest)
        name, spec, ticks = name_of(obj), obj["spec"], list(schedule.ticks)
        runs = {job.name: job for job in jobs if (job.namespace, schedule_of(job)) == (namespace_of(obj), name)}
        model = next(run for run in runs.values() if run.has_finished)
        names = {tick: run_name(name, Occasion(tick)) for tick in ticks}
        entries = [
            {"tick": format_time(tick), "name": names[tick], "trigger": "schedule", "startTime": format_time(tick)}
            | ({"state": "ACTIVE"} if names[tick] in runs else _result(names[tick], takes[0], model))
            for tick, takes in reversed(schedule.ticks.items())
        ]
        created, last = ticks[0] - timedelta(minutes=3), format_time(ticks[-1])
        timing = {"schedule": spec["schedule"], "timeZone": spec["timeZone"], "since": format_time(created)}
        obj["status"] = {
            "timing": timing | {"settledThrough": last},
            "lastRun": last,
            "lastTick": last,
            "lastRunName": names[ticks[-1]],
            "recentRuns": entries,
            "conditions": part(obj, "status").get("conditions", []),
        }
        _date_conditions(obj, created)
        self._store(obj, created)
        for event in self._events_of(obj):
            self._client.delete(event)  # They tell of the staging, when old ticks ran late.

    def move_pods(self) -> None:
        for pod in self._client.list("Pod"):
            if start := pod["status"].get("startTime"):
                self._store(pod, datetime.fromisoformat(start))

    def _read(self, obj: Json) -> Json:
        return self._client.get(kind_of(obj), name_of(obj), namespace_of(obj))

    def _events_of(self, obj: Json) -> list[Json]:
        return [event for event in self._events if event["involvedObject"].get("uid") == obj["metadata"]["uid"]]

    def _move_events_of_job(self, app: Json, takes: Sequence[Take]) -> None:
        submitted = 0
        for event in self._events_of(app):
            reason = event["reason"]
            submitted += reason == "SparkApplicationSubmitted"
            take, following = takes[max(submitted - 1, 0)], takes[min(submitted, len(takes) - 1)]
            if reason == "SparkDriverRunning":
                self._move_event(event, take.start)
            elif reason.endswith(("Completed", "Failed")):
                self._move_event(event, take.end or take.start)
            else:
                self._move_event(event, (take if reason.endswith("Submitted") else following).submitted)

    def _move_event(self, event: Json, time: datetime) -> None:
        _date(event, firstTimestamp=time, lastTimestamp=time)
        self._store(event, time)

    def _store(self, obj: Json, created: datetime) -> None:
        """As JSON, which the API server reads also where it would write Protobuf."""
        metadata, group = obj["metadata"], obj["apiVersion"].rpartition("/")[0]
        _date(metadata, creationTimestamp=created)
        for entry in metadata.get("managedFields", ()):
            _date(entry, time=created)
        del metadata["resourceVersion"]
        key = "/".join(filter(None, ["/registry", group, f"{obj['kind'].lower()}s", namespace_of(obj), name_of(obj)]))
        put = {"key": base64.b64encode(key.encode()).decode(), "value": base64.b64encode(orjson.dumps(obj)).decode()}
        with etcd_gateway(self._directory) as connection:
            connection.request("POST", "/v3/kv/put", orjson.dumps(put))
            if (reply := connection.getresponse()).status != 200:
                raise StartupError(f"etcd refused {key}: {reply.read().decode()}")


def _date(fields: Json, **times: datetime | None) -> None:
    """Only those that it has."""
    fields |= {field: format_time(time) for field, time in times.items() if time and field in fields}


def _date_conditions(obj: Json, time: datetime) -> None:
    for condition in obj["status"].get("conditions", ()):
        _date(condition, lastTransitionTime=time)


def _result(name: str, take: Take, model: ApplicationView) -> Json:
    """Of a run that went as `model` did, at the same cost a second."""
    attempt, app_id = model.status.last_attempt, f"spark-{hashlib.sha256(name.encode()).hexdigest()[:32]}"
    end, start_of_model = take.end or take.start, attempt.start_time or model.creation_time
    share = (end - take.start) / ((attempt.end_time or end) - start_of_model)
    return {
        "state": "COMPLETED",
        "endTime": format_time(end),
        "usage": {key: round(amount * share) for key, amount in attempt.usage.model_dump(by_alias=True).items()},
        "sparkApplicationId": app_id,
        "logUrl": attempt.log_url.replace(model.name, name),
        "historyServer": attempt.history_server,
        "historyUrl": attempt.history_url.replace(attempt.spark_application_id, app_id),
    }

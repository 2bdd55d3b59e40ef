"""What an edit does to a SparkApplication."""

import base64

from sparkwright.plan.edit import Edit
from sparkwright.plan.raises import raise_notes
from sparkwright.plan.requests import Requests, job_requests
from sparkwright.plan.result import Change, Effect
from sparkwright.plan.side import Entry, Key
from sparkwright.plan.updates import is_on_trial_already, update_notes
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import ApplicationStatus, EndReason, Run, State
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.edits.application import EditedApplication
from sparkwright_sidecar.edits.fields import pack_writers
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.application.memory_growth import with_raises
from sparkwright_sidecar.spark.application.raw_spec import mapping, referenced_config
from sparkwright_sidecar.spark.application.run_hash import has_other_overrides, has_same_fields
from sparkwright_sidecar.spark.application.submission import JobPlan, read_application

_SUSPEND, _DEADLINE, _TTL = (("spec", field) for field in ("suspend", "runningDeadlineSeconds", "timeToLiveSeconds"))
_TOKENS = (("spec", "rerunToken"), ("metadata", "annotations", labels.RERUN))
_WITHOUT_A_RESTART = {
    ("historyServer",): "historyServer applies from the next submission",
    ("expectedWithinSeconds",): "expectedWithinSeconds only decides when it is Late",
    ("restartPolicy", "rules"): "restartPolicy.rules applies from the next failure",
    ("restartPolicy", "memoryGrowth"): "restartPolicy.memoryGrowth applies from the next attempt",
    ("updateStrategy",): "updateStrategy only decides how an edit of its pods is applied",
}


def read(entry: Entry) -> JobPlan:
    return read_application(entry.obj, entry.settings)


def requests(entry: Entry, job: JobPlan) -> Requests:
    status = ApplicationStatus.read(entry.obj.get("status"))
    return job_requests(with_raises(job, status.raised_memory))


def judge(edit: Edit, change: Change, old: JobPlan | None, new: JobPlan) -> None:
    if old is None and not edit.old.is_live:
        # Git does not say whether the cluster has it as failed, or still runs an earlier spec.
        if not edit.after.is_suspended:
            note = "It was refused before. It runs, unless this only takes back the edit that was refused"
            change.cause(Effect.RERUN, edit.fields(()), note)
        elif not edit.before.is_suspended:
            change.cause(Effect.SUSPEND, edit.fields(_SUSPEND))
        return
    was = _edited(edit.stored_before(), edit.before)
    app = _edited(edit.stored_after(_status(edit, was)), edit.after)
    reason, was_suspended = None if is_on_trial_already(was, app) else app.wanted_run, edit.before.is_suspended
    if app.has_finished and not reason:
        _stay_finished(edit, change, app)
    elif app.is_suspended and not was_suspended and not app.has_finished:
        change.cause(Effect.SUSPEND, edit.fields(_SUSPEND), "Its driver and executors are stopped")
    elif app.is_suspended:
        change.notes.append(f"It is {'queued' if app.queue else 'suspended'}, and will start with the new spec")
    elif was_suspended and not app.has_finished:
        change.cause(Effect.RESUME, edit.fields(_SUSPEND), "It starts from the beginning")
    elif reason:
        causes = _shaping_fields(edit, app.run) if reason is EndReason.SPEC_CHANGED else []
        fields = edit.fields(*causes, *(_TOKENS if app.has_rerun_request else ())) or edit.fields(("spec",))
        change.cause(Effect.RERUN, fields, _what_a_rerun_does(edit, app))
    elif changed := _changed_config(edit):
        change.cause(Effect.RERUN, changed, "It has restartOnConfigChange: a live driver is stopped, and starts again")
    elif not app.run.spec_hash:
        change.notes.append("It has not started yet, and will start with the new spec")
    elif edit.fields(_DEADLINE) and (seconds := new.spec.running_deadline_seconds) is not None:
        since = app.run.running_since
        if since is None or (edit.now - since).total_seconds() >= seconds:
            who = "It has run for longer than that, so it" if since else "A driver that has run for longer than that"
            change.notes.append(f"runningDeadlineSeconds is {seconds}. {who} is stopped at once, and counts as failed")
    change.notes += update_notes(edit, was, app, new)
    if old:
        change.notes += raise_notes(old, new, was.status.raised_memory if edit.old.is_live else None)
    # With an earlier edit on trial, an edit of updateStrategy may well let it through.
    if not was.needs_preflight:
        edited = (note for path, note in _WITHOUT_A_RESTART.items() if edit.changes(("spec", *path)))
        change.notes += (f"{note}; it starts and stops nothing" for note in edited)


def _edited(stored: Json, entry: Entry) -> EditedApplication:
    return EditedApplication(stored, entry.settings, pack_writers(stored["metadata"]))


def _stay_finished(edit: Edit, change: Change, app: EditedApplication) -> None:
    seconds, ended = app.spec.get("timeToLiveSeconds"), app.status.termination_time or edit.now
    has_expired = seconds is not None and (edit.now - ended).total_seconds() >= seconds
    if has_expired and edit.fields(_TTL) and not labels.is_git_managed(app.metadata):
        change.cause(
            Effect.DELETE, edit.fields(_TTL), "Its TTL has passed, so it goes; the next apply would run it again"
        )
    else:
        change.notes.append("It has finished, and stays so")


def _status(edit: Edit, app: EditedApplication) -> Json:
    """Its own, or else that of a run of the old spec: files have no status, and Kubeflow's lacks our record."""
    if app.has_run_record or (edit.old.is_live and not app.state):
        return app.status.to_json()
    run = Run(number=1, rerun_token=app.rerun_token, rerun_annotation=app.rerun_annotation)
    app.stamp(run)
    return {"applicationState": {"state": app.state or State.RUNNING}, "run": run.model_dump(by_alias=True)}


def _what_a_rerun_does(edit: Edit, app: EditedApplication) -> str:
    if not edit.old.is_live:
        return "A live driver is stopped and starts again; a finished job runs again"
    return "It has finished, and runs again" if app.has_finished else "Its driver is stopped, and a new run starts"


def _shaping_fields(edit: Edit, run: Run) -> list[FieldPath]:
    """The edited fields of the spec, and of its roles, that would each start a run alone."""
    edited = {path[: 3 if path[1] in ROLES else 2] for path in edit.paths if path[0] == "spec" and len(path) > 1}
    if len(edited) == 1:
        return list(edited)

    def starts_a_run(path: FieldPath) -> bool:
        spec = edit.only(path)["spec"]
        return not has_same_fields(run.spec_hash, spec) or has_other_overrides(run.spec_hash, spec, edit.after.settings)

    return list(filter(starts_a_run, edited))


def watched_config(entry: Entry) -> list[Key]:
    """The ConfigMaps and Secrets whose change restarts it. An operator that is not known is taken to allow both."""
    spec = mapping(entry.obj.get("spec"))
    if not spec.get("restartOnConfigChange"):
        return []
    allowed, is_known = entry.settings.config_changes, bool(entry.environment.source)
    kinds = {"ConfigMap": allowed.config_maps, "Secret": allowed.secrets}
    return [
        Key(kind, entry.key.namespace, name) for kind, name in referenced_config(spec) if kinds[kind] or not is_known
    ]


def _changed_config(edit: Edit) -> list[str]:
    """One that is new to the job, or is missing on either side, restarts nothing."""
    changed = []
    for key in sorted(set(watched_config(edit.before)) & set(watched_config(edit.after))):
        old, new = edit.old.config_near(edit.before, key), edit.new.config_near(edit.after, key)
        if old and new and _content(old) != _content(new):
            changed.append(f"{key.kind}/{key.name}")
    return changed


def _content(obj: Json) -> list[Json]:
    plain = mapping(obj.get("stringData")).items()
    encoded = {key: base64.b64encode(str(text).encode(errors="replace")).decode() for key, text in plain}
    return [mapping(obj.get("data")) | encoded, mapping(obj.get("binaryData"))]

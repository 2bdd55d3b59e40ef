"""The writes: submit, rerun, run now, suspend and resume."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime

from sparkwright.errors import InputError
from sparkwright.live import kueue
from sparkwright.live.client import ApiError, Client
from sparkwright.live.failures import T
from sparkwright.live.objects import command_for, namespace_of, part, title
from sparkwright.live.repair import renewal
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView, view_of

# As kubectl asks. Otherwise the server would drop a misspelt field without a word.
STRICT = {"fieldValidation": "Strict"}
_TRIES = 10

Check = Callable[[AnyView], None]
"""Gets the very version of the object that a write is conditional on, and raises to prevent the write."""


def accept(obj: AnyView) -> None:
    """The Check that prevents nothing."""


def submit(client: Client, manifest: Json, companions: list[Json], *, replace: bool) -> ApplicationView:
    """Create the application, or start a new run of the one of that name. Nothing is written if any part is refused."""
    if companions:
        _put(client, manifest, replace, {"dryRun": "All"})
        for query in (STRICT | {"dryRun": "All"}, STRICT):
            for obj in companions:
                client.apply(obj, query=query)
    return _put(client, manifest, replace, {})


def rerun(
    client: Client, app: AnyView, *, keep_spec: bool, check: Check = accept
) -> tuple[ApplicationView, tuple[str, ...]]:
    """Also returns what there is to say of it. A schedule's run has its spec and token change in one write: one run."""

    def attempt() -> tuple[ApplicationView, tuple[str, ...]]:
        live = ApplicationView(client.get(APPLICATION.name, app.name, app.namespace))
        check(live)
        require_fit_to_rerun(live)
        spec, notes = renewal(client, live, keep_spec=keep_spec)
        kueue.let_queue_again(client, live)
        fields = {
            "/metadata/resourceVersion": live.metadata["resourceVersion"],
            "/metadata/annotations": live.annotations | {labels.RERUN: _token()},
            "/spec": spec,
        }
        # A merge patch would keep the fields that the template has lost.
        patch = [{"op": "add", "path": path, "value": value} for path, value in fields.items() if value]
        return ApplicationView(client.patch(live.obj, patch, patch_type="json")), (*notes, *wait_for_resume(live))

    return despite_conflicts(attempt)


def require_fit_to_rerun(app: ApplicationView) -> None:
    _require_rerunnable(app)
    if app.excess:
        raise InputError(f"{title(app)} is too large to run: {app.excess}")
    if not app.has_run_record:
        raise InputError(f"{title(app)} has not had its first run yet; see {command_for('why', app)}")


def wait_for_resume(app: ApplicationView) -> list[str]:
    is_held = app.is_suspended and not app.queue
    return [f"It is suspended, so the run starts after {command_for('resume', app)}."] if is_held else []


def require_valid(schedule: AnyView) -> None:
    if (invalid := schedule.stalled) and invalid.observed_generation == schedule.generation:
        raise InputError(f"{title(schedule)} is invalid, so it starts no run: {invalid.message}")


def run_now(client: Client, schedule: AnyView, *, if_unchanged: bool = False) -> ScheduleView:
    require_valid(schedule)
    return ScheduleView(
        _merge(client, schedule.obj, {"metadata": {"annotations": {labels.RUN_NOW: _token()}}}, if_unchanged)
    )


def set_suspended(
    client: Client, obj: AnyView, suspended: bool, workload: Json | None, *, if_unchanged: bool = False
) -> AnyView:
    """Through its `workload` if Kueue has the job, since Kueue would undo a change of `spec.suspend` at once."""
    if suspended == kueue.is_suspended_by_user(obj, workload):
        return obj
    if suspended and isinstance(obj, ApplicationView) and obj.is_over:
        raise InputError(f"{title(obj)} is {obj.state}, so there is nothing to suspend")
    if workload:
        # Kueue stops the job of a deactivated Workload, frees its quota, and leaves it out of the queue.
        _merge(client, workload, {"spec": {"active": not suspended}}, if_unchanged)
        return obj
    # Removed rather than set to false, which leaves the object as a manifest without the field made it.
    return view_of(_merge(client, obj.obj, {"spec": {"suspend": suspended or None}}, if_unchanged))


def suspension_in_words(before: AnyView, suspended: bool, workload: Json | None) -> str:
    """What `set_suspended` has done."""
    if suspended == kueue.is_suspended_by_user(before, workload):
        return "is already suspended" if suspended else "is not suspended"
    if workload and isinstance(before, ApplicationView):
        return f"suspended, and out of the queue {before.queue}" if suspended else "resumed, and queued again"
    return "suspended" if suspended else "resumed"


def _merge(client: Client, obj: Json, patch: Json, if_unchanged: bool) -> Json:
    if if_unchanged:
        patch = patch | {"metadata": part(patch, "metadata") | {"resourceVersion": obj["metadata"]["resourceVersion"]}}
    return client.patch(obj, patch)


def _put(client: Client, manifest: Json, replace: bool, query: dict[str, str]) -> ApplicationView:
    def attempt() -> Json:
        found = client.find(APPLICATION.name, manifest["metadata"].get("name") or "", namespace_of(manifest))
        if found is None:
            return client.create(manifest, query=STRICT | query)
        live = ApplicationView(found)
        _require_replaceable(live, manifest, replace)
        if "dryRun" not in query:
            kueue.let_queue_again(client, live)
        return client.replace(_as_next_run(live, manifest), query=STRICT | query)

    return ApplicationView(despite_conflicts(attempt))


def _as_next_run(live: ApplicationView, manifest: Json) -> Json:
    """Spec and token change in one write, so they make one run. It is guarded by the version that `live` has."""
    metadata = {key: part(live.metadata, key) | part(manifest, "metadata", key) for key in ("labels", "annotations")}
    metadata["annotations"][labels.RERUN] = _token()
    return live.obj | {"metadata": live.metadata | metadata, "spec": manifest["spec"]}


def _require_replaceable(live: ApplicationView, manifest: Json, replace: bool) -> None:
    _require_rerunnable(live)
    if labels.is_git_managed(live.metadata) and not labels.is_git_managed(manifest["metadata"]):
        raise InputError(
            f"{title(live)} is managed by Argo CD, Flux or Helm, which would undo this and so run it once more; "
            f"change it there, submit under another name, or use {command_for('rerun', live)}"
        )
    is_idle = live.has_finished or (live.state == State.SUSPENDED and not live.queue)
    if not replace and (not is_idle or live.has_rerun_request):
        raise InputError(
            f"{title(live)} exists and has not finished; add --replace to stop it, "
            "or use metadata.generateName to run beside it"
        )


def _require_rerunnable(live: ApplicationView) -> None:
    if live.is_deleting:
        raise InputError(f"{title(live)} is being deleted; try again when it is gone")
    # On taking it over, the operator would note the token without acting, and the old result would pass for new.
    if live.state and not live.has_run_record:
        raise InputError(
            f"{title(live)} was run by another operator and has not been taken over; see `sparkwright doctor`"
        )


def despite_conflicts(attempt: Callable[[], T]) -> T:
    for _ in range(_TRIES - 1):
        try:
            return attempt()
        except ApiError as error:
            if error.status != 409:
                raise
    return attempt()


def _token() -> str:
    return f"{format_time(datetime.now(UTC))}-{secrets.token_hex(3)}"

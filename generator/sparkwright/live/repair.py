"""A rerun of a schedule's run: the spec that it gets, and what there is to say of that."""

from datetime import UTC, datetime
from itertools import accumulate
from typing import Any, NamedTuple

from sparkwright.documents.comparing import differing_paths
from sparkwright.live.client import ApiError, Client
from sparkwright.live.failures import describe_failure, if_possible
from sparkwright.live.following import wait_for_others
from sparkwright.live.objects import title
from sparkwright.live.ticks import by_tick, is_run_of, live_runs, local, runs_of, stored_timetable
from sparkwright.text import some
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.api.problems import FieldPath, format_path
from sparkwright_sidecar.edits import kueue
from sparkwright_sidecar.edits.fields import Writers, pack_writers
from sparkwright_sidecar.spark.names import derived_name
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule
from sparkwright_sidecar.spark.schedule.runs import build_run, occasion_of
from sparkwright_sidecar.spark.schedule.zones import find_zone, zone_name_of
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.kinds import ScheduleView

# They say where this one run stands. `suspend` is its user's or Kueue's to lift.
_OF_THE_RUN = ("suspend", "rerunToken")
_KEEPS = "so it runs again with the spec that it has"


class Renewal(NamedTuple):
    spec: Json | None = None
    """None if it stays as it is."""
    notes: tuple[str, ...] = ()


def renewal(client: Client, app: ApplicationView, *, keep_spec: bool) -> Renewal:
    if not (name := app.labels.get(labels.SCHEDULED_APP_NAME)):
        return Renewal()
    try:
        found = client.find(SCHEDULE.name, name, app.namespace)
    except ApiError as error:
        if error.status != 403:
            raise
        return Renewal(notes=(f"Its schedule cannot be read, {_KEEPS}: {describe_failure(error, client)}",))
    if found is None:
        return Renewal(notes=(f"Its schedule {name} is gone, {_KEEPS}.",))
    schedule = ScheduleView(found)
    if not is_run_of(app, schedule):
        return Renewal(notes=(f"{title(schedule)} does not own it, {_KEEPS}.",))
    spec, notes = Renewal() if keep_spec else _from_the_template(app, schedule)
    wait = wait_for_others(schedule, app.name) or _wait_for_its_tick(client, app, schedule)
    return Renewal(spec, (*notes, f"{wait}.") if wait else notes)


def _from_the_template(app: ApplicationView, schedule: ScheduleView) -> Renewal:
    if (invalid := schedule.stalled) and invalid.observed_generation == schedule.generation:
        return Renewal(notes=(f"{title(schedule)} is invalid, {_KEEPS}: {invalid.message}",))
    timetable, occasion = stored_timetable(schedule), occasion_of(app.obj)
    try:
        zone = find_zone(zone_name_of(schedule.spec, timetable.zone.key if timetable else "UTC"))
    except InvalidSchedule as error:
        return Renewal(notes=(f"{title(schedule)} is invalid, {_KEEPS}: {error}",))
    built = build_run(schedule.obj, occasion, zone)["spec"]
    spec = {key: value for key, value in built.items() if key not in _OF_THE_RUN}
    spec |= {key: app.spec[key] for key in _OF_THE_RUN if key in app.spec}
    if not (changed := _changed_fields(app, spec)):
        return Renewal(spec if spec != app.spec else None)
    notes = [f"It gets the current template of {title(schedule)}, which changes {some(changed)}."]
    if labels.SCHEDULED_TIME not in app.annotations:
        notes.append(
            f"It does not say its tick, so its variables get the time of its creation, {occasion.time:%FT%TZ}."
        )
    return Renewal(spec, tuple(notes))


def _changed_fields(app: ApplicationView, spec: Json) -> list[str]:
    """What Kueue has made of the run is no change of the template, but hides one of the same fields."""
    theirs: set[str] = set()
    if app.queue:
        spec = kueue.as_admitted({"spec": spec}, app.status.kueue)["spec"]
        theirs = kueue.foreign_fields(app.spec, Writers(pack_writers(app.metadata))) | kueue.doomed_fields(spec)
        theirs -= {f"{role}/tolerations" for role in app.status.kueue.tolerations}

    def is_an_edit(path: FieldPath) -> bool:
        # Kueue and Kubeflow's operator write Go's zero value for a field that is absent.
        is_filled_in = _value_at(spec, path) is None and _value_at(app.spec, path) in ({}, [], "")
        return not is_filled_in and theirs.isdisjoint(accumulate(map(str, path), "{}/{}".format))

    return [format_path(("spec", *path)) for path in differing_paths(app.spec, spec) if is_an_edit(path)]


def _value_at(data: Any, path: FieldPath) -> Any:
    for step in path:
        data = data[int(step)] if isinstance(data, list) else (data or {}).get(step)
    return data


def _wait_for_its_tick(client: Client, app: ApplicationView, schedule: ScheduleView) -> str:
    """Under any policy, a tick has one live run."""
    runs = if_possible(lambda: runs_of(client, schedule)[0]) or []
    others = by_tick(run for run in live_runs(runs, schedule) if run.uid != app.uid)
    twin = next((others[tick] for tick in by_tick([app]) if tick in others), None)
    return f"It waits for {twin.name}, a live run of the same tick, to end" if twin else ""


def way_to_redo(client: Client, name: str, namespace: str | None) -> str | None:
    """For a run that is gone. Its name holds its time, so the record need not reach back to it."""
    digits = name.rpartition("-")[2]
    if not (digits.isascii() and digits.isdecimal() and len(digits) == 19):
        return None
    schedules = map(ScheduleView, if_possible(lambda: client.list(SCHEDULE.name, namespace)) or ())
    if not (schedule := next((each for each in schedules if derived_name(each.name, digits) == name), None)):
        return None
    seconds, nanoseconds = divmod(int(digits), 10**9)
    command = f"sparkwright run-now {schedule.name} -n {schedule.namespace}"
    if nanoseconds == 1:
        return f"that extra run of {title(schedule)} has been pruned or deleted; for another, use `{command}`"
    tick = local(datetime.fromtimestamp(seconds, UTC), schedule)
    return f"that run of {title(schedule)} has been pruned or deleted; to run its tick, use `{command} --for {tick}`"

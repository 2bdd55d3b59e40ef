"""What `status NAME` shows."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import islice

from sparkwright.live.objects import name_of, title
from sparkwright.live.overview import coloured, shown_state, summary
from sparkwright.live.past import attempt_sections, record_sections, usage_in_words
from sparkwright.live.past_uis import latest_ui
from sparkwright.live.pods import gone_executors, pod_state, role_of
from sparkwright.live.record import Record, last_result
from sparkwright.live.related import Related, event_time
from sparkwright.live.sections import CELL_LIMIT, ROWS, fact_lines, table, when
from sparkwright.live.standing import lateness, main_cause
from sparkwright.text import YELLOW, Line, Styled, between, counted, shorten
from sparkwright_sidecar.api.application_status import LIVE_STATES, ApplicationStatus
from sparkwright_sidecar.api.base import Json, format_time, parse_time
from sparkwright_sidecar.api.conditions import MESSAGE_LIMIT
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule, split_zone
from sparkwright_sidecar.spark.schedule.ticks import read_timetable
from sparkwright_sidecar.spark.schedule.validation import jitter_delay
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ClusterView, ConnectView, HistoryView, ScheduleView
from sparkwright_sidecar.views.usage import running_usage

_NEXT_RUNS = 5


def details(obj: AnyView, related: Related, now: datetime) -> list[Line]:
    facts: dict[str, str | None] = {"Namespace": obj.namespace, "State": shown_state(obj)}
    facts["Summary"] = shorten(summary(obj, now), MESSAGE_LIMIT)
    facts["Cause"] = main_cause(obj)
    facts["Late"] = late.message if (late := lateness(obj)) else ""
    match obj:
        case ApplicationView():
            body = [*attempt_sections(obj.status, related.pods), *_executors(obj.status, related.pods, now)]
        case ScheduleView():
            body = [*record_sections(Record(obj, related.runs or ()), now), *_next_runs(obj, now)]
        case ClusterView():
            body = [*_worker_groups(obj), *_autoscaling(obj, now), *_pods(related.pods, now)]
        case _:
            body = _pods(related.pods, now)
    hidden = [name for name, read in vars(related).items() if read is None]
    return [
        *fact_lines(title(obj), {**facts, **own_facts(obj, now)}),
        *_timeline(obj, related.events or [], now),
        *body,
        *(["", f"Not shown, as you may not list them: {', '.join(hidden)}."] if hidden else []),
    ]


def own_facts(obj: AnyView, now: datetime) -> Mapping[str, str | None]:
    """Those that only its kind has."""
    match obj:
        case ApplicationView():
            return _application_facts(obj.status, now) | _history_facts(obj)
        case ScheduleView():
            return {
                "Time zone": (obj.status.timing and obj.status.timing.time_zone) or obj.spec.get("timeZone"),
                "Concurrency": obj.spec.get("concurrencyPolicy") or "Allow",
                "Last result": coloured(last_result(obj)),
                "Last success": when(obj.status.last_successful_time, now),
            }
        case ClusterView():
            return {"Master": obj.status.master_url, "UI": obj.status.ui_address}
        case ConnectView():
            history = f"history/{name}" if (name := obj.spec.get("historyServer")) else ""
            return {"URL": obj.status.server.url, **_server_facts(obj, now), "History": history}
        case HistoryView():
            return {"URL": obj.status.url, **_store_facts(obj)}
    return {}


def upcoming_runs(schedule: ScheduleView) -> list[datetime]:
    """From what the operator recorded, since only it knows its default zone and when an interval began."""
    first, timing = schedule.status.next_run, schedule.status.timing
    if not first or schedule.is_suspended:
        return []
    if not (timing and timing.schedule and timing.time_zone is not None and timing.since):
        return [first]
    try:
        timetable = read_timetable(split_zone(timing.schedule)[1], timing.time_zone, timing.since)
        # Not by reading the whole schedule: its template may be valid only with the operator's defaults.
        jitter = schedule.spec.get("jitterSeconds")
        delay = jitter_delay(schedule.metadata, jitter) if isinstance(jitter, int) and jitter > 0 else timedelta()
        later = (tick + delay for tick in islice(timetable.upcoming(first - delay), _NEXT_RUNS - 1))
        return [moment.astimezone(timetable.zone) for moment in (first, *later)]
    except (InvalidSchedule, OverflowError):
        return [first]


def _application_facts(status: ApplicationStatus, now: datetime) -> dict[str, str]:
    return {
        "Run": f"{status.run.number}, attempt {status.submission_attempts}" if status.run.number else "",
        "Driver": status.driver_info.pod_name,
        "Spark ID": status.spark_application_id,
        "UI": status.driver_info.web_ui_ingress_address or status.driver_info.web_ui_address,
        "Usage": usage_in_words(Usage.total([status.total_usage, running_usage(status, now)])),
    }


def _history_facts(app: ApplicationView) -> dict[str, str]:
    if app.state in LIVE_STATES and app.status.history_server:
        return {"History": f"logs to history/{app.status.history_server}"}
    return {"History": past.link if (past := latest_ui(app)) else ""}


def _server_facts(server: ConnectView, now: datetime) -> dict[str, str | None]:
    status, timeout = server.status, server.spec.get("idleTimeoutSeconds")
    error = status.idle and status.idle.message
    unreadable = f", but its UI cannot be read: {error}" if error else ""
    return {
        "Cluster": f"cluster/{name}" if (name := server.spec.get("clusterName")) else "",
        "Idle stop": f"after {timeout} s without a session{unreadable}" if timeout else "",
        "Restarts": str(status.restart_attempts or ""),
        "Last restart": when(status.last_restart_time, now),
    }


def _store_facts(server: HistoryView) -> dict[str, str | None]:
    """Where jobs log, which a refused edit does not change. The status does not keep the retention in force."""
    store = server.status.store.model_dump(by_alias=True) if server.status.store else server.spec
    days = None if server.stalled and server.status.store else server.spec.get("retentionDays")
    return {
        "Claim": store.get("claimName"),
        "Directory": None if store.get("claimName") else store.get("logDirectory"),
        "Retention": counted(days, "day") if days else "",
    }


def _timeline(obj: AnyView, events: list[Json], now: datetime) -> list[Line]:
    """Events expire within the hour, so what the status remembers from before the first of them comes first."""
    entries = [(obj.creation_time, "Created", "")]
    if isinstance(obj, ApplicationView):
        times = obj.status.last_submission_attempt_time, obj.status.run.running_since, obj.status.termination_time
        remembered = zip(times, ("Submitted", "Running", "Ended"), strict=True)
        entries += [(at, what, "") for at, what in remembered if at and not (events and event_time(events[0]) <= at)]
    for event in events:
        reason = Styled(event.get("reason", ""), YELLOW if event.get("type") == "Warning" else "")
        entries.append((event_time(event), reason, shorten(event.get("message", ""), CELL_LIMIT)))
    rows = [[format_time(time), between(time, now), what, message] for time, what, message in entries[-ROWS:]]
    return table("Timeline", ["TIME", "AGO", "EVENT", "MESSAGE"], rows)


def _executors(status: ApplicationStatus, pods: list[Json] | None, now: datetime) -> list[Line]:
    """Those that the status remembers, and those that it has yet to hear of."""
    live = {name_of(pod): pod for pod in pods or () if role_of(pod) == "executor"}
    rows = [_pod_row(pod, now) for pod in live.values()]
    rows += [[name, coloured(state.title()), "", ""] for name, state in gone_executors(status, live)]
    counts = ", ".join(f"{count} {state}" for state, count in Counter(str(each[1]) for each in rows).items())
    return table(f"Executors ({counts})", ["POD", "STATE", "AGE", "NODE"], rows)


def _pods(pods: list[Json] | None, now: datetime) -> list[Line]:
    return table("Pods", ["POD", "STATE", "AGE", "NODE"], [_pod_row(pod, now) for pod in pods or ()])


def _pod_row(pod: Json, now: datetime) -> list[str]:
    age = between(parse_time(pod["metadata"]["creationTimestamp"]), now)
    return [name_of(pod), coloured(pod_state(pod)), age, pod["spec"].get("nodeName", "")]


def _next_runs(schedule: ScheduleView, now: datetime) -> list[Line]:
    rows = [[f"{moment:%a} {moment.isoformat()}", between(now, moment)] for moment in upcoming_runs(schedule)]
    return table("Next runs", ["TIME", "IN"], rows)


def _worker_groups(cluster: ClusterView) -> list[Line]:
    rows = [
        [group.name, f"{group.ready}/{group.desired}", str(group.updated), str(group.cores), group.memory]
        for group in cluster.status.worker_groups
    ]
    return table("Worker groups", ["NAME", "READY", "UP-TO-DATE", "CORES", "MEMORY"], rows)


def _autoscaling(cluster: ClusterView, now: datetime) -> list[Line]:
    rows = [
        [group.name, f"{its.min_replicas}-{its.max_replicas}", its.reason, when(its.last_scale_time, now), its.message]
        for group in cluster.status.worker_groups
        if (its := group.autoscaling)
    ]
    return table("Autoscaling", ["GROUP", "WORKERS", "STATE", "LAST-SCALED", "MESSAGE"], rows)

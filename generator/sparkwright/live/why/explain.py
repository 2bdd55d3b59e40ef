"""From the facts to the causes, the most pressing first. No I/O."""

from collections.abc import Iterator
from dataclasses import replace

from sparkwright.live.objects import WORDS, command_for, title
from sparkwright.live.pods import EXECUTOR, role_of
from sparkwright.live.why.cause import FINE, Cause
from sparkwright.live.why.endings import ending_cause, permissions_cause
from sparkwright.live.why.facts import Facts, is_ignored
from sparkwright.live.why.log_causes import known_cause
from sparkwright.live.why.parents import parent_causes
from sparkwright.live.why.pod_causes import pod_cause
from sparkwright.live.why.queues import queue_cause
from sparkwright.live.why.retries import retry_causes
from sparkwright.live.why.schedules import schedule_causes, schedule_remarks
from sparkwright.live.why.updates import update_causes
from sparkwright.live.why.waits import WAITS, executors_cause, quota_use, wait_cause
from sparkwright.text import some
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import CRASH_LOOPING, EXECUTORS_WAITING, State
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import LATE, RECONCILING, WaitReason
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.api.status import Condition
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

_FAILURES = (State.FAILED, State.FAILING, State.SUBMISSION_FAILED)


def explain(facts: Facts) -> list[Cause]:
    """What has healed it, or could not, comes last: it may follow `Fine`."""
    obj, causes = facts.obj, _faults(facts)
    if isinstance(obj, ApplicationView):
        causes += retry_causes(obj, facts.settings)
    elif isinstance(obj, ScheduleView):
        causes += schedule_remarks(obj, facts)
    return causes


def _faults(facts: Facts) -> list[Cause]:
    causes: dict[str, Cause] = {}
    for cause in filter(None, _causes(facts)):
        # A hundred executors with one fault are one cause.
        causes.setdefault(cause.summary if cause.reason != "DriverForbidden" else cause.reason, cause)
    return list(causes.values()) or [_nothing_wrong(facts.obj)]


def _causes(facts: Facts) -> Iterator[Cause | None]:
    obj = facts.obj
    if obj.failed_request:
        yield wait_cause(obj.failed_request, facts.quotas)
    if facts.blocked:
        advice = "if the CRD drops fields, upgrade it; else remove what refuses the write. `sparkwright doctor` helps."
        yield Cause("Blocked", "The operator cannot write its status.", [facts.blocked], advice)
    if labels.HELD in obj.annotations:
        advice = "if this lasts, ask `why` about the schedule."
        yield Cause("Held", "Its schedule has made it and has yet to release it.", (), advice)
        return
    app = obj if isinstance(obj, ApplicationView) else None
    if is_ignored(obj) and not (app and app.refused_edit):
        yield _unanswered(facts)
    if obj.is_suspended and not (app and app.queue):
        yield Cause("Suspended", "It is suspended.", (), f"{command_for('resume', obj)} starts it.")
    wait = None if obj.failed_request else obj.waiting
    if app:
        yield from _of_application(app, wait, facts)
        return
    yield from (own := list(parent_causes(facts)))
    explained = {cause.reason for cause in own}
    if (invalid := obj.stalled) and invalid.reason not in explained:
        summary = "It cannot go on until someone changes it."
        yield Cause(invalid.reason, summary, [invalid.message], "correct what the message names.")
    # A pod has more to say than the condition that reports it.
    of_pods = [cause for pod in facts.pods if (cause := pod_cause(pod, facts.nodes))]
    yield from of_pods
    if wait and wait.reason not in explained and (wait.reason in WAITS or not of_pods):
        yield wait_cause(wait)
    if isinstance(obj, ScheduleView):
        yield from schedule_causes(obj, facts, _faults)


def _of_application(app: ApplicationView, wait: Condition | None, facts: Facts) -> Iterator[Cause | None]:
    if (refusal := app.refused_edit) and app.excess:
        summary = "It is past the limits of size, so it gets no new driver."
        yield Cause("InvalidSpec", summary, [refusal.message], "shrink what the message names, when it may run again.")
    elif refusal:
        summary = "The last edit made its spec invalid, so it was not applied."
        yield Cause("InvalidSpec", summary, [refusal.message], "correct the field, or undo the edit.")
    crash_loop = app.status.true_condition(CRASH_LOOPING)
    if app.state in _FAILURES or crash_loop:
        yield (ending := ending_cause(app, facts))
        # A job that needs no executors can fail for another reason with these permissions missing, and harmlessly so.
        if ending.reason in ("Error", "JavaException") or "kubernetes" in ending.summary.lower():
            yield permissions_cause(facts)
    yield from update_causes(app)
    is_queued = app.is_queued and not app.has_finished
    if is_queued:
        yield queue_cause(app, facts.workload)
    # The Workload says more than these conditions.
    covered = (WaitReason.QUEUED, *([WaitReason.READMISSION] if facts.workload else ())) if is_queued else ()
    of_the_pod = pod_cause(facts.main_pod, facts.nodes) if facts.main_pod else None
    if wait and wait.reason not in covered:
        # The pod, if it can be read, has more to say than the condition that reports it.
        yield of_the_pod if of_the_pod and wait.reason not in WAITS else wait_cause(wait, noun="driver")
    elif app.state == State.SUBMITTED:
        yield of_the_pod
    if app.state == State.RUNNING:
        yield from _of_executors(app, facts)
    if crash_loop:
        summary = "It keeps failing soon after it starts, and restartPolicy Always starts it again each time."
        advice = "remove the cause of the last failure. This clears once a driver has stayed up for ten minutes."
        yield Cause(CRASH_LOOPING, summary, [crash_loop.message], advice)
    if late := app.status.true_condition(LATE):
        advice = "nothing stops it. See what holds it up or slows it, or raise spec.expectedWithinSeconds."
        yield Cause(LATE, "It has not ended in the time that was expected.", [late.message], advice)


def _of_executors(app: ApplicationView, facts: Facts) -> list[Cause]:
    found = [pod_cause(pod, facts.nodes) for pod in facts.pods if role_of(pod) == EXECUTOR]
    if cause := known_cause(facts.log):
        use = quota_use(facts.quotas) if cause.reason == WaitReason.QUOTA else ()
        found.append(replace(cause, evidence=[*cause.evidence, *use]))
    causes = list(filter(None, [*found, permissions_cause(facts)]))
    # The pods and the log, if they can be read, have more to say than the condition.
    if not causes and (wait := app.status.true_condition(EXECUTORS_WAITING)):
        return [executors_cause(wait, facts.quotas)]
    return causes


def _unanswered(facts: Facts) -> Cause:
    obj, coverage = facts.obj, facts.coverage
    namespace, kind = obj.namespace, obj.kind
    subject = "the last change" if obj.state else "it"
    watch_it = (
        f"add {namespace} to the operator's sparkJobNamespaces, or move {title(obj)} to a namespace that is watched."
    )
    if coverage is None:
        summary = f"No operator has acted on {subject}. Most likely none watches namespace {namespace}."
        return Cause("Unanswered", summary, (), f"have an administrator run `sparkwright doctor`, and {watch_it}")
    if not coverage.installs:
        advice = f"install sparkwright, with {kind.controller} among its `controllers`."
        what = "history server" if kind is HISTORY else WORDS[kind]
        return Cause("NoOperator", f"No operator in this cluster runs {what}s.", (), advice)
    if not coverage.watching:
        evidence = [f"{install.title} watches {install.scope}" for install in coverage.installs]
        return Cause("NamespaceNotWatched", f"No operator watches namespace {namespace}.", evidence, watch_it)
    names = some(install.title for install in coverage.working or coverage.watching)
    if not coverage.working:
        summary = f"The operator that watches namespace {namespace}, {names}, is not running."
        return Cause("OperatorDown", summary, (), "run `sparkwright doctor`, and look at that Deployment's pods.")
    summary = f"The operator {names} watches namespace {namespace}, but has not acted on {subject} yet."
    advice = "ask again in a moment. If this lasts, `sparkwright doctor` checks its RBAC and the CRDs."
    return Cause("Unanswered", summary, (), advice)


def _nothing_wrong(obj: AnyView) -> Cause:
    if progress := obj.status.true_condition(RECONCILING):
        return Cause(FINE, "It is on its way, and nothing is known to hold it up.", [progress.message])
    if late := next((each for each in obj.status.conditions if each.type == LATE and each.status == "False"), None):
        return Cause(FINE, "Nothing is wrong with it now, but it ended late.", [late.message])
    due = obj.status.next_run if isinstance(obj, ScheduleView) else None
    return Cause(FINE, "Nothing is wrong with it." + (f" Its next run is at {format_time(due)}." if due else ""))

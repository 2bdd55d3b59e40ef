"""What `restartPolicy` made of a job's failures: the rule that decided, and the memory that was raised. No I/O."""

from collections.abc import Iterator, Sequence

from sparkwright.errors import InputError
from sparkwright.live.objects import command_for, part
from sparkwright.live.sizing import Subject, effect, spelt
from sparkwright.live.why.cause import Cause
from sparkwright.text import counted
from sparkwright_sidecar.api.application_status import Attempt, FailureCause, State
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.api.retries import FREE_RETRIES
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.retry_rules import FAIL, RETRY_FREE, name_of, rules_of
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.causes import cause_of, role_out_of_memory
from sparkwright_sidecar.views.scheduled_run import schedule_of

MEMORY_RAISED = "MemoryRaised"

_EVICTIONS = (FailureCause.EVICTED, FailureCause.EXECUTOR_EVICTED)


def policy_hint(app: ApplicationView, failed: Attempt) -> str:
    """What the job could ask for, and does not. It follows other advice."""
    if role_out_of_memory(failed, failed.log_tail) and not (_has_growth(app) or app.queue):
        return " With restartPolicy.memoryGrowth a retry gets more by itself."
    if failed.cause in _EVICTIONS and not failed.rule:
        return " With a RetryFree rule in spec.restartPolicy, it runs again by itself and uses no retry."
    return ""


def retry_causes(app: ApplicationView, settings: Settings | None) -> Iterator[Cause]:
    """Of its present run. `settings` are the operator's, if they could be read."""
    failures = [each for each in app.status.attempts if each.run == app.status.run.number and cause_of(each)]
    last = failures[-1] if failures else Attempt()
    if last.rule:
        yield _rule_cause(app, last, settings)
    growth = [each.memory_growth for each in failures if each.memory_growth]
    if app.state == State.FAILED and role_out_of_memory(last, last.log_tail) and _has_growth(app):
        yield _outgrown(app, last, growth)
    elif cause := raised_cause(app, growth):
        yield cause
    elif last.memory_growth:
        yield _outgrown(app, last, growth)


def raised_cause(obj: AnyView, evidence: Sequence[str] = ()) -> Cause | None:
    if not (edits := _to_commit(obj)):
        return None
    if not isinstance(obj, ApplicationView):
        summary = "Its runs start with more memory than its template gives, since one ran out of it."
    elif obj.state == State.COMPLETED:
        summary = "It completed with more memory than its spec gives."
    else:
        summary = "It has more memory than its spec gives, since it ran out of it."
    is_run = isinstance(obj, ApplicationView) and schedule_of(obj)
    return Cause(MEMORY_RAISED, summary, evidence, f"commit {edits}." + ("" if is_run else f" {effect(obj)}"))


def _has_growth(app: ApplicationView) -> bool:
    return bool(part(app.spec, "restartPolicy").get("memoryGrowth"))


def _rule_cause(app: ApplicationView, failed: Attempt, settings: Settings | None) -> Cause:
    name, used = failed.rule, app.status.run.free_retries.get(failed.rule, 0)
    rules = rules_of(app.spec, (settings or Settings()).for_namespace(app.namespace))
    rule = next((each for each in rules if name_of(each) == name), None)
    subject, advice = f"The rule for {name}", ""
    if not _is_own(app, name):
        subject += ", which its spec does not have,"
        advice = "it is from the operator's jobDefaults, unless you have just removed it. A job's own rules come first."
    if failed.action == FAIL:
        summary = f"{subject} ended the run, with no retry."
        advice = f"once the cause is mended, {command_for('rerun', app)}."
    elif failed.action == RETRY_FREE and rule:
        limit = rule.limit or FREE_RETRIES
        summary = f"{subject} gave it a free retry, and has {max(limit - used, 0)} of {limit} left in this run."
    elif failed.action == RETRY_FREE:
        summary = f"{subject} gave it a free retry, and has given {used} in this run."
    elif used:
        summary = f"{subject} has given all its free retries ({used}), so this failure counts as any other."
        advice = "raise the rule's limit, if such failures are to be expected."
    else:
        summary = f"{subject} counts this failure against its retries."
    counts = f"{counted(app.status.run.failures, 'failure')} of this run counted against the retries"
    return Cause("RetryRule", summary, [f"{failed.cause}: {failed.message}", counts], advice)


def _is_own(app: ApplicationView, rule: str) -> bool:
    return rule in map(name_of, rules_of(app.spec, Settings()))


def lacks_default_rule(app: ApplicationView) -> bool:
    """Whether only the operator's settings can tell how many free retries are left."""
    return app.last_failure.action == RETRY_FREE and not _is_own(app, app.last_failure.rule)


def _outgrown(app: ApplicationView, failed: Attempt, growth: Sequence[str]) -> Cause:
    if app.queue:
        why, advice = "Kueue admits a job by the sizes in its spec", "raise the size in the spec."
    elif failed.memory_growth:
        why, advice = "the pod has reached the limit", "raise restartPolicy.memoryGrowth.limit, or use less memory."
    else:
        why, advice = "no retry followed", "allow more retries or a higher factor, or commit a larger size."
    if edits := _to_commit(app):
        advice += f" To start from what it last had, commit {edits}."
    return Cause("MemoryNotRaised", f"memoryGrowth raised nothing after its last failure: {why}.", growth, advice)


def _to_commit(obj: AnyView) -> str:
    """The edits that give the same pods as the raise, in words."""
    try:
        subject = Subject(obj)
    except InputError:
        return ""  # That the spec is invalid is a cause of its own.
    schedule = schedule_of(obj) if isinstance(obj, ApplicationView) else ""
    root = ("spec", "template") if schedule else ("spec",)
    sizes, edits, limits = subject.sizes({}), [], []
    for role in subject.raised:
        for path, _, size in subject.edits_for(role, sizes.of(role)):
            edits.append(f"{format_path((*root, *path[1:]))}: {spelt(size)}")
        if limit := subject.memory_limit(role):
            limits.append(f", and remove {format_path((*root, *limit[1:]))}")
    where = f", in the schedule {schedule}" if schedule and edits else ""
    return " and ".join(edits) + "".join(limits) + where

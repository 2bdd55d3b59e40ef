"""Which rule of `restartPolicy` decides after a failure."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sparkwright_sidecar.api.application_status import Attempt, EndReason
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, InvalidSpec, Problem, parse
from sparkwright_sidecar.api.retries import RETRYING_TYPES, RetryRule
from sparkwright_sidecar.api.settings import Settings

RETRY, RETRY_FREE, FAIL = "Retry", "RetryFree", "Fail"

_WITHOUT_EXIT = {EndReason.REFUSED, EndReason.LOST, EndReason.PENDING_DEADLINE, EndReason.RUNNING_DEADLINE}


def rules_of(spec: Json, settings: Settings) -> list[RetryRule]:
    """The job's own, then the defaults. From the raw spec: they hold while another part of it is invalid."""
    policy = spec.get("restartPolicy") or {}
    if policy.get("type") not in RETRYING_TYPES:
        return []  # No default may make a job run twice that asks to run once.
    own = []
    for rule in policy.get("rules") or ():
        with suppress(InvalidSpec):
            own.append(parse(RetryRule, rule))
    return [*own, *settings.job_defaults.restart_policy.rules]


def first_match(rules: Sequence[RetryRule], failed: Attempt) -> RetryRule | None:
    return next((rule for rule in rules if failed.cause and _covers(rule, [failed.cause], [failed.exit_code])), None)


def name_of(rule: RetryRule) -> str:
    """What it matches. Its free retries are counted under this, which outlasts a change of the rules' order."""
    causes = " or ".join(sorted(rule.causes or ())) or "any cause"
    return f"{causes}, exit code {' or '.join(map(str, sorted(rule.exit_codes)))}" if rule.exit_codes else causes


def idle_parts(rules: Sequence[RetryRule], at: FieldPath) -> Iterator[Problem]:
    for index, rule in enumerate(rules):
        if earlier := next((each for each in rules[:index] if _covers(each, rule.causes, rule.exit_codes)), None):
            message = f"never applies, since the rule for {name_of(earlier)} comes first; move it up, or remove it"
            yield Problem((*at, index), message, "warning")
        if rule.exit_codes and rule.causes and set(rule.causes) <= _WITHOUT_EXIT:
            yield Problem(
                (*at, index, "exitCodes"), "never matches, since those causes have none; remove it", "warning"
            )
        if rule.limit and rule.action != RETRY_FREE:
            yield Problem((*at, index, "limit"), "has no effect unless action is RetryFree; remove it", "warning")


def _covers(rule: RetryRule, causes: Sequence[str] | None, exit_codes: Sequence[int | None] | None) -> bool:
    """Whether it matches every failure with one of those causes and one of those codes. None stands for any."""
    pairs = (rule.causes, causes), (rule.exit_codes, exit_codes)
    return all(wide is None or (narrow is not None and set(narrow) <= set(wide)) for wide, narrow in pairs)

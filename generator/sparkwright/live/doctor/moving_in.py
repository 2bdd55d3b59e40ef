"""What would change for the objects that Kubeflow's operator still runs. No I/O."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sparkwright.lint.kubeflow import EFFECTS, quiet_differences
from sparkwright.lint.manifest import check_manifest
from sparkwright.lint.operator import Operator
from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.installs import Reach
from sparkwright.text import counted, some
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.views.base import AnyView


def check_moving_in(theirs: Sequence[Reach], objects: Sequence[AnyView]) -> Iterator[Check]:
    """One line for each difference. Ours may not be installed yet, so its default values are assumed."""
    if not theirs:
        return
    moving = [
        obj
        for obj in objects
        if any(obj.kind in each.install.kinds and each.covers(obj.namespace) for each in theirs) and not _is_a_run(obj)
    ]
    found: dict[tuple[str, Difference | None], dict[str, str]] = defaultdict(dict)
    for obj in moving:
        for outcome, difference, detail in _changes(obj):
            found[outcome, difference].setdefault(f"{obj.namespace}/{obj.name}", detail)
    for (outcome, difference), details in sorted(found.items(), key=lambda item: (item[0][0], item[0][1] or "")):
        name, detail = next(iter(details.items()))
        message = f"{difference or 'invalid'}: {some(details)} would {outcome} here"
        advice = f"see {difference} in docs/moving-in.md." if difference else "`sparkwright lint` its manifest."
        yield Check(Level.WARNING, "moving-in", f"{message}; in {name}, {detail}", advice)
    if not found:
        yield Check(Level.OK, "moving-in", f"no difference applies to Kubeflow's {counted(len(moving), 'object')}")


def _is_a_run(obj: AnyView) -> bool:
    """Its schedule speaks for it."""
    return any(owner.get("kind") == SCHEDULE.name for owner in obj.metadata.get("ownerReferences") or ())


def _changes(obj: AnyView) -> Iterator[tuple[str, Difference | None, str]]:
    for _, problem in check_manifest(obj.obj, obj.kind, Operator()):
        if problem.severity == "error":
            yield "be refused", problem.difference, str(problem)
        elif problem.difference:
            yield "run otherwise", problem.difference, str(problem)
    for difference in quiet_differences(obj.obj, obj.kind):
        yield "run otherwise", difference, EFFECTS[difference]

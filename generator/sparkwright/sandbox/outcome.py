"""What became of the objects that were applied."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sparkwright.live.client import Client
from sparkwright.sandbox.manifests import is_spark_object
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.labels import SUBMISSION_GATE
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView, view_of

_PATIENCE_SECONDS = 60
_QUIET_SECONDS = 1
_CHILD_KINDS = (
    "SparkApplication",
    "StatefulSet",
    "Deployment",
    "ReplicaSet",
    "Pod",
    "ConfigMap",
    "Service",
    "Ingress",
    "NetworkPolicy",
    "PersistentVolumeClaim",
    "PodDisruptionBudget",
)


@dataclass(frozen=True)
class Outcome:
    lines: tuple[str, ...]
    settled: bool = True
    fine: bool = True


def await_outcomes(client: Client, objects: Sequence[Json], is_watched: Callable[[str], bool]) -> list[Outcome]:
    """Look until the operator has answered every object and nothing changes any more."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    # A controller that is off has no CRD.
    kinds = sorted(filter(client.serves, {*_CHILD_KINDS, *(obj["kind"] for obj in objects if is_spark_object(obj))}))
    previous = None
    while True:
        everything = [obj for kind in kinds for obj in client.list(kind)]
        live = {obj["metadata"]["uid"]: obj for obj in everything}
        children = defaultdict(list)
        for obj in everything:
            for owner in obj["metadata"].get("ownerReferences", []):
                children[owner["uid"]].append(obj)
        outcomes = [_outcome(obj, live, children, is_watched) for obj in objects]
        if (outcomes == previous and all(each.settled for each in outcomes)) or time.monotonic() > deadline:
            return outcomes
        previous = outcomes
        time.sleep(_QUIET_SECONDS)


def _outcome(
    applied: Json, live: dict[str, Json], children: dict[str, list[Json]], is_watched: Callable[[str], bool]
) -> Outcome:
    metadata = applied["metadata"]
    title = f"{applied['kind']} {'/'.join(filter(None, [metadata.get('namespace'), metadata['name']]))}"
    if not is_spark_object(applied):
        return Outcome((f"{title}: applied",))
    if not is_watched(metadata["namespace"]):
        advice = f"add {metadata['namespace']} to sparkJobNamespaces"
        return Outcome((f"{title}: left alone, as the operator does not watch its namespace; {advice}",), fine=False)
    if (obj := live.get(metadata["uid"])) is None:
        return Outcome((f"{title}: deleted",))
    view = view_of(obj)
    if not (view.is_observed or view.failed_request):
        return Outcome((f"{title}: the operator has not answered",), settled=False, fine=False)

    family = list(_descendants(obj, children))
    return Outcome(
        (
            f"{title}: {view.state or 'not started'}",
            *(f"  {note}" for note in _notes(view)),
            *(f"{'  ' * depth}{child['kind']} {child['metadata']['name']}" for depth, child in family),
        ),
        settled=not any(
            {"name": SUBMISSION_GATE} in child.get("spec", {}).get("schedulingGates", []) for _, child in family
        ),
        fine=not view.stalled,
    )


def _notes(view: AnyView) -> Iterator[str]:
    yield from (f"{each.type} ({each.reason}): {each.message}" for each in (view.stalled, view.waiting) if each)
    if isinstance(view, ScheduleView) and view.status.next_run:
        yield f"Next run: {format_time(view.status.next_run)}"


def _descendants(parent: Json, children: dict[str, list[Json]], depth: int = 1) -> Iterator[tuple[int, Json]]:
    for child in children.get(parent["metadata"]["uid"], []):
        yield depth, child
        yield from _descendants(child, children, depth + 1)

"""What a job in a Kueue queue needs beyond `spec.suspend`.

Kueue suspends a new job, and keeps a Workload for it. When there is quota, one write lifts the suspension and adds
the flavor's selectors and tolerations. When the job ends, Kueue marks the Workload finished, frees the quota, and never
looks at the job again. Only the deletion of that Workload makes it queue the job anew.
"""

from collections.abc import Mapping
from datetime import timedelta

from sparkwright_sidecar.api.application_status import FINAL_STATES, KueueAdmission, State
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.edits.fields import UNKNOWN, Writers
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.application.run_hash import field_hashes

MANAGER = "kueue"
FINISHED_STATES = frozenset({*FINAL_STATES, State.SUBMISSION_FAILED})
"""In these Kueue frees the quota, though we may yet retry a refused submission."""

ANSWER_TIME = timedelta(seconds=5)
"""How long Kueue gets to answer someone else's write to the spec, before we act on that write."""

_WRITTEN_BACK = tuple(f"{role}/{field}/" for role in ROLES for field in ("annotations", "nodeSelector"))


def foreign_fields(spec: Json, writers: Writers) -> set[str]:
    """Those that Kueue has written, and `spec.nodeSelector`, which it removes: no one owns a removed field."""
    is_removed = writers.last_write(MANAGER) and not spec.get("nodeSelector")
    return writers.fields_of([MANAGER]) | ({"nodeSelector"} if is_removed else set())


def doomed_fields(spec: Json) -> set[str]:
    """An admission puts `spec.nodeSelector` in place of the roles' own, and a sync brings all three back."""
    return {f"{role}/nodeSelector" for role in ROLES if spec.get("nodeSelector")}


def undone_edit(spec: Json, writers: Writers, users: Mapping[str, str]) -> str | None:
    """When Kueue stops a job, it writes some fields back as they were queued. It owns only those that this changed."""
    theirs = writers.fields_of([MANAGER])
    undone = [path for path in users if path in theirs and path.startswith(_WRITTEN_BACK) and users[path] != UNKNOWN]
    if "executor/instances" in theirs and spec["executor"].get("instances"):
        undone.append("executor/instances")
    if not undone:
        return None
    return (
        f"Kueue has put {', '.join(undone)} back as the job was queued; to change that together with the job's size, "
        "run `sparkwright suspend`, apply the change, then `sparkwright resume`"
    )


def admission(spec: Json, writers: Writers, stored: KueueAdmission, users: Mapping[str, str]) -> KueueAdmission | None:
    """`users` has the hashes of the user's fields. None until Kueue has written to the job."""
    written = writers.last_write(MANAGER)
    last_write = max(filter(None, (parse_time(written) if written else None, stored.last_write_time)), default=None)
    if last_write is None:
        return None
    is_new = last_write != stored.last_write_time
    current = KueueAdmission(last_write_time=last_write) if is_new else stored.model_copy(deep=True)
    theirs = writers.fields_of([MANAGER])
    for role in ROLES:
        if f"{role}/tolerations" in theirs and (added := _added_tolerations(spec, role, users)):
            current.tolerations[role] = added
        selector = (spec.get(role) or {}).get("nodeSelector") or {}
        if keys := {key: value for key, value in selector.items() if f"{role}/nodeSelector/{key}" in theirs}:
            current.node_selectors[role] = keys
    return current


def _added_tolerations(spec: Json, role: str, users: Mapping[str, str]) -> list[Json]:
    """Kueue appends to the user's list, of which we have the hash alone."""
    tolerations: list[Json] = spec[role].get("tolerations") or []
    path = f"{role}/tolerations"
    for count in range(len(tolerations), 0, -1):
        if field_hashes({role: {"tolerations": tolerations[:count]}})[path] == users.get(path):
            return tolerations[count:]
    return tolerations


def as_admitted(obj: Json, admitted: KueueAdmission) -> Json:
    """With the flavor's placement, which a sync or a replacement of the spec may have taken away since."""
    spec = dict(obj["spec"])
    for role in ROLES:
        fields = spec[role] = dict(spec.get(role) or {})
        if added := admitted.tolerations.get(role):
            own = fields.get("tolerations") or []
            fields["tolerations"] = [*own, *(each for each in added if each not in own)]
        if keys := admitted.node_selectors.get(role):
            fields["nodeSelector"] = keys | (fields.get("nodeSelector") or {})
    return {**obj, "spec": spec}

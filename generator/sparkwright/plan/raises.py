"""What an edit does to the memory that `memoryGrowth` has raised, of a job or of a schedule's runs."""

from collections.abc import Iterator, Mapping

from sparkwright_sidecar.api.application_status import RaisedMemory
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.application.memory_growth import in_force, with_raises
from sparkwright_sidecar.spark.application.resources import memory_of
from sparkwright_sidecar.spark.application.submission import JobPlan


def raise_notes(old: JobPlan, new: JobPlan, recorded: Mapping[str, RaisedMemory] | None) -> Iterator[str]:
    """`recorded` is None for files, which do not say what has been raised."""
    for role in ROLES:
        will = memory_of(new.job, new.conf, role)
        if recorded is None:
            is_resized = will[:2] != memory_of(old.job, old.conf, role)[:2]
            if is_resized and old.spec.restart_policy and old.spec.restart_policy.memory_growth:
                yield f"If memoryGrowth has raised the {role}'s memory, this size takes its place; --live knows"
        elif role in in_force(old, recorded) and role not in in_force(new, recorded):
            raised = with_raises(old, recorded)
            had = memory_of(raised.job, raised.conf, role)
            note = f"The {role}'s raised memory ({had.heap}m heap, {had.overhead}m overhead) is dropped"
            if will.heap < had.heap or will.total < had.total:
                size = f"{will.heap}m heap, {will.overhead}m overhead"
                yield f"{note}. The spec gives less ({size}), so it may run out of memory again"
            else:
                yield f"{note}; the spec now gives as much"

"""A backfill: a request for runs of ticks that have passed, and the record of how far it has come."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from sparkwright_sidecar.api.base import Model
from sparkwright_sidecar.api.status import Count, StatusModel, Timestamp
from sparkwright_sidecar.api.usage import Usage

MOST_TICKS = 1000
"""Of one backfill."""
MOST_PARALLEL = 20
MOST_DECLARED = 20
"""Entries of `spec.backfills`. As many again are read from annotations."""
MOST_UNFINISHED = 10

# Kustomize writes a date that has no quotes as that day's midnight.
Date = Annotated[str, Field(pattern=r"^\d{4}-\d{2}-\d{2}(T00:00:00Z)?$")]


class Backfill(Model):
    name: str | None = Field(
        None,
        pattern=r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$",
        description="A name runs once. By default it is made of the other fields; set it to do the same ticks again.",
    )
    from_: Date | None = Field(None, alias="from", description="The first date, in the schedule's zone: 2026-06-01.")
    to: Date | None = Field(None, description="The last date, which is included.")
    tick: str | None = Field(
        None, max_length=40, description="One tick, in place of `from` and `to`: 2026-06-01T07:00:00+02:00."
    )
    only: Literal["missing", "failed"] | None = Field(
        None, description="Only the ticks that have had no run, or only those whose latest run did not succeed."
    )
    parallel: int = Field(1, ge=1, le=MOST_PARALLEL, description="Its runs that may be live at once, under Allow.")
    cancel: bool = Field(False, description="Start no more of its runs. Live ones go on.")


class BackfillState(StrEnum):
    RUNNING = "Running"
    COMPLETED = "Completed"
    FAILED = "Failed"
    """Every tick has had its run, and some did not succeed."""
    CANCELLED = "Cancelled"
    REFUSED = "Refused"
    """It started nothing."""


class FailedTick(StatusModel):
    tick: Timestamp = Field(description="The tick.")
    name: str = Field("", description="Its run.")
    cause: str = Field("", description="Why the run failed, as `sparkwright why` names it.")
    end_time: Timestamp | None = Field(None, description="When it ended.")
    log_url: str = Field("", description="The log of its last attempt.")
    repaired_by: str = Field("", description="The run that has completed for this tick since.")


class BackfillStatus(StatusModel):
    name: str = Field("", description="The request's name.")
    number: Count = Field(0, description="Counts the schedule's backfills. It makes the names of its runs distinct.")
    request: str = Field("", description="The dates or the tick that it was asked for.")
    declared: bool = Field(False, description="It comes from `spec.backfills`, and not from an annotation.")
    state: str = Field("", description="Running, Completed, Failed, Cancelled or Refused.")
    message: str = Field("", description="Why it was refused, or what of the request has no effect.")
    parallel: Count = Field(1, description="Its runs that may be live at once.")
    start_time: Timestamp | None = Field(None, description="When the operator took the request.")
    end_time: Timestamp | None = Field(None, description="When it finished.")
    total: Count = Field(0, description="Its ticks: those pending and active, and the four counts below.")
    succeeded: Count = Field(0, description="Ticks whose run completed.")
    failed: Count = Field(0, description="Ticks whose run failed, or was deleted first.")
    skipped: Count = Field(0, description="Ticks that had a live run of another origin, and so got none.")
    cancelled: Count = Field(0, description="Ticks that were pending when it was cancelled.")
    pending_ticks: list[Timestamp] = Field(default_factory=list, description="Ticks yet to start, oldest first.")
    active_ticks: list[Timestamp] = Field(default_factory=list, description="Ticks whose run has not ended.")
    failures: list[FailedTick] = Field(default_factory=list, description="The last few ticks that failed.")
    failed_ticks: list[Timestamp] = Field(default_factory=list, description="The first 200 that are not repaired.")
    accounts_from: Timestamp | None = Field(None, description="Its first tick.")
    accounts_through: Timestamp | None = Field(
        None, description="From there to here, a tick that is not listed as pending, active or failed has completed."
    )
    usage: Usage = Field(default_factory=Usage, description="Of all its runs that have ended.")

    @property
    def is_running(self) -> bool:
        return self.state == BackfillState.RUNNING

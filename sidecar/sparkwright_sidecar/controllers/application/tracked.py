"""An application as its controller reads it: the view, and what only the operator's settings and hashes can tell."""

import itertools
import uuid
from functools import cached_property

from sparkwright_sidecar.api.application_status import EndReason, KueueAdmission, Run, State
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers import restore
from sparkwright_sidecar.controllers.application import edits, kueue
from sparkwright_sidecar.controllers.application.driver import Driver, Ending
from sparkwright_sidecar.controllers.application.edits import Writers
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.spark.application.raw_spec import driver_pod_name
from sparkwright_sidecar.spark.application.run_hash import has_other_overrides, has_same_fields, run_hash
from sparkwright_sidecar.spark.application.submission import JobPlan, read_application
from sparkwright_sidecar.views.application import ApplicationView

# Never change it: replicas of two releases must derive the same IDs.
_SUBMISSION_IDS = uuid.UUID("6f1f0c0e-5c0a-4b53-9d0b-3a7c1e8f2d44")
# The run hash of a job that was past the limits when it was taken over or refused, by the part that was.
_UNREAD = "unread:{}"


class TrackedApplication(ApplicationView):
    """What is costly (validation, the hash) is worked out on first use, since most reconciles need neither."""

    def __init__(self, record: ApplicationRecord, settings: Settings) -> None:
        super().__init__(record.load())
        self.record, self.key, self.settings = record, record.key, settings
        self.run, self.driver_info = self.status.run, self.status.driver_info

    @cached_property
    def _plan_or_error(self) -> JobPlan | str:
        if self.excess:
            return str(self.excess)
        obj = kueue.as_admitted(self.obj, self.status.kueue) if self.queue else self.obj
        try:
            return read_application(obj, self.settings)
        except InvalidSpec as error:
            return str(error)

    @property
    def invalid(self) -> str | None:
        """What is wrong with the spec."""
        return self._plan_or_error if isinstance(self._plan_or_error, str) else None

    @property
    def plan(self) -> JobPlan:
        assert not isinstance(self._plan_or_error, str), "ask `invalid` first"
        return self._plan_or_error

    # Its drivers.

    @cached_property
    def next_pod_name(self) -> str:
        return driver_pod_name(self.obj)

    @cached_property
    def next_submission_id(self) -> str:
        """The same on every replica and after any crash, until a submission is recorded."""
        attempts = itertools.count(self.status.submission_attempts + 1)
        ids = (str(uuid.uuid5(_SUBMISSION_IDS, f"{self.uid}/{self.run.number or 1}/{each}")) for each in attempts)
        # The first, unless a person has set the counters back.
        return next(each for each in ids if not self.has_ended(each))

    def owns(self, pod: Driver) -> bool:
        if pod.owner_uid:
            return pod.owner_uid == self.uid
        # Without its webhook, Kubeflow's operator sets no owner.
        return pod.app == self.name and not pod.spec_hash and pod.created >= self.record.created

    def has_recorded(self, pod: Driver) -> bool:
        if self.driver_info.pod_uid:
            return pod.uid == self.driver_info.pod_uid and pod.owner_uid in ("", self.uid)
        # Kubeflow's operator writes no UID, and its CRD drops ours.
        is_submitted = self.state == State.SUBMITTED and pod.submission_id == self.status.submission_id
        return pod.key.name == self.driver_info.pod_name and self.owns(pod) and (is_submitted or not pod.gated)

    # Edits.

    @cached_property
    def spec_hash(self) -> str:
        return _UNREAD.format(self.excess.path[0]) if self.excess else run_hash(self.spec)

    def has_spec(self, spec_hash: str) -> bool:
        """Whether the current spec gives the same pods as the one with that hash."""
        if spec_hash in ("", self.spec_hash):
            return bool(spec_hash)
        if self.excess:
            return False
        return has_same_fields(spec_hash, self.spec) and not has_other_overrides(spec_hash, self.spec, self.settings)

    @cached_property
    def field_hashes(self) -> dict[str, str] | None:
        """None unless another controller may write to the spec."""
        if not (self.queue or self.settings.ignore_edits_by):
            return None
        if self.excess:
            return self.run.field_hashes
        foreign, recorded = self.writers.fields_of(self.settings.ignore_edits_by), self.run.field_hashes
        if recorded and restore.is_restored(self.obj) and self.has_spec(self.run.spec_hash):
            # Velero brings the status back before managedFields, and meanwhile every field looks like the user's.
            return dict(recorded)
        if not self.queue:
            return edits.users_hashes(self.spec, foreign, recorded)
        # The user may have edited the queued job, and Kueue admitted it, both since we last looked. The recorded hashes
        # of the fields that Kueue took would then be out of date, and the next sync would pass for an edit.
        missed_a_write = self.generation - max(self.status.observed_generation, 0) > 1
        if missed_a_write and self.state == State.SUSPENDED and not self.is_suspended:
            recorded = None
        hashes = edits.users_hashes(self.spec, foreign | kueue.foreign_fields(self.spec, self.writers), recorded)
        return edits.with_unknown(hashes, kueue.doomed_fields(self.spec))

    def stamp(self, run: Run) -> None:
        """Note in `run` that this spec has been acted on."""
        # A run from before the limits keeps its hash, by which a later edit is judged.
        spec_hash = run.spec_hash if self.excess and run.spec_hash else self.spec_hash
        run.generation, run.spec_hash, run.field_hashes = self.generation, spec_hash, self.field_hashes

    @property
    def has_refused_edit(self) -> bool:
        """An edit that makes the spec invalid disturbs nothing: the run goes on, and a finished one stays finished."""
        asks_for_a_run = self._is_edited or self.has_rerun_request
        return asks_for_a_run and not self.has_failed_as_invalid and self.invalid is not None

    @property
    def rerun_cause(self) -> Ending | None:
        """Why the user wants a new run."""
        if self.has_refused_edit:
            return None
        if self._is_edited and self._is_new_spec:
            return Ending(EndReason.SPEC_CHANGED, "the spec was changed")
        return Ending(EndReason.RERUN, "a rerun was requested") if self.has_rerun_request else None

    @property
    def _is_edited(self) -> bool:
        if self.run.spec_hash == _UNREAD.format("metadata") and self.has_failed_as_invalid and not self.excess:
            return True  # An edit of the metadata leaves the generation as it was.
        return bool(self.run.spec_hash) and self.run.generation != self.generation

    @cached_property
    def _is_new_spec(self) -> bool:
        if self.excess:
            return self.has_failed_as_invalid
        was_too_large = self.run.spec_hash == _UNREAD.format("spec")
        if was_too_large or has_other_overrides(self.run.spec_hash, self.spec, self.settings):
            return True
        if has_same_fields(self.run.spec_hash, self.spec):
            return self.has_failed_as_invalid
        if self.field_hashes is None or self.run.field_hashes is None:
            return True
        return edits.differ(self.run.field_hashes, self.field_hashes)

    # Kueue.

    @cached_property
    def writers(self) -> Writers:
        return Writers(self.record.writers)

    @cached_property
    def admission(self) -> KueueAdmission | None:
        """`status.kueue` as it should be now. None until Kueue has written to the job."""
        if not self.queue:
            return None
        if self.excess:
            return self.status.kueue if self.has_kueue_record else None
        admission = kueue.admission(self.spec, self.writers, self.status.kueue, self.field_hashes or {})
        if admission and self.state == State.SUSPENDED and not self.is_suspended and self._is_suspend_kueues:
            # A new admission, even if it falls in the same second as the last, and so has the same time.
            admission.spent = False
        return admission

    @property
    def needs_readmission(self) -> bool:
        return self.admission is not None and self.admission.spent

    @property
    def awaits_kueues_answer(self) -> bool:
        """Someone else has just written to the spec, and Kueue may yet overrule that.

        A sync that sets `suspend` on an admitted job, or lifts it from a queued one, is undone within moments. To act
        on it would restart the job, or start it without quota. So would a new run of a job that has been made larger.
        """
        stays_queued = self.is_suspended and self.state == State.SUSPENDED
        if not self.queue or self.is_observed or self.generation == 1 or stays_queued:
            return False
        return not (self.writers.wrote_last(kueue.MANAGER) and self._is_suspend_kueues)

    @property
    def _is_suspend_kueues(self) -> bool:
        return "suspend" in self.writers.fields_of([kueue.MANAGER])

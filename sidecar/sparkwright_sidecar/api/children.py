"""What the status of the long-running kinds shares."""

from enum import StrEnum

from pydantic import Field

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.status import Status, StatusModel

SCALING_LIMITED = "ScalingLimited"
"""The condition of a parent whose autoscaler cannot give what is asked for."""


class State(StrEnum):
    """`status.state` of a SparkCluster, a SparkConnect or a SparkHistoryServer."""

    PROVISIONING = "Provisioning"
    READY = "Ready"
    NOT_READY = "NotReady"
    SUSPENDING = "Suspending"
    SUSPENDED = "Suspended"
    FAILED = "Failed"


class ChildHashes(StatusModel):
    declared: str = Field("", description="Hash of what was last written.")
    stored: str = Field("", description="Hash of what the API server made of it. Any other is an edit.")


class ParentStatus(Status):
    children: dict[str, ChildHashes] = Field(
        default_factory=dict,
        description="The objects kept as declared, by Kind/name, with the hashes that reveal an edit.",
    )

    def to_json(self) -> Json:
        """With the counts that are 0 and the lists that are empty, which `kubectl get` and scripts read."""
        return self.model_dump(by_alias=True, exclude_none=True)

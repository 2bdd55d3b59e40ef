"""SparkConnect: a Spark Connect server. The fields are Kubeflow's, and a few optional ones of our own."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from sparkwright_sidecar.api.application import DynamicAllocation
from sparkwright_sidecar.api.base import Model
from sparkwright_sidecar.api.children import ParentStatus
from sparkwright_sidecar.api.core import PodTemplate, SecretKeyRef, Service
from sparkwright_sidecar.api.status import Count, StatusModel, Timestamp

SERVER_POD_READY = "ServerPodReady"
# States beside those of every long-running kind. Each is also the reason of the Ready condition.
IDLE = "Idle"
COMPLETED = "Completed"
# Reasons of the Stalled condition.
SERVER_FAILED = "ServerFailed"
RESTART_LIMIT = "RestartLimitExceeded"

RestartType = Literal["Never", "OnFailure", "Always"]
_YEAR = 365 * 24 * 3600


class Server(Model):
    cores: int | None = Field(None, ge=1, description="spark.driver.cores. The pod's resources are the template's.")
    memory: str | None = Field(None, description="The server's heap, such as 2g.")
    template: PodTemplate | None = Field(
        None, description="Pod template. Spark runs in the container spark-kubernetes-driver, else in the first."
    )
    service: Service | None = Field(
        None, description="A Service to start from. Its name is used as given; Spark's ports and selector are added."
    )


class Executor(Model):
    instances: int | None = Field(None, ge=0, description="Number of executors.")
    cores: int | None = Field(None, ge=1, description="Cores of each executor.")
    memory: str | None = Field(None, description="Heap of each executor, such as 4g.")
    template: PodTemplate | None = Field(
        None, description="Pod template. Spark runs in the container spark-kubernetes-executor, else in the first."
    )


class ServerRestartPolicy(Model):
    restart_policy_type: RestartType | None = Field(
        None, description="When a server that has ended is replaced. Default OnFailure."
    )
    type: RestartType | None = Field(None, description="The same, as a SparkApplication spells it.")
    on_failure_retries: int | None = Field(
        None, ge=0, le=2**31 - 1, description="Restarts under OnFailure since the last edit or wake. Default 3."
    )
    on_failure_retry_interval: int | None = Field(
        None, ge=1, le=_YEAR, description="Seconds before each restart. Default 5."
    )

    @property
    def when(self) -> RestartType:
        return self.restart_policy_type or self.type or "OnFailure"

    @property
    def retries(self) -> int:
        return 3 if self.on_failure_retries is None else self.on_failure_retries

    @property
    def interval_seconds(self) -> int:
        return self.on_failure_retry_interval or 5


class ConnectSpec(Model):
    spark_version: str = Field(description="Spark's version. Without an image, gives apache/spark:<version>.")
    image: str | None = Field(None, description="Image for each role whose template names none.")
    cluster_name: str | None = Field(
        None, description="A SparkCluster in this namespace to run the executors on, instead of in pods of their own."
    )
    history_server: str | None = Field(
        None, description='A SparkHistoryServer in this namespace to write the event log for; "" turns the default off.'
    )
    spark_conf: dict[str, str] | None = Field(None, description="Spark properties.")
    spark_conf_secret_refs: dict[str, SecretKeyRef] | None = Field(
        None, description="Properties whose values come from Secrets, by property name."
    )
    hadoop_conf: dict[str, str] | None = Field(None, description="Hadoop properties; spark.hadoop. is optional.")
    dynamic_allocation: DynamicAllocation | None = Field(None, description="Scale the executors with the load.")
    server: Server | None = Field(None, description="The server: Spark's driver.")
    executor: Executor | None = Field(None, description="The executors.")
    suspend: bool | None = Field(None, description="Stop the server and its executors. Its Service stays.")
    idle_timeout_seconds: int | None = Field(
        None, ge=10, le=_YEAR, description="Stop the server once it has had no session and no job for this long."
    )
    restart_policy: ServerRestartPolicy | None = Field(
        None, description="What follows when the server ends. Without it, the server is restarted without limit."
    )


class ServerStatus(StatusModel):
    pod_name: str | None = Field(None, description="The server's pod.")
    pod_ip: str | None = Field(None, description="Its IP address.")
    service_name: str | None = Field(None, description="The server's Service.")
    url: str | None = Field(None, description="What a client passes as its remote.")


class Use(StrEnum):
    """`status.idle.state`."""

    IN_USE = "InUse"
    UNUSED = "Unused"
    UNREADABLE = "Unreadable"
    STOPPED = "Stopped"


class IdleStatus(StatusModel):
    state: str = Field("", description=f"{', '.join(Use)}. Only an Unused server is stopped.")
    since: Timestamp | None = Field(None, description="When that began.")
    message: str | None = Field(None, description="Why it is Unreadable.")
    fingerprint: str | None = Field(
        None, description="Of an Unused server and its last session. Another shows that it was used between readings."
    )


class PendingRestart(StatusModel):
    pod_uid: str = Field("", description="The pod that has ended.")
    time: Timestamp | None = Field(None, description="When it is replaced.")


class ConnectStatus(ParentStatus):
    state: str | None = Field(
        None, description="Provisioning, Ready, NotReady, Idle, Suspending, Suspended, Completed or Failed."
    )
    server: ServerStatus = Field(default_factory=ServerStatus, description="Where the server is.")
    executors: dict[str, int] = Field(
        default_factory=dict,
        description="Executor pods by phase, in lower case. On a cluster, `running`, if the server's UI can be read.",
    )
    idle: IdleStatus | None = Field(None, description="Whether it is used, if it has `idleTimeoutSeconds`.")
    wake_token: str | None = Field(None, description="The last value of the wake annotation that was acted on.")
    restart_attempts: Count | None = Field(None, description="Restarts by `restartPolicy` since the last edit or wake.")
    pending_restart: PendingRestart | None = Field(None, description="The last of those, until it is carried out.")
    last_restart_time: Timestamp | None = Field(None, description="When `restartPolicy` last replaced the server.")
    start_time: Timestamp | None = Field(None, description="When the operator first acted on it.")
    last_update_time: Timestamp | None = Field(None, description="When the status, conditions aside, last changed.")

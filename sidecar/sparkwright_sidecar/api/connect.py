"""SparkConnect: a Spark Connect server. The fields are Kubeflow's, and a few optional ones of our own."""

from pydantic import Field

from sparkwright_sidecar.api.application import DynamicAllocation
from sparkwright_sidecar.api.base import Model
from sparkwright_sidecar.api.children import ParentStatus
from sparkwright_sidecar.api.core import PodTemplate, SecretKeyRef, Service
from sparkwright_sidecar.api.status import StatusModel, Timestamp

SERVER_POD_READY = "ServerPodReady"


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


class ServerStatus(StatusModel):
    pod_name: str | None = Field(None, description="The server's pod.")
    pod_ip: str | None = Field(None, description="Its IP address.")
    service_name: str | None = Field(None, description="The server's Service.")
    url: str | None = Field(None, description="What a client passes as its remote.")


class ConnectStatus(ParentStatus):
    state: str | None = Field(None, description="Provisioning, Ready, NotReady or Failed.")
    server: ServerStatus = Field(default_factory=ServerStatus, description="Where the server is.")
    executors: dict[str, int] = Field(default_factory=dict, description="Executor pods by phase, in lower case.")
    start_time: Timestamp | None = Field(None, description="When the operator first acted on it.")
    last_update_time: Timestamp | None = Field(None, description="When the status, conditions aside, last changed.")

"""SparkHistoryServer: Spark's own history server, and the place where jobs write their event logs."""

from urllib.parse import quote

from pydantic import Field

from sparkwright_sidecar.api.base import Model
from sparkwright_sidecar.api.children import ParentStatus
from sparkwright_sidecar.api.cluster import Ingress
from sparkwright_sidecar.api.core import PodTemplate, SecretKeyRef
from sparkwright_sidecar.api.status import StatusModel

ROLE = "history-server"
"""The label `spark-role` of its pod, and the name of Spark's container there."""
PORT = 18080


def page_of(server_url: str, app_id: str) -> str:
    """An application's Spark UI in that server."""
    return f"{server_url.rstrip('/')}/history/{quote(app_id, safe='')}/"


class HistorySpec(Model):
    spark_version: str | None = Field(None, description="Spark's version. Gives the image apache/spark:<version>.")
    image: str | None = Field(None, description="The image, unless the template names one.")
    claim_name: str | None = Field(
        None, description="A claim of your own that holds the event logs. Drivers mount it too. It is never deleted."
    )
    set_fs_group: bool | None = Field(
        None,
        description="With a claim: give the pod fsGroup 185 unless its template has one. Default: true. "
        "On OpenShift, use false.",
    )
    log_directory: str | None = Field(
        None, description="Instead of a claim: a directory in a remote store, such as s3a://bucket/events."
    )
    retention_days: int | None = Field(
        None, ge=1, le=36500, description="Delete event logs that are older than this. Default: keep them all."
    )
    spark_conf: dict[str, str] | None = Field(
        None, description="Properties of the server. Its jobs get those that say how to reach `logDirectory`."
    )
    spark_conf_secret_refs: dict[str, SecretKeyRef] | None = Field(
        None, description="Properties whose values come from Secrets, by property name."
    )
    template: PodTemplate | None = Field(
        None, description="Pod template. Spark runs in the container history-server, else in the first."
    )
    ingress: Ingress | None = Field(None, description="An Ingress for the server. It shows every job's settings.")


class Store(StatusModel):
    claim_name: str | None = Field(None, description="The claim, if the logs are on one.")
    log_directory: str = Field("", description="The directory, as the server and a driver name it.")
    spark_version: str | None = Field(None, description="The version that the server's packages fit.")
    spark_conf: dict[str, str] | None = Field(None, description="The properties that jobs get.")
    spark_conf_secret_refs: dict[str, SecretKeyRef] | None = Field(None, description="Those that are in Secrets.")


class HistoryStatus(ParentStatus):
    state: str | None = Field(None, description="Provisioning, Ready, NotReady or Failed.")
    url: str | None = Field(None, description="The server's URL: the Ingress's, else the Service's.")
    store: Store | None = Field(
        None, description="Where jobs log: the place of the last spec that was applied, so a refused edit moves no job."
    )
    log_directory: str | None = Field(
        None, description="The directory on which the server was last ready, so that it is known to exist."
    )

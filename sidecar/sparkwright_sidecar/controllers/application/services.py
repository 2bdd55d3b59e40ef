"""The Services that publish drivers. Each holds an address, so one that no status lists must still be found."""

from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import Attachment
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.kube.cache import ObjectRef, Source, identity
from sparkwright_sidecar.kube.resources import SERVICES


@dataclass(slots=True)
class Service(ObjectRef):
    app: str
    """Empty once it is being deleted."""
    owner_uid: str

    def as_attachment(self) -> Attachment:
        return Attachment(api_version=SERVICES.api_version, kind=SERVICES.kind, name=self.key.name, uid=self.uid)


def _slim(obj: Json) -> Service:
    metadata = obj["metadata"]
    app = "" if "deletionTimestamp" in metadata else metadata["labels"][labels.APP_NAME]
    return Service(*identity(obj), app, next((owner["uid"] for owner in metadata.get("ownerReferences", ())), ""))


DRIVER_SERVICES = Source(
    SERVICES, _slim, f"{labels.CREATED_BY}=true,{labels.APP_NAME},{labels.SUBMISSION_ID}", metadata_only=True
)

"""The facts about one application that every step needs."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application import ApplicationSpec, RoleSpec
from sparkwright_sidecar.api.application_status import RaisedMemory
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, owner_reference
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.raw_spec import driver_pod_name
from sparkwright_sidecar.spark.names import dashed

Role = Literal["driver", "executor"]
Language = Literal["java", "python", "r"]

ROLES: tuple[Role, Role] = ("driver", "executor")
K8S = "spark.kubernetes."
BASELINE_VERSION = (4, 0)
# These stand in where a value is checked or previewed before there is a submission.
SAMPLE_SUBMISSION_ID = "00000000-0000-0000-0000-000000000000"
SAMPLE_APPLICATION_ID = "spark-" + "0" * 32

_VERSION = re.compile(r"v?([0-9]{1,3})(?:\.([0-9]{1,3}))?(?![0-9])")


def parse_version(text: str) -> tuple[int, int] | None:
    match = _VERSION.match(text)
    return (int(match[1]), int(match[2] or 0)) if match else None


def language_of(main_file: str) -> Language:
    if main_file.endswith(".py"):
        return "python"
    return "r" if main_file.endswith((".R", ".r")) else "java"


@dataclass(frozen=True, slots=True)
class ParsedJob:
    """A SparkApplication whose spec has the right types. `JobPlan` is one that has also passed every rule."""

    metadata: Json
    name: str
    namespace: str
    spec: ApplicationSpec
    settings: Settings
    pod_name: str
    version: tuple[int, int]
    language: Language
    raised_memory: Mapping[str, RaisedMemory] = field(default_factory=dict)
    """By role: the sizes that take the place of the spec's."""

    @classmethod
    def of(cls, obj: Json, spec: ApplicationSpec, settings: Settings) -> "ParsedJob":
        metadata = obj.get("metadata") or {}
        name, namespace = metadata.get("name") or "", metadata.get("namespace") or "default"
        version = parse_version(spec.spark_version) or BASELINE_VERSION
        language = language_of(spec.main_application_file)
        own_settings = settings.for_namespace(namespace)
        return cls(metadata, name, namespace, spec, own_settings, driver_pod_name(obj), version, language)

    def role(self, role: Role) -> RoleSpec:
        return self.spec.driver if role == "driver" else self.spec.executor

    @property
    def is_in_kueue(self) -> bool:
        return labels.KUEUE_QUEUE in (self.metadata.get("labels") or ())

    def owner_reference(self) -> Json:
        return owner_reference(
            {"apiVersion": APPLICATION.api_version, "kind": APPLICATION.name, "metadata": self.metadata}
        )

    def driver_selector(self) -> dict[str, str]:
        return {labels.APP_NAME: self.name, labels.SPARK_ROLE: "driver"}

    def child_metadata(self, name: str, extra_labels: dict[str, str] | None = None) -> Json:
        """Metadata of an object that the operator adds to spark-submit's. The controller gives it its owner."""
        return {
            "name": name,
            "namespace": self.namespace,
            "labels": {**(extra_labels or {}), labels.APP_NAME: self.name, labels.CREATED_BY: "true"},
        }


@dataclass(frozen=True, slots=True)
class Identity:
    """What spark-submit draws at random. Here it follows from the submission, so any replica can finish the set."""

    submission_id: str
    application_id: str
    unique: str
    prefix: str
    scratch_directory: str

    @classmethod
    def of(cls, app_name: str, submission_id: str) -> "Identity":
        digest = hashlib.sha512(submission_id.encode()).hexdigest()
        unique = digest[32:48]
        prefix = dashed(f"{app_name}-{unique}").lstrip("-")
        if prefix[0].isdigit():
            prefix = f"x{prefix[1:]}"
        # In the form of a UUID, as Spark names it.
        scratch = f"/var/data/spark-{digest[48:56]}-{digest[56:60]}-{digest[60:64]}-{digest[64:68]}-{digest[68:80]}"
        return cls(submission_id, f"spark-{digest[:32]}", unique, prefix, scratch)

    @property
    def service_name(self) -> str:
        name = f"{self.prefix}-driver-svc"
        return name if len(name) <= 63 else f"spark-{self.unique}-driver-svc"

    @property
    def conf_map_name(self) -> str:
        return f"spark-drv-{self.unique}-conf-map"

    @property
    def template_map_name(self) -> str:
        return f"{self.prefix}-driver-podspec-conf-map"

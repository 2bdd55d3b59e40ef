"""The names and types of the Kubernetes fields that a spec may embed, from an API server's OpenAPI document.

A field's type is another type's name, `[T]` for a list, `{T}` for a mapping, or one of the scalars in `api.core`.
"""

import json

from sparkwright.live.client import Client
from sparkwright_sidecar.api.base import Json

_ROOTS = ("core.v1.PodTemplateSpec", "core.v1.Service", "core.v1.PersistentVolumeClaim", "networking.v1.IngressTLS")
_SCALARS = {"string": "str", "integer": "int", "boolean": "bool"}
_SCALARS |= {"Time": "str", "Quantity": "quantity", "IntOrString": "port"}
# Passed on unchecked: what the server writes, and the volume plugins that CSI has replaced.
_UNCHECKED = {"ManagedFieldsEntry", "EphemeralContainer", "PersistentVolumeClaimStatus", "ServiceStatus"} | {
    f"{plugin}VolumeSource"
    for plugin in (
        *("AWSElasticBlockStore", "AzureDisk", "CephFS", "Cinder", "FC", "Flex", "Flocker", "GCEPersistentDisk"),
        *("GitRepo", "Glusterfs", "ISCSI", "PhotonPersistentDisk", "Portworx", "Quobyte", "RBD", "ScaleIO"),
        *("StorageOS", "VsphereVirtualDisk"),
    )
}

# The sandbox's API server is the newest that conda-forge has. These fields came later, up to this release.
NEWEST_VERSION = "1.37"
NEWER_FIELDS = {
    "ClusterTrustBundleProjection": {"user": "int"},
    "ConfigMapVolumeSource": {"defaultUser": "int"},
    "DownwardAPIVolumeFile": {"user": "int"},
    "DownwardAPIVolumeSource": {"defaultUser": "int"},
    "EmptyDirVolumeSource": {"mode": "int"},
    "EvictionResponder": {"name": "str", "priority": "int"},
    "GRPCAction": {"mode": "str"},
    "HTTPGetAction": {"protocol": "str"},
    "KeyToPath": {"user": "int"},
    "PodCertificateProjection": {"user": "int", "userAnnotations": "{str}"},
    "PodSchedulingGroup": {"podGroupName": "str"},
    "PodSpec": {"evictionResponders": "[EvictionResponder]", "schedulingGroup": "PodSchedulingGroup"},
    "ProjectedVolumeSource": {"defaultUser": "int"},
    "SecretVolumeSource": {"defaultUser": "int"},
    "ServiceAccountTokenProjection": {"user": "int"},
    "VolumeMount": {"bindMountOptions": "[str]"},
}
# A template needs no containers: the operator adds Spark's.
_REQUIRED = {"PodSpec": [], "EvictionResponder": ["name", "priority"]}


def served_types(client: Client) -> dict[str, Json]:
    definitions = json.loads(b"".join(client.lines("/openapi/v2")))["definitions"]
    types: dict[str, Json] = {}

    def type_of(schema: Json) -> str:
        if "items" in schema:
            return f"[{type_of(schema['items'])}]"
        if "additionalProperties" in schema:
            return f"{{{type_of(schema['additionalProperties'])}}}"
        reference: str = schema.get("$ref", "").rpartition("/")[2]
        name: str = reference.rpartition(".")[2] or schema["type"]
        if name in _SCALARS or name in _UNCHECKED:
            return _SCALARS.get(name, "mapping")
        fields = {field: type_of(each) for field, each in definitions[reference]["properties"].items()}
        types[name] = {"fields": fields, "required": sorted(definitions[reference].get("required", ()))}
        return name

    for root in _ROOTS:
        type_of({"$ref": f"io.k8s.api.{root}"})
    return types


def core_types_file(client: Client) -> str:
    """JSON, with a line for each type."""
    types = served_types(client)
    for name, fields in NEWER_FIELDS.items():
        types.setdefault(name, {"fields": {}, "required": []})["fields"] |= fields
    for name, required in _REQUIRED.items():
        types[name]["required"] = required
    lines = ",\n".join(f'"{name}": {json.dumps(types[name], sort_keys=True)}' for name in sorted(types))
    return f'{{"version": "{NEWEST_VERSION}", "types": {{\n{lines}\n}}}}\n'

"""The fields of our kinds that name another object or an image, found by walking the models."""

import typing
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from sparkwright_sidecar.api.core import Core, core_types
from sparkwright_sidecar.api.kinds import HISTORY, Kind
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.api.problems import FieldPath

# A kind, or "image".
Target = str
# The kinds that a field can name, as Kustomize's own configuration spells them.
NAMED_KINDS: dict[Target, dict[str, str]] = {
    "ConfigMap": {"version": "v1"},
    "Secret": {"version": "v1"},
    "ServiceAccount": {"version": "v1"},
    "PersistentVolumeClaim": {"version": "v1"},
    "PersistentVolume": {"version": "v1"},
    "PriorityClass": {"group": "scheduling.k8s.io", "version": "v1"},
    "StorageClass": {"group": "storage.k8s.io", "version": "v1"},
    "VolumeAttributesClass": {"group": "storage.k8s.io"},
    "RuntimeClass": {"group": "node.k8s.io"},
    "IngressClass": {"group": "networking.k8s.io"},
    "ResourceClaim": {"group": "resource.k8s.io"},
    "ResourceClaimTemplate": {"group": "resource.k8s.io"},
    HISTORY.name: {"group": GROUP},
}
# In a path: each key of a map. As in Kustomize's paths, the items of a list take no step.
ANY_KEY = "*"

# By the type that has the field, or by its name alone.
_TARGETS: dict[str, Target] = {
    "ConfigMapEnvSource.name": "ConfigMap",
    "ConfigMapKeySelector.name": "ConfigMap",
    "ConfigMapMount.name": "ConfigMap",
    "ConfigMapProjection.name": "ConfigMap",
    "ConfigMapVolumeSource.name": "ConfigMap",
    "hadoopConfigMap": "ConfigMap",
    "sparkConfigMap": "ConfigMap",
    "LocalObjectReference.name": "Secret",
    "SecretEnvSource.name": "Secret",
    "SecretKeyRef.name": "Secret",
    "SecretKeySelector.name": "Secret",
    "SecretMount.name": "Secret",
    "SecretProjection.name": "Secret",
    "imagePullSecrets": "Secret",
    "secretName": "Secret",
    "tlsSecretName": "Secret",
    "serviceAccount": "ServiceAccount",
    "serviceAccountName": "ServiceAccount",
    "claimName": "PersistentVolumeClaim",
    "PersistentVolumeClaimSpec.volumeName": "PersistentVolume",
    "priorityClassName": "PriorityClass",
    "storageClassName": "StorageClass",
    "volumeAttributesClassName": "VolumeAttributesClass",
    "runtimeClassName": "RuntimeClass",
    "ingressClassName": "IngressClass",
    "resourceClaimName": "ResourceClaim",
    "resourceClaimTemplateName": "ResourceClaimTemplate",
    "historyServer": HISTORY.name,
    "ImageVolumeSource.reference": "image",
    "image": "image",
}
SPARK_CONF = "sparkConf"
PULL_SECRETS = "spark.kubernetes.container.image.pullSecrets"
# Spark's properties whose whole value is a name.
_PROPERTIES: dict[str, Target] = {
    "spark.kubernetes.hadoop.configMapName": "ConfigMap",
    "spark.kubernetes.kerberos.krb5.configMapName": "ConfigMap",
    "spark.kubernetes.kerberos.tokenSecret.name": "Secret",
    PULL_SECRETS: "Secret",
    "spark.kubernetes.authenticate.driver.serviceAccountName": "ServiceAccount",
    "spark.kubernetes.authenticate.executor.serviceAccountName": "ServiceAccount",
    "spark.kubernetes.container.image": "image",
    "spark.kubernetes.driver.container.image": "image",
    "spark.kubernetes.executor.container.image": "image",
}


class Reference(NamedTuple):
    target: Target
    path: tuple[str, ...]


class TextField(NamedTuple):
    owner: str
    name: str
    path: tuple[str, ...]


@cache
def references(kind: Kind) -> list[Reference]:
    found = []
    for field in text_fields(kind):
        if target := _TARGETS.get(f"{field.owner}.{field.name}") or _TARGETS.get(field.name):
            found.append(Reference(target, field.path))
        elif field.name == SPARK_CONF:
            found += (Reference(target, (*field.path[:-1], key)) for key, target in _PROPERTIES.items())
    return found


@cache
def text_fields(kind: Kind) -> list[TextField]:
    return list(_in_annotation(kind.spec_model, TextField("", "spec", ("spec",))))


def texts_at(data: Any, path: tuple[str, ...], at: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(data, list):
        for index, item in enumerate(data):
            yield from texts_at(item, path, (*at, index))
    elif not path and isinstance(data, str):
        yield at, data
    elif path and isinstance(data, dict):
        for key in data if path[0] == ANY_KEY else data.keys() & {path[0]}:
            yield from texts_at(data[key], path[1:], (*at, key))


def _in_annotation(annotation: Any, field: TextField, metadata: typing.Sequence[Any] = ()) -> Iterator[TextField]:
    arguments = typing.get_args(annotation)
    if core := next((part for part in (*metadata, *arguments) if isinstance(part, Core)), None):
        yield from _in_core_type(core.type_name, field)
    elif annotation is str:
        yield field
    elif typing.get_origin(annotation) is dict:
        yield from _in_annotation(arguments[1], field._replace(path=(*field.path, ANY_KEY)))
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, info in annotation.model_fields.items():
            child = TextField(annotation.__name__, info.alias or name, (*field.path, info.alias or name))
            yield from _in_annotation(info.annotation, child, info.metadata)
    else:
        for argument in arguments:
            yield from _in_annotation(argument, field)


def _in_core_type(type_: str, field: TextField) -> Iterator[TextField]:
    if type_ == "str":
        yield field
    elif type_[0] == "[":
        yield from _in_core_type(type_[1:-1], field)
    elif type_[0] == "{":
        yield from _in_core_type(type_[1:-1], field._replace(path=(*field.path, ANY_KEY)))
    elif type_ in core_types():
        for name, child in core_types()[type_]["fields"].items():
            yield from _in_core_type(child, TextField(type_, name, (*field.path, name)))

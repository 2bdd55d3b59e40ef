"""What the importers of jobs and clusters share: Spark properties, and the check that the result lints clean."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from sparkwright.importers.notes import Note, Origin, Verdict
from sparkwright.importers.target import Target
from sparkwright.lint.objects import validate
from sparkwright.lint.passwords import find_passwords, is_secret_key
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.spark.application.job import K8S

IMAGE = f"{K8S}container.image"
SPARK_CONF = ("spec", "sparkConf")

# A volume's properties stand or fall together, and a job that lost its volume would write somewhere else.
_OF_A_VOLUME = re.compile(r"spark\.kubernetes\.\w+\.volumes\.")


class Setting(NamedTuple):
    value: str
    origin: Origin


Properties = dict[str, Setting]


@dataclass(frozen=True)
class Given:
    """What the command line supplies where the input is silent."""

    namespace: str | None = None
    image: str | None = None
    spark_version: str | None = None


def new_manifest(kind: Kind, origin: Origin, notes: list[Note]) -> Target:
    return Target(origin, notes, {"apiVersion": kind.api_version, "kind": kind.name, "metadata": {}, "spec": {}})


def finish(target: Target, properties: Properties) -> Json:
    """Add the properties that no field took, without those that cannot work here and without credentials."""
    for key, setting in properties.items():
        target.put((*SPARK_CONF, key), setting.value, setting.origin)
    for problem in validate(target.data):
        is_useless = problem.severity == "error" or problem.message.startswith("has no effect")
        is_property = problem.path[:-1] == SPARK_CONF and target.get(problem.path) is not None
        if is_useless and is_property and not _OF_A_VOLUME.match(str(problem.path[-1])):
            target.note(problem.path, Verdict.NOT_CARRIED, problem.message)
            target.remove(problem.path)
    _refer_to_secrets(target)
    return target.settle(validate(target.data))


def is_withheld(key: str) -> bool:
    """Whether `finish` leaves this property's value out, whatever it is."""
    return is_secret_key(key) and (_may_come_from_a_secret(key) or key.startswith(f"{K8S}authenticate."))


def _may_come_from_a_secret(key: str) -> bool:
    return not key.startswith(K8S) or key.startswith(f"{K8S}driverEnv.")


def _refer_to_secrets(target: Target) -> None:
    """The output is meant for Git."""
    secret = f"{target.get('metadata.name')}-conf"
    for problem in list(find_passwords({"sparkConf": target.get(SPARK_CONF) or {}})):
        key = str(problem.path[-1])
        if not _may_come_from_a_secret(key):
            continue
        entry, path = re.sub(r"[^-._a-zA-Z0-9]", "_", key), (*SPARK_CONF, key)
        target.put(("spec", "sparkConfSecretRefs", key), {"name": secret, "key": entry}, target.origin(path))
        target.note(path, Verdict.NOT_CARRIED, f"looks like a credential; put it in the Secret {secret}, as {entry}")
        target.remove(path)

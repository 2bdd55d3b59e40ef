"""The costliest objects that we know the API server to accept: one for each way of being large."""

from collections.abc import Callable
from dataclasses import dataclass

import orjson

from bench.wire import Json
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.limits import STATUS, WRITTEN
from tests.support.long_running import group, spark_cluster, spark_connect
from tests.support.objects import IMAGE, application
from tests.support.schedules import scheduled
from tests.support.sizes import holding, job_holding, nested

NAME = "giant"
REFUSED, SUBMITTED, SUSPENDED, SEEN = (b'"InvalidSpec"', b'"SUBMITTED"', b'"SUSPENDED"', b'"observedGeneration":1')

# What etcd stores, less room for a status.
_BYTES = 1_450_000
_NEARLY = WRITTEN.values - 200


@dataclass(frozen=True)
class Giant:
    build: Callable[[str], list[Json]]
    """Given a namespace, what to create. A status is written once its object exists."""
    outcome: bytes
    """What the first of them holds once the operator has dealt with it."""


def _repeated(text: str, size: int = _BYTES) -> orjson.Fragment:
    """A list, as text: this process need not pay what the operator does, nor keep to orjson's depth."""
    return orjson.Fragment(f"[{','.join([text] * (size // (len(text) + 1)))}]")


def _lists(levels: int) -> orjson.Fragment:
    return _repeated("[" * levels + "]" * levels)


def _job(outcome: bytes, status: Json | None = None, **fields: object) -> Giant:
    def build(namespace: str) -> list[Json]:
        return [application(NAME, namespace, **fields) | ({"status": status} if status else {})]

    return Giant(build, outcome)


def _bulky_job(bulk: object, outcome: bytes = REFUSED) -> Giant:
    def build(namespace: str) -> list[Json]:
        job = application(NAME, namespace)
        job["spec"]["executor"] |= holding(bulk)
        return [job]

    return Giant(build, outcome)


def _records(count: int) -> Json:
    """A job's status: `count` entries in each list of models, and as many as are read in the other fields."""
    entries: list[Json] = [{}] * count
    sizes = {f"{number:x}": entry for number, entry in enumerate(entries[: STATUS.mappings - 1])}
    return {
        "conditions": [{"type": name, "status": "True"} for name in sizes],
        "attempts": entries,
        "tally": {"executorFailures": entries},
        "driverInfo": {"attachments": entries},
        "raisedMemory": sizes,
        "workingSpec": {"raisedMemory": dict(list(sizes.items())[1:])},
    }


def _forged_fields(namespace: str) -> list[Json]:
    chain = orjson.Fragment('{"f:a":' * 300 + "{}" + "}" * 300)
    entry: Json = {"manager": "kueue", "operation": "Update", "apiVersion": "sparkoperator.k8s.io/v1beta2"}
    entry |= {"fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {f"f:{number}": chain for number in range(500)}}}
    job = application(NAME, namespace)
    job["metadata"]["managedFields"] = [entry]
    return [job]


def _pod(namespace: str) -> list[Json]:
    """Labelled for as many of the operator's watches as one pod can be."""
    pod_labels = dict.fromkeys((labels.APP_NAME, labels.CONNECT_NAME, labels.CLUSTER_NAME), NAME)
    pod_labels |= {labels.LAUNCHED_BY: "true", labels.SPARK_ROLE: "driver"}
    spec = {
        "containers": [{"name": "spark", "image": IMAGE}],
        # Each takes two bytes in etcd.
        "volumes": [{"name": "a", "projected": {"sources": _repeated("{}", _BYTES * 3 // 2)}}],
    }
    metadata = {"name": NAME, "namespace": namespace, "labels": pod_labels}
    return [spark_connect(NAME, namespace), {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}]


def _config_map(namespace: str) -> list[Json]:
    metadata = {"name": NAME, "namespace": namespace, "labels": {labels.CLUSTER_NAME: NAME, labels.CONNECT_NAME: NAME}}
    # The server sends each of these characters as six.
    data = {f"{number:x}": "<" * 10 for number in range(65_000)}
    return [
        application(NAME, namespace, restartOnConfigChange=True, sparkConfigMap=NAME, suspend=True),
        spark_cluster(NAME, namespace),
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data},
    ]


def _with_bulk(parent: Json, place: Json) -> list[Json]:
    place |= holding(_lists(30))
    return [parent]


def _schedule(namespace: str) -> list[Json]:
    schedule = scheduled(NAME, namespace, "@yearly")
    return _with_bulk(schedule, schedule["spec"]["template"]["executor"])


def _cluster(namespace: str) -> list[Json]:
    cluster = spark_cluster(NAME, namespace, master={})
    return _with_bulk(cluster, cluster["spec"]["master"])


def _connect(namespace: str) -> list[Json]:
    server = spark_connect(NAME, namespace)
    return _with_bulk(server, server["spec"]["executor"])


def _many_groups(namespace: str) -> list[Json]:
    """What the groups share is copied into each one's Deployment."""
    refs = {f"spark.secret{number}": {"name": "a", "key": "b"} for number in range(45)}
    groups = [group(f"g{number}") for number in range(100)]
    shared = {"labels": {f"label{number}": "v" * 60 for number in range(150)}}
    return [spark_cluster(NAME, namespace, metadata=shared, workerGroups=groups, sparkConfSecretRefs=refs)]


_VARIABLES = [{"name": f"V{number}", "value": "v" * 100} for number in range(_NEARLY // 3)]
_LONG_PATHS = {"k" * 20: {f"{number}": 1 for number in range(_NEARLY)}}

GIANTS = {
    "a job of 300,000 values, 200 deep": Giant(
        lambda namespace: [job_holding(NAME, namespace, nested(200, [0] * 300_000))], REFUSED
    ),
    "a job of tiny lists": _bulky_job(_lists(30)),
    "a job of tiny mappings": _bulky_job(_repeated('{"":' * 30 + "0" + "}" * 30)),
    "a job nested 300 deep": _bulky_job(_repeated("[" * 300 + "]" * 300, 700)),
    "a job nested 9,000 deep": _bulky_job(_lists(9000)),
    "a job of one string": _job(REFUSED, arguments=["x" * _BYTES]),
    "a job of labels": _job(REFUSED, metadata={"labels": {f"{number:x}": "" for number in range(120_000)}}),
    "a job of managedFields": Giant(_forged_fields, SUBMITTED),
    "a job of annotations": _job(SUBMITTED, metadata={"annotations": {"a": "[" * 250_000}}),
    "a job of attempts": _job(SUSPENDED, {"attempts": _repeated("{}", 400_000)}, suspend=True),
    "a job of records": _job(SUBMITTED, _records(39_000)),
    "a job of records, just within": _job(SUBMITTED, _records(STATUS.mappings - 1)),
    "a job with a deep status": _job(
        SUSPENDED, {"kueue": {"tolerations": {"driver": [{"a": nested(240)}]}}}, suspend=True
    ),
    "a job of JSON in a string, just within": _job(SUBMITTED, sparkConf={"spark.a": "[" * 490_000}),
    "a job of deep values, just within": _bulky_job(nested(35, [0] * _NEARLY), SUBMITTED),
    "a job of variables, just within": _job(SUBMITTED, driver={"env": _VARIABLES}),
    "a job of commas, just within": _job(REFUSED, imagePullSecrets=["a," * 240_000]),
    "a job of mistakes, just within": _job(REFUSED, driver={"template": {"spec": {"containers": [{}] * _NEARLY}}}),
    "a job of long paths in a queue, just within": _job(
        SUSPENDED, metadata={"labels": {labels.KUEUE_QUEUE: "a"}}, executor=holding(_LONG_PATHS), suspend=True
    ),
    "a schedule of tiny lists": Giant(_schedule, REFUSED),
    "a cluster of tiny lists": Giant(_cluster, REFUSED),
    "a cluster of 100 groups, just within": Giant(_many_groups, SEEN),
    "a Connect server of tiny lists": Giant(_connect, REFUSED),
    "a pod of tiny mappings": Giant(_pod, SEEN),
    "a ConfigMap of escaped text": Giant(_config_map, SUSPENDED),
}

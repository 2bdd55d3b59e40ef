"""How Kubeflow's real webhook and CRD respell a job."""

from tests.interop import kubeflow
from tests.support.moving_in import OPERATOR, RELEASE
from tests.support.objects import application
from tests.support.recordings import record
from tests.support.rendering import run_tool

QUANTITIES = ["1024Mi", "1.5Gi", "0.5Ki", "1.1Ki", "1000Ki", "1000M", "0.5", "1500m", "12e2", "1e3", "0Gi", 2000, 2048]


def careless_spec():
    """Valid, but in few places as Go would write it."""
    limit = {"resource": "limits.memory"}
    container = {
        "name": "shipper",
        "image": "registry.example.com/shipper",
        "args": [],
        "tty": False,
        "ports": [{"containerPort": 80, "hostPort": 0}],
        "env": [
            {"name": "EMPTY", "value": ""},
            {"name": "BYTES", "valueFrom": {"resourceFieldRef": limit}},
            {"name": "MEBIBYTES", "valueFrom": {"resourceFieldRef": limit | {"divisor": "1024Ki"}}},
        ],
        "resources": {"limits": {"cpu": 1, "memory": "2048Mi"}},
        "readinessProbe": {"grpc": {"port": 80}, "initialDelaySeconds": 0},
        "volumeMounts": [{"name": "size-0", "mountPath": "/scratch", "readOnly": False}],
    }
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1024Mi"}}}
    downward = {"path": "limit", "resourceFieldRef": limit | {"containerName": "shipper"}}
    volumes = [
        *({"name": f"size-{index}", "emptyDir": {"sizeLimit": size}} for index, size in enumerate(QUANTITIES)),
        {"name": "claim", "ephemeral": {"volumeClaimTemplate": {"spec": claim}}},
        {"name": "limits", "downwardAPI": {"items": [downward]}},
        {"name": "azure", "azureDisk": {"diskName": "a", "diskURI": "a"}},
        {"name": "iscsi", "iscsi": {"targetPortal": "a", "iqn": "a", "lun": 1}},
        {"name": "rbd", "rbd": {"monitors": ["a"], "image": "a"}},
        {"name": "scale-io", "scaleIO": {"gateway": "a", "system": "a", "secretRef": {"name": "a"}}},
    ]
    spec = {
        "mode": None,
        "volumes": volumes,
        "restartPolicy": {"type": "Always"},
        "dynamicAllocation": {"enabled": True},
        "batchSchedulerOptions": {"resources": {"cpu": 2, "memory": "4096Mi"}},
        "driver": {"sidecars": [container], "initContainers": [{"name": "a", "image": "registry.example.com/a"}]},
        "executor": {"template": {"spec": {"containers": [{"name": "a"}], "overhead": {"cpu": "0.25"}}}},
    }
    return application("careless", "default", **spec)


def test_what_it_stores_is_as_recorded(old):
    run_tool("helm4", "install", RELEASE, kubeflow.chart(), "-n", OPERATOR, kubeconfig=old.cluster.kubeconfig)
    old.wait_for_kubeflow("default")
    written = careless_spec()
    stored = old.cluster.client.create(written, query={"dryRun": "All"})
    record("kubeflow-webhook", kubeflow.versions(), written=written["spec"], stored=stored["spec"])

"""The real Kueue beside a control plane, with its Spark integration and both of its Spark webhooks."""

import base64
import json
import os
import socket
import time
from contextlib import contextmanager

import yaml

from sparkwright.sandbox.install import install_crds
from sparkwright.sandbox.process import LOOPBACK, free_port, scratch_directory
from tests.interop.programs import program, running, source
from tests.support.kueue import FLAVOR_LABELS, FLAVOR_TOLERATION, WORKLOAD_API, sync
from tests.support.objects import condition_of
from tests.support.waiting import eventually

_GATES = {"SparkApplicationIntegration": True, "VisibilityOnDemand": False}
_PRIORITIES = {"low": 1, "high": 100}

# Kueue wants a certificate at a fixed path, even with its metrics off. So it gets an /etc that only it can see.
_CERTIFICATES = "/etc/kueue/metrics/certs"
_WITH_CERTIFICATES = (
    *("unshare", "--map-root-user", "--mount", "sh", "-ec"),
    f'mount -t tmpfs etc /etc; mkdir -p {_CERTIFICATES}; cp tls.crt tls.key {_CERTIFICATES}; exec "$0" "$@"',
)


class Kueue:
    def __init__(self, cluster, process):
        self._cluster, self._client = cluster, cluster.client
        self._process = process

    def add_queue(self, name, namespace):
        """A queue with room for one job of `tests.support.kueue.queued_job`, where a higher priority preempts."""
        quotas = [{"name": "cpu", "nominalQuota": 2}, {"name": "memory", "nominalQuota": "2Gi"}]
        group = {"coveredResources": ["cpu", "memory"], "flavors": [{"name": "batch", "resources": quotas}]}
        spec = {
            "namespaceSelector": {},
            "resourceGroups": [group],
            "preemption": {"withinClusterQueue": "LowerPriority"},
        }
        self._client.create(_object("ClusterQueue", {"name": name}, spec=spec))
        queue = self._client.create(
            _object("LocalQueue", {"name": name, "namespace": namespace}, spec={"clusterQueue": name})
        )
        self._cluster.wait_for(queue, lambda live: condition_of(live, "Active").get("status") == "True")

    def workload(self, jobs, condition, status="True"):
        """The job's Workload, once it has that condition."""

        def find():
            of_the_job = f"kueue.x-k8s.io/job-uid={jobs.get()['metadata']['uid']}"
            found = self._client.list(f"{WORKLOAD_API}/Workload", jobs.namespace, labels=of_the_job)[0]
            assert condition_of(found, condition).get("status") == status, found.get("status")
            return found

        return eventually(find, f"the Workload of {jobs.name}")

    def failure_sections(self, lines):
        return [("kueue", self._process.last_lines(lines)), *self._cluster.failure_sections(lines)]


@contextmanager
def running_kueue(cluster):
    client, components, port = cluster.client, source("kueue") / "config/components", free_port()
    install_crds(client, [yaml.safe_load(path.read_text()) for path in (components / "crd/bases").glob("*.yaml")])
    config = {
        "apiVersion": "config.kueue.x-k8s.io/v1beta2",
        "kind": "Configuration",
        "health": {"healthProbeBindAddress": f"{LOOPBACK}:{free_port()}"},
        "metrics": {"bindAddress": "0"},
        "webhook": {"host": LOOPBACK, "port": port, "certDir": _CERTIFICATES},
        "internalCertManagement": {"enable": False},
        "leaderElection": {"leaderElect": False},
        "integrations": {"frameworks": ["sparkoperator.k8s.io/sparkapplication"]},
        "featureGates": _GATES,
    }
    with scratch_directory() as directory:
        (directory / "config.json").write_text(json.dumps(config))
        # The API server's own certificate, which is for loopback.
        (directory / "tls.crt").symlink_to(cluster.files.certificate)
        (directory / "tls.key").symlink_to(cluster.files.key)
        command = [*_WITH_CERTIFICATES, program("kueue"), "--config=config.json"]
        with running(
            "kueue", command, directory, {"KUBECONFIG": str(cluster.kubeconfig), "PATH": os.defpath}
        ) as process:
            process.wait_until(lambda: _is_listening(port))
            _register_webhooks(cluster, components, port)
            flavor = {"nodeLabels": FLAVOR_LABELS, "tolerations": [FLAVOR_TOLERATION]}
            client.create(_object("ResourceFlavor", {"name": "batch"}, spec=flavor))
            for name, value in _PRIORITIES.items():
                client.create(_object("WorkloadPriorityClass", {"name": name}, value=value))
            yield Kueue(cluster, process)


def rival_of(job, suffix="rival", **spec):
    """Another job in the same queue."""
    rival = job.named(suffix)
    sync(rival, job.name, **spec)
    return rival


def finish(job, driver):
    # Kueue's writes are told apart by their time, in whole seconds. No real job ends in the second of its admission.
    time.sleep(1)
    job.kubelet.succeed(driver)
    return job.state("COMPLETED")


def _register_webhooks(cluster, components, port):
    """Those for Spark's kind and for Kueue's own, by URL, since there is no Service."""
    authority = base64.b64encode(cluster.files.certificate.read_bytes()).decode()
    for configuration in yaml.safe_load_all((components / "webhook/manifests.yaml").read_text()):
        groups = (["sparkoperator.k8s.io"], ["kueue.x-k8s.io"])
        hooks = [hook for hook in configuration["webhooks"] if hook["rules"][0]["apiGroups"] in groups]
        for hook in hooks:
            url = f"https://{LOOPBACK}:{port}{hook['clientConfig']['service']['path']}"
            hook["clientConfig"] = {"url": url, "caBundle": authority}
        cluster.client.create(configuration | {"webhooks": hooks})


def _object(kind, metadata, **fields):
    return {"apiVersion": WORKLOAD_API, "kind": kind, "metadata": metadata, **fields}


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0

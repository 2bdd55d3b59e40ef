"""Flux's source, kustomize and helm controllers, as processes on loopback.

with running_flux(cluster) as flux, git_remote() as repository:
    revision = repository.commit()
    flux.add_repository(repository)
    jobs = flux.add_kustomization("jobs", "jobs")      # or: flux.apply(what `sparkwright gitops flux` printed)
    flux.wait_until_ready(jobs, revision)
    flux.wait_until_ready(jobs, flux.push(repository))  # after an edit
"""

from contextlib import ExitStack, contextmanager

import yaml

from sparkwright.sandbox.install import ensure_namespace, install_crds
from sparkwright.sandbox.process import LOOPBACK, free_port, scratch_directory
from sparkwright.sandbox.sidecar import read_local
from tests.interop.programs import program, running, source, version
from tests.support.objects import condition_of, merged, unique_name

CONTROLLERS = ("source-controller", "kustomize-controller", "helm-controller")
NAMESPACE = "flux-system"
# Without this gate, a commit or a request waits until the health check under way has passed or timed out.
CANCEL_HEALTH_CHECKS = "CancelHealthCheckOnNewRevision"
GIT_REPOSITORY = "source.toolkit.fluxcd.io/v1/GitRepository"
KUSTOMIZATION = "kustomize.toolkit.fluxcd.io/v1/Kustomization"
HELM_RELEASE = "helm.toolkit.fluxcd.io/v2/HelmRelease"
TIMEOUT = 300
# For a health check that is meant to time out. A Kustomization waits 30 s at the least. Flux polls every 5 s, and
# when the time runs out during a poll, helm-controller reports its rate limiter in place of the verdicts.
SHORT_TIMEOUT = "34s"


def versions():
    return {name: version(name) for name in CONTROLLERS}


class Flux:
    def __init__(self, cluster, processes):
        self._cluster = cluster
        self._client = cluster.client
        self._processes = processes

    def apply(self, objects):
        """Returns them as stored, by `Kind/name`."""
        return {f"{obj['kind']}/{obj['metadata']['name']}": self._client.apply(obj) for obj in objects}

    def add_repository(self, repository, name=NAMESPACE):
        """By default under the name that `flux bootstrap` gives it."""
        return self._add(GIT_REPOSITORY, name, {"url": repository.url, "ref": {"branch": "main"}})

    def add_kustomization(self, name, path, *, repository=NAMESPACE, **spec):
        """It prunes, and checks no health unless `spec` says so."""
        source_ref = {"kind": "GitRepository", "name": repository}
        return self._add(KUSTOMIZATION, name, merged({"sourceRef": source_ref, "path": path, "prune": True}, spec))

    def push(self, repository, message="Change"):
        """Commit, and have Flux fetch that at once. Returns the commit's hash."""
        revision = repository.commit(message)
        for each in self._client.list(GIT_REPOSITORY):
            if each["spec"]["url"] == repository.url:
                self.reconcile(each)
        return revision

    def reconcile(self, obj, *, force=False, wait=True):
        """As `flux reconcile`. Returns the object once that is over, however it went. `force` upgrades a release."""
        token = unique_name()
        keys = ("requestedAt", "forceAt") if force else ("requestedAt",)
        asked = self._client.patch(
            obj, {"metadata": {"annotations": {f"reconcile.fluxcd.io/{k}": token for k in keys}}}
        )

        def is_over(live):
            # The token and the conditions come in separate writes.
            is_busy = condition_of(live, "Reconciling").get("reason") == "Progressing"
            is_held_back = condition_of(live, "Ready").get("reason") == "DependencyNotReady"
            return live["status"]["lastHandledReconcileAt"] == token and (is_held_back or not is_busy)

        return self.wait_for(obj, is_over) if wait else asked

    def wait_until_ready(self, obj, revision=None):
        """Until a Kustomization or a HelmRelease is Ready; with `revision`, at that commit."""
        return self.wait_for(obj, lambda live: is_ready(live, revision))

    def wait_for(self, obj, check):
        def holds(live):
            for process in self._processes:
                if not process.running:
                    raise RuntimeError(f"{process.name} has ended:\n{process.last_lines()}")
            return check(live)

        return self._cluster.wait_for(obj, holds, timeout=TIMEOUT)

    def failure_sections(self, lines):
        return [(f"log of {process.name}", process.last_lines(lines)) for process in self._processes]

    def _add(self, kind, name, spec):
        api_version, _, kind = kind.rpartition("/")
        metadata = {"name": name, "namespace": NAMESPACE}
        return self._client.apply(
            {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {"interval": "10m", **spec}}
        )


def is_ready(obj, revision=None):
    ready, status = condition_of(obj, "Ready"), obj["status"]
    if (ready.get("status"), ready.get("observedGeneration")) != ("True", obj["metadata"]["generation"]):
        return False
    # A chart's version ends in the first twelve digits of its commit.
    applied = status["history"][0]["chartVersion"] if obj["kind"] == "HelmRelease" else status["lastAppliedRevision"]
    return revision is None or revision[:12] in applied


@contextmanager
def running_flux(cluster, *, controllers=CONTROLLERS, feature_gates=()):
    """With Flux's defaults, but for more workers and a shorter wait for a dependency."""
    files = [file for name in CONTROLLERS for file in (source(name) / "config/crd/bases").glob("*.yaml")]
    install_crds(cluster.client, [yaml.load(file.read_text(), yaml.CSafeLoader) for file in files])
    ensure_namespace(cluster.client, NAMESPACE)
    with ExitStack() as stack:
        directory = stack.enter_context(scratch_directory())
        env = {"KUBECONFIG": str(cluster.kubeconfig), "RUNTIME_NAMESPACE": NAMESPACE, "TMPDIR": str(directory)}
        probes = {}
        for name in controllers:
            health = f"{LOOPBACK}:{free_port()}"
            # Address 0 turns the metrics server off, and pprof with it.
            command = [program(name), f"--health-addr={health}", "--metrics-addr=0", "--log-encoding=console"]
            command += ["--concurrent=32", "--requeue-dependency=2s"]
            if name == "source-controller":
                storage = f"{LOOPBACK}:{free_port()}"
                (directory / "artifacts").mkdir()
                command += [f"--storage-addr={storage}", f"--storage-adv-addr={storage}"]
                command += [f"--storage-path={directory / 'artifacts'}"]
            else:
                command += [f"--feature-gates={gate}=true" for gate in feature_gates]
            probes[stack.enter_context(running(name, command, directory, env))] = f"http://{health}/readyz"
        for process, url in probes.items():
            process.wait_until(lambda url=url: read_local(url) is not None)
        yield Flux(cluster, list(probes))

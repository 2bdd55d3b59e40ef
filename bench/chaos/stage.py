"""Two API servers on one etcd. The operator's is restarted; the other serves the rest, and stops only for a restore."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from sparkwright.sandbox.control_plane import ControlPlane
from sparkwright.sandbox.install import install
from sparkwright.sandbox.process import scratch_directory
from sparkwright.sandbox.sidecar import reconciler_deployment
from tests.support.cluster import LocalCluster, local_cluster
from tests.support.etcd import Etcd
from tests.support.operator import Replica, render
from tests.support.proxy import FaultProxy

NAMESPACE = "jobs"
LEASE_SECONDS = 4
# Scaled down with the Lease. On a busy machine, a new leader's rush at a backlog would cost it so short a Lease.
_WORKERS = 8
_RELEASE, _OPERATOR_NAMESPACE = "sparkwright", "spark-operator"


@dataclass
class Stage:
    steady: LocalCluster
    shaky: ControlPlane
    proxy: FaultProxy
    replicas: list[Replica]

    @property
    def etcd(self) -> Etcd:
        return Etcd(self.steady.plane)

    def leader(self) -> Replica | None:
        lease = self.steady.client.find("Lease", _RELEASE, _OPERATOR_NAMESPACE)
        holder = lease and lease["spec"].get("holderIdentity")
        return next((replica for replica in self.replicas if replica.name == holder), None)


@contextmanager
def set_stage() -> Iterator[Stage]:
    with ExitStack() as stack:
        steady = stack.enter_context(local_cluster())
        directory = stack.enter_context(scratch_directory())
        shaky = ControlPlane(directory)
        stack.callback(shaky.stop)
        (directory / "etcd:1").symlink_to(steady.files.directory / "etcd:1")
        # The key also signs the ServiceAccounts' tokens, which both servers must accept.
        for file in (steady.files.certificate, steady.files.key):
            shutil.copy(file, directory)
        shaky.start_api_server()
        proxy = stack.enter_context(closing(FaultProxy(shaky.client.server, shaky.files)))

        rendered = render({"sparkJobNamespaces": [NAMESPACE], "replicas": 2}, directory, _RELEASE, _OPERATOR_NAMESPACE)
        deployment = reconciler_deployment(install(steady.client, rendered, _OPERATOR_NAMESPACE))
        replicas = [
            Replica(
                steady.client,
                deployment,
                directory,
                authority=shaky.files.certificate,
                replica=number,
                server=proxy.url,
                extra_args=[f"--lease-duration={LEASE_SECONDS}", f"--workers={_WORKERS}"],
            )
            for number in range(2)
        ]
        for replica in replicas:
            stack.callback(replica.kill)
            replica.start()
        yield Stage(steady, shaky, proxy, replicas)

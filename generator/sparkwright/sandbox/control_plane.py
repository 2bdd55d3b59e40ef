"""etcd, kube-apiserver and kube-controller-manager, as ordinary processes of this user. There are no nodes."""

import http.client
import json
import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.sandbox.process import LOOPBACK, Process, free_port, scratch_directory
from sparkwright.sandbox.toolchain import tool

# Socket files in the private directory, since etcd asks for no credentials. It insists on names of the form host:port.
ETCD_SOCKET = "etcd:1"
_ETCD_CLIENTS = f"unix://{ETCD_SOCKET}"
_ETCD_PEERS = "unix://etcd:2"

_CONTROLLERS = (
    "clusterrole-aggregation-controller",
    "deployment-controller",
    "garbage-collector-controller",
    "namespace-controller",
    "persistentvolumeclaim-protection-controller",
    "replicaset-controller",
    "resourcequota-controller",
    "serviceaccount-controller",
    "statefulset-controller",
)


class PlaneFiles:
    """All that another process needs to use a control plane."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.kubeconfig = directory / "kubeconfig"
        # The API server makes these on its first start. The certificate is followed by its authority's.
        self.certificate, self.key = directory / "apiserver.crt", directory / "apiserver.key"


class ControlPlane:
    def __init__(self, directory: Path, api_server_flags: Sequence[str] = ()) -> None:
        self.files = PlaneFiles(directory)
        self._port = free_port()
        self._api_server_flags = api_server_flags
        self._processes: dict[str, Process] = {}

        self.admin_token = token = secrets.token_hex(16)
        (directory / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        server = f"https://{LOOPBACK}:{self._port}"
        write_kubeconfig(self.files.kubeconfig, server=server, authority=self.files.certificate, token=token)

    @cached_property
    def client(self) -> Client:
        """Only once the API server has started."""
        return Client.connect(self.files.kubeconfig)

    def start_etcd(self) -> None:
        self._start(
            "etcd",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            f"--quota-backend-bytes={8 * 2**30}",  # The history of tens of thousands of pods nears the default, 2 GiB.
            f"--listen-client-urls={_ETCD_CLIENTS}",
            f"--advertise-client-urls={_ETCD_CLIENTS}",
            f"--listen-peer-urls={_ETCD_PEERS}",
            f"--initial-advertise-peer-urls={_ETCD_PEERS}",
            f"--initial-cluster=default={_ETCD_PEERS}",
        ).wait_until((self.files.directory / ETCD_SOCKET).exists)

    def start_api_server(self) -> None:
        """After a stop, it comes back at the same address with the same data."""
        self._start(
            "kube-apiserver",
            f"--etcd-servers={_ETCD_CLIENTS}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={self._port}",
            "--endpoint-reconciler-type=none",  # Endpoints may not hold a loopback address.
            f"--cert-dir={self.files.directory}",
            "--token-auth-file=tokens.csv",
            "--anonymous-auth=false",
            "--authorization-mode=RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--allow-privileged",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={self.files.key}",
            f"--service-account-signing-key-file={self.files.key}",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--feature-gates=WatchList=false",  # Needs a newer etcd than conda-forge has.
            *self._api_server_flags,
        ).wait_until(self._api_server_is_ready)

    @property
    def api_server_pid(self) -> int:
        return self._processes["kube-apiserver"].pid

    def stop_api_server(self) -> None:
        self._processes.pop("kube-apiserver").kill()

    def start_controllers(self) -> None:
        """Best called once the CRDs are in: the garbage collector looks for new kinds only every 30 seconds."""
        self._start(
            "kube-controller-manager",
            f"--kubeconfig={self.files.kubeconfig}",
            f"--controllers={','.join(_CONTROLLERS)}",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=500",
            "--kube-api-burst=1000",
        ).wait_until(lambda: self.client.find("ServiceAccount", "default", "default"))

    def stop(self) -> None:
        # Nothing here is worth a graceful shutdown, which takes the API server many seconds.
        while self._processes:
            self._processes.popitem()[1].kill()

    def _start(self, name: str, *flags: str) -> Process:
        # An empty environment: etcd takes settings from ETCD_*, and proxy variables would misroute loopback.
        self._processes[name] = Process(name, [tool(name), *flags], self.files.directory / f"{name}.log", env={})
        return self._processes[name]

    def _api_server_is_ready(self) -> bool:
        with suppress(ApiError, Unreachable):
            # The key is written after the certificate, which the client needs whole.
            return self.files.key.exists() and b"".join(self.client.lines("/readyz")) == b"ok"
        return False


@contextmanager
def control_plane(*, api_server_flags: Sequence[str] = ()) -> Iterator[ControlPlane]:
    """A ready API server."""
    with scratch_directory() as directory:
        plane = ControlPlane(directory, api_server_flags)
        try:
            plane.start_etcd()
            plane.start_api_server()
            yield plane
        finally:
            plane.stop()


@contextmanager
def etcd_gateway(directory: Path) -> Iterator[http.client.HTTPConnection]:
    """The JSON gateway of the etcd of the control plane in `directory`."""
    with closing(http.client.HTTPConnection("etcd")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(directory / ETCD_SOCKET))
        yield connection


def write_kubeconfig(path: Path, *, server: str, authority: Path, token: str, namespace: str = "default") -> Path:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "sandbox",
        "clusters": [{"name": "sandbox", "cluster": {"server": server, "certificate-authority": str(authority)}}],
        "users": [{"name": "sandbox", "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox", "namespace": namespace}}],
    }
    path.touch(mode=0o600)
    path.write_text(json.dumps(config, indent=2))
    return path

"""Pinned programs, fetched from conda-forge on first use and kept in the cache."""

import asyncio
import os
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sparkwright.errors import InputError
from sparkwright.sandbox.cache import cache_root, cached_directory

KUBERNETES_VERSION = os.environ.get("SPARKWRIGHT_KUBERNETES_VERSION") or "1.34.3"


@dataclass(frozen=True)
class Tool:
    package: str
    version: str
    program: str
    """Where the package puts it."""


TOOLS = {
    "actionlint": Tool("actionlint", "1.7.12", "bin/actionlint"),
    "coredns": Tool("coredns", "1.8.4", "bin/coredns"),
    "etcd": Tool("etcd", "3.4.16", "bin/etcd"),
    "flux": Tool("flux", "2.8.8", "bin/flux"),
    "helm3": Tool("kubernetes-helm", "3.19.0", "bin/helm"),
    "helm4": Tool("kubernetes-helm", "4.2.0", "bin/helm"),
    "java": Tool("openjdk", "17.0.18", "lib/jvm/bin/java"),
    "kube-apiserver": Tool("kubernetes-server", KUBERNETES_VERSION, "bin/kube-apiserver"),
    "kube-controller-manager": Tool("kubernetes-server", KUBERNETES_VERSION, "bin/kube-controller-manager"),
    "kubectl": Tool("kubernetes-client", KUBERNETES_VERSION, "bin/kubectl"),
    "kubelet": Tool("kubernetes-node", KUBERNETES_VERSION, "bin/kubelet"),
    "kustomize": Tool("kustomize", "5.8.1", "bin/kustomize"),
    "nss_wrapper": Tool("nss_wrapper", "1.1.16", "lib/libnss_wrapper.so"),
    "prometheus": Tool("prometheus", "2.34.0", "bin/prometheus"),
    "redis": Tool("redis-server", "8.6.2", "bin/redis-server"),
    "seaweedfs": Tool("seaweedfs", "4.18", "bin/weed"),
}


def tool(name: str) -> Path:
    """The path of a program in `TOOLS`, fetched if this is its first use."""
    wanted = TOOLS[name]
    try:
        prefix = cached_directory(f"tools/{wanted.package}-{wanted.version}", lambda into: _fetch(wanted, into))
    except OSError as error:
        raise InputError(
            f"cannot keep {name} in {cache_root()}: {error.strerror}; set SPARKWRIGHT_CACHE to a writable directory"
        ) from error
    return prefix / wanted.program


def _fetch(wanted: Tool, prefix: Path) -> None:
    channel = os.environ.get("SPARKWRIGHT_CONDA_CHANNEL") or "conda-forge"
    print(f"Fetching {wanted.package} {wanted.version} from {channel} (first use only)", file=sys.stderr, flush=True)
    try:
        _run(_install(wanted, channel, prefix))
    except Exception as error:  # rattler's errors share no base class.
        reason = " ".join(str(error).split())
        raise InputError(
            f"cannot fetch {wanted.package} {wanted.version} from {channel}: {reason}; "
            "check the network, or set SPARKWRIGHT_CONDA_CHANNEL to a mirror"
        ) from error


def _run(work: Coroutine[None, None, None]) -> None:
    """A caller that runs an event loop needs a thread for it. Others do without, so that Ctrl-C ends it at once."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(work)
    else:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, work).result()


async def _install(wanted: Tool, channel: str, prefix: Path) -> None:
    import rattler  # Slow to load, and needed only on first use.

    downloads = cache_root() / "downloads"
    records = await rattler.solve(
        [channel],
        [f"{wanted.package}=={wanted.version}"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())
    # rattler's thread wakes this one while it is itself still inside Python. If the interpreter exits before that
    # thread has left, the process crashes; and rattler offers no way to join it.
    await asyncio.sleep(0.2)

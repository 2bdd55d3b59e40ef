"""A cluster whose pods really run, with the operator installed by Helm."""

import json
import os
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sparkwright.live.client import ApiError
from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.kinds import KINDS
from tests.support.cluster import Cluster
from tests.support.commands import CHECKOUT, run
from tests.support.node import IMAGES, node
from tests.support.objects import application, merged, state_of
from tests.support.waiting import eventually

CHART = CHECKOUT / "charts/sparkwright"
OPERATOR_IMAGE = os.environ.get("E2E_OPERATOR_IMAGE", IMAGES["operator"])
SPARK_IMAGE = os.environ.get("E2E_SPARK_IMAGE", IMAGES["spark"])
SPARK_VERSION = "4.1.4"
PI_JAR = "local:///opt/spark/examples/jars/pi.jar"
_SMALL = {"cores": 1, "coreRequest": "100m", "memory": "512m"}


def real_application(name, namespace, *, metadata=None, **spec):
    """PySpark's Pi on the test image, small enough that several fit on two cores."""
    small = {"image": SPARK_IMAGE, "sparkVersion": SPARK_VERSION, "driver": _SMALL, "executor": _SMALL}
    return merged(application(name, namespace, metadata=metadata, **small), {"spec": spec})


class RealCluster(Cluster):
    timeout = 300

    def __init__(self, kubeconfig, release, operator_namespace, job_namespaces):
        super().__init__(Path(kubeconfig))
        self.release = release
        self.operator_namespace = operator_namespace
        self.job_namespaces = job_namespaces
        self.env = os.environ | {"KUBECONFIG": str(kubeconfig)}

    def helm(self, *arguments, **options):
        return run(tool("helm3"), "--namespace", self.operator_namespace, *arguments, env=self.env, **options)

    def kubectl(self, *arguments, **options):
        return run(tool("kubectl"), *arguments, env=self.env, **options)

    def upgrade(self, values=None):
        """`helm upgrade --install --wait`, with `values` over those that every test expects."""
        repository, _, tag = OPERATOR_IMAGE.rpartition(":")
        usual = {"sparkJobNamespaces": self.job_namespaces, "image": {"repository": repository, "tag": tag}}
        usual["controllers"] = [kind.controller for kind in KINDS]
        # An uninstall keeps the CRDs, so on a cluster that stays they belong to the release of an earlier run.
        options = ["--install", "--take-ownership", "--wait", f"--timeout={self.timeout}s", "--values=-"]
        self.helm("upgrade", self.release, CHART, *options, input=json.dumps(merged(usual, values or {})))

    def logs(self, pod):
        return "".join(self.client.logs(pod["metadata"]["name"], pod["metadata"]["namespace"]))

    def wait_for_log(self, pod, text, *, timeout=None):
        def holds():
            with suppress(ApiError):  # There is no log until the container starts.
                log = self.logs(pod)
                assert text in log, f"the log ends:\n{log[-2000:]}"
                return log

        return eventually(holds, f"{text!r} from {pod['metadata']['name']}", timeout=timeout or self.timeout)

    def wait_for_end(self, app, expected="COMPLETED"):
        """Like `wait_for_state`, but fails at once if it ends the other way."""
        ended = self.wait_for_state(app, "COMPLETED", "FAILED")
        assert state_of(ended) == expected, json.dumps(ended["status"], indent=2)
        return ended

    def clear(self, namespace):
        """Give the CPU back to the next test."""
        for kind in (*(kind.name for kind in KINDS), "Pod"):
            for obj in self.client.list(kind, namespace):
                with suppress(ApiError):  # Its owner's deletion may have taken it.
                    self.client.delete(obj, grace_seconds=1 if kind == "Pod" else None)

    def failure_sections(self, lines):
        sections = []
        for namespace in (self.operator_namespace, *self.job_namespaces):
            sections.append((f"pods and events in {namespace}", self.kubectl("-n", namespace, "get", "pods,events")))
            for pod in self.client.list("Pod", namespace):
                with suppress(ApiError):
                    sections.append(
                        (f"log of {pod['metadata']['name']}", "\n".join(self.logs(pod).splitlines()[-lines:]))
                    )
        return sections


@contextmanager
def installed_cluster():
    """Yields the arguments of `RealCluster`."""
    with ExitStack() as stack:
        own_cluster = os.environ.get("E2E_KUBECONFIG")
        kubeconfig = str(Path(own_cluster).expanduser().absolute() if own_cluster else stack.enter_context(node()))
        cluster = Cluster(kubeconfig)
        if own_cluster:
            stack.callback(cluster.delete_new_namespaces)
        restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
        arguments = {
            "kubeconfig": kubeconfig,
            "release": "sparkwright",
            "operator_namespace": cluster.new_namespace("operator", restricted),
            "job_namespaces": [cluster.new_namespace("jobs-a"), cluster.new_namespace("jobs-b")],
        }
        real = RealCluster(**arguments)
        try:
            real.upgrade()
        except AssertionError as error:
            details = (f"--- {title}\n{text}" for title, text in real.failure_sections(40))
            raise AssertionError("\n".join([str(error), *details])) from None
        if own_cluster:
            stack.callback(real.helm, "uninstall", real.release)
        yield arguments

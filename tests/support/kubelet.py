"""The sandbox's kubelet, with the pod statuses that only tests need."""

from contextlib import suppress

from sparkwright.live.client import ApiError
from sparkwright.sandbox import kubelet as sandbox
from sparkwright.sandbox.kubelet import POD_IP, running, terminated, waiting
from sparkwright.sandbox.process import repeating

__all__ = ["NODE", "POD_IP", "Kubelet", "running", "terminated", "waiting"]

NODE = "test-node"


class Kubelet(sandbox.Kubelet):
    def __init__(self, client):
        super().__init__(client, NODE)

    def finish_main_container(self, pod, exit_code=0, *, message=None):
        """Spark's container has ended, while the pod's other containers keep it Running."""
        return self.report(pod, "Running", terminated(exit_code, message=message), others=running())

    def crash_loop(self, pod, exit_code=1, *, restarts=3):
        history = {"restartCount": restarts, "lastState": terminated(exit_code)}
        state = waiting("CrashLoopBackOff", "back-off 40s restarting failed container")
        return self.report(pod, "Running", state, others=running(), history=history)

    def fail_init(self, pod, exit_code=1, *, message=None):
        blocked = waiting("PodInitializing")
        return self.report(pod, "Failed", blocked, others=blocked, init=terminated(exit_code, message=message))

    def automatic(self, namespace, start=None, *, labels=""):
        """Meanwhile, call `start` (default: `run`) on each new ungated pod, and finish every deletion."""

        def step():
            for pod in self._client.list("Pod", namespace, labels=labels):
                # The pod may go or be replaced at any moment; the next round sees what is there then.
                with suppress(ApiError):
                    if pod["metadata"].get("deletionTimestamp"):
                        self.finish_deletion(pod)
                    elif not pod["spec"].get("schedulingGates") and not pod["status"].get("containerStatuses"):
                        (start or self.run)(pod)

        return repeating(step, 0.2)

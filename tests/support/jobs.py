"""Walking a SparkApplication through its life, on a control plane without nodes."""

from tests.support.objects import application, condition_of, state_of
from tests.support.waiting import eventually

GROUP = "sparkoperator.k8s.io"
RETRY_ONCE = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
ALWAYS = {"type": "Always", "onFailureRetryInterval": 1}
OTHER_IMAGE = "registry.example.com/spark:other"

# Garbage collection leaves alone whatever has an owner of a kind that it cannot look up.
UNCOLLECTED = {"apiVersion": "example.com/v1", "kind": "Anchor", "name": "anchor", "uid": "anchor"}


def uid_of(obj):
    return obj["metadata"]["uid"]


def submission_of(pod):
    return pod["metadata"]["labels"][f"{GROUP}/submission-id"]


def last_attempt(app):
    return app["status"]["attempts"][-1]


def is_observed(app):
    return app["status"]["observedGeneration"] == app["metadata"]["generation"]


class Jobs:
    """One application, by name. Each waiting method returns it as it then is."""

    def __init__(self, cluster, namespace, name):
        self.cluster, self.client = cluster, cluster.client
        self.namespace, self.name = namespace, name
        self._releases = cluster.releases
        self._stub = application(name, namespace)

    @property
    def kubelet(self):
        """A cluster with a real node has none to play."""
        return self.cluster.kubelet

    def named(self, suffix):
        return Jobs(self.cluster, self.namespace, f"{self.name}-{suffix}")

    def create(self, **spec):
        return self.client.create(application(self.name, self.namespace, **spec))

    def running(self, **spec):
        """Create it, and return its driver once the application is RUNNING."""
        self.create(**spec)
        return self.run_next()

    def run_next(self, after=None):
        driver = self.kubelet.run(self.driver(after))
        self.until(lambda app: state_of(app) == "RUNNING" and app["status"]["driverInfo"]["podUID"] == uid_of(driver))
        return driver

    def completed(self, **spec):
        driver = self.kubelet.succeed(self.running(**spec))
        self.state("COMPLETED")
        return driver

    def get(self):
        return self.cluster.refresh(self._stub)

    def edit(self, **spec):
        return self.client.patch(self._stub, {"spec": spec})

    def annotate(self, **annotations):
        marks = {f"{GROUP}/{key}": value for key, value in annotations.items()}
        return self.client.patch(self._stub, {"metadata": {"annotations": marks}})

    def write_status(self, **status):
        return self.client.replace(self.get() | {"status": status}, subresource="status")

    def driver(self, after=None):
        return self.cluster.wait_for_driver(self._stub, after=after)

    def until(self, check):
        return self.cluster.wait_for(self._stub, check)

    def state(self, *states):
        return self.until(lambda app: state_of(app) in states and is_observed(app))

    def waiting(self, reason):
        return self.until(lambda app: condition_of(app, "Waiting").get("reason") == reason)

    def observed(self):
        return self.until(is_observed)

    def terminating(self, pod):
        return self.cluster.wait_for(pod, lambda live: live["metadata"].get("deletionTimestamp"))

    def let_go(self, pod):
        """Wait until the operator deletes a running pod, then finish that as its kubelet would."""
        self.kubelet.finish_deletion(self.terminating(pod))

    def children(self, kind):
        return self.client.list(kind, self.namespace, labels=f"{GROUP}/app-name={self.name}")

    def trial_pods(self):
        return [pod for pod in self.children("Pod") if pod["metadata"]["labels"]["spark-role"] == "preflight"]

    def trial(self):
        """Wait for a preflight's two pods: the driver's, then the executor's."""
        return eventually(lambda: len(pods := self.trial_pods()) == 2 and pods)

    def find(self, kind, suffix):
        return self.client.find(kind, f"{self.name}-{suffix}", self.namespace)

    def releases(self):
        return self._releases.assert_at_most_once(self.namespace, self.name)

    def event(self, reason):
        return eventually(lambda: [e for e in self.cluster.events(self._stub) if e["reason"] == reason][-1], reason)

    def crash_looping(self):
        """Of one that exists, under ALWAYS: fail three drivers, and return the fourth, which runs."""
        driver = self.run_next()
        for _ in range(3):
            driver = self.run_next(after=self.kubelet.oom_kill(driver))
        return driver

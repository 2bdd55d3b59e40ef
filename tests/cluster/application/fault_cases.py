"""The paths of an application as scripts, so that one loop can take many through them at once.

A script is a generator. It yields a condition on its case, and goes on when that holds.
"""

from tests.support.jobs import OTHER_IMAGE, RETRY_ONCE, Jobs, is_observed, uid_of
from tests.support.objects import condition_of, is_released, state_of


class Case:
    """One application, with a fault at the `nth` write of its path."""

    def __init__(self, cluster, proxy, namespace, path, nth, fault):
        self.jobs = Jobs(cluster, namespace, f"{path.__name__.replace('_', '-')}-{nth or 0:02}")
        self.name = self.jobs.name
        self.app = self.pod = self.rule = None
        self.drivers, self.trial_pods = [], []
        self.ends_well = (nth or 0) % 2 == 0
        self._proxy, self._nth, self._fault = proxy, nth, fault
        self._writes_before = 0
        self._script = path(self)
        self._awaited = lambda: True

    @property
    def is_done(self):
        return self._awaited is None

    def advance(self, app, pods):
        self.app, self.pod = app, pods.get(f"{self.name}-driver")
        self.trial_pods = [pod for name, pod in pods.items() if name.startswith(f"{self.name}-trial-")]
        if not self.is_done and self._awaited():
            self._awaited = next(self._script, None)

    def arm(self):
        """The path under test begins here."""
        self._writes_before = len(self._all_writes())
        if self._fault:
            self.rule = self._proxy.inject(self._fault, nth=self._nth, about=self.name, where=_is_no_event)

    def writes(self):
        return self._all_writes()[self._writes_before :]

    def _all_writes(self):
        return self._proxy.writes(namespace=self.jobs.namespace, about=self.name, where=_is_no_event)

    def state(self, state):
        return lambda: self.app and state_of(self.app) == state and is_observed(self.app)

    def run_a_driver(self):
        yield lambda: self.pod and is_released(self.pod) and uid_of(self.pod) not in map(uid_of, self.drivers)
        self.drivers.append(self.pod)
        for volume in filter(lambda volume: "configMap" in volume, self.pod["spec"]["volumes"]):
            needed = self.jobs.client.get("ConfigMap", volume["configMap"]["name"], self.jobs.namespace)
            assert needed["metadata"]["ownerReferences"][0]["uid"] == uid_of(self.pod), self.name
        self.jobs.kubelet.run(self.pod)
        yield self.state("RUNNING")

    def stop_the_driver(self):
        yield lambda: condition_of(self.app, "Waiting").get("reason") == "PreviousDriverStopping"
        self.jobs.kubelet.finish_deletion(self.drivers[-1])

    def try_an_image(self, image):
        self.jobs.edit(image=image)
        yield lambda: [pod["spec"]["containers"][0]["image"] for pod in self.trial_pods] == [image, image]
        yield lambda: is_observed(self.app) and condition_of(self.app, "Ready")["reason"] == "PreflightRunning"

    def run_to_the_end(self):
        yield from self.run_a_driver()
        (self.jobs.kubelet.succeed if self.ends_well else self.jobs.kubelet.fail)(self.drivers[-1])
        yield self.state("COMPLETED" if self.ends_well else "FAILED")


def _is_no_event(request):
    return request.resource != "events"


def new(case):
    case.arm()
    case.jobs.create()
    yield from case.run_to_the_end()


def resumed(case):
    case.jobs.create()
    yield from case.run_a_driver()
    case.arm()
    case.jobs.edit(suspend=True)
    yield from case.stop_the_driver()
    yield case.state("SUSPENDED")
    case.jobs.edit(suspend=False)
    yield from case.run_to_the_end()


def retried(case):
    case.jobs.create(restartPolicy=RETRY_ONCE)
    yield from case.run_a_driver()
    case.arm()
    case.jobs.kubelet.fail(case.drivers[-1])
    yield from case.run_to_the_end()


def edited(case):
    case.jobs.create()
    yield from case.run_a_driver()
    case.arm()
    case.jobs.edit(image=OTHER_IMAGE)
    yield from case.stop_the_driver()
    yield from case.run_to_the_end()


def retried_free(case):
    rules = [{"causes": ["Evicted"], "action": "RetryFree", "limit": 1}]
    case.jobs.create(restartPolicy=RETRY_ONCE | {"onFailureRetries": 0, "rules": rules})
    yield from case.run_a_driver()
    case.arm()
    case.jobs.kubelet.evict(case.drivers[-1])
    yield from case.run_to_the_end()
    assert case.app["status"]["run"]["freeRetries"] == {"Evicted": 1}, case.name


def grown(case):
    policy = RETRY_ONCE | {"memoryGrowth": {"factor": 2, "limit": "8g"}}
    case.jobs.create(restartPolicy=policy, driver={"memory": "1g", "memoryOverhead": "1g"})
    yield from case.run_a_driver()
    case.arm()
    case.jobs.kubelet.oom_kill(case.drivers[-1])
    yield from case.run_to_the_end()
    sizes = [pod["spec"]["containers"][0]["resources"]["limits"]["memory"] for pod in case.drivers]
    assert sizes == ["2Gi", "3Gi"], case.name


def preflighted(case):
    case.jobs.create(updateStrategy={"preflight": True})
    yield from case.run_a_driver()
    case.arm()
    yield from case.try_an_image("registry.example.com/spark:tpyo")
    case.jobs.kubelet.wait(case.trial_pods[0], "ErrImagePull")
    yield lambda: condition_of(case.app, "Stalled").get("reason") == "PreflightFailed" and not case.trial_pods
    yield from case.try_an_image(OTHER_IMAGE)
    assert (uid_of(case.pod), case.pod["metadata"].get("deletionTimestamp")) == (uid_of(case.drivers[0]), None)
    for pod in case.trial_pods:
        case.jobs.kubelet.succeed(pod)
    yield from case.stop_the_driver()
    yield from case.run_to_the_end()


def rolled_back(case):
    case.jobs.create(updateStrategy={"rollbackWithinSeconds": 3600})
    yield from case.run_a_driver()
    case.jobs.edit(image=OTHER_IMAGE)
    yield from case.stop_the_driver()
    yield from case.run_a_driver()
    case.arm()
    case.jobs.kubelet.fail(case.drivers[-1])
    yield from case.run_to_the_end()
    first, second, third = (pod["spec"]["containers"][0]["image"] for pod in case.drivers)
    assert first == third != second, case.name
    assert condition_of(case.app, "Degraded")["reason"] == "RolledBack", case.name


WRITES = {new: 10, resumed: 14, retried: 14, edited: 14, retried_free: 14, grown: 14, preflighted: 28, rolled_back: 13}
"""The writes of each path when nothing goes wrong. A test holds these numbers to the truth."""

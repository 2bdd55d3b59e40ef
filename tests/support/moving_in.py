"""The steps of docs/moving-in.md, the jobs that go through them, and what must become of those jobs."""

import re

from sparkwright.sandbox.toolchain import tool
from tests.support.commands import CHECKOUT, run
from tests.support.gitops import shell_blocks, shell_environment
from tests.support.jobs import is_observed, uid_of
from tests.support.long_running import is_in, spark_connect, template
from tests.support.objects import JOB_ACCOUNT, application, state_of
from tests.support.schedules import scheduled

PAGE = CHECKOUT / "docs/moving-in.md"
RELEASE = OPERATOR = "spark-operator"
JOBS, SCHEDULES = "etl", "analytics"
OLD_VALUES = {"spark": {"jobNamespaces": [JOBS, SCHEDULES]}}
# The state in which Kubeflow's operator leaves each job.
STATES = {"stream": "RUNNING", "done": "COMPLETED", "failed": "FAILED", "retrying": "FAILING", "paused": "SUSPENDED"}
_PLURALS = ("sparkapplications", "scheduledsparkapplications", "sparkconnects")


def shell(cluster, directory, helm="helm4"):
    """A function that runs a script of the page in `directory`."""
    tools = directory.parent / f"{directory.name}-tools"
    tools.mkdir()
    (tools / "helm").symlink_to(tool(helm))
    (tools / "kubectl").symlink_to(tool("kubectl"))
    environment = shell_environment(tools) | {"KUBECONFIG": str(cluster.kubeconfig)}
    return lambda script: run("bash", "-euo", "pipefail", "-c", script, cwd=directory, env=environment)


class Steps:
    """One section's steps, each run in a shell of its own. `settings` replace the page's examples."""

    def __init__(self, heading, cluster, directory, *, helm="helm4", syncer=None, **settings):
        examples, *blocks = shell_blocks(PAGE, heading)
        self._settings = examples + "".join(f"{name}='{value}'\n" for name, value in settings.items())
        text = "".join(blocks)
        if helm == "helm3":
            text = text.replace(" --force-conflicts\n", "\n")
        found = re.findall(r"^# (\d)\. (?:(Argo CD|Flux):)?.*\n((?:[^#\n].*\n)+)", text, re.MULTILINE)
        self._left = [(int(number), script) for number, only_for, script in found if only_for in ("", syncer)]
        assert [number for number, _ in self._left] == [1, 2, 3, 4, 5, 6]

        self._shell = shell(cluster, directory, helm)

    def run_through(self, last):
        while self._left and self._left[0][0] <= last:
            self._shell(self._settings + self._left.pop(0)[1])


def manifests(retry_interval=3600):
    """By name. Kubeflow's webhook fills in and respells much of them."""
    limit = {"name": "LIMIT", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory"}}}
    shipper = {"name": "shipper", "image": "registry.example.com/shipper", "resources": {"requests": {"cpu": "0.5"}}}
    respelt = {
        "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1024Mi"}}],
        "driver": {
            "volumeMounts": [{"name": "scratch", "mountPath": "/scratch", "readOnly": False}],
            "env": [limit, {"name": "EMPTY", "value": ""}],
            "sidecars": [shipper],
        },
    }
    retry = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": retry_interval}
    server = template("spark-kubernetes-driver", resources={"limits": {"cpu": 1}}, env=[limit])
    objects = [
        application("stream", JOBS, **respelt),
        application("done", JOBS, **respelt),
        application("failed", JOBS),
        application("retrying", JOBS, restartPolicy=retry),
        application("paused", JOBS, suspend=True),
        scheduled("minutely", SCHEDULES, "* * * * *", concurrencyPolicy="Allow", successfulRunHistoryLimit=60),
        spark_connect("notebooks", JOBS, image="registry.example.com/spark:4.0.4", server={"template": server}),
    ]
    return {obj["metadata"]["name"]: obj for obj in objects}


def lasting_uids(client):
    """Of all that must be the same object afterwards."""
    objects = [client.get("CustomResourceDefinition", f"{plural}.sparkoperator.k8s.io") for plural in _PLURALS]
    for namespace in (JOBS, SCHEDULES):
        objects += [client.get(kind, JOB_ACCOUNT, namespace) for kind in ("ServiceAccount", "Role", "RoleBinding")]
    objects += [client.get("Pod", name, JOBS) for name in ("stream-driver", "done-driver", "notebooks-server")]
    objects += [client.get("Service", name, JOBS) for name in ("stream-ui-svc", "notebooks-server")]
    assert not any("deletionTimestamp" in obj["metadata"] for obj in objects)
    return {
        f"{obj['kind']} {obj['metadata'].get('namespace')}/{obj['metadata']['name']}": uid_of(obj) for obj in objects
    }


def see_jobs_carry_on(cluster, before, uids, sync):
    """`before` has the jobs as Kubeflow left them, by name. `sync` applies manifests, as their owner does."""
    client, kubelet = cluster.client, cluster.kubelet

    def assert_undisturbed():
        for name, state in STATES.items():
            app = cluster.wait_for(before[name], is_observed)
            assert (name, state_of(app), app["status"]["run"]["number"]) == (name, state, 1)
            for field in ("submissionID", "executionAttempts", "terminationTime"):
                assert app["status"].get(field) == before[name]["status"].get(field), (name, field)
        cluster.wait_for(before["stream"], _is_attached)
        cluster.wait_for(before["notebooks"], is_in("Ready"))
        assert lasting_uids(client) == uids

    assert_undisturbed()
    # With no webhook left, this undoes its spelling.
    sync(manifests())
    for name in ("stream", "done"):
        cluster.wait_for(before[name], lambda app: app["spec"]["volumes"] == manifests()["done"]["spec"]["volumes"])
    cluster.wait_for(before["notebooks"], lambda live: live["metadata"]["generation"] > 1)
    assert_undisturbed()

    first = client.get("Pod", "retrying-driver", JOBS)
    sync(manifests(retry_interval=1))
    kubelet.fail(kubelet.run(cluster.wait_for_driver(before["retrying"], after=first)))
    status = cluster.wait_for_state(before["retrying"], "FAILED")["status"]
    assert (status["executionAttempts"], status["run"]["failures"], status["run"]["number"]) == (2, 2, 1)

    kubelet.succeed(client.get("Pod", "stream-driver", JOBS))
    cluster.wait_for_state(before["stream"], "COMPLETED")
    assert not client.find("Service", "stream-ui-svc", JOBS)
    drivers = {name: len(cluster.releases.of(JOBS, name)) for name in STATES}
    assert drivers == {"stream": 1, "done": 1, "failed": 1, "retrying": 2, "paused": 0}


def _is_attached(app):
    return app["status"]["driverInfo"]["attachedGeneration"] == app["metadata"]["generation"]

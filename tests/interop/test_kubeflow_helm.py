"""The steps of docs/moving-in.md for a release that Helm installed."""

import json

import pytest

from tests.interop import kubeflow
from tests.interop.kubeflow_facts import release_facts, stored_facts
from tests.support.moving_in import OLD_VALUES, OPERATOR, RELEASE, Steps, manifests
from tests.support.recordings import record
from tests.support.rendering import HELMS, run_tool


@pytest.mark.parametrize("helm", HELMS)
def test_the_release_is_replaced_and_every_job_carries_on(old, helm, tmp_path):
    cluster, chart = old.cluster, kubeflow.chart()

    def apply(objects):
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects.values())})
        run_tool("kubectl", "apply", "-f", "-", stdin=text, kubeconfig=cluster.kubeconfig)

    install = ("install", RELEASE, chart, "-n", OPERATOR, "-f", "-")
    run_tool(helm, *install, stdin=json.dumps(OLD_VALUES), kubeconfig=cluster.kubeconfig)
    old.wait_for_kubeflow()
    apply(manifests())
    old.bring_jobs_to_their_states()
    facts = {"release": release_facts(cluster, chart), "objects": stored_facts(cluster, old.before.values())}
    record("kubeflow", kubeflow.versions(), **facts)

    old.follow(Steps("Replace a Kubeflow release", cluster, tmp_path, helm=helm, OLD_CHART=chart), apply)

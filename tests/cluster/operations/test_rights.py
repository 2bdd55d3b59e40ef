"""With every option on, the application controller needs each right that is rendered for it, and no other."""

from tests.support.faults import Before, Reject
from tests.support.jobs import OTHER_IMAGE, UNCOLLECTED, Jobs, uid_of
from tests.support.kueue import WORKLOAD_API, add_workload, play, sync
from tests.support.objects import open_crd
from tests.support.rights import assert_rights_are_exact
from tests.support.waiting import eventually

POD_GROUPS = {"volcano": ("scheduling.volcano.sh", "v1beta1"), "coscheduler": ("scheduling.x-k8s.io", "v1alpha1")}
EVERYTHING = {
    "controllers": ["application"],
    "sparkJobNamespaceSelector": "rights=all",
    "batchSchedulers": {"volcano": True, "kubeSchedulerNames": ["coscheduler"]},
    "driverPodDisruptionBudget": {"enabled": True},
    "configChanges": {"configMaps": True, "secrets": True},
    "kueue": {"enabled": True},
    "ui": {"ingress": {"urlFormat": "spark.example.com/{{$appName}}"}},
}
CLAIM = "spark.kubernetes.driver.volumes.persistentVolumeClaim.data"


def test_each_right_of_the_application_controller_is_needed(private_cluster):
    cluster = private_cluster()
    client, kubelet, namespace = cluster.client, cluster.kubelet, cluster.new_namespace()
    for group, version in POD_GROUPS.values():
        client.create(open_crd(f"{group}/{version}", "PodGroup"))
    client.create(open_crd(WORKLOAD_API, "Workload"))
    client.create({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "namespace": namespace}})
    with cluster.operator(EVERYTHING | {"sparkJobNamespaces": [namespace]}, proxy=True) as operator:
        for scheduler, (group, version) in POD_GROUPS.items():
            job = Jobs(cluster, namespace, scheduler)

            def leave_all_to_a_dead_pod(job=job):
                """What an edit in mid-submission leads to while garbage collection lags."""
                for made in operator.proxy.writes(
                    verb="create", about=job.name, resource=("configmaps", "persistentvolumeclaims")
                ):
                    owners = [*made.body["metadata"]["ownerReferences"], UNCOLLECTED]
                    client.patch(made.body, {"metadata": {"ownerReferences": owners, "finalizers": None}})
                job.edit(image=OTHER_IMAGE)

            # A refused record makes the next pass meet everything that the first one made.
            operator.proxy.inject(Reject(500), subresource="status", about=job.name)
            operator.proxy.inject(Before(leave_all_to_a_dead_pod), nth=2, subresource="status", about=job.name)
            claim = {
                "options.claimName": "OnDemand",
                "options.storageClass": "any",
                "options.sizeLimit": "1Gi",
                "mount.path": "/data",
            }
            job.create(
                batchScheduler=scheduler,
                driverPodDisruptionBudget=True,
                restartOnConfigChange=True,
                sparkConf={f"{CLAIM}.{key}": value for key, value in claim.items()},
                driver={"envFrom": [{"secretRef": {"name": "db"}}]},
            )
            driver = job.driver()
            groups = f"/apis/{group}/{version}/namespaces/{namespace}/podgroups"
            (pod_group,) = client.request("GET", groups)["items"]
            assert [owner["uid"] for owner in pod_group["metadata"]["ownerReferences"]] == [uid_of(driver)]
            creations = operator.proxy.writes(
                verb="create", about=job.name, where=lambda request: request.status == 201
            )
            assert creations[0].resource == "podgroups", "Volcano up to 1.11 refuses a pod that comes first"
            client.patch(driver, {"status": {"startTime": "2020-01-01T00:00:00Z"}}, subresource="status")
            kubelet.wait(driver, "ContainerCreating", None)
            job.edit(sparkUIOptions={"serviceAnnotations": {"a": "b"}, "ingressAnnotations": {"a": "b"}})
            eventually(lambda job=job: job.find("Ingress", "ui-ingress")["metadata"]["annotations"]["a"])
            kubelet.fail(driver)
            job.state("FAILED")
            assert client.request("GET", groups)["items"] == []
            cluster.wait_until_gone(job.edit(timeToLiveSeconds=0))

        refused = Jobs(cluster, namespace, "refused")
        operator.proxy.inject(Reject(422), verb="create", resource="pods", about=refused.name)
        refused.create(batchScheduler="volcano")
        refused.state("FAILED")
        assert client.list("scheduling.volcano.sh/v1beta1/PodGroup", namespace) == []

        queued = Jobs(cluster, namespace, "queued")
        sync(queued, suspend=True)
        play(queued, "admit")
        kubelet.succeed(queued.run_next())
        queued.state("COMPLETED")
        spent = add_workload(queued, "finished")
        queued.annotate(rerun="again")
        cluster.wait_until_gone(spent)
        assert_rights_are_exact(operator)

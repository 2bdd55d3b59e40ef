"""For each difference from Kubeflow's operator, a manifest that has that one alone."""

from tests.support.objects import application, merged
from tests.support.submissions import K8S, template

_CLAIM = f"{K8S}driver.volumes.persistentVolumeClaim.data."
_EXPORTER = {"prometheus": {"jmxExporterJar": "/exporter.jar"}, "exposeExecutorMetrics": False}
_MOUNT = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
_VOLUME = {"name": "data", "emptyDir": {}}


def _job(**spec):
    return application("job", "jobs", **spec)


def _of_kind(kind, version, spec):
    metadata = {"name": "job", "namespace": "jobs"}
    return {"apiVersion": f"sparkoperator.k8s.io/{version}", "kind": kind, "metadata": metadata, "spec": spec}


def _schedule(**spec):
    return _of_kind("ScheduledSparkApplication", "v1beta2", {"schedule": "@daily", "template": _job()["spec"], **spec})


SAMPLES = {
    "spark-2": _job(sparkVersion="2.4.5"),
    "client-mode": _job(mode="client"),
    "template-file": _job(sparkConf={f"{K8S}driver.podTemplateFile": "https://example.com/pod.yaml"}),
    "operator-files": _job(deps={"jars": ["/opt/a.jar"]}),
    "other-cluster": _job(sparkConf={"spark.master": "yarn"}),
    "tokens": _job(sparkConf={f"{K8S}authenticate.driver.oauthTokenFile": "/token"}),
    "feature-steps": _job(sparkConf={f"{K8S}driver.pod.featureSteps": "org.example.Step"}),
    "undeclared-volume": _job(driver=_MOUNT),
    "stricter-values": _job(volumes=[_VOLUME, _VOLUME], driver=_MOUNT),
    "size": _job(arguments=["a"] * 10_001),
    "executor-memory-limit": _job(executor={"memoryLimit": "8g"}),
    "spark-wins": _job(executor={"env": [{"name": "SPARK_EXECUTOR_POD_IP", "value": "::1"}]}),
    "template-owners": _job(
        driver=template(
            "driver", metadata={"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "1"}]}
        )
    ),
    "unexposed-metrics": _job(monitoring=_EXPORTER | {"exposeDriverMetrics": False}),
    "misplaced-field": _of_kind(
        "SparkConnect", "v1alpha1", {"sparkVersion": "4.0.1", "server": {"template": {"serviceAccountName": "spark"}}}
    ),
    "ttl-in-git": merged(
        _job(timeToLiveSeconds=60), {"metadata": {"labels": {"app.kubernetes.io/managed-by": "Helm"}}}
    ),
    "spark-defaults": _job(sparkConfigMap="conf"),
    "first-executors": _job(sparkConf={"spark.dynamicAllocation.enabled": "true"}, executor={"instances": None}),
    "executor-account": _job(driver={"serviceAccount": "a"}, executor=template("executor", serviceAccountName="b")),
    "container-name": _job(sparkConf={f"{K8S}driver.podTemplateContainerName": "main"}),
    "template-volume": _job(driver=template("driver", volumes=[_VOLUME]) | _MOUNT),
    "java-options": _job(
        monitoring=_EXPORTER | {"exposeDriverMetrics": True}, sparkConf={"spark.driver.extraJavaOptions": "-Da=b"}
    ),
    "node-name": _job(driver=template("driver", nodeName="node-1")),
    "claim-mode": _job(
        sparkVersion="3.5.1",
        sparkConf={
            f"{_CLAIM}mount.path": "/data",
            f"{_CLAIM}options.claimName": "OnDemand",
            f"{_CLAIM}options.storageClass": "fast",
            f"{_CLAIM}options.sizeLimit": "1Gi",
        },
    ),
    "gang-size": _job(batchScheduler="volcano"),
    "retry-wait": _job(restartPolicy={"type": "Always"}),
    "new-fields": _job(labels={"team": "etl"}),
    "concurrency": _schedule(timeZone="UTC"),
    "time-zone": _schedule(concurrencyPolicy="Forbid"),
}

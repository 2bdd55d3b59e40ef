"""When two sources set one thing: who wins, and that the loser is named."""

import pytest

from tests.support.submissions import JAR, K8S, Built, by_name, findings, job, template

both_roles = pytest.mark.parametrize("role", ["driver", "executor"])

WITHOUT_EFFECT = {
    "failureRetries": {"failureRetries": 3},
    "type": {"type": "Scala"},
    "mainClass": {"mainClass": "Job"},
    "sparkVersion": {"sparkVersion": "latest"},
    "restartPolicy.onFailureRetries": {"restartPolicy": {"type": "Always", "onFailureRetries": 3}},
    "restartPolicy.type": {"restartPolicy": {"type": "OnFailure"}},
    "volumes[0]": {"volumes": [{"name": "unused", "emptyDir": {}}]},
    "dynamicAllocation.maxExecutors": {"dynamicAllocation": {"maxExecutors": 3}},
    "monitoring": {"monitoring": {"exposeDriverMetrics": True, "exposeExecutorMetrics": True}},
    "driver.gpu": {"driver": {"gpu": {"name": "example.com/gpu", "quantity": 0}}},
    "driver.memory": {"driver": {"memory": "256m"}},
    "driver.secrets[0].secretType": {"driver": {"secrets": [{"name": "a", "path": "/a", "secretType": "generic"}]}},
    "driver.labels.spark-role": {"driver": {"labels": {"spark-role": "boss"}}},
    "executor.env[0]": {"executor": {"env": [{"name": "SPARK_EXECUTOR_POD_IP", "value": "9"}]}},
    "executor.template.spec.restartPolicy": {"executor": template("executor", restartPolicy="Always")},
    "executor.template.spec.hostname": {"executor": template("executor", hostname="a")},
    "executor.lifecycle.preStop": {
        "executor": {"lifecycle": {"preStop": {"sleep": {"seconds": 1}}}},
        "sparkConf": {"spark.decommission.enabled": "true"},
    },
    "pythonVersion": JAR | {"pythonVersion": "2"},
    "executor.instances": {"executor": {"instances": 0}},
    "batchScheduler": {"batchScheduler": "volcano"},
    "batchSchedulerOptions.queue": {"batchSchedulerOptions": {"queue": "a"}},
    "driverPodDisruptionBudget": {"driverPodDisruptionBudget": True},
    "restartOnConfigChange": {"restartOnConfigChange": True},
    "sparkUIOptions.ingressTLS": {"sparkUIOptions": {"ingressTLS": [{"secretName": "a"}]}},
    'sparkConf["fs.s3a.endpoint"]': {"sparkConf": {"fs.s3a.endpoint": "a"}},
    'sparkConf["spark.app.name"]': {"sparkConf": {"spark.app.name": "other"}},
    'sparkConf["spark.driver.host"]': {"sparkConf": {"spark.driver.host": "other"}},
    'sparkConf["spark.db.user"]': {"sparkConf": {"spark.db.user": "$(USER)"}},
    f'sparkConf["{K8S}file.upload.path"]': {"sparkConf": {f"{K8S}file.upload.path": "s3a://a"}},
}


@pytest.mark.parametrize(("field", "spec"), WITHOUT_EFFECT.items(), ids=WITHOUT_EFFECT)
def test_what_has_no_effect_is_reported(field, spec):
    assert list(Built(job(**spec)).warnings) == [f"spec.{field}"]


@pytest.mark.parametrize(("kind", "switch"), [("configMaps", "configMapRef"), ("secrets", "secretRef")])
def test_restarting_on_a_change_needs_the_operators_switch(kind, switch):
    obj = job(restartOnConfigChange=True, driver={"envFrom": [{switch: {"name": "a"}}]})
    assert f"configChanges.{kind}" in findings(obj)["spec.restartOnConfigChange"]
    assert not findings(obj, {"configChanges": {kind: True}})


@both_roles
def test_field_beats_property_beats_template(role):
    fields = template(role, metadata={"labels": dict.fromkeys("abc", "template")}) | {"labels": {"a": "field"}}
    conf = {f"{K8S}{role}.label.{name}": "conf" for name in "ab"}
    built = Built(job(sparkConf=conf, **{role: fields}))
    labels = built.pod_of(role)["metadata"]["labels"]
    assert [labels[name] for name in "abc"] == ["field", "conf", "template"]
    assert {loser: message.split()[4] for loser, message in built.warnings.items()} == {
        f'spec.sparkConf["{K8S}{role}.label.a"]': f"spec.{role}.labels.a",
        f"spec.{role}.template.metadata.labels.a": f"spec.{role}.labels.a",
        f"spec.{role}.template.metadata.labels.b": f'spec.sparkConf["{K8S}{role}.label.b"]',
    }


def test_spark_conf_beats_the_four_fields_that_kubeflow_passes_first():
    built = Built(job(imagePullPolicy="Never", sparkConf={f"{K8S}container.image.pullPolicy": "Always"}))
    assert built.container()["imagePullPolicy"] == "Always"
    assert list(built.warnings) == ["spec.imagePullPolicy"]


def test_sources_that_agree_are_not_reported():
    assert not findings(job(driver={"memory": "2g"}, sparkConf={"spark.driver.memory": "2g"}))


def test_a_default_does_not_beat_spark_conf():
    conf = {"spark.executor.memory": "3g", "spark.dynamicAllocation.enabled": "true"}
    built = Built(job(sparkConf=conf, executor={"instances": None}))
    assert built.conf["spark.executor.memory"] == "3g"
    assert "spark.executor.instances" not in built.conf


@both_roles
def test_env_beats_env_vars_even_on_executors_where_spark_would_put_those_last(role):
    built = Built(job(**{role: {"envVars": {"A": "old"}, "env": [{"name": "A", "value": "new"}]}}))
    assert [each["value"] for each in built.container(role)["env"] if each["name"] == "A"] == ["new"]
    assert "spark.executorEnv.A" not in built.conf
    assert list(built.warnings) == [f"spec.{role}.envVars.A"]


@both_roles
def test_a_variable_can_build_on_those_of_spark_and_of_env_vars(role):
    env = [{"name": "A", "value": "$(A):$(B):$(SPARK_APPLICATION_ID)"}]
    built = Built(job(**{role: {"envVars": {"A": "a", "B": "b"}, "env": env}}))
    *earlier, last = built.container(role)["env"]
    assert last == env[0]
    assert {"A", "B", "SPARK_APPLICATION_ID"} <= by_name(earlier).keys()
    assert not [key for key in built.conf if key.startswith("spark.executorEnv.")]
    assert not built.warnings


@both_roles
def test_a_path_mounted_twice_goes_to_the_stronger_source(role):
    fields = {
        "secrets": [{"name": "keys", "path": "/data", "secretType": "Generic"}],
        "volumeMounts": [{"name": "work", "mountPath": "/data/"}],
    }
    built = Built(job(volumes=[{"name": "work", "emptyDir": {}}], **{role: fields}))
    assert [volume["name"] for path, volume in built.mounted(role).items() if path.startswith("/data")] == ["work"]
    assert f"{K8S}executor.secrets.keys" not in built.conf
    assert "keys-volume" not in built.template_text
    assert list(built.warnings) == [f"spec.{role}.secrets[0]"]


@both_roles
def test_resources_in_a_template_lose_to_sparks_and_are_reported(role):
    resources = {"requests": {"memory": "9Gi", "ephemeral-storage": "1Gi"}}
    built = Built(job(**{role: template(role, {"resources": resources})}))
    assert built.container(role)["resources"]["requests"]["ephemeral-storage"] == "1Gi"
    assert f"spec.{role}.memory" in built.warnings[f"spec.{role}.template.spec.containers[0].resources.requests.memory"]


DEFAULTS = {
    "image": "example.com/default:1",
    "imagePullPolicy": "Always",
    "imagePullSecrets": ["pull"],
    "serviceAccount": "default-account",
    "sparkConf": {"spark.driver.memory": "2g", "spark.eventLog.enabled": "true"},
    "labels": {"team": "default"},
    "annotations": {"note": "default"},
    "nodeSelector": {"pool": "default"},
    "tolerations": [{"key": "batch", "operator": "Exists"}],
}


@both_roles
def test_the_operators_defaults_fill_in(role):
    built = Built(job(image=None, driver=None), {"jobDefaults": DEFAULTS})
    pod = built.pod_of(role)
    assert (built.container(role)["image"], built.container(role)["imagePullPolicy"]) == (DEFAULTS["image"], "Always")
    assert (pod["metadata"]["labels"]["team"], pod["metadata"]["annotations"]["note"]) == ("default", "default")
    assert (pod["spec"]["nodeSelector"], pod["spec"]["tolerations"]) == ({"pool": "default"}, DEFAULTS["tolerations"])
    assert built.pod["spec"]["serviceAccountName"] == "default-account"
    assert built.pod["spec"]["imagePullSecrets"] == [{"name": "pull"}]
    assert (built.conf["spark.driver.memory"], built.conf["spark.eventLog.enabled"]) == ("2g", "true")


@both_roles
def test_even_a_template_beats_the_operators_defaults_and_nothing_is_reported(role):
    conf = {
        f"{K8S}{role}.annotation.note": "default",
        f"{K8S}node.selector.pool": "default",
        f"{K8S}scheduler.name": "default",
        f"{K8S}driverEnv.A": "default",
        "spark.executorEnv.A": "default",
    }
    own = template(
        role,
        {"image": "own", "env": [{"name": "A", "value": "own"}]},
        {"labels": {"team": "own"}, "annotations": {"note": "own"}},
        serviceAccountName="own",
        nodeSelector={"pool": "own"},
        schedulerName="own",
    )
    obj = job(image=None, **{"driver": {"serviceAccount": None}} | {role: own | {"serviceAccount": None}})
    built = Built(obj, {"jobDefaults": DEFAULTS | {"sparkConf": conf}})
    pod = built.pod_of(role)
    on_the_pod = [pod["metadata"]["labels"]["team"], pod["metadata"]["annotations"]["note"], built.env(role)["A"]]
    on_the_pod += [pod["spec"]["nodeSelector"]["pool"], pod["spec"]["schedulerName"], pod["spec"]["serviceAccountName"]]
    # For an executor, a property would win in the driver.
    keys = [f"{role}.{key}" for key in ("container.image", "annotation.note", "node.selector.pool", "scheduler.name")]
    in_properties = [built.conf[K8S + key] for key in (*keys, f"authenticate.{role}.serviceAccountName")]
    assert {*on_the_pod, *in_properties, built.container(role)["image"]} == {"own"}
    assert not built.warnings


def test_the_spark_config_map_takes_effect_under_spark_conf():
    files = {"spark-defaults.conf": "spark.a 1\nspark.b 1\nspark.driver.memory 2g", "log4j2.properties": "level=warn"}
    built = Built(job(sparkConfigMap="files", sparkConf={"spark.b": "2"}), files=files)
    assert (built.conf["spark.a"], built.conf["spark.b"]) == ("1", "2")
    assert built.container()["resources"]["limits"]["memory"] == "2867Mi"
    # The driver ships the files of its SPARK_CONF_DIR to the executors.
    directory = built.mounted()[built.env()["SPARK_CONF_DIR"]]["configMap"]
    assert [item["key"] for item in directory["items"]] == ["log4j2.properties", "spark.properties"]
    assert built.conf_files["log4j2.properties"] == "level=warn"
    for role in ("driver", "executor"):
        assert built.mounted(role)["/etc/spark/conf"]["configMap"] == {"name": "files"}

"""A message gives the true reason, and doing what it says clears it. A harmless warning is of nothing that runs."""

import pytest

from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline
from tests.support.submissions import JAR, K8S, Built, findings, job, template

MOUNT = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
SECRET = {"name": "keys", "path": "/keys"}


def resources(**amounts):
    return template("driver", {"resources": amounts})


def conf(key, value):
    return {"sparkConf": {key: value}}


# What is written, words of its one finding, and what these say to write.
REMEDIES = {
    "CPU request in a template": (
        {"driver": resources(requests={"cpu": "250m"})},
        "move it to spec.driver.coreRequest",
        {"driver": {"coreRequest": "250m"}},
    ),
    "CPU request beside cores": (
        {"driver": resources(requests={"cpu": "250m"}) | {"cores": 2}},
        "here by 2; move it to spec.driver.coreRequest",
        {"driver": {"coreRequest": "250m", "cores": 2}},
    ),
    "memory in a template": (
        {"driver": resources(limits={"memory": "4Gi"})},
        "a higher limit goes in spec.driver.memoryLimit",
        {"driver": {"memoryLimit": "4Gi"}},
    ),
    "pull policy in a template": (
        {"driver": template("driver", {"imagePullPolicy": "Always"})},
        "move it to spec.imagePullPolicy",
        {"imagePullPolicy": "Always"},
    ),
    "CPU limit below the cores": (
        {"driver": {"coreLimit": "500m"}},
        "set spec.driver.coreRequest no higher",
        {"driver": {"coreLimit": "500m", "coreRequest": "500m"}},
    ),
    "CPU limit below a property": (
        {"driver": {"coreLimit": "1"}} | conf(f"{K8S}driver.request.cores", "2"),
        f'lower spec.sparkConf["{K8S}driver.request.cores"]',
        {"driver": {"coreLimit": "1"}} | conf(f"{K8S}driver.request.cores", "1"),
    ),
    "executor memory limit": (
        {"executor": {"memory": "1g", "memoryLimit": "3g"}},
        "spec.executor.memoryOverhead to what they need: 2048m",
        {"executor": {"memory": "1g", "memoryOverhead": "2048m"}},
    ),
    "template at a URL": (
        conf(f"{K8S}driver.podTemplateFile", "gs://bucket/pod.yaml"),
        "is a URL, and the operator downloads nothing; remove it, and put the template in spec.driver.template",
        {"driver": template("driver")},
    ),
    "krb5.conf in the image": (
        conf(f"{K8S}kerberos.krb5.path", "local:///etc/krb5.conf"),
        "in the image, but is needed before there is a pod",
        conf(f"{K8S}kerberos.krb5.configMapName", "krb5"),
    ),
    "keytab at a URL": (
        conf("spark.kerberos.keytab", "hdfs:///a.keytab"),
        "is a URL",
        conf("spark.kerberos.keytab", "local:///keys/a.keytab"),
    ),
    "several paths": (
        {"deps": {"jars": ["/a.jar", "file:///b c.jar", "s3a://d/e f.jar"]}},
        "write local:///a.jar, local:///b%20c.jar for a file in the image, from its root, or a URI such as s3a:// or "
        "https://; and a URI may not hold white space",
        {"deps": {"jars": ["local:///a.jar", "local:///b%20c.jar", "s3a://d/e%20f.jar"]}},
    ),
    "several coordinates": (
        {"deps": {"packages": ["a:b", "c:d:1", "e"]}},
        "'a:b', 'e' must be",
        {"deps": {"packages": ["a:b:1", "c:d:1", "e:f:1"]}},
    ),
    "two bad Java options": (
        {"executor": {"javaOptions": "-Xmx2g -Dspark.a=b"}},
        "spec.executor.memory; and Spark refuses -Dspark",
        {"executor": {"memory": "2g"}} | conf("spark.a", "b"),
    ),
    "script without its extension": (
        {"mainApplicationFile": "local:///app/run"},
        "must end in .py",
        {"mainApplicationFile": "local:///app/run.py"},
    ),
    "old retries": (
        {"failureRetries": 2},
        "spec.restartPolicy.onFailureRetries, under `type: OnFailure`",
        {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 2}},
    ),
    "another namespace": (conf(f"{K8S}namespace", "other"), "remove it, and set metadata.namespace", {}),
    "undeclared volume": (
        {"driver": MOUNT},
        "add it to spec.volumes",
        {"driver": MOUNT, "volumes": [{"name": "data", "emptyDir": {}}]},
    ),
    "network setting from a Secret": (
        {"sparkConfSecretRefs": {"spark.network.timeout": {"name": "a", "key": "b"}}},
        "move it to spec.sparkConf",
        conf("spark.network.timeout", "300s"),
    ),
    "misspelt type of Secret": (
        {"driver": {"secrets": [SECRET | {"secretType": "gcpServiceAccount"}]}},
        'did you mean "GCPServiceAccount"',
        {"driver": {"secrets": [SECRET | {"secretType": "GCPServiceAccount"}]}},
    ),
}
# What is written, and the same without what the warning is about.
HARMLESS = {
    "option of spark-submit": (conf(f"{K8S}report.interval", "5s"), {}),
    "waiting for the end": (conf(f"{K8S}submission.waitAppCompletion", "true"), {}),
    "application name": (conf("spark.app.name", "Nightly load"), {}),
    "class of a script": ({"mainClass": "Job"}, {}),
    "language of a script": ({"type": "Scala"}, {}),
    "Python of a jar": (JAR | {"pythonVersion": "2"}, JAR),
    "retries that are turned off": ({"restartPolicy": {"type": "Never", "onFailureRetries": 3}}, {}),
    "no old retries": ({"failureRetries": 0}, {}),
    "allocation that is turned off": ({"dynamicAllocation": {"enabled": False, "maxExecutors": 5}}, {}),
    "metrics that are turned off": ({"monitoring": {"exposeDriverMetrics": False, "exposeExecutorMetrics": False}}, {}),
    "no GPU": ({"driver": {"gpu": {"name": "nvidia.com/gpu", "quantity": 0}}}, {}),
    "label that Spark sets alike": ({"driver": {"labels": {"spark-role": "driver"}}}, {}),
    "name of a template": ({"driver": template("driver", metadata={"name": "a"})}, {}),
    "another word for Generic": (
        {"driver": {"secrets": [SECRET | {"secretType": "Opaque"}]}},
        {"driver": {"secrets": [SECRET | {"secretType": "Generic"}]}},
    ),
}


@pytest.mark.parametrize(("written", "words", "mended"), REMEDIES.values(), ids=REMEDIES)
def test_the_remedy_clears_the_finding(written, words, mended):
    first = offline.check(job(**written), Settings())[0]
    assert words in first.message
    assert not first.harmless
    assert findings(job(**mended)) == {}


def test_a_refused_field_is_not_also_called_overridden():
    assert [each.severity for each in offline.check(job(driver={"podName": "A"}), Settings())] == ["error"]


def test_a_moved_value_reaches_the_pod():
    built = Built(job(driver={"coreRequest": "250m", "memoryLimit": "4Gi"}, imagePullPolicy="Always"))
    container = built.container()
    assert (container["resources"]["requests"]["cpu"], container["resources"]["limits"]["memory"]) == ("250m", "4096Mi")
    assert container["imagePullPolicy"] == "Always"


def test_an_amount_that_is_only_spelt_otherwise_is_not_overridden():
    written = resources(requests={"cpu": 1, "memory": "2Gi"}, limits={"cpu": "2000m"})
    assert findings(job(driver=written | {"memory": "1g", "memoryOverhead": "1g", "coreLimit": "2"})) == {}


@pytest.mark.parametrize(("written", "without"), HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_warning_is_of_nothing_in_the_pods(written, without):
    (warning,) = offline.check(job(**written), Settings())
    assert (warning.severity, warning.harmless) == ("warning", True)
    noisy, quiet = Built(job(**written)), Built(job(**without))
    assert (noisy.pod, noisy.template, quiet.warnings) == (quiet.pod, quiet.template, {})

import pytest

from sparkwright_sidecar.api.application_status import DriverInfo
from tests.support.submissions import EVERYTHING_ON, Built, job

DRIVER = {"sparkoperator.k8s.io/app-name": "job", "spark-role": "driver"}


def ingress_at(url_format, **more):
    return {"ui": {"ingress": {"urlFormat": url_format, **more}}}


@pytest.mark.parametrize(
    ("spec", "port", "target"),
    [
        ({}, 4040, 4040),
        ({"sparkConf": {"spark.ui.port": "8088"}}, 8088, 8088),
        ({"sparkConf": {"spark.ui.port": "8088"}, "sparkUIOptions": {"serviceType": "NodePort"}}, 4040, 8088),
        ({"sparkUIOptions": {"servicePort": 80}}, 80, 4040),
        ({"sparkConfigMap": "may-move-the-port"}, 4040, "spark-ui"),
    ],
)
def test_the_ui_service(spec, port, target):
    exposure = Built(job(**spec)).exposure
    (service,) = exposure.objects
    assert service["spec"]["ports"] == [{"name": "spark-driver-ui-port", "port": port, "targetPort": target}]
    assert service["spec"]["selector"] == DRIVER
    assert exposure.driver_info == DriverInfo(podName="job-driver", webUIServiceName="job-ui-svc", webUIPort=port)


def test_service_labels_do_not_displace_ours():
    options = {"serviceLabels": {"a": "b", "sparkoperator.k8s.io/app-name": "other"}}
    labels = Built(job(sparkUIOptions=options)).exposure.objects[0]["metadata"]["labels"]
    assert (labels["a"], labels["sparkoperator.k8s.io/app-name"]) == ("b", "job")


@pytest.mark.parametrize(
    ("spec", "settings"),
    [({"sparkConf": {"spark.ui.enabled": "false"}}, EVERYTHING_ON), ({}, {"ui": {"service": {"enabled": False}}})],
)
def test_no_ui_no_service(spec, settings):
    built = Built(job(sparkUIOptions={"servicePort": 80}, **spec), settings)
    assert (built.exposure.objects, list(built.warnings)) == ([], ["spec.sparkUIOptions"])


def test_an_ingress_at_a_path_rewrites_it_and_tells_spark():
    built = Built(job(), ingress_at("spark.example.com/{{ $appNamespace }}/{{$appId}}/", className="nginx"))
    (ingress,) = built.of_kind("Ingress")
    base = f"/jobs/{built.submission.spark_application_id}"
    backend = {"service": {"name": "job-ui-svc", "port": {"number": 4040}}}
    path = {"path": f"{base}(/|$)(.*)", "pathType": "ImplementationSpecific", "backend": backend}
    assert ingress["spec"] == {
        "ingressClassName": "nginx",
        "rules": [{"host": "spark.example.com", "http": {"paths": [path]}}],
    }
    assert ingress["metadata"]["annotations"] == {"nginx.ingress.kubernetes.io/rewrite-target": "/$2"}
    assert (built.conf["spark.ui.proxyBase"], built.conf["spark.ui.proxyRedirectUri"]) == (base, "/")
    assert built.exposure.driver_info.web_ui_ingress_address == f"http://spark.example.com{base}/"


def test_a_jobs_annotations_and_tls_replace_the_operators():
    settings = ingress_at("https://{{$appName}}.example.com", annotations={"a": "1"}, tls=[{"secretName": "all"}])
    own = {"ingressAnnotations": {"b": "2"}, "ingressTLS": [{"secretName": "own"}]}
    usual, special = (Built(job(sparkUIOptions=options), settings) for options in (None, own))
    for built, annotations, secret in ((usual, {"a": "1"}, "all"), (special, {"b": "2"}, "own")):
        (ingress,) = built.of_kind("Ingress")
        assert (ingress["metadata"]["annotations"], ingress["spec"]["tls"]) == (annotations, [{"secretName": secret}])
        assert ingress["spec"]["rules"][0]["host"] == "job.example.com"
        assert "spark.ui.proxyBase" not in built.conf


def test_an_unusable_url_format_does_not_stop_the_job():
    built = Built(job(), ingress_at("{{$typo}}.example.com"))
    assert (built.of_kind("Ingress"), list(built.warnings)) == ([], ["ui.ingress.urlFormat"])


def test_further_ports_of_the_driver():
    ports = [
        {"servicePort": 10000, "servicePortName": "thrift", "ingressURLFormat": "{{$appName}}.example.com"},
        {"servicePort": 15002, "servicePortName": "grpc"},
    ]
    names = [obj["metadata"]["name"] for obj in Built(job(driverIngressOptions=ports)).exposure.objects]
    assert names == ["job-ui-svc", "job-driver-10000", "job-ing-10000", "job-driver-15002"]


def test_the_disruption_budget_needs_both_switches():
    assert not Built(job(), EVERYTHING_ON).submission.app_objects
    assert not Built(job(driverPodDisruptionBudget=True)).submission.app_objects
    (budget,) = Built(job(driverPodDisruptionBudget=True), EVERYTHING_ON).submission.app_objects
    assert budget["metadata"]["name"] == "job-driver"
    assert budget["spec"] == {"minAvailable": 1, "selector": {"matchLabels": DRIVER}}

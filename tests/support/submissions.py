"""Building an application's objects without a server, and looking into them."""

import json
from datetime import UTC, datetime
from pathlib import Path

import yaml

from sparkwright_sidecar.api.problems import Problem, format_path, parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline
from sparkwright_sidecar.spark.application.exposure import build_exposure
from sparkwright_sidecar.spark.application.raw_spec import driver_container_name
from sparkwright_sidecar.spark.application.submission import build_submission, read_application
from sparkwright_sidecar.spark.history.event_log import read_event_log
from sparkwright_sidecar.spark.properties import parse_properties
from tests.support.objects import application, merged

K8S = "spark.kubernetes."
JAR = {"type": "Scala", "mainClass": "Job", "mainApplicationFile": "local:///opt/job.jar"}
EVERYTHING_ON = {
    "ui": {"ingress": {"urlFormat": "spark.example.com/{{$appNamespace}}/{{$appName}}"}},
    "batchSchedulers": {"volcano": True, "yunikorn": True, "kubeSchedulerNames": ["coscheduler"]},
    "driverPodDisruptionBudget": {"enabled": True},
    "configChanges": {"configMaps": True, "secrets": True},
}
EXAMPLES = sorted((Path(__file__).parents[2] / "examples/jobs").glob("*.yaml"))


def load(path):
    return yaml.load(path.read_text(), yaml.CSafeLoader)


def every_field():
    return load(Path(__file__).with_name("every_field.yaml"))


def job(name="job", metadata=None, **spec):
    return application(name, "jobs", metadata={"uid": "uid-1", **(metadata or {})}, **spec)


def template(role, container=None, metadata=None, **pod_spec):
    """A role's fields, with a template for the Spark container and the pod."""
    main = {"name": f"spark-kubernetes-{role}", **(container or {})}
    return {"template": merged({"spec": {"containers": [main], **pod_spec}}, {"metadata": metadata})}


def findings(obj, settings=None, severity=None):
    """`lint`'s messages, by field."""
    problems = map(Problem.for_lint, offline.check(obj, parse(Settings, settings or {})))
    return {format_path(each.path): each.message for each in problems if severity in (None, each.severity)}


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


class Built:
    """One submission of `obj`."""

    def __init__(self, obj, settings=None, *, files=None, submission_id="id-1", history_server=None):
        settings = parse(Settings, settings or {})
        self.plan = read_application(obj, settings)
        self.submission = build_submission(
            self.plan,
            submission_id=submission_id,
            master_url="https://api.example.com:443",
            now=datetime(2030, 1, 1, tzinfo=UTC),
            spark_config_files=files,
            event_log=history_server and read_event_log(history_server),
        )
        application_id = self.submission.spark_application_id
        self.exposure = build_exposure(self.plan, submission_id=submission_id, spark_application_id=application_id)
        self.pod = self.submission.pod
        self.objects = [self.pod, *self.submission.pod_objects, *self.submission.app_objects, *self.exposure.objects]
        self.warnings = {format_path(each.path): each.message for each in self.plan.warnings}
        self.conf_files = self._data_with("spark.properties")
        self.conf = parse_properties(self.conf_files["spark.properties"])
        self.template_text = self._data_with("podspec-configmap-key")["podspec-configmap-key"]
        self.template = json.loads(self.template_text)

    def _data_with(self, key):
        return next(obj["data"] for obj in self.objects if key in obj.get("data", ()))

    def of_kind(self, kind):
        return [obj for obj in self.objects if obj["kind"] == kind]

    def pod_of(self, role):
        """The driver's pod, or the executors' template."""
        return self.pod if role == "driver" else self.template

    def container(self, role="driver"):
        name = (
            driver_container_name(self.pod)
            if role == "driver"
            else self.conf[f"{K8S}executor.podTemplateContainerName"]
        )
        return by_name(self.pod_of(role)["spec"]["containers"])[name]

    def env(self, role="driver"):
        return {each["name"]: each.get("valueFrom", each.get("value")) for each in self.container(role).get("env", ())}

    def mounted(self, role="driver"):
        """The volume at each path."""
        volumes = by_name(self.pod_of(role)["spec"].get("volumes", ()))
        return {mount["mountPath"]: volumes[mount["name"]] for mount in self.container(role).get("volumeMounts", ())}

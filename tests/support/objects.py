"""Building and reading objects in tests."""

import copy
import re
import secrets

IMAGE = "registry.example.com/spark:4.0.4"
JOB_ACCOUNT = "spark-operator-spark"


def merged(base, changes):
    """A JSON merge patch: mappings merge, None removes a key, anything else replaces."""
    if not isinstance(changes, dict):
        return copy.deepcopy(changes)
    result = copy.deepcopy(base) if isinstance(base, dict) else {}
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def application(name, namespace, *, metadata=None, **spec):
    """A minimal valid SparkApplication, with `spec` and `metadata` merged in."""
    minimal = {
        "apiVersion": "sparkoperator.k8s.io/v1beta2",
        "kind": "SparkApplication",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "type": "Python",
            "mode": "cluster",
            "sparkVersion": "4.0.4",
            "image": IMAGE,
            "mainApplicationFile": "local:///opt/spark/examples/src/main/python/pi.py",
            "driver": {"serviceAccount": JOB_ACCOUNT},
            "executor": {"instances": 1},
        },
    }
    return merged(minimal, {"metadata": metadata or {}, "spec": spec})


def open_crd(api_version, kind):
    """Another project's kind, which takes any fields."""
    group, version = api_version.split("/")
    plural, schema = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved, a test"}},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": plural, "kind": kind},
            "versions": [{"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }


def unique_name(hint="t"):
    """A DNS label of at most 26 characters."""
    words = re.sub(r"[^a-z0-9]+", "-", hint.lower().removeprefix("test_"))
    return f"{words.lstrip('-0123456789')[:19].rstrip('-') or 't'}-{secrets.token_hex(3)}"


def state_of(app):
    return app.get("status", {}).get("applicationState", {}).get("state")


def condition_of(obj, kind):
    """The condition of that type, or an empty dict."""
    conditions = obj.get("status", {}).get("conditions") or []
    return next((condition for condition in conditions if condition["type"] == kind), {})


def is_released(pod):
    """Whether the operator's gate is off. Spelt out here, so that renaming the gate fails the tests."""
    return {"name": "sparkoperator.k8s.io/submission"} not in pod["spec"].get("schedulingGates", [])

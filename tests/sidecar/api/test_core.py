import pytest

from sparkwright_sidecar.api.core import core_types
from tests.support.submissions import Built, findings, job, template

MISTAKES = {
    "number for a string": ({"env": [{"name": "A", "value": 1}]}, "env[0].value", "put it in quotes"),
    "boolean for a number": ({"securityContext": {"runAsUser": True}}, "securityContext.runAsUser", "whole number"),
    "mapping for a list": (template("driver", tolerations={}), "template.spec.tolerations", "must be a list"),
    "text for a pod": ({"template": {"spec": "x"}}, "template.spec", "must be a mapping"),
    "null in a list": ({"template": {"spec": {"containers": [None]}}}, "template.spec.containers[0]", "a mapping"),
    "typo": ({"tolerations": [{"opertor": "Exists"}]}, "tolerations[0].opertor", 'did you mean "operator"'),
    "wrong case": (template("driver", nodeselector={}), "template.spec.nodeselector", '"nodeSelector"'),
    "typo in a required field": ({"env": [{"nme": "A"}]}, "env[0].nme", 'did you mean "name"'),
    "missing field": ({"volumeMounts": [{"name": "a"}]}, "volumeMounts[0].mountPath", "is required"),
    "Spark size for a quantity": (
        {"sidecars": [{"name": "a", "image": "a", "resources": {"limits": {"memory": "1g"}}}]},
        "sidecars[0].resources.limits.memory",
        "Kubernetes quantity",
    ),
}


@pytest.mark.parametrize(("driver", "field", "words"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_in_a_kubernetes_type_names_its_field(driver, field, words):
    errors = findings(job(driver=driver), severity="error")
    assert list(errors) == [f"spec.driver.{field}"]
    assert words in errors[f"spec.driver.{field}"]


@pytest.mark.parametrize("field", ["quantumZone", "nodeSelectorRules"])
def test_a_field_of_a_later_kubernetes_is_passed_on_with_a_warning(field):
    built = Built(job(driver=template("driver", **{field: "a"})))
    assert built.pod["spec"][field] == "a"
    assert list(built.warnings) == [f"spec.driver.template.spec.{field}"]


def test_a_containers_fields_in_the_pods_security_context_are_only_reported():
    misplaced = {
        "capabilities": {},
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "privileged": False,
    }
    assert len(Built(job(driver=template("driver", securityContext=misplaced))).warnings) == len(misplaced)


def test_the_nulls_that_a_go_client_writes_count_as_absent():
    obj = job()
    obj["spec"]["driver"]["template"] = {"metadata": {"creationTimestamp": None}, "spec": {"containers": None}}
    assert Built(obj).objects == Built(job()).objects


def test_every_type_that_the_table_uses_is_in_it():
    used = {type_.strip("[]{}") for known in core_types().values() for type_ in known["fields"].values()}
    assert used - core_types().keys() == {"str", "int", "bool", "port", "quantity", "mapping"}

"""OpenShift's restricted-v2 picks the user and the groups itself, and refuses a pod that names others."""

import json
import re

from sparkwright.lint.manifest import preview_manifest
from sparkwright.lint.operator import Operator
from sparkwright.render.manifests import render_objects
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT
from tests.support.long_running import spark_cluster, spark_connect, template
from tests.support.objects import application


def fixed_ids(objects):
    """Also within the executors' template, which is text in a ConfigMap."""
    return re.findall(r"(runAsUser|runAsGroup|fsGroup|supplementalGroups)\W+(\d+)", json.dumps(objects))


def cluster(**master):
    return preview_manifest(spark_cluster(master=master), CLUSTER, Operator())


def test_nothing_that_we_make_names_an_id():
    rendered = render_objects(validate_values({}), "sparkwright", "spark-operator")
    assert fixed_ids([obj for obj in rendered if obj["kind"] != "CustomResourceDefinition"]) == []
    assert fixed_ids(preview_manifest(application("pi", "jobs"), APPLICATION, Operator())) == []
    assert fixed_ids(preview_manifest(spark_connect(), CONNECT, Operator())) == []
    assert fixed_ids(cluster()) == []


def test_but_a_recovery_volume_has_a_group_unless_that_is_left_to_the_platform():
    own = template("spark-master", {"securityContext": {"fsGroup": 7}})
    assert fixed_ids(cluster(recovery={})) == fixed_ids(cluster(recovery={"setFsGroup": True})) == [("fsGroup", "185")]
    assert fixed_ids(cluster(recovery={"setFsGroup": False})) == []
    assert fixed_ids(cluster(recovery={"setFsGroup": False}, template=own)) == [("fsGroup", "7")]

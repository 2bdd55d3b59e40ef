import pytest
import yaml

from tests.generator.importers.importing import imported, nested
from tests.support.gitops import sparkwright
from tests.support.objects import application

OTHER = {"name": "HTTP_PROXY", "value": "proxy.example.com"}


def tz(value):
    return {"env": [{"name": "TZ", "value": value}]}


def local_time(path, **mount):
    return {
        "volumes": [{"name": "zone", "hostPath": {"path": path}}],
        "volumeMounts": [{"name": "zone", "mountPath": "/etc/localtime", **mount}],
    }


ZONES = {
    "a name": (tz("Asia/Tokyo"), "Asia/Tokyo"),
    "after a colon": (tz(":Asia/Tokyo"), "Asia/Tokyo"),
    "a path": (tz("/usr/share/zoneinfo/Asia/Tokyo"), "Asia/Tokyo"),
    "the last of two": ({"env": tz("UTC")["env"] + tz("Asia/Tokyo")["env"]}, "Asia/Tokyo"),
    "a mounted zone": (local_time("/usr/share/zoneinfo/Asia/Seoul"), "Asia/Seoul"),
    "a mounted part of a folder": (local_time("/usr/share/zoneinfo", subPath="Asia/Seoul"), "Asia/Seoul"),
    "TZ beats the mount": (local_time("/usr/share/zoneinfo/Asia/Seoul") | tz("Asia/Tokyo"), "Asia/Tokyo"),
    "an empty TZ is UTC": (local_time("/usr/share/zoneinfo/Asia/Seoul") | tz(""), None),
}


@pytest.mark.parametrize(("controller", "zone"), ZONES.values(), ids=ZONES)
def test_the_controllers_zone_stays_that_of_the_schedules(controller, zone):
    result = imported({"controller": controller})
    assert (result.data.get("defaultTimeZone"), result.not_carried) == (zone, {})


def test_other_variables_stay():
    assert imported({"controller": {"env": [*tz("Asia/Tokyo")["env"], OTHER]}}).data["env"] == [OTHER]


UNKNOWN_ZONES = {
    "from a ConfigMap": ({"env": [{"name": "TZ", "valueFrom": {"configMapKeyRef": {"name": "a"}}}]}, "in the cluster"),
    "from another variable": (tz("$(ZONE)"), "in the cluster"),
    "the node's": (local_time("/etc/localtime"), "move to UTC"),
    "the node's, named by TZ": (local_time("/etc/localtime") | tz(":/etc/localtime"), "move to UTC"),
    "a POSIX rule": (tz("JST-9"), "fell back to UTC"),
    "a misspelt name": (tz("Asia/Tokio"), 'did you mean "Asia/Tokyo"'),
}


@pytest.mark.parametrize(("controller", "words"), UNKNOWN_ZONES.values(), ids=UNKNOWN_ZONES)
def test_a_zone_that_cannot_be_named_is_not_carried(controller, words):
    result = imported({"controller": controller})
    (reason,) = result.not_carried.values()
    assert words in reason
    assert "defaultTimeZone" not in result.data


@pytest.mark.parametrize(("chart", "key"), [("kubeflow-v1", "envFrom"), ("kubeflow-v2", "controller.envFrom")])
def test_variables_that_cannot_be_seen_may_hold_the_zone(chart, key):
    text = yaml.safe_dump(nested({key: [{"configMapRef": {"name": "a"}}]}))
    assert "if it holds TZ, set defaultTimeZone" in sparkwright("import", "-", "--from", chart, stdin=text).stderr


def test_a_zone_that_moved_no_schedule_moves_none_now():
    old = imported(tz("Asia/Tokyo"), "--from", "kubeflow-v1")
    assert "chart 1.x has only envFrom" in old.not_carried["env"]
    apaches = imported(nested({"operatorDeployment.operatorPod.operatorContainer": tz("Asia/Tokyo")}))
    assert "defaultTimeZone" not in old.data | apaches.data


def test_what_every_job_inherited_is_not_carried():
    names = ["HADOOP_CONF_DIR", "SPARK_CONF_DIR", "PYSPARK_PYTHON", "SPARK_USER"]
    mount = {"name": "a", "mountPath": "/opt/spark/conf/spark-defaults.conf"}
    result = imported(
        {"controller": {"env": [{"name": name, "value": "a"} for name in names], "volumeMounts": [mount]}}
    )
    assert [reason.split()[0] for reason in result.not_carried.values()] == [*names, "/opt/spark/conf"]
    assert result.data.keys().isdisjoint({"env", "volumeMounts"})


def test_the_advice_for_the_drivers_user_works(tmp_path):
    told = imported({"controller": {"env": [{"name": "SPARK_USER", "value": "etl"}]}}).not_carried["controller.env[0]"]
    key = told.split("; set ")[1].split()[0]
    (tmp_path / "values.yaml").write_text(yaml.safe_dump({"jobDefaults": {"sparkConf": {key: "etl"}}}))
    job = yaml.safe_dump(application("a", "default"))
    made = yaml.safe_load_all(sparkwright("preview", "-", "-f", tmp_path / "values.yaml", stdin=job).stdout)
    (pod,) = (obj for obj in made if obj["kind"] == "Pod")
    assert [each["value"] for each in pod["spec"]["containers"][0]["env"] if each["name"] == "SPARK_USER"] == ["etl"]

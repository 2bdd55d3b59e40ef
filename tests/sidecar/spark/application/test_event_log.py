"""What `historyServer` gives a submission, and what of the job's own it leaves alone."""

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline
from sparkwright_sidecar.spark.history.event_log import DIRECTORY, ENABLED, read_event_log
from tests.support.history import history_server
from tests.support.submissions import Built, findings, job

S3A = "spark.hadoop.fs.s3a."
BUCKET = f"{S3A}bucket.logs."
KEY = {"name": "store", "key": "secret"}
AWS = "org.apache.hadoop:hadoop-aws"
MOUNT = "/var/spark-event-logs"
ON_A_CLAIM = history_server()


def in_a_bucket(conf=None, **spec):
    usual = {f"{S3A}endpoint": "http://store:9000", "spark.history.retainedApplications": "5"}
    server = history_server(logDirectory="s3a://logs/events", sparkConf=usual | (conf or {}), **spec)
    return server | {"status": {"logDirectory": "s3a://logs/events"}}


def logging(server=ON_A_CLAIM, settings=None, files=None, **spec):
    return Built(job(**{"historyServer": "history"} | spec), settings, files=files, history_server=server)


def warnings(server, **spec):
    problems = offline.check(job(historyServer="history", **spec), Settings(), server)
    return [each.message for each in problems if each.path == ("spec", "historyServer")]


def added(built):
    plain = Built(job()).conf
    return {key: value for key, value in built.conf.items() if plain.get(key) != value}


def test_a_claim_is_mounted_in_the_driver_alone():
    built = logging()
    assert added(built) == {
        ENABLED: "true",
        DIRECTORY: f"file://{MOUNT}",
        "spark.eventLog.rolling.enabled": "false",
        "spark.eventLog.logStageExecutorMetrics": "true",
        "spark.executor.processTreeMetrics.enabled": "true",
        "spark.executor.metrics.pollingInterval": "1s",
    }
    assert built.mounted()[MOUNT]["persistentVolumeClaim"] == {"claimName": "spark-events"}
    assert built.template == Built(job()).template
    assert built.pod["metadata"]["annotations"][labels.HISTORY_SERVER] == "history"


def test_a_claim_that_the_job_has_already_is_listed_once():
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": "spark-events"}}
    built = logging(volumes=[volume], driver={"volumeMounts": [{"name": "data", "mountPath": "/data"}]})
    assert built.mounted()[MOUNT] == built.mounted()["/data"] == volume
    assert [each for each in built.pod["spec"]["volumes"] if "persistentVolumeClaim" in each] == [volume]


def test_a_stores_settings_are_for_its_bucket_alone():
    conf = {
        f"{S3A}path.style.access": "false",
        f"{BUCKET}path.style.access": "true",
        f"{S3A}impl": "Own",
        "spark.hadoop.fs.defaultFS": "s3a://logs",
    }
    built = logging(in_a_bucket(conf), hadoopConf={"fs.s3a.endpoint": "http://data"})
    assert {key: value for key, value in added(built).items() if ".hadoop." in key or ".history." in key} == {
        f"{S3A}endpoint": "http://data",
        f"{S3A}impl": "Own",
        f"{BUCKET}endpoint": "http://store:9000",
        f"{BUCKET}path.style.access": "true",
    }
    assert built.conf["spark.eventLog.rolling.maxFileSize"] == "10m"
    assert MOUNT not in built.mounted()
    assert "spark-env.sh" not in built.conf_files


def test_a_stores_secret_stays_a_reference_beside_the_jobs_own():
    own = {"name": "db", "key": "pin"}
    server = in_a_bucket(sparkConfSecretRefs={f"{S3A}secret.key": KEY, "spark.ui.pin": {"name": "ui", "key": "pin"}})
    built = logging(server, sparkConfSecretRefs={"spark.db.pin": own})
    references = [value["secretKeyRef"] for name, value in built.env().items() if "SECRET" in name]
    assert references == [own, KEY]
    assert f'--conf {BUCKET}secret.key="$SPARKWRIGHT_SECRET_1"' in built.conf_files["spark-env.sh"]
    assert built.conf["spark.redaction.regex"].replace("\\", "").endswith(f"|spark.db.pin|{BUCKET}secret.key")
    assert "terminationMessagePolicy" not in logging(server).container()


def mounting(source, path=MOUNT, **options):
    mount = {"name": "data", "mountPath": path, **options}
    return {"volumes": [{"name": "data", **source}], "driver": {"volumeMounts": [mount]}}


@pytest.mark.parametrize(
    ("server", "spec"),
    [
        (
            in_a_bucket(sparkConfSecretRefs={f"{S3A}secret.key": KEY}),
            {"driver": {"env": [{"name": "SPARK_CONF_DIR", "value": "/own"}]}},
        ),
        (ON_A_CLAIM, mounting({"emptyDir": {}})),
        (ON_A_CLAIM, mounting({"persistentVolumeClaim": {"claimName": "spark-events"}}, subPath="part")),
        (ON_A_CLAIM, mounting({"persistentVolumeClaim": {"claimName": "spark-events", "readOnly": True}})),
    ],
)
def test_a_job_that_cannot_log_there_runs_without_and_is_told(server, spec):
    assert logging(server, **spec).objects == Built(job(**spec)).objects
    (warning,) = warnings(server, **spec)
    assert warning.startswith("SparkHistoryServer history gets no event log, since")


def test_a_claim_that_the_job_only_reads_stays_read_only_there():
    built = logging(**mounting({"persistentVolumeClaim": {"claimName": "spark-events", "readOnly": True}}, "/data"))
    claims = [each["persistentVolumeClaim"] for each in built.pod["spec"]["volumes"] if "persistentVolumeClaim" in each]
    assert claims == [{"claimName": "spark-events"}]
    mounts = {each["mountPath"]: each.get("readOnly") for each in built.container()["volumeMounts"]}
    assert (mounts["/data"], mounts[MOUNT]) == (True, None)


def test_a_job_is_told_why_it_may_not_reach_the_store():
    server = in_a_bucket({"spark.jars.packages": f"{AWS}:3.4.1"})
    assert warnings(server, image="spark:4.0.1", sparkVersion="4.0.1", hadoopConf={"fs.s3a.endpoint": "data"}) == []
    assert "lacks hadoop-aws" in str(warnings(server, image="spark:3.5.1", sparkVersion="3.5.1"))
    anonymous = {"fs.s3a.aws.credentials.provider": "Anonymous"}
    assert "credentials.provider, so the job's holds" in str(warnings(server, hadoopConf=anonymous))


@pytest.mark.parametrize(
    ("spec", "packages"),
    [
        ({}, f"{AWS}:3.4.1"),
        ({"sparkVersion": "4.0.0"}, f"{AWS}:3.4.1"),
        ({"deps": {"packages": ["a:b:1"]}}, f"a:b:1,{AWS}:3.4.1"),
        ({"deps": {"packages": [f"{AWS}:3.4.0"]}}, f"{AWS}:3.4.0"),
        ({"sparkVersion": "3.5.1"}, None),
    ],
)
def test_a_job_of_the_servers_version_gets_its_packages(spec, packages):
    built = logging(in_a_bucket({"spark.jars.packages": f"{AWS}:3.4.1"}), **{"sparkVersion": "4.0.4"} | spec)
    assert built.conf.get("spark.jars.packages") == packages
    assert ("spark.jars.ivy" in built.conf) == bool(packages)


def test_the_driver_makes_a_directory_on_which_no_server_has_been_ready():
    script = logging(in_a_bucket() | {"status": {}}, files={"spark-env.sh": "OWN=1"}).conf_files["spark-env.sh"]
    assert script.startswith("OWN=1\n")
    assert "MakeDirectory s3a://logs/events" in script


@pytest.mark.parametrize("key", ["spark.executor.metrics.pollingInterval", f"{BUCKET}endpoint", f"{BUCKET}secret.key"])
def test_the_jobs_own_property_wins(key):
    server = in_a_bucket(sparkConfSecretRefs={f"{S3A}secret.key": KEY})
    in_a_file = logging(server, sparkConfigMap="files", files={"spark-defaults.conf": f"{key} 5s"})
    for built in (logging(server, sparkConf={key: "5s"}), in_a_file):
        assert built.conf[key] == "5s"
        assert key not in built.conf_files.get("spark-env.sh", "")


def test_the_server_beats_a_default_directory_but_not_a_default_interval():
    defaults = {ENABLED: "false", DIRECTORY: "s3a://old/events", "spark.executor.metrics.pollingInterval": "5s"}
    conf = logging(settings={"jobDefaults": {"sparkConf": defaults}}).conf
    assert [conf[key] for key in defaults] == ["true", f"file://{MOUNT}", "5s"]


@pytest.mark.parametrize("own", [{ENABLED: "false"}, {ENABLED: "true", DIRECTORY: "s3a://own/events"}])
def test_a_default_leaves_alone_a_job_that_logs_elsewhere_or_not_at_all(own):
    assert logging(historyServer=None, sparkConf=own).objects == Built(job(sparkConf=own)).objects
    assert findings(job(sparkConf=own)) == {}
    assert list(findings(job(sparkConf=own, historyServer="history"))) == ["spec.historyServer"]


def test_a_default_serves_a_job_that_wrote_to_its_directory_before():
    built = logging(in_a_bucket(), historyServer=None, sparkConf={DIRECTORY: "s3a://logs/events/"})
    assert built.pod["metadata"]["annotations"][labels.HISTORY_SERVER] == "history"


def test_a_job_that_names_a_server_keeps_its_own_directory():
    built = logging(sparkConf={DIRECTORY: "file:///own"})
    assert (built.conf[ENABLED], built.conf[DIRECTORY], MOUNT in built.mounted()) == ("true", "file:///own", False)
    assert not any(".rolling." in key for key in built.conf)


def test_a_name_that_no_server_can_have_is_refused():
    assert "must name a SparkHistoryServer" in findings(job(historyServer="other/history"))["spec.historyServer"]


@pytest.mark.parametrize(
    "spec",
    [
        {"claimName": None},
        {"claimName": "Not a name"},
        {"claimName": "a", "logDirectory": "s3a://logs/events"},
        {"logDirectory": "/local"},
        {"logDirectory": "s3a://key:secret@logs/events"},
        {"logDirectory": "s3a://[logs/events"},
        {"logDirectory": "s3a://logs/events", "sparkConfSecretRefs": {f"{S3A}secret.key": {"name": "A", "key": "b"}}},
    ],
)
def test_a_server_with_no_usable_store_gives_nothing(spec):
    assert read_event_log(history_server(**spec)) is None


def test_another_mistake_in_the_server_stops_no_job():
    assert read_event_log(history_server(retentionDays=0, template={"spec": 1})).claim == "spark-events"

"""History servers in `lint` and `preview`."""

import pytest

from sparkwright import api
from tests.support.history import history_server
from tests.support.long_running import spark_connect
from tests.support.objects import application
from tests.support.schedules import scheduled

EVERY_CONTROLLER = {"sparkJobNamespaces": [], "controllers": ["application", "schedule", "connect", "history"]}
MAKERS = {
    "application": lambda **spec: application("etl", "jobs", **spec),
    "schedule": lambda **spec: scheduled("nightly", "jobs", "@daily", template=spec),
    "connect": lambda **spec: spark_connect("notebooks", "jobs", **spec),
}
each_kind_that_logs = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def test_a_server_is_checked_and_previewed(here):
    server = api.manifest("history", api.HistorySpec(spark_version="4.0.1", claim_name="events"))
    assert api.validate(server) == []
    assert [obj["kind"] for obj in api.preview(server)] == ["ConfigMap", "Service", "Deployment"]
    here.write("server.yaml", history_server(claimName=7))
    assert here.found("server.yaml") == [("server.yaml", "error", "spec")]


def test_another_operators_server_is_passed_over(here):
    here.write("all/theirs.yaml", history_server() | {"apiVersion": "spark.stackable.tech/v1alpha1"})
    here.write("all/job.yaml", application("etl", "jobs"))
    assert here.found("all") == []


@each_kind_that_logs
def test_naming_a_server_needs_its_controller(here, make):
    here.write("job.yaml", make(historyServer="history"))
    here.write("off.yaml", {"sparkJobNamespaces": []})
    here.write("on.yaml", EVERY_CONTROLLER)
    warning = ("job.yaml", "warning", "unwatched")
    assert warning in here.found("job.yaml", "-f", "off.yaml")
    assert warning not in here.found("job.yaml", "-f", "on.yaml") + here.found("job.yaml")


@each_kind_that_logs
def test_a_preview_uses_the_server_of_its_own_namespace(here, make):
    here.write("named.yaml", make(historyServer="history"))
    here.write("plain.yaml", make())
    here.write("opted-out.yaml", make(historyServer=""))
    here.write("server.yaml", history_server())
    here.write("elsewhere.yaml", history_server(namespace="other"))
    here.write("values.yaml", EVERY_CONTROLLER | {"jobDefaults": {"historyServer": "history"}})

    def preview(*arguments):
        result = here.run("preview", *arguments)
        assert result.exit_code == 0, result.output
        return "spark.eventLog.dir" in result.stdout, "jobs/history is not among the manifests" in result.stderr

    assert preview("named.yaml", "server.yaml") == (True, False)
    assert preview("named.yaml", "elsewhere.yaml") == (False, True)
    assert preview("server.yaml", "plain.yaml") == (False, False)
    assert preview("server.yaml", "plain.yaml", "-f", "values.yaml") == (True, False)
    assert preview("server.yaml", "opted-out.yaml", "-f", "values.yaml") == (False, False)
    assert "spark.eventLog.dir" in str(api.preview(make(historyServer="history"), history_server=history_server()))


def test_a_build_that_renames_the_server_must_rename_it_in_the_job(here):
    kustomization = {"resources": ["job.yaml", "server.yaml"], "namePrefix": "team-"}
    here.write("all/job.yaml", application("etl", "jobs", historyServer="history"))
    here.write("all/server.yaml", history_server())
    here.write("all/kustomization.yaml", kustomization)
    (finding,) = here.report("all")["findings"]
    assert 'renames the SparkHistoryServer "history" to "team-history" but not here' in finding["message"]
    here.write("all/fields.yaml", here.run("gitops", "kustomize").stdout)
    here.write("all/kustomization.yaml", kustomization | {"configurations": ["fields.yaml"]})
    assert here.found("all") == []


@each_kind_that_logs
def test_a_name_that_is_close_to_a_servers_is_taken_for_a_typo(here, make):
    def hints(name, namespace="jobs"):
        here.write("all/job.yaml", make(historyServer=name))
        here.write("all/server.yaml", history_server(namespace=namespace))
        found = here.report("all")["findings"]
        return [
            (each["severity"], each["message"].rpartition("; ")[2]) for each in found if each["rule"] == "unwatched"
        ]

    assert hints("histroy") == [("warning", 'did you mean "history"?')]
    assert hints("history") == hints("") == hints("team-logs") == hints("histroy", "other") == []


@each_kind_that_logs
def test_a_job_is_checked_against_the_nearest_server_of_that_name(here, make):
    own_endpoint = {"spark.hadoop.fs.s3a.endpoint": "https://data.example.com"}
    stores = {"dev": {}, "prod": {"logDirectory": "s3a://logs/events"}, "broken": {"claimName": [7]}}
    for folder, store in stores.items():
        here.write(f"all/{folder}/jobs/job.yaml", make(historyServer="history", sparkConf=own_endpoint))
        here.write(f"all/{folder}/server.yaml", history_server(**store))
    found = [each for each in here.report("all")["findings"] if "does not set spark.hadoop.fs.s3a" in each["message"]]
    assert [(each["file"], each["severity"]) for each in found] == [("all/prod/jobs/job.yaml", "warning")]

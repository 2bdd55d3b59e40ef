"""Edits of a history server, and of the field that names one."""

import pytest

from tests.support.history import history_server
from tests.support.long_running import spark_connect, template
from tests.support.objects import application
from tests.support.schedules import scheduled


@pytest.mark.parametrize(
    ("spec", "effect", "note"),
    [
        ({"retentionDays": 3}, "roll", "It deletes the event logs that are older than 3 days"),
        ({"claimName": "other"}, "roll", "It no longer shows the event logs in the old place"),
        ({"ingress": {"host": "history.example.com"}}, "in-place", "Ingress/history is created"),
        ({"logDirectory": "s3a://b/e", "claimName": "spark-events"}, "refused", "What runs is left as it is"),
    ],
)
def test_an_edit_of_a_server(here, spec, effect, note):
    change = here.change(history_server(), history_server(**spec))
    assert (change["effect"], change["rolls"]) == (effect, ["server"] if effect == "roll" else [])
    assert any(each.startswith(note) for each in change["notes"]), change["notes"]


def test_a_server_comes_with_its_requests_and_goes_without_its_logs(here):
    server = history_server(template=template("history-server", resources={"requests": {"memory": "3Gi"}}))
    created, deleted = here.change([job()], [job(), server]), here.change([job(), server], [job()])
    assert (created["effect"], deleted["effect"]) == ("create", "delete")
    assert deleted["notes"][0].startswith("Its event logs stay")
    assert "3Gi" in here.text()


def job(**spec):
    return application("etl", "jobs", **spec)


def schedule(**spec):
    return scheduled("nightly", "jobs", "@daily", template=spec)


@pytest.mark.parametrize("make", [job, schedule])
def test_naming_a_server_reruns_nothing(here, make):
    change = here.change(make(), make(historyServer="history"))
    assert change["effect"] == "in-place"
    assert "applies from the next" in change["notes"][0]


def test_naming_a_server_replaces_a_connect_servers_pod_as_any_edit_does(here):
    assert here.change(spark_connect(), spark_connect(historyServer="history"))["rolls"] == ["server"]


def test_a_new_default_touches_only_the_operator(here):
    objects = [job(), schedule(), spark_connect(), history_server()]
    here.sides(objects, objects)
    values = {"sparkJobNamespaces": [], "controllers": ["application", "schedule", "connect", "history"]}
    here.write("old/values.yaml", values)
    here.write("new/values.yaml", values | {"jobDefaults": {"historyServer": "history"}})
    assert here.effects() == []
    assert here.plan()["operators"]


@pytest.mark.parametrize("make", [job, schedule, lambda **spec: spark_connect("notebooks", "jobs", **spec)])
def test_what_starts_without_its_server_will_wait(here, make):
    def waits(old, **spec):
        change = here.change([history_server(), *old], [history_server(), make(**spec)])
        return [note for note in change["notes"] if "will wait" in note]

    note = 'It will wait for SparkHistoryServer jobs/histroy, unless that is defined elsewhere; did you mean "history"?'
    assert waits([], historyServer="histroy") == waits([make()], historyServer="histroy") == [note]
    assert waits([], historyServer="history") == waits([]) == []
    assert waits([], historyServer="histroy", sparkConf={"spark.eventLog.enabled": "false"}) == []


def test_a_job_whose_server_is_elsewhere_hears_of_it_only_when_it_runs_again(here):
    def notes(**edit):
        return str(here.change(job(historyServer="logs"), job(historyServer="logs", **edit))["notes"])

    assert "will wait for SparkHistoryServer jobs/logs" in notes(arguments=["again"])
    assert "will wait" not in notes(timeToLiveSeconds=60)


def test_deleting_a_server_names_the_jobs_that_will_wait(here):
    jobs = [job(historyServer="history"), schedule(historyServer="history"), spark_connect()]
    assert here.change([*jobs, history_server()], jobs)["notes"][-1].endswith("will wait for it: etl, nightly")


@pytest.mark.parametrize(
    ("objects", "missing"), [([], ["*/history"]), ([job()], ["jobs/history"]), ([job(), history_server()], [])]
)
def test_a_new_default_needs_its_server(here, objects, missing):
    here.sides(objects, objects)
    values = {"sparkJobNamespaces": [], "controllers": ["application", "history"]}
    here.write("old/values.yaml", values)
    here.write("new/values.yaml", values | {"jobDefaults": {"historyServer": "history"}})
    (operator,) = here.plan()["operators"]
    assert [note.rpartition(": ")[2] for note in operator["notes"] if "will wait" in note] == missing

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

"""Edits of a history server, and of the field that names one."""

import pytest

from tests.support.history import history_server
from tests.support.long_running import spark_connect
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
    job = application("etl", "jobs")
    created, deleted = here.change([job], [job, history_server()]), here.change([job, history_server()], [job])
    assert (created["effect"], deleted["effect"]) == ("create", "delete")
    assert deleted["notes"][0].startswith("Its event logs stay")
    assert "memory" in here.text()


@pytest.mark.parametrize(
    "make",
    [
        lambda **spec: application("etl", "jobs", **spec),
        lambda **spec: scheduled("nightly", "jobs", "@daily", template=spec),
        spark_connect,
    ],
    ids=["application", "schedule", "connect"],
)
def test_naming_a_server_restarts_nothing(here, make):
    change = here.change(make(), make(historyServer="history"))
    assert change["effect"] == "in-place"
    assert "applies from the" in change["notes"][0]

    here.sides(make(), make())
    values = {"sparkJobNamespaces": [], "controllers": ["application", "schedule", "connect", "history"]}
    here.write("old/values.yaml", values)
    here.write("new/values.yaml", values | {"jobDefaults": {"historyServer": "history"}})
    assert here.effects() == []
    assert here.plan()["operators"]

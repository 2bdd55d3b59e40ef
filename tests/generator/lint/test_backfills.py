"""`spec.backfills` and `expectedWithinSeconds`."""

import subprocess

import pytest
import yaml

from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.edits.backfills import describe, name_of
from sparkwright_sidecar.spark.schedule.validation import read_schedule
from tests.support.commands import CHECKOUT
from tests.support.objects import application
from tests.support.schedules import scheduled

EXAMPLE = CHECKOUT / "examples/schedules/backfill.yaml"
MAY = {"from": "2025-05-01", "to": "2025-05-31"}
ALWAYS = {"restartPolicy": {"type": "Always"}}


def daily(*backfills, schedule="0 7 * * *", **spec):
    return scheduled("etl", "jobs", schedule, timeZone="Europe/Berlin", backfills=list(backfills), **spec)


def findings(here, obj):
    here.write("etl.yaml", obj)
    return here.report("etl.yaml", "--ignore", "kubeflow")["findings"]


REFUSED = {
    "swapped dates": (daily(MAY | {"to": "2025-04-01"}), "[0].to", "swap the dates"),
    "no such day": (daily(MAY | {"to": "2025-06-31"}), "[0].to", "is no date"),
    "one date": (daily({"from": "2025-05-01"}), "[0].to", "give both"),
    "no tick": (daily({"tick": "2025-05-01T07:00:00Z"}), "[0].tick", "2025-05-02T07:00:00+02:00"),
    "no offset": (daily({"tick": "2025-05-01T07:00:00"}), "[0].tick", "write it as"),
    "too many": (daily(MAY, schedule="*/5 * * * *"), "[0].to", "end it before 2025-05-04"),
    "too many intervals": (daily(MAY, schedule="@every 5m"), "[0].to", "limit of 1,000"),
    "to come": (daily({"from": "2925-05-01", "to": "2925-05-02"}), "[0].from", "still to come"),
    "twice": (daily(MAY, MAY), "[1]", "a `name` of its own"),
    "one name": (daily(MAY | {"name": "a"}, MAY | {"name": "a", "only": "failed"}), "[1].name", "spec.backfills[0]"),
    "no end": (daily(MAY, concurrencyPolicy="Replace", template=ALWAYS), "[0]", "never ends"),
}


@pytest.mark.parametrize(("obj", "field", "words"), REFUSED.values(), ids=REFUSED)
def test_a_bad_entry_is_an_error_but_leaves_the_schedule_valid(here, obj, field, words):
    (found,) = findings(here, obj)
    assert (found["severity"], found["field"]) == ("error", f"spec.backfills{field}")
    assert words in found["message"]
    assert read_schedule(obj, Settings()).warnings == ()


@pytest.mark.parametrize("date", ["1.5.2025", "2025-5-1", 20250501])
def test_a_date_of_another_form_is_told_in_words(here, date):
    (found,) = findings(here, daily(MAY | {"from": date}))
    assert "must be a date; write it as 2026-06-01" in found["message"]
    assert "from:" in (here.root / "etl.yaml").read_text().splitlines()[found["line"] - 1]


def test_a_bad_template_hides_no_bad_entry_and_a_bad_schedule_invents_none(here):
    found = findings(here, daily(MAY | {"to": "2025-04-01"}, template={"driver": {"memory": "lots"}}))
    assert {each["field"] for each in found} == {"spec.template.driver.memory", "spec.backfills[0].to"}
    found = findings(here, daily({"tick": "2025-05-01T07:00:00+02:00"}, schedule=7))
    assert [each["field"] for each in found] == ["spec.schedule"]


@pytest.mark.parametrize(
    "obj",
    [
        daily(MAY, MAY | {"name": "again"}, MAY | {"only": "failed", "parallel": 4}),
        daily({"name": "typed-by-hand", "cancel": True}),
        daily({"tick": "2025-05-01T07:13:21Z"}, {"from": "2025-05-01", "to": "2025-05-01"}, schedule="@every 170h"),
        daily(expectedWithinSeconds=601, jitterSeconds=600),
    ],
)
def test_what_files_cannot_refute_is_clean(here, obj):
    assert findings(here, obj) == []


@pytest.mark.parametrize(
    ("obj", "field"),
    [
        (daily(MAY | {"parallel": 2}, concurrencyPolicy="Forbid"), "spec.backfills[0].parallel"),
        (daily({"tick": "2025-05-01T05:00:00Z", "parallel": 2}), "spec.backfills[0].parallel"),
        (daily(expectedWithinSeconds=600, jitterSeconds=600), "spec.expectedWithinSeconds"),
        (daily(expectedWithinSeconds=60, concurrencyPolicy="Replace", template=ALWAYS), "spec.expectedWithinSeconds"),
        (application("etl", "jobs", expectedWithinSeconds=60, **ALWAYS), "spec.expectedWithinSeconds"),
    ],
)
def test_what_cannot_have_its_effect_is_a_warning(here, obj, field):
    assert [(each["severity"], each["field"]) for each in findings(here, obj)] == [("warning", field)]


@pytest.mark.parametrize(
    "command",
    [
        ["kustomize", "build", "."],
        ["kubectl", "label", "--local", "-f", "templates/orders.yaml", "a=b", "-o", "yaml"],
        ["helm3", "template", "."],
        ["helm4", "template", "."],
    ],
    ids=lambda command: command[0],
)
def test_dates_without_quotes_make_the_same_requests_through_each_tool(here, command):
    written = EXAMPLE.read_text()
    if command[0].startswith("helm"):
        here.write("values.yaml", written)
        written = "{{ toYaml .Values }}"
    here.write("templates/orders.yaml", written)
    here.write("Chart.yaml", {"apiVersion": "v2", "name": "orders", "version": "1.0.0"})
    here.write("kustomization.yaml", {"resources": ["templates/orders.yaml"]})
    env = {"HOME": str(here.root)}
    built = subprocess.run([tool(command[0]), *command[1:]], check=True, capture_output=True, text=True, env=env).stdout

    assert here.found("-", "--ignore", "kubeflow", stdin=built) == []
    obj = yaml.safe_load(built) | {"metadata": {"name": "orders", "namespace": "jobs"}}
    assert [(name_of(each), describe(each)) for each in read_schedule(obj, Settings()).spec.backfills] == [
        ("2025-03-01-to-2025-03-31", "2025-03-01 to 2025-03-31"),
        ("corrected-prices", "2025-02-14T04:00:00Z"),
    ]


@pytest.mark.parametrize(
    ("tick", "rules"),
    [("2025-02-14T04:00:00+00:00", []), ("2025-02-14 04:00:00", ["kustomize"])],
    ids=["respelt", "given a zone"],
)
def test_kustomize_is_blamed_only_where_it_changes_the_meaning(here, tick, rules):
    here.write("orders.yaml", EXAMPLE.read_text().replace("2025-02-14T05:00:00+01:00", tick))
    here.write("kustomization.yaml", {"resources": ["orders.yaml"]})
    assert [rule for _, _, rule in here.found(".", "--ignore", "kubeflow")] == rules

"""A change of the operator's values."""

import pytest

from tests.support.long_running import spark_cluster
from tests.support.objects import application, merged
from tests.support.schedules import scheduled

VALUES = {"sparkJobNamespaces": ["etl", "ml"]}
OBJECTS = [
    application("train", "ml"),
    application("load", "etl"),
    scheduled("nightly", "etl", "0 2 * * *"),
    scheduled("pinned", "etl", "0 2 * * *", timeZone="UTC"),
    spark_cluster("shared", "etl"),
]


def planned(here, edit, before=VALUES):
    here.sides(OBJECTS, OBJECTS)
    here.write("old/values.yaml", before)
    here.write("new/values.yaml", merged(before, edit))
    plan = here.plan()
    (operator,) = plan["operators"]
    return operator, [(change["name"], change["effect"], change["fields"]) for change in plan["changes"]]


def test_a_dropped_namespace_names_its_jobs_and_the_rights_that_go(here):
    operator, changes = planned(here, {"sparkJobNamespaces": ["etl"]})
    assert (operator["restarts"], operator["namespacesDropped"]) == (True, ["ml"])
    assert changes == [("train", "refused", ["metadata.namespace"])]
    assert operator["unwatched"] == ["SparkApplication ml/train"]
    # The drivers keep theirs.
    assert {line.partition(":")[0] for line in operator["rightsLost"]} == {"the operator, in ml"}
    assert operator["rightsGained"] == []


def test_an_added_namespace_starts_the_jobs_that_waited_there(here):
    operator, changes = planned(here, VALUES, {"sparkJobNamespaces": ["etl"]})
    assert (operator["namespacesAdded"], changes) == (["ml"], [("train", "create", [])])
    assert any(line.startswith("ServiceAccount spark-operator-spark, in ml:") for line in operator["rightsGained"])


def test_going_from_a_list_to_all_namespaces_loses_no_right(here):
    operator, _ = planned(here, {"sparkJobNamespaces": []})
    assert operator["rightsLost"] == operator["unwatched"] == []
    assert {line.partition(":")[0] for line in operator["rightsGained"]} == {"the operator, in all namespaces"}


def test_a_new_permission_is_spelt_out(here):
    operator, _ = planned(here, {"configChanges": {"secrets": True}})
    assert operator["rightsGained"] == ["the operator, in etl, ml: get, list, watch on secrets"]


def test_more_replicas_restart_nothing(here):
    operator, _ = planned(here, {"replicas": 3}, VALUES | {"replicas": 2})
    assert (operator["restarts"], operator["differences"]) == (False, [{"field": "replicas", "before": 2, "after": 3}])


def test_a_default_zone_moves_the_schedules_that_name_none(here):
    operator, changes = planned(here, {"defaultTimeZone": "Asia/Tokyo"})
    assert changes == [("nightly", "reschedule", ["values.defaultTimeZone"])]
    assert operator["schedulesMoved"] == ["ScheduledSparkApplication etl/nightly"]


def test_job_defaults_rerun_nothing_and_roll_only_what_takes_them(here):
    defaults = {"nodeSelector": {"pool": "b"}}
    assert planned(here, {"jobDefaults": defaults})[1] == []
    _, changes = planned(here, {"jobDefaults": defaults}, VALUES | {"jobDefaults": {"alsoFor": ["SparkCluster"]}})
    assert changes == [("shared", "roll", ["values.jobDefaults.nodeSelector.pool"])]


def test_two_values_files_alone(here):
    here.write("a.yaml", VALUES)
    here.write("b.yaml", {"sparkJobNamespaces": ["ml"]})
    assert here.plan("a.yaml", "b.yaml")["operators"][0]["namespacesDropped"] == ["etl"]


def test_a_values_file_inside_one_side_has_its_counterpart_in_the_other(here):
    planned(here, {"defaultTimeZone": "Asia/Tokyo"})
    assert here.effects("old", "new", "-f", "new/values.yaml") == [("nightly", "reschedule")]


def test_a_rendered_tree_stands_for_its_values(here):
    from_values, changes = planned(here, {"sparkJobNamespaces": ["etl"], "defaultTimeZone": "Asia/Tokyo"})
    for side in ("old", "new"):
        rendered = here.run("render", "-f", f"{side}/values.yaml").stdout
        (here.root / side / "values.yaml").write_text(rendered)
    plan = here.plan()
    (operator,) = plan["operators"]
    assert operator | {"source": "", "differences": []} == from_values | {"source": "", "differences": []}
    assert [(change["name"], change["effect"], change["fields"]) for change in plan["changes"]] == changes
    assert operator["differences"] == [
        {"field": "pod.spec.containers[0].args.--namespaces", "before": "etl,ml", "after": "etl"},
        {"field": "defaultTimeZone", "before": "UTC", "after": "Asia/Tokyo"},
    ]


def test_a_rendered_tree_that_was_broken_by_hand_is_bad_input(here):
    here.write("a.yaml", here.run("render").stdout.replace("roleRef:", "role:"))
    result = here.run("plan", "a.yaml", "a.yaml")
    assert (result.exit_code, "lacks a field; render it again" in result.stderr) == (2, True)


def test_another_version_of_the_chart_restarts_it(here):
    def release(version):
        spec = {"chart": {"spec": {"chart": "sparkwright", "version": version}}, "values": VALUES}
        return {
            "apiVersion": "helm.toolkit.fluxcd.io/v2",
            "kind": "HelmRelease",
            "metadata": {"name": "a"},
            "spec": spec,
        }

    here.sides(release("0.1.0"), release("0.2.0"))
    (operator,) = here.plan()["operators"]
    assert (operator["restarts"], [each["after"] for each in operator["differences"]]) == (True, ["0.2.0"])


def test_each_environment_has_its_own_jobs(here):
    nightly = scheduled("nightly", "etl", "0 2 * * *")
    for side, zone in (("old", "UTC"), ("new", "Asia/Tokyo")):
        here.write(f"{side}/values.yaml", VALUES)
        here.write(f"{side}/environments/dev.yaml", {"replicas": 1})
        here.write(f"{side}/environments/prod.yaml", {"defaultTimeZone": zone})
        here.write(f"{side}/jobs/dev/nightly.yaml", nightly)
        here.write(f"{side}/jobs/prod/nightly.yaml", nightly)
    # A promotion: one cluster loses it, and the other runs it.
    here.write("old/jobs/dev/load.yaml", application("load", "etl"))
    here.write("new/jobs/prod/load.yaml", application("load", "etl"))
    plan = here.plan()
    assert [operator["source"] for operator in plan["operators"]] == ["environments/prod.yaml"]
    assert [(change["effect"], change["source"]) for change in plan["changes"]] == [
        ("delete", "old/jobs/dev/load.yaml:1"),
        ("reschedule", "new/jobs/prod/nightly.yaml:1"),
        ("create", "new/jobs/prod/load.yaml:1"),
    ]


ON = {"enabled": True}
CONSOLE_EDITS = {
    "on": ({}, ON, ["The console starts, in a Deployment of its own and with no rights"]),
    "off": (ON, {}, ["The console is removed"]),
    "another host": (ON, ON | {"allowedHosts": ["a.example.com"]}, ["The console restarts"]),
    "more replicas": (ON, ON | {"replicas": 2}, []),
}


@pytest.mark.parametrize("is_rendered", [False, True], ids=["values", "rendered"])
@pytest.mark.parametrize(("before", "after", "notes"), CONSOLE_EDITS.values(), ids=CONSOLE_EDITS)
def test_the_console_comes_and_goes_without_the_operator(here, before, after, notes, is_rendered):
    for side, console in (("old", before), ("new", after)):
        here.write(f"{side}/values.yaml", VALUES | {"console": console, "crds": {"install": False}})
        if is_rendered:
            # By this name the console's Deployment comes first.
            rendered = here.run("render", "-f", f"{side}/values.yaml", "--name", "team.a").stdout
            (here.root / side / "values.yaml").write_text(rendered)
    (operator,) = here.plan()["operators"]
    assert (operator["restarts"], operator["notes"], operator["rightsGained"]) == (False, notes, [])
    assert [each["field"].partition(".")[0] for each in operator["differences"]] == ["console"]

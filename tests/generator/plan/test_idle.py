"""What a plan says of servers that stop, and of workers that autoscale."""

import pytest

from tests.support.long_running import group, spark_cluster, spark_connect


@pytest.mark.parametrize(
    ("before", "after", "effect", "note"),
    [
        ({}, {"idleTimeoutSeconds": 60}, "in-place", "It stops once it has had no session for 60 s"),
        ({"idleTimeoutSeconds": 60}, {}, "in-place", "It no longer stops when idle"),
        ({}, {"suspend": True, "image": "a:1"}, "suspend", None),
        ({"suspend": True}, {}, "resume", None),
        (
            {"suspend": True},
            {"suspend": True, "image": "a:1"},
            "in-place",
            "It is suspended, so the edit applies when it is resumed",
        ),
        ({}, {"restartPolicy": {"type": "Never"}}, "roll", "A server that ends is not restarted"),
        (
            {"restartPolicy": {"type": "Never"}},
            {"restartPolicy": {"onFailureRetries": 2}},
            "in-place",
            "A server that ends is restarted if it has failed, at most 2 times",
        ),
    ],
)
def test_an_edit_of_a_server(here, before, after, effect, note):
    change = here.change(spark_connect(**before), spark_connect(**after))
    assert (change["effect"], change.get("notes", [])) == (effect, [note] if note else [])


def scaled(**bounds):
    return spark_cluster(workerGroups=[group("a", None, autoscaling=bounds)])


FIXED = spark_cluster(workerGroups=[group("a", 2)])


@pytest.mark.parametrize(
    ("before", "after", "note"),
    [
        (FIXED, scaled(maxReplicas=4), "autoscales from 0 to 4 workers, and removes one that is idle for 300 s"),
        (scaled(maxReplicas=4), scaled(maxReplicas=1), "above the new maximum go once they have no work"),
        (scaled(maxReplicas=4), FIXED, "no longer autoscales, and has 2 workers"),
        (spark_cluster(workerGroups=[]), scaled(maxReplicas=4), "is created, and autoscales from 0 to 4 workers"),
    ],
)
def test_an_edit_of_autoscaling(here, before, after, note):
    (told,) = [each for each in here.change(before, after)["notes"] if each.startswith("workers/a ")]
    assert told.endswith(note)


def test_new_bounds_restart_nothing_and_the_minimum_is_what_is_requested(here):
    change = here.change(scaled(maxReplicas=4), scaled(minReplicas=3, maxReplicas=4))
    requests = change["requests"]
    assert (change["effect"], requests["after"]["cpu"] - requests["before"]["cpu"]) == ("in-place", 3)

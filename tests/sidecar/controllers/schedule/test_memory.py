"""A schedule's next run starts at the memory that last worked."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.controllers.schedule.observed import read_run
from tests.sidecar.controllers.schedule.test_backfills import MAY
from tests.sidecar.controllers.schedule.test_decide import at, running
from tests.sidecar.controllers.schedule.test_history import KEEP_NONE

POLICY = {"type": "OnFailure", "onFailureRetries": 2, "memoryGrowth": {"limit": "8g"}}
TEMPLATE = {"restartPolicy": POLICY, "executor": {"memory": "1g", "memoryOverhead": "400m"}}


def raised(overhead):
    return {"executor": {"heapMib": 1024, "overheadMib": overhead, "specHeapMib": 1024, "specOverheadMib": 400}}


def starting_memory(world):
    """Of the run that was made last."""
    *_, app = world.created.values()
    return json.loads(app["metadata"]["annotations"].get(labels.RAISED_MEMORY, "{}"))


def tick(world):
    world.settle(world.now + timedelta(hours=1))
    return world.live_runs()[-1]


def end(world, run, memory, state=State.COMPLETED):
    status = {"observedGeneration": 1, "applicationState": {"state": state}, "raisedMemory": memory}
    world.runs[run.name] = replace(read_run(world.created[run.name] | {"status": status}), held_for=None)


def grown(**spec):
    world = running(template=TEMPLATE, **spec)
    end(world, tick(world), raised(600))
    world.settle()
    return world


def edit_template(world, **changes):
    world.edit(template=world.obj["spec"]["template"] | changes)
    world.settle()


@pytest.mark.parametrize("occasion", [{}, {"runNowToken": "1"}, {"backfills": [MAY]}], ids=str)
def test_each_kind_of_run_starts_with_it_once_the_run_that_found_it_is_pruned(occasion):
    world = grown(**KEEP_NONE)
    assert (world.runs, world.status["raisedMemory"]) == ({}, raised(600))
    world.edit(**occasion)
    world.settle(None if occasion else at("06:00"))
    assert len(world.live_runs()) == 1
    assert starting_memory(world) == raised(600)


def test_a_tick_that_waited_for_the_run_gets_its_memory():
    world = running(template=TEMPLATE, concurrencyPolicy="Forbid")
    first = tick(world)
    assert tick(world) == first
    end(world, first, raised(600))
    world.settle()
    assert starting_memory(world) == raised(600)


def test_a_run_that_its_ttl_took_at_once_counts():
    world = running(template=TEMPLATE)
    end(world, run := tick(world), raised(600))
    world.delete(world.runs[run.name])
    tick(world)
    assert starting_memory(world) == raised(600)


def test_a_failed_run_neither_raises_nor_resets_it():
    world = grown()
    end(world, tick(world), raised(900), State.FAILED)
    tick(world)
    assert starting_memory(world) == raised(600)


def test_of_overlapping_runs_the_one_that_needed_most_counts():
    world = running(template=TEMPLATE)
    runs = [tick(world) for _ in range(3)]
    for run, memory in zip(runs, (raised(900), raised(600), {}), strict=True):
        end(world, run, memory)
        world.settle()
    assert world.status["raisedMemory"] == raised(900)


DROPPING = {
    "heap": {"executor": {"memory": "2g", "memoryOverhead": "400m"}},
    "overhead": {"executor": {"memory": "1g", "memoryOverhead": "500m"}},
    "a limit below it": {"restartPolicy": POLICY | {"memoryGrowth": {"limit": "1500m"}}},
    "no growth": {"restartPolicy": {"type": "OnFailure", "onFailureRetries": 2}},
}


@pytest.mark.parametrize("change", DROPPING.values(), ids=DROPPING)
def test_an_edit_drops_it_for_good_though_runs_that_had_it_are_kept_or_live(change):
    world = grown()
    live = tick(world)
    edit_template(world, **change)
    assert "raisedMemory" not in world.status
    edit_template(world, **TEMPLATE)
    end(world, live, raised(600))
    tick(world)
    assert starting_memory(world) == {}


def test_other_edits_keep_it_and_so_does_an_invalid_one():
    world = grown()
    edit_template(world, driver={"memory": "lots"})
    edit_template(world, driver={"memory": "2g"}, image="spark:next")
    tick(world)
    assert starting_memory(world) == raised(600)


def test_a_run_of_an_earlier_size_tells_nothing():
    world = running(template=TEMPLATE)
    run = tick(world)
    edit_template(world, **DROPPING["heap"])
    end(world, run, raised(600))
    tick(world)
    assert starting_memory(world) == {}


def test_the_schedules_own_annotation_stays_with_it():
    world = running(template=TEMPLATE, metadata={"annotations": {labels.RAISED_MEMORY: json.dumps(raised(900))}})
    tick(world)
    assert starting_memory(world) == {}

"""What a plan from files says of retry rules, memory growth and update strategies."""

import pytest

from sparkwright.documents.writing import dump_yaml
from tests.generator.plan.test_effects import job, nightly

RETRIES = {"type": "OnFailure", "onFailureRetries": 2}
GROWTH = {"restartPolicy": RETRIES | {"memoryGrowth": {"limit": "8g"}}}
RULES = {"rules": [{"causes": ["Evicted"], "action": "RetryFree"}]}
PREFLIGHT, ROLLBACK = {"updateStrategy": {"preflight": True}}, {"updateStrategy": {"rollbackWithinSeconds": 300}}
NEW = {"image": "spark:next"}
QUEUED = {"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "batch"}}}

EDITS = {
    "rules alone": ({}, {"restartPolicy": RETRIES | RULES}, "in-place", "rules applies from the next failure"),
    "growth alone": ({"restartPolicy": RETRIES}, GROWTH, "in-place", "memoryGrowth applies from the next attempt"),
    "a strategy alone": ({}, ROLLBACK, "in-place", "updateStrategy only decides"),
    "preflight, also in the same edit": ({}, PREFLIGHT | NEW, "rerun", "only if a trial shows"),
    "rollback": (ROLLBACK, ROLLBACK | NEW, "rerun", "fails within 300 s, it goes back"),
    "rollback in the same edit": ({}, ROLLBACK | NEW, "rerun", "No rollback: rollbackWithinSeconds comes with"),
    "rollback in a queue": (QUEUED | ROLLBACK, QUEUED | ROLLBACK | NEW, "rerun", "No rollback: Kueue"),
    "memory": (GROWTH, GROWTH | {"executor": {"memory": "2g"}}, "rerun", "has raised the executor's memory"),
}


@pytest.mark.parametrize(("before", "after", "effect", "words"), EDITS.values(), ids=EDITS)
def test_an_edit_of_a_job(here, before, after, effect, words):
    change = here.change(job(**before), job(**after))
    assert change["effect"] == effect
    assert words in "\n".join(change["notes"])


def test_a_rerun_of_the_same_spec_has_no_trial_and_no_rollback_and_keeps_its_memory(here):
    spec = GROWTH | {"updateStrategy": {"preflight": True, "rollbackWithinSeconds": 300}}
    (note,) = here.change(job(**spec), job(**spec, rerunToken="1"))["notes"]
    assert note.startswith("A live driver is stopped")


def test_an_edit_of_a_templates_memory(here):
    change = here.change(nightly(template=GROWTH), nightly(template=GROWTH | {"driver": {"memory": "2g"}}))
    assert change["notes"][-1].startswith("If memoryGrowth has raised the driver's memory")


DEFAULTS = {"jobDefaults": {"restartPolicy": RULES}}


@pytest.mark.parametrize("values", [DEFAULTS, {"namespaceSettings": {"jobs": DEFAULTS}}], ids=["all", "namespace"])
def test_default_rules_restart_no_job(here, values):
    here.sides(job(restartPolicy=RETRIES), job(restartPolicy=RETRIES))
    for side, more in (("old", {}), ("new", values)):
        here.write(f"{side}/values.yaml", dump_yaml({"sparkJobNamespaces": ["jobs"]} | more))
    plan = here.plan()
    assert plan["changes"] == []
    (note,) = plan["operators"][0]["notes"]
    assert "next failure" in note

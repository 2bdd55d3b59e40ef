"""Mistakes in retry rules and memory growth."""

import pytest

from sparkwright.documents.writing import dump_yaml
from tests.support.objects import application

POLICY = {"type": "OnFailure", "onFailureRetries": 2}
RULES = {
    "misspelt": ({"causes": ["Evictd"]}, 'causes[0]: cannot be "Evictd"; did you mean "Evicted"?'),
    "unheard of": ({"causes": ["Xyz"]}, "causes[0]: should be 'Evicted', 'DriverDeleted'"),
    "no causes": ({"causes": []}, "causes: must not be empty; add an item, or remove the field"),
    "success": ({"exitCodes": [0]}, "exitCodes[0]: should be greater than or equal to 1"),
}


@pytest.mark.parametrize("in_values", [False, True])
@pytest.mark.parametrize(("rule", "words"), RULES.values(), ids=RULES)
def test_a_wrong_rule(here, rule, words, in_values):
    job = application("etl", "default", restartPolicy=POLICY | {"rules": [rule]})
    here.write("values.yaml", dump_yaml({"jobDefaults": {"restartPolicy": {"rules": [rule]}}} if in_values else job))
    result = here.run("lint", "values.yaml")
    assert result.exit_code == 1
    assert f"restartPolicy.rules[0].{words}" in result.output


@pytest.mark.parametrize(
    ("growth", "exit_code", "words"),
    [({"factor": 2}, 0, "0 errors"), ({"factor": 1}, 1, "greater than 1"), ({"limit": "1.5g"}, 1, "write 1536m")],
)
def test_growth(here, growth, exit_code, words):
    job = application("etl", "default", restartPolicy=POLICY | {"memoryGrowth": {"limit": "8g"} | growth})
    here.write("job.yaml", dump_yaml(job))
    result = here.run("lint", "job.yaml")
    assert (result.exit_code, words in result.output) == (exit_code, True)

"""The manual's list of differences from Kubeflow's operator is the code's, and `lint` finds each."""

import ast
import re
from collections import Counter

import pytest

from sparkwright_sidecar.api.differences import Difference
from tests.support.commands import CHECKOUT
from tests.support.kubeflow_differences import SAMPLES
from tests.support.objects import application, merged

SECTIONS = {"Refused": "error", "Run otherwise, with a warning": "warning", "Run otherwise, with a note": "note"}
# For each file of a job's rules, the refusals that name no difference. Under Kubeflow's operator, spark-submit, the
# driver or the API server refuses the same, or the field does not exist.
FAILS_THERE_TOO = {
    "healing_rules.py": 1,
    "conf.py": 7,
    "conf_rules.py": 5,
    "conf_to_pod.py": 4,
    "conf_volumes.py": 3,
    "draft.py": 1,
    "driver.py": 2,
    "findings.py": 1,
    "ingress.py": 2,
    "monitoring.py": 1,
    "resources.py": 5,
    "role_fields.py": 6,
    "secret_conf.py": 1,
    "spec_rules.py": 5,
}


def listed():
    page = (CHECKOUT / "docs/moving-in.md").read_text()
    sections = dict(re.findall(r"^### (.+)\n((?:(?!#).*\n)+)", page, re.MULTILINE))
    return {
        name: level
        for title, level in SECTIONS.items()
        for name in re.findall(r"^\| `([\w-]+)` \|", sections[title], re.MULTILINE)
    }


def test_the_manual_lists_each_difference_and_no_other():
    assert list(listed()) == list(Difference) == list(SAMPLES)


@pytest.mark.parametrize("name", SAMPLES)
def test_lint_finds_it_as_the_manual_says(here, name):
    here.write("job.yaml", SAMPLES[name])
    report = here.report("job.yaml")
    found = {(each["difference"], each["severity"]) for each in report["findings"] if each["difference"]}
    found |= {(each, "note") for each in re.findall(r"\(([\w-]+) in docs/moving-in", "".join(report["notes"]))}
    assert found == {(name, listed()[name])}
    assert name in here.run("lint", "job.yaml").output


def test_a_manifest_that_kubeflow_would_not_take_gets_no_note(here):
    here.write("plain.yaml", application("plain", "jobs"))
    here.write("ours.yaml", merged(SAMPLES["retry-wait"], {"spec": {"type": None}}))
    assert here.report(".")["notes"] == []


def test_a_new_refusal_is_listed_or_known_to_fail_under_kubeflow_too():
    unnamed = Counter(
        file.name
        for file in (CHECKOUT / "sidecar/sparkwright_sidecar/spark/application").glob("*.py")
        for call in ast.walk(ast.parse(file.read_text()))
        if isinstance(call, ast.Call)
        and getattr(call.func, "attr", "") in ("error", "refuse")
        and len(call.args) == 2
        and not isinstance(call.args[1], ast.Starred)
    )
    assert dict(unnamed) == FAILS_THERE_TOO, "pass a Difference and list it in docs/moving-in.md, or count it here"


def test_the_notes_say_how_to_drop_them(here):
    here.write("job.yaml", SAMPLES["retry-wait"])
    assert "--ignore kubeflow" in here.run("lint", "job.yaml").stderr
    assert here.report("--ignore", "kubeflow", "job.yaml")["notes"] == []

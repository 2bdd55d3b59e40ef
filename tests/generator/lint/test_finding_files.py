"""Runs that find nothing to check, and large files that are not worth reading."""

import json
import tracemalloc

import pytest

from sparkwright.documents.document import MAX_BYTES
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Report
from sparkwright.lint.run import lint
from tests.support.manifests import JOB

PADDING = "# padding\n" * 60_000
SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"


@pytest.mark.parametrize(
    ("options", "status"),
    [([], 0), (["--strict"], 1), (["--strict", "--skip-unrelated"], 0), (["--strict", "--ignore=nothing-checked"], 0)],
)
def test_checking_nothing_fails_a_strict_run(here, options, status):
    here.write("jobs/settings.yaml", SETTINGS)
    assert here.run("lint", *options, "jobs").exit_code == status


@pytest.mark.parametrize(
    ("row", "size"),
    [(json.dumps({"kind": "row", "id": 1}) + "\n", MAX_BYTES + 100), (f"---\n{SETTINGS}", 10_000_000)],
    ids=["past the limit of size", "other people's objects"],
)
def test_a_large_unrelated_file_is_never_held_in_memory(here, row, size):
    here.write("data.json", row * (size // len(row)))
    tracemalloc.start()
    report = lint(["."], ignore=["nothing-checked"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (report.findings, report.passed_over) == ([], 1)
    assert peak < size / 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32-be"])
def test_what_is_ours_is_found_at_the_end_of_a_large_file(here, encoding):
    (here.root / "all.yaml").write_text(PADDING + JOB, encoding=encoding)
    (here.root / "prod.yaml").write_text(PADDING + "sparkJobNamespaces: []\n", encoding=encoding)
    report = here.report(".")
    assert (report["manifests"], report["valuesFiles"]) == (1, 1)


def test_a_caller_that_applies_every_kind_gets_those_of_a_large_file(here):
    here.write("all.yaml", PADDING + SETTINGS)
    collector = Collector(Report())
    collector.add(".", named=False)
    assert [document.data["kind"] for document in collector.objects] == ["ConfigMap"]

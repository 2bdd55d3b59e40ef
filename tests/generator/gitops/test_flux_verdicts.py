"""The health expressions, held to the verdicts of the real Flux. tests/interop/test_flux_health.py records those."""

import pytest

from tests.support.gitops import Flux, printed
from tests.support.recordings import recorded

RECORDING = recorded("flux-health")
pytestmark = pytest.mark.parametrize("wait_for", ["running", "completed"])


def test_the_expressions_are_those_that_flux_has_run(wait_for):
    """cel-python takes much that Flux refuses, so a changed expression needs a new recording."""
    *_, sync = printed("gitops", "flux", "--wait-for", wait_for)
    recorded_checks = RECORDING["expressions"][wait_for]
    # A history server has a cluster's expressions.
    of_a_cluster = next(each for each in recorded_checks if each["kind"] == "SparkCluster")
    assert sync["spec"]["healthCheckExprs"] == [*recorded_checks, of_a_cluster | {"kind": "SparkHistoryServer"}]


def test_cel_python_gives_fluxs_verdicts(wait_for):
    flux, rows = Flux("--wait-for", wait_for), RECORDING["rows"]
    assert {name: flux.health(row["object"]) for name, row in rows.items()} == {
        name: row["verdicts"][wait_for] for name, row in rows.items()
    }

"""A short form of the benchmark. It needs no node, only more time."""

import json
import sys

from bench.__main__ import MEASURES
from tests.support.commands import CHECKOUT, run


def test_every_measure_of_the_benchmark_gives_figures(tmp_path):
    """At this size the figures say nothing about speed, so none is judged."""
    output = tmp_path / "bench.json"
    run(sys.executable, "-m", "bench", "--scale", "0.005", "--output", output, cwd=CHECKOUT)
    result = json.loads(output.read_text())
    assert {name for name, measure in result.items() if measure["figures"]} == set(MEASURES)
    assert "a bare client" in output.with_suffix(".svg").read_text()

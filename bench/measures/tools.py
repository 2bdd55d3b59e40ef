"""`render` and `lint` as whole processes, beside Helm and a plain YAML load."""

import sys
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from statistics import median

from bench.commands import run_timed
from bench.figures import Figure
from bench.jobs import realistic_application
from bench.rig import Rig
from sparkwright.documents.writing import dump_yaml
from sparkwright.sandbox.process import scratch_directory
from sparkwright.sandbox.toolchain import tool
from tests.support.commands import CHECKOUT
from tests.support.objects import application

_SPARKWRIGHT = Path(sys.executable).with_name("sparkwright")
_LOAD = """
import pathlib, sys, yaml
for file in pathlib.Path(sys.argv[1]).iterdir():
    list(yaml.load_all(file.read_bytes(), yaml.CSafeLoader))
"""


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    with scratch_directory() as directory:

        def in_turns(*commands: Sequence[str | Path]) -> list[float]:
            rounds = []
            for _ in range(rig.sizes.of(21)):
                rounds.append([run_timed(command, directory).wall for command in commands])
            return [median(walls) * 1000 for walls in zip(*rounds, strict=True)]

        template = [
            "template",
            "sparkwright",
            CHECKOUT / "charts/sparkwright",
            "--include-crds",
            "-n",
            "spark-operator",
        ]
        ours, *helms = in_turns([_SPARKWRIGHT, "render"], [tool("helm3"), *template], [tool("helm4"), *template])
        for version, helm in zip((3, 4), helms, strict=True):
            yield Figure("sparkwright render", ours, "ms", f"Helm {version} template", helm, at_most=4)

        count = rig.sizes.of(1000)
        for kind, build in (("minimal", application), ("realistic", realistic_application)):
            (directory / kind).mkdir()
            for number in range(count):
                (directory / kind / f"job-{number}.yaml").write_text(dump_yaml(build(f"job-{number}", "default")))
            ours, loading = in_turns([_SPARKWRIGHT, "lint", kind], [sys.executable, "-c", _LOAD, kind])
            yield Figure(f"lint of {count:,} {kind} manifests", ours, "ms", "PyYAML's C loader", loading, at_most=3)

"""`render`, `lint` and `plan` as whole processes, beside Helm and a plain YAML load."""

import json
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from statistics import median

from bench.commands import run_timed
from bench.figures import Figure
from bench.jobs import realistic_application
from bench.rig import Rig
from sparkwright.documents.writing import dump_yaml
from sparkwright.sandbox.process import scratch_directory
from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.base import Json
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
            _write_jobs(directory / kind, build, count, count)
            _write_jobs(directory / f"{kind}-before", build, count, 0)
            _write_jobs(directory / f"{kind}-nearly", build, count, count - 1)
            ours, loading, *plans = in_turns(
                [_SPARKWRIGHT, "lint", kind],
                [sys.executable, "-c", _LOAD, kind],
                [_SPARKWRIGHT, "plan", f"{kind}-nearly", kind],
                [_SPARKWRIGHT, "plan", f"{kind}-before", kind],
            )
            yield Figure(f"lint of {count:,} {kind} manifests", ours, "ms", "PyYAML's C loader", loading, at_most=3)
            for edited, plan in zip(("one", "all"), plans, strict=True):
                title = f"plan of {count:,} {kind} manifests, {edited} edited"
                yield Figure(title, plan, "ms", "their lint", ours, at_most=2.5)

        for folder in ("alone", "beside"):
            (directory / folder).mkdir()
            (directory / folder / "job.yaml").write_text(dump_yaml(application("job", "default")))
        rows = [{"id": number, "kind": "row", "tags": ["a", "b"]} for number in range(220_000)]
        (directory / "beside/rows.json").write_text(json.dumps(rows))
        beside, alone = in_turns([_SPARKWRIGHT, "lint", "beside"], [_SPARKWRIGHT, "lint", "alone"])
        yield Figure("lint of a job beside 10 MB of JSON", beside, "ms", "the job alone", alone, at_most=1.5)


def _write_jobs(folder: Path, build: Callable[[str, str], Json], count: int, edited: int) -> None:
    """The edit is a new image, which reruns a job."""
    folder.mkdir()
    for number in range(count):
        job = build(f"job-{number}", "default")
        job["spec"]["image"] += "-next" if number < edited else ""
        (folder / f"job-{number}.yaml").write_text(dump_yaml(job))

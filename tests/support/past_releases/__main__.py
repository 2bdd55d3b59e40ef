"""Record each release in `RELEASES` that has no recording yet. One that exists is never rebuilt."""

import json

from sparkwright.sandbox.process import scratch_directory
from tests.support.past_releases import RELEASES
from tests.support.past_releases.scenario import left_by_live


def write(path, sections):
    """One entry to a line."""
    lists = (
        f"{json.dumps(name)}: [\n" + ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries) + "\n]"
        for name, entries in sections.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(lists) + "\n}\n")
    print(f"wrote {path}")


for release in RELEASES:
    if not (path := release.recording("interface")).exists():
        with scratch_directory() as directory:
            write(path, release.unpack(directory).interface())
    if not (path := release.recording("cluster")).exists():
        with left_by_live(release) as (_, left):
            write(path, left)

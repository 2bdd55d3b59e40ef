"""What a file's place in a repository says about it."""

import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from sparkwright.documents import DocumentError, read_documents

_SUFFIXES = (".yaml", ".yml", ".json")
KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# These need not name a kind, and share keys such as `resources` with our values.
TOOL_FILES = (*KUSTOMIZATIONS, "Chart.yaml")
_NOT_SOURCE = ("node_modules", "site-packages")
OUR_CHART = "sparkwright"


def files_under(folder: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """YAML and JSON files, shallowest first, outside hidden folders. Each folder is entered once, links or not."""
    entered = {os.path.realpath(folder)}
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        wanted = []
        for name in sorted(folders):
            real = os.path.realpath(Path(parent, name))
            if not name.startswith(".") and name not in _NOT_SOURCE and real not in entered:
                entered.add(real)
                wanted.append(name)
        folders[:] = wanted
        for name in sorted(files):
            if name in KUSTOMIZATIONS or (name.lower().endswith(_SUFFIXES) and not name.startswith(".")):
                file = str(Path(parent, name))
                # A pipe is left out, as opening it would wait for ever; a broken link is reported.
                if os.path.isfile(file) or not os.path.exists(file):  # noqa: PTH110, PTH113
                    yield file


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """A pattern matches any run of whole parts of the path, so `vendor` and `*.gen.yaml` work at any depth."""
    return any(fnmatch(f"/{path}/", f"*/{Path(pattern).as_posix().strip('/')}/*") for pattern in patterns)


def kustomization_in(folder: str | Path) -> str | None:
    return next(filter(os.path.isfile, (str(Path(folder, name)) for name in KUSTOMIZATIONS)), None)


class Folder:
    """Facts shared by the files of one folder, read once."""

    def __init__(self, path: Path, parent: "Folder | None") -> None:
        self.is_chart = os.path.isfile(path / "Chart.yaml")  # noqa: PTH113 - Path.is_file raises without permission.
        self.is_another_chart = self.is_chart and _mapping_in(path / "Chart.yaml").get("name") != OUR_CHART
        # This folder and those above it that have a kustomization, the nearest first.
        self.kustomized: list[Path] = [path] if kustomization_in(path) else []
        self.is_versioned: bool = bool(self.kustomized) or os.path.lexists(path / ".git")
        self.holds_templates: bool = False
        if parent is not None:
            self.kustomized += parent.kustomized
            self.is_versioned |= parent.is_versioned
            self.holds_templates = parent.holds_templates or (parent.is_chart and path.name == "templates")


def folder_at(path: Path, known: dict[Path, Folder]) -> Folder:
    """`path` is absolute. `known` keeps each folder that has been read."""
    if path not in known:
        known[path] = Folder(path, None if path == path.parent else folder_at(path.parent, known))
    return known[path]


def _mapping_in(path: Path) -> dict[str, Any]:
    try:
        documents = read_documents(str(path), tolerant=True)
    except DocumentError:
        return {}
    return documents[0].data if documents and isinstance(documents[0].data, dict) else {}

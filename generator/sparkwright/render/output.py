"""A rendered tree on disk. A record of the files written tells ours from everyone else's."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from sparkwright.errors import InputError

# With no .yaml or .json suffix, neither Flux nor Argo CD loads it.
RECORD = ".sparkwright-files"
_RECORD_HEADER = "# The files that `sparkwright render` wrote here, and the only ones it will replace or remove.\n"

Changes = dict[str, tuple[str | None, str | None]]
"""The old and the new text of each file that differs. None is no file."""


def write_tree(directory: Path, files: Mapping[str, str]) -> Changes:
    """Make `directory` hold `files`, and none that an earlier render left. On failure it stays as it was."""
    with _reporting(directory):
        changes = _changes(directory, files)
        ours = {RECORD, *_recorded(directory)}
        if foreign := [name for name, (old, _) in changes.items() if old is not None and name not in ours]:
            raise InputError(
                f"{directory / foreign[0]}: sparkwright did not write this file and will not replace it; "
                "move it away, or render into another folder"
            )
        if changes:
            apply_changes(directory, changes)
        return changes


def tree_diff(directory: Path, files: Mapping[str, str]) -> str:
    """What `write_tree` would change, as a unified diff. Empty if nothing."""
    with _reporting(directory):
        changes = _changes(directory, files)
    lines = [
        line
        for name, (old, new) in changes.items()
        for line in difflib.unified_diff(
            (old or "").splitlines(keepends=True),
            (new or "").splitlines(keepends=True),
            "/dev/null" if old is None else str(directory / name),
            "/dev/null" if new is None else f"{directory / name} (rendered)",
        )
    ]
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def with_record(files: Mapping[str, str]) -> dict[str, str]:
    return {**files, RECORD: _RECORD_HEADER + "".join(f"{name}\n" for name in sorted(files))}


@contextmanager
def _reporting(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or directory}: {error.strerror}; nothing was changed") from None


def _changes(directory: Path, files: Mapping[str, str]) -> Changes:
    wanted = with_record(files)
    texts = {name: (_read(directory, name), wanted.get(name)) for name in sorted({*wanted, *_recorded(directory)})}
    return {name: (old, new) for name, (old, new) in texts.items() if old != new}


def _read(directory: Path, name: str) -> str | None:
    path = directory / name
    if not path.resolve().is_relative_to(directory.resolve()):
        raise InputError(f"{path}: is a link that leads out of {directory}; remove it")
    try:
        # Text mode, so that a checkout with CRLF line ends is not drift.
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return None


def _recorded(directory: Path) -> Iterator[str]:
    for number, name in enumerate((_read(directory, RECORD) or "").splitlines(), 1):
        if name.startswith("/") or ".." in PurePosixPath(name).parts or "\0" in name:
            raise InputError(f"{directory / RECORD}:{number}: {name!r} is not a file of this folder; remove the line")
        if name and not name.startswith("#"):
            yield name


def apply_changes(directory: Path, changes: Changes) -> None:
    """Write everything aside first; then only renames remain, and those can be taken back."""
    existed = directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".sparkwright-", dir=directory) as staging, ExitStack() as undo:
            renames = []
            for index, (name, (old, new)) in enumerate(changes.items()):
                if old is not None:
                    renames.append((directory / name, Path(staging, f"old-{index}")))
                if new is not None:
                    Path(staging, f"new-{index}").write_text(new, encoding="utf-8", newline="\n")
                    renames.append((Path(staging, f"new-{index}"), directory / name))
            for source, target in renames:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
                undo.callback(target.rename, source)
            undo.pop_all()
    finally:
        _remove_empty_folders(directory, changes, existed)


def _remove_empty_folders(directory: Path, changes: Changes, keep_top: bool) -> None:
    folders = {directory / folder for name in changes for folder in PurePosixPath(name).parents}
    for folder in sorted(folders - {directory} if keep_top else folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()

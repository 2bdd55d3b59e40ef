"""A rendered tree on disk. A record of the files written tells ours from everyone else's."""

import difflib
import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from sparkwright.errors import InputError
from sparkwright.render.locking import reading, writing

# With no .yaml or .json suffix, neither Flux nor Argo CD loads it.
RECORD = ".sparkwright-files"
_RECORD_HEADER = "# The files that `sparkwright render` wrote here, and the only ones it will replace or remove.\n"
_STAGING = ".sparkwright-staging"

Changes = dict[str, tuple[str | None, str | None]]
"""The old and the new text of each file that differs. None is no file."""


def write_tree(directory: Path, files: Mapping[str, str]) -> Changes:
    """Make `directory` hold `files`, and none that an earlier render left. On failure it stays as it was."""
    with _reporting(directory), writing(directory):
        changes = _changes(directory, files)
        ours = {RECORD, *_recorded(directory)}
        if foreign := [name for name, (old, _) in changes.items() if old is not None and name not in ours]:
            raise InputError(
                f"{directory / foreign[0]}: sparkwright did not write this file and will not replace it; "
                "move it away, or render into another folder"
            )
        steps = [(name, new) for name, (_, new) in changes.items() if name != RECORD]
        if RECORD in changes:
            # Meanwhile the record lists both trees, so the next render can finish one that was killed.
            steps = [(RECORD, _record({*ours, *files} - {RECORD})), *steps, (RECORD, _record(files))]
        _carry_out(directory, steps)
        _remove_empty_folders(directory, ours)  # Those that a killed render left.
        return changes


def tree_diff(directory: Path, files: Mapping[str, str]) -> str:
    """What `write_tree` would change, as a unified diff. Empty if nothing."""
    with _reporting(directory), reading(directory):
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
    return {**files, RECORD: _record(files)}


def _record(names: Iterable[str]) -> str:
    return _RECORD_HEADER + "".join(f"{name}\n" for name in sorted(names))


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
    """Make all of them or none, in a folder that may get rendered trees inside it, each with its record."""
    records = [name for name in changes if PurePosixPath(name).name == RECORD]
    with ExitStack() as locks:
        for folder in sorted({directory, *((directory / name).parent for name in records)}):
            locks.enter_context(writing(folder))
        for name, (old, _) in changes.items():
            # Whoever had the lock before us may have written it since the caller looked.
            if old is None and os.path.lexists(directory / name):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), directory / name)
        _carry_out(directory, [(name, changes[name][1]) for name in dict.fromkeys([*records, *changes])])


def _carry_out(directory: Path, steps: Sequence[tuple[str, str | None]]) -> None:
    """Give each file its text, or remove it, in order. On failure the steps so far are taken back."""
    staging = directory / _STAGING
    if staging.exists():
        shutil.rmtree(staging)  # We hold the lock, so its owner was killed.
    if not steps:
        return
    staging.mkdir()
    try:
        for index, (_, text) in enumerate(steps):
            if text is not None:
                (staging / f"new-{index}").write_text(text, encoding="utf-8", newline="\n")
        with ExitStack() as undo:
            for index, (name, text) in enumerate(steps):
                path, backup = directory / name, staging / f"old-{index}"
                if text is None:
                    path.rename(backup)
                    undo.callback(_move, backup, path)
                    _remove_empty_folders(directory, [name])
                else:
                    _replace(path, staging / f"new-{index}", backup, undo)
            undo.pop_all()
    finally:
        shutil.rmtree(staging)
        _remove_empty_folders(directory, (name for name, _ in steps))


def _replace(path: Path, new: Path, backup: Path, undo: ExitStack) -> None:
    if os.path.lexists(path):
        # A copy, so that the file is at no time missing.
        shutil.copy2(path, backup, follow_symlinks=False)
        undo.callback(_move, backup, path)
    else:
        undo.callback(path.unlink, missing_ok=True)
    _move(new, path)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)


def _remove_empty_folders(directory: Path, names: Iterable[str]) -> None:
    folders = {directory / folder for name in names for folder in PurePosixPath(name).parents}
    for folder in sorted(folders - {directory}, reverse=True):
        with suppress(OSError):
            folder.rmdir()

"""The three ways to ask for a plan. Each takes the options of `sparkwright plan`, and raises InputError."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from sparkwright.errors import InputError
from sparkwright.plan.compare import compare
from sparkwright.plan.files import read_files
from sparkwright.plan.result import Plan
from sparkwright.plan.revision import checked_out

Paths = Sequence[str | Path]


def plan(
    old: str | Path, new: str | Path, *, values: Paths = (), namespace: str | None = None, now: datetime | None = None
) -> Plan:
    """Two files or folders. A values file inside one of the folders has its counterpart in the other."""
    old, new = str(old), str(new)
    for path in (old, new):
        _require(path)
    if "-" in map(str, values):
        raise InputError("-f: both sides need the values, and stdin can be read only once; put them in a file")
    before = read_files(old, [_counterpart(file, new, old) for file in map(str, values)], namespace)
    after = read_files(new, [_counterpart(file, old, new) for file in map(str, values)], namespace)
    return compare(before, after, _moment(now))


def plan_git(
    revision: str, path: str | Path, *, values: Paths = (), namespace: str | None = None, now: datetime | None = None
) -> Plan:
    """A revision against the work tree. Values files too are read from both."""
    path, files = str(path), list(map(str, values))
    if "-" in (path, *files):
        raise InputError("--git: stdin has no history; name a file or a folder")
    with checked_out(revision, path) as then:
        old_path = then.path_of(path)
        if old_path is None:
            _require(path)
        after = read_files(path if os.path.lexists(path) else None, files, namespace)
        old_files = list(filter(None, map(then.path_of, files)))
        before = read_files(old_path, old_files, namespace, otherwise=after.environments)
        # No commit can mend the past, so its errors must not fail the one that mends the files.
        after.notes += [f"{error}. So an edit of what it holds is missed, or shown as new" for error in before.errors]
        if old_path is None:
            after.notes.append(f"{revision} has no {path}. If it was moved here, what is shown as new may be an edit")
        before.is_partial, before.errors = bool(before.errors), []
        result = compare(before, after, _moment(now))
    result.notes = [note.replace(f"{then.copy}/", f"{revision}:") for note in result.notes]
    for change in result.changes:
        change.source = change.source.replace(f"{then.copy}/", f"{revision}:")
    return result


def plan_live(
    path: str | Path,
    *,
    values: Paths = (),
    namespace: str | None = None,
    sync: str | None = None,
    kubeconfig: str | Path | None = None,
    context: str | None = None,
    now: datetime | None = None,
) -> Plan:
    """A cluster against files. It only reads."""
    # Here, since the `kubernetes` package is slow to load and the other two do without it.
    from sparkwright.live.client import ApiError, Client, Unreachable
    from sparkwright.live.failures import describe_failure
    from sparkwright.plan.live import read_cluster

    path = str(path)
    _require(path)
    client = Client.connect(kubeconfig, context)
    namespace = namespace or client.namespace
    files = read_files(path, list(map(str, values)), namespace)
    try:
        before, after = read_cluster(client, files, namespace, sync, is_whole=path == "-" or Path(path).is_dir())
    except (ApiError, Unreachable) as error:
        raise InputError(describe_failure(error, client)) from error
    return compare(before, after, _moment(now))


def _require(path: str) -> None:
    if path != "-" and not os.path.lexists(path):
        raise InputError(f"{path}: there is no such file or folder")


def _counterpart(file: str, folder: str, other: str) -> str:
    """`file` itself, unless it lies in `folder` and `other` has one in the same place."""
    inner, outer = (Path(os.path.realpath(each)) for each in (file, folder))
    if outer in inner.parents and os.path.lexists(twin := Path(other, inner.relative_to(outer))):
        return str(twin)
    return file


def _moment(now: datetime | None) -> datetime:
    return (now or datetime.now(UTC)).astimezone(UTC).replace(microsecond=0)

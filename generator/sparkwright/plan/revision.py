"""A Git revision, as files in a scratch folder. The repository's index and work tree are left alone."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sparkwright.errors import InputError


@dataclass(frozen=True)
class Revision:
    work_tree: Path
    copy: Path

    def path_of(self, path: str) -> str | None:
        """Where the revision has a path of the work tree; None if it lacks it. One outside has no history."""
        resolved = Path(os.path.realpath(path))
        if not resolved.is_relative_to(self.work_tree):
            return path
        then = self.copy / resolved.relative_to(self.work_tree)
        return str(then) if os.path.lexists(then) else None


@contextmanager
def checked_out(revision: str, path: str) -> Iterator[Revision]:
    """The whole of the repository that holds `path`, since a kustomization may take files from anywhere in it."""
    resolved = Path(os.path.realpath(path))
    folder = next(each for each in (resolved, *resolved.parents) if os.path.isdir(each))  # noqa: PTH112
    work_tree = Path(_git(folder, "rev-parse", "--show-toplevel", failure=f"{path} is in no Git work tree"))
    unknown = f"--git: {revision!r} is no revision of {work_tree}; fetch it, or check its spelling"
    tree = _git(work_tree, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}", failure=unknown)
    with TemporaryDirectory(prefix="sparkwright-plan-") as scratch:
        # Not `git archive`, which leaves out or rewrites files as .gitattributes says.
        env = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_LFS_SKIP_SMUDGE": "1"}
        copy = Path(scratch, "tree")
        copy.mkdir()
        _git(work_tree, "read-tree", tree, failure=unknown, env=env)
        _git(work_tree, "checkout-index", "--all", f"--prefix={copy}/", failure=f"cannot read {revision}", env=env)
        yield Revision(work_tree, copy)


def _git(folder: Path, *arguments: str, failure: str, env: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("--git needs the program git; install it, or compare two folders") from None
    if done.returncode:
        raise InputError(f"{failure} (git: {' '.join(os.fsdecode(done.stderr).split())})")
    return os.fsdecode(done.stdout).removesuffix("\n")

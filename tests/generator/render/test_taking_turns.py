"""Commands that meet in one folder, or are killed there."""

import errno
import fcntl
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sparkwright.errors import InputError
from sparkwright.gitops.repository import create
from sparkwright.render.output import tree_diff, with_record, write_tree
from tests.support.rendering import files_under
from tests.support.waiting import TIMEOUT

OLD = {"both.yaml": "old", "old.yaml": "old", "old/deep/file.yaml": "old"}
NEW = {"both.yaml": "new", "new.yaml": "new", "new/file.yaml": "new"}
OTHER = {"both.yaml": "other", "other.yaml": "other"}


def repository(tree):
    return {"README.md": tree["both.yaml"]} | {f"deploy/{name}": text for name, text in with_record(tree).items()}


def entries(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


@pytest.fixture
def meet(monkeypatch):
    """Starts `second` when `first` is about to move its first file, and goes on once that has ended or must wait."""

    def run(first, second, *, then=lambda: None):
        rename, flock, stuck_or_done, started = Path.rename, fcntl.flock, threading.Event(), []

        def telling_flock(descriptor, mode):
            try:
                flock(descriptor, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                stuck_or_done.set()
                flock(descriptor, mode)

        def interrupted_rename(source, target):
            monkeypatch.setattr(Path, "rename", rename)
            started.append(pool.submit(second))
            started[0].add_done_callback(lambda _: stuck_or_done.set())
            assert stuck_or_done.wait(TIMEOUT)
            then()
            return rename(source, target)

        monkeypatch.setattr(fcntl, "flock", telling_flock)
        monkeypatch.setattr(Path, "rename", interrupted_rename)
        with ThreadPoolExecutor(1) as pool:
            first()
        return started[0]

    return run


@pytest.mark.parametrize("exists", [True, False])
def test_the_later_of_two_renders_wins_whole(meet, tmp_path, exists):
    out = tmp_path / "out"
    if exists:
        write_tree(out, OLD)
    meet(lambda: write_tree(out, NEW), lambda: write_tree(out, OTHER)).result()
    assert files_under(tmp_path) == {f"out/{name}": text for name, text in with_record(OTHER).items()}


def test_a_check_waits_for_the_whole_tree(meet, tmp_path):
    write_tree(tmp_path, OLD)
    assert meet(lambda: write_tree(tmp_path, NEW), lambda: tree_diff(tmp_path, NEW)).result() == ""


def test_a_render_makes_the_folder_anew_that_a_failed_one_took_away(meet, tmp_path):
    out = tmp_path / "out"

    def run_out_of_space():
        raise OSError(errno.ENOSPC, "No space left on device")

    def failing():
        with pytest.raises(InputError, match="No space"):
            write_tree(out, NEW)

    meet(failing, lambda: write_tree(out, OTHER), then=run_out_of_space).result()
    assert files_under(out) == with_record(OTHER)


def test_a_render_waits_for_the_init_of_its_repository(meet, tmp_path):
    meet(lambda: create(tmp_path, repository(NEW)), lambda: write_tree(tmp_path / "deploy", OTHER)).result()
    assert files_under(tmp_path / "deploy") == with_record(OTHER)


def test_the_later_of_two_inits_replaces_nothing(tmp_path, monkeypatch):
    flock = fcntl.flock

    def overtaken(descriptor, mode):
        monkeypatch.setattr(fcntl, "flock", flock)
        create(tmp_path, repository(NEW))
        flock(descriptor, mode)

    monkeypatch.setattr(fcntl, "flock", overtaken)
    with pytest.raises(InputError, match="nothing was written"):
        create(tmp_path, repository(OTHER))
    assert files_under(tmp_path) == repository(NEW)


@pytest.mark.parametrize("before", [OLD, None], ids=["over another", "the first"])
@pytest.mark.parametrize("after", [OLD, NEW, OTHER], ids=["back", "again", "on"])
def test_the_next_render_mends_one_that_was_killed_at_any_step(tmp_path, monkeypatch, before, after):
    out, fresh, rename, left = tmp_path / "out", tmp_path / "fresh", Path.rename, []
    write_tree(fresh, after)
    if before:
        write_tree(out, before)

    def keeping_what_a_kill_would_leave(source, target):
        left.append(shutil.copytree(out, tmp_path / f"killed-{len(left)}"))
        rename(source, target)
        left.append(shutil.copytree(out, tmp_path / f"killed-{len(left)}"))

    with monkeypatch.context() as patched:
        patched.setattr(Path, "rename", keeping_what_a_kill_would_leave)
        write_tree(out, NEW)

    assert len(left) > 2 * len(NEW)
    for folder in left:
        write_tree(folder, after)
        assert (files_under(folder), entries(folder)) == (files_under(fresh), entries(fresh)), folder.name

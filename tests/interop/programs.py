"""Our neighbours' programs, CRDs and charts, from the folder that INTEROP_DIR names."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from sparkwright.sandbox.process import Process
from tests.support.commands import run


def program(name):
    return _find(f"bin/{name}", "program")


def source(repository):
    """A checkout of the release that the program was built from."""
    return _find(f"src/{repository}", "checkout")


def version(repository):
    return run("git", "describe", "--tags", "--match", "v[0-9]*", cwd=source(repository)).strip()


@contextmanager
def running(name, command, directory, env=None):
    """A process that logs to `directory`. It inherits no variable, so none can point it at another cluster."""
    process = Process(name, command, directory / f"{name}.log", {"HOME": str(directory), **(env or {})})
    try:
        yield process
    finally:
        process.kill()


def _find(path, what):
    folder = os.environ.get("INTEROP_DIR")
    if not folder:
        pytest.fail("set INTEROP_DIR to the folder that docs/contributing.md describes", pytrace=False)
    found = Path(folder).absolute() / path
    if not found.exists():
        pytest.fail(f"the {what} {found} is missing; docs/contributing.md lists what INTEROP_DIR holds", pytrace=False)
    return found

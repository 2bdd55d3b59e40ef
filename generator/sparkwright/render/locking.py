"""Taking turns at a folder. The lock is on the folder itself, so it leaves no file, and ends with its holder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def reading(directory: Path) -> Iterator[None]:
    """Waits for a writer. The folder need not exist."""
    with ExitStack() as held:
        _lock(directory, fcntl.LOCK_SH, held)
        yield


@contextmanager
def writing(directory: Path) -> Iterator[None]:
    """Waits for everyone else. Makes the folder if it is missing, and takes it away again if it stays empty."""
    with ExitStack() as held:
        is_new = False
        while not _lock(directory, fcntl.LOCK_EX, held):
            directory.mkdir(parents=True, exist_ok=True)
            is_new = True
        try:
            yield
        finally:
            if is_new:
                with suppress(OSError):
                    directory.rmdir()


def _lock(directory: Path, mode: int, held: ExitStack) -> bool:
    """False if there is no such folder. The one that we waited for may have been removed by its holder."""
    with suppress(FileNotFoundError), ExitStack() as opened:
        descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
        opened.callback(os.close, descriptor)
        fcntl.flock(descriptor, mode)
        if os.path.samestat(os.fstat(descriptor), directory.stat()):
            held.push(opened.pop_all())
            return True
    return False

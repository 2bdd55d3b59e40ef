"""Standard streams that fail in one way, whatever prints to them.

Python makes a closed stream None, which click passes over in silence. It keeps what it could not write and tries again
at exit, and under PYTHONUNBUFFERED it drops the rest of a write that a full disk has cut short.
"""

import errno
import io
import os
import sys
from typing import Any, TextIO


class _Closed(io.RawIOBase):
    """An error only once it is used: most commands read no stdin, and some print nothing."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise OSError(errno.EBADF, "it is closed")


class _Output(io.RawIOBase):
    """Writes everything at once, or raises."""

    def __init__(self, stream: TextIO | None) -> None:
        self._descriptor = stream.fileno() if stream else None

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._descriptor is not None and os.isatty(self._descriptor)

    def fileno(self) -> int:
        if self._descriptor is None:
            raise OSError(errno.EBADF, "it is closed")
        return self._descriptor

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(self.fileno(), rest) :]
        except BrokenPipeError:
            raise
        except OSError as error:
            self.fail(error)
        return len(data)

    def fail(self, error: OSError) -> None:
        raise OSError(f"<stdout>: cannot be written: {error.strerror}") from error


class _Messages(_Output):
    def fail(self, error: OSError) -> None:
        """There is nowhere to report it, and the exit status must still tell how the command itself went."""


def guard_streams() -> None:
    """A stream that the caller has put in place, as a test does, is left alone."""
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Closed()), "utf-8")
    if sys.stdout is sys.__stdout__:
        sys.stdout = _as_text(_Output(sys.stdout), like=sys.stdout)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _as_text(_Messages(sys.stderr), like=sys.stderr)


def _as_text(raw: Any, like: TextIO | None) -> TextIO:
    encoding, errors = (like.encoding, like.errors) if like else ("utf-8", "backslashreplace")
    return io.TextIOWrapper(raw, encoding, errors, write_through=True)

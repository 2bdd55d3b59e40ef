"""The message and the exit status of a command that cannot go on."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
from click.exceptions import Exit

from sparkwright.errors import InputError

FINDINGS, BAD_INPUT = 1, 2
# As a shell reports SIGINT and SIGPIPE. click would exit with 1, which stands for findings or a failed job.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


@contextmanager
def errors_as_exit_codes() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        click.echo(f"error: {error}", err=True)
        raise Exit(BAD_INPUT) from error
    except KeyboardInterrupt as error:
        raise Exit(_INTERRUPTED) from error
    except OSError as error:
        is_pipe_closed = isinstance(error, BrokenPipeError)
        if not is_pipe_closed:
            click.echo(f"error: {error}", err=True)
        # Or Python would try the unwritten output again at exit, and fail aloud.
        sys.stdout = sys.stderr = io.StringIO()
        raise Exit(_PIPE_CLOSED if is_pipe_closed else BAD_INPUT) from error

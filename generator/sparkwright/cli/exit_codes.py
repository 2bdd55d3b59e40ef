"""The message and the exit status of a command that cannot go on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from sparkwright.errors import InputError

FINDINGS, BAD_INPUT = 1, 2
# As a shell reports SIGINT and SIGPIPE. click would exit with 1, which stands for findings or a failed job.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


@contextmanager
def errors_as_exit_codes() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        sys.exit(_PIPE_CLOSED)
    except (InputError, OSError) as error:
        with suppress(BrokenPipeError):
            click.echo(f"error: {error}", err=True)
        sys.exit(BAD_INPUT)

"""What the commands print."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any

import click

from sparkwright.documents.writing import dump_yaml
from sparkwright.text import Line, render


def write(text: str) -> None:
    """To stdout, as UTF-8 in any locale."""
    click.echo(text.encode(), nl=False)


def is_terminal(*, err: bool = False) -> bool:
    return (sys.stderr if err else sys.stdout).isatty()


def show(lines: Iterable[Line], *, err: bool = False) -> None:
    colour = is_terminal(err=err) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    click.echo("".join(f"{render(line, colour=colour)}\n" for line in lines), nl=False, err=err)


def say(text: str) -> None:
    show([text], err=True)


def show_data(data: Any, output: str, *, in_stream: bool = False) -> None:
    """Both forms escape control characters."""
    if output == "json":
        click.echo(json.dumps(data, indent=2).replace("\x7f", "\\u007f"))
    else:
        click.echo(("---\n" if in_stream else "") + dump_yaml(data), nl=False)

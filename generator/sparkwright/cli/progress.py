"""A progress bar on a terminal, and a line for each change elsewhere."""

import os
import sys
from contextlib import AbstractContextManager

import click

from sparkwright.cli.output import is_terminal, say
from sparkwright.live.feed import LogLine, Note


class Progress(AbstractContextManager["Progress"]):
    def __init__(self, total: int) -> None:
        self._total, self._shown = total, ""
        self._is_drawn = is_terminal(err=True) and os.environ.get("TERM") != "dumb"
        # No estimate of the time: it would count what was done before this command as done at once.
        self._bar = click.progressbar(
            range(total),
            file=sys.stderr,
            width=20,
            show_eta=False,
            show_pos=True,
            item_show_func=lambda _: self._shown,
            update_min_steps=0,
            hidden=not self._is_drawn,
        )

    def __exit__(self, *_: object) -> None:
        self._bar.render_finish()

    def show(self, done: int, words: str) -> None:
        if words != self._shown:
            self._shown = words
            self._bar.update(done - self._bar.pos)
            if not self._is_drawn:
                say(f"{done}/{self._total}: {words}")

    def say(self, text: str) -> None:
        """Below the bar, which goes on beneath it."""
        if self._is_drawn:
            click.echo(err=True)
        say(text)

    def tell(self, item: Note | LogLine) -> None:
        self.say(item.text)

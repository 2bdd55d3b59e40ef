"""An answer to `why`."""

from collections.abc import Sequence
from dataclasses import dataclass

from sparkwright.live.objects import title
from sparkwright.live.overview import shown_state
from sparkwright.text import BOLD, Line, Styled
from sparkwright_sidecar.views.base import AnyView

FINE = "Fine"


@dataclass(frozen=True)
class Cause:
    """`reason` is one word, for scripts. `evidence` quotes the cluster; the rest is ours."""

    reason: str
    summary: str
    evidence: Sequence[str] = ()
    advice: str = ""


def cause_lines(obj: AnyView, causes: Sequence[Cause]) -> list[Line]:
    return [[Styled(title(obj), BOLD), ": ", shown_state(obj)], *paragraphs(causes)]


def paragraphs(causes: Sequence[Cause]) -> list[Line]:
    lines: list[Line] = []
    for cause in causes:
        lines += ["", Styled(cause.summary, BOLD)]
        lines += [f"  | {line}" for quote in cause.evidence for line in quote.split("\n") if line.strip()]
        lines += [f"What to do: {cause.advice}"] if cause.advice else []
    return lines

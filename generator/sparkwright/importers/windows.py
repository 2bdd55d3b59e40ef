"""Tells a cmd.exe or PowerShell script, which a POSIX shell's rules would misread."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from sparkwright.documents import DocumentError
from sparkwright.importers import shell

_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'|[ \t]#.*""")
_QUOTED_PROGRAMS = ('-submit"', '.cmd"')
_PROGRAM = re.compile(r"spark[23]?-submit(?:2?\.cmd)?$")
_COMMAND = re.compile(r"^(?![ \t]*#).*?spark[23]?-submit(?:.*[\\^][ \t]*\n)*.*", re.MULTILINE)
# These two are looked for in the command itself, outside its quotes. The first have no sense in a POSIX shell.
_PROOFS = {
    "cmd.exe": re.compile(r"[ \t]\^[ \t]*\n[ \t]*(?:-|\S+\.(?:jar|py|R)\b|.*[ \t]\^[ \t]*\n)"),
    "Windows": re.compile(r"(?:^|[\s=])(?:[A-Za-z]:|\.\.?)\\\w|\\spark[23]?-submit|-submit2?\.cmd\b"),
}
_HINTS = {
    "cmd.exe": re.compile(r"[ \t]\^[ \t]*$|%[A-Z_][A-Z0-9_]{2,}%(?![0-9A-F]{2})", re.MULTILINE),
    "PowerShell": re.compile(r"^[^`]*[ \t]`[ \t]*$"),
}
# Hints in any command, as the POSIX reader splits them: so not in an awk program, a comment or a here-document.
_STATEMENTS = {
    "cmd.exe": re.compile(r"^(?:@echo off|set \w+=)", re.IGNORECASE),
    "PowerShell": re.compile(r"^\$\w+ ?=|(?:^|[ =])\$env:[A-Z]"),
}
_FIX = (
    "only POSIX shell is read. Let that shell pass the words, by running the command with `sparkwright import --` "
    "before it; or end its lines in \\, and write paths with / and variables as $NAME"
)


class Suspicion(NamedTuple):
    """That the spark-submit on this line is written for that shell."""

    line: int
    shell: str
    is_certain: bool

    def error(self, file: str) -> DocumentError:
        return DocumentError(file, self.line, f"is a {self.shell} command, and {_FIX}")


def suspicions(text: str, file: str) -> Iterator[Suspicion]:
    if re.match(r"#!.*\b(?:ba|da|k|z)?sh\b", text):
        return
    commands: list[list[shell.Word]] = []
    with suppress(DocumentError):
        commands.extend(words for words in shell.commands(text, file) if words and words[0].text != "echo")
    around = _matching(_STATEMENTS, [" ".join(word.text for word in words) for words in commands])
    lines = {word.line for words in commands for word in words if _PROGRAM.search(word.text)}
    for command in _COMMAND.finditer(text):
        line = text.count("\n", 0, command.start()) + 1
        if lines and line not in lines:
            continue
        unquoted = _QUOTED.sub(lambda quoted: quoted[0] if quoted[0].endswith(_QUOTED_PROGRAMS) else "", command[0])
        proofs, hints = _matching(_PROOFS, [unquoted]), _matching(_HINTS, [unquoted])
        if shells := around + hints + proofs:
            yield Suspicion(line, shells[0], bool(proofs or set(around) & set(hints)))


def _matching(signs: dict[str, re.Pattern[str]], texts: Iterable[str]) -> list[str]:
    return [name for text in texts for name, sign in signs.items() if sign.search(text)]

"""Tells a cmd.exe or PowerShell script, which a POSIX shell's rules would misread."""

import re

from sparkwright.documents import DocumentError

_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_QUOTED_PROGRAMS = ('-submit"', '.cmd"')
_COMMAND = re.compile(r"^(?![ \t]*#).*?spark[23]?-submit(?:.*\\[ \t]*\n)*.*", re.MULTILINE)
# Looked for in the command itself, outside its quotes.
_IN_THE_COMMAND = {
    "cmd.exe": re.compile(r"[ \t]\^[ \t]*$|%[A-Z_][A-Z0-9_]{2,}%(?![0-9A-F]{2})", re.MULTILINE),
    "PowerShell": re.compile(r"^[^`]*[ \t]`[ \t]*$"),
    "Windows": re.compile(r"(?:^|[\s=])(?:[A-Za-z]:|\.\.?)\\\w|\\spark[23]?-submit|-submit2?\.cmd\b"),
}
_ANYWHERE = {
    "cmd.exe": re.compile(r"^@echo off", re.MULTILINE | re.IGNORECASE),
    "PowerShell": re.compile(r"\$env:\w|^[ \t]*\$\w+[ \t]*=", re.MULTILINE),
}
_FIX = (
    "only POSIX shell is read. Let that shell pass the words, by running the command with `sparkwright import --` "
    "before it; or end its lines in \\, and write paths with / and variables as $NAME"
)


def refuse_windows_script(text: str, file: str) -> None:
    if re.match(r"#!.*\b(?:ba|da|k|z)?sh\b", text):
        return
    anywhere = [shell for shell, sign in _ANYWHERE.items() if sign.search(text)]
    for command in _COMMAND.finditer(text):
        unquoted = _QUOTED.sub(lambda quoted: quoted[0] if quoted[0].endswith(_QUOTED_PROGRAMS) else "", command[0])
        if shells := anywhere + [shell for shell, sign in _IN_THE_COMMAND.items() if sign.search(unquoted)]:
            line = text.count("\n", 0, command.start()) + 1
            raise DocumentError(file, line, f"is a {shells[0]} command, and {_FIX}")

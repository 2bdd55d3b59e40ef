"""The words of a shell script's commands. Nothing is run, and the environment is not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sparkwright.documents import DocumentError
from sparkwright_sidecar.spark.schedule.runs import DATE_VARIABLE

# Far above any script; variables that build on each other could otherwise fill the memory.
MOST_CHARACTERS = 1 << 20

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=", re.ASCII)

_EXPANSION = r"\$\{[^}\n]*+\}|\$\((?:[^()]++|\([^()]*+\))*+\)|`[^`]*+`|\$[A-Za-z_]\w*|\$[0-9@*#?!$]"
# The shell would take <NAME> for two redirections. `<in >out` and `<in 2>err` are just that.
_PLACEHOLDER = (
    r"<[^\s<>&|(;](?:[^<>\n;&|]{0,100}[^\s<>&|;])?(?<![ \t][0-9])>"
    r"|<[^<>\n;&|(]{1,100}>(?=[ \t]*(?:\\?\n|--))"
    r"|\{\{[^\n]{1,200}?\}\}"
)
_TOKEN = re.compile(
    rf"""
      (?P<joined>\\[ \t]*(?:\n|\Z))
    | (?P<space>[ \t\xa0]+)
    | (?P<placeholder>{_PLACEHOLDER})
    | (?P<redirect><<<|(?:&>|[<>])[>&|]?)
    | (?P<end>[\n;&|()])
    | \\(?P<escaped>.)
    | '(?P<single>[^']*+)'
    | "(?P<double>(?:\\.|{_EXPANSION}|[^"\\])*+)"
    | (?P<expansion>{_EXPANSION}|\$'(?:\\.|[^'\\])*+')
    | (?P<plain>[^ \t\xa0\n;&|()<>\\'"$`{{]++|[${{])
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_IN_DOUBLE_QUOTES = re.compile(rf'\\([$`"\\])|\\\n|({_EXPANSION})', re.ASCII)
# With a value that is not empty, ${A:-default} and the like are just $A.
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(:?[-=?].*)?\}", re.ASCII)
_ARGUMENTS = re.compile(r"\$\{?[1-9@*]")
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*['"\\]?(\w+)['"]?""")
_ONE_VALUE = "write the value in its place, with one command for each value"
_SET_VARIABLES = {"for", "read", "select", "unset"}
_BEFORE_AN_ASSIGNMENT = {"export", "readonly", "local", "declare", "then", "else", "do", "{"}


@dataclass
class Word:
    text: str
    line: int
    # For each part whose value the script does not give: why not, and what to do.
    unknown: list[str] = field(default_factory=list)


def commands(text: str, source: str) -> Iterator[list[Word]]:
    """Variables that the script sets to one fixed value are filled in. Redirections are left out."""
    if len(text) > MOST_CHARACTERS:
        raise DocumentError(source, None, "is larger than the limit of 1 MiB for a script; import the command alone")
    return _Reader(text, source).commands()


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._line = 1
        self._expanded = 0
        self._variables: dict[str, str] = {}
        # Those that the script sets, but not to one fixed value.
        self._unknown: dict[str, str] = {}
        self._words: list[Word] = []
        self._word: Word | None = None
        self._drops_next_word = False

    def commands(self) -> Iterator[list[Word]]:
        text, position, closing = self._text + "\n", 0, None
        while position < len(text):
            start = position
            if text[position] == "#" and self._word is None:
                position = text.index("\n", position)
            elif here := _HERE_DOCUMENT.match(text, position):
                position, closing = here.end(), re.compile(rf"^\t*{here[1]}$", re.MULTILINE)
            elif token := _TOKEN.match(text, position):
                position = token.end()
                if token.lastgroup == "end":
                    if token[0] == "(" and self._word and self._word.text.endswith("="):
                        self._word.unknown.append("it is an array; write its items where it is used")
                    yield self._end_command()
                else:
                    self._read(token)
                if closing and token[0] == "\n":
                    end = closing.search(text, position)
                    position, closing = end.end() if end else len(text), None
            else:
                raise DocumentError(self._source, self._line, f"the {text[position]} here is never closed; close it")
            self._line += text.count("\n", start, position)
        yield self._end_command()

    def _read(self, token: re.Match[str]) -> None:
        kind = token.lastgroup or ""
        if kind == "redirect":
            # The 2 of 2>&1.
            if self._word and self._word.text.isdigit():
                self._word = None
            self._end_word()
            self._drops_next_word = True
        elif kind == "space":
            self._end_word()
        elif kind == "double":
            word = self._current()
            word.text += _IN_DOUBLE_QUOTES.sub(
                lambda part: self._value(part[2]) if part[2] else part[1] or "", token[kind]
            )
        elif kind == "expansion":
            self._add_unquoted(token[0])
        elif kind == "placeholder":
            self._current().text += self._lacks(token[0], "is a placeholder; write the value in its place")
        elif kind != "joined":
            self._current().text += token[kind]

    def _add_unquoted(self, expansion: str) -> None:
        value = self._value(expansion)
        in_assignment = self._word is not None and ASSIGNMENT.match(self._word.text) and self._only_assigns()
        if in_assignment or value == expansion:
            self._current().text += value
            return
        for index, part in enumerate(re.split(r"[ \t\n]+", value)):
            if index:
                self._end_word()
            if part:
                self._current().text += part

    def _value(self, expansion: str) -> str:
        variable = _VARIABLE.fullmatch(expansion)
        name = (variable[1] or variable[2]) if variable else ""
        value = self._variables.get(name)
        if value is None or (variable and variable[3] and not value):
            return self._lacks(expansion, self._why_unknown(expansion, name))
        self._expanded += len(value)
        if self._expanded > MOST_CHARACTERS:
            raise DocumentError(self._source, self._line, "its variables expand beyond the limit of 1 MiB")
        return value

    def _why_unknown(self, expansion: str, name: str) -> str:
        if _ARGUMENTS.match(expansion):
            return "comes from the script's own arguments; write them in its place, or remove it if there are none"
        if name in self._unknown:
            return self._unknown[name]
        if name and name not in self._variables:
            return f"is not set above; write the value in its place, or add the line {name}=VALUE at the top"
        if re.match(r"(?:\$\(|`)\s*date\b", expansion):
            return f"is worked out by the shell; write a date in its place. A schedule's runs have $({DATE_VARIABLE})"
        return "is worked out by the shell; write the value in its place"

    def _lacks(self, part: str, why: str) -> str:
        self._current().unknown.append(f"{part[:60]} {why}")
        return part

    def _current(self) -> Word:
        self._word = self._word or Word("", self._line)
        return self._word

    def _end_word(self) -> None:
        if self._word is None:
            return
        if not self._drops_next_word:
            self._words.append(self._word)
        self._word, self._drops_next_word = None, False

    def _only_assigns(self) -> bool:
        return all(word.text in _BEFORE_AN_ASSIGNMENT or ASSIGNMENT.match(word.text) for word in self._words)

    def _assign(self, word: Word, assignment: re.Match[str]) -> None:
        name, value = assignment[1], word.text[assignment.end() :]
        if word.unknown:
            self._forget(name, f"is set on line {word.line}, where {'; and '.join(word.unknown)}"[:1000])
        # Which of two assignments runs may depend on a condition.
        elif assignment[2] or name in self._unknown or self._variables.setdefault(name, value) != value:
            self._forget(name, f"is set again on line {word.line}; {_ONE_VALUE}")

    def _forget(self, name: str, why: str) -> None:
        self._variables.pop(name, None)
        self._unknown[name] = why

    def _end_command(self) -> list[Word]:
        self._end_word()
        for word in self._words if self._only_assigns() else ():
            if assignment := ASSIGNMENT.match(word.text):
                self._assign(word, assignment)
        texts = [word.text for word in self._words if word.text not in (*_BEFORE_AN_ASSIGNMENT, "while")]
        if texts and texts[0] in _SET_VARIABLES:
            for name in texts[1:2] if texts[0] in ("for", "select") else texts[1:]:
                self._forget(name, f"is changed by `{texts[0]}` on line {self._words[0].line}; {_ONE_VALUE}")
        words, self._words = self._words, []
        return words

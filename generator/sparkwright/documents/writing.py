"""Writes YAML that every reader takes the same way."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

# Wider than any one reader's rules: YAML 1.1 as PyYAML and Go read it, and YAML 1.2.
_MISREAD = re.compile(
    r"""
    | ~ | null | y | n | yes | no | on | off | true | false | << | =
    | [-+]? \. (?: inf | nan )
    | [-+]? [0-9._] [0-9._:]* (?: e [-+_0-9]+ )?
    | [-+]? _* 0 _* (?: x [0-9a-f_]+ | [ob] [-+0-9_]+ )
    | [0-9]{4} - [0-9]{1,2} - [0-9]{1,2} (?: [t\ \t] .* )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Line breaks to YAML 1.1 and ordinary characters to 1.2, and the byte order mark that a reader may drop.
_NEEDS_ESCAPE = re.compile("[\r\x85\u2028\u2029\ufeff]")
_UNLIMITED_WIDTH = 2**31 - 1


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if _MISREAD.fullmatch(text) or _NEEDS_ESCAPE.search(text):
        style = '"'
    elif "\n" in text:
        # A block cannot be trusted with blank lines at its ends: joining documents adds or drops them.
        style = '"' if text[0].isspace() or text.removesuffix("\n")[-1].isspace() else "|"
    return yaml.ScalarNode("tag:yaml.org,2002:str", str.__str__(text), style=style)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_multi_representer(str, _represent_text)


def dump_yaml(obj: Any) -> str:
    """One document, in block style, with keys in the order given and no anchors or folded lines."""
    text: str = yaml.dump(obj, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_UNLIMITED_WIDTH)
    return text


def dump_documents(objects: Iterable[Any]) -> str:
    return "---\n".join(map(dump_yaml, objects))

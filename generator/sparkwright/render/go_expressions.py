"""Jinja expressions as Go template pipelines. What is not listed here is refused."""

import json
from collections.abc import Mapping
from typing import NoReturn

from jinja2 import nodes

from sparkwright.render.templates import constants

# Each of `templates.FILTERS` but `pick`. {0} is the filtered value and {rest} all the arguments.
_FILTERS = {
    "tojson": "toJson {0}",
    "merge": "mergeOverwrite (dict) {0} {rest}",
    "omit": "omit {0} {1}",
    "keys": "sortAlpha (keys {0})",
    "section": "default (dict) (get {0} {1})",
    "bytes": "len {0}",
    "has": "hasKey {0} {1}",
    "concat": "concat {0} {1}",
    "compact": "compact {0}",
    "unique": "uniq {0}",
    "join": "join {1} {0}",
    "split": "splitList {1} {0}",
    "replace": "replace {1} {2} {0}",
    "contains": "contains {1} {0}",
    "lower": "lower {0}",
    "head": "trunc {1} {0}",
    "matches": 'mustRegexMatch (print "^(?:" {1} ")$") {0}',
    "substitute": "mustRegexReplaceAllLiteral {1} {0} {2}",
}
# Helm holds a number as a float or an integer, by where it came from, and Go compares only like with like.
_COMPARISONS = {
    "eq": "eq {0} {1}",
    "ne": "ne {0} {1}",
    "gt": "gt (float64 {0}) (float64 {1})",
    "in": "has {0} {1}",
    "notin": "not (has {0} {1})",
}
_FUNCTIONS = {
    "fail": "fail {0}",
    "file": '$.Files.Get (print "files/" {0})',
    "crd_spec": '$.Files.Get (printf "files/crds/%s.yaml" {0})',
}

Scope = Mapping[str, str]
"""The Go spelling of each name in view."""


class OutsideSubset(Exception):
    """A template uses something that Helm would not run the same way."""


def refuse(node: nodes.Node, what: str = "") -> NoReturn:
    raise OutsideSubset(f"line {node.lineno}: {what or type(node).__name__} has no Helm translation")


def operand(node: nodes.Node, scope: Scope) -> str:
    text = pipeline(node, scope)
    return text if isinstance(node, nodes.Const | nodes.Name | nodes.Getattr) else f"({text})"


def pipeline(node: nodes.Node, scope: Scope) -> str:
    def call(function: str, *arguments: nodes.Node) -> str:
        return " ".join([function, *(operand(argument, scope) for argument in arguments)])

    def fill(form: str, *arguments: nodes.Node) -> str:
        operands = [operand(argument, scope) for argument in arguments]
        return form.format(*operands, rest=" ".join(operands[1:]))

    match node:
        case nodes.Const(value=str() | int() as value):
            return json.dumps(value, ensure_ascii=False)
        case nodes.Name(name=name):
            return scope.get(name) or refuse(node, f"the unknown name {name}")
        case nodes.Getattr(node=holder, attr=key):
            return f"{operand(holder, scope)}.{key}"
        case nodes.Getitem(node=holder, arg=key):
            return call("index", holder, key)
        case nodes.List(items=items):
            return call("list", *items)
        case nodes.Dict(items=pairs):
            return call("dict", *(part for pair in pairs for part in (pair.key, pair.value)))
        case nodes.Concat(nodes=parts):
            return call("print", *parts)
        case nodes.And() | nodes.Or():
            return call(node.operator, node.left, node.right)
        case nodes.Not(node=negated):
            return call("not", negated)
        case nodes.CondExpr(test=test, expr1=then, expr2=nodes.Expr() as otherwise):
            return fill("ternary {0} {1} (not (empty {2}))", then, otherwise, test)
        case nodes.Compare(expr=left, ops=[nodes.Operand(op=op, expr=right)]) if op in _COMPARISONS:
            return fill(_COMPARISONS[op], left, right)
        case nodes.Test(name="string", node=tested):
            return call('kindIs "string"', tested)
        case nodes.Filter(name="pick", node=nodes.Expr() as subject, args=[nodes.Name(name=keys)]):
            return call("pick", subject, *map(nodes.Const, constants()[keys]))
        case nodes.Filter(name=name, node=nodes.Expr() as subject, args=arguments, kwargs=[]) if name in _FILTERS:
            return fill(_FILTERS[name], subject, *arguments)
        case nodes.Call(node=nodes.Name(name=name), args=[argument], kwargs=[]) if name in _FUNCTIONS:
            return fill(_FUNCTIONS[name], argument)
    refuse(node, f"the filter {node.name}" if isinstance(node, nodes.Filter) else "")

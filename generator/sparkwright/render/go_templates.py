"""The Jinja templates as the Go templates of the chart.

A statement must stand on a line of its own. It becomes a `{{- ... }}` line, which takes the line break before it
where Jinja takes the one after, so both give the same text.
"""

import json
import textwrap
from collections.abc import Iterable, Iterator

from jinja2 import nodes

from sparkwright.render.go_expressions import OutsideSubset, Scope, operand, pipeline, refuse
from sparkwright.render.templates import CONTEXT_TEMPLATE, constants, environment, read_template, templates_like
from sparkwright.values.model import Values
from sparkwright.values.shape import after_null
from sparkwright.values.validation import UNSAFE_CHARACTERS

CHECKS_TEMPLATE = "_checks.j2"
_LOAD_CONTEXT = '{{- $ctx := include "sparkwright.context" $ | fromJson }}\n'


def chart_templates() -> dict[str, str]:
    """The files of the chart's templates/ folder."""
    context, names = _context_definition()
    scope = {name: f"$ctx.{name}" for name in names}
    files = {"_context.tpl": context, "_values.tpl": _values_definition(), "_partials.tpl": _partials(scope)}
    files["checks.yaml"] = _LOAD_CONTEXT + _translate_file(CHECKS_TEMPLATE, scope)
    for name in templates_like("*.yaml.j2"):
        body = _action("if $ctx.values.enabled") + _translate_file(name, scope) + _action("end")
        files[name.removesuffix(".j2")] = _LOAD_CONTEXT + body
    return files


def translate(source: str, scope: Scope) -> str:
    return "".join(_statements(environment().parse(source).body, scope))


def _translate_file(name: str, scope: Scope) -> str:
    try:
        return translate(read_template(name), scope)
    except OutsideSubset as error:
        raise OutsideSubset(f"templates/{name}, {error}") from None


def _action(text: str) -> str:
    return f"{{{{- {text} }}}}\n"


def _define(name: str, body: str) -> str:
    return _action(f'define "sparkwright.{name}"') + body + _action("end")


def _statements(body: Iterable[nodes.Node], outer: Scope) -> Iterator[str]:
    scope = dict(outer)
    for node in body:
        match node:
            case nodes.Output(nodes=parts):
                text = "".join(_printed(part, scope) for part in parts)
                if not text.endswith("\n"):
                    refuse(node, "a statement within a line")
                yield text
            case nodes.Assign(target=nodes.Name(name=name), node=value) if name not in scope:
                yield from _assignment(f"${name}", value, scope)
                scope[name] = f"${name}"
            case nodes.If(test=test, body=then, elif_=[], else_=otherwise):
                yield _action(f"if {pipeline(test, scope)}")
                yield from _statements(then, scope)
                if otherwise:
                    yield _action("else")
                    yield from _statements(otherwise, scope)
                yield _action("end")
            case nodes.For(target=nodes.Name(name=name), iter=items, body=each, else_=[], test=None):
                yield _action(f"range ${name} := {pipeline(items, scope)}")
                yield from _statements(each, {**scope, name: f"${name}"})
                yield _action("end")
            case nodes.Include(template=nodes.Const(value=partial)):
                yield _action(f'include "sparkwright.{_partial_name(partial)}" $ctx')
            case _:
                refuse(node)


def _assignment(variable: str, value: nodes.Node, scope: Scope) -> Iterator[str]:
    if isinstance(value, nodes.CondExpr) and value.expr2:
        # `ternary` would work out both branches, and one may be meant for another type.
        yield _action(f"{variable} := {pipeline(value.expr2, scope)}")
        yield _action(f"if {pipeline(value.test, scope)}")
        yield _action(f"{variable} = {pipeline(value.expr1, scope)}")
        yield _action("end")
    else:
        yield _action(f"{variable} := {pipeline(value, scope)}")


def _printed(node: nodes.Node, scope: Scope) -> str:
    match node:
        case nodes.TemplateData(data=text):
            return text.replace("{{", '{{ "{{" }}')
        case nodes.Call(node=nodes.Name(name="crd_spec" | "fail")):
            return f"{{{{ {pipeline(node, scope)} }}}}"
    return f"{{{{ toJson {operand(node, scope)} }}}}"


def _partial_name(path: str) -> str:
    return path.removesuffix(".yaml.j2").replace("/", ".")


def _partials(scope: Scope) -> str:
    paths = templates_like("*/*.yaml.j2")
    return "\n".join(
        _define(_partial_name(path), _action("$ctx := .") + _translate_file(path, scope)) for path in paths
    )


def _context_definition() -> tuple[str, list[str]]:
    """The helper that gives, as JSON, what `run_templates` gives the templates; and the names in it."""
    given = {
        "values": 'include "sparkwright.values" $ | fromJson',
        "release": 'dict "name" $.Release.Name "namespace" $.Release.Namespace',
        **{name: f"`{json.dumps(value)}` | mustFromJson" for name, value in constants().items()},
    }
    assignments = environment().parse(read_template(CONTEXT_TEMPLATE)).find_all(nodes.Assign)
    names = [*given, *(each.target.name for each in assignments if isinstance(each.target, nodes.Name))]
    entries = textwrap.fill(" ".join(f'"{name}" ${name}' for name in names), 110, subsequent_indent="    ")
    body = (
        "".join(_action(f"${name} := {value}") for name, value in given.items())
        + _translate_file(CONTEXT_TEMPLATE, {name: f"${name}" for name in given})
        + _action(f"dict {entries} | toJson")
    )
    return _define("context", body), names


def _values_definition() -> str:
    unsafe = "".join(each if each == "-" else f"\\x{{{ord(each):x}}}" for each in UNSAFE_CHARACTERS)
    fallbacks = json.dumps(after_null(Values), indent=2)
    return read_template("chart/_values.tpl").replace("@FALLBACKS@", fallbacks).replace("@UNSAFE@", unsafe)

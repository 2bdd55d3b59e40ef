"""For any values, the formats agree: on the objects if the values are valid, and on refusing them if not.

Values are drawn from the chart's own schema, so a new key is covered without a change here.
"""

import json
import os
import tempfile
from pathlib import Path

import jsonschema
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from sparkwright.values.assignments import assign
from tests.generator.render.keys import LEAVES, NAMESPACE_PATHS, PATHS, SCHEMA, problems_of
from tests.support.rendering import HELMS, helm_template, kustomize_build, objects_in, render, run_tool

EXAMPLES = int(os.environ.get("VALUES_EXAMPLES", "12"))
HOSTILE = [
    *["no", "y", "on", "null", "~", "1e3", "0o17", "08", "0x1f", "123456e7", "1_000", "1.10", "2024-01-02", "1:30"],
    *[
        "",
        " ",
        "a: b",
        "# c",
        "- d",
        "'",
        '"',
        "\\",
        "*a",
        "&a",
        "!t",
        "|",
        "%s",
        "<<",
        "=",
        "a\n---\nb\n",
        "\n\n",
        "\t",
    ],
    *["{{ .Values }}", "{% if %}", "<no value>", "${HOME}", "$$", "$(X)", "`", "é😀", "\u2028", "\x00\x08\x1b", "\r\n"],
]
TEXT = st.sampled_from(HOSTILE) | st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn", "Cf"]), max_size=8)
SCALARS = TEXT | st.booleans() | st.sampled_from([0, 1, -1, 0.5, 10_000_000, 2**53])
KEYS = st.sampled_from(["a", "no", "1", "1e3", "a.b/c", "~x", "a b", "{{", "é"])
FREE = st.recursive(
    SCALARS, lambda each: st.lists(each, max_size=2) | st.dictionaries(KEYS, each, max_size=2), max_leaves=4
)
# Each pattern of the schema takes the ones that match it.
WORDS = [*HOSTILE, "a", "b-c", "123", "true", "a,b", "a = b", "a.b/c", "30s", "sha256:0e1", "A_b"]


def matching(schema):
    return [word for word in WORDS if jsonschema.Draft7Validator(schema).is_valid(word) and "\n" not in word]


def drawn_from(schema):
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return st.one_of([of_type(name, schema) for name in types])


def of_type(name, schema):
    match name:
        case "null":
            return st.none()
        case "boolean":
            return st.booleans()
        case "integer" | "number":
            fitting = jsonschema.Draft7Validator(schema).is_valid
            return st.sampled_from(list(filter(fitting, [0, 1, 2, 0.5, 0.00001, 9000, 1_000_000, 10_000_000])))
        case "string":
            text = st.sampled_from(matching(schema)) if "pattern" in schema else TEXT
            return text.filter(bool) if schema.get("minLength") else text
        case "array":
            return st.lists(drawn_from(schema["items"]), min_size=schema.get("minItems", 0), max_size=3)
    if "properties" in schema:
        fields = {key: drawn_from(child) for key, child in schema["properties"].items()}
        return st.fixed_dictionaries({key: fields.pop(key) for key in schema.get("required", ())}, optional=fields)
    if isinstance(schema["additionalProperties"], dict):
        keys = st.sampled_from(matching(schema["propertyNames"])) if "propertyNames" in schema else KEYS
        return st.dictionaries(keys, drawn_from(schema["additionalProperties"]), max_size=3)
    # Kustomize reads the name of each container and volume.
    return st.dictionaries(KEYS, FREE, max_size=3).map(lambda free: {"name": "free", **free})


def annotated(namespace):
    return {"namespaceSettings": {namespace: {"serviceAccountAnnotations": {"a": "b"}}}}


SPANNING_RULES = {
    "all namespaces beside a name": {"sparkJobNamespaces": ["", "a"]},
    "one port for two": {"metrics": {"port": 8081}},
    "the other port for two": {"health": {"port": 8080}},
    "a carried label that is ours": {"metrics": {"labels": ["team", "job-name"]}},
    "two carried labels of one name": {"metrics": {"labels": ["a.b/c", "team", "a-b_c"]}},
    "a monitor without metrics": {"podMonitor": {"enabled": True}, "metrics": {"enabled": False}},
    "alerts without a monitor": {"prometheusRule": {"enabled": True}},
    "an Ingress without a Service": {"ui": {"ingress": {"urlFormat": "a"}, "service": {"enabled": False}}},
    "a scheduler that is not allowed": {"batchSchedulers": {"default": "volcano"}},
    "settings of a namespace that is not served": {"namespaceSettings": {"a": {}}},
    "annotations where no account is named": {"sparkJobNamespaces": []} | annotated("a"),
    "annotations for an account of one's own": {"spark": {"serviceAccount": {"create": False}}} | annotated("default"),
    "annotations without drivers": {"controllers": ["cluster"]} | annotated("default"),
    "a default history server without its controller": {"jobDefaults": {"historyServer": "a"}},
    "the same in a namespace": {"namespaceSettings": {"default": {"jobDefaults": {"historyServer": "a"}}}},
    "too long an argument": {"jobDefaults": {"image": "$" * 22_000}},
    "too long an argument of a namespace": {"namespaceSettings": {"default": {"jobDefaults": {"image": "é" * 66_000}}}},
    "too many arguments": {
        "sparkJobNamespaces": [],
        "namespaceSettings": {f"n{number}": {"jobDefaults": {"image": "a" * 100_000}} for number in range(6)},
    },
    "the console's Ingress without a host": {"console": {"enabled": True, "ingress": {"enabled": True}}},
    "the console's Ingress on a Spark UI's host": {
        "console": {"enabled": True, "ingress": {"enabled": True, "host": "a"}},
        "ui": {"ingress": {"urlFormat": "a/b"}},
    },
    "the console on a history server's host": {
        "console": {"enabled": True, "allowedHosts": ["a"]},
        "historyUrlFormat": "https://a",
    },
    "a character that Helm mangles": {"podAnnotations": {"a": "b\x85"}},
}


def key_of(problem):
    """Its path, whichever namespace it is about."""
    return (problem.path[0], "*", *problem.path[2:]) if problem.path[0] == "namespaceSettings" else problem.path


SPANNING_KEYS = {key_of(problem) for values in SPANNING_RULES.values() for problem in problems_of(values)}


def made_consistent(values):
    """The schema cannot state the rules that span keys, so a key that breaks one goes back to its default."""
    values = {**values, "enabled": True}
    for _ in range(2):
        for problem in problems_of(values):
            assert key_of(problem) in SPANNING_KEYS, f"the schema allows what the generator refuses: {problem}"
            values = assign(values, problem.path, None)
    return values


@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(drawn_from(SCHEMA).map(made_consistent))
def test_all_formats_agree_on_valid_values(chart, values):
    with tempfile.TemporaryDirectory() as scratch:
        file, tree = Path(scratch, "values.yaml"), Path(scratch, "tree")
        file.write_text(
            json.dumps(values, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        )
        native = objects_in(render("-f", file).stdout)
        render("--format", "kustomize", "--overlay", f"drawn={file}", "-o", tree / "overlaid")
        render("--format", "kustomize", "-f", file, "-o", tree / "plain")

        assert kustomize_build(tree / "plain") == native
        assert kustomize_build(tree / "overlaid/overlays/drawn") == native
        for helm in HELMS:
            assert helm_template(helm, chart, "-f", file) == native


PROBES = [None, True, -1, 0, 1.5, 70_000, 2**31, "", "Not Valid", "a" * 300, [], [1], ["A"], [None], [{"x": 1}]]
PROBES += [{}, {"a": 1}, {"a": "b c"}, {"a b": "c"}, {"app.kubernetes.io/name": "x"}]


def test_the_schema_and_the_generator_refuse_the_same_values_at_every_key():
    validator = jsonschema.Draft7Validator(SCHEMA)
    cases = [assign({}, path, probe) for path in [*PATHS, *NAMESPACE_PATHS] for probe in PROBES]

    for values in cases:
        problems = problems_of(values)
        if validator.is_valid(values):
            assert set(map(key_of, problems)) <= SPANNING_KEYS, values
        else:
            assert problems, values


@pytest.mark.parametrize("helm", HELMS)
@pytest.mark.parametrize("probe", [probe for probe in PROBES if probe is not None], ids=lambda probe: str(probe)[:20])
def test_helm_refuses_a_value_at_the_same_keys_as_the_generator(helm, probe, chart):
    values = {}
    for path in LEAVES:
        values = assign(values, path, probe)
    errors = run_tool(helm, "template", chart, "-f", "-", stdin=json.dumps(values), check=False).stderr
    refused = {problem.path for problem in problems_of(values)}

    for path in LEAVES:
        if path[-1] != "misspelt" and not isinstance(probe, dict):
            pointer = "/" + "/".join(path)
            by_helm = f"'{pointer}'" in errors or f"'{pointer}/" in errors
            assert by_helm == any(each[: len(path)] == path for each in refused), path
    assert errors.count("additional properties 'misspelt' not allowed") == sum(p[-1] == "misspelt" for p in refused)


@pytest.mark.parametrize("values", SPANNING_RULES.values(), ids=SPANNING_RULES)
def test_helm_and_the_generator_both_hold_the_rules_that_span_keys(values, chart):
    render("-f", "-", stdin=json.dumps(values), status=2)
    for helm in HELMS:
        refusal = run_tool(helm, "template", chart, "-f", "-", stdin=json.dumps(values), check=False)
        assert "execution error" in refusal.stderr

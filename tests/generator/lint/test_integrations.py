"""What ships beside the command: schemas, the hook, the workflow, the Python API and the manual's examples."""

import doctest
import json
import re
import shlex
import subprocess
import sys

import pytest
from jsonschema import Draft7Validator

from sparkwright import api
from sparkwright.documents import parse_documents, read_documents
from sparkwright.documents.document import MAX_ALIASED_VALUES, MAX_BYTES, MAX_DEPTH
from sparkwright.lint.findings import Rule
from sparkwright.lint.schemas import schema_files
from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.kinds import KINDS
from tests.support.manifests import EXAMPLES, JOB, example_manifests, mutations

ROOT = EXAMPLES.parent
BROKEN = JOB.replace("instances", "instance")


@pytest.fixture(scope="module")
def schemas():
    return schema_files()


@pytest.fixture(scope="module")
def validators(schemas):
    return {k.name: Draft7Validator(json.loads(schemas[f"{k.name.lower()}_{k.version}.json"])) for k in KINDS}


def test_the_committed_schemas_are_current(schemas):
    committed = {file.name: file.read_text() for file in (ROOT / "schemas").glob("*.json")}
    assert committed == schemas, "run `make generate`"


def test_the_schemas_are_draft_7(schemas):
    for text in schemas.values():
        Draft7Validator.check_schema(json.loads(text))


def test_an_editor_underlines_nothing_that_lints_clean(validators):
    examples = example_manifests()
    for obj in [*examples, *mutations(examples, 400, seed=2)]:
        if not any(problem.severity == "error" for problem in api.validate(obj)):
            validators[obj["kind"]].validate(obj)


@pytest.mark.parametrize("text", [BROKEN, JOB.replace("Python", "python"), JOB.replace("instances: 2", "instances: a")])
def test_an_editor_underlines_a_mistake(validators, text):
    assert not validators["SparkApplication"].is_valid(parse_documents(text, "job")[0].data)


def test_the_pre_commit_hook_takes_whatever_is_staged(here):
    ((hook,),) = [document.data for document in read_documents(str(ROOT / ".pre-commit-hooks.yaml"))]
    staged = {"job.yml": JOB, "mkdocs.yaml": "theme: dark\n", "package.json": '{"version": 1}'}
    for name, text in staged.items():
        assert re.search(hook["files"], name)
        here.write(name, text)
    arguments = [*shlex.split(hook["entry"])[1:], *staged]
    assert here.run(*arguments).exit_code == 0
    here.write("job.yml", BROKEN)
    assert here.run(*arguments).exit_code == 1


def test_the_example_workflow_is_valid_and_its_check_can_fail(here):
    workflow = EXAMPLES / "ci/github-workflow.yaml"
    subprocess.run([tool("actionlint"), workflow], check=True)
    arguments = shlex.split(re.findall(r"run: sparkwright (.*)", workflow.read_text())[-1])
    here.write("values.yaml", "replicas: 2\n")
    here.write("jobs/job.yaml", JOB)
    assert here.run(*arguments).exit_code == 0
    here.write("jobs/job.yaml", BROKEN)
    assert here.run(*arguments).stdout.startswith("::error file=jobs/job.yaml,line=15,")


def test_the_python_manual_runs():
    result = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert (result.failed, result.attempted > 10) == (0, True)


def test_the_lint_manual_states_every_rule_and_limit():
    page = (ROOT / "docs/lint.md").read_text()
    facts = [f"{MAX_BYTES >> 20} MiB", f"{MAX_DEPTH} levels", f"{MAX_ALIASED_VALUES:,} values"]
    assert [fact for fact in (*facts, *(f"`{rule}`" for rule in Rule)) if fact not in page] == []


def test_code_builds_what_a_file_holds():
    for obj in example_manifests():
        kind = next(kind for kind in KINDS if kind.name == obj["kind"])
        metadata = dict(obj["metadata"])
        assert api.manifest(metadata.pop("name"), api.parse(kind.spec_model, obj["spec"]), **metadata) == obj


def test_the_api_refuses_what_is_not_ours():
    with pytest.raises(TypeError, match="ApplicationSpec"):
        api.manifest("a", {"type": "Python"})
    with pytest.raises(api.InvalidSpec, match="kind: must be one of"):
        api.preview({"apiVersion": "v1", "kind": "Pod"})
    with pytest.raises(api.InvalidSpec, match="did you mean"):
        api.preview(parse_documents(BROKEN, "job")[0].data)


def test_importing_the_package_does_not_load_the_api():
    subprocess.run([sys.executable, "-c", "import sys, sparkwright; assert 'pydantic' not in sys.modules"], check=True)

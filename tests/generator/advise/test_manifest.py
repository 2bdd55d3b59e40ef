import json
import os
from pathlib import Path

import pytest
import yaml

from sparkwright.advise.manifest import Manifest
from sparkwright.errors import InputError
from tests.generator.advise.runs import etl
from tests.support.records import view

LIVE = view(etl(executor={"instances": 10, "cores": 1, "coreRequest": "500m"}, driver={"memory": "4g"}))
MEMORY = {("spec", "executor", "memory"): "1344m"}
EDITS = MEMORY | {
    ("spec", "executor", "memoryOverhead"): "448m",
    ("spec", "executor", "instances"): 2,
    ("metadata", "annotations", "a/b"): "1344m",
}
HEAD = "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nmetadata:\n  name: etl\n"
OTHER = HEAD.replace("etl", "other") + "spec: {executor: {memory: 4g}}   # Größe \U0001f600\n"
BEFORE = f"""\
# Nightly.
---
{OTHER}---

---
{HEAD}spec:
    executor:
        memory: '4g'   # for the join

        instances: 10  # one a region
    driver: {{memory: 4g}}
# The end.
"""
AFTER = (
    BEFORE.replace("'4g'", "'1344m'")
    .replace("10  # one a region\n", "2  # one a region\n        memoryOverhead: 448m\n")
    .replace("name: etl\n", "name: etl\n  annotations:\n    a/b: 1344m\n")
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "etl.yaml"


def edited(file, content, edits=EDITS):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert Manifest(str(file), LIVE).write(edits)
    assert list(file.parent.iterdir()) == [file]
    return file.read_bytes() if isinstance(content, bytes) else file.read_bytes().decode()


SAVED = {
    "plain": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "joined with cat": lambda text: text.replace("\napiVersion", "\n\ufeffapiVersion").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_only_the_edits_change(file, save):
    assert edited(file, save(BEFORE)) == save(AFTER)
    assert not Manifest(str(file), LIVE).write(EDITS)


SHAPES = {
    "braces": ("spec: {executor: {memory: 4g}}\n", "spec: {executor: {memory: 1344m}}\n"),
    "no role": ("spec:\n  type: Java\n", "spec:\n  type: Java\n  executor:\n    memory: 1344m\n"),
    "an empty role": ("spec:\n  executor:\n  type: Java\n", "spec:\n  executor:\n    memory: 1344m\n  type: Java\n"),
    "empty braces": ("spec:\n  executor: {}\n", 'spec:\n  executor: {"memory": "1344m"}\n'),
    "an empty value": ("spec:\n  executor:\n    memory:\n", "spec:\n  executor:\n    memory: 1344m\n"),
    "the last line": ("spec:\n  executor:\n    cores: 1", "spec:\n  executor:\n    cores: 1\n    memory: 1344m"),
    "an alias": (
        "spec:\n  driver: {memory: &size 4g}\n  executor: {memory: *size}\n",
        "spec:\n  driver: {memory: &size 4g}\n  executor: {memory: 1344m}\n",
    ),
    "other units": (
        "spec:\n  executor: {memory: 4096m, coreRequest: '0.5'}\n",
        "spec:\n  executor: {memory: 1344m, coreRequest: '0.5'}\n",
    ),
    "a comment on an empty role": ("spec:\n  executor:  # none\n", "spec:\n  executor:  # none\n    memory: 1344m\n"),
    "a comment on an empty value": (
        "spec:\n  executor:\n    memory:  # unset\n",
        "spec:\n  executor:\n    memory: 1344m  # unset\n",
    ),
    "text that keeps its blank lines": (
        "spec:\n  executor:\n    javaOptions: |+\n      -Dx\n\n# end",
        "spec:\n  executor:\n    javaOptions: |+\n      -Dx\n\n    memory: 1344m\n# end",
    ),
    "text with no last newline": (
        "spec:\n  executor: {memory: 4g}\n  image: |+\n    spark",
        "spec:\n  executor: {memory: 1344m}\n  image: |+\n    spark",
    ),
    "a merge": (
        "spec:\n  driver: &pod {memory: 4g}\n  executor:\n    <<: *pod\n",
        "spec:\n  driver: &pod {memory: 4g}\n  executor:\n    <<: *pod\n    memory: 1344m\n",
    ),
}


@pytest.mark.parametrize(("before", "after"), SHAPES.values(), ids=SHAPES)
def test_shapes(file, before, after):
    assert edited(file, HEAD + before, MEMORY) == HEAD + after


def test_json_stays_json_and_a_list_keeps_its_other_items(file):
    def listed(text):
        return {"apiVersion": "v1", "kind": "List", "items": list(filter(None, yaml.safe_load_all(text)))}

    assert json.loads(edited(file, json.dumps(listed(BEFORE), indent=2))) == listed(AFTER)


def test_the_object_of_this_namespace_is_chosen(file):
    texts = [f"{HEAD}  namespace: {name}\nspec: {{executor: {{memory: 4g}}}}\n" for name in ("staging", "jobs")]
    assert edited(file, "---\n".join(texts), MEMORY) == f"{texts[0]}---\n{texts[1].replace('4g', '1344m')}"


REFUSED = {
    "absent": (OTHER, "etl.yaml: has no SparkApplication named etl"),
    "empty": ("", "has no SparkApplication"),
    "twice": (f"{HEAD}---\n{HEAD}", "etl.yaml:6: declares app/etl again"),
    "elsewhere": (f"{HEAD}  namespace: staging\n", "etl.yaml:5: app/etl is in another namespace"),
    "not applied": (
        f"{HEAD}spec:\n  executor:\n    memory: 8g\n",
        "etl.yaml:7: spec.executor.memory is 8g, but the cluster has 4g",
    ),
    "an alias": (f"{HEAD}spec:\n  driver: &pod {{memory: 4g}}\n  executor: *pod\n", "shared through an anchor"),
    "an anchor": (f"{HEAD}spec:\n  executor: &pod {{memory: 4g}}\n  driver: *pod\n", "shared through an anchor"),
    "an anchored size": (
        f"{HEAD}spec:\n  executor: {{memory: &m 4g}}\n  driver: {{memory: *m}}\n",
        "through an anchor",
    ),
    "other cores": (f"{HEAD}spec:\n  executor: {{cores: 8}}\n", "spec.executor.cores is 8, but the cluster has 1"),
    "a size in sparkConf": (
        f"{HEAD}spec:\n  sparkConf: {{spark.executor.memory: 32g}}\n",
        "is 32g, but the cluster does not set it",
    ),
    "text that a new line would change": (
        f"{HEAD}spec:\n  executor:\n    javaOptions: |\n      -Dx",
        "end the file with a newline",
    ),
    "a list": (f"{HEAD}spec:\n  executor: [a]\n", "is no mapping"),
    "a key twice": (f"{HEAD}spec: {{}}\nspec: {{}}\n", "etl.yaml:6: "),
    "a template": (f"{HEAD}spec:\n  {{{{- if .Values.x }}}}\n", r"etl.yaml:\d: "),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refused_file_is_left_alone(file, text, message):
    with pytest.raises(InputError, match=message):
        edited(file, text)
    assert file.read_text() == text


def test_a_link_and_the_mode_stay(file, tmp_path):
    file.write_text(BEFORE)
    file.chmod(0o640)
    (link := tmp_path / "link.yaml").symlink_to(file.name)
    Manifest(str(link), LIVE).write(EDITS)
    assert (link.is_symlink(), file.stat().st_mode & 0o777, file.read_text()) == (True, 0o640, AFTER)


def test_an_edit_made_meanwhile_is_kept(file):
    file.write_text(BEFORE)
    manifest = Manifest(str(file), LIVE)
    file.write_text(f"{BEFORE}# More.\n")
    with pytest.raises(InputError, match="has changed since it was read"):
        manifest.write(EDITS)
    assert file.read_text().endswith("# More.\n")


def test_a_full_disk_leaves_the_old_file(file, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="cannot be written: No space left"):
        edited(file, BEFORE)
    assert (file.read_text(), list(file.parent.iterdir())) == (BEFORE, [file])


def test_only_a_file_is_edited(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for name, message in {"-": "only a file", pipe: "only a file", tmp_path: "folder", Path("none"): "No such"}.items():
        with pytest.raises(InputError, match=message):
            Manifest(str(name), LIVE)

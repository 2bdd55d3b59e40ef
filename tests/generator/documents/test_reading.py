import json

import pytest

from sparkwright.documents import DocumentError, parse_documents, read_documents
from sparkwright.documents.document import MAX_BYTES, MAX_DEPTH

CLEAN = "name: café 😀\nscript: |\n  one\n  two\nitems:\n  - 1\n  - two\n"
DATA = {"name": "café 😀", "script": "one\ntwo\n", "items": [1, "two"]}
ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def data_of(text):
    return [document.data for document in parse_documents(text, "f.yaml")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_any_encoding_and_line_end_reads_like_a_clean_file(tmp_path, encoding, mark, newline):
    file = tmp_path / "f.yaml"
    file.write_bytes((mark + CLEAN.replace("\n", newline)).encode(encoding))
    (document,) = read_documents(str(file))
    assert document.data == DATA
    assert document.line_of(["items", 1]) == 7


SAME_DATA = {
    "comments": "# top\n" + CLEAN.replace("- 1", "- 1  # one") + "# end",
    "empty documents": f"---\n---\n# nothing\n---\n{CLEAN}...\n---\n",
    "a directive": f"%YAML 1.1\n---\n{CLEAN}",
    "tabs between words": CLEAN.replace("name: ", "name:\t").replace("- two", "- two\t"),
    "no last newline": CLEAN.rstrip(),
    "files joined with their marks": f"\ufeff# first\n---\n\ufeff{CLEAN}",
    "JSON with tabs": json.dumps(DATA, indent="\t", ensure_ascii=False),
    "JSON with surrogate pairs": json.dumps(DATA, indent=2),
    "JSON without spaces": json.dumps(DATA, separators=(",", ":")),
    "a List": json.dumps({"apiVersion": "v1", "kind": "List", "items": [DATA]}),
    "a List in a List": json.dumps({"kind": "List", "items": [{"kind": "SparkApplicationList", "items": [DATA]}]}),
}


@pytest.mark.parametrize("text", SAME_DATA.values(), ids=SAME_DATA)
def test_other_ways_to_write_it(text):
    assert data_of(text) == [DATA]


def test_json_values_one_after_another_keep_their_lines():
    documents = parse_documents('\n{\n "a": "\\\\ud83d"\n}\n\n{\n "b": 2\n}\n', "f.json")
    assert [document.data for document in documents] == [{"a": "\\ud83d"}, {"b": 2}]
    assert documents[1].line_of(["b"]) == 7


def test_anchors_and_merge_keys():
    text = "a: &a {x: 1, z: 1}\nb: &b {x: 2, w: [2]}\nc:\n  <<: [*a, *b]\n  z: 3\nd: *b\n'<<': text\n"
    (document,) = parse_documents(text, "f.yaml")
    assert document.data["c"] == {"x": 1, "z": 3, "w": [2]}
    assert document.data["<<"] == "text"
    assert [document.line_of(["c", key]) for key in "xzw"] == [1, 5, 2]
    document.data["d"]["w"].append(3)
    assert document.data["b"]["w"] == [2]


def test_a_scalar_is_kept_as_written():
    (document,) = parse_documents("tag: 1.10\nns: [no, 123]\nmode: 0755\nok: true\nq: '1.10'\n", "f.yaml")
    assert document.text_of(["tag"]) == "1.10"
    assert document.text_of(["ns"]) is None
    assert document.text_of(["tag", "deeper"]) is None
    assert list(document.respelt_scalars()) == [
        (("tag",), "1.10", 1.1),
        (("ns", 0), "no", False),
        (("mode",), "0755", 493),
    ]


def test_a_missing_path_has_the_line_of_its_nearest_ancestor():
    (document,) = parse_documents("\n\na:\n  b:\n    - 1\n", "f.yaml")
    assert [document.line_of(path) for path in ([], ["x"], ["a", "b", 4], ["a", "b", 0, "c"])] == [3, 3, 4, 5]


def doubling(levels, leaf="x"):
    return f"a0: &a0 [{leaf}]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, levels))


REFUSED = {
    "duplicate key": ("a: 1\nb: 2\na: 3\n", 3, 'duplicate key "a", on lines 1 and 3'),
    "duplicate key, once quoted": ("1: a\n'1': b\n", 2, "on lines 1 and 2"),
    "duplicate key after a merge": ("b: &b {a: 1}\nc:\n  <<: *b\n  a: 2\n  a: 3\n", 5, "on lines 4 and 5"),
    "merge below the key it sets": ("b: &b {a: 1}\nc:\n  a: 2\n  <<: *b\n", 4, "put a single << first"),
    "merge of a scalar": ("a:\n  <<: 1\n", 2, "merges a mapping"),
    "key that turns into a boolean": ("a:\n  on: x\n", 2, 'read the key on as true; write "on"'),
    "key that loses a digit": ("1.10: x\n", 1, "as 1.1"),
    "infinity": ("a: .inf\n", 1, "put it in quotes"),
    "Python tag": ("a: !!python/name:os.getcwd x\n", 1, "means nothing to Kubernetes"),
    "tag that does not fit": ("a: !!int x\n", 1, "is not a !!int"),
    "unknown alias": ("a: *b\n", 1, "refers to no &b"),
    "alias from another document": ("a: &a 1\n---\nb: *a\n", 3, "in this document"),
    "alias to itself": ("a: &a [*a]\n", 1, "inside &a itself"),
    "unquoted cron": ("a: 1\nschedule: */5 * * * *\n", 2, "quote a value that starts with *"),
    "unquoted descriptor": ("schedule: @daily\n", 1, "quote a value that starts with @"),
    "tab indentation": ("a:\n\tb: 1\n", 2, "indented with a tab"),
    "unclosed quote": ("a: 1\nb: 'x\nc: 2\n", 2, "close the quote"),
    "no space after the colon": ("a: 1\nb:2\nc: 3\n", 2, "space after the colon"),
    "template": ("a:\n  b: {{ .Values.b }}\n", 2, "render it first"),
    "no-break space after a colon": ("a:\n  b:\xa0c\n", 2, "no-break space"),
    "no-break space above a key": ("a:\n  b:\xa0c\n  d: e\n", 2, "no-break space"),
    "no-break spaces as indentation": ("a:\n\xa0\xa0b: c\n", 2, "no-break space"),
    "comment in JSON": ('// job\n{\n  "a": 1,\n  "b": 2\n}\n', 1, "// comment"),
    "code fence": ("```yaml\na: 1\n```\n", 1, "Markdown code fence"),
    "conflict marker": ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", 2, "Git conflict"),
    "control character": ("a: 1\nb: \x1b[0m\n", 2, "U+001B"),
    "lone surrogate": ('{"a": "\\ud83d"}', 1, "not valid YAML"),
    "deep lists": ("[" * 1_000_000, 1, "limit of 100 levels"),
    "deep mappings": ('{"a":' * 200_000, 1, "limit of 100 levels"),
    "deep blocks": ("- " * 500_000, 1, "limit of 100 levels"),
    "depth through aliases": ("a: &a " + "[" * 60 + "]" * 60 + "\nb: " + "[" * 60 + "*a" + "]" * 60, 2, "100 levels"),
    "alias expansion": (doubling(60), 19, "limit of 1,000,000 values"),
    "alias expansion over many documents": ((doubling(17) + "---\n") * 9, 53, "limit of 1,000,000 values"),
    "alias expansion of long text": (doubling(12, "x" * 100_000), 9, "32 MiB"),
}


@pytest.mark.parametrize(("text", "line", "reason"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_file_line_and_fix(text, line, reason):
    with pytest.raises(DocumentError) as raised:
        parse_documents(text, "f.yaml")
    assert str(raised.value).startswith(f"f.yaml:{line}: ")
    assert reason in raised.value.reason


def test_the_depth_limit_is_exact():
    assert data_of("[" * MAX_DEPTH + "]" * MAX_DEPTH)
    with pytest.raises(DocumentError):
        data_of("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1))


def test_a_very_long_number_stays_text():
    assert data_of("a: " + "9" * 5000) == [{"a": "9" * 5000}]


def test_tolerant_reading_gives_each_item_its_own_ambiguities():
    first, second = parse_documents("kind: List\nitems:\n- a: 1\n- b: 1\n  b: 2\n", "f.yaml", tolerant=True)
    assert (list(first.ambiguities), [error.line for error in second.ambiguities]) == ([], [5])


@pytest.mark.parametrize("size", [2**16 - 1, 2**16, 2**16 + 1, 2**20])
def test_a_long_file_is_read_to_its_end(tmp_path, size):
    text = "x" * (size - len("a: "))
    (tmp_path / "long").write_text(f"a: {text}")
    assert [document.data for document in read_documents(str(tmp_path / "long"))] == [{"a": text}]


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "latin").write_bytes("a: 1\nb: café\n".encode("latin-1"))
    with (tmp_path / "large").open("wb") as large:
        large.truncate(MAX_BYTES + 1)
    expected = {
        "latin": ":2: byte 0xE9 is not UTF-8",
        "large": "limit of 32 MiB",
        "absent": "No such file",
        "": "folder",
    }
    for name, reason in expected.items():
        with pytest.raises(DocumentError, match=reason):
            read_documents(str(tmp_path / name))

"""What a build should have rewritten in a Spark object and did not, and what it rewrote unasked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from sparkwright.documents import Document
from sparkwright.lint.backfills import field_of_entry
from sparkwright.lint.kustomize.built import BuiltDocument
from sparkwright.lint.kustomize.references import (
    ANY_KEY,
    NAMED_KINDS,
    PULL_SECRETS,
    SPARK_CONF,
    references,
    text_fields,
    texts_at,
)
from sparkwright.lint.metadata import written_name
from sparkwright_sidecar.api.kinds import HISTORY, Kind
from sparkwright_sidecar.api.problems import FieldPath, Problem
from sparkwright_sidecar.api.status import usable_time

_HASH = re.compile(r"-[2456789bcdfghkmt]{10}$")
_SECRET_IN_KEY = re.compile(r"spark\.kubernetes\.(?:driver|executor)\.secrets\.(.+)")
_SECRET_IN_VALUE = re.compile(r"spark\.kubernetes\.(?:driver|executor)\.secretKeyRef\..+")
_VOLUME_OPTION = re.compile(
    r"spark\.kubernetes\.(?:driver|executor)\.volumes\.persistentVolumeClaim\..+\.options\.(\w+)"
)
_VOLUME_TARGETS = {"claimName": "PersistentVolumeClaim", "storageClass": "StorageClass"}
_NAMESPACED = {
    "ConfigMap",
    "Secret",
    "ServiceAccount",
    "PersistentVolumeClaim",
    "ResourceClaim",
    "ResourceClaimTemplate",
    HISTORY.name,
}
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")

_CONFIGURE = "list the output of `sparkwright gitops kustomize` under `configurations`"
_CONFIGURE_KEYS = (
    "Kustomize needs each key of this map in its `configurations`; "
    "print them with `sparkwright gitops kustomize FOLDER`, or run `make render`"
)
_UNREACHABLE = "Kustomize cannot rewrite a name inside a Spark property; use the field of the spec"


class Names:
    """The objects of one build that a Spark object can name."""

    def __init__(self, documents: Sequence[BuiltDocument]) -> None:
        self._by_name: dict[tuple[str, Any], list[BuiltDocument]] = defaultdict(list)
        self._by_former_name: dict[tuple[str, Any], list[BuiltDocument]] = defaultdict(list)
        # The names, former and present, of what is generated or renamed.
        self._changing: set[tuple[str, Any]] = set()
        for document in (each for each in documents if each.data["kind"] in NAMED_KINDS):
            kind, name, origin = document.data["kind"], written_name(document.data, "name") or "", document.origin
            self._by_name[kind, name].append(document)
            if origin.output.is_generated:
                formers = {str(origin.manifest.get(("name",))), _HASH.sub("", name)} - {name}
            else:
                formers = {str(origin.manifest.get(("metadata", "name")) or name)} - {name}
            for former in formers:
                self._by_former_name[kind, former].append(document)
            if formers or origin.output.is_generated:
                self._changing.update((kind, each) for each in (name, *formers))

    def may_change(self, kind: str, name: str) -> bool:
        return (kind, name) in self._changing

    def renamed(self, kind: str, name: str, referrer: BuiltDocument) -> BuiltDocument | None:
        """The object that `name` was meant for, if the build has none of that name."""
        namespace = _namespace(referrer)

        def within_reach(documents: Sequence[BuiltDocument]) -> list[BuiltDocument]:
            same = [each for each in documents if _namespace(each) == namespace]
            return same or [each for each in documents if None in (namespace, _namespace(each))]

        if within_reach(self._by_name.get((kind, name), ())):
            return None
        candidates = within_reach(self._by_former_name.get((kind, name), ()))
        return max(candidates, key=lambda each: _kinship(each, referrer), default=None)


def _kinship(one: BuiltDocument, other: BuiltDocument) -> tuple[int, int]:
    """How many kustomizations hold both; and for a base that is built twice, how long a prefix they share."""
    files = {one.origin.output.origin, other.origin.output.origin}
    names = [written_name(each.data, "name") or "" for each in (one, other)]
    prefix = list(takewhile(lambda pair: pair[0] == pair[1], zip(*names, strict=False)))
    return sum(files <= each.inputs for each in one.origin.root.tree), len(prefix)


def check_rewrites(document: BuiltDocument, kind: Kind, names: Names) -> Iterator[Problem]:
    for target, path, name, fix in _named(document, kind):
        if target == "image":
            yield from _check_image(document, path, name)
        elif meant := names.renamed(target, name, document):
            is_generated = meant.origin.output.is_generated
            if fix == _UNREACHABLE:
                fix += (
                    ", or set `options.disableNameSuffixHash` on the generator" if is_generated else ", or the new name"
                )
            elif target in _NAMESPACED and _namespace(meant) != _namespace(document):
                what = "its generator" if is_generated else f"the {target}"
                fix = f"give {what}, at {meant.where}, and this object the same namespace"
            built = written_name(meant.data, "name")
            result = "this waits for it" if target == HISTORY.name else "no pod finds it"
            message = f'the build renames the {target} "{name}" to "{built}" but not here, so {result}; {fix}'
            yield Problem(path, message, "warning")
    for path, text in _timestamps(document.data):
        written = document.writer_of(path).text_of(())
        if written and written != text and written[:4] == text[:4] and not _means_the_same(path, written, text):
            yield Problem(path, f'Kustomize turns {written} into {text}; write "{written}" in quotes', "warning")


def as_built(problem: Problem, document: BuiltDocument) -> Problem:
    """Unlike kubectl, Kustomize reads `yes` and `no` as text."""
    writer = document.writer_of(problem.path)
    if isinstance(writer.data, bool) and document.get(problem.path) == (text := writer.text_of(())):
        message = f"Kustomize reads {text} as text; write {str(writer.data).lower()}"
        return replace(problem, message=message) if problem.wrong_quoting == "quoted" else problem
    return problem


def _named(document: Document, kind: Kind) -> Iterator[tuple[str, FieldPath, str, str]]:
    """What is named, where, its name, and how to have that rewritten."""
    spec = document.data.get("spec")
    for target, pattern in references(kind):
        if isinstance(spec, dict) and pattern[1] in spec:
            for path, name in texts_at(document.data, pattern):
                yield target, path, name, _CONFIGURE_KEYS if ANY_KEY in pattern else _CONFIGURE
    for field in (field for field in text_fields(kind) if field.name == SPARK_CONF):
        for path, value in texts_at(document.data, field.path):
            yield from (("Secret", path, name, _UNREACHABLE) for name in _secrets_inside(str(path[-1]), value))
            if (option := _VOLUME_OPTION.fullmatch(str(path[-1]))) and option[1] in _VOLUME_TARGETS:
                yield _VOLUME_TARGETS[option[1]], path, value, _UNREACHABLE


def _secrets_inside(key: str, value: str) -> list[str]:
    if mounted := _SECRET_IN_KEY.fullmatch(key):
        return [mounted[1]]
    if _SECRET_IN_VALUE.fullmatch(key):
        return [value.partition(":")[0]]
    return [name.strip() for name in value.split(",")] if key == PULL_SECRETS and "," in value else []


def _check_image(document: BuiltDocument, path: FieldPath, image: str) -> Iterator[Problem]:
    """Only the last entry for a name, which has the last word, and only an image that is still as it was written."""
    name = re.sub(r"(:[^:/@]+)?(@.*)?$", "", image, count=1)
    entries = (entry for each in document.origin.kustomizations for entry in reversed([*each.entries("images")]))
    entry = next((entry for entry in entries if entry.get(("name",)) == name), None)
    if entry is None or document.writer_of(path).data != image:
        return
    tag, digest = entry.get(("newTag",)), entry.get(("digest",))
    ending = (f":{tag}" if tag else "") + (f"@{digest}" if digest else "")
    if image != f"{entry.get(('newName',)) or name}{ending or image.removeprefix(name)}":
        fix = f"{_CONFIGURE} in that kustomization"
        yield Problem(path, f"the entry of `images` at {entry.where} does not reach this field; {fix}", "warning")


def _means_the_same(path: FieldPath, written: str, built: str) -> bool:
    """A backfill takes the timestamp of a date as that date, and a tick in any spelling that has an offset."""
    field = field_of_entry(path)
    try:
        return field in ("from", "to") or (field == "tick" and usable_time(written) == usable_time(built))
    except ValueError:
        return False


def _timestamps(data: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _timestamps(child, (*path, step))
    elif isinstance(data, str) and _TIMESTAMP.fullmatch(data):
        yield path, data


def _namespace(document: Document) -> str | None:
    return written_name(document.data, "namespace")

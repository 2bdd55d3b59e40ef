"""Kustomize's `configurations`, which tell it where our kinds name another object or an image."""

from collections.abc import Iterable, Iterator, Sequence

from sparkwright.documents import Document
from sparkwright.documents.writing import dump_yaml
from sparkwright.errors import InputError
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Report, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.kustomize.references import ANY_KEY, NAMED_KINDS, Reference, references, texts_at
from sparkwright.lint.kustomize.rewrites import Names
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import KINDS, Kind
from sparkwright_sidecar.api.labels import GROUP

_HEADER = "# Written by sparkwright. List this file under `configurations` in a kustomization.\n"
# Kustomize rewrites their images in any kind. Told of them, it would add a `tagSuffix` twice.
_FOUND_ANYWHERE = (("containers", "image"), ("initContainers", "image"))

Field = tuple[Kind, Reference]


def configuration_text(keyed: Iterable[Field] = ()) -> str:
    """A path of Kustomize's has no wildcard, so the fields inside a map are only those of `keyed`."""
    fields = [(kind, each) for kind in KINDS for each in references(kind) if ANY_KEY not in each.path]
    fields += sorted(set(keyed), key=lambda field: (field[0].name, field[1]))

    def specs(target: str) -> list[Json]:
        return [
            {"group": GROUP, "kind": kind.name, "path": "/".join(step.replace("/", r"\/") for step in each.path)}
            for kind, each in fields
            if each.target == target and each.path[-2:] not in _FOUND_ANYWHERE
        ]

    names = [{"kind": kind, **api, "fieldSpecs": specs(kind)} for kind, api in NAMED_KINDS.items()]
    return _HEADER + dump_yaml({"nameReference": names, "images": specs("image")})


def keyed_fields(paths: Sequence[str], *, only_generated: bool = False) -> Iterator[Field]:
    """The fields inside maps that these manifests fill; or only those that name what a build generates or renames."""
    report = Report()
    collector = Collector(report, wants_other_kinds=False)
    collector.add(*paths, named=True)
    if failures := [
        f"{each.file}:{each.line}: {each.text}" for each in report.findings if each.rule is Rule.UNREADABLE
    ]:
        raise InputError("\n".join(failures))
    if not only_generated:
        yield from (field for document in collector.objects for field, _ in _keyed(document))
        return
    for documents in collector.builds.values():
        names = Names(documents)
        for document in documents:
            yield from (field for field, name in _keyed(document) if names.may_change(field[1].target, name))


def _keyed(document: Document) -> Iterator[tuple[Field, str]]:
    if (kind := identify(document.data)[0]) is None:
        return
    for target, pattern in references(kind):
        for path, name in texts_at(document.data, pattern) if ANY_KEY in pattern else ():
            yield (kind, Reference(target, tuple(step for step in path if isinstance(step, str)))), name

"""Which kustomizations to build, and the objects or the findings that come of each."""

import os
from collections.abc import Iterator, Sequence

from sparkwright.documents import Document, DocumentError
from sparkwright.lint.findings import Finding, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.kustomize.built import BuiltDocument, Origin
from sparkwright.lint.kustomize.kustomization import Kustomization, Sources
from sparkwright.lint.kustomize.program import build
from sparkwright.lint.metadata import written_name
from sparkwright.lint.releases import embedded_values


def outermost(kustomizations: Sequence[Kustomization]) -> list[Kustomization]:
    """A base may be incomplete, so it is seen only through what includes it. A Component is never built alone."""
    buildable = [each for each in kustomizations if not each.is_component]
    included = {part for each in buildable for part in each.tree if each not in part.tree}
    return [each for each in buildable if each not in included]


def built_documents(root: Kustomization, sources: Sources) -> list[BuiltDocument]:
    """Raises DocumentError."""
    documents = []
    for output in build(root):
        origin, built = Origin(output, root, sources), output.document
        is_ours = identify(built.data)[0] is not None or any(embedded_values(built))
        written = [origin.manifest, *origin.patches] if is_ours else []
        ambiguities = [error for document in written for error in document.ambiguities]
        documents.append(BuiltDocument(built.data, origin.file, built.place, ambiguities, origin=origin))
    return documents


def namesake_of(document: Document, holder: Kustomization, sources: Sources) -> Document | None:
    """The resource that `document` would patch. As a resource itself, it would clash with that."""
    name, namespace = written_name(document.data, "name"), written_name(document.data, "namespace")
    for file in sorted(holder.all_resources) if name else ():
        for each in sources.documents(holder.path_to(file)):
            if (each.get(("kind",)), each.get(("metadata", "name"))) == (document.get(("kind",)), name):
                theirs = each.get(("metadata", "namespace"))
                if namespace == theirs or None in (namespace, theirs):
                    return each
    return None


def how_to_include(document: Document, holder: Kustomization, sources: Sources) -> str:
    entry = os.path.relpath(document.source, holder.folder)
    if namesake := namesake_of(document, holder, sources):
        return (
            f"to patch the object of that name at {namesake.where}, add `path: {entry}` to `patches` in {holder.file}; "
            "an object of its own needs another name"
        )
    return f"add {entry} to `resources` in {holder.file}"


def failure_findings(root: Kustomization, sources: Sources, error: DocumentError) -> Iterator[Finding]:
    """Kustomize stops at its first problem, and often names no file. Our own reading of its files does."""
    yield Finding.of_error(error, Rule.UNREADABLE)
    for file in sorted(filter(os.path.isfile, root.inputs)):
        for document in sources.documents(root.path_to(file)):
            yield from (Finding.of_error(each, Rule.AMBIGUOUS_YAML) for each in document.ambiguities)
        if file in sources.errors:
            yield Finding.of_error(sources.errors[file], Rule.UNREADABLE)

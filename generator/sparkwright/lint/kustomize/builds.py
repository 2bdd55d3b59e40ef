"""Which kustomizations to build, and the objects or the findings that come of each."""

import os
from collections.abc import Iterator, Sequence

from sparkwright.documents import DocumentError
from sparkwright.lint.findings import Finding, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.kustomize.built import BuiltDocument, Origin
from sparkwright.lint.kustomize.kustomization import Kustomization, Sources
from sparkwright.lint.kustomize.program import build
from sparkwright.lint.releases import embedded_values


def outermost(kustomizations: Sequence[Kustomization]) -> list[Kustomization]:
    """A base may be incomplete, so it is seen only through what includes it. A Component is never built alone."""
    included = {part for each in kustomizations for part in each.tree if each not in part.tree}
    return [each for each in kustomizations if each not in included and not each.is_component]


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


def failure_findings(root: Kustomization, sources: Sources, error: DocumentError) -> Iterator[Finding]:
    """Kustomize stops at its first problem, and often names no file. Our own reading of its files does."""
    yield Finding.of_error(error, Rule.UNREADABLE)
    for file in sorted(filter(os.path.isfile, root.inputs)):
        for document in sources.documents(root.path_to(file)):
            yield from (Finding.of_error(each, Rule.AMBIGUOUS_YAML) for each in document.ambiguities)
        if file in sources.errors:
            yield Finding.of_error(sources.errors[file], Rule.UNREADABLE)

"""What can still be said of the manifests of a build that failed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sparkwright.documents import Document
from sparkwright.lint.findings import Finding, Rule
from sparkwright.lint.identity import is_object
from sparkwright.lint.kustomize.built import Origin
from sparkwright.lint.kustomize.kustomization import GENERATORS, Kustomization, Sources
from sparkwright.lint.kustomize.program import Output
from sparkwright_sidecar.api.problems import UNKNOWN_FIELD

# Any other key of a kustomization may change any field of any object.
_FORESEEABLE = {
    *("apiVersion", "kind", "metadata", "buildMetadata", "sortOptions", "configurations"),
    *("resources", "bases", "components", "generatorOptions", *GENERATORS.values()),
    *("namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations", "images"),
    *("patches", "patchesStrategicMerge", "patchesJson6902"),
}
# Kustomize reads these words as text.
_QUOTE_A_WORD = re.compile(r'"(y|n|yes|no|on|off)" in quotes', re.IGNORECASE)


@dataclass(frozen=True)
class Unbuilt:
    origin: Origin

    @property
    def document(self) -> Document:
        """As written, in the namespace that the build would give it."""
        written = self.origin.output.document
        metadata = written.get(("metadata",))
        if not (self._namespace and isinstance(metadata, dict)):
            return written
        return replace(written, data=written.data | {"metadata": metadata | {"namespace": self._namespace}})

    def stands(self, finding: Finding) -> bool:
        """Whether it would be found in the built object too."""
        if finding.rule is Rule.AMBIGUOUS_YAML or _QUOTE_A_WORD.search(finding.message):
            return False
        if finding.field == "metadata.namespace" and self._namespace:
            return False
        if finding.message.startswith(UNKNOWN_FIELD):
            return not any(finding.field.rpartition(".")[2] in str(patch.data) for patch in self.origin.patches)
        kustomizations = self.origin.kustomizations
        if self.origin.patches or not all(map(_is_foreseeable, kustomizations)):
            return False
        images = (entry.get(("name",)) for each in kustomizations for entry in each.entries("images"))
        return not ("image" in finding.field and any(str(name) in finding.message for name in images))

    @property
    def _namespace(self) -> object:
        return next(filter(None, (each.document.get(("namespace",)) for each in self.origin.kustomizations)), None)


def unbuilt_objects(root: Kustomization, sources: Sources, built: set[str]) -> Iterator[Unbuilt]:
    """But for those of the files that another kustomization has `built`."""
    for file in sorted(root.all_resources - built):
        for document in sources.documents(root.path_to(file)):
            if is_object(document.data) and "kind" in document.data:
                yield Unbuilt(Origin(Output(document, file, is_generated=False), root, sources))


def _is_foreseeable(kustomization: Kustomization) -> bool:
    data = kustomization.document.data
    return isinstance(data, dict) and data.keys() <= _FORESEEABLE and not kustomization.has_unread_changes

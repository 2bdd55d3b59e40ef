"""The folder `generated/` of a repository from `init`: what its kustomizations need that follows from other files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sparkwright.documents.writing import dump_documents, dump_yaml
from sparkwright.gitops.kustomize import Field, configuration_text, keyed_fields
from sparkwright.gitops.sync import namespace_objects
from sparkwright.render.output import RECORD, write_tree
from sparkwright.values.loading import read_values_files, values_from
from sparkwright.values.model import Values

GENERATED = "generated"
JOBS = "jobs"
OPERATOR = "operator"
RENDERED = "deploy"
_COMPONENT = "spark-fields"


def namespaces_file(environment: str) -> str:
    return f"namespaces/{environment}/namespaces.yaml"


def generated_files(values: Mapping[str, Values], namespace: str, keyed: Iterable[Field] = ()) -> dict[str, str]:
    """`values` are each environment's. These are folders, since Argo CD loads no file from outside a kustomization."""
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    base = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    files = {
        f"{_COMPONENT}/kustomization.yaml": dump_yaml(component | {"configurations": ["configuration.yaml"]}),
        f"{_COMPONENT}/configuration.yaml": configuration_text(keyed),
    }
    for environment, own in values.items():
        names = (namespace, *own.job_namespaces(), *own.spark.rbac.namespaces)
        files[namespaces_file(environment)] = dump_documents(namespace_objects(names))
        files[f"namespaces/{environment}/kustomization.yaml"] = dump_yaml(base | {"resources": ["namespaces.yaml"]})
    return files


def current_files(environments: Sequence[str], namespace: str) -> dict[str, str]:
    """For the repository in the working directory."""
    return generated_files(values_of(environments), namespace, keyed_fields([JOBS], only_generated=True))


def render(environments: Sequence[str], namespace: str) -> set[str]:
    """Returns the files that changed."""
    changed: set[str] = set()
    if not Path(GENERATED, _COMPONENT).exists():
        # The jobs cannot be built, and so their keys not be read, without it.
        changed.update(write_tree(Path(GENERATED), generated_files(values_of(environments), namespace)))
    changed.update(write_tree(Path(GENERATED), current_files(environments, namespace)))
    return changed - {RECORD}


def values_of(environments: Sequence[str]) -> dict[str, Values]:
    return {name: values_from(read_values_files(["values.yaml", f"environments/{name}.yaml"])) for name in environments}

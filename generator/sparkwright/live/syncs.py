"""Whether a sync from Git will undo a suspend or a resume. It leaves alone what the other commands write. No I/O."""

from sparkwright_sidecar.edits.fields import field_owners
from sparkwright_sidecar.views.base import AnyView

_BY_MANAGER = {
    "argocd-controller": "Argo CD",
    "kustomize-controller": "Flux",
    "helm-controller": "Flux",
    "helm": "Helm",
}
# By these Flux is told to leave an object as it finds it.
_LEFT_ALONE = {
    ("kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
    ("kustomize.toolkit.fluxcd.io/ssa", "ignore"),
    ("kustomize.toolkit.fluxcd.io/ssa", "ifnotpresent"),
}


def tool_that_sets_suspend(obj: AnyView) -> str:
    """Empty if none does. A sync puts back only the fields that its manifest has, and those are the ones it owns."""
    if any((key, value.lower()) in _LEFT_ALONE for key, value in (obj.labels | obj.annotations).items()):
        return ""
    managers = (owner.get("manager") for owner in field_owners(obj.obj, "spec", "suspend"))
    return next((_BY_MANAGER[each] for each in managers if each in _BY_MANAGER), "")

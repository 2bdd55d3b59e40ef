"""What a list needs of an object, which for a job is a small part."""

from weakref import WeakValueDictionary

from sparkwright.console.redaction import Redactor
from sparkwright.live.standing import main_cause
from sparkwright_sidecar.api.base import Json, without_managed_fields
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.causes import cause_of
from sparkwright_sidecar.views.kinds import view_of

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# Of a job's spec, lists read only these and the plain values.
_KEPT_OF_A_SPEC = ("labels", "restartPolicy", "updateStrategy")

# So that memory follows the cluster's size, and not that times its users. Nothing is looked up here but by an object
# that the API server has just given to that user, and one version of one object is the same for all.
_BY_VERSION: WeakValueDictionary[tuple[str, str], AnyView] = WeakValueDictionary()


def outline_of(obj: Json) -> AnyView:
    """Nothing may change it."""
    version = obj["metadata"]["uid"], obj["metadata"]["resourceVersion"]
    return _BY_VERSION.get(version) or _BY_VERSION.setdefault(version, _outline(obj))


def _outline(obj: Json) -> AnyView:
    metadata = without_managed_fields(obj["metadata"])
    metadata["annotations"] = {
        key: each for key, each in metadata.get("annotations", {}).items() if key != _LAST_APPLIED
    }
    view = view_of(obj | {"metadata": metadata})
    if not isinstance(view, ApplicationView):
        return view_of(Redactor(view.spec).status(view.obj))
    # To work out what a spec hides is costly, and a list shows no message of a job that has met no trouble.
    if main_cause(view) or view.status.application_state.error_message or cause_of(view.last_failure):
        view = ApplicationView(Redactor(view.spec).status(view.obj))
    spec = {key: each for key, each in view.spec.items() if key in _KEPT_OF_A_SPEC or not isinstance(each, dict | list)}
    outline = ApplicationView(view.obj | {"spec": spec, "status": None})
    outline.status = view.status
    return outline

"""Tells whose values a document holds, and hands them to the importer for that chart."""

from typing import Literal

from sparkwright.documents import Document, DocumentError
from sparkwright.errors import InputError
from sparkwright.importers import apache_values, kubeflow_values
from sparkwright.importers.notes import Imported, Refused
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.values.loading import check_values

Chart = Literal["kubeflow-v1", "kubeflow-v2", "apache"]

KUBEFLOW_CHART, APACHE_CHART = OLD_CHARTS = ("spark-operator", "spark-kubernetes-operator")


def import_values(documents: list[Document], file: str, chart: Chart | None, release: str | None) -> Imported:
    if len(documents) > 1:
        raise DocumentError(file, documents[1].line_of(), "a second document of values starts here; merge the two")
    if not documents and chart is None:
        raise DocumentError(file, None, "sets no value; add --from kubeflow-v1, kubeflow-v2 or apache")
    document = documents[0] if documents else Document({}, file, (1, {}))
    root = next(((name,) for name in OLD_CHARTS if isinstance(document.data.get(name), dict)), ())
    source = Source(document, root)
    if root:
        parent = Source(document)
        parent.take(root)
        parent.skip_rest({}, "belongs to the parent chart")
        source.notes += parent.notes
    if chart is None and not root and _is_ours(document):
        source.remark((), "these are sparkwright's values already, and are passed on as they are")
        return Imported([Target(source.origin(), source.notes, document.data).settle(())], source.notes)

    return Imported([convert_values(source, chart or chart_of(source), release).data], source.notes)


def convert_values(source: Source, chart: Chart, release: str | None) -> Target:
    if chart != "apache":
        return (kubeflow_values.from_v1 if chart == "kubeflow-v1" else kubeflow_values.from_v2)(source, release)
    if release:
        raise InputError("--release is for Kubeflow's values, where it names the job account; remove it")
    return apache_values.from_apache(source)


def _is_ours(document: Document) -> bool:
    """Valid as ours, and with a key that no other chart has."""
    theirs = kubeflow_values.V1_KEYS | kubeflow_values.V2_KEYS
    has_both_charts_keys = {"sparkJobNamespaces", "spark"} <= document.data.keys()
    return bool(document.data.keys() - theirs or has_both_charts_keys) and check_values(document)[0] is not None


def chart_of(source: Source) -> Chart:
    keys = {key for key in source.peek(()) or () if not key.endswith(" VALUES")}
    if keys & apache_values.KEYS:
        return "apache"
    if keys & kubeflow_values.V2_KEYS:
        return "kubeflow-v2"
    if keys & (kubeflow_values.V1_KEYS - kubeflow_values.SHARED_KEYS - {"imagePullSecrets"}):
        return "kubeflow-v1"
    # They differ even with no value set: 1.x watches all namespaces, and 2.x one.
    reason = "no key tells whose values these are; add --from kubeflow-v1, kubeflow-v2 or apache"
    if "spark-submit" in str(source.peek(())):
        reason = f"has a spark-submit within YAML; import that command as a script. As values, {reason}"
    raise Refused([*source.notes, source.origin().error(reason)])

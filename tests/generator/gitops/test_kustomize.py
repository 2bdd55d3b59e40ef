"""`sparkwright gitops kustomize`, with the real Kustomize."""

import re
import typing

import pytest
import yaml
from pydantic import BaseModel

from sparkwright.lint.kustomize.references import ANY_KEY, NAMED_KINDS, references, text_fields, texts_at
from sparkwright_sidecar.api.core import core_types
from sparkwright_sidecar.api.crd import structural_schema
from sparkwright_sidecar.api.kinds import APPLICATION, HISTORY, KINDS
from tests.support.gitops import sparkwright
from tests.support.rendering import kustomize_build

NAMES = dict.fromkeys(NAMED_KINDS, "mine") | {"ConfigMap": "settings", "Secret": "login", "image": "spark"}
KEY = "spark.hadoop.fs/key"
KUSTOMIZATION = {
    "resources": ["objects.yaml"],
    "configurations": ["fields.yaml"],
    "configMapGenerator": [{"name": "settings", "literals": ["a=b"]}],
    "secretGenerator": [{"name": "login", "literals": ["a=b"]}],
    "images": [{"name": "spark", "newName": "example.com/spark", "newTag": "2"}],
}
# They speak of a ConfigMap, a Secret or an image, and name none.
NOT_NAMES = {
    "configFile",
    "imagePullPolicy",
    "jmxExporterJar",
    "key",
    "mainApplicationFile",
    "metricsPropertiesFile",
    "path",
    "pullPolicy",
    "secretType",
    "sparkVersion",
    "TypedLocalObjectReference.apiGroup",
    "TypedLocalObjectReference.kind",
    "TypedLocalObjectReference.name",
}


def model_fields(annotation):
    """The pydantic fields in an annotation, by their name in a manifest."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {field.alias or name: field for name, field in annotation.model_fields.items()}
    return next(filter(None, map(model_fields, typing.get_args(annotation))), {})


def core_type(annotation, metadata=()):
    parts = (*metadata, *typing.get_args(annotation))
    own = (part.type_name for part in parts if hasattr(part, "type_name"))
    return next(own, None) or next(filter(None, map(core_type, typing.get_args(annotation))), None)


def filled(kind):
    """An object with every such field, in lists wherever the CRD or Kubernetes has one."""
    spec, whole = {}, structural_schema(kind.spec_model)
    for target, (_, *path) in references(kind):
        node, schema, fields, core = spec, whole, model_fields(kind.spec_model), None
        for depth, step in enumerate(path, 1):
            if core:
                core = core_types()[core]["fields"][step]
                is_list, core = core[0] == "[", core.strip("[]")
            else:
                schema = schema.get("properties", {}).get(step) or schema["additionalProperties"]
                is_list, schema = "items" in schema, schema.get("items", schema)
                if field := fields.get(step):
                    fields, core = model_fields(field.annotation), core_type(field.annotation, field.metadata)
            value = NAMES[target] if depth == len(path) else {}
            node = node.setdefault(KEY if step == ANY_KEY else step, [value] if is_list else value)
            node = node[0] if is_list else node
    return {"apiVersion": kind.api_version, "kind": kind.name, "metadata": {"name": "mine"}, "spec": spec}


def build(folder, objects, **kustomization):
    (folder / "objects.yaml").write_text(yaml.safe_dump_all(objects))
    (folder / "fields.yaml").write_text(sparkwright("gitops", "kustomize", folder / "objects.yaml").stdout)
    (folder / "kustomization.yaml").write_text(yaml.safe_dump(KUSTOMIZATION | kustomization))
    return {kind: obj for (kind, _, _), obj in kustomize_build(folder).items()}


def test_generators_prefixes_and_images_reach_every_such_field_of_every_kind(tmp_path):
    named = [
        {"apiVersion": f"{api.get('group', '')}/v1".lstrip("/"), "kind": kind, "metadata": {"name": "mine"}}
        for kind, api in NAMED_KINDS.items()
        if NAMES[kind] == "mine" and kind != HISTORY.name
    ]
    built = build(tmp_path, [*named, *map(filled, KINDS)], namePrefix="team-")
    wanted = {name: built[name]["metadata"]["name"] for name in NAMED_KINDS}
    wanted["image"] = "example.com/spark:2"
    assert set(wanted.values()).isdisjoint(NAMES.values())
    for kind in KINDS:
        found = {each: [text for _, text in texts_at(built[kind.name], each.path)] for each in references(kind)}
        assert found == {each: [wanted[each.target]] for each in references(kind)}


@pytest.mark.parametrize(
    ("kind", "target", "path"),
    [
        ("SparkApplication", "Secret", "spec/driver/envSecretKeyRefs/*/name"),
        ("SparkApplication", "Secret", "spec/sparkUIOptions/ingressTLS/secretName"),
        ("SparkApplication", "image", "spec/executor/sidecars/image"),
        ("ScheduledSparkApplication", "ConfigMap", "spec/template/volumes/projected/sources/configMap/name"),
        ("ScheduledSparkApplication", "Secret", "spec/template/driver/template/spec/imagePullSecrets/name"),
        ("SparkCluster", "Secret", "spec/authentication/secretKeyRef/name"),
        ("SparkConnect", "ConfigMap", "spec/server/template/spec/initContainers/envFrom/configMapRef/name"),
        ("ScheduledSparkApplication", "SparkHistoryServer", "spec/template/historyServer"),
        ("SparkHistoryServer", "PersistentVolumeClaim", "spec/claimName"),
        ("SparkHistoryServer", "Secret", "spec/sparkConfSecretRefs/*/name"),
        ("SparkConnect", "image", "spec/sparkConf/spark.kubernetes.container.image"),
    ],
)
def test_the_walk_of_the_models_goes_to_every_depth(kind, target, path):
    assert (target, tuple(path.split("/"))) in references(next(each for each in KINDS if each.name == kind))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_no_field_that_speaks_of_such_a_name_is_left_out(kind):
    """A new field belongs in `_TARGETS` of references.py, or in `NOT_NAMES` here."""
    covered = {reference.path for reference in references(kind)}

    def description(path):
        fields, said = model_fields(kind.spec_model), ""
        for step in (step for step in path[1:] if step != ANY_KEY):
            said, fields = (
                (fields[step].description, model_fields(fields[step].annotation)) if step in fields else ("", {})
            )
        return said

    missed = {
        "/".join(field.path)
        for field in text_fields(kind)
        if re.search("secret|config ?map|image|LocalObject", f"{field[:2]} {description(field.path)}", re.IGNORECASE)
        and field.path not in covered
        and NOT_NAMES.isdisjoint({field.name, f"{field.owner}.{field.name}"})
    }
    assert missed == set()


def test_a_tag_suffix_is_added_once_to_a_container(tmp_path):
    built = build(tmp_path, [filled(APPLICATION)], images=[{"name": "spark", "tagSuffix": "-arm"}])
    paths = [each.path for each in references(APPLICATION) if each.path[-1] == "image"]
    assert [path for path in paths for _, text in texts_at(built[APPLICATION.name], path) if text != "spark:-arm"] == []


def test_a_field_that_is_absent_is_not_created(tmp_path):
    bare = filled(APPLICATION) | {"spec": {"driver": {"cores": 1}, "sparkConf": {"spark.a": "settings"}}}
    assert build(tmp_path, [bare])[APPLICATION.name] == bare


def test_a_path_that_cannot_be_read_prints_nothing(tmp_path):
    result = sparkwright("gitops", "kustomize", tmp_path / "absent", status=2)
    assert (result.stdout, "absent" in result.stderr) == ("", True)

"""What lints clean, the real API server accepts under our CRDs, with strict field validation."""

from sparkwright import api
from sparkwright.documents import parse_documents
from sparkwright.lint.nulls import find_nulls
from sparkwright.live.client import ApiError
from sparkwright_sidecar.api.kinds import APPLICATION
from tests.support.manifests import JOB, example_manifests, mutations
from tests.support.objects import merged

AS_KUBECTL = {"dryRun": "All", "fieldValidation": "Strict"}

METADATA = [
    *({"name": name} for name in ("a.b", "1a", "A", "a_b", "-a", "a..b", "a\n", "")),
    *({"name": None, "generateName": prefix} for prefix in ("a-", "a", "A-", "a.", "-", "a--")),
    *({"labels": {key: "v"}} for key in ("a.b/C_d", "A.b/c", "a/b/c", "/a", "a/", "", "k" * 63, "k" * 64)),
    *({"labels": {"k": value}} for value in ("", "a b", "v" * 63, "v" * 64, "-a", "é", 1, True)),
    *({"annotations": {key: "any text"}} for key in ("A.b/c", "a b", "k" * 64)),
    *({"annotations": {"k": "é" * size}} for size in (131_071, 131_072)),
    *({"finalizers": [name]} for name in ("example.com/keep", "a b")),
    {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": "1"}]},
    {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "a"}]},
    {"lables": {}},
]


def refusal(client, obj):
    try:
        client.create(obj, query=AS_KUBECTL)
    except ApiError as error:
        return str(error)
    return None


def errors(obj):
    return [str(problem) for problem in api.validate(obj) if problem.severity == "error"]


def test_what_lints_clean_is_accepted(client, namespace):
    examples = example_manifests()
    clean = [obj for obj in [*examples, *mutations(examples, 1500, seed=3)] if not errors(obj)]
    for obj in clean:
        obj["metadata"]["namespace"] = namespace
    assert len(clean) > 200
    reasons = {reason for obj in clean if (reason := refusal(client, obj))}
    assert not reasons, "\n".join(sorted(reasons))


def test_lint_and_the_server_refuse_the_same_metadata(client, namespace):
    job = merged(parse_documents(JOB, "job")[0].data, {"metadata": {"namespace": namespace}})
    objects = [merged(job, {"metadata": metadata}) for metadata in METADATA]
    verdicts = [(str(obj["metadata"])[:200], errors(obj), refusal(client, obj)) for obj in objects]
    assert [verdict for verdict in verdicts if bool(verdict[1]) != bool(verdict[2])] == []


NULLS = [
    {"arguments": None},
    {"suspend": None},
    {"deps": None},
    {"sparkConf": {"a": None}},
    {"driver": {"memory": None}},
    {"driver": {"coreLimit": None}},
    {"driver": {"template": None}},
    {"driver": {"template": {"metadata": {"creationTimestamp": None}}}},
    {"driver": {"secrets": [{"name": "a", "path": "/a", "secretType": None}]}},
    {"volumes": [{"name": "a", "emptyDir": None}]},
]


def test_lint_and_server_side_apply_refuse_the_same_nulls(client, namespace):
    job = merged(parse_documents(JOB, "job")[0].data, {"metadata": {"namespace": namespace}})

    def is_refused(obj):
        try:
            client.apply(obj, query={"dryRun": "All"})
        except ApiError:
            return True
        return False

    objects = [job | {"spec": job["spec"] | fields} for fields in NULLS]
    verdicts = [is_refused(obj) for obj in objects]
    assert verdicts == [any(find_nulls(obj, APPLICATION)) for obj in objects]
    assert set(verdicts) == {True, False}

import pytest

from sparkwright_sidecar.kube.cache import Cache, Source, object_ref
from sparkwright_sidecar.kube.errors import Invalid
from sparkwright_sidecar.kube.resources import PODS, Key

KEY = Key("ns", "a")


def pod(version, uid="1", name="a"):
    return {"metadata": {"namespace": "ns", "name": name, "uid": uid, "resourceVersion": str(version)}}


@pytest.fixture
def cache():
    made = Cache(Source(PODS, object_ref))
    made.positions["ns"] = 10
    return made


def test_a_late_event_does_not_undo_our_own_write(cache):
    cache.remember(pod(12))
    cache.observe(pod(11))
    assert cache.get(KEY).version == 12


def test_a_late_reply_does_not_bring_back_a_deleted_object(cache):
    cache.observe(pod(12), deleted=True)
    cache.positions["ns"] = 12
    cache.remember(pod(11))
    assert cache.get(KEY) is None


def test_a_successor_is_a_deletion_and_a_creation(cache):
    changes = []
    cache.observe(pod(11))
    cache.subscribe(lambda change: changes.append((change.record.uid, change.deleted, change.missed)))
    cache.remember(pod(14, uid="2"))
    cache.observe(pod(12), deleted=True)
    assert changes == [("1", True, True), ("2", False, False)]


def test_an_object_that_cannot_be_read_stops_no_other():
    cache = Cache(Source(PODS, lambda obj: object_ref(obj) if obj["metadata"]["name"] == "a" else obj["spec"]))
    cache.observe(pod(1, name="b"))
    cache.observe(pod(2))
    assert [record.key for record in cache.records()] == [KEY]


def test_an_object_that_has_become_unreadable_is_still_seen_to_go():
    cache = Cache(
        Source(PODS, lambda obj: object_ref(obj) if obj["metadata"]["resourceVersion"] == "1" else obj["spec"])
    )
    cache.observe(pod(1))
    cache.observe(pod(2), deleted=True)
    assert cache.records() == []


@pytest.mark.parametrize("name", ["", "..", "../../other/pods/x", "a%2Fb", "a?watch=1", "a\n"])
def test_a_name_cannot_leave_its_path(name):
    with pytest.raises(Invalid):
        PODS.path("ns", name)

"""An independent record of every driver pod that was ever free to start."""

import threading
import time
from dataclasses import dataclass

from sparkwright.live.client import ApiError, Unreachable
from tests.support.objects import is_released, unique_name
from tests.support.waiting import eventually

_DRIVERS = "spark-role=driver"
_MARKER = "release-marker"


@dataclass(frozen=True)
class Release:
    namespace: str
    app: str | None
    app_uid: str | None
    submission_id: str | None
    pod: str
    pod_uid: str


class Releases:
    """Watches the API server directly, so no fault of the operator's or the proxy's can hide a pod from it."""

    def __init__(self, client, marker_namespace):
        self._client = client
        self._released = {}
        self._marker_seen = 0
        self._closed = False
        self.missed_events = False
        self._marker = client.create(
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {"name": _MARKER, "namespace": marker_namespace, "labels": {"spark-role": "driver"}},
                "spec": {
                    "schedulingGates": [{"name": "example.com/never"}],
                    "containers": [{"name": "marker", "image": "registry.example.com/none"}],
                },
            }
        )
        threading.Thread(target=self._follow, args=(self._list(),), daemon=True).start()

    def of(self, namespace, app=None):
        """Releases so far, oldest first. It first catches up with the server, so "none" can be trusted."""
        marked = self._client.patch(self._marker, {"metadata": {"annotations": {"mark": unique_name()}}})
        eventually(lambda: self._marker_seen >= int(marked["metadata"]["resourceVersion"]), "the watch of drivers")
        assert not self.missed_events, "the watch of drivers missed events"
        return [r for r in list(self._released.values()) if r.namespace == namespace and app in (None, r.app)]

    def assert_at_most_once(self, namespace, app=None):
        """No submission had two drivers. Returns the releases."""
        releases = self.of(namespace, app)
        submissions = [(release.app_uid, release.app, release.submission_id) for release in releases]
        assert len(set(submissions)) == len(submissions), f"a submission was released twice: {releases}"
        return releases

    def close(self):
        self._closed = True

    def _list(self):
        pods, version = self._client.snapshot("Pod", labels=_DRIVERS)
        for pod in pods:
            self._note(pod)
        return version

    def _follow(self, version):
        while not self._closed:
            try:
                version = version or self._list()
                for event, pod in self._client.watch("Pod", since=version, labels=_DRIVERS):
                    version = pod["metadata"]["resourceVersion"]
                    if event != "BOOKMARK":
                        self._note(pod)
            except (ApiError, Unreachable) as error:
                if getattr(error, "status", None) == 410:
                    self.missed_events, version = True, None
                time.sleep(0.1)

    def _note(self, pod):
        metadata = pod["metadata"]
        if metadata["uid"] == self._marker["metadata"]["uid"]:
            self._marker_seen = int(metadata["resourceVersion"])
        elif is_released(pod):
            owners = [owner for owner in metadata.get("ownerReferences", []) if owner["kind"] == "SparkApplication"]
            release = Release(
                namespace=metadata["namespace"],
                app=metadata["labels"].get("sparkoperator.k8s.io/app-name"),
                app_uid=owners[0]["uid"] if owners else None,
                submission_id=metadata["labels"].get("sparkoperator.k8s.io/submission-id"),
                pod=metadata["name"],
                pod_uid=metadata["uid"],
            )
            self._released.setdefault(metadata["uid"], release)

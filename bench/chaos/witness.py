"""The history of a run, as an API server that misses nothing tells it, and the verdict on that history. No I/O."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from bench.chaos.stories import EDITED_ARGUMENT, STORIES, story_of
from bench.jobs import tick_of
from bench.pods import SUBMISSION_ID
from bench.wire import Json
from tests.support.objects import condition_of, is_released, state_of

FINAL = ("COMPLETED", "FAILED")
_SCHEDULE = "sparkoperator.k8s.io/scheduled-app-name"
_HELD = "sparkoperator.k8s.io/held"
_OUTCOME_UNKNOWN = "OutcomeUnknown"


@dataclass
class Driver:
    """A driver pod that was free to start."""

    name: str
    submission_id: str
    is_edited: bool
    phase: str
    deleted_at: int | None
    known_to: list[str] | None = None
    """Where the server still had its end when the operator had given up on it. None until that is checked."""


@dataclass
class Life:
    """One application, by UID."""

    obj: Json = field(default_factory=dict)
    gone: bool = False
    left_final_state: int = 0
    drivers: dict[str, Driver] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.obj["metadata"]["name"]

    @property
    def state(self) -> str | None:
        return state_of(self.obj)

    @property
    def tick(self) -> tuple[str, int] | None:
        schedule = self.obj["metadata"].get("labels", {}).get(_SCHEDULE)
        return schedule and (schedule, tick_of(self.obj))

    @property
    def last_driver(self) -> Driver | None:
        return next(reversed(self.drivers.values()), None)

    @property
    def is_outcome_unknown(self) -> bool:
        attempts = self.obj.get("status", {}).get("attempts") or [{}]
        return self.state == "FAILED" and attempts[-1].get("reason") == _OUTCOME_UNKNOWN


def owner_uid(obj: Json) -> str:
    return next((owner["uid"] for owner in obj["metadata"].get("ownerReferences", ())), "")


class Witness:
    def __init__(self) -> None:
        self.lives: dict[str, Life] = defaultdict(Life)
        self.gated_drivers: set[str] = set()

    def see_application(self, event: str, app: Json) -> None:
        life = self.lives[app["metadata"]["uid"]]
        if life.state in FINAL and state_of(app) != life.state:
            life.left_final_state += 1
        life.obj, life.gone = app, event == "DELETED"

    def see_driver(self, event: str, pod: Json) -> None:
        metadata = pod["metadata"]
        if not is_released(pod):
            self.gated_drivers.add(metadata["uid"])
            return
        self.gated_drivers.discard(metadata["uid"])
        is_edited = EDITED_ARGUMENT in pod["spec"]["containers"][0]["args"]
        deleted_at = int(metadata["resourceVersion"]) if event == "DELETED" else None
        submission_id = metadata["labels"][SUBMISSION_ID]
        driver = Driver(metadata["name"], submission_id, is_edited, pod["status"]["phase"], deleted_at)
        self.lives[owner_uid(pod)].drivers[metadata["uid"]] = driver

    def verdict(self, owed_ticks: set[tuple[str, int]], remaining: list[Json]) -> dict[str, list[str]]:
        """Each counter with its cases. `remaining` is every Pod, Service and ConfigMap that is there now."""
        return {
            "doubleRuns": self._double_runs(),
            "lostJobs": [_whereabouts(life) for life in self._known() if _is_lost(life)],
            "lostTicks": [f"{schedule} at {tick}" for schedule, tick in sorted(owed_ticks - self.ticks_run().keys())],
            "orphans": self._orphans(remaining),
            "wrongFinalStates": [f"{life.name} {why}" for life in self._known() if (why := _wrong_ending(life))],
        }

    def ticks_run(self) -> Counter[tuple[str, int]]:
        return Counter(life.tick for life in self._known() if life.tick and life.drivers)

    def _known(self) -> list[Life]:
        """A driver may be seen a moment before its application."""
        return [life for life in self.lives.values() if life.obj]

    def _double_runs(self) -> list[str]:
        found = [f"{tick[0]} ran {count} times for {tick[1]}" for tick, count in self.ticks_run().items() if count > 1]
        for life in self._known():
            drivers, story = list(life.drivers.values()), story_of(life.obj)
            repeats_a_submission = len({driver.submission_id for driver in drivers}) < len(drivers)
            repeats_a_spec = story == "edited" and len({driver.is_edited for driver in drivers}) < len(drivers)
            if repeats_a_submission or repeats_a_spec or len(drivers) > STORIES[story].most_drivers:
                found.append(f"{life.name} ({story}) had the drivers {drivers}")
        return found

    def _orphans(self, remaining: list[Json]) -> list[str]:
        present = {uid: life for uid, life in self.lives.items() if life.obj and not life.gone}
        drivers = {obj["metadata"]["uid"]: obj for obj in remaining if _role(obj) == "driver"}
        found = [f"held run {life.name}" for life in present.values() if _is_held(life)]
        for obj in remaining:
            is_driver = _role(obj) == "driver"
            driver = obj if is_driver else drivers.get(owner_uid(obj))
            life = driver and present.get(owner_uid(driver))
            label = f"{obj['kind']} {obj['metadata']['name']}"
            if not life:
                found.append(f"{label} has no owner")
            elif is_driver and not is_released(obj):
                found.append(f"{label} is gated")
            elif life.state in FINAL and obj["kind"] == "Service" and obj["spec"].get("clusterIP") != "None":
                found.append(f"{label} holds an address for a finished job")
        return found


def _role(obj: Json) -> str | None:
    return obj["metadata"].get("labels", {}).get("spark-role") if obj["kind"] == "Pod" else None


def _whereabouts(life: Life) -> str:
    waiting = condition_of(life.obj, "Waiting")
    return f"{life.name} in state {life.state}" + (f": {waiting.get('message')}" if waiting else "")


def _is_held(life: Life) -> bool:
    return _HELD in life.obj["metadata"].get("annotations", ())


def _is_lost(life: Life) -> bool:
    name = story_of(life.obj)
    story = STORIES[name]
    # A held run is a stale replica's duplicate, unless its tick is lost, which is counted as that.
    if story.final_state is None or _is_held(life):
        return False
    missed_the_edit = name == "edited" and not any(driver.is_edited for driver in life.drivers.values())
    return life.state not in FINAL or len(life.drivers) < story.least_drivers or missed_the_edit


def _wrong_ending(life: Life) -> str | None:
    name = story_of(life.obj)
    story = STORIES[name]
    if life.left_final_state > story.reruns:
        return f"({name}) left a final state unasked"
    if life.state not in FINAL or story.final_state is None:
        return None
    driver = life.last_driver
    if story.vanishes and life.is_outcome_unknown:
        if driver is None or driver.known_to is None:
            return f"({name}) has an unknown outcome, and the server was not shown to have forgotten it"
        return f"({name}) has an unknown outcome, which {driver.known_to} knew" if driver.known_to else None
    if life.state != story.final_state:
        return f"({name}) is {life.obj['status']['applicationState']}"
    last_phase = driver and driver.phase
    if last_phase != ("Succeeded" if life.state == "COMPLETED" else "Failed"):
        return f"({name}) is {life.state}, but its last driver is {last_phase}"
    return None

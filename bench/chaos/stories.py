"""What can happen to an application, and how it must then end."""

from dataclasses import dataclass

from bench.jobs import scheduled
from bench.wire import Json
from tests.support.objects import application

STORY = "example.com/story"
FIRST_ARGUMENT, EDITED_ARGUMENT = "first", "edited"


@dataclass(frozen=True)
class Story:
    weight: int
    # None: the application is gone.
    final_state: str | None = "COMPLETED"
    least_drivers: int = 1
    most_drivers: int = 1
    # How many of its first drivers fail, and how many retries it allows.
    failures: int = 0
    retries: int = 0
    # How often an edit may take it out of a final state.
    reruns: int = 0
    # Its driver is deleted the moment it ends. If the server then forgets that, it must fail as outcome unknown.
    vanishes: bool = False


STORIES = {
    "succeeds": Story(40),
    "fails": Story(8, "FAILED", failures=1),
    "succeeds-on-retry": Story(8, least_drivers=2, most_drivers=2, failures=1, retries=2),
    "runs-out-of-retries": Story(4, "FAILED", least_drivers=2, most_drivers=2, failures=2, retries=1),
    # Whether the first driver starts depends on when the edit lands.
    "edited": Story(10, most_drivers=2, reruns=1),
    "suspended": Story(8, most_drivers=2),
    "rerun": Story(8, least_drivers=2, most_drivers=2, reruns=1),
    "deleted": Story(7, None, least_drivers=0),
    "vanishes": Story(7, vanishes=True),
    # It starts at once, and runs until a fault ends it, or the faults are over.
    "grows-old": Story(10, vanishes=True),
}


def story_of(app: Json) -> str:
    """A schedule's runs carry none, and succeed."""
    return app["metadata"].get("annotations", {}).get(STORY, "succeeds")


def application_with(story: str, name: str, namespace: str) -> Json:
    app = application(name, namespace, metadata={"annotations": {STORY: story}}, arguments=[FIRST_ARGUMENT])
    if retries := STORIES[story].retries:
        app["spec"]["restartPolicy"] = {"type": "OnFailure", "onFailureRetries": retries, "onFailureRetryInterval": 1}
    return app


def schedule_every(seconds: int, name: str, namespace: str) -> Json:
    """Every tick is owed a run: none may be skipped as late or as overlapping."""
    cron = "* * * * *" if seconds == 60 else f"@every {seconds}s"
    return scheduled(application(name, namespace), schedule=cron, concurrencyPolicy="Allow", catchUpLimit=100)

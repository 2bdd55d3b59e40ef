"""Playing back the status and the log of every pod that the operator makes."""

import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from string import Template

from sparkwright.demo.scenario import COMPLETED, LOGS, Ending, Take
from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.live.objects import name_of, namespace_of
from sparkwright.live.pods import EXECUTOR, role_of
from sparkwright.sandbox.kubelet import Kubelet
from sparkwright.sandbox.log_node import LogNode
from sparkwright.sandbox.process import repeating
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.conf_rules import initial_executors
from sparkwright_sidecar.spark.application.resources import memory_of
from sparkwright_sidecar.spark.application.submission import read_application

_PAUSE_SECONDS = 0.5
_NEW_RUN = timedelta(seconds=15)
_BETWEEN_LINES = timedelta(seconds=2)
_PAST_STEPS = 40
_MOST_EXECUTORS = 20
_LEVEL = re.compile(r"^(?=(INFO|WARN|ERROR) )")


@dataclass
class _Playing:
    driver: Json
    take: Take
    executors: list[Json]
    logged_until: datetime
    step: int = 0


class Player:
    def __init__(self, client: Client, node: LogNode) -> None:
        # By a job's namespace and name: what its next drivers do.
        self.takes: dict[tuple[str, str], list[Take]] = {}
        # When the pods of servers and of the operator started. None means as they come.
        self.servers_since: datetime | None = None
        self._client, self._node, self._kubelet = client, node, Kubelet(client, node.name)
        self._playing: dict[str, _Playing] = {}
        self._lasting: dict[tuple[str, str], Ending] = {}

    def step(self) -> None:
        pods = self._client.list("Pod", fields="status.phase!=Succeeded,status.phase!=Failed")
        for pod in pods:
            # It may go or be replaced at any moment; the next step sees what is there then.
            with suppress(ApiError, InvalidSpec):
                self._play(pod)

    def in_background(self) -> AbstractContextManager[None]:
        def step() -> None:
            with suppress(ApiError, Unreachable):
                self.step()

        return repeating(step, _PAUSE_SECONDS)

    def _play(self, pod: Json) -> None:
        metadata, now = pod["metadata"], datetime.now(UTC)
        if metadata.get("deletionTimestamp"):
            if self._playing.pop(metadata["uid"], None):
                self._node.close(pod)
            self._kubelet.finish_deletion(pod)
        elif playing := self._playing.get(metadata["uid"]):
            self._go_on(playing, now)
        elif pod["spec"].get("schedulingGates") or pod["status"].get("containerStatuses") or role_of(pod) == EXECUTOR:
            return
        elif role_of(pod) == "driver" and labels.APP_NAME in metadata["labels"]:
            self._start(pod, now)
        else:
            self._open_log(pod, self.servers_since or now)
            self._kubelet.during(self.servers_since or now).run(pod)

    def _start(self, driver: Json, now: datetime) -> None:
        namespace, name = namespace_of(driver), driver["metadata"]["labels"][labels.APP_NAME]
        plan = read_application(self._client.get(APPLICATION.name, name, namespace), Settings())
        take = self._next_take(namespace, name, now)
        kubelet = self._kubelet.during(take.start)
        if take.ending.driver == "never-starts":
            kubelet.wait(driver, message=f'Back-off pulling image "{plan.spec.image}": manifest unknown')
            return
        playing = self._playing[driver["metadata"]["uid"]] = _Playing(driver, take, [], take.start)
        self._open_log(driver, take.start)
        self._log(playing, LOGS["start"], take.start)
        kubelet.run(driver)
        memory = {"memory": f"{memory_of(plan.job, plan.conf, 'executor').total}Mi"}
        resources = {"requests": {"cpu": plan.conf.integer("spark.executor.cores", 1), **memory}, "limits": memory}
        for number in range(min(initial_executors(plan.conf), _MOST_EXECUTORS)):
            executor = kubelet.add_executor(driver, number + 1, resources)
            self._open_log(executor, take.start)
            playing.executors.append(kubelet.run(executor))

    def _next_take(self, namespace: str, name: str, now: datetime) -> Take:
        if takes := self.takes.get((namespace, name)):
            if takes[0].ending.lasting:
                self._lasting[namespace, name] = takes[0].ending
            return takes.pop(0)
        lasting = self._lasting.get((namespace, name))
        return Take(now, now, None, lasting) if lasting else Take(now, now, now + _NEW_RUN, COMPLETED)

    def _go_on(self, playing: _Playing, now: datetime) -> None:
        take = playing.take
        until = min(take.end or now, now)
        pace = max((until - playing.logged_until) / _PAST_STEPS, _BETWEEN_LINES)
        while playing.logged_until + pace <= until:
            playing.logged_until, playing.step = playing.logged_until + pace, playing.step + 1
            self._log(playing, take.ending.progress or LOGS["progress"], playing.logged_until, pace)
        if take.end and take.end <= now:
            self._end(playing, take.end)

    def _end(self, playing: _Playing, end: datetime) -> None:
        driver, ending, kubelet = playing.driver, playing.take.ending, self._kubelet.during(playing.take.start, end)
        for executor in playing.executors:
            self._node.close(executor)
            with suppress(ApiError):  # Someone has deleted it.
                (kubelet.oom_kill if ending.executors_run_out_of_memory else kubelet.succeed)(executor)
                self._client.delete(executor)  # As Spark does.
        self._log(playing, ending.log, end)
        self._node.close(driver)
        {"completes": kubelet.succeed, "fails": kubelet.fail, "evicted": kubelet.evict}[ending.driver](driver)
        del self._playing[driver["metadata"]["uid"]]

    def _open_log(self, pod: Json, at: datetime) -> None:
        self._node.open(pod)
        self._node.write(pod, f"{at:%y/%m/%d %H:%M:%S} INFO Demo: This log is simulated. Nothing runs here.", at=at)

    def _log(self, playing: _Playing, text: str, at: datetime, took: timedelta = _BETWEEN_LINES) -> None:
        pod_labels, chance = playing.driver["metadata"]["labels"], Random(f"{name_of(playing.driver)} {at}")
        name = pod_labels[labels.APP_NAME]
        text = Template(text).substitute(
            name=name,
            file=f"{pod_labels.get(labels.SCHEDULED_APP_NAME, name).replace('-', '_')}.py",
            step=playing.step,
            tasks=chance.choice((24, 64, 200)),
            seconds=f"{took.total_seconds() * chance.uniform(0.6, 1):.3f}",
            rows=chance.randrange(20_000, 900_000),
        )
        lines = (_LEVEL.sub(f"{at:%y/%m/%d %H:%M:%S} ", line) for line in text.splitlines())
        self._node.write(playing.driver, *lines, at=at)

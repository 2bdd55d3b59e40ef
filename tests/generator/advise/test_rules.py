import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkwright.advise.measuring import unmeasured
from sparkwright.advise.rules import advise
from sparkwright.errors import InputError
from sparkwright.live.past_uis import past_uis
from sparkwright.live.sizing import ADVISED, Subject
from sparkwright.plan.requests import job_requests
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.submission import read_application
from tests.generator.advise.runs import MIB, advice_on, applied, changes, etl, executor, run, stage, summary
from tests.support.objects import merged
from tests.support.records import attempt, job, schedule, view

MEMORY, OVERHEAD, INSTANCES = (f"spec.executor.{field}" for field in ("memory", "memoryOverhead", "instances"))
PYTHON = {"type": "Python", "mainApplicationFile": "local:///job.py", "mainClass": None}
HEAP_ERROR = "java.lang.OutOfMemoryError: Java heap space"
EXIT_52 = {"executorFailures": [{"reason": "OutOfHeap", "count": 1}]}
OUT_OF_HEAP = EXIT_52 | {"logTail": f"WARN TaskSetManager: Lost task 0.0 in stage 0.0 (TID 0): {HEAP_ERROR}"}
# Ten executors, for a stage of two tasks.
IDLE = {"heap": 3600, "busy": 600, "stages": [stage(tasks=2, work=6000)]}


def thrice(obj, **usage):
    return advice_on(obj, [run(obj, **usage)] * 3)


def test_a_roomy_heap_is_lowered_to_hold_the_peak():
    advice = thrice(etl(executor={"instances": 2}))
    assert changes(advice) == {MEMORY: "1344m", OVERHEAD: "448m"}
    assert "peaked at 1200Mi" in advice.changes[0].evidence
    assert advice.saving == (0, 2 * (4096 + 409 - 1344 - 448) / 1024)


SIZES = {
    "never under what Spark starts with": ({}, {"heap": 90}, {MEMORY: "512m", OVERHEAD: "384m"}),
    "room for Spark's own data, or it would spill": ({}, {"managed": 900}, {MEMORY: "2304m", OVERHEAD: "512m"}),
    "a task's own peak counts, though no sample saw it": (
        {"executor": {"cores": 2}},
        {"tasks": {0: summary(100, 150, memory=450)}},
        {MEMORY: "2304m", OVERHEAD: "512m"},
    ),
    "a lower spark.memory.fraction needs more heap": (
        {"sparkConf": {"spark.memory.fraction": "0.3"}},
        {"managed": 450},
        {MEMORY: "2304m", OVERHEAD: "512m"},
    ),
    "Python keeps what it used of the overhead": (PYTHON, {"python": 1000}, {MEMORY: "1344m", OVERHEAD: "1664m"}),
    "Python's share is not hidden by a JVM whose RSS is below its heap": (
        PYTHON,
        {"python": 1000, "beside": -500},
        {MEMORY: "1344m", OVERHEAD: "1408m"},
    ),
    "Python's own allowance is counted": (
        PYTHON | {"sparkConf": {"spark.executor.pyspark.memory": "1g"}},
        {"python": 1000},
        {MEMORY: "1344m", OVERHEAD: "640m"},
    ),
    "an unused overhead goes, though the heap is needed": (PYTHON, {"heap": 3600}, {OVERHEAD: "704m"}),
    "the heap's size caps direct buffers": (
        {"executor": {"memoryOverhead": "3g"}},
        {"heap": 300, "direct": 1431},
        {MEMORY: "1792m", OVERHEAD: "1984m"},
    ),
    "a small saving is not worth an edit": ({}, {"heap": 3400}, {}),
    "sizes in sparkConf are edited there": (
        {
            "executor": {"memory": None},
            "sparkConf": {"spark.executor.memory": "4g", "spark.executor.memoryOverhead": "1g"},
        },
        {},
        {
            'spec.sparkConf["spark.executor.memory"]': "1344m",
            'spec.sparkConf["spark.executor.memoryOverhead"]': "448m",
        },
    ),
    "the field beats sparkConf": (
        {"sparkConf": {"spark.executor.memory": "1g"}},
        {},
        {MEMORY: "1344m", OVERHEAD: "448m"},
    ),
    "a roomy driver stays": ({"driver": {"memory": "16g"}}, {"heap": 3600}, {}),
    "idle executors go": ({"executor": {"instances": 10}}, IDLE, {INSTANCES: 2}),
    "one busy stage keeps them": (
        {"executor": {"instances": 10}},
        IDLE | {"stages": [stage(tasks=2, work=5000), stage(1, tasks=50, work=1000, start=3000, end=3100)]},
        {},
    ),
    "stages that overlap add up": (
        {"executor": {"instances": 10}},
        IDLE | {"stages": [stage(tasks=2), stage(1, tasks=3), stage(2, tasks=4, start=3000, end=3600)]},
        {INSTANCES: 5},
    ),
    "many tasks behind a straggler need few executors": (
        {"executor": {"instances": 10}},
        IDLE | {"stages": [stage(tasks=200, work=6000)], "tasks": {0: summary(15, 3000)}},
        {INSTANCES: 3},
    ),
    "the cache must still fit": (
        {"executor": {"instances": 10}},
        IDLE | {"managed": 1000, "cached": 1000},
        {INSTANCES: 6},
    ),
    "executors that will run more tasks at once keep their memory": (
        {"executor": {"instances": 10, "cores": 2}},
        IDLE | {"heap": 500},
        {INSTANCES: 1},
    ),
    "under dynamic allocation only the minimum falls": (
        {"executor": {"instances": None}, "dynamicAllocation": {"enabled": True, "minExecutors": 10}},
        IDLE,
        {"spec.dynamicAllocation.minExecutors": 2},
    ),
    "a count in sparkConf stays text": (
        {"executor": {"instances": None}, "sparkConf": {"spark.executor.instances": "10"}},
        IDLE,
        {'spec.sparkConf["spark.executor.instances"]': "2"},
    ),
}


@pytest.mark.parametrize(("spec", "usage", "expected"), SIZES.values(), ids=SIZES)
def test_sizes(spec, usage, expected):
    before = etl(**spec)
    advice = thrice(before, **usage)
    assert changes(advice) == expected
    # The operator takes the edit, and makes pods of the size that the advice names.
    sizes, after = advice.recommended, applied(before, advice)
    requested = job_requests(read_application(after, Settings())).memory
    assert requested == (sizes.driver.total + sizes.executors * sizes.executor.total) * MIB


def test_fewer_executors_save_their_cores_too():
    advice = thrice(etl(executor={"instances": 10, "coreRequest": "500m"}), **IDLE)
    assert advice.saving == pytest.approx((8 * 0.5, 8 * 4505 / 1024))


def idle_ten(*stages, **spec):
    obj = merged(etl(executor={"instances": 10}), {"spec": spec})
    return thrice(obj, **IDLE | ({"stages": list(stages)} if stages else {}))


def test_a_stage_that_may_be_a_barrier_is_warned_of():
    advice = idle_ten(stage(tasks=1), stage(1, tasks=8, work=80, start=3000, end=3010))
    assert changes(advice) == {INSTANCES: 1}
    assert advice.notes[0].startswith("A stage has 8 tasks, and the new count runs 1 at once. If the job has a barrier")
    assert idle_ten().notes == []


@pytest.mark.parametrize(("gib", "expected"), [(5, {INSTANCES: 5}), (400, {})])
def test_the_shuffle_must_still_fit_on_local_disks(gib, expected):
    advice = idle_ten(stage(tasks=2, shuffleWriteBytes=gib * 1024 * MIB))
    assert changes(advice) == expected
    assert f"If each has room for {gib * 512}Mi, 2 would do" in advice.notes[0]


@pytest.mark.parametrize(("deadline", "expected"), [(4000, {}), (6000, {INSTANCES: 5}), (9000, {INSTANCES: 2})])
def test_a_run_must_still_meet_its_deadline(deadline, expected):
    advice = idle_ten(runningDeadlineSeconds=deadline)
    assert changes(advice) == expected
    assert any("a run took 3600 s for 6000 s of task time" in note for note in advice.notes) == (deadline < 9000)


def test_counts_that_stay_above_the_new_minimum_are_named():
    advice = idle_ten(dynamicAllocation={"enabled": True, "minExecutors": 10, "initialExecutors": 20})
    assert [note.split()[0] for note in advice.notes] == ["spec.dynamicAllocation.initialExecutors", INSTANCES]


def mounted(name):
    return {"volumes": [{"name": name, "emptyDir": {"medium": "Memory"}}]}, [{"name": name, "mountPath": "/scratch"}]


def in_spec(name, role="executor"):
    volumes, mounts = mounted(name)
    return volumes | {role: {"volumeMounts": mounts}}


def in_template(name):
    volumes, mounts = mounted(name)
    containers = [{"name": "spark-kubernetes-executor", "volumeMounts": mounts}]
    return {"executor": {"template": {"spec": volumes | {"containers": containers}}}}


TMPFS, VOLUME = {"spark.kubernetes.local.dirs.tmpfs": "true"}, "spark.kubernetes.executor.volumes.emptyDir.fast"
IN_MEMORY = {
    "tmpfs": {"sparkConf": TMPFS},
    "scratch in spec.volumes": in_spec("spark-local-dir-1"),
    "another of spec.volumes": in_spec("shm"),
    "the template": in_template("shm"),
    "sparkConf": {"sparkConf": {f"{VOLUME}.mount.path": "/scratch", f"{VOLUME}.options.medium": "Memory"}},
}


@pytest.mark.parametrize("spec", IN_MEMORY.values(), ids=IN_MEMORY)
def test_a_volume_in_memory_keeps_the_pod_and_the_count(spec):
    advice = thrice(merged(etl(executor={"instances": 10}), {"spec": spec}), **IDLE | {"heap": 500})
    assert changes(advice) == {}
    assert advice.holds[0].startswith("Executors have a volume in memory")


def test_a_volume_in_memory_may_come_from_defaults_and_the_drivers_does_not_count():
    assert Subject(view(etl())).sizes(TMPFS).has_memory_volume
    assert changes(thrice(etl(**in_spec("shm", "driver"))))


def test_a_size_from_the_last_run_is_said_to_be():
    subject = Subject(view(etl(executor={"memory": None, "memoryOverhead": "1g"})))
    advice = advise(subject, subject.sizes({"spark.executor.memory": "4g"}), [run(etl())])
    assert advice.notes[0].startswith("From the last run, not from the spec: executor memory 4g. ")


def test_a_killed_driver_with_no_event_log_gets_a_size_to_try():
    killed = view(job("etl", "FAILED", attempt(2, 1, "OOMKilled")))
    advice = advice_on(etl(), [unmeasured(past_uis(killed)[0], "no log")])
    assert changes(advice) == {}
    assert advice.notes[0].endswith("set spec.driver.memoryOverhead to 576m or more.")


HOLDS = {
    "spill": ({"stages": [stage(spilled=900)]}, "1 of 4 runs spilled, up to 900Mi"),
    "heavy collection": ({"gc": 0.2}, "garbage collection took up to 20%"),
    "a killed executor": ({"removeReason": "exited with exit code 137(SIGKILL)"}, "lack of memory would explain"),
    "a crashed Python worker": ({"ending": {"cause": "PythonWorkerCrashed"}}, "lack of memory would explain"),
    "no peaks": ({"peakMemoryMetrics": {}}, "Metrics are missing"),
    "no process memory": ({"peakMemoryMetrics": {"JVMHeapMemory": MIB}}, "Metrics are missing"),
    "too short to sample": ({"busy": 2}, "Metrics are missing"),
    "stages that the server dropped": ({"stages": [stage(7)]}, "Metrics are missing"),
    "the same, in a run that failed": ({"stages": [stage(7)], "ending": {"cause": "Error"}}, "Metrics are missing"),
    "an executor's exit code 52 alone": ({"ending": EXIT_52}, "does not name the heap"),
    **{
        f"{who}: {what}": (usage, f"{who} had an OutOfMemoryError that does not name the heap")
        for what in ("Metaspace", "unable to create native thread", "Cannot reserve 9 bytes of direct buffer memory")
        for error in [f"java.lang.OutOfMemoryError: {what}"]
        for who, usage in {
            "an executor": {"stages": [stage(failureReason=error)], "ending": EXIT_52 | {"cause": "OutOfHeap"}},
            "the driver": {"ending": {"cause": "OutOfHeap", "logTail": error}},
        }.items()
    },
    "executors that the server dropped": ({"completedTasks": 19}, "Metrics are missing"),
}


@pytest.mark.parametrize(("usage", "hold"), HOLDS.values(), ids=HOLDS)
def test_one_troubled_run_keeps_the_size(usage, hold):
    advice = advice_on(etl(), [*[run(etl())] * 3, run(etl(), **usage)])
    assert changes(advice) == {}
    assert hold in advice.holds[0]


NOT_EVIDENCE = {
    "failed": lambda: run(etl(), ending={"cause": "JavaException"}),
    "incomplete": lambda: run(etl(), is_whole=False),
    "of another size": lambda: run(etl(executor={"memory": "8g"})),
    "with other cores": lambda: run(etl(executor={"cores": 4})),
    "without a log": lambda: unmeasured(past_uis(view(etl()))[0], "no log"),
}


@pytest.mark.parametrize("other", NOT_EVIDENCE.values(), ids=NOT_EVIDENCE)
def test_it_takes_three_good_runs(other):
    advice = advice_on(etl(), [other(), run(etl()), run(etl())])
    assert changes(advice) == {}
    assert advice.holds[0].startswith("Too little evidence: it takes 3 completed runs with metrics at this size, not 2")
    assert changes(advice_on(etl(), [*advice.runs, run(etl())]))


def test_the_highest_peak_counts_even_if_that_run_failed():
    runs = [*[run(etl())] * 3, run(etl(), heap=2000, ending={"cause": "JavaException"})]
    assert changes(advice_on(etl(), runs))[MEMORY] == "2304m"


def test_executors_of_another_resource_profile_are_left_out():
    executors = [executor(), executor("2", heap=30_000, resourceProfileId=1)]
    assert changes(thrice(etl(), executors=executors))[MEMORY] == "1344m"


RAISES = {
    "an executor out of heap, by the job's record": ({"ending": OUT_OF_HEAP}, {MEMORY: "6g", OVERHEAD: "640m"}),
    "the same, by the event log": (
        {
            "removeReason": "exited with exit code 52(JVM OOM).",
            "errors": [HEAP_ERROR],
            "ending": {"cause": "OutOfHeap"},
        },
        {MEMORY: "6g", OVERHEAD: "640m"},
    ),
    "a full heap that is always being collected": ({"heap": 3900, "gc": 0.3}, {MEMORY: "6g", OVERHEAD: "640m"}),
    "an executor killed at its limit": ({"ending": {"cause": "ExecutorOOMKilled"}}, {OVERHEAD: "704m"}),
    "a pod that is nearly full": ({"heap": 3800, "python": 400}, {OVERHEAD: "1216m"}),
    "a driver out of heap": (
        {"ending": {"cause": "OutOfHeap", "logTail": HEAP_ERROR}},
        {"spec.driver.memory": "1536m", "spec.driver.memoryOverhead": "384m"},
    ),
    "a driver killed at its limit": (
        {"ending": {"cause": "OOMKilled"}, "is_whole": False},
        {"spec.driver.memoryOverhead": "576m"},
    ),
}


@pytest.mark.parametrize(("usage", "expected"), RAISES.values(), ids=RAISES)
def test_one_run_is_enough_to_raise_and_raises_once(usage, expected):
    bad = run(etl(), **usage)
    advice = advice_on(etl(), [bad])
    assert changes(advice) == expected
    raised = applied(etl(), advice)
    assert changes(advice_on(raised, [bad])) == {}
    # Nor is it taken back once the bad run has left the record.
    assert not changes(advice_on(raised, [run(raised)] * 3)).keys() & expected.keys()


@pytest.mark.parametrize("usage", [{}, {"ending": OUT_OF_HEAP}], ids=["lower", "raise"])
def test_a_memory_limit_keeps_the_size(usage):
    advice = thrice(etl(executor={"memoryLimit": "5g"}), **usage)
    assert advice.edits == {}
    assert advice.notes[0].startswith("spec.executor.memoryLimit fixes the pod's size")


def g1(obj, live=100, **usage):
    """As measured: the peak is what is live, and a young generation of 60% of the heap."""
    heap = Subject(view(obj)).sizes({}).executor.heap
    return run(obj, heap=min(live + int(heap * 0.6), int(heap * 0.95)), **usage)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 64), st.integers(50, 400), st.integers(0, 2000), st.integers(1, 12), st.integers(1, 12))
def test_advice_on_an_advised_job_changes_nothing(gib, live, python, instances, tasks):
    first = etl(**PYTHON, executor={"memory": f"{gib}g", "instances": instances})
    usage = {"live": live, "python": python, "busy": 600, "stages": [stage(tasks=tasks)]}
    old = [g1(first, **usage)] * 3
    second = applied(first, advice_on(first, old))
    new = g1(second, **usage)
    for runs in (old, [new, *old], [new] * 3 + old, [new] * 10):
        assert changes(advice_on(second, runs)) == {}


def test_without_the_annotation_larger_runs_hold_the_size_while_they_are_on_record():
    old = [g1(etl())] * 3
    advised = applied(etl(), advice_on(etl(), old))
    assert advised["metadata"]["annotations"] == {ADVISED: "2816m"}
    new = [g1(advised)] * 3
    assert f"remove the annotation {ADVISED}" in advice_on(advised, new).notes[0]
    bare = merged(advised, {"metadata": {"annotations": None}})
    assert changes(advice_on(bare, new + old)) == {}
    assert changes(advice_on(bare, new))[MEMORY] == "1984m"


def test_a_schedule_is_edited_in_its_template():
    nightly = schedule(spec={"template": etl()["spec"]})
    assert list(changes(advice_on(nightly, [run(etl())] * 3))) == [
        "spec.template.executor.memory",
        "spec.template.executor.memoryOverhead",
    ]


def test_a_run_tells_what_the_operators_defaults_gave_but_the_spec_wins():
    subject = Subject(view(etl(executor={"memory": None, "cores": 2})))
    sizes = subject.sizes({"spark.executor.memory": "8g", "spark.executor.cores": "4"})
    assert (sizes.executor.heap, sizes.slots) == (8192, 2)


def test_an_invalid_size_is_named():
    with pytest.raises(InputError, match=r"app/etl is invalid: spec.executor.memory: '4Gi' is not a Spark size"):
        Subject(view(etl(executor={"memory": "4Gi"})))


@pytest.mark.parametrize(("tasks", "work", "median"), [(20, 1000, 10), (2, 810, 800)], ids=["many", "two"])
def test_skew_is_remarked_on(tasks, work, median):
    advice = thrice(etl(), stages=[stage(tasks=tasks, work=work)], tasks={0: summary(median, 800)})
    assert advice.notes[0].startswith("Stage 0 is skewed: its slowest task took 800.0 s, and its median 10.0 s.")

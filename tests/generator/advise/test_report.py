import json

import pytest

from sparkwright.advise import report
from sparkwright.documents.writing import dump_yaml
from sparkwright.live.sizing import effect
from sparkwright.text import render
from tests.generator.advise.runs import advice_on, applied, etl, executor, run, stage, summary
from tests.support.objects import merged
from tests.support.records import NOW, job, schedule, view
from tests.support.rendering import kustomize_build


def text_of(advice):
    return "\n".join(render(line, colour=False) for line in report.lines(advice, NOW))


def test_the_text_has_the_figures_the_evidence_and_the_effect():
    text = text_of(advice_on(etl(), [run(etl(), tasks={0: summary(100, 250)})] * 3))
    words = " ".join(text.split())
    assert "app/etl asks for 1 executor of 4505Mi (4096Mi heap, 409Mi overhead)" in words
    assert "1 etl 1h Completed 1200/4096Mi 29% 1400/4505Mi 31% 1% 0 17% 2.5x" in words
    assert "spec.executor.memory 4g -> 1344m in 3 runs the heap peaked at 1200Mi" in words
    assert "saves 2.6 GiB-hours." in words
    assert "Applying this runs the job again, although it has finished." in words


def test_a_record_cannot_drive_the_terminal():
    text = text_of(
        advice_on(etl(), [run(etl(), ending={"cause": "\x1b]0;owned\x07"}, is_whole=False, removeReason="code 137")])
    )
    assert r"\x1b]0;owned\x07" in text
    assert "1: its event log is incomplete" in text
    assert "No change.\n  Nothing is lowered:\n    In 1 of 1 run, an executor ended" in text
    assert "\n    Too little evidence" in text


def test_a_lower_minimum_saves_at_most_its_executors_for_the_whole_run():
    obj = etl(dynamicAllocation={"enabled": True, "minExecutors": 2})
    executors = [executor(str(number), busy=60, heap=3600) for number in range(50)]
    advice = advice_on(obj, [run(obj, executors=executors, stages=[stage(tasks=1)])] * 3)
    assert "saves at most 4.4 GiB-hours and saves at most 1.0 core-hours." in text_of(advice)


def test_data():
    data = json.loads(json.dumps(report.to_json(advice_on(etl(), [run(etl(), stages=[stage(spilled=5)])] * 3))))
    assert (data["changes"], data["savedPerRun"], data["effect"], data["goodRuns"]) == ([], None, None, 3)
    assert data["recommended"] == data["current"] == data["runs"][0]["metrics"]["asked"]
    assert data["runs"][0]["metrics"]["executor"] == {"peakHeapMib": 1200, "peakProcessMib": 1400}
    assert data["runs"][0]["metrics"]["spilledMib"] == 5


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (job("etl", "RUNNING"), "stops the job's driver"),
        (job("etl", "SUSPENDED", spec={"suspend": True}), "when the job is resumed"),
        (schedule(), "the schedule's next run"),
    ],
    ids=["running", "suspended", "schedule"],
)
def test_the_effect_of_an_edit(obj, words):
    assert words in effect(view(obj))


IN_CONF = {"executor": {"memory": None}, "sparkConf": {"spark.executor.memory": "4g", "spark.other": "kept"}}


@pytest.mark.parametrize("runs", [3, 1], ids=["changes", "none"])
@pytest.mark.parametrize("namespace", ["jobs", None], ids=["in the manifest", "from the overlay"])
@pytest.mark.parametrize("is_schedule", [False, True], ids=["job", "schedule"])
def test_kustomize_applies_the_patch_as_its_heading_says(tmp_path, is_schedule, namespace, runs):
    obj = schedule(spec={"template": etl(**IN_CONF)["spec"]}) if is_schedule else etl(**IN_CONF)
    obj = merged(obj, {"status": None})
    advice = advice_on(obj, [run(etl(**IN_CONF))] * runs)
    patch = report.patch(advice)
    entry = "".join(line[2:] for line in patch.splitlines(keepends=True)[1:] if line.startswith("#"))
    (tmp_path / "FILE").write_text(patch)
    (tmp_path / "job.yaml").write_text(dump_yaml(merged(obj, {"metadata": {"namespace": namespace}})))
    (tmp_path / "kustomization.yaml").write_text(f"namespace: jobs\nresources: [job.yaml]\n{entry}")
    (built,) = kustomize_build(tmp_path).values()
    assert built == applied(obj, advice)
    assert (built != obj) == (runs == 3)

"""Advice as text, as data, and as a patch."""

from collections.abc import Iterator
from datetime import datetime

from sparkwright.advise.measuring import Figures, Run
from sparkwright.advise.rules import HEAVY_GC, SKEWED, Advice
from sparkwright.documents.writing import dump_yaml
from sparkwright.live.objects import title
from sparkwright.live.sizing import ADVISED, Sizes, effect
from sparkwright.text import BOLD, YELLOW, Line, Styled, Table, between, counted, cut, section
from sparkwright.values.assignments import assign
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.spark.application.job import ROLES, Role

_INDENT = "  "


def lines(advice: Advice, now: datetime) -> list[Line]:
    header = ["", "RUN", "ENDED", "RESULT", "HEAP", "PROCESS", "GC", "SPILL", "IDLE", "SKEW"]
    rows = [run_row(number, run, now) for number, run in enumerate(advice.runs, 1)]
    gaps = [f"{_INDENT}{number}: {run.gap}" for number, run in enumerate(advice.runs, 1) if run.gap]
    return [
        [Styled(title(advice.subject.obj), BOLD), f" asks for {present_size(advice)}"],
        *section("Executors' peaks, against what each run asked for", [*Table(_INDENT).lines([header, *rows]), *gaps]),
        *section("Driver's peaks", [_INDENT + peaks] if (peaks := driver_peaks(advice)) else []),
        *section("Advice", list(_advice(advice))),
    ]


def present_size(advice: Advice) -> str:
    sizes = advice.current
    count = counted(sizes.executors, "executor") + (" or more" if sizes.is_dynamic else "")
    raised = ", as memoryGrowth has raised it" if "executor" in advice.subject.raised else ""
    return f"{count} of {_pod(sizes, 'executor')}{raised}"


def remarks(advice: Advice) -> list[str]:
    heading = ["Nothing is lowered:"] if advice.holds else []
    return [*heading, *(_INDENT + hold for hold in advice.holds), *advice.notes]


def _pod(sizes: Sizes, role: Role) -> str:
    pod = sizes.of(role)
    extra = f", {pod.extra}Mi for Python and off-heap" if pod.extra else ""
    return f"{pod.total}Mi ({pod.heap}Mi heap, {pod.overhead}Mi overhead{extra})"


def _against(used: int, asked: int) -> str:
    return f"{used}/{asked}Mi {used / asked:.0%}" if used else f"?/{asked}Mi"


def run_row(number: int, run: Run, now: datetime) -> list[str]:
    row = [str(number), run.title.removeprefix("app/"), between(run.end_time, now), cut(run.result, 40)]
    if not (figures := run.figures):
        return row
    skew = figures.skew.ratio if figures.skew else 0
    return [
        *row,
        _against(figures.executor.heap, figures.asked.executor.heap),
        _against(figures.executor.process, figures.asked.executor.total),
        _marked(f"{figures.gc_share:.0%}", figures.gc_share >= HEAVY_GC),
        _marked(f"{figures.spilled}Mi", True) if figures.spilled else "0",
        "?" if figures.idle_share is None else f"{figures.idle_share:.0%}",
        _marked(f"{skew:.1f}x", skew >= SKEWED) if skew else "-",
    ]


def _marked(text: str, is_trouble: bool) -> str:
    return Styled(text, YELLOW) if is_trouble else text


def driver_peaks(advice: Advice) -> str:
    if not (figures := advice.all_figures):
        return ""
    pod = advice.current.driver
    heap = _against(max(each.driver.heap for each in figures), pod.heap)
    process = _against(max(each.driver.process for each in figures), pod.total)
    return f"Heap {heap}, process {process}. It is sampled too seldom to be lowered."


def _advice(advice: Advice) -> Iterator[Line]:
    rows = [
        [format_path(change.path), f"{change.current} -> {change.recommended}", change.evidence]
        for change in advice.changes
    ]
    yield from Table(_INDENT).lines(rows)
    sentences = [] if advice.changes else ["No change."]
    sentences += [*filter(None, [saving_in_words(advice)]), *remarks(advice)]
    if advice.changes:
        sentences.append(effect(advice.subject.obj))
    if mark := advice.edits.get(("metadata", "annotations", ADVISED)):
        sentences.append(f"-o patch and --write also set the annotation {ADVISED}: {mark}, which keeps this size.")
    yield from (_INDENT + sentence for sentence in sentences)


def saving_in_words(advice: Advice) -> str:
    if not (saving := advice.saving):
        return ""
    amounts = (saving.gib_hours, "GiB-hours"), (saving.core_hours, "core-hours")
    # Dynamic allocation may still ask for the executors that the minimum no longer holds.
    is_bound = advice.current.is_dynamic and saving.core_hours > 0
    saves = "saves at most" if is_bound else "saves"
    parts = [f"{saves if hours > 0 else 'adds'} {_amount(abs(hours))} {unit}" for hours, unit in amounts if hours]
    return f"A run that takes as long as before {' and '.join(parts)}." if parts else ""


def _amount(hours: float) -> str:
    return f"{hours:,.1f}" if hours >= 1 else f"{hours:.4f}"


def to_json(advice: Advice) -> Json:
    obj, saving = advice.subject.obj, advice.saving
    return {
        "kind": obj.kind.name,
        "namespace": obj.namespace,
        "name": obj.name,
        "current": _sizes(advice.current),
        "recommended": _sizes(advice.recommended),
        "changes": [
            {"field": format_path(path), "current": current, "recommended": recommended, "evidence": evidence}
            for path, current, recommended, evidence in advice.changes
        ],
        "savedPerRun": saving and {"coreHours": round(saving.core_hours, 6), "gibHours": round(saving.gib_hours, 6)},
        "effect": effect(obj) if advice.changes else None,
        "goodRuns": len(advice.good_figures),
        "holds": advice.holds,
        "notes": advice.notes,
        "runs": list(map(_run, advice.runs)),
    }


def _sizes(sizes: Sizes) -> Json:
    pods: Json = {
        role: {"heapMib": pod.heap, "overheadMib": pod.overhead, "podMib": pod.total}
        for role in ROLES
        for pod in [sizes.of(role)]
    }
    return {**pods, "minExecutors" if sizes.is_dynamic else "executors": sizes.executors}


def _run(run: Run) -> Json:
    return {
        "name": run.title.removeprefix("app/"),
        "sparkApplicationId": run.app_id,
        "endTime": run.end_time and format_time(run.end_time),
        "result": run.result,
        "outOfMemory": [{"role": role, "of": kind} for role, kind in sorted(run.shortages)],
        "missing": run.gap or None,
        "metrics": run.figures and _figures(run.figures),
    }


def _figures(figures: Figures) -> Json:
    peaks: Json = {
        role: {"peakHeapMib": figures.of(role).heap or None, "peakProcessMib": figures.of(role).process or None}
        for role in ROLES
    }
    skew = figures.skew
    return {
        "asked": _sizes(figures.asked),
        **peaks,
        "managedMib": figures.managed,
        "gcShare": round(figures.gc_share, 4),
        "spilledMib": figures.spilled,
        "idleShare": figures.idle_share and round(figures.idle_share, 4),
        "usefulTasks": figures.useful_slots,
        "skew": skew
        and {"stage": skew.stage, "slowestSeconds": skew.slowest_seconds, "medianSeconds": skew.median_seconds},
        "executorHours": round(figures.executor_hours, 6),
    }


def patch(advice: Advice) -> str:
    """With no changes it is a patch that changes nothing, since Kustomize refuses an empty file."""
    obj = advice.subject.obj
    metadata = {"name": obj.name, "namespace": obj.namespace}
    data: Json = {"apiVersion": obj.kind.api_version, "kind": obj.kind.name, "metadata": metadata}
    for path, value in advice.edits.items():
        data = assign(data, path, value)
    # Without a target, the patch matches only where the manifest names its namespace.
    entry = dump_yaml({"patches": [{"path": "FILE", "target": {"kind": obj.kind.name, "name": obj.name}}]})
    return "".join(f"# {line}\n" for line in ["In kustomization.yaml:", *entry.splitlines()]) + dump_yaml(data)

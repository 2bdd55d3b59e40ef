"""What the overview and the list are made of, with no cluster."""

import gc
import weakref

import pytest

from sparkwright.console.pages.day_chart import DayChart
from sparkwright.console.pages.label_selector import parse_selector
from sparkwright.console.pages.runs import runs_in
from sparkwright.errors import InputError
from sparkwright.live.why.digest import Digest
from tests.support.records import NOW, ago, attempt, before, entry, history, job, run_of, schedule

OOM = "ExecutorOOMKilled"


def test_a_run_is_counted_once_whether_it_is_there_or_only_recorded():
    kept, pruned, deleted, old = entry(3), entry(5, OOM), entry(7, state="DELETED"), entry(40)
    objects = history(
        schedule(kept, pruned, deleted, old),
        run_of(kept, attempt(3, 2)),
        job("retried", "COMPLETED", attempt(9, 8, OOM), attempt(8, 2)),
        job("going", "RUNNING"),
    )

    runs = runs_in(objects)
    chart = DayChart(runs, before(24), NOW)

    assert len(runs) == 6
    assert {run.name for run in runs if run.is_pruned} == {each["name"] for each in (pruned, deleted, old)}
    assert {hour: counts for hour, counts in chart.hours.items() if counts} == {
        before(hours).replace(minute=0, second=0): counts
        for hours, counts in {2: {"completed": 2}, 4: {"failed": 1}, 6: {"deleted or lost": 1}}.items()
    }


@pytest.mark.parametrize(("count", "top"), [(0, 2), (3, 4), (11, 12), (99, 100), (101, 120), (601, 800)])
def test_the_chart_holds_its_highest_bar_even_if_the_clusters_clock_is_ahead(count, top):
    runs = runs_in(history(job("a", "COMPLETED", attempt(1, -3))))

    assert DayChart(runs * count, before(24), NOW).top == top


def test_only_what_runs_or_has_ended_has_a_duration():
    started = {"lastSubmissionAttemptTime": ago(3)}
    jobs = [job("a", "RUNNING", **started), job("b", "COMPLETED", attempt(3, 2), **started), job("c", "SUSPENDED")]

    assert [run.duration(NOW) for run in runs_in(history(*jobs))] == ["3h", "1h", ""]


def test_what_is_worked_out_for_an_object_goes_with_it():
    objects = history(schedule(entry(3)), job("a", "RUNNING"))
    assert len(runs_in(objects)) == 2
    references = list(map(weakref.ref, objects.objects))

    del objects
    gc.collect()

    assert [each() for each in references] == [None, None]


def test_failures_that_were_made_good_are_set_apart():
    jobs = job("open", "FAILED", attempt(3, 2, OOM)), job("mended", "COMPLETED", attempt(5, 4, OOM), attempt(3, 2))
    digest = Digest.of(history(*jobs), before(24), NOW)

    for made_good, name in ((False, "open"), (True, "mended")):
        ((cause, (incident,)),) = digest.only(made_good=made_good)
        assert (cause.reason, incident.name) == (OOM, name)


@pytest.mark.parametrize("text", ["a b", "a=b=c", "a in", "a in (b", "a,", "=b", "!a=b", "a>1", "-a", "ä=b", "a=<b>"])
def test_what_is_no_selector_is_refused(text):
    with pytest.raises(InputError, match="is no label selector"):
        parse_selector(text)

from zoneinfo import ZoneInfo

from tests.support.browser import PHONE


def test_the_grid_follows_ticks_links_to_pruned_runs_and_runs_a_missed_one(browser, console, cluster, schedules, name):
    schedule = schedules.seen(name, timeZone="Asia/Tokyo", failedRunHistoryLimit=0)
    browser.enter(console).open(f"/schedules?q={name}").click(name)
    browser.shows("Asia/Tokyo", "#ticks")
    browser.shows("In Asia/Tokyo", "#upcoming")
    page = browser.driver.current_url

    missed, last = schedules.miss(schedule, 2)
    schedules.finish(run := schedules.run_of(schedule, last), succeed=False)
    cluster.wait_until_gone(run)

    link = browser.find(".ticks a:has(.failed)")
    assert link.get_attribute("href").endswith(f"/jobs/{schedules.namespace}/{run['metadata']['name']}")
    browser.shows("1 run by tick", "#durations")
    browser.shows("TickSkipped", "#events")
    browser.driver.get(browser.find(".ticks a:has(.missed)").get_attribute("href"))
    browser.shows(f"sparkwright run-now {name}", "#question")
    browser.click("Start 1 run")
    schedules.finish(schedules.run_of(schedule, missed))
    browser.find(".ticks a:has(.completed)")

    browser.emulate(size=PHONE)
    browser.driver.get(page)
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")
    browser.click("pick them on the grid", "#picking")
    for mark, prompt in (("failed", "first day"), ("completed", "last day")):
        browser.shows(prompt, "#picking")
        browser.find(f".ticks a:has(.{mark})").click()
    browser.shows("Type the dates", "#picking")
    dates = [browser.find(f"[name={field}]").get_attribute("value") for field in ("from", "to")]
    assert dates == [str(tick.astimezone(ZoneInfo("Asia/Tokyo")).date()) for tick in (missed, last)]
    browser.open(f"/schedules?q={name}&only=trouble").find(".strip .failed")
    browser.open(f"/schedules?q={name}&only=suspended").shows("No schedule matches")

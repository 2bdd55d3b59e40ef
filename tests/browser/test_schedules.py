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
    browser.click(browser.find(".ticks tbody th a").text, ".ticks")
    browser.find(".ticks .picked")
    assert browser.find("[name=from]").get_attribute("value") == browser.find("[name=to]").get_attribute("value") != ""
    browser.open(f"/schedules?q={name}&only=trouble").find(".strip .failed")
    browser.open(f"/schedules?q={name}&only=suspended").shows("No schedule matches")

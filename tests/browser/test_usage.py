import time

from tests.support.command_line import CommandLine


def test_usage_has_the_commands_figures_by_namespace_and_by_a_teams_label(browser, cluster, console, jobs):
    driver = jobs.running(metadata={"labels": {"team": jobs.name}}, driver={"cores": 500})
    time.sleep(1.1)  # Usage counts whole seconds.
    jobs.kubelet.succeed(driver)
    jobs.state("COMPLETED")
    rows = CommandLine(cluster.kubeconfig, jobs.namespace).data("usage", "--by", "team")["rows"]
    (hours,) = (row["coreHours"] for row in rows if row["label"] == jobs.name)

    browser.enter(console).click("Usage", "#sidebar")
    browser.shows(jobs.namespace, "#teams")
    browser.shows("Jobs with no schedule", "#schedules")
    browser.find("[name=by]").send_keys("team")
    browser.click("Group")
    browser.click("24h")

    assert hours > 0.1
    assert f"{jobs.name} {hours:.2f}" in " ".join(browser.shows(jobs.name, "#teams").split())
    browser.open("/usage?by=taem").shows("No job or schedule has the label taem")

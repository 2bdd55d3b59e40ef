from tests.support.history import history_server
from tests.support.long_running import group, spark_cluster, spark_connect


def test_a_cluster_shows_its_groups_its_pods_and_how_to_connect(browser, console, client, namespace, name):
    browser.enter(console).open("/servers")
    client.create(spark_cluster(name, namespace, workerGroups=[group("small", 2), group("large", 1, cpu=4)]))

    browser.click(name, "#cluster")

    assert "0 of 2" in browser.shows("large", "#groups")
    browser.shows(f"--master spark://{name}", "#connecting")
    browser.shows("master", "#pods")


def test_a_connect_server_shows_both_ways_in(browser, console, client, namespace, name):
    client.create(spark_connect(name, namespace, idleTimeoutSeconds=600))

    browser.enter(console).open("/servers").click(name, "#connect")

    assert f"sparkwright connect connect/{name} -n {namespace}" in browser.shows('remote("sc://', "#connecting")
    browser.shows("after 600 s without a session", "#details")


def test_a_history_server_shows_its_store_and_how_to_log_to_it(browser, console, client, namespace, name):
    client.create(history_server(name, namespace, claimName="kept-logs"))

    browser.enter(console).open("/servers").click(name, "#history")

    browser.shows("kept-logs", "#details")
    browser.shows(f"historyServer: {name}", "#connecting")

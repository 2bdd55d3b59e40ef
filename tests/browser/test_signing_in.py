from tests.support.long_running import spark_cluster
from tests.support.users import RBAC, User


def test_a_user_of_one_namespace_gets_a_console_for_it(browser, shared, user_with, jobs, other_namespace):
    jobs.completed()
    user = user_with("viewer")

    browser.enter(shared, user.token).click("Jobs", "#sidebar")

    browser.click(jobs.name)
    browser.shows("Completed")
    browser.shows(user.name, "#sidebar")
    browser.open(f"/jobs?namespace={other_namespace}").shows(
        f"may not list Spark objects in namespace {other_namespace}"
    )


def test_a_namespace_that_only_its_user_knows_is_named_once(browser, cluster, client, shared, tmp_path, name):
    unlisted = cluster.new_namespace("unlisted")
    client.create(spark_cluster(name, unlisted))
    rules = [{"apiGroups": ["sparkoperator.k8s.io"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]
    role = client.create(
        {"apiVersion": f"{RBAC}/v1", "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules}
    )
    # Its account is elsewhere, as a person's is nowhere.
    user = User(cluster, tmp_path, role, cluster.new_namespace("accounts"))
    client.delete(user.binding)
    user.bind(role, unlisted)
    browser.enter(shared, user.token).shows("No namespace was found")

    browser.find("#error [name=namespace]").send_keys(unlisted)
    browser.click("Show")

    browser.open("/servers").shows(name)
    # A login proxy renews the token, for which nothing was kept.
    cookie = browser.driver.get_cookie("sparkwright-token") | {"value": user.token_for(600)}
    browser.driver.add_cookie(cookie)
    browser.open("/servers").shows(name)


def test_a_token_that_expires_ends_the_updates_and_says_so(browser, shared, user_with):
    user = user_with("viewer")
    browser.driver.get(f"{shared.origin}/usage?since=24h")
    browser.sign_in(user.token_for(5))
    browser.shows("Usage", "h1")

    browser.shows("Your sign-in has ended", "#connection")
    browser.click("Sign in again", "#connection")

    browser.shows("may have expired", "#sign-in")
    browser.sign_in(user.token)
    assert browser.driver.current_url.endswith("/usage?since=24h")
    browser.shows("Usage", "h1")


def test_signing_out_leaves_no_way_back(browser, shared, user_with):
    browser.enter(shared, user_with("viewer").token).click("Sign out", "#sidebar")

    browser.shows("Paste a token")
    browser.open("/usage").shows("Paste a token")


def test_without_the_launch_token_there_is_only_advice(browser, console):
    browser.driver.get(console.origin)

    browser.shows("Open the URL that sparkwright console printed")

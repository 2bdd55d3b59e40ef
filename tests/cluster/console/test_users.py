"""Many users of one console."""

import resource
import socket
import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
import requests

from sparkwright.console import login, reach, visit
from sparkwright.console.app import create_app
from sparkwright.console.serving import listen
from sparkwright.console.visit import Site
from sparkwright.live.client import Client
from sparkwright_sidecar.api.labels import GROUP
from tests.support.console import Reader
from tests.support.long_running import spark_cluster
from tests.support.users import RBAC, User
from tests.support.waiting import eventually


@pytest.fixture
def servers(client, namespace, other_namespace, name):
    """The names of one object in each namespace."""
    names = f"{name}-ours", f"{name}-theirs"
    for each, where in zip(names, (namespace, other_namespace), strict=True):
        client.create(spark_cluster(each, where, suspend=True))
    return names


def role_with(client, name, *rules):
    return client.create(
        {"apiVersion": f"{RBAC}/v1", "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules}
    )


def rule(group, resource, *verbs):
    return {"apiGroups": [group], "resources": [resource], "verbs": verbs}


@pytest.fixture
def in_process(cluster, namespace):
    """The pages of a console whose limits a test can lower."""
    bearer = login.BearerLogin(Client.connect(cluster.kubeconfig)._configuration, [namespace])
    pages = create_app(Site(bearer)).test_client()
    yield bearer._mirrors, lambda token, path="/servers": pages.get(path, headers={"Authorization": f"Bearer {token}"})
    for mirror in bearer._mirrors.values():
        mirror.close()


def test_no_user_sees_what_was_read_for_another(cluster, shared, tmp_path, user_with, other_namespace, servers):
    ours, theirs = servers
    admin = {"kind": "ClusterRole", "metadata": {"name": "cluster-admin"}, "rules": [rule("", "pods", "list")]}
    everyone = Reader(shared, User(cluster, tmp_path, admin).token).text("/servers")
    assert ours in everyone
    assert theirs in everyone

    reader = Reader(shared, user_with("viewer").token)

    page = reader.text("/servers")
    assert ours in page
    assert other_namespace not in page
    assert reader.get(f"/servers?namespace={other_namespace}").status_code == 403
    assert reader.get(f"/servers/cluster/{other_namespace}/{theirs}").status_code == 403


def test_a_login_proxy_may_pass_the_token_in_its_own_header(shared, user_with, servers):
    headers = {"X-Forwarded-Access-Token": user_with("viewer").token, "Authorization": "Basic eDo="}

    page = requests.get(f"{shared.origin}/servers", headers=headers).text

    assert servers[0] in page
    assert "Sign out" not in page


def test_who_may_list_namespaces_is_shown_those_that_are_open(cluster, client, shared, tmp_path, name):
    unlisted = cluster.new_namespace("unlisted")
    client.create(spark_cluster(name, unlisted))
    user = User(cluster, tmp_path, role_with(client, name, rule("", "namespaces", "list")))
    user.bind(role_with(client, f"{name}-spark", rule("sparkoperator.k8s.io", "*", "list", "watch")), unlisted)

    assert f"/{unlisted}/{name}" in Reader(shared, user.token).text("/servers")


def test_what_may_not_be_listed_or_watched_is_said(cluster, client, shared, namespace, tmp_path, name, servers):
    role = role_with(client, name, rule("sparkoperator.k8s.io", "sparkclusters", "list"))
    reader = Reader(shared, User(cluster, tmp_path, role, namespace).token)
    path = f"/servers?namespace={namespace}"

    page = eventually(lambda: "sparkclusters may be out of date" in (text := reader.text(path)) and text)

    assert servers[0] in page
    assert "This list may be out of date" in page
    assert f"You may not list sparkapplications, scheduledsparkapplications, sparkconnects in {namespace}" in page


def test_a_right_that_is_taken_away_takes_its_objects_along(
    client, user_with, servers, in_process, monkeypatch, namespace
):
    monkeypatch.setattr(reach, "RECALL_SECONDS", 0)
    (_, servers_of), user = in_process, user_with("viewer")
    assert servers[0] in servers_of(user.token).text

    client.delete(user.binding)

    page = eventually(lambda: (response := servers_of(user.token)).status_code == 403 and response.text)
    assert servers[0] not in page
    assert f"namespace={namespace}" not in page


@pytest.mark.parametrize("limit", ["MOST_USERS", "MOST_WATCHES"])
def test_a_full_console_takes_a_place_only_from_who_has_left(user_with, servers, in_process, monkeypatch, limit):
    mirrors, servers_of = in_process
    first, second = user_with("viewer"), user_with("viewer")
    monkeypatch.setattr(login, limit, 1)
    servers_of(first.token)

    assert servers_of(second.token).status_code == 429
    assert servers[0] in servers_of(first.token).text
    monkeypatch.setattr(login, "IN_USE_SECONDS", 0)
    assert servers[0] in servers_of(second.token).text
    assert len(mirrors) == 1


def test_two_users_of_one_object_hold_it_once(user_with, servers, in_process):
    mirrors, servers_of = in_process
    for _ in range(2):
        servers_of(user_with("viewer").token)

    def held_by(mirror):
        return next(view for view in mirror.history(None).objects if view.name == servers[0])

    first, second = mirrors.values()
    eventually(lambda: held_by(first) is held_by(second))


def test_it_serves_with_more_than_a_thousand_connections_open():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    pages = create_app(Site(login.BearerLogin(None, ())))
    with ExitStack() as stack:
        for _ in range(1024):
            stack.enter_context(socket.socket())
        listening = listen(pages, "127.0.0.1", 0)
    threading.Thread(target=listening.serve, daemon=True).start()

    assert requests.get(f"http://127.0.0.1:{listening.port}/healthz", timeout=10).ok


def test_a_kind_that_is_open_everywhere_hides_no_namespace(cluster, client, shared, tmp_path, name):
    unlisted = cluster.new_namespace("unlisted")
    client.create(spark_cluster(name, unlisted))
    user = User(cluster, tmp_path, role_with(client, name, rule(GROUP, "sparkconnects", "list", "watch")))
    user.bind(role_with(client, f"{name}-all", rule(GROUP, "*", "list", "watch")), unlisted)

    assert f"/{unlisted}/{name}" in Reader(shared, user.token).text(f"/servers?namespace={unlisted}")


def test_an_operator_is_given_a_moment_before_it_is_missed(cluster, client, tmp_path, name, in_process, monkeypatch):
    (_, page_of), unwatched = in_process, cluster.new_namespace("unwatched")
    token = User(cluster, tmp_path, role_with(client, name, rule(GROUP, "*", "get")), unwatched).token
    client.create(spark_cluster(name, unwatched))

    for seconds, words in ((3600, "only just been changed"), (0, "No operator has acted on it. Most likely")):
        monkeypatch.setattr(visit, "_TIME_TO_NOTICE", timedelta(seconds=seconds))
        assert words in page_of(token, f"/servers/cluster/{unwatched}/{name}").text


def test_a_token_that_is_refused_leaves_nothing_behind(in_process):
    mirrors, servers_of = in_process

    assert servers_of("wrong").status_code == 401
    assert mirrors == {}


def test_a_page_is_not_sent_again_until_something_changes(client, console, namespace, name):
    reader = Reader(console)

    def unchanged_version():
        version = reader.text("/servers").partition('data-version="')[2].partition('"')[0]
        headers = {"If-None-Match": f'"{version}"'}
        return reader.get("/servers", headers=headers).status_code == 304 and headers

    headers = eventually(unchanged_version)
    client.create(spark_cluster(name, namespace, suspend=True))

    eventually(lambda: name in reader.get("/servers", headers=headers).text)

"""Who gets an answer."""

import re
import socket
from urllib.parse import urlsplit

import pytest
import requests

from sparkwright.console.app import create_app
from sparkwright.console.login import BearerLogin
from sparkwright.console.visit import Site
from sparkwright.sandbox.control_plane import write_kubeconfig
from tests.support.command_line import CommandLine
from tests.support.console import Reader, local_console


def every_route(namespace, name):
    """Of the application itself, so that a new page is held to the same."""
    app = create_app(Site(BearerLogin(None, ())))
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "healthz", "sign_in", "sign_out"):
            path = re.sub(r"<any\(\W*([\w-]+)[^>]*>", r"\1", rule.rule).replace("<namespace>", namespace)
            yield from ((method, re.sub("<[^>]*>", name, path)) for method in rule.methods & {"GET", "POST"})


@pytest.mark.parametrize("form", ["console", "shared"])
@pytest.mark.parametrize(
    "headers",
    [{}, {"Authorization": "Bearer "}, {"Authorization": "Bearer wrong"}, {"Cookie": "sparkwright-token=wrong"}],
    ids=["none", "empty", "wrong", "cookie"],
)
def test_no_identity_gets_nothing(request, form, headers, namespace):
    origin = request.getfixturevalue(form).origin
    headers = headers | {"X-Forwarded-User": "admin", "Impersonate-User": "admin"}
    routes = list(every_route(namespace, "some-job"))
    assert ("GET", f"/jobs/{namespace}/some-job") in routes

    for method, path in routes:
        response = requests.request(method, origin + path, headers=headers)
        assert response.status_code == 401, path
        assert "<nav" not in response.text


def test_the_launch_token_becomes_a_cookie_that_other_ports_are_not_sent(console):
    response = requests.get(console.url, allow_redirects=False)

    (cookie,) = response.cookies
    assert re.fullmatch("/s/[0-9a-f]{24}/", cookie.path)
    assert response.headers["Location"] == cookie.path
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert requests.get(console.url[:-1]).status_code == 401


def test_it_listens_on_loopback_alone(console):
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", urlsplit(console.origin).port))


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("Spark.Example.com", 200),
        ("other.example.com", 421),
        ("127.0.0.1.example.com", 421),
        ("spark.example.com:80@other.example.com", 421),
    ],
)
def test_only_its_own_names_are_answered(shared, user_with, host, status):
    assert Reader(shared, user_with("viewer").token).get("/usage", headers={"Host": host}).status_code == status


def test_a_probe_needs_no_name_and_no_identity(shared):
    assert requests.get(f"{shared.origin}/healthz", headers={"Host": "10.0.0.7:8080"}).text == "ok\n"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "https://spark.example.com"}, 303),
        ({"Origin": "https://spark.example.com:4040"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_its_own_pages_may_write(shared, user_with, headers, status):
    form, headers = {"token": user_with("viewer").token}, headers | {"Host": "spark.example.com"}

    response = requests.post(f"{shared.origin}/sign-in", form, headers=headers, allow_redirects=False)

    assert response.status_code == status
    assert ("Set-Cookie" in response.headers) == (status == 303)


@pytest.mark.parametrize(
    ("target", "location"),
    [("/usage?since=24h", "/usage?since=24h"), ("//example.com", "/"), ("/\\example.com", "/"), ("https://a", "/")],
)
def test_signing_in_leads_to_a_page_of_its_own(shared, user_with, target, location):
    form = {"token": f"Bearer {user_with('viewer').token}\r\n", "target": target}
    headers = {"Host": "spark.example.com", "Origin": "https://spark.example.com"}

    response = requests.post(f"{shared.origin}/sign-in", form, headers=headers, allow_redirects=False)

    assert response.headers["Location"] == location
    assert {"Secure", "HttpOnly", "Path=/"} <= set(response.headers["Set-Cookie"].split("; "))


def test_over_https_a_cookie_that_a_sibling_host_could_set_counts_for_nothing(shared, user_with):
    token, headers = user_with("viewer").token, {"Host": "spark.example.com", "Sec-Fetch-Site": "same-origin"}
    signed_in = requests.post(f"{shared.origin}/sign-in", {"token": token}, headers=headers, allow_redirects=False)
    cookie, *attributes = signed_in.headers["Set-Cookie"].split("; ")

    def status_with(cookie):
        return requests.get(f"{shared.origin}/usage", headers=headers | {"Cookie": cookie}).status_code

    assert {"Secure", "Path=/"} <= set(attributes)
    assert (status_with(cookie), status_with(cookie.removeprefix("__Host-"))) == (200, 401)


@pytest.mark.parametrize(
    ("token", "status", "message"),
    [("two words", 401, "single word"), ("é", 401, "ASCII"), ("x" * 5000, 401, "login proxy"), ("x" * 10**5, 413, "")],
    ids=["space", "accent", "long", "huge"],
)
def test_what_is_no_token_is_refused(shared, token, status, message):
    response = requests.post(f"{shared.origin}/sign-in", {"token": token})

    assert response.status_code == status
    assert message in response.text


@pytest.mark.parametrize("path", ["/usage", "/nothing", "/static/console.js"])
def test_every_answer_has_a_strict_policy(console, path):
    policy = Reader(console).get(path).headers["Content-Security-Policy"]

    assert "default-src 'none'" in policy
    assert set(re.findall(r" ('[^']*'|\S*[:*]\S*)", policy)) == {"'none'", "'self'"}


def test_it_keeps_to_its_namespace(console, other_namespace):
    reader = Reader(console)

    for path in (f"/usage?namespace={other_namespace}", f"/servers/cluster/{other_namespace}/any"):
        response = reader.get(path)
        assert response.status_code == 403
        assert "<code>-A</code>" in response.text


def test_credentials_that_do_not_work_are_an_error_before_any_url(cluster, client, tmp_path):
    file = write_kubeconfig(tmp_path / "config", server=client.server, authority=cluster.files.certificate, token="no")

    assert "does not accept your credentials" in CommandLine(file).error("console", "--no-open")


def test_a_port_that_is_taken_is_an_error(cluster, console):
    port = str(urlsplit(console.origin).port)

    assert f"cannot listen on port {port}" in CommandLine(cluster.kubeconfig).error("console", "--port", port)


def test_all_namespaces_are_one_for_who_has_one(user_with, namespace):
    with local_console(user_with("viewer").cli.env["KUBECONFIG"], "-A") as console:
        assert f"?namespace={namespace}" in Reader(console).text("/usage")

import asyncio
import gzip
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from sparkwright_sidecar.controllers.children.polls import Poll, Poller
from sparkwright_sidecar.kube.pod_pages import MOST_BYTES, Endpoint, Unreadable, visit
from sparkwright_sidecar.kube.resources import Key

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
NOW = datetime(2026, 1, 1, tzinfo=UTC)


@asynccontextmanager
async def serving(reply, *, then=None):
    """Yields its endpoint and the requests that it has had. `then` is sent again and again."""
    requests = []

    async def answer(reader, writer):
        requests.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(reply)
        while then is not None and not (reader.at_eof() or writer.is_closing()):
            writer.write(then)
            await asyncio.sleep(0.01)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield Endpoint("uid", *server.sockets[0].getsockname()), requests


def fetch(reply, *, then=None, seconds=30, **options):
    async def run():
        async with serving(reply, then=then) as (endpoint, requests), visit(endpoint, seconds) as get:
            return await get("/json/", **options), requests

    return asyncio.run(run())


def test_a_request_carries_no_credential():
    body, (request,) = fetch(OK + b"\r\n{}")
    assert body == b"{}"
    headers = {line.split(b":")[0].lower() for line in request.splitlines()[1:-1]}
    assert headers == {b"host", b"accept", b"accept-encoding", b"user-agent"}


REFUSED = {
    "a redirect": ({"reply": b"HTTP/1.1 302 Found\r\nLocation: /json/\r\n\r\n"}, "HTTP 302"),
    "an endless page": ({"reply": OK + b"\r\n", "then": b"x" * 2**19}, "larger than 2 MiB"),
    "a trickle": ({"reply": OK + b"\r\n", "then": b"x", "seconds": 0.2}, "no whole answer"),
    "endless headers": ({"reply": OK, "then": b"A: b\r\n" * 1000}, "not HTTP"),
    "half a page": ({"reply": OK + b"Content-Length: 9\r\n\r\n{"}, "cut short"),
    "another protocol": ({"reply": b"\x15\x03\x03secret\r\n\r\n"}, "not HTTP$"),
}


@pytest.mark.parametrize(("server", "message"), REFUSED.values(), ids=REFUSED)
def test_refused(server, message):
    with pytest.raises(Unreadable, match=message):
        fetch(**server)


def test_the_head_of_an_endless_page():
    assert fetch(OK + b"\r\n", then=b"x" * 4096, head=5)[0] == b"xxxxx"


def test_nothing_is_inflated():
    packed = gzip.compress(b"0" * 4 * MOST_BYTES)
    assert fetch(OK + b"Content-Encoding: gzip\r\n\r\n" + packed)[0] == packed


def thing(uid, owner=None, *, controller=True, **status):
    references = [{"uid": owner, "controller": controller}] if owner else []
    status = {"phase": "Running", "podIP": "10.0.0.7", **status}
    return {"metadata": {"uid": uid, "ownerReferences": references}, "status": status}


def test_only_a_running_pod_that_is_owned_has_an_endpoint():
    owners = thing("set", "parent"), thing("parent")
    assert Endpoint.of(thing("pod", "set"), 80, *owners) == Endpoint("pod", "10.0.0.7", 80)
    assert Endpoint.of(thing("pod", "set"), 80, thing("set", "another"), owners[1]) is None
    assert Endpoint.of(thing("pod", "set"), 80) is None
    strangers = [thing("pod"), thing("pod", "another"), thing("pod", "set", controller=False)]
    unusable = [thing("pod", "set", podIP=ip) for ip in ("", "a.example", "169.254.0.1", "::ffff:169.254.0.1", "::")]
    for pod in (*strangers, *unusable, thing("pod", "set", phase="Failed")):
        assert Endpoint.of(pod, 80, *owners) is None


def test_a_silent_pod_holds_up_no_other_and_a_reading_is_of_one_pod():
    async def number(get):
        return int(await get("/"))

    async def run():
        woken = asyncio.Queue()
        poller = Poller(woken.put_nowait, lambda: NOW, shared=True)
        async with serving(OK, then=b"") as (silent, _), serving(OK + b"\r\n7") as (quick, _):
            polls = {
                Key("team", name): Poll("it", endpoint, number, timedelta(seconds=5))
                for name, endpoint in (("silent", silent), ("quick", quick))
            }
            for key, poll in polls.items():
                poller.keep(key, [poll])
                assert poller.due(key, NOW) == [poll]
                poller.start(key, poll)
                assert poller.due(key, NOW) == []
            key = await woken.get()
            assert (key.name, poller.latest(key, polls[key]).value) == ("quick", 7)
            assert poller.next_due(key) == NOW + timedelta(seconds=5)
            successor = Poll("it", Endpoint("another", quick.address, quick.port), number, timedelta(seconds=5))
            assert poller.latest(key, successor) is None

    asyncio.run(run())

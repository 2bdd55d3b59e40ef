"""Replies that Spark would not give. tests/e2e/test_advise.py reads those that it does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sparkwright.advise import rest
from sparkwright.errors import InputError
from tests.generator.advise.runs import at, executor, stage, summary

ROOT = "/api/v1/applications/spark-1"


@pytest.fixture
def server():
    """Its `replies` are by path: data, or a status and bytes. None closes the connection."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            serving.asked.append(self.path)
            reply = serving.replies.get(self.path.partition("?")[0].removeprefix(ROOT), (404, b"unknown app"))
            if reply is not None:
                status, body = reply if isinstance(reply, tuple) else (200, json.dumps(reply).encode())
                self.send_response(status)
                self.send_header("Location", f"{serving.url}/elsewhere")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as serving:
        serving.url, serving.asked = f"http://127.0.0.1:{serving.server_port}", []
        serving.replies = {
            "": {"attempts": [{"completed": True, "endTime": at(60)}]},
            "/environment": {"sparkProperties": [["spark.executor.memory", "2g"]]},
            "/allexecutors": [executor()],
            "/stages": [stage()],
            "/stages/0/0/taskSummary": summary(1, 9),
        }
        threading.Thread(target=serving.serve_forever, args=[0.01], daemon=True).start()
        yield serving
        serving.shutdown()


def test_an_application_is_read(server):
    log = rest.read_event_log(server.url, "spark-1")
    assert log.properties == {"spark.executor.memory": "2g"}
    assert (log.end_time - log.executors[0].add_time).total_seconds() == 60
    assert log.tasks[0, 0].executor_run_time == (1000, 9000)


def test_an_id_stays_one_step_of_the_path(server):
    assert rest.read_event_log(server.url, "../a?b") is None
    assert server.asked == ["/api/v1/applications/..%2Fa%3Fb"]


def test_only_the_telling_stages_are_summarised(server):
    server.replies["/stages"] = [stage(number, work=number) for number in range(1000)]
    rest.read_event_log(server.url, "spark-1")
    assert len(server.asked) == 4 + 25
    assert f"{ROOT}/stages/999/0/taskSummary?quantiles=0.5,1" in server.asked


def test_the_errors_of_the_last_failing_stages_are_read(server):
    server.replies["/stages"] = [stage(number, numFailedTasks=1) for number in range(9)]
    server.replies |= {f"/stages/{number}/0/taskList": [{"errorMessage": str(number)}] for number in range(9)}
    assert rest.read_event_log(server.url, "spark-1").task_errors == list("45678")


BAD = {
    "an error": ((500, b"\x1b[2J"), "answers HTTP 500"),
    "a redirect": ((302, b""), "answers HTTP 302"),
    "none": ((404, b""), "has no allexecutors"),
    "a page": ((200, b"<html>"), "is not Spark's"),
    "too deep": ((200, b"[" * 50_000), "is not Spark's"),
    "too long": ((200, b" " * 100_001), "larger than the limit"),
    "another shape": ({"id": "1"}, "is not Spark's"),
    "a negative time": ([executor(busy=-1)], r"\[0\].totalDuration"),
    "a huge size": ([executor(heap=10**400)], "JVMHeapMemory"),
    "no date": ([executor(addTime="\x1b]0;x")], "addTime"),
}


@pytest.mark.parametrize(("reply", "reason"), BAD.values(), ids=BAD)
def test_a_bad_reply_is_refused(server, monkeypatch, reply, reason):
    monkeypatch.setattr(rest, "MAX_REPLY_BYTES", 100_000)
    server.replies["/allexecutors"] = reply
    with pytest.raises(rest.Unreadable, match=reason):
        rest.read_event_log(server.url, "spark-1")
    assert "/elsewhere" not in server.asked


def test_a_lost_connection_is_an_error(server):
    server.replies["/stages"] = None
    with pytest.raises(InputError, match="lost the connection to the history server"):
        rest.read_event_log(server.url, "spark-1")

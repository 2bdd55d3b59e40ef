from sparkwright_sidecar.controllers.application.driver import log_tail

SHUTDOWN = "26/03/01 10:00:00 INFO SparkContext: Successfully stopped\n" * 40


def test_an_exception_survives_the_shutdown_chatter_after_it():
    traceback = 'Traceback (most recent call last):\n  File "job.py", line 1\nValueError: no'
    assert log_tail(f"{SHUTDOWN}{traceback}\n{SHUTDOWN}") == traceback


def test_a_java_trace_keeps_its_causes_and_loses_its_depth():
    frames = "\tat a.B.c(B.java:1)\n" * 60
    tail = log_tail(f"java.io.IOException: outer\n{frames}Caused by: java.net.ConnectException\n{frames}").split("\n")
    assert (tail[0], tail[3], len(tail)) == ("java.io.IOException: outer", "Caused by: java.net.ConnectException", 6)


def test_a_log_of_chatter_alone_is_still_shown():
    assert log_tail(SHUTDOWN).endswith("Successfully stopped")


def test_the_traced_command_of_an_entry_point_is_never_kept():
    assert log_tail("++ id -u\n+ exec spark-submit job.py --password hunter2\n") == ""


def test_it_is_bounded_and_cannot_steer_a_terminal():
    tail = log_tail(("\x1b[31m" + "x" * 10_000 + "\r\n") * 300)
    assert 0 < len(tail) <= 2500
    assert set(tail) == {"x", "\n"}

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from sparkwright import console
from sparkwright.console.markup import is_web_url, local_time, prose, tone
from sparkwright.live.standing import STATES

FILES = Path(console.__file__).parent


@pytest.mark.parametrize("url", ["http://a.example.com", "HTTPS://a.example.com:8/b?c=d#e"])
def test_a_web_url_may_be_a_link(url):
    assert is_web_url(url)


@pytest.mark.parametrize(
    "url",
    [None, "", "javascript:alert(1)//https://a", " https://a", "data:text/html,", "//a", "/a", "http:/a", "http:///a"],
)
def test_no_other_url_may(url):
    assert not is_web_url(url)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("<b> `<i>` &", "&lt;b&gt; <code>&lt;i&gt;</code> &amp;"),
        ("a\u202eb\x1b[31m\nc", "a\\u202eb\nc"),
        ("2027-13-01T00:00:00Z", "2027-13-01T00:00:00Z"),
        ("https://a/?from=2027-01-01T00:00:00Z", "https://a/?from=2027-01-01T00:00:00Z"),
        (
            "at 2019-01-02T03:04:05Z.",
            'at <time datetime="2019-01-02T03:04:05Z" data-form="title">2019-01-02T03:04:05Z</time>.',
        ),
    ],
)
def test_prose_marks_code_and_times_and_nothing_else(text, markup):
    assert prose(text) == markup


def test_only_our_own_times_are_rewritten_and_a_far_one_has_its_year():
    assert prose("at 2019-01-02T03:04:05Z", is_ours=True).striptags() == "at Jan 02, 2019, 03:04:05 UTC"
    assert re.fullmatch(r"\w+ \d+, \d\d:\d\d UTC", local_time(datetime.now(UTC)).striptags())


def test_every_state_has_a_shape():
    shapes = re.findall(r'id="icon-(\w+)"', (FILES / "templates/icons.html").read_text())

    assert set(map(tone, STATES)) <= set(shapes)


@pytest.mark.parametrize("file", sorted(FILES.glob("templates/*")), ids=lambda file: file.name)
def test_no_template_trusts_text_or_needs_a_weaker_policy(file):
    assert re.findall(r"\|\s*safe\b|autoescape|\s(?:style|on[a-z]+)=[\"']|<style", file.read_text()) == []

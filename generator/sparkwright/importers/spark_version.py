"""The Spark version that a job shows, in the names of its image, its jars and its spark-submit."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from sparkwright.importers.notes import Note, Origin, Verdict
from sparkwright.importers.target import Target

# Spark 2 ended with 2.4, so any other such number is the version of something else.
_VERSION = r"((?:2\.[0-4]|[34]\.[0-9])\.[0-9]+)"
_IN_AN_IMAGE = re.compile(rf"spark(?:-py|-r)?[-:_]?v?{_VERSION}", re.IGNORECASE)
# Not etl-spark-2.1.0.jar, whose number is its own.
_IN_A_FILE = re.compile(rf"(?:/spark-|^spark-|spark-examples_2\.1[0-9]-|org\.apache\.spark:[\w.-]+:){_VERSION}")
# Spark 3.0 dropped Scala 2.11, and spark2-submit is Cloudera's name for Spark 2's program.
_BEFORE_SPARK_3 = re.compile(r"(?:_|/scala-)2\.1[01](?![0-9])(?:[-:/]|\.jar)|spark2-submit")


class Sign(NamedTuple):
    """`version` is "2" where no more is known."""

    version: str
    text: str
    origin: Origin


def version_shown(target: Target, image: str | None, program: str) -> str | None:
    """The first sign decides: the image is what runs. Spark 2 is refused, unless the user has named a version."""
    signs = list(_signs(target, image, program))
    named = target.get("spec.sparkVersion")
    old = next((sign for sign in signs if sign.version.startswith("2")), None)
    if old and not named and old is signs[0]:
        fix = "move the job to a later Spark, or give --spark-version if it runs on one"
        message = f"{old.text} is of Spark {old.version}, and 3.0 is the first that has pod templates; {fix}"
        target.notes.append(old.origin.error(message))
        return None
    if old:
        message = f"{old.text} is of Spark {old.version}, but the job is written for {named or signs[0].version}"
        target.notes.append(Note(old.origin, Verdict.CHECK, message))
    return signs[0].version if signs else None


def _signs(target: Target, image: str | None, program: str) -> Iterator[Sign]:
    def fields(names: str) -> list[tuple[Any, Origin]]:
        return [(target.get(f"spec.{name}"), target.origin(f"spec.{name}")) for name in names.split()]

    images = [*fields("image driver.image executor.image"), (image, target.origin(()))]
    files = [*fields("mainApplicationFile deps.packages"), (program, target.origin(()))]
    for pattern, (value, origin) in [*product([_IN_AN_IMAGE], images), *product([_IN_A_FILE], files)]:
        for text in value if isinstance(value, list) else [value or ""]:
            if named := pattern.search(text):
                yield Sign(named[1], text[-200:], origin)
            elif _BEFORE_SPARK_3.search(text):
                yield Sign("2", text[-200:], origin)

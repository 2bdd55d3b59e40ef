"""The Spark version that a job shows, in the names of its image, its jars and its spark-submit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sparkwright.importers.notes import Note, Origin, Verdict
from sparkwright.importers.target import Target

# Spark 2 ended with 2.4, so any other such number is the version of something else.
_MINOR = r"(?:2\.[0-4]|[34]\.[0-9])"
_VERSION, _VERSION_OR_MINOR = rf"({_MINOR}\.[0-9]+)", rf"({_MINOR}(?:\.[0-9]+)?)(?![0-9])"
_MODULE = r"(?:examples|avro|protobuf|hadoop-cloud|connect|core|sql|hive|mllib|streaming|[-a-z]+-kafka-0-10)"

# What runs, then what was built for it, then names whose number may well be their own, as in etl-spark:2.1.0.
_SPARKS_IMAGE, _SPARKS_JAR, _HINT = range(3)
_IN_AN_IMAGE = (
    (_SPARKS_IMAGE, re.compile(rf"(?:^|/)(?:py)?spark(?:-py|-r)?:v?{_VERSION_OR_MINOR}", re.IGNORECASE)),
    (_SPARKS_IMAGE, re.compile(rf":[^/:]*spark[-_]?v?{_VERSION_OR_MINOR}", re.IGNORECASE)),
    (_HINT, re.compile(rf"spark(?:-py|-r)?[-:_]?v?{_VERSION}", re.IGNORECASE)),
)
_IN_A_FILE = (
    # Not spark-avro_2.11-4.0.0.jar, which is Databricks'.
    (_SPARKS_JAR, re.compile(rf"(?:^|/)spark-{_MODULE}_2\.1(?:[2-9]-|[01]-(?=2)){_VERSION}")),
    (_SPARKS_JAR, re.compile(rf"org\.apache\.spark:[\w.-]+:{_VERSION}")),
    (_HINT, re.compile(rf"(?:^|/)spark-{_VERSION}")),
    # Spark 3.0 dropped Scala 2.11, and spark2-submit is Cloudera's name for Spark 2's program.
    (_HINT, re.compile(r"_(2)\.1[01](?:(?:-[^/]*)?\.jar$|:[^/:]+$)|/scala-(2)\.1[01]/.*\.jar$|spark(2)-submit")),
)


class Sign(NamedTuple):
    """`version` is "2" where no more is known. The lowest `rank` is the surest."""

    rank: int
    version: str
    text: str
    origin: Origin

    @property
    def is_too_old(self) -> bool:
        return self.version.startswith("2")

    def agrees_with(self, version: str) -> bool:
        pairs = zip(self.version.split(".")[:2], version.removeprefix("v").split("."), strict=False)
        return all(ours == theirs for ours, theirs in pairs)


def version_shown(target: Target, image: str | None, program: str) -> str | None:
    """The surest sign decides. Spark 2 is refused, unless the user has named a version or as sure a sign is later."""
    signs = sorted(_signs(target, image, program), key=lambda sign: (sign.rank, sign.is_too_old))
    if not signs:
        return None
    surest, named = signs[0], target.get("spec.sparkVersion")
    conflicts = [sign for sign in signs if not sign.agrees_with(str(named or surest.version))]
    if surest.is_too_old and not named:
        despite = "".join(f" (though {sign.text} suggests {sign.version})" for sign in conflicts[:1])
        fix = "move the job to a later Spark, or give --spark-version if it runs on one"
        cause = f"{surest.text} is of Spark {surest.version}{despite}, and 3.0 is the first that has pod templates"
        target.notes.append(surest.origin.error(f"{cause}; {fix}"))
        return None
    chosen = named or f"{surest.version}, after {surest.text}; give --spark-version if that is wrong"
    for sign in conflicts:
        message = f"{sign.text} suggests Spark {sign.version}, but spec.sparkVersion is {chosen}"
        target.notes.append(Note(sign.origin, Verdict.CHECK, message))
    return surest.version


def _signs(target: Target, image: str | None, program: str) -> Iterator[Sign]:
    for patterns, fields, given in (
        (_IN_AN_IMAGE, "image driver.image executor.image", image),
        (_IN_A_FILE, "mainApplicationFile deps.jars deps.packages", program),
    ):
        values = [(target.get(f"spec.{name}"), target.origin(f"spec.{name}")) for name in fields.split()]
        for value, origin in [*values, (given, target.origin(()))]:
            for whole in value if isinstance(value, list) else [value or ""]:
                text = whole[-200:]
                for rank, pattern in patterns:
                    if found := pattern.search(text):
                        yield Sign(rank, found[found.lastindex or 0], text, origin)
                        break

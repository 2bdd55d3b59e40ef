"""A spark-submit command line."""

import posixpath
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sparkwright.importers.job import finish_job
from sparkwright.importers.manifests import Given, Properties, Setting, is_withheld, new_manifest
from sparkwright.importers.notes import Note, Origin, Verdict
from sparkwright.importers.shell import ASSIGNMENT, Word
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.problems import suggest
from sparkwright_sidecar.spark.application.conf_rules import NO_MAIN_FILE
from sparkwright_sidecar.spark.names import dashed

_PROGRAM = re.compile(r"(?:.*[/\\])?spark[23]?-submit(?:2?\.cmd)?", re.DOTALL)
_QUOTED_COMMAND = re.compile(r"""spark[23]?-submit["']?[\s\\]+(?:-(?!-version|-help)|\S+\.(?:py|jar|[rR])\b)""")
_MENTIONS_A_PROGRAM = {"echo", "printf", "which", "command", "type", "test", "[", "[[", "ls", "chmod", "man"}
# A part of a path or value, as against the <int> of array<int>.
_QUOTED_PLACEHOLDER = re.compile(r"(?<![^=:/@,])<[A-Za-z][-\w .]{0,60}>(?![^:/.@,])|\{\{[^\n]{1,60}?\}\}")
_TYPOGRAPHIC = tuple("\u2013\u2014\u2018\u2019\u201c\u201d")

_PROPERTY_FLAGS = {
    "--name": "spark.app.name",
    "--master": "spark.master",
    "--deploy-mode": "spark.submit.deployMode",
    "--jars": "spark.jars",
    "--packages": "spark.jars.packages",
    "--exclude-packages": "spark.jars.excludes",
    "--repositories": "spark.jars.repositories",
    "--py-files": "spark.submit.pyFiles",
    "--files": "spark.files",
    "--archives": "spark.archives",
    "--driver-memory": "spark.driver.memory",
    "--driver-cores": "spark.driver.cores",
    "--driver-java-options": "spark.driver.extraJavaOptions",
    "--driver-library-path": "spark.driver.extraLibraryPath",
    "--driver-class-path": "spark.driver.extraClassPath",
    "--driver-default-class-path": "spark.driver.defaultExtraClassPath",
    "--executor-memory": "spark.executor.memory",
    "--executor-cores": "spark.executor.cores",
    "--num-executors": "spark.executor.instances",
    "--principal": "spark.kerberos.principal",
    "--keytab": "spark.kerberos.keytab",
}
_FIELD_FLAGS = {"--class": "spec.mainClass", "--proxy-user": "spec.proxyUser"}
_FROM_A_FILE = "the file is not read; copy its properties to spec.sparkConf, or name a ConfigMap in spec.sparkConfigMap"
_SKIPPED_FLAGS = {
    "--properties-file": _FROM_A_FILE,
    "--extra-properties-file": _FROM_A_FILE,
    "--queue": "is a YARN queue; for Volcano or YuniKorn, set spec.batchSchedulerOptions.queue",
    "--total-executor-cores": "is for a standalone cluster; set spec.executor.instances",
}
_SKIPPED_SWITCHES = {
    "--verbose": "there is no spark-submit to log",
    "-v": "there is no spark-submit to log",
    "--supervise": "is for a standalone cluster; set spec.restartPolicy",
    "--load-spark-defaults": "the submitter's spark-defaults.conf is not read; name a ConfigMap in spec.sparkConfigMap",
}
_CONF_FLAGS = ("--conf", "-c")
_NO_JOB = "this command submits no job to a cluster; remove it"
_NO_JOB_FLAGS = ("--kill", "--status", "--help", "-h", "--version", "--remote")
_FLAGS = (*_PROPERTY_FLAGS, *_FIELD_FLAGS, *_SKIPPED_FLAGS, *_SKIPPED_SWITCHES, *_CONF_FLAGS)


@dataclass
class _Command:
    properties: Properties = field(default_factory=dict)
    flags: dict[str, Setting] = field(default_factory=dict)
    main: Setting | None = None
    arguments: list[str] = field(default_factory=list)
    # Some option could not be read, so nothing can be said to be missing.
    is_partial: bool = False


def program_index(words: Sequence[Word]) -> int | None:
    """Where spark-submit stands in a command that runs it, after any `sudo`, `exec` or variables."""
    for index, word in enumerate(words):
        if word.text in _MENTIONS_A_PROGRAM:
            return None
        if _PROGRAM.fullmatch(word.text) and not ASSIGNMENT.match(word.text):
            return index
    return None


def quoted_command(words: Sequence[Word]) -> Word | None:
    """A word that holds a whole spark-submit command for some other shell, as after `ssh` or within `$(...)`."""
    for word in words:
        if word.text in _MENTIONS_A_PROGRAM:
            return None
        # A variable with a known value is met again where it is used.
        if _QUOTED_COMMAND.search(word.text) and (word.unknown or not ASSIGNMENT.match(word.text)):
            return word
    return None


def from_command(words: Sequence[Word], file: str, given: Given, notes: list[Note], names: set[str]) -> Json:
    """`names` are those of the jobs before it in the same script."""
    start = program_index(words) or 0
    at = Origin(file, words[start].line, "spark-submit")
    for word in words[:start]:
        if assignment := ASSIGNMENT.match(word.text):
            reason = "was the submitter's environment; the job's is spec.driver.env"
            notes.append(Note(Origin(file, word.line, assignment[1]), Verdict.NOT_CARRIED, reason))
    command = _parse(deque(words[start + 1 :]), file, notes)
    if command.main is None:
        if not command.is_partial:
            fix = "check that each line but the last ends in a backslash, with no comment or empty line between"
            notes.append(at.error(f"names no jar or script to run; {fix}"))
        command.main, command.is_partial = Setting(NO_MAIN_FILE, at), True

    # A flag beats the same property in --conf, wherever it stands.
    properties = command.properties | {
        key: command.flags[flag] for flag, key in _PROPERTY_FLAGS.items() if flag in command.flags
    }
    if master := properties.pop("spark.master", None):
        notes.append(Note(master.origin, Verdict.NOT_CARRIED, "a job runs in the cluster that it is applied to"))
    if (mode := properties.pop("spark.submit.deployMode", None)) and mode.value != "cluster":
        notes.append(Note(mode.origin, Verdict.NOT_CARRIED, "the driver always runs in its own pod"))

    target = new_manifest(APPLICATION, at, notes)
    named = properties.pop("spark.app.name", None)
    name = _object_name(named.value if named else _implied_name(command, command.main), names)
    target.put("metadata.name", name)
    if named and named.value != name:
        notes.append(Note(named.origin, Verdict.CHECK, f"is now {name}, since it also names the job's objects"))
    if not command.is_partial:
        target.trace(("spec", "mainClass"), replace(at, key="--class"))
    for flag, key in _FIELD_FLAGS.items():
        if setting := command.flags.get(flag):
            target.put(key, setting.value, setting.origin)
    target.put("spec.arguments", command.arguments or None)
    main = None if command.main.value == NO_MAIN_FILE else command.main
    return finish_job(target, main, properties, given, words[start].text)


def _parse(words: deque[Word], file: str, notes: list[Note]) -> _Command:
    command = _Command()
    while words:
        word = words.popleft()
        if word.text.startswith("-"):
            _option(command, word, words, Origin(file, word.line, word.text.partition("=")[0][:60]), notes)
        elif fault := _stray(word, words):
            notes += [Origin(file, word.line, "an option").error(each) for each in fault]
            command.is_partial = True
            if word.text.startswith(_TYPOGRAPHIC):
                _drop_value(word, words, file, notes)
        else:
            origin = Origin(file, word.line, "the main file")
            command.main = Setting(_literal(word, word.text, origin, notes), origin)
            command.is_partial |= bool(word.unknown)
            break
    command.arguments = [_known(each, each.text, Origin(file, each.line, "an argument"), notes) for each in words]
    return command


def _stray(word: Word, rest: deque[Word]) -> list[str]:
    """What is wrong with a word that stands among the options, and is neither one of them nor the main file."""
    if word.text.startswith(_TYPOGRAPHIC):
        return [_retype(word.text)]
    if word.text[:1].isspace():
        return ["a backslash is followed by more text; it must be the last character of its line"]
    if word.text in ("...", "\u2026", "[options]"):
        return [f"{word.text} is a placeholder; write the options in its place, or remove it"]
    if word.unknown and word.text.startswith(("$", "`")) and rest and rest[0].text.partition("=")[0] in _FLAGS:
        return word.unknown
    return []


def _option(command: _Command, word: Word, rest: deque[Word], origin: Origin, notes: list[Note]) -> None:
    flag, equals, text = word.text.partition("=")
    if flag in _SKIPPED_SWITCHES:
        notes.append(Note(origin, Verdict.NOT_CARRIED, _SKIPPED_SWITCHES[flag]))
        return
    if flag not in _FLAGS:
        hint = suggest(flag, _FLAGS) or "; remove it, or put it after the main file if it is the job's own"
        reason = _NO_JOB if flag in _NO_JOB_FLAGS else f"is not an option of spark-submit{hint}"
        notes += [origin.error(each) for each in (word.unknown if "$" in flag else []) or [reason]]
        command.is_partial = True
        _drop_value(word, rest, origin.file, notes)
        return
    if not equals and (not rest or rest[0].text in _FLAGS):
        notes.append(origin.error("needs a value; add it"))
        command.is_partial = True
        return
    value = word if equals else rest.popleft()
    text = text if equals else value.text
    if flag in _SKIPPED_FLAGS:
        notes.append(Note(origin, Verdict.NOT_CARRIED, _SKIPPED_FLAGS[flag]))
    elif flag in _CONF_FLAGS:
        command.properties |= _property(value, text, origin, notes)
    else:
        command.flags[flag] = Setting(text if flag == "--master" else _literal(value, text, origin, notes), origin)


def _drop_value(option: Word, rest: deque[Word], file: str, notes: list[Note]) -> None:
    """Most options take a value, so the next word is likely that, and not the main file."""
    if "=" not in option.text and rest and not rest[0].text.startswith(("-", *_TYPOGRAPHIC)):
        value = rest.popleft()
        _known(value, value.text, Origin(file, value.line, option.text[:60]), notes)


def _property(word: Word, text: str, flag: Origin, notes: list[Note]) -> Properties:
    key, equals, value = text.partition("=")
    if key.startswith(_TYPOGRAPHIC) or (word.unknown and (not equals or re.search("[$`<{]", key))):
        _literal(word, text, flag, notes)
        return {}
    if not equals:
        notes.append(flag.error("must be followed by KEY=VALUE, with no space around the ="))
        return {}
    origin = Origin(flag.file, word.line, f"{flag.key} {key}")
    # These values reach no output, so they may well come from the environment.
    if key == "spark.master" or is_withheld(key):
        return {key: Setting("unused" if word.unknown else value, origin)}
    return {key: Setting(_known(word, value, origin, notes), origin)}


def _known(word: Word, text: str, origin: Origin, notes: list[Note]) -> str:
    notes += map(origin.error, word.unknown)
    if not word.unknown and (placeholder := _QUOTED_PLACEHOLDER.search(text)):
        message = f"{placeholder[0]} looks like a placeholder, and reaches the job as it is"
        notes.append(Note(origin, Verdict.CHECK, message))
    return text


def _literal(word: Word, text: str, origin: Origin, notes: list[Note]) -> str:
    if text.startswith(_TYPOGRAPHIC):
        notes.append(origin.error(_retype(text)))
    return _known(word, text, origin, notes)


def _retype(text: str) -> str:
    return f"starts with {text[0]}, which an editor put in place of a plain dash or quote; retype it"


def _implied_name(command: _Command, main: Setting) -> str:
    if main_class := command.flags.get("--class"):
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", main_class.value.rpartition(".")[2])
    return posixpath.splitext(posixpath.basename(main.value))[0]


def _object_name(text: str, taken: set[str]) -> str:
    name = base = dashed(text).strip("-")[:63].rstrip("-") or "job"
    number = 1
    while name in taken:
        number += 1
        name = f"{base[:56].rstrip('-')}-{number}"
    taken.add(name)
    return name

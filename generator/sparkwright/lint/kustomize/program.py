"""Runs `kustomize build`."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sparkwright.documents import Document, DocumentError, parse_documents
from sparkwright.errors import InputError
from sparkwright.lint.kustomize.kustomization import GENERATORS, Kustomization, items_of

TIMEOUT_SECONDS = 300
_ORIGIN = "config.kubernetes.io/origin"
_ORIGINS = "originAnnotations"
_WRAPPING = re.compile(r"^Error: |accumulating (resources|components): |accumulation err='|recursed accumulation of ")
_PLUGINS = ("--enable-helm", "external plugins disabled", "unable to load external plugin")
_LONGEST_REASON = 800
# After these words Kustomize quotes a generator's values, which may be a Secret's.
_LITERALS = "literal sources"
_ENV_LINE = re.compile(r"(env source files: \[.*?\]): (?!evalsymlink|security|read |open |must build).*")


class Output(NamedTuple):
    document: Document
    # The real path of the manifest, or of the kustomization with the generator. None for a remote one.
    origin: str | None
    is_generated: bool


def require_buildable(kustomization: Kustomization, *, root_only: bool) -> None:
    """Raises DocumentError. Argo CD builds `root_only`; Flux lets a kustomization load files outside its folder."""
    _run(kustomization, os.path.realpath(kustomization.folder), root_only=root_only)


def build(kustomization: Kustomization) -> list[Output]:
    """Raises DocumentError."""
    folder = os.path.realpath(kustomization.folder)
    own = [entry.data for entry in kustomization.entries("buildMetadata")]
    if _ORIGINS in own or "transformerAnnotations" in own:
        # Those are synced, and a wrapper would change their paths.
        return list(_outputs(kustomization, _run(kustomization, folder), folder, keep_origin=True))
    with TemporaryDirectory(prefix="sparkwright-") as temporary:
        wrapper = os.path.realpath(temporary)
        content = {"resources": [os.path.relpath(folder, wrapper)], "buildMetadata": [*own, _ORIGINS]}
        Path(wrapper, "kustomization.yaml").write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
        try:
            text = _run(kustomization, wrapper)
        except _Refused:
            # Again, for a reason that does not speak of the wrapper.
            text = _run(kustomization, folder)
        return list(_outputs(kustomization, text, wrapper, keep_origin=False))


class _Refused(DocumentError):
    pass


def _program() -> str:
    from sparkwright.sandbox.toolchain import tool  # Only a run that builds pays for loading it.

    return shutil.which("kustomize") or str(tool("kustomize"))


def _run(kustomization: Kustomization, folder: str, *, root_only: bool = False) -> str:
    restrictor = "LoadRestrictionsRootOnly" if root_only else "LoadRestrictionsNone"
    try:
        result = subprocess.run(
            [_program(), "build", f"--load-restrictor={restrictor}", folder],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        reason = f"Kustomize did not build it in {TIMEOUT_SECONDS} s; check its remote bases, or split it"
        raise DocumentError(kustomization.file, None, reason) from None
    except (InputError, OSError) as error:
        raise DocumentError(kustomization.file, None, f"needs `kustomize` on PATH: {error}") from None
    if result.returncode:
        raise _refusal(kustomization, result.stderr)
    return result.stdout


def _refusal(kustomization: Kustomization, stderr: str) -> DocumentError:
    said = " ".join(line.strip() for line in stderr.splitlines() if not line.startswith("# Warning"))
    if any(sign in said for sign in _PLUGINS):
        pipe = f"kustomize build FLAGS {kustomization.folder} | sparkwright lint -"
        reason = f"needs Helm or a plugin, which are not run; leave it out with --exclude, and check it with `{pipe}`"
        return DocumentError(kustomization.file, None, reason)
    if _LITERALS in said:
        return _malformed_literal(kustomization)
    said = _ENV_LINE.sub(r"\1: a line is not KEY=VALUE in UTF-8", said)
    said = _WRAPPING.sub("", said).replace(os.path.realpath(kustomization.folder), kustomization.folder)
    # Kustomize names the cause last.
    reason = said if len(said) <= _LONGEST_REASON else f"...{said[-_LONGEST_REASON:]}"
    named = (entry for key in ("resources", "components") for entry in kustomization.entries(key))
    line = next((entry.line_of() for entry in named if f"from '{entry.data}'" in said), None)
    return _Refused(kustomization.file, line, f"Kustomize cannot build it: {reason}")


def _malformed_literal(root: Kustomization) -> DocumentError:
    generators = (entry for each in root.tree for key in GENERATORS.values() for entry in each.entries(key))
    literals = (literal for generator in generators for literal in items_of(generator, "literals"))
    reason = "Kustomize cannot build it: a generator's literal has no key; write KEY=VALUE"
    if literal := next((each for each in literals if str(each.data).find("=") < 1), None):
        return _Refused(literal.source, literal.line_of(), reason)
    return _Refused(root.file, None, reason)


def _outputs(kustomization: Kustomization, text: str, root: str, *, keep_origin: bool) -> Iterator[Output]:
    try:
        documents = parse_documents(text, kustomization.file, tolerant=True)
    except DocumentError as error:
        raise DocumentError(kustomization.file, None, f"what Kustomize builds {error.reason}") from None
    for document in documents:
        written = document.get(("metadata", "annotations", _ORIGIN))
        origin = _origin(written)
        if written is not None and not keep_origin:
            metadata, places = document.data["metadata"], document.place[1]["metadata"][1]
            del metadata["annotations"][_ORIGIN], places["annotations"][1][_ORIGIN]
            if not metadata["annotations"]:
                del metadata["annotations"], places["annotations"]
        path = None if "repo" in origin else origin.get("path") or origin.get("configuredIn")
        yield Output(document, path and os.path.realpath(os.path.normpath(Path(root, path))), "configuredIn" in origin)


def _origin(annotation: object) -> dict[str, str]:
    """Where a kustomization keeps no origins, the annotation is the user's, and may hold anything."""
    with suppress(DocumentError, ValueError, AttributeError):
        (document,) = parse_documents(str(annotation), "")
        return {key: str(value) for key, value in document.data.items()}
    return {}

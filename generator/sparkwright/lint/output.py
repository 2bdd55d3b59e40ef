"""A report as text, JSON or GitHub annotations."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict

from sparkwright.lint.findings import Finding, Report
from sparkwright.text import counted, escaped


def as_text(report: Report) -> str:
    return "".join(f"{describe(finding)}\n" for finding in report.findings)


def describe(finding: Finding) -> str:
    return escaped(f"{finding.file}:{finding.line}: {finding.severity}: {finding.text} [{finding.rule}]")


def as_json(report: Report) -> str:
    document = {
        "findings": [asdict(finding) for finding in report.findings],
        "errors": report.count("error"),
        "warnings": report.count("warning"),
        "manifests": report.manifests,
        "valuesFiles": report.values_files,
        "passedOver": report.passed_over,
        "skipped": report.skipped,
        "notes": sorted(report.notes),
    }
    return json.dumps(document, indent=2) + "\n"


def as_github(report: Report) -> str:
    lines = []
    for finding in report.findings:
        file = _for_github(finding.file).replace(":", "%3A").replace(",", "%2C")
        properties = f"file={file},line={finding.line},title=sparkwright {finding.rule}"
        lines.append(f"::{finding.severity} {properties}::{_for_github(finding.text)}\n")
    return "".join(lines)


FORMATS: dict[str, Callable[[Report], str]] = {"text": as_text, "json": as_json, "github": as_github}


def summary(report: Report) -> str:
    checked = f"{counted(report.manifests, 'manifest')} and {counted(report.values_files, 'values file')}"
    found = f"{counted(report.count('error'), 'error')}, {counted(report.count('warning'), 'warning')}"
    lines = [f"Checked {checked}: {found}."]
    if report.passed_over:
        lines.append(f"Passed over {counted(report.passed_over, 'other document')}.")
    for what, count in Counter(report.skipped.values()).items():
        lines.append(f"Skipped {counted(count, 'file')} of {what}.")
    return "\n".join([*lines, *sorted(report.notes)])


def _for_github(text: str) -> str:
    return escaped(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

"""Autograded notebooks as 1.0.0 and 1.1.0 wrote them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.hints import known_mistake
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.checks.result import (
    CHECK_MIME,
    TROUBLE_MIME,
    CheckResult,
    Output,
    trouble_output,
)

OLD_MIME = "application/vnd.m269.check.v1+json"
RENAMED = {
    "function": "name",
    "behaviour": "fingerprint",
    "hold": "review",
}


def upgrade_results(marked: Notebook) -> bool:
    """Convert each check's result in a notebook, and tell whether there were any to convert."""
    outputs = [output for cell in marked["cells"] for output in cell.get("outputs", [])]
    forms = [output["data"] for output in outputs if OLD_MIME in output.get("data", {})]
    faulty = {each[OLD_MIME]["function"] for each in forms if not _is_right(each[OLD_MIME])}
    for each in forms:
        each[CHECK_MIME] = msgspec.to_builtins(_result(each.pop(OLD_MIME), faulty))
    return bool(forms)


def _is_right(old: dict[str, Any]) -> bool:
    """Tell whether a stored result earned every requirement with marks."""
    return all(verdict["earned"] for verdict in old["verdicts"] if verdict["marks"])


def _result(old: dict[str, Any], faulty: set[str]) -> CheckResult:
    """Convert one result. 1.0.0 listed every function that it calls, and not only the `faulty`."""
    data = {RENAMED.get(key, key): value for key, value in old.items()}
    data["requirements"] = [v | {"failure": _failure(v["failure"])} for v in old["verdicts"]]
    data["faulty_helpers"] = [name for name in old["calls"] if name in faulty]
    data["not_run"] = old["not_run"] or None
    data["fix"] = _fix(old.get("mend"))
    return replace(msgspec.convert(data, CheckResult), findings=[*_findings(old)])


def _findings(old: dict[str, Any]) -> Iterator[Finding]:
    """Yield a stored result's sentences as findings. Its causes had no kinds, but were in order."""
    for text in old.get("causes", []):
        yield Finding(Kind.CELL_STOPPED, text)
    mistakes = [[old["mistake"], old["hint"]], *old.get("others", [])] if old.get("mistake") else []
    for name, hint in mistakes:
        yield replace(known_mistake(old["function"], name, "", code=[]), hint=hint)
    if shared := old.get("common"):
        _, is_trait, trait = shared.rstrip(".").partition("it fails only when ")
        yield (
            Finding(Kind.TRAIT, shared, is_trait + trait)
            if is_trait
            else Finding(Kind.COUNT, shared)
        )


def _fix(old: dict[str, Any] | None) -> dict[str, Any] | None:
    """Convert a fix. Its lines could include those of other fixes, as `choices`."""
    if not old:
        return None
    choices, methods = old.get("choices") or [old["lines"]], old.get("methods", [])
    return old | {"lines": choices[0], "within": methods if len(choices) == 1 else []}


def _failure(old: dict[str, Any] | None) -> dict[str, Any] | None:
    """Convert a failure. 1.0.0 kept no separate texts for findings.csv."""
    if not old:
        return None
    reprs = old.get("reprs") or [old["actual"], old["expected"]]
    return old | {"keys_typed": old.get("parted", 0), "reprs": reprs}


def explain_syntax_errors(cell: Cell) -> None:
    """Add the output that pages read, to a cell that 1.0.0 left with only a syntax error."""
    outputs: list[Output] = cell.get("outputs", [])
    if any(TROUBLE_MIME in output.get("data", {}) for output in outputs):
        return
    for error in [output for output in outputs if output.get("output_type") == "error"]:
        text = re.sub(r"\(\S+, (line \d+)\)$", r"(\1)", str(error.get("evalue")))[:300]
        outputs.append(
            trouble_output(f"{error.get('ename')}: {text}. Nothing in this cell was run.")
        )

"""A check's result, and how an autograded notebook's outputs store it."""

import html
import re
from dataclasses import asdict, dataclass
from enum import Enum
from typing import Any

CHECK_MIME = "application/vnd.m269.check.v1+json"
TROUBLE_MIME = "application/vnd.m269.trouble.v1+json"

Output = dict[str, Any]


class NotRun(Enum):
    """Why no case has a verdict. Notebooks store the values, so never reword one."""

    NOT_ATTEMPTED = "is not attempted yet"
    NOT_DEFINED = "is not defined as a function when the notebook is run from the top"
    NO_RESULT = "could not be checked, because its check gave no result"
    FROZE = "ran for too long, and Python had to be ended"
    OUT_OF_MEMORY = "used up all of its memory"
    CRASHED = "crashed Python"
    ENDED = "ended Python"


@dataclass(frozen=True)
class Failure:
    """The first case of a requirement that failed."""

    code: str
    keys: list[str]
    expected: str
    actual: str
    note: str  # a near miss, or what stopped the call
    parted: int = 0  # in a dialogue, `expected` and `actual` are transcripts up to this key


@dataclass(frozen=True)
class Verdict:
    """How one requirement went. It can have no failure and still not be earned."""

    name: str
    marks: float
    earned: bool
    failure: Failure | None = None


@dataclass(frozen=True)
class CheckResult:
    """How one function did."""

    function: str  # its name
    score: float  # the marks that it earned
    verdicts: list[Verdict]  # one for each requirement
    calls: list[str]  # the notebook's other functions that it can reach
    not_run: NotRun | None = None  # why no case has a verdict of its own, if none has
    behaviour: str = ""  # a fingerprint that functions share if they fail alike
    mistake: str = ""  # the known mistake with that fingerprint, if any
    hint: str = ""  # what to tell a student who made it

    @property
    def right(self) -> bool:
        """Whether every requirement with marks is earned."""
        return all(each.earned for each in self.verdicts if each.marks)


def display(data: dict[str, Any]) -> Output:
    """Return the output that shows these forms of one thing."""
    return {"output_type": "display_data", "data": data, "metadata": {}}


def stored(result: CheckResult) -> dict[str, Any]:
    """Return the forms of a result: data for our pages, and text for a marker in Formgrader."""
    total, why = sum(each.marks for each in result.verdicts), result.not_run
    lines = [f"{result.function}: {result.score:g} of {total:g}"]
    if result.mistake:
        lines.append(f"Behaves like a known mistake: {result.mistake}.")
    if why:
        lines.append(f"{result.function} {why.value}.")
    else:
        marked = (each for each in result.verdicts if each.marks)
        lines += [f"{'✓' if v.earned else '✗'} {v.name} ({v.marks:.3g})" for v in marked]
    text = "\n".join(lines)
    data = asdict(result) | {"not_run": why.value if why else ""}
    return {CHECK_MIME: data, "text/plain": text, "text/html": f"<pre>{html.escape(text)}</pre>"}


def result_in(outputs: list[Output]) -> CheckResult | None:
    """Return the result among a check cell's outputs."""
    try:
        [data] = [o["data"][CHECK_MIME] for o in outputs if CHECK_MIME in o.get("data", {})]
        verdicts = [
            Verdict(**v | {"failure": v["failure"] and Failure(**v["failure"])})
            for v in data["verdicts"]
        ]
        why = NotRun(data["not_run"]) if data["not_run"] else None
        return CheckResult(**data | {"verdicts": verdicts, "not_run": why})
    except (KeyError, TypeError, ValueError):
        return None


def troubles_in(outputs: list[Output]) -> list[str]:
    """Return what went wrong while a cell's own statements ran."""
    found = []
    for output in outputs:
        if output.get("output_type") == "error":  # as 1.0.0 stored a syntax error
            text = re.sub(r"\(\S+, (line \d+)\)$", r"(\1)", str(output.get("evalue")))
            found.append(f"{output.get('ename')}: {text[:300]}. Nothing in this cell was run.")
        elif TROUBLE_MIME in output.get("data", {}):
            text = "".join(output["data"].get("text/plain", ""))
            found.append(text[:1].upper() + text[1:600])
    return found

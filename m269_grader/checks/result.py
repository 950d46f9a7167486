"""A check's result, and how an autograded notebook's outputs store it."""

import html
import re
from dataclasses import dataclass, field
from difflib import unified_diff
from enum import Enum
from typing import Any

CHECK_MIME = "application/vnd.m269.check.v1+json"
TROUBLE_MIME = "application/vnd.m269.trouble.v1+json"

Output = dict[str, Any]


class NotRun(Enum):
    """Why no case has a verdict. Notebooks store the values, so never reword one."""

    NOT_ATTEMPTED = "is not attempted yet"
    NOT_DEFINED = "is not defined as a function when the notebook is run from the top"
    MISSING = "is in a notebook that wasn't handed in"
    NO_RESULT = "could not be checked, because its check gave no result"
    FROZE = "ran for too long, and Python had to be ended"
    OUT_OF_MEMORY = "used up all of its memory"
    CRASHED = "crashed Python"
    ENDED = "ended Python"


@dataclass(frozen=True)
class Failure:
    """A case that failed. With no `code`, there is none that the student could see fail."""

    code: str
    keys: list[str]
    expected: str
    actual: str
    note: str  # a near miss, or what stopped the call
    parted: int = 0  # in a dialogue, `expected` and `actual` are transcripts up to this key
    reprs: list[str] = field(default_factory=list)  # how the actual and expected values start
    cause: str = ""  # what the requirement's author says of it
    steps: list[Any] = field(default_factory=list)  # each a line's number, its code, its changes
    is_one_of_several: bool = False  # whether other results are as right as `expected`
    plot: list[list[int]] = field(default_factory=list)  # each an n, its steps, and those allowed


UNSHOWN = Failure("", [], "", "", "")


@dataclass(frozen=True)
class Fix:
    """A confirmed change to one definition. The student is shown only its place."""

    cell: str  # the id
    lines: list[int]  # in that cell, from 1
    before: str
    after: str
    is_slip: bool  # whether it is one small edit
    is_draft: bool = False  # whether `after` is an earlier definition of theirs
    choices: list[list[int]] = field(default_factory=list)  # parts of `lines`, if each would do
    methods: list[str] = field(default_factory=list)  # those that hold the lines, in a class

    @property
    def diff(self) -> list[str]:
        """The lines that go and come, each after its sign, with a line of context."""
        lines = unified_diff(self.before.split("\n"), self.after.split("\n"), n=1, lineterm="")
        return ["…" if line[0] == "@" else line for line in [*lines][3:]]


@dataclass(frozen=True)
class Hold:
    """Why a person must give the marks."""

    needs: str  # what the grader lacks
    why: str  # the student reads this
    advice: str = ""  # what to change. It may quote a hidden test, so it is for the staff alone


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
    calls: list[str]  # the faulty functions that it depends on. 1.0.0 listed right ones too
    not_run: NotRun | None = None  # why no case has a verdict of its own, if none has
    behaviour: str = ""  # a fingerprint that functions share if they fail alike
    mistake: str = ""  # the known mistake that the evidence singles out, if any
    hint: str = ""  # what to tell a student who made it
    others: list[list[str]] = field(default_factory=list)  # more names, each with its hint
    followed: list[str] = field(default_factory=list)  # it was marked with right ones for these
    causes: list[str] = field(default_factory=list)
    common: str = ""  # what the failing cases share
    fix: Fix | None = None
    credit: float = 0  # the part of `score` that is given back for a slip
    hold: Hold | None = None
    breach: str = ""  # how it breaks a rule about the method, and so earns nothing

    @property
    def mistakes(self) -> list[list[str]]:
        """The name and the hint of each known mistake."""
        return [[self.mistake, self.hint], *self.others] if self.mistake else []

    @property
    def right(self) -> bool:
        """Whether every requirement with marks is earned."""
        return all(each.earned for each in self.verdicts if each.marks)


def smallest(verdicts: list[Verdict]) -> Verdict | None:
    """Return the failed requirement with the shortest call to show, near enough.

    A later one, such as "from any iterable", often fails only for an earlier one's reason.
    """
    shown = [(v, f) for v in verdicts if v.marks and (f := v.failure) and f.code]
    sizes = [len(failure.code) + 5 * len(failure.keys) for _, failure in shown]
    return next((v for (v, _), size in zip(shown, sizes) if size <= 1.6 * min(sizes)), None)


def display(data: dict[str, Any]) -> Output:
    """Return the output that shows these forms of one thing."""
    return {"output_type": "display_data", "data": data, "metadata": {}}


def trouble(text: str) -> Output:
    """Return the output that tells a student what went wrong in their cell."""
    return display({"text/plain": text, TROUBLE_MIME: {"text": text}})


def stored(result: CheckResult) -> dict[str, Any]:
    """Return the forms of a result: data for our pages, and text for a marker in Formgrader."""
    total, why = sum(each.marks for each in result.verdicts), result.not_run
    lines = [f"{result.function}: {result.score:g} of {total:g}"]
    if result.hold:
        lines = [f"{result.function}: yours to mark, out of {total:g}: {result.hold.why}."]
        lines += filter(None, [result.hold.advice])
    lines += [f"Behaves like a known mistake: {name}." for name, _ in result.mistakes]
    if result.followed:
        lines.append(f"Marked with a right {' and '.join(result.followed)}.")
    lines += [result.breach.replace("`", "")] * bool(result.breach)
    if why:
        lines.append(f"{result.function} {why.value}.")
    else:
        marked = (each for each in result.verdicts if each.marks)
        lines += [f"{'✓' if v.earned else '✗'} {v.name} ({v.marks:.3g})" for v in marked]
    if result.fix:
        credit = f" ({result.credit:g} given back for it)" if result.credit else ""
        lines += [f"This change makes it right{credit}:", *result.fix.diff]
    text = "\n".join(lines)
    verdicts = [vars(v) | {"failure": v.failure and vars(v.failure)} for v in result.verdicts]
    parts = {"fix": result.fix and vars(result.fix), "hold": result.hold and vars(result.hold)}
    data = vars(result) | parts | {"verdicts": verdicts, "not_run": why.value if why else ""}
    return {CHECK_MIME: data, "text/plain": text, "text/html": f"<pre>{html.escape(text)}</pre>"}


def result_in(outputs: list[Output]) -> CheckResult | None:
    """Return the result among a check cell's outputs."""
    try:
        [data] = [o["data"][CHECK_MIME] for o in outputs if CHECK_MIME in o.get("data", {})]
        data.setdefault("fix", data.pop("mend", None))
        verdicts = [
            Verdict(**v | {"failure": v["failure"] and Failure(**v["failure"])})
            for v in data["verdicts"]
        ]
        why = NotRun(data["not_run"]) if data["not_run"] else None
        parts = {k: kind(**data[k]) for k, kind in [("fix", Fix), ("hold", Hold)] if data.get(k)}
        return CheckResult(**data | parts | {"verdicts": verdicts, "not_run": why})
    except (KeyError, TypeError, ValueError):
        return None


def troubles_in(outputs: list[Output]) -> list[str]:
    """Return what went wrong while a cell's own statements ran."""
    found, is_told = [], any(TROUBLE_MIME in each.get("data", {}) for each in outputs)
    for output in outputs:
        if output.get("output_type") == "error" and not is_told:  # as 1.0.0 stored a syntax error
            text = re.sub(r"\(\S+, (line \d+)\)$", r"(\1)", str(output.get("evalue")))
            found.append(f"{output.get('ename')}: {text[:300]}. Nothing in this cell was run.")
        elif TROUBLE_MIME in output.get("data", {}):
            text = "".join(output["data"].get("text/plain", ""))
            found.append(text[:1].upper() + text[1:600])
    return found

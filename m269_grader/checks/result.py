"""A check's result, and how an autograded notebook's outputs store it."""

import html
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from enum import Enum
from typing import Any

import msgspec

from m269_coach.findings.finding import Finding
from m269_grader.checks.check import PASSES
from m269_util import call_size, simplest

CHECK_MIME = "application/vnd.m269.check.v2+json"
TROUBLE_MIME = "application/vnd.m269.trouble.v1+json"
WIDTH = 400  # of a value on the feedback page

Output = dict[str, Any]  # of a notebook's cell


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
    """A case that failed, as a page shows it.

    Attributes:
        code: What to paste into the notebook. Empty if the student couldn't see it fail.
        keys: What to type at its prompts.
        expected: The right result, or in a dialogue the right screen.
        actual: The student's.
        note: What stopped the call, or how its result nearly agrees.
        keys_typed: In a dialogue, how many keys it takes to reach those screens.
        reprs: How the actual and the expected value start, for findings.csv.
        cause: What the requirement's author says of it.
        steps: The call, step by step: each a line's number, its code, and what it changed.
        is_one_of_several: Whether other results are as right as `expected`.
        plot: For slow code, each n with its steps and those allowed.
        is_new: Whether `code` is a new input, so that `expected` is only the model answer's.
        needs_earlier_calls: Whether `code` may give another result by itself.
        opening: What to say before the code.
        printed: What a visible test printed.
    """

    code: str = ""
    keys: list[str] = field(default_factory=list)
    expected: str = ""
    actual: str = ""
    note: str = ""
    keys_typed: int = 0
    reprs: tuple[str, str] = ("", "")
    cause: str = ""
    steps: list[tuple[int, str, list[str]]] = field(default_factory=list)
    is_one_of_several: bool = False
    plot: list[list[int]] = field(default_factory=list)
    is_new: bool = False
    needs_earlier_calls: bool = False
    opening: str = ""
    printed: str = ""


@dataclass(frozen=True)
class Fix:
    """A confirmed change to one definition. The student is shown only its place.

    If it isn't whole, it is a first step: it puts some case right, and breaks none.
    """

    cell: str  # the id
    lines: list[int]  # in that cell, from 1
    before: str
    after: str
    is_slip: bool  # whether it is one small edit
    is_draft: bool = False  # whether `after` is an earlier definition of theirs
    within: list[str] = field(default_factory=list)  # the methods or the helper with those lines
    is_whole: bool = True  # whether it passes every case
    call: str = ""  # the shown call, if it puts that right
    passes_its_cell: bool = False  # whether a first step is enough for one test cell
    is_call_exact: bool = False  # whether that then gives the very result shown as expected

    def as_first_step(self) -> "Fix":
        """Return the same change, as one that leaves some cases failing."""
        return replace(self, is_whole=False, is_slip=False)

    @property
    def diff(self) -> list[str]:
        """The lines that go and come, each after its sign, with a line of context."""
        lines = unified_diff(self.before.split("\n"), self.after.split("\n"), n=1, lineterm="")
        return ["…" if line[0] == "@" else line for line in [*lines][3:]]


@dataclass(frozen=True)
class ManualReview:
    """Why a person, and not the grader, must give a check's marks."""

    needs: str  # what the grader lacks
    why: str  # the student reads this
    advice: str = ""  # what to change. It may quote a hidden test, so it is for the staff alone


@dataclass(frozen=True)
class RequirementResult:
    """How one requirement went. It can have no failure and still not be earned."""

    name: str
    marks: float
    earned: bool = False
    failure: Failure | None = None


@dataclass(frozen=True)
class CheckResult:
    """How a student's code did on one check.

    >>> empty = RequirementResult("an empty list", 1, failure=Failure("total([])"))
    >>> result = CheckResult("total", 2, [RequirementResult("a list", 2, earned=True), empty])
    >>> print(result.as_text())
    total: 2 of 3
    ✓ a list (2)
    ✗ an empty list (1)

    Attributes:
        name: The check's.
        score: The marks that it earned.
        requirements: How each went.
        not_run: Why no case has a verdict, if none has.
        fingerprint: Answers that fail alike have the same one.
        breach: How it breaks a rule about the method, and so earns nothing.
        review: Why a person must give the marks, if one must.
        faulty_helpers: The other tasks that it calls, and that aren't right.
        followed: The helpers in whose place right ones were used, to mark it.
        credit: The part of `score` that is given back for a slip.
        findings: What experiments have shown about its failure, in order.
        fix: A small change that passes its tests, or is a first step.
        is_explained: False if it has its marks, and the experiments are still to be made.
        subjects: For a test cell, the answers that it is there to test.
        waits_for: For a test cell, the other answers to put right first.
        would_pass: Whether it has been seen to pass with right ones in place of those.
        fixed_given: The answers in whose place right ones were used, to confirm the `fix`.
        differs: For work with full marks, a new input on which it isn't as the model answer is.
    """

    name: str
    score: float
    requirements: list[RequirementResult]
    not_run: NotRun | None = None
    fingerprint: str = ""
    breach: str = ""
    review: ManualReview | None = None
    faulty_helpers: list[str] = field(default_factory=list)
    followed: list[str] = field(default_factory=list)
    credit: float = 0
    findings: list[Finding] = field(default_factory=list)
    fix: Fix | None = None
    is_explained: bool = True
    subjects: list[str] = field(default_factory=list)
    waits_for: list[str] = field(default_factory=list)
    would_pass: bool = False
    fixed_given: list[str] = field(default_factory=list)
    differs: Failure | None = None

    @property
    def is_test_cell(self) -> bool:
        """Whether the check is an ordinary cell of nbgrader's tests."""
        return any(each.name == PASSES for each in self.requirements)

    @property
    def right(self) -> bool:
        """Whether every requirement with marks is earned."""
        return all(result.earned for result in self.requirements if result.marks)

    @property
    def out_of(self) -> float:
        """What the check is worth."""
        return sum(result.marks for result in self.requirements)

    def as_text(self) -> str:
        """Return the summary that a marker reads in Formgrader."""
        lines = [f"{self.name}: {self.score:g} of {self.out_of:g}"]
        if self.review:
            why = f"{self.name}: yours to mark, out of {self.out_of:g}: {self.review.why}."
            lines = [why, self.review.advice]
        lines += [finding.text.replace("`", "") for finding in self.findings[:1]]
        if self.followed:
            lines.append(f"Marked with a right {' and '.join(self.followed)}.")
        lines.append(self.breach.replace("`", ""))
        if self.not_run:
            lines.append(f"{self.name} {self.not_run.value}.")
        elif not self.is_test_cell:
            marked = (result for result in self.requirements if result.marks)
            lines += [f"{'✓' if r.earned else '✗'} {r.name} ({r.marks:.3g})" for r in marked]
        if self.fix:
            credit = f" ({self.credit:g} given back for it)" if self.credit else ""
            does = "passes its tests" if self.fix.is_whole else "is a first step"
            lines += [f"This change {does}{credit}:", *self.fix.diff]
        return "\n".join(filter(None, lines))


def simplest_failed(results: list[RequirementResult]) -> RequirementResult | None:
    """Return the failed requirement whose call is the one to show first, if any has a call."""
    shown = [(r, r.failure) for r in results if r.marks and r.failure and r.failure.code]
    sizes = [call_size(failure.code, failure.keys) for _, failure in shown]
    return shown[simplest(sizes)][0] if shown else None


def display(data: dict[str, Any]) -> Output:
    """Return the output that shows these forms of one thing, which are keyed by MIME type."""
    return {"output_type": "display_data", "data": data, "metadata": {}}


def result_output(result: CheckResult) -> Output:
    """Return the output that stores a result: data for our pages, and text for Formgrader."""
    text = result.as_text()
    forms = {"text/plain": text, "text/html": f"<pre>{html.escape(text)}</pre>"}
    return display({CHECK_MIME: msgspec.to_builtins(result), **forms})


def result_in(outputs: list[Output]) -> CheckResult | None:
    """Return the result among a check cell's outputs, if there is just one."""
    try:
        [data] = [o["data"][CHECK_MIME] for o in outputs if CHECK_MIME in o.get("data", {})]
        return msgspec.convert(data, CheckResult)
    except (ValueError, msgspec.ValidationError):
        return None


def trouble_output(text: str) -> Output:
    """Return the output that tells a student what went wrong in their cell."""
    return display({"text/plain": text, TROUBLE_MIME: {"text": text}})


def troubles_in(outputs: list[Output]) -> list[str]:
    """Return what went wrong while a cell's own statements ran."""
    forms = [output["data"] for output in outputs if TROUBLE_MIME in output.get("data", {})]
    return [capitalised("".join(each.get("text/plain", ""))[:600]) for each in forms]


def capitalised(text: str) -> str:
    """Return a text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]

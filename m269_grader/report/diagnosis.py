"""What to tell a student about each check, and what they should fix first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from m269_coach.findings.finding import Finding, Kind, in_order
from m269_coach.findings.places import listed, where_to_change, where_to_change_for_tests
from m269_grader.analysis.names import defined_by_text
from m269_grader.checks.result import (
    CheckResult,
    Failure,
    Fix,
    NotRun,
    RequirementResult,
    simplest_failed,
)
from m269_grader.report import changes
from m269_grader.report.results import Mark, Result

NO_CAUSE = "no single cause was found"


class Diagnosis(NamedTuple):
    """What to say about one of a student's checks, given how their other checks went."""

    mark: Mark
    check: CheckResult
    waits_for: list[str]  # the faulty functions that it calls. If any, it is blamed for nothing
    findings: list[Finding]  # in order
    marked: Finding | None = None  # the one whose lines are marked in the student's code
    marked_cell: str = ""  # the text of that code
    repeats: Mark | None = None  # an earlier test cell for which the same lines are marked

    @property
    def mistakes(self) -> list[str]:
        """The names of the known mistakes in the code."""
        return [each.topic for each in self.findings if each.kind is Kind.KNOWN_MISTAKE]

    @property
    def fix(self) -> Fix | None:
        """The small change that makes the code right, if one was found."""
        return self.check.fix if self.check.fix and self.check.fix.is_whole else None

    @property
    def causes(self) -> list[Finding]:
        """The findings that say what is wrong, and not where. A bare count needs no company."""
        causes = [each for each in self.findings if each.kind is not Kind.PLACE]
        return [each for each in causes if each.kind is not Kind.COUNT] or causes

    @property
    def place(self) -> Finding | None:
        """The finding that says where a small change helps, if there is one."""
        return next((each for each in self.findings if each.kind is Kind.PLACE), None)

    @property
    def topic(self) -> str:
        """The first cause, in a lecturer's words."""
        return next((each.topic for each in self.findings if each.topic), NO_CAUSE)

    @property
    def is_faulty(self) -> bool:
        """Whether the code is known not to meet some requirement."""
        return not (self.check.right or self.check.review)

    @property
    def requirements(self) -> list[RequirementResult]:
        """How it did on each requirement that carries marks."""
        return [] if self.check.review else [r for r in self.check.requirements if r.marks]

    @property
    def failure(self) -> Failure | None:
        """How a test cell fails, even one that is worth nothing."""
        return self.check.requirements[-1].failure if self.check.is_test_cell else None

    @property
    def is_unrun(self) -> bool:
        """Whether a cell above has stopped, so what the test itself says is beside the point."""
        return any(each.kind in (Kind.SYNTAX_ERROR, Kind.CELL_STOPPED) for each in self.findings)

    @property
    def advice(self) -> list[RequirementResult]:
        """The failed requirements that carry no marks, shown as tips if all else is right."""
        requirements = self.check.requirements if self.check.right else []
        return [r for r in requirements if r.failure and r.failure.code and not r.marks]

    @property
    def first(self) -> RequirementResult | None:
        """The failed requirement whose call the findings speak of, or else the simplest."""
        calls = {each.evidence for each in self.findings if each.evidence}
        spoken_of = [r for r in self.requirements if r.failure and r.failure.code in calls]
        return simplest_failed(spoken_of or self.check.requirements)

    @property
    def at_stake(self) -> float:
        """The marks that the fault costs, before any are given back for a slip."""
        return self.mark.out_of - self.check.score + self.check.credit


def diagnose(result: Result) -> list[Diagnosis]:
    """Return a diagnosis for each check, in the notebook's order."""
    faulty = {m.title: m.check for m in result.marks if m.check and not m.check.right}
    found = [_diagnosis(result, mark, faulty) for mark in result.marks if not mark.is_written]
    return [_among(found, at) for at in range(len(found))]


def _among(diagnoses: list[Diagnosis], at: int) -> Diagnosis:
    """Add to a test cell's diagnosis which others follow from it, or which one it repeats."""
    own = diagnoses[at]
    if not (own.check.is_test_cell and own.is_faulty) or own.waits_for:
        return own
    for other in diagnoses[:at]:
        if own.marked and other.marked and _place_of(own.marked) == _place_of(other.marked):
            return own._replace(repeats=other.mark)
    later = [each for each in diagnoses[at:] if each.check.would_pass]
    later = [each for each in later if {*each.waits_for} <= {*own.check.subjects}]
    if not later or any(_is_about_the_same(own, other) for other in diagnoses[:at]):
        return own
    names = sorted({name for each in later for name in each.waits_for})
    titles = listed([f"“{each.mark.title}”" for each in later])
    text = f"With a right {_names(names)}, these tests would pass too: {titles}."
    return own._replace(findings=[*own.findings, Finding(Kind.FURTHER_FAULT, text)])


def _place_of(finding: Finding) -> tuple[str, list[int]]:
    """Return the cell and the lines that a finding marks."""
    return finding.cell, finding.lines


def _is_about_the_same(one: Diagnosis, other: Diagnosis) -> bool:
    """Tell whether another test cell fails for the same answers."""
    return other.is_faulty and other.check.subjects == one.check.subjects


def _diagnosis(result: Result, mark: Mark, faulty: dict[str, CheckResult]) -> Diagnosis:
    """Return what to tell a student about one check, such as a faulty helper to fix first.

    `faulty` has all of the student's checks that failed, by title.
    """
    lost = RequirementResult("", mark.out_of, earned=False)
    check = mark.check or CheckResult(mark.title, 0, [lost], NotRun.NO_RESULT)
    if check.right or check.review:
        return Diagnosis(mark, check, [], [])
    waits_for = [  # two functions that call each other would both wait for ever
        helper
        for helper, theirs in faulty.items()
        if helper in check.faulty_helpers and mark.title not in theirs.faulty_helpers
    ] or check.waits_for
    found = [each for each in check.findings if not (waits_for and each.kind is Kind.KNOWN_MISTAKE)]
    found = in_order([*found, *_from_the_marking(result, mark.title, check, waits_for)])
    marked = to_mark(check)
    cell = "".join(each.source for each in result.cells if marked and each.id == marked.cell)
    return Diagnosis(mark, check, waits_for, found, marked, cell)


def to_mark(check: CheckResult) -> Finding | None:
    """Return a finding with the lines to mark. A first step's are joined by any surely at fault."""
    with_lines = [each for each in check.findings if each.lines]
    if not check.fix:
        return with_lines[0] if with_lines else None
    place = _place(check.fix, check)
    sure = [each for each in with_lines if each.cell == place.cell and each.kind is not Kind.ERROR]
    others = [] if check.fix.is_whole else [line for each in sure for line in each.lines]
    return replace(place, lines=sorted({*place.lines, *others}))


def _from_the_marking(
    result: Result, title: str, check: CheckResult, waits_for: list[str]
) -> Iterator[Finding]:
    """Yield the findings that a check's result holds as facts, such as a broken rule or a fix."""
    are = "isn't" if len(waits_for) == 1 else "aren't"
    if waits_for and check.is_test_cell:
        names = _names(waits_for)
        text = f"These tests use {names}, which {are} right yet. Fix that first."
        if check.would_pass:
            text += f" They pass with a right {names}."
        else:
            text += f" They still fail with a right {names}, so more is wrong."
        yield Finding(Kind.WRONG_HELPER, text)
    elif check.not_run is NotRun.NOT_ATTEMPTED and check.subjects:
        text = (
            f"{_names(check.subjects)} {'are' if check.subjects[1:] else 'is'} not attempted yet."
        )
        yield Finding(Kind.NOT_RUN, text, f"it {check.not_run.value}")
    elif waits_for:
        text = f"`{title}` calls {_names(waits_for)}, which {are} right yet. Fix that first: "
        yield Finding(Kind.WRONG_HELPER, f"{text}there may be nothing wrong here.")
    elif check.not_run and not (check.findings or check.fix):
        troubles = _troubles(result, title) if check.not_run is NotRun.NOT_DEFINED else []
        text = " ".join([f"`{title}` {check.not_run.value}.", *troubles])
        yield Finding(Kind.NOT_RUN, text, f"it {check.not_run.value}")
    if check.breach:
        text = f"{check.breach} So it earns no marks, whatever its results."
        yield Finding(Kind.BROKEN_RULE, text, "it breaks the rule about the method")
    if check.fix:
        yield _place(check.fix, check)


def _troubles(result: Result, name: str) -> list[str]:
    """Return what went wrong in the cells that should define a function."""
    cells = (c for c in result.cells if name == c.grade_id or name in defined_by_text(c.source))
    return [trouble for cell in cells for trouble in cell.troubles]


def _place(fix: Fix, check: CheckResult) -> Finding:
    """Return the finding that says where a fix, or a first step, is."""
    right = check.fixed_given or check.followed
    given = f", given a right {_names(right)}" if right else ""
    if check.is_test_cell:
        passes = "this call" if fix.call else "a failing call"
        passes = "" if fix.is_whole else "these tests" if fix.passes_its_cell else passes
        text = where_to_change_for_tests(
            fix.lines,
            fix.within,
            fix.before,
            fix.after,
            passes=passes,
            given=given,
            is_slight=fix.is_slip,
        )
    elif fix.is_draft:
        text = f"An earlier definition of yours passes every hidden case{given}. The one that "
        text += "starts at the marked line replaces it."
    else:
        text = where_to_change(
            fix.lines,
            fix.within,
            fix.before,
            fix.after,
            is_whole=fix.is_whole,
            call="this call" if fix.is_call_exact else "a failing case",
            given=given,
        )
    topic = changes.in_words(fix) if fix.is_whole else ""
    return Finding(Kind.PLACE, text, topic, check.name, fix.cell, fix.lines, evidence=fix.call)


def _names(functions: list[str]) -> str:
    """Return some functions' names, each as code."""
    return " and ".join(f"`{name}`" for name in functions)


def first_to_fix(diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """Return the check that a student should work on first, if any failed.

    That is the first whose fault is its own. One that isn't attempted comes after those that are,
    unless another needs it.
    """
    needed = {name for d in diagnoses for name in (*d.waits_for, *d.check.followed)}
    needed.update(name for d in diagnoses for name in d.check.fixed_given)

    def can_wait(diagnosis: Diagnosis) -> bool:
        """Tell whether a function isn't attempted, and nothing else needs it."""
        is_blank = diagnosis.check.not_run is NotRun.NOT_ATTEMPTED and not diagnosis.fix
        return is_blank and needed.isdisjoint([diagnosis.mark.title, *diagnosis.check.subjects])

    faulty = [d for d in diagnoses if d.is_faulty and not d.waits_for]
    return min((d for d in faulty if not _is_raised_to_full(d.mark)), key=can_wait, default=None)


def _is_raised_to_full(mark: Mark) -> bool:
    """Tell whether a marker has given full marks where the grader didn't."""
    return mark.score == mark.out_of and mark.automatic != mark.out_of

"""What to tell a student about each check, and what they should fix first."""

from typing import NamedTuple

from m269_grader.analysis.names import defined_by_text
from m269_grader.checks.result import (
    CheckResult,
    Fix,
    NamedMistake,
    NotRun,
    RequirementResult,
    simplest_failed,
)
from m269_grader.report.results import Mark, Result


class Diagnosis(NamedTuple):
    """What to say about one of a student's checks, given how their other checks went."""

    mark: Mark
    check: CheckResult
    waits_for: list[str]  # the faulty functions that it calls. If any, it is blamed for nothing
    troubles: tuple[str, ...] = ()  # what went wrong in its cell, if nothing else explains it
    fixed_cell: str = ""  # the text in which its fix's lines are marked

    @property
    def mistakes(self) -> list[NamedMistake]:
        """The known mistakes in the code, unless a faulty helper may be to blame."""
        return [] if self.waits_for else self.check.mistakes

    @property
    def fix(self) -> Fix | None:
        """The small change that makes the code right, if one was found."""
        return self.check.fix

    @property
    def is_faulty(self) -> bool:
        """Whether the code is known not to meet some requirement."""
        return not (self.check.right or self.check.review)

    @property
    def requirements(self) -> list[RequirementResult]:
        """How it did on each requirement that carries marks."""
        return [] if self.check.review else [r for r in self.check.requirements if r.marks]

    @property
    def advice(self) -> list[RequirementResult]:
        """The failed requirements that carry no marks, shown as tips if all else is right."""
        requirements = self.check.requirements if self.check.right else []
        return [r for r in requirements if r.failure and r.failure.code and not r.marks]

    @property
    def first(self) -> RequirementResult | None:
        """The failed requirement with the shortest input."""
        return simplest_failed(self.check.requirements)

    @property
    def at_stake(self) -> float:
        """The marks that the fault costs, before any are given back for a slip."""
        return self.mark.out_of - self.check.score + self.check.credit


def diagnose(result: Result) -> list[Diagnosis]:
    """Return a diagnosis for each check, in the notebook's order."""
    faulty = {m.title: m.check for m in result.marks if m.check and not m.check.right}
    return [_diagnosis(result, mark, faulty) for mark in result.marks if not mark.is_written]


def _diagnosis(result: Result, mark: Mark, faulty: dict[str, CheckResult]) -> Diagnosis:
    """Return what to tell a student about one check, such as a faulty helper to fix first.

    `faulty` has all of the student's checks that failed, by title.
    """
    lost = RequirementResult("", mark.out_of, earned=False)
    check = mark.check or CheckResult(mark.title, 0, [lost], NotRun.NO_RESULT)
    waits_for = [  # two functions that call each other would both wait for ever
        helper
        for helper, theirs in faulty.items()
        if helper in check.faulty_helpers and mark.title not in theirs.faulty_helpers
    ]
    troubles: list[str] = []
    if check.not_run is NotRun.NOT_DEFINED and not check.causes:
        for cell in result.cells:
            if mark.title == cell.grade_id or mark.title in defined_by_text(cell.source):
                troubles += cell.troubles
    fixed_cell = "".join(c.source for c in result.cells if check.fix and c.id == check.fix.cell)
    return Diagnosis(mark, check, [] if check.right else waits_for, tuple(troubles), fixed_cell)


def first_to_fix(diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """Return the check that a student should work on first, if any failed.

    That is the first whose fault is its own. One that isn't attempted comes after those that are,
    unless another needs it.
    """
    needed = {name for d in diagnoses for name in (*d.waits_for, *d.check.followed)}

    def can_wait(diagnosis: Diagnosis) -> bool:
        """Tell whether a function isn't attempted, and nothing else needs it."""
        is_blank = diagnosis.check.not_run is NotRun.NOT_ATTEMPTED and not diagnosis.fix
        return is_blank and diagnosis.mark.title not in needed

    faulty = [d for d in diagnoses if d.is_faulty and not d.waits_for]
    return min((d for d in faulty if not _is_raised_to_full(d.mark)), key=can_wait, default=None)


def _is_raised_to_full(mark: Mark) -> bool:
    """Tell whether a marker has given full marks where the grader didn't."""
    return mark.score == mark.out_of and mark.automatic != mark.out_of

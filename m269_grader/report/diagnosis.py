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
    """One check, in the light of the student's other work."""

    mark: Mark
    check: CheckResult
    waits_for: list[str]  # the faulty functions that it calls. If any, it is blamed for nothing
    troubles: tuple[str, ...] = ()  # what went wrong in its cell, if nothing else explains it
    fixed_cell: str = ""  # the text in which its fix's lines are marked

    @property
    def mistakes(self) -> list[NamedMistake]:
        """The name and the hint of each known mistake that is its own."""
        return [] if self.waits_for else self.check.mistakes

    @property
    def fix(self) -> Fix | None:
        """The change that makes it right."""
        return self.check.fix

    @property
    def is_faulty(self) -> bool:
        """Whether it is known not to meet some requirement."""
        return not (self.check.right or self.check.review)

    @property
    def requirements(self) -> list[RequirementResult]:
        """The verdicts that carry marks."""
        return [each for each in self.check.requirements if each.marks and not self.check.review]

    @property
    def advice(self) -> list[RequirementResult]:
        """The failures that cost nothing."""
        found = self.check.requirements if self.check.right else []
        return [each for each in found if each.failure and each.failure.code and not each.marks]

    @property
    def first(self) -> RequirementResult | None:
        """The failed requirement with the shortest input."""
        return simplest_failed(self.check.requirements)

    @property
    def at_stake(self) -> float:
        """The marks that its fault costs, before any are given back."""
        return self.mark.out_of - self.check.score + self.check.credit


def diagnose(result: Result) -> list[Diagnosis]:
    """Return a diagnosis for each check, in the notebook's order."""
    faulty = {m.title: m.check for m in result.marks if m.check and not m.check.right}
    diagnoses = []
    for mark in (each for each in result.marks if not each.is_written):
        lost = [RequirementResult("", mark.out_of, earned=False)]
        check = mark.check or CheckResult(mark.title, 0, lost, NotRun.NO_RESULT)
        called = [
            f
            for f in faulty
            if f in check.faulty_helpers and mark.title not in faulty[f].faulty_helpers
        ]
        troubles: tuple[str, ...] = ()
        if check.not_run is NotRun.NOT_DEFINED and not check.causes:
            own = (
                c for c in result.cells if mark.title in {c.grade_id, *defined_by_text(c.source)}
            )
            troubles = tuple(trouble for each in own for trouble in each.troubles)
        text = "".join(c.source for c in result.cells if check.fix and c.id == check.fix.cell)
        diagnoses.append(Diagnosis(mark, check, [] if check.right else called, troubles, text))
    return diagnoses


def first_to_fix(diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """Return the first faulty function that doesn't depend on another, attempted ones first.

    One that a marker has raised to full marks needs no fixing.
    """
    own = [each for each in diagnoses if each.is_faulty and not each.waits_for]
    own = [each for each in own if not each.mark.automatic != each.mark.score == each.mark.out_of]
    needed = {name for each in diagnoses for name in (*each.waits_for, *each.check.followed)}
    blank = [each for each in own if each.check.not_run is NotRun.NOT_ATTEMPTED and not each.fix]
    later = [each for each in blank if each.mark.title not in needed]
    return min(own, key=later.__contains__, default=None)

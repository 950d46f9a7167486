"""What to tell a student about each check, and what they should fix first."""

from typing import NamedTuple

from m269_grader.checks.result import NotRun, Verdict
from m269_grader.course.names import defined_by_text
from m269_grader.report.results import Mark, Result


class Diagnosis(NamedTuple):
    """One check, in the light of the student's other work."""

    mark: Mark  # its marks and result
    waits_for: list[str]  # the faulty functions that it calls. If any, it is blamed for nothing
    not_run: NotRun | None = None  # why it has no verdicts of its own, if it hasn't
    mistake: str = ""  # the known mistake that it behaves like
    hint: str = ""  # what to tell a student who made it
    troubles: tuple[str, ...] = ()  # what went wrong in its cell, if that left it undefined

    @property
    def is_right(self) -> bool:
        """Whether it met every requirement."""
        return bool(self.mark.check and self.mark.check.right)

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdicts that carry marks."""
        return [each for each in self.mark.check.verdicts if each.marks] if self.mark.check else []

    @property
    def advice(self) -> list[Verdict]:
        """The failures that cost nothing."""
        found = self.mark.check.verdicts if self.mark.check and self.is_right else []
        return [each for each in found if each.failure and not each.marks]

    @property
    def first(self) -> Verdict | None:
        """The failed requirement with the shortest input."""
        failed = [(len(f.code) + 5 * len(f.keys), v) for v in self.verdicts if (f := v.failure)]
        return min(failed, key=lambda each: each[0])[1] if failed else None


def diagnose(result: Result) -> list[Diagnosis]:
    """Return a diagnosis for each check, in the notebook's order."""
    faulty = {m.title: m.check for m in result.marks if m.check and not m.check.right}
    diagnoses = []
    for mark in (each for each in result.marks if not each.is_written):
        if not (check := mark.check):
            diagnoses.append(Diagnosis(mark, [], NotRun.NO_RESULT))
            continue
        called = [f for f in faulty if f in check.calls and mark.title not in faulty[f].calls]
        if called and not check.right:
            diagnoses.append(Diagnosis(mark, called))
            continue
        cells = [c for c in result.cells if mark.title in {c.grade_id, *defined_by_text(c.source)}]
        found = tuple(t for c in cells for t in c.troubles if check.not_run is NotRun.NOT_DEFINED)
        diagnoses.append(Diagnosis(mark, [], check.not_run, check.mistake, check.hint, found))
    return diagnoses


def first_to_fix(diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """Return the first faulty function that doesn't depend on another, attempted ones first."""
    own = [each for each in diagnoses if not each.is_right and not each.waits_for]
    needed = {name for each in diagnoses for name in each.waits_for}
    later = [d for d in own if d.not_run is NotRun.NOT_ATTEMPTED and d.mark.title not in needed]
    return min(own, key=later.__contains__, default=None)

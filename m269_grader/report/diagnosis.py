"""What to tell a student about each check, and what they should fix first."""

from dataclasses import dataclass

from m269_grader.checks.result import NotRun, Verdict
from m269_grader.report.results import Mark, Result


@dataclass(frozen=True)
class Diagnosis:
    """One check, in the light of the student's other work.

    Attributes:
        mark: Its marks and result.
        waits_for: The faulty functions that it calls. If any, it is blamed for nothing.
        not_run: Why it has no verdicts of its own, if it hasn't.
        mistake: The known mistake that it behaves like.
        hint: What to tell a student who made it.
        troubles: What went wrong in the function's cell, if that left it undefined.
    """

    mark: Mark
    waits_for: list[str]
    not_run: NotRun | None = None
    mistake: str = ""
    hint: str = ""
    troubles: tuple[str, ...] = ()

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
        failed = [
            (len(f.code) + 5 * len(f.keys), n)
            for n, v in enumerate(self.verdicts)
            if (f := v.failure)
        ]
        return self.verdicts[min(failed)[1]] if failed else None


def diagnose(result: Result) -> list[Diagnosis]:
    """Return a diagnosis for each check, in the notebook's order."""
    faulty = {
        mark.title: mark.check for mark in result.marks if mark.check and not mark.check.right
    }
    diagnoses = []
    for mark in result.marks:
        if mark.is_written:
            continue
        if not (check := mark.check):
            diagnoses.append(Diagnosis(mark, [], NotRun.NO_RESULT))
            continue
        called = [
            name for name in faulty if name in check.calls and mark.title not in faulty[name].calls
        ]
        if called and not check.right:
            diagnoses.append(Diagnosis(mark, called))
            continue
        cells = [cell for cell in result.cells if mark.title in cell.functions | {cell.grade_id}]
        found = [
            each for cell in cells for each in cell.troubles if check.not_run is NotRun.NOT_DEFINED
        ]
        diagnoses.append(
            Diagnosis(mark, [], check.not_run, check.mistake, check.hint, tuple(found))
        )
    return diagnoses


def first_to_fix(diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """Return the first faulty function that doesn't depend on another, attempted ones first."""
    own = [each for each in diagnoses if not each.is_right and not each.waits_for]
    needed = {name for each in diagnoses for name in each.waits_for}
    own.sort(
        key=lambda each: each.not_run is NotRun.NOT_ATTEMPTED and each.mark.title not in needed
    )
    return own[0] if own else None

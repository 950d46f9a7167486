"""The fingerprints of each student's work, as it was last graded."""

from collections.abc import Mapping
from contextlib import suppress

from m269_grader.analysis.notebook import Work
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import state
from m269_grader.gradebook.ledger import Event, Key, Ledger
from m269_grader.gradebook.questions import Question
from m269_grader.gradebook.responses import WHOLE, Fingerprints, fingerprints, is_same

Stamp = list[tuple[int, int]]  # the time and size of each of a student's autograded notebooks


class Graded:
    """Reads them from the autograded notebooks, and again only when those change."""

    def __init__(self, assignment: Assignment, questions: Mapping[str, Question], ledger: Ledger):
        self.assignment, self.questions, self.ledger = assignment, questions, ledger
        self._known: dict[str, tuple[Stamp, Fingerprints]] = {}

    def stamp(self, student: str) -> Stamp:
        """Return something that changes whenever the student's work is graded anew."""
        folder = self.assignment.folder("autograded", student)
        with suppress(OSError):
            found = [(folder / f"{stem}.ipynb").stat() for stem in self.assignment.stems]
            return [(each.st_mtime_ns, each.st_size) for each in found]
        return []

    def of(self, student: str) -> Fingerprints:
        """Return a student's. While nbgrader has removed the notebooks, the ledger has them."""
        stamp = self.stamp(student)
        if self._known.get(student, [None])[0] != stamp:
            work = state.autograded(self.assignment, student)
            self._known[student] = stamp, self.in_work(work) if work else {}
        versions = self.ledger.versions[student]
        return self._known[student][1] or (versions[-1]["works"] if versions else {})

    def in_work(self, work: Work) -> Fingerprints:
        """Return those of some notebooks."""
        return fingerprints(self.assignment, self.questions, work)

    def news(self, student: str, works: Fingerprints) -> list[Event]:
        """Return the event that tells the ledger of this version, unless it is the last there."""
        versions = self.ledger.versions[student]
        is_known = not works or (versions and versions[-1]["works"] == works)
        return [] if is_known else [{"do": "version", "student": student, "works": works}]

    def columns(self, key: Key) -> list[str]:
        """Return the questions that a value is about. Several checks can share one comment."""
        kind, column, _ = key
        if kind != "comment":
            return [column]
        return [name for name, each in self.questions.items() if each.comment == column] or [WHOLE]

    def is_for(self, works: Fingerprints, key: Key, work: str) -> bool:
        """Tell whether a value that was given for `work` is for the version with these `works`."""
        return any(is_same(works[each], work) for each in self.columns(key) if each in works)

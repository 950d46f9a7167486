"""The fingerprints of each student's work, as it was last graded."""

from collections.abc import Mapping
from contextlib import suppress

from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import responses, state
from m269_grader.gradebook.ledger import Event, Key, Ledger
from m269_grader.gradebook.questions import Question
from m269_grader.gradebook.responses import WHOLE, Fingerprints, is_same

Stamp = list[tuple[int, int]]  # the time and size of each of a student's autograded notebooks


class GradedWork:
    """Tells which version of each student's work was last graded, by fingerprints of it.

    A fingerprint is a digest of an answer. Comparing it with the one that a marker saw shows
    whether their mark is outdated. The notebooks are read again only when they change.
    """

    def __init__(self, assignment: Assignment, questions: Mapping[str, Question], ledger: Ledger):
        self.assignment, self.questions, self.ledger = assignment, questions, ledger
        self._cache: dict[str, tuple[Stamp, Fingerprints]] = {}

    def stamp(self, student: str) -> Stamp:
        """Return the times and sizes of a student's autograded notebooks, if all exist.

        These show cheaply whether the work has been graded again since it was last read.
        """
        folder = self.assignment.folder("autograded", student)
        with suppress(OSError):
            stats = [(folder / f"{stem}.ipynb").stat() for stem in self.assignment.stems]
            return [(stat.st_mtime_ns, stat.st_size) for stat in stats]
        return []

    def fingerprints(self, student: str) -> Fingerprints:
        """Return a digest of each answer in a student's last graded work, by question.

        A mark given by hand records the digest that its marker saw, so a changed answer is noticed.
        The result is empty if no work has been graded.
        """
        stamp = self.stamp(student)
        cached_stamp, fingerprints = self._cache.get(student, (None, Fingerprints()))
        if cached_stamp != stamp:
            work = state.autograded(self.assignment, student)
            fingerprints = (
                responses.fingerprints(self.assignment, self.questions, work) if work else {}
            )
            self._cache[student] = stamp, fingerprints
        versions = self.ledger.versions[student]
        if versions and not fingerprints:  # nbgrader removes the notebooks while it regrades
            return Fingerprints(versions[-1]["works"])
        return fingerprints

    def version_events(self, student: str, fingerprints: Fingerprints) -> list[Event]:
        """Return the entry for the marking log that says a student's work has a new version.

        The list is empty if the log's last version already has these digests of the answers.
        """
        versions = self.ledger.versions[student]
        if not fingerprints or (versions and versions[-1]["works"] == fingerprints):
            return []
        return [{"do": "version", "student": student, "works": fingerprints}]

    def with_second_part(self, student: str, column: str, work: str) -> str:
        """Return the full form of `work`, a fingerprint with only its first part, or else "".

        Several versions of an answer may share that part. A marker who recorded only the part saw
        the last version that had no second part, so we take the earliest full form from there on.
        """
        if "." in work:
            return ""
        versions = [version["works"] for version in self.ledger.versions[student]]
        known = [each.get(column, "") for each in [*versions, self.fingerprints(student)]]
        since = max((at for at, each in enumerate(known) if each == work), default=0)
        return next((each for each in known[since:] if each.startswith(f"{work}.")), "")

    def columns(self, key: Key) -> list[str]:
        """Return the questions that a mark, some extra credit or a comment is about.

        Several checks can share one comment. A comment on no question is about the `WHOLE` work.
        """
        if key.kind != "comment":
            return [key.column]
        questions = self.questions.values()
        sharing = [question.column for question in questions if question.comment == key.column]
        return sharing or [WHOLE]

    def is_current(self, key: Key, work: str) -> bool:
        """Tell whether a marker saw the answer as it was last graded, and not another version.

        `key` names their mark or comment, and `work` is the digest of the answer that they saw.
        """
        current = self.fingerprints(key.student)
        columns = [column for column in self.columns(key) if column in current]
        return any(is_same(current[column], work) for column in columns)

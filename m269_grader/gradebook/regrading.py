"""Comparing work with what the student had graded before, to which any marks by hand belong.

A new release, or a changed assignment, may restore the same files into other cells. That is no
change by the student, so each response keeps the fingerprint that it had.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Work
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import responses, state
from m269_grader.gradebook.around import cells_around
from m269_grader.gradebook.questions import Question
from m269_grader.gradebook.responses import KEPT, Fingerprints, is_same

MEMO = "marked.json"  # kept out of `autograded`, which nbgrader empties before it grades


@dataclass(frozen=True)
class Version:
    """Digests of one version of a student's work. Those that aren't known are None, or empty.

    >>> Version("9f", around="").has_same_surroundings(Version("9f", around="c4"))
    False
    """

    answers: str  # of their code and their written answers
    around: str | None = None  # of their cells near written answers
    work: str | None = None  # of the files that were handed in
    documents: str | None = None  # of any documents with those
    from_cells: Fingerprints = field(default_factory=dict)
    kept: Fingerprints = field(default_factory=dict)  # these stand in place of those from cells

    def has_same_surroundings(self, later: "Version") -> bool:
        """Tell whether a later version has the same cells near its answers, and documents."""
        return self.around in (None, later.around) and self.documents in (None, later.documents)


class Regrading:
    """Compares each student's work on one assignment with their last version."""

    def __init__(self, assignment: Assignment, questions: Mapping[str, Question]) -> None:
        self.assignment, self.questions = assignment, questions

    def carry_over(self, student: str, work: Work) -> tuple[Version, bool]:
        """Give each unchanged response in `work` the fingerprint that it had.

        Return the work's version, and whether the student has changed it. If so, any marks by
        hand need another look.
        """
        before, now = self.last(student), self._version_of(work)
        if not before:
            return now, False
        is_regrade = (before.work, before.documents) == (now.work, now.documents)
        for column in before.from_cells.keys() & now.from_cells.keys():
            old, new = before.from_cells[column], now.from_cells[column]
            had = before.kept.get(column, old)
            if (is_regrade or is_same(old, new)) and not is_same(had, new):
                now.kept[column] = had
        if now.kept:
            responses.facts_of(work)[KEPT] = dict(sorted(now.kept.items()))
        # A digest that has come through the migration counts empty cells too.
        has_same_answers = before.answers in (now.answers, _digest(_answers(work)))
        is_unchanged = is_regrade or (has_same_answers and before.has_same_surroundings(now))
        return now, not is_unchanged

    def remember(self, student: str, version: Version) -> None:
        """Record the version that any marks by hand are for, from now on."""
        path = self.assignment.folder("originals", student) / MEMO
        files.write(path, msgspec.json.encode(version))

    def last(self, student: str) -> Version | None:
        """Return the version that we last graded, or else any that nbgrader has."""
        work = state.autograded(self.assignment, student)
        if not (work and all("grader" in each["metadata"].get(KEY, {}) for each in work.values())):
            path = self.assignment.folder("originals", student) / MEMO
            with suppress(OSError, msgspec.DecodeError):
                return msgspec.json.decode(path.read_bytes(), type=Version)
        return self._version_of(work) if work else None

    def _version_of(self, work: Work) -> Version:
        """Return the digests of some restored or autograded notebooks."""
        facts = responses.facts_of(work)
        return Version(
            answers=_digest([*filter(None, _answers(work))]),  # Shift+Enter adds an empty cell
            around=_digest(self._around(work)) if "grader" in facts else None,
            work=facts.get("work"),
            documents=facts.get("documents"),
            from_cells=responses.from_cells(self.assignment, self.questions, work),
            kept=responses.kept(work),
        )

    def _around(self, work: Work) -> list[str]:
        """Return the text of the student's own cells near each of their written answers."""
        texts = []
        for stem, each in work.items():
            own = responses.own_cells(self.assignment, stem, each["cells"])
            for answer in filter(notebook.is_written, each["cells"]):
                near = cells_around([answer], each["cells"])
                texts += [cell["source"].strip() for cell in near if cell in own]
        return texts


def _answers(work: Work) -> list[str]:
    """Return the text of the cells that a student wrote, and that a marker may read."""
    cells = [cell for each in work.values() for cell in each["cells"]]
    has_task = any(notebook.labels(cell).get("task") for cell in cells)  # any cell may answer it
    own = (c for c in cells if has_task or notebook.is_written(c) or notebook.is_code(c))
    return [cell["source"].strip() for cell in own if not notebook.is_locked(cell)]


def _digest(texts: list[str]) -> str:
    """Return one digest of several texts."""
    return files.digest(*(text.encode(errors="replace") for text in texts))

"""Grading what is in `submitted`: repair, mark and record, and never the same work twice."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from m269_grader.course import state
from m269_grader.course.folder import Assignment
from m269_grader.course.notebook import KEY, Notebook
from m269_grader.course.state import Standing
from m269_grader.course.submitted import Submission
from m269_grader.grading.pipeline import mark
from m269_grader.grading.record import Change, Entry, Recorder
from m269_grader.grading.repair import repaired
from m269_grader.grading.runner import Runner

BATCH = 200
BATCH_SECONDS = 2


@dataclass(frozen=True)
class Graded:
    """How many submissions were run, and which earlier marks changed."""

    ran: int
    changes: list[Change]


def grade(
    assignment: Assignment,
    submissions: Sequence[Submission],
    runner: Runner,
    *,
    force: bool = False,
    advance: Callable[[], object] = lambda: None,
) -> Graded:
    """Mark each submission that has changed, and record the marks as they arrive."""
    with assignment.course.gradebook() as gradebook:
        batch, ran = Batch(assignment, Recorder(gradebook, assignment)), 0

        def to_run() -> Iterator[tuple[Submission, Notebook]]:
            for each in submissions:
                standing, before = state.standing(assignment, each)
                if standing is Standing.UNREADABLE or (standing is Standing.CURRENT and not force):
                    batch.add(each, before, ran=False)
                    advance()
                else:
                    yield each, repaired(each, assignment)

        for submission, work, problem in mark(runner, to_run(), assignment.support):
            if problem:
                work["metadata"][KEY]["problem"] = str(problem)
            batch.add(submission, work, ran=True)
            ran += 1
            advance()
        batch.save()
        batch.recorder.assign_late_penalties()
    return Graded(ran, batch.recorder.changes)


class Batch:
    """Results that wait to be saved together."""

    def __init__(self, assignment: Assignment, recorder: Recorder) -> None:
        self.assignment, self.recorder = assignment, recorder
        self.entries: list[Entry] = []
        self.notebooks: dict[str, Notebook] = {}
        self.saved = time.monotonic()

    def add(self, submission: Submission, work: Notebook | None, *, ran: bool) -> None:
        """Take one result, and save the batch if it is due."""
        student, is_new = submission.student, False
        if work and ran:
            self.notebooks[student] = work
            is_new = state.is_other_work(self.assignment, student, work)
        marked = None if work is None or "problem" in work["metadata"][KEY] else work
        self.entries.append(Entry(student, submission.receipt.sender.name, marked, is_new))
        if len(self.entries) >= BATCH or time.monotonic() > self.saved + BATCH_SECONDS:
            self.save()

    def save(self) -> None:
        """Write the gradebook, then the notebooks, which say that the work is done."""
        self.recorder.record(self.entries)
        for entry in self.entries:
            if entry.marked:
                self.assignment.pass_on(entry.student, "autograded")
        for student, work in self.notebooks.items():
            state.save(self.assignment, student, work)
        self.entries, self.notebooks, self.saved = [], {}, time.monotonic()

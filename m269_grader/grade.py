"""Grading what is in `submitted`: repair, run and record, and never the same work twice."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from m269_grader import files, notebook
from m269_grader.collect.submitted import Submission
from m269_grader.course import Assignment
from m269_grader.errors import Unreadable
from m269_grader.notebook import KEY, Notebook
from m269_grader.record import Change, Entry, Recorder
from m269_grader.repair import repair
from m269_grader.run import Runner
from m269_grader.settle import settle

MARKED = "marked.txt"  # kept out of `autograded`, which nbgrader replaces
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

        def to_run() -> Iterator[tuple[tuple[Submission, Notebook], Notebook]]:
            for each in submissions:
                stamp = {"work": each.receipt.notebook, "checks": assignment.fingerprint}
                before = assignment.autograded(each.student)
                is_current = before and stamp.items() <= before["metadata"][KEY].items()
                if each.receipt.problem or (is_current and not force):
                    batch.add(each, None if each.receipt.problem else before, ran=False)
                    advance()
                else:
                    work = repair(each.notebook(), assignment)
                    work["metadata"][KEY] |= stamp
                    yield (each, work), work

        with closing(runner.run(assignment.source, assignment.support, to_run())) as results:
            for (submission, work), outcome in results:
                settle(work)
                if isinstance(outcome, Unreadable):
                    work["metadata"][KEY]["problem"] = str(outcome)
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
            is_new = self._last_marked(student) not in ("", _own_text(work))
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
            files.write(self.assignment.file("autograded", student), notebook.dumps(work))
            files.write(self.assignment.folder("originals", student) / MARKED, _own_text(work))
        self.entries, self.notebooks, self.saved = [], {}, time.monotonic()

    def _last_marked(self, student: str) -> str:
        """Return the fingerprint of the work that any marks given by hand were for."""
        try:
            return (self.assignment.folder("originals", student) / MARKED).read_text("utf-8")
        except FileNotFoundError:  # at most nbgrader has graded it
            before = self.assignment.autograded(student)
            return _own_text(before) if before else ""


def _own_text(work: Notebook) -> str:
    own = (c for c in work["cells"] if notebook.is_written(c) or notebook.is_code(c))
    texts = (cell["source"].strip() for cell in own if not notebook.is_fixed(cell))
    return files.digest(*(text.encode(errors="replace") for text in texts))

"""Grading what is in `submitted`: restore, mark and record, and never the same work twice."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from time import monotonic
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Work
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import database, state
from m269_grader.gradebook.extracts import Extract, Extracts
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.record import AutomaticMarks, Change, Entry, record
from m269_grader.gradebook.regrading import Regrading, Version
from m269_grader.intake.restoring.restore import restored_work
from m269_grader.intake.submitted import Submission
from m269_grader.pipeline.mark import mark
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import MARKS_ONLY, Scheme

EXPLAINING = "Explaining"  # the second phase
BATCH = 200  # marks are recorded after so many submissions have been run,
BATCH_SECONDS = 2  # or this often
PICTURE = re.compile(r"(?i)\.(png|jpe?g|gif|svg|webp)$")
# Given a phase's name and its number of students, it gives a function to call after each.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], object]]]


class Graded(NamedTuple):
    """What came of grading some submissions."""

    ran: int  # how many had to be run
    changes: list[Change]  # to marks that were given before
    extracts: dict[str, Extract | None]  # what has been read of the graded work, by student


def grade(
    assignment: Assignment,
    submissions: Sequence[Submission],
    runner: Runner,
    progress: Progress = lambda *_: nullcontext(lambda: None),
    *,
    force: bool,
) -> Graded:
    """Mark the work that has changed, or with `force` all of it. Then explain the lost marks.

    To explain takes much longer, so every mark is recorded first. If that second phase is
    interrupted, the next run finishes it.
    """
    with database.opened(assignment.course) as opened:
        recorder, ran = Recorder(database.Book(opened, assignment)), set[str]()

        def record_each(chosen: Iterable[Submission], *, explains: bool) -> Iterator[None]:
            """Run and record these submissions, and yield after each."""
            for submission, work in mark_submissions(runner, assignment, chosen, explains=explains):
                _copy_pictures(assignment, submission)
                recorder.add_new(submission, work)
                ran.add(submission.student)
                yield
            recorder.flush()

        def to_run() -> Iterator[Submission]:
            """Yield the submissions that must be run, and record the others as they stand."""
            for submission in submissions:
                extract = None if force else recorder.read(submission)
                if submission.receipt.problem:
                    recorder.add(submission, None)
                elif extract and extract.is_final:
                    recorder.add(submission, extract.automatic)
                else:
                    yield submission
                    continue
                advance()

        with progress("Marking", len(submissions)) as advance:
            for _ in record_each(to_run(), explains=False):
                advance()
        extracts = [(each, recorder.extracts.get(each.student)) for each in submissions]
        unexplained = [each for each, extract in extracts if extract and not extract.is_explained]
        if unexplained and not os.environ.get(MARKS_ONLY):
            with progress(EXPLAINING, len(unexplained)) as advance:
                for _ in record_each(unexplained, explains=True):
                    advance()
    return Graded(len(ran), recorder.changes, recorder.extracts)


def mark_submissions(
    runner: Runner,
    assignment: Assignment,
    submissions: Iterable[Submission],
    *,
    explains: bool = True,
) -> Iterator[tuple[Submission, Work]]:
    """Restore and mark each submission, and yield it with its autograded notebooks."""

    def restored(submission: Submission) -> Restored:
        """Return a submission's notebooks and other files, ready to run."""
        work, others = restored_work(submission, assignment), submission.others(assignment)
        return Restored(work, others, tuple(submission.receipt.left_out))

    scheme = Scheme.of(assignment, explains=explains)
    return mark(runner, scheme, ((each, restored(each)) for each in submissions))


class Recorder:
    """Records marks in batches, in an order that lets an interrupted run be repeated."""

    def __init__(self, book: database.Book) -> None:
        self.book, self.assignment = book, book.assignment
        self.manual = ManualMarks(self.assignment)
        self.entries: list[Entry] = []
        self.just_run: list[tuple[Submission, Work, Version]] = []  # entries with new notebooks
        self.changes: list[Change] = []
        self.reader, self.extracts = Extracts(self.assignment), dict[str, Extract | None]()
        self.regrading = Regrading(self.assignment, self.reader.questions)
        self.due = monotonic() + BATCH_SECONDS

    def read(self, submission: Submission) -> Extract | None:
        """Return the extract of a submission's autograded notebooks, and keep it for the report."""
        extract = self.extracts[submission.student] = self.reader.of(submission)
        return extract

    def add_new(self, submission: Submission, work: Work) -> None:
        """Add notebooks that have just been run to the batch."""
        version, is_new = self.regrading.carry_over(submission.student, work)
        self.just_run.append((submission, work, version))
        has_problem = any(map(notebook.problem, work.values()))
        automatic = None if has_problem else AutomaticMarks.of(self.assignment, work)
        self.add(submission, automatic, is_new=is_new)

    def add(
        self, submission: Submission, automatic: AutomaticMarks | None, *, is_new: bool = False
    ) -> None:
        """Add a student's automatic marks to the batch. With none, the work is ungraded."""
        name = submission.receipt.sender.name
        self.entries.append(Entry(submission.student, name, automatic, is_new))
        if len(self.just_run) >= BATCH or monotonic() > self.due:
            self.flush()

    def flush(self) -> None:
        """Write the batch: the gradebook first, since a notebook says that its work is done."""
        self._tie_manual_marks_to_replaced_work()
        self.changes += record(self.book, self.entries)
        for entry in self.entries:
            if entry.automatic:
                self.assignment.pass_on(entry.student, "autograded")
        for submission, work, version in self.just_run:
            state.save(self.assignment, submission.student, work)
            self.regrading.remember(submission.student, version)
            self.read(submission)  # now, while other cores are busy with the next students
        self.entries, self.just_run = [], []
        self.due = monotonic() + BATCH_SECONDS

    def _tie_manual_marks_to_replaced_work(self) -> None:
        """Note which work any marks by hand were given for, before new work replaces it.

        A marker can then be told that their mark was for an earlier version of the answer.
        """
        manual = self.manual
        students = (submission.student for submission, *_ in self.just_run)
        regraded = [s for s in students if manual.graded.stamp(s) or manual.ledger.versions[s]]
        if regraded:
            with manual.opened(regraded):
                for student in regraded:
                    fingerprints = manual.graded.fingerprints(student)
                    manual.note(manual.graded.version_events(student, fingerprints))


def _copy_pictures(assignment: Assignment, submission: Submission) -> None:
    """Put the pictures that a notebook may show where Formgrader looks for them."""
    folder = assignment.folder("autograded", submission.student)
    for path in filter(PICTURE.search, submission.contents):
        files.write(folder / path, submission.read(path))
    for path in filter(PICTURE.search, assignment.support.keys() - submission.contents.keys()):
        if (given := assignment.folder("source") / path).exists():  # and so isn't a hidden file
            files.write(folder / path, given.read_bytes())

"""Grading what is in `submitted`: repair, mark and record, and never the same work twice."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import monotonic

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Work
from m269_grader.course import files
from m269_grader.course.folder import Assignment
from m269_grader.deriving.assignment import Plain
from m269_grader.gradebook import database, state
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.record import Change, Entry, record
from m269_grader.gradebook.state import Standing
from m269_grader.intake.restoring import repaired
from m269_grader.intake.submitted import Submission
from m269_grader.pipeline import marking, plain
from m269_grader.sandbox.runner import Runner

BATCH = 200
BATCH_SECONDS = 2
PICTURE = re.compile(r"(?i)\.(png|jpe?g|gif|svg|webp)$")


def grade(
    assignment: Assignment,
    submissions: Sequence[Submission],
    runner: Runner,
    advance: Callable[[], object],
    *,
    force: bool,
) -> tuple[int, list[Change]]:
    """Mark the work that has changed. Return how much was run, and the marks that changed."""
    entries: list[Entry] = []
    notebooks: dict[str, Work] = {}  # those of the entries that were run
    changes: list[Change] = []
    ran, due, manual = 0, monotonic() + BATCH_SECONDS, ManualMarks(assignment)

    def take(each: Submission, work: Work | None, *, is_new: bool = False) -> None:
        marked = None if work is None or any(map(notebook.problem, work.values())) else work
        entries.append(Entry(each.student, each.receipt.sender.name, marked, is_new))
        advance()
        if len(entries) >= BATCH or monotonic() > due:
            save()

    def save() -> None:  # the gradebook first, since a notebook says that its work is done
        nonlocal due
        if regraded := [
            s for s in notebooks if manual.graded.stamp(s) or manual.ledger.versions[s]
        ]:
            with manual.opened(regraded):  # which ties any new marks to the work that is replaced
                for student in regraded:
                    manual.note(manual.graded.news(student, manual.graded.of(student)))
        changes.extend(record(book, entries))
        while entries:
            if (entry := entries.pop()).marked:
                assignment.pass_on(entry.student, "autograded")
        while notebooks:
            state.save(assignment, *notebooks.popitem())
        due = monotonic() + BATCH_SECONDS

    def to_run() -> Iterator[tuple[Submission, Work]]:
        for each in submissions:
            standing, before = state.standing(assignment, each)
            if standing is Standing.UNREADABLE or (standing is Standing.CURRENT and not force):
                take(each, before)
            else:
                yield each, repaired(each, assignment)

    with database.opened(assignment.course) as opened:
        book = database.Book(opened, assignment)
        for each, work in mark_work(runner, to_run(), assignment):
            if assignment.is_plain:
                _copy_pictures(assignment, each)
            notebooks[each.student], ran = work, ran + 1
            take(each, work, is_new=state.is_other_work(assignment, each.student, work))
        save()
    return ran, changes


def mark_work(
    runner: Runner,
    handed: Iterable[tuple[Submission, Work]],
    assignment: Assignment,
) -> Iterator[tuple[Submission, Work]]:
    """Yield each work once it is marked, whoever made the assignment."""
    if isinstance(assignment, Plain):
        return plain.mark(runner, handed, assignment)
    name, scheme = assignment.name, marking.scheme_of(assignment)
    done = marking.mark(runner, ((each, work[name]) for each, work in handed), scheme)
    return ((each, {name: work}) for each, work in done)


def _copy_pictures(assignment: Assignment, handed: Submission) -> None:
    """Put them where Formgrader looks for them."""
    for path in filter(PICTURE.search, [*handed.contents, *assignment.support]):
        is_own = path in handed.contents
        content = handed.read(path) if is_own else assignment.support[path].read_bytes()
        files.write(assignment.folder("autograded", handed.student) / path, content)

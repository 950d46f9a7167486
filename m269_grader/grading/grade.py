"""Grading what is in `submitted`: repair, mark and record, and never the same work twice."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic

from m269_grader.course import Assignment, Notebook, gradebook, notebook, state
from m269_grader.course.state import Standing
from m269_grader.course.submitted import Submission
from m269_grader.grading.pipeline import mark, scheme_of
from m269_grader.grading.record import Change, Entry, assign_late_penalties, record
from m269_grader.grading.repair import repaired
from m269_grader.grading.runner import Runner

BATCH = 200
BATCH_SECONDS = 2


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
    notebooks: dict[str, Notebook] = {}  # those of the entries that were run
    changes: list[Change] = []
    ran, due = 0, monotonic() + BATCH_SECONDS

    def take(each: Submission, work: Notebook | None, *, is_new: bool = False) -> None:
        marked = None if work is None or notebook.problem(work) else work
        entries.append(Entry(each.student, each.receipt.sender.name, marked, is_new))
        advance()
        if len(entries) >= BATCH or monotonic() > due:
            save()

    def save() -> None:  # the gradebook first, since a notebook says that its work is done
        nonlocal due
        changes.extend(record(book, entries))
        while entries:
            if (entry := entries.pop()).marked:
                assignment.pass_on(entry.student, "autograded")
        while notebooks:
            state.save(assignment, *notebooks.popitem())
        due = monotonic() + BATCH_SECONDS

    def to_run() -> Iterator[tuple[Submission, Notebook]]:
        for each in submissions:
            standing, before = state.standing(assignment, each)
            if standing is Standing.UNREADABLE or (standing is Standing.CURRENT and not force):
                take(each, before)
            else:
                yield each, repaired(each, assignment)

    with gradebook.opened(assignment.course) as opened:
        book = gradebook.Book(opened, assignment)
        for each, work in mark(runner, to_run(), scheme_of(assignment)):
            notebooks[each.student], ran = work, ran + 1
            take(each, work, is_new=state.is_other_work(assignment, each.student, work))
        save()
        assign_late_penalties(book)
    return ran, changes

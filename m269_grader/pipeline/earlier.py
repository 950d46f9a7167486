"""Scoring the attempts that don't count, so that the instructor can compare them."""

from collections.abc import Iterable, Iterator

from m269_grader.analysis import notebook
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import attempt_scores
from m269_grader.gradebook.record import automatic_scores
from m269_grader.intake import history, originals
from m269_grader.intake.receipt import Receipt
from m269_grader.intake.submitted import Submission, read_work
from m269_grader.pipeline.grade import mark_submissions
from m269_grader.sandbox.runner import Runner


def score(assignment: Assignment, submissions: Iterable[Submission], runner: Runner) -> None:
    """Run these students' other attempts, unless today's checks already have."""
    attempts = (attempt for current in submissions for attempt in _unscored(assignment, current))
    for attempt, work in mark_submissions(runner, assignment, attempts, explains=False):
        is_ungraded = any(map(notebook.problem, work.values()))
        scores = {} if is_ungraded else automatic_scores(assignment, work)
        given = {column: score for column, score in scores.items() if score is not None}
        attempt_scores.add(assignment, attempt.student, attempt.receipt.original, given)


def _unscored(assignment: Assignment, now: Submission) -> Iterator[Submission]:
    """Yield each other attempt of a student's that has no scores yet, as a submission."""
    scored = {now.receipt.original, *attempt_scores.load(assignment, now.student)}
    by_folder = {attempt.original: attempt for attempt in history.attempts(now.receipt.history)}
    for folder, attempt in by_folder.items():
        if folder in scored:
            continue
        found = originals.kept(assignment, now.student, attempt)
        start = Receipt(now.receipt.sender, attempt.original)
        then = Submission(now.student, *read_work(found, assignment, start))
        if then.receipt.problem:
            attempt_scores.add(assignment, now.student, attempt.original, {})
        else:
            yield then

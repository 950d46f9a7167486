"""Scoring the attempts that don't count, so that the instructor can compare them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from m269_grader.course import Assignment, Work, history, notebook, originals, scores
from m269_grader.course.plain import Plain
from m269_grader.course.receipt import Receipt
from m269_grader.course.submitted import Submission, read_work
from m269_grader.grading import pipeline, plain
from m269_grader.grading.record import judged
from m269_grader.grading.repair import repaired
from m269_grader.grading.runner import Runner


def score(assignment: Assignment, submissions: Iterable[Submission], runner: Runner) -> None:
    """Run these students' other attempts, unless today's checks already have."""
    handed = (each for one in submissions for each in _unscored(assignment, one))
    if isinstance(assignment, Plain):
        done = plain.mark(runner, handed, assignment)
    else:
        name, scheme = assignment.name, pipeline.scheme_of(assignment)
        scheme = replace(scheme, explains=scheme.explains and bool(scheme.slip_credit))
        marked = pipeline.mark(runner, ((each, work[name]) for each, work in handed), scheme)
        done = ((each, {name: work}) for each, work in marked)
    for each, work in done:
        given = {} if any(map(notebook.problem, work.values())) else judged(assignment, work)[0]
        known = {column: marks for column, marks in given.items() if marks is not None}
        scores.add(assignment, each.student, each.receipt.original, known)


def _unscored(assignment: Assignment, now: Submission) -> Iterator[tuple[Submission, Work]]:
    known = {now.receipt.original, *scores.load(assignment, now.student)}
    others = {each.original: each for each in history.attempts(now.receipt.history)}
    for attempt in (each for each in others.values() if each.original not in known):
        found = originals.kept(assignment, now.student, attempt)
        start = Receipt(now.receipt.sender, attempt.original)
        then = Submission(now.student, *read_work(found, assignment, start))
        if then.receipt.problem:
            scores.add(assignment, now.student, attempt.original, {})
        else:
            yield then, {stem: repaired(then, assignment, stem) for stem in assignment.stems}

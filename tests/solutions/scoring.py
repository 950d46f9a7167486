"""Scoring notebooks as the grader does, for tests of much wrong work that read no explanation."""

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.intake.receipt import Receipt, Sender
from m269_grader.intake.restoring.restore import restored_work
from m269_grader.intake.submitted import Submission
from m269_grader.opening import open_assignment
from m269_grader.scoring.running import Restored, run_submission
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.score import Scorer


def scored(runner, course, name, works):
    """Return each student's `Scored`, by the check's name."""
    assignment = open_assignment(Course(course), name)
    scheme = Scheme.of(assignment)

    def score(student):
        contents = {f"{name}.ipynb": notebook.dumps(works[student]).encode()}
        handed = Submission(student, Receipt(Sender(student)), contents)
        run = yield from run_submission(scheme, Restored(restored_work(handed, assignment)))
        scorer, checks = Scorer(run, run.notebooks[name], unfair={}), {}
        for check in scorer.order():
            checks[check] = yield from scorer.score(check, fixes={})
        return student, checks

    found = dict(runner.run(map(score, works), scheme.support))
    return {student: found[student] for student in works}


def above_a_fifth(found, functions):
    """Return the scores for these functions that are more than a fifth of their marks."""
    return {
        (student, function): result.score
        for student, checks in found.items()
        for function in functions
        if (result := checks[function].result).score > result.out_of / 5
    }

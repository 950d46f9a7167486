"""Marking work with no course written, and no more of the grader than a test reads."""

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.intake.receipt import Receipt, Sender
from m269_grader.intake.restoring.restore import restored_work
from m269_grader.intake.submitted import Submission
from m269_grader.opening import open_assignment
from m269_grader.scoring.follow_through import Scored, follow_through
from m269_grader.scoring.running import Restored, run_submission
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.score import Scorer
from m269_grader.scoring.trial import Trial
from tests import tiny


def scored(runner, course, works, name=tiny.NAME):
    """Restore, run and score notebooks. Return each student's `Scored`s, by the check's name."""
    assignment = open_assignment(Course(course), name)
    scheme = Scheme.of(assignment)

    def experiment(student):
        run = yield from run_submission(scheme, Restored(restored(assignment, works[student])))
        scorer, found = Scorer(run, run.notebooks[name], unfair={}), {}
        for check in scorer.order():
            found[check] = yield from scorer.score(check, fixes={})
        return student, found

    found = dict(runner.run(map(experiment, works), scheme.support))
    return {student: found[student] for student in works}


def scored_alone(runner, course, works, name=tiny.NAME):
    """Do the same for one check of each notebook. Each key is a label, then that check's name."""
    assignment = open_assignment(Course(course), name)
    scheme = Scheme.of(assignment)

    def experiment(key):
        program = scheme.program(name, restored(assignment, works[key])[name]["cells"])
        trial = Trial(scheme, name, program, program.check(key[1]))
        first = Scored.as_it_is(trial, (yield from trial.run()))
        return key, {trial.name: (yield from follow_through(first, faulty=set(), fixes={}))}

    return dict(runner.run(map(experiment, works), scheme.support))


def restored(assignment, work):
    contents = {f"{assignment.name}.ipynb": notebook.dumps(work).encode()}
    return restored_work(Submission("s", Receipt(Sender("s")), contents), assignment)


def scores(runner, course, works, name=tiny.NAME):
    """Return each student's marks by the check's name, with None for those left to a person."""
    return {
        student: {k: None if each.result.review else each.result.score for k, each in found.items()}
        for student, found in scored(runner, course, works, name).items()
    }


def code_only(course, **changes):
    """Return work for the tiny exercise whose total, out of 8 for its code, awaits no marker."""
    return tiny.work(course, why=None, **changes)


def configure(course, **settings):
    """Add some `c.M269` settings to a course."""
    with (course / "nbgrader_config.py").open("a") as config:
        config.writelines(f"c.M269.{name} = {value!r}\n" for name, value in settings.items())

"""Adding to each test cell's result all that can truly be said of it."""

from collections.abc import Iterator
from dataclasses import replace

from m269_coach.findings.finding import Finding, Kind, in_order
from m269_coach.findings.fingerprints import fingerprint
from m269_coach.findings.places import listed
from m269_grader.analysis.statements import DEFINITIONS
from m269_grader.checks.result import CheckResult, Failure, NotRun
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis.cells import definitions, roots, statement, variables
from m269_grader.diagnosis.cells.derived import NEW, Suspect, derived_from
from m269_grader.diagnosis.cells.inquiry import Diagnosed, Inquiry
from m269_grader.diagnosis.cells.narrowing import narrowed
from m269_grader.diagnosis.cells.studies import definition_for
from m269_grader.recording.subject import Study
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import RanCell
from m269_grader.scoring.running import NotebookRun, SubmissionRun
from m269_grader.scoring.score import authorship_of
from m269_grader.scoring.trial import Trial
from m269_util import NO_RETURN

Results = dict[str, CheckResult]  # by the check's name


def explain_test_cells(
    submission: SubmissionRun,
    run: NotebookRun,
    shown: list[RanCell],
    study: Study,
    results: Results,
) -> Experiment[Results]:
    """Explain each test cell of a notebook that lost marks, from the top down.

    `shown` is what its cells do without hidden tests.
    """
    unfair = [name for name, result in results.items() if result.review]
    inquiry, authorship = Inquiry(run, shown, study, unfair), authorship_of(submission, run)
    explained, faulty = dict(results), set[str]()
    for name in run.program.places:
        result, ran = results[name], run.cells_down_to(name)
        if result.review or not result.requirements[-1].failure:
            continue
        if result.followed:  # it has marks for part of its tests, which passed with right answers
            explained[name] = _with_failure(result, Failure(note="Some of its tests still fail."))
            continue
        failure = statement.failure_of(result, ran, shown[: len(ran)], authorship)
        explained[name] = _with_failure(result, failure)
        if run.stem in run.scheme.answers and (ran[-1].error or not ran[-1].warning):
            explained[name] = yield from _explained(
                inquiry, run.trial(name), explained[name], faulty
            )
    return explained | (yield from _with_differences(inquiry, explained))


def _with_failure(result: CheckResult, failure: Failure) -> CheckResult:
    """Return a test cell's result, with this account of its failure."""
    *earned, lost = result.requirements
    return replace(
        result,
        requirements=[*earned, replace(lost, failure=failure)],
        fingerprint=fingerprint([failure.code, failure.actual, failure.note]),
    )


def _explained(
    inquiry: Inquiry, test: Trial, result: CheckResult, faulty: set[str]
) -> Experiment[CheckResult]:
    """Return a failed test cell's result with its findings, and add its culprit to the `faulty`."""
    subjects = test.check.subjects
    blank = [name for name in subjects if roots.is_unattempted(test, name)]
    if blank and len(blank) == len(subjects) and result.out_of:
        faulty.update(blank)
        return replace(_with_failure(result, Failure()), not_run=NotRun.NOT_ATTEMPTED)
    blame = yield from roots.blame(inquiry, test, faulty)
    result = replace(result, waits_for=[*blame.faulty], would_pass=blame.would_pass)
    if blame.would_pass:
        return result
    found = [*roots.stopped_cells(inquiry, blame.trial), *_in_another_answer(blame)]
    if blame.faulty:  # the cell may have stopped only because of those
        found = [each for each in found if each.kind is not Kind.CELL_STOPPED]
    faulty.update(filter(None, [blame.culprit, *blame.also, *blank]))
    if blame.culprit in blank or not blame.culprit:
        names = listed([f"`{name}`" for name in blank])
        text = f"{names} {'are' if blank[1:] else 'is'} not attempted yet."
        found = [Finding(Kind.NOT_RUN, text, "it is not attempted yet")] if blank else found
        return replace(result, findings=found)
    own, fix, failure = yield from _diagnosed(inquiry, blame, result)
    if any(each.kind in (Kind.SYNTAX_ERROR, Kind.CELL_STOPPED) for each in found):
        own = []  # its results aren't those of the code that the student wrote
    if fix or own:
        result = replace(result, waits_for=[], fixed_given=[*blame.trial.stand_ins])
        found += _also_needs(blame)
    return replace(_with_failure(result, failure), findings=in_order([*found, *own]), fix=fix)


def _diagnosed(inquiry: Inquiry, blame: roots.Blame, result: CheckResult) -> Experiment[Diagnosed]:
    """Diagnose the answer at fault, in the way for its kind."""
    test, failure = blame.trial, result.requirements[-1].failure or Failure()
    if not (model := definition_for(test.answers, test.name, blame.culprit)):
        return (yield from variables.diagnose(inquiry, test, blame.culprit, failure))
    at = test.program.places[test.name]
    error = None if test.stand_ins else inquiry.shown[at].error or inquiry.run.cells[at].error
    assert isinstance(model.node, DEFINITIONS)
    return (yield from definitions.diagnose(Suspect(inquiry, test, model.node), failure, error))


def _in_another_answer(blame: roots.Blame) -> Iterator[Finding]:
    """Say so if the fault is in an answer that this cell only uses, and that no test has blamed."""
    if blame.culprit and blame.culprit not in blame.trial.check.subjects:
        text = (
            f"Look at your code for `{blame.culprit}`: these tests pass with the model answer's in "
            f"its place{', if the other answers above are right too' if blame.faulty else ''}."
        )
        yield Finding(Kind.WRONG_HELPER, text, f"it fails through `{blame.culprit}`")


def _also_needs(blame: roots.Blame) -> Iterator[Finding]:
    """Say so if a cell with a fault of its own also uses an answer that isn't right."""
    if names := listed([f"`{name}`" for name in blame.faulty]):
        text = f"These tests also use {names}, which has lost marks of its own."
        yield Finding(Kind.FURTHER_FAULT, text, is_aside=True)


def _with_differences(inquiry: Inquiry, results: Results) -> Experiment[Results]:
    """Try new inputs on each subject that passes all of its tests, for the instructor alone."""
    run, latest = inquiry.run, {each.name: each for each in inquiry.study.subjects}
    passing = [x for x in latest.values() if x.new and {*x.checks} <= inquiry.passed]
    if not passing:
        return {}
    checks = [derived_from(each, (NEW,)).check for each in passing]
    program = narrowed(run.scheme, run.stem, run.program, [*run.program.places][-1], checks)
    steps = program.steps[-len(checks) :]
    done = yield [*program.files, *program.lead_up(checks[0].name, -len(checks)), *steps]
    if isinstance(done, Unreadable):
        return {}
    changed = {}
    for subject, part, gave in zip(passing, program.parts[-len(checks) :], done[-len(checks) :]):
        found = [x.failure for x in run.scheme.judge(part, gave).result.requirements if x.failure]
        if failure := min(found, key=lambda each: len(each.code), default=None):
            last = subject.checks[-1]
            failure = replace(failure, note=failure.note.replace(NO_RETURN, "").strip())
            changed[last] = replace(results[last], differs=definitions.as_new(failure))
    return changed

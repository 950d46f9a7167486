"""Auditing one assignment's tests."""

from dataclasses import dataclass
from time import monotonic

from m269_grader.auditing import luck, machine, soundness, survivors
from m269_grader.auditing.remark import Remark, Test
from m269_grader.auditing.survivors import Hunted
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.diagnosis.cells import studies
from m269_grader.pipeline.mark import slow_imports
from m269_grader.recording.subject import Study
from m269_grader.sandbox.runner import Experiment, Runner
from m269_grader.scoring.running import Restored, SubmissionRun, run_submission
from m269_grader.scoring.scheme import Scheme

ALL_WORK, MOST_WORK = 30_000_000, 10_000_000  # on mutants: of all the answers, and of any one


@dataclass(frozen=True)
class Audit:
    """What has been found.

    Attributes:
        failed: The tests that the model answer fails.
        excused: Others at which it can't get full marks, through no fault of its own.
        passed_blank: The tests that give marks for no work.
        unsteady: Those that depend on chance or on the machine.
        hunted: Each answer, with the changes to it that no test catches.
        learned: What the test cells do, which gives the new inputs.
    """

    failed: list[Remark]
    excused: list[Remark]
    passed_blank: list[Remark]
    unsteady: list[Remark]
    hunted: list[Hunted]
    learned: studies.Studies


def audit(scheme: Scheme, runner: Runner) -> Audit:
    """Try an assignment's tests on its model answer, on no work at all, and on mutants."""
    runner.modules = slow_imports(scheme.given_code)
    blank = _run(scheme, runner, Restored(scheme.templates))
    start = monotonic()
    model = _run(scheme, runner, Restored(scheme.model, scheme.model_files))
    seconds, failures = monotonic() - start, soundness.of_the_model(model)
    learned = studies.of(scheme, runner, for_the_coach=True)
    unsteady = _unsteady(model, scheme, runner, seconds) if scheme.whole_cells else []
    unfit = {remark.test for remark in unsteady if remark.is_failed}
    return Audit(
        failed=failures.failed,
        excused=failures.excused,
        passed_blank=[*soundness.of_the_blank(blank)],
        unsteady=unsteady,
        hunted=_hunted(model, scheme, runner, learned, unfit),
        learned=learned,
    )


def _run(scheme: Scheme, runner: Runner, work: Restored) -> SubmissionRun:
    """Run the instructor's own notebooks, or raise Problem."""
    [run] = runner.run([run_submission(scheme, work)], scheme.support)
    if isinstance(run, Unreadable):
        raise Problem(f"the notebooks can't be run: {run}. See c.M269 in the manual.")
    return run


def _unsteady(model: SubmissionRun, scheme: Scheme, runner: Runner, seconds: float) -> list[Remark]:
    """Return the test cells that may not always give the same marks, in the notebooks' order."""
    found = [*luck.by_chance(scheme, runner, seconds)]
    found += [remark for run in model.notebooks.values() for remark in machine.remarks(run)]
    found += luck.by_the_machine(scheme, runner, unsteady={remark.test for remark in found})
    order = [Test.of(run, name) for run, name, _ in soundness.results_of(model)]
    return sorted(found, key=lambda remark: order.index(remark.test))


def _hunted(
    model: SubmissionRun, scheme: Scheme, runner: Runner, learned: studies.Studies, unfit: set[Test]
) -> list[Hunted]:
    """Return the survivors of each answer that passes a test which isn't `unfit`, in order."""
    passed = {
        name
        for run, name, result in soundness.results_of(model)
        if (result.score or result.right) and Test.of(run, name) not in unfit
    }
    answers = [
        (run, name, tests)
        for run in model.notebooks.values()
        for name, checks in survivors.answers_in(run)
        if (tests := [each for each in checks if each in passed])
    ]
    work = min(MOST_WORK, ALL_WORK // max(len(answers), 1))

    def numbered(number: int) -> Experiment[tuple[int, Hunted]]:
        """Hunt in one answer, and conclude with its place among them."""
        run, name, tests = answers[number]
        study = learned.get(run.stem, Study())
        return number, (yield from survivors.of(run, study, name, tests, work))

    found = dict(runner.run(map(numbered, range(len(answers))), scheme.support))
    return [found[number] for number in sorted(found)]

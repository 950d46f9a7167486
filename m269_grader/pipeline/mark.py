"""From a submission's restored notebooks to its results: run, score, explain."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from m269_grader.analysis.notebook import KEY, Work
from m269_grader.checks.result import CheckResult
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis.cells import studies
from m269_grader.diagnosis.cells.explain import explain_test_cells
from m269_grader.diagnosis.cells.visible import run_visible_tests
from m269_grader.diagnosis.explain import explain, explain_at_once, needs_experiments
from m269_grader.pipeline.outputs import write_outputs
from m269_grader.recording import statements
from m269_grader.sandbox.runner import Experiment, Runner
from m269_grader.scoring.after_fix import marks_after_fix, may_need_a_fix
from m269_grader.scoring.follow_through import Edit, blaming_only_faults
from m269_grader.scoring.running import Restored, run_submission
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.score import Scorer, UnfairTests, find_unfair_tests

Label = TypeVar("Label")  # whatever the caller knows a submission by

# Modules that are slow to import and keep no state, each with a pattern for code that imports it.
SLOW_IMPORTS = {
    **{name: name for name in ("numpy", "pandas", "scipy")},
    "matplotlib.pyplot": "matplotlib|pylab",
    **{name: name for name in ("sympy", "networkx", "sklearn", "seaborn", "nose.tools", "pytest")},
    "unittest.mock": "unittest|nose",
    **{name: name for name in ("numpy.testing", "scipy.stats")},
}


def mark(
    runner: Runner, scheme: Scheme, submissions: Iterable[tuple[Label, Restored]]
) -> Iterator[tuple[Label, Work]]:
    """Fill in each submission's outputs, or else its `problem`, and yield it once it is done."""
    waiting = iter(submissions)
    if not (first := next(waiting, None)):
        return
    runner.modules = slow_imports(scheme.given_code)
    [unfair] = runner.run([find_unfair_tests(scheme)], scheme.support)
    learned = studies.of(scheme, runner) if scheme.explains else {}
    if learned:
        subjects = [subject for study in learned.values() for subject in study.subjects]
        cases = [each.case.code for x in subjects for each in [*x.visible, *x.new]]
        runner.expect(cases, modules=[statements.__name__])
    experiments = (_mark_one(scheme, unfair, learned, *each) for each in chain([first], waiting))
    yield from runner.run(experiments, scheme.support)


def slow_imports(code: str) -> list[str]:
    """Return the slow modules that the instructor's code imports, so workers can load them once."""
    imports = "\n".join(re.findall(r"(?m)^(?:\s*(?:import|from)|\s*%matplotlib).*", code))
    return [name for name, sign in SLOW_IMPORTS.items() if re.search(rf"\b({sign})\b", imports)]


def _mark_one(
    scheme: Scheme, unfair: UnfairTests, learned: studies.Studies, label: Label, handed: Restored
) -> Experiment[tuple[Label, Work]]:
    """Run a submission, then score and explain each check, and write all that into its cells.

    `unfair` has the tests that even the model answer fails here, and `learned` what test cells do.
    `label` is only handed back, so that the caller knows whose notebooks these are.
    """
    run = yield from run_submission(scheme, handed)
    if isinstance(run, Unreadable):
        next(iter(handed.work.values()))["metadata"].setdefault(KEY, {})["problem"] = str(run)
        return label, handed.work
    visible = (yield from run_visible_tests(scheme, run)) if learned else {}
    for stem, each in run.notebooks.items():
        results = yield from _results(Scorer(run, each, unfair))
        if stem in learned:
            results = yield from explain_test_cells(
                run, each, visible[stem], learned[stem], results
            )
        write_outputs(each, visible.get(stem, []), results)
    return label, handed.work


def _results(scorer: Scorer) -> Experiment[dict[str, CheckResult]]:
    """Score each check of one notebook, and explain it if that is wanted or its marks need it.

    A helper's fix may help its callers.
    """
    scheme, results, fixes = scorer.run.scheme, dict[str, CheckResult](), dict[str, Edit]()
    explains, suspects = scheme.explains or may_need_a_fix(scorer), scorer.shared_helpers()
    for name in scorer.order():
        scored = blaming_only_faults((yield from scorer.score(name, fixes)), results)
        if not (explains and needs_experiments(scored)):
            results[name] = explain_at_once(scored)
            continue
        result, edit = yield from explain(scored, suspects)
        if edit:
            fixes[name] = edit
        results[name] = marks_after_fix(result, scored.found, scheme.slip_credit)
    return results

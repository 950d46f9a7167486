"""The tests whose outcome depends on chance, on the order of a set, or on the machine's speed.

The grader fixes each of those. A student's kernel doesn't, and nor does stock nbgrader.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.auditing import dice
from m269_grader.auditing.remark import Remark, Test
from m269_grader.auditing.soundness import results_of
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.runner import Experiment, Runner
from m269_grader.scoring.cell_scores import RanCell
from m269_grader.scoring.running import Restored, run_submission
from m269_grader.scoring.scheme import Scheme

FEWEST_SEEDS, MOST_SEEDS = 4, 40
SECONDS = 12  # for the runs with other seeds, if the fewest take less
HASH_SEEDS = 4
SLOWER = 3  # times, as a busy machine may be


class Throw(NamedTuple):
    """One run of the model answer: each test's marks, and a digest of any numbers that it drew."""

    marks: dict[Test, float]
    draws: dict[Test, str]
    has_drawn: bool = False  # in any cell at all


def by_chance(scheme: Scheme, runner: Runner, seconds: float) -> Iterator[Remark]:
    """Yield the tests that depend on random numbers. A run of the model answer takes `seconds`."""
    throws = [*runner.run((_throw(scheme, n) for n in range(FEWEST_SEEDS)), scheme.support)]
    if any(each.has_drawn for each in throws):
        more = range(FEWEST_SEEDS, min(MOST_SEEDS, int(SECONDS * runner.jobs / seconds)))
        throws += runner.run((_throw(scheme, n) for n in more), scheme.support)
    for test in dict.fromkeys(test for each in throws for test in each.marks):
        if lost := _times_lost(test, throws):
            text = f"The model answer loses marks in {lost} of {len(throws)} runs, by chance."
            yield Remark(test, text, is_failed=True)
        elif len({each.draws[test] for each in throws if test in each.draws}) > 1:
            text = "It draws random numbers with no fixed seed, so wrong work may pass by luck."
            yield Remark(test, text)


def by_the_machine(scheme: Scheme, runner: Runner, unsteady: set[Test]) -> Iterator[Remark]:
    """Yield the tests that depend on speed or on hashing, but for those known to be `unsteady`."""
    assert scheme.whole_cells
    limit = scheme.whole_cells._replace(seconds=scheme.whole_cells.seconds / SLOWER)
    [usual] = throws = [*runner.run([_throw(scheme, 0)], scheme.support)]
    [hurried] = runner.run([_throw(replace(scheme, whole_cells=limit), 0)], scheme.support)
    for number in range(1, HASH_SEEDS + 1):
        with runner.with_hash_seed(number) as other:
            throws += other.run([_throw(scheme, 0)], scheme.support)
    for test in (each for each in usual.marks if each not in unsteady):
        if lost := _times_lost(test, throws):
            runs = f"{lost} of {len(throws)} runs with different hash seeds"
            text = f"The model answer loses marks in {runs}, which decide the order of a set."
            yield Remark(test, text, is_failed=True)
        elif _times_lost(test, [usual, hurried]):
            text = f"On a machine {SLOWER} times slower, the model answer would run out of time."
            yield Remark(test, text)


def _times_lost(test: Test, throws: Sequence[Throw]) -> int:
    """Count the runs in which a test gave fewer marks than in its best."""
    marks = [each.marks[test] for each in throws if test in each.marks]
    return sum(each < max(marks) for each in marks)


def _throw(scheme: Scheme, variant: int) -> Experiment[Throw]:
    """Run the model answer with one set of random numbers. Those of variant 0 are the grader's."""
    code = f"__import__({dice.__name__!r}, fromlist=['throw']).throw({variant})"
    first, found = notebook.new_cell("code", code), Throw({}, {})
    work = {k: each | {"cells": [first, *each["cells"]]} for k, each in scheme.model.items()}
    submission = yield from run_submission(scheme, Restored(work, scheme.model_files))
    if isinstance(submission, Unreadable):
        return found
    for run, name, result in results_of(submission):
        test = Test.of(run, name)
        found.marks[test] = result.score + result.right  # a test may be worth nothing
        if drawn := _drawn_in(run.cells_down_to(name)[-1]):
            found.draws[test] = drawn
    cells = [cell for run in submission.notebooks.values() for cell in run.cells]
    return found._replace(has_drawn=any(map(_drawn_in, cells)))


def _drawn_in(ran: RanCell) -> str:
    """Return the digest of the random numbers that a cell drew, if it drew any."""
    printed = "".join(each.get("text", "") for each in ran.outputs)
    return "".join(re.findall(f"{dice.SIGN}(.*)", printed))

"""Running a handout as a student would, for the build."""

import sys
from collections.abc import Callable
from importlib import import_module, invalidate_caches
from typing import Any

from m269_grader.course.allowances import Allowances
from m269_grader.sandbox.protocol import Whole
from m269_grader.sandbox.student.skipping import do_without_algoesup
from m269_grader.sandbox.student.whole_cells import Cells

SECONDS = 20
COACH_FAILED = "The coach couldn't finish."


def run(sources: list[str], beat: Callable[[], object]) -> list[str]:
    """Run a handout's cells as a student would, and return each one's error, or "" if it has none.

    The build does this to try the handout. Our own `m269_util` and coach are unloaded first, so
    that the cells use the copies that students get.
    """
    for name in [each for each in sys.modules if each.startswith(("m269_util", "m269_coach"))]:
        del sys.modules[name]
    invalidate_caches()
    helper, shell = import_module("m269_util"), sys.modules["IPython"].get_ipython()
    do_without_algoesup(shell, helper.test, helper.check_tests)
    cells, errors = Cells(shell, beat, Allowances()), []
    for source in sources:
        done = cells.run(Whole(source, SECONDS))
        if done.error:
            errors.append(f"{done.error.name}: {_message(done.outputs)}")
        else:
            errors.append(COACH_FAILED if COACH_FAILED[:-1] in str(done.outputs) else "")
    return errors


def _message(outputs: list[dict[str, Any]]) -> str:
    """Return the text of the first error among a cell's outputs."""
    return next((str(output["evalue"]) for output in outputs if "evalue" in output), "")

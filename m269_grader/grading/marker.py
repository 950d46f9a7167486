"""What a source check cell's `test` becomes if that cell is simply run, as by its instructor.

Grading never runs those lines: it takes the cases out of the cell, and judges them elsewhere.
"""

from typing import Any

from IPython.display import display

import m269_util
from m269_grader.checks import spec
from m269_grader.checks.judge import judge
from m269_grader.checks.result import NotRun, stored
from m269_grader.student.cases import Observer


def mark_here(check: spec.HiddenCheck, names: dict[str, Any], function: Any) -> float:
    """Show how `function` does on the hidden cases, and return its marks."""
    names["test"] = m269_util.test
    observer = Observer(names)
    observed: bytes | NotRun = NotRun.NOT_DEFINED
    if callable(function) and isinstance(setup := observer.set_up(check.setup), dict):
        observed = observer.observe(check.calls, setup | {check.function: function})
    result = judge(check, observed).result
    display(stored(result), raw=True)
    return result.score

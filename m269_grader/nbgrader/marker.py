"""What a source check cell's `test` becomes if that cell is simply run, as by its instructor.

Grading never runs those lines: it takes the cases out of the cell, and judges them elsewhere.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from IPython.display import display

from m269_grader.checks.check import Check
from m269_grader.checks.result import NotRun, result_output
from m269_grader.sandbox.student.cases import Observer
from m269_grader.scoring.calls import calls_of
from m269_grader.scoring.judge import judge


def mark_here(check: Check, names: dict[str, Any], function: Any) -> float | None:
    """Run a check's hidden cases on `function` in this kernel, show the result and return marks.

    This is for an instructor who runs a check cell of the source notebook, whose globals are
    `names`. A check of a student's own test table only runs that table, and returns None.
    """
    names["test"] = sys.modules["m269_util"].test  # the notebook's, which knows its own rows
    if check.table:
        names["test"](function, names[check.name])
        return None
    observer = Observer(names)
    observed: bytes | NotRun = NotRun.NOT_DEFINED
    with _beside_hidden_files() if check.hidden_files else nullcontext():
        if callable(function) and isinstance(setup := observer.set_up(check.setup), dict):
            observed = observer.observe(calls_of(check), setup, function)
    result = judge(check, observed).result
    display(result_output(result)["data"], raw=True)
    return result.score


@contextmanager
def _beside_hidden_files() -> Iterator[None]:
    """Work in a copy of the source's folder, with the files that the course keeps apart."""
    here = Path.cwd()
    found = (each / "hidden" / here.name for each in here.parents)
    with TemporaryDirectory(prefix="m269-") as scratch:
        for folder in [here, *filter(Path.is_dir, found)][:2]:
            shutil.copytree(folder, scratch, dirs_exist_ok=True)
        os.chdir(scratch)
        sys.path.insert(0, scratch)
        try:
            yield
        finally:
            sys.path.remove(scratch)
            os.chdir(here)

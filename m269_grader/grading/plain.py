"""Marking a notebook by its own test cells, with the scores that nbgrader gives their outputs."""

import json
import re
import sys
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from nbformat import from_dict
from nbgrader.utils import determine_grade

from m269_grader.checks.observation import Data, Leftovers, Step, Whole
from m269_grader.checks.result import Output, display, stored, trouble
from m269_grader.course import KEY, Cell, Notebook, Unreadable, Work, notebook
from m269_grader.course.plain import Plain
from m269_grader.course.submitted import Submission
from m269_grader.grading.attempts import Seen
from m269_grader.grading.explain.asserts import Error, Ran, result_of, warning
from m269_grader.grading.runner import Inquiry, Runner

# Each takes long to import, and keeps no state that the students' processes mustn't share.
SLOW = ["numpy", "pandas", "scipy", "matplotlib.pyplot", "sympy", "networkx", "sklearn", "seaborn"]
SLOW += ["nose.tools", "pytest", "unittest.mock", "numpy.testing", "scipy.stats"]
ALIASES = {"matplotlib.pyplot": r"matplotlib|pylab", "unittest.mock": r"unittest|nose"}
Errors = dict[int, Error]  # by the id of each cell that has one


def mark(
    runner: Runner, handed: Iterable[tuple[Submission, Work]], assignment: Plain
) -> Iterator[tuple[Submission, Work]]:
    """Fill in each notebook's outputs, or else its `problem`, and yield the work when done."""
    cells = [cell for each in assignment.templates.values() for cell in each["cells"]]
    code = "\n".join(cell["source"] for cell in cells if notebook.is_code(cell))
    imports = "\n".join(re.findall(r"(?m)^\s*(?:import|from|%matplotlib).*", code))
    runner.modules = [m for m in SLOW if re.search(rf"\b({ALIASES.get(m, m)})\b", imports)]
    return runner.run((_inquiry(assignment, *each) for each in handed), assignment.support)


def _inquiry(assignment: Plain, handed: Submission, work: Work) -> Inquiry[tuple[Submission, Work]]:
    """Run the work. If anything fails, run it again as its student has it, with nothing hidden."""
    present = {stem: each for stem, each in work.items() if not notebook.is_missing(each)}
    public = {stem: _as_handed_out(assignment, stem, each) for stem, each in present.items()}
    is_all_public = public == present
    errors = yield from _run(assignment, handed, present)
    if isinstance(errors, Unreadable):
        next(iter(work.values()))["metadata"][KEY]["problem"] = str(errors)
        return handed, work
    pairs = [p for stem in present for p in zip(present[stem]["cells"], public[stem]["cells"])]
    again: Errors | Unreadable = errors
    if is_all_public or not any(id(cell) in errors or warning(cell) for cell, _ in pairs):
        public = present
    else:
        for cell, twin in pairs:  # its error is in our own words, so it need not run out again
            if notebook.is_check(cell) and id(cell) in errors and errors[id(cell)].is_ours:
                twin["metadata"] = twin["metadata"] | {"tags": ["skip-execution"]}
        again = yield from _run(assignment, handed, public)
    seen = {} if isinstance(again, Unreadable) else again
    paths = [*handed.contents, *assignment.support]
    modules = {*sys.stdlib_module_names, *(p.split("/")[0].removesuffix(".py") for p in paths)}
    for stem, each in present.items():
        both = [p for p in zip(each["cells"], public[stem]["cells"]) if notebook.is_code(p[0])]
        ran = [Ran(cell, errors.get(id(cell)), twin, seen.get(id(twin))) for cell, twin in both]
        _score(assignment, stem, each, ran, modules)
    return handed, work


def _as_handed_out(assignment: Plain, stem: str, work: Notebook) -> Notebook:
    """Return a copy of the work without the hidden tests."""
    cells = []
    for cell in work["cells"]:
        is_ours = notebook.is_fixed(cell) and notebook.is_code(cell)
        handout = assignment.visible[stem] if is_ours else {}
        text = handout.get(notebook.grade_id(cell), cell["source"])
        is_same = text.strip() == cell["source"].strip()
        cells.append(cell | {"source": cell["source"] if is_same else text})
    return work | {"cells": cells}


def _run(assignment: Plain, handed: Submission, work: Work) -> Inquiry[Errors | Unreadable]:
    """Give each cell its outputs. Each notebook has a new process, and the files of the last."""
    beside = {path: handed.read(path) for path in handed.contents if not path.endswith(".ipynb")}
    beside |= {f"{k}.ipynb": notebook.dumps(v).encode(errors="replace") for k, v in work.items()}
    errors: Errors = {}
    for number, each in enumerate(work.values(), start=1):
        cells = [c for c in each["cells"] if notebook.runs(c) and c["source"].strip()]
        if not cells:
            continue
        steps: list[Step] = [Data(*file) for file in beside.items()]
        steps += [Whole(c["source"], assignment.seconds, notebook.is_check(c)) for c in cells]
        seen = yield [*steps, *[Leftovers()] * (number < len(work))]
        if isinstance(seen, Unreadable):
            return seen
        for cell, gave in zip(cells, seen[len(beside) :]):
            if error := _fill(cell, gave, assignment):
                errors[id(cell)] = error
        for gave in seen[len(steps) :]:
            with suppress(ValueError, TypeError, AttributeError, RecursionError):  # only a claim
                beside |= {k: b64decode(v) for k, v in json.loads(gave.found).items()}
    return errors


def _fill(cell: Cell, gave: Seen, assignment: Plain) -> Error | None:
    """Give a cell its outputs, and return its error."""
    try:
        found = json.loads(gave.found)
        outputs, error = [*map(_checked, found["outputs"])], Error.of(found["error"])
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        how = gave.observed.value if not isinstance(gave.observed, bytes) else "ended Python"
        outputs, error = [], Error("DeadKernelError", f"it {how}")
    if error and not any(each["output_type"] == "error" for each in outputs):
        said = {
            "ename": error.name,
            "evalue": error.text,
            "traceback": [f"{error.name}: {error.text}"],
        }
        outputs.append({"output_type": "error", **said})
    if pattern := assignment.ignored_errors:
        outputs = [
            o for o in outputs if o.get("name") != "stderr" or not re.search(pattern, o["text"])
        ]
    cell["outputs"] = outputs
    return error


def _checked(output: dict[str, Any]) -> Output:
    """Return an output with only what a notebook may hold, since it is only a claim."""
    kind = output["output_type"]
    if kind == "stream":
        name = "stderr" if output["name"] == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": str(output["text"])}
    if kind == "error":
        said = {"ename": str(output["ename"]), "evalue": str(output["evalue"])}
        return {"output_type": kind, **said, "traceback": [*map(str, output["traceback"])]}
    forms = {str(k): v for k, v in output["data"].items() if isinstance(v, str) and "json" not in k}
    forms["text/plain"] = forms.get("text/plain") or " "
    counted = {"output_type": kind, "execution_count": None} if kind == "execute_result" else {}
    return display(forms) | counted


def _score(assignment: Plain, stem: str, work: Notebook, ran: list[Ran], modules: set[str]) -> None:
    """Add each test's result, and what its student may be told of each other cell's error."""
    for at, (cell, *_) in enumerate(ran):
        if notebook.is_check(cell):
            score = None
            with suppress(ValueError):  # its last value is more than it is worth
                score = determine_grade(from_dict(cell))[0]
            title = assignment.column(stem, notebook.grade_id(cell))
            result = result_of(title, score, ran[: at + 1], modules)
            if result.hold:
                work["metadata"][KEY].setdefault("held", []).append(notebook.grade_id(cell))
            cell["outputs"].append(display(stored(result)))
        elif error := ran[at].shown:
            cell["outputs"].append(trouble(error.told))

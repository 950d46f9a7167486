"""Marking a notebook by its own test cells, with the scores that nbgrader gives their outputs."""

import copy
import json
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from nbformat import from_dict
from nbgrader.utils import determine_grade

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.notebook import KEY, Cell, Notebook, Work
from m269_grader.checks.result import CheckResult, Hold, Output, display, stored, trouble
from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.deriving.assignment import Plain
from m269_grader.diagnosis.asserts import left_to_a_person, result_of
from m269_grader.intake.submitted import Submission
from m269_grader.sandbox.jobs import Seen
from m269_grader.sandbox.protocol import Data, Leftovers, Step, Whole
from m269_grader.sandbox.runner import Inquiry, Runner
from m269_grader.scoring.ran import Error, Ran, warning
from m269_grader.scoring.sandbox_limits import Confinement, could_hide_a_lack
from m269_grader.scoring.tampering import Tampering

# Each takes long to import, and keeps no state that the students' processes mustn't share.
SLOW = ["numpy", "pandas", "scipy", "matplotlib.pyplot", "sympy", "networkx", "sklearn", "seaborn"]
SLOW += ["nose.tools", "pytest", "unittest.mock", "numpy.testing", "scipy.stats"]
ALIASES = {"matplotlib.pyplot": r"matplotlib|pylab", "unittest.mock": r"unittest|nose"}
NUMPY_NUMBER = re.compile(r"\Anp\.(?:float|u?int|longdouble)\d*\('?([^()']+)'?\)\Z")
Errors = dict[int, Error]  # by the id of each cell that has one


class Run(NamedTuple):
    """How a student's notebooks ran. Their cells hold the outputs."""

    errors: Errors
    left_out: list[str]  # why each file that one notebook wrote didn't reach the next


Doubts = dict[tuple[str, str], Hold]  # by notebook and grade_id, the tests that the model fails


def mark(
    runner: Runner, handed: Iterable[tuple[Submission, Work]], assignment: Plain
) -> Iterator[tuple[Submission, Work]]:
    """Fill in each notebook's outputs, or else its `problem`, and yield the work when done."""
    waiting = iter(handed)
    if not (first := next(waiting, None)):
        return
    imports = "\n".join(re.findall(r"(?m)^\s*(?:import|from|%matplotlib).*", assignment.given_code))
    runner.modules = [m for m in SLOW if re.search(rf"\b({ALIASES.get(m, m)})\b", imports)]
    [doubts] = runner.run([_try_the_model(assignment)], assignment.support)
    inquiries = (_inquiry(assignment, *each, doubts) for each in chain([first], waiting))
    yield from runner.run(inquiries, assignment.support)


def _try_the_model(assignment: Plain) -> Inquiry[Doubts]:
    """Run the model answer as a student's would be. Where it fails, the fault is no student's."""
    work = copy.deepcopy(assignment.model)
    run = yield from _run(assignment, own := assignment.model_files, work)
    doubts: Doubts = {}
    for stem, each in work.items():
        if isinstance(run, Unreadable):
            why = "the model answer can't be run on the grader either"
            advice = f"The model answer can't be run here: {run}. See c.M269 in the manual."
            hold = Hold("a model answer that runs", why, advice)
            doubts |= {(stem, notebook.grade_id(cell)): hold for cell in each["cells"]}
            continue
        code = [cell for cell in each["cells"] if notebook.is_code(cell)]
        ran = [Ran(cell, run.errors.get(id(cell)), cell, None) for cell in code]
        confinement = Confinement(assignment, _modules([*own, *assignment.support]), run.left_out)
        for at, cell in enumerate(code):
            if not notebook.is_check(cell):
                continue
            score, points = _nbgraders_score(cell), notebook.points(cell)
            # Some tests give nobody full marks, as when they score an accuracy.
            is_meant = score and not could_hide_a_lack(ran[: at + 1])
            if score != points and not is_meant:
                title = assignment.column(stem, name := notebook.grade_id(cell))
                doubts[stem, name] = confinement.model_fails(title, score, ran[: at + 1])
    return doubts


def _inquiry(
    assignment: Plain, handed: Submission, work: Work, doubts: Doubts
) -> Inquiry[tuple[Submission, Work]]:
    """Run the work. If anything fails, run it again as its student has it, with nothing hidden."""
    present = {stem: each for stem, each in work.items() if not notebook.is_missing(each)}
    public = {stem: _as_handed_out(assignment, stem, each) for stem, each in present.items()}
    is_all_public, others = public == present, handed.others(assignment)
    run = yield from _run(assignment, others, present)
    if isinstance(run, Unreadable):
        next(iter(work.values()))["metadata"][KEY]["problem"] = str(run)
        return handed, work

    errors = run.errors
    pairs = [p for stem in present for p in zip(present[stem]["cells"], public[stem]["cells"])]
    again: Run | Unreadable = run
    if is_all_public or not any(id(cell) in errors or warning(cell) for cell, _ in pairs):
        public = present
    else:
        for cell, twin in pairs:  # its error is in our own words, so it need not run out again
            if notebook.is_check(cell) and id(cell) in errors and errors[id(cell)].is_ours:
                twin["metadata"] = twin["metadata"] | {"tags": ["skip-execution"]}
        again = yield from _run(assignment, others, public)
    seen = {} if isinstance(again, Unreadable) else again.errors

    modules = _modules([*others, *assignment.support])
    left_out = [*handed.receipt.left_out, *run.left_out]
    confinement = Confinement(assignment, modules, left_out)
    own = {path[:-3]: files.decode(x)[0] for path, x in others.items() if path.endswith(".py")}
    for stem, each in present.items():
        both = [p for p in zip(each["cells"], public[stem]["cells"]) if notebook.is_code(p[0])]
        ran = [Ran(cell, errors.get(id(cell)), twin, seen.get(id(twin))) for cell, twin in both]
        authorship = Authorship(assignment.templates[stem]["cells"], _modules(others))
        model = assignment.model.get(stem, assignment.templates[stem])
        tampering = Tampering(authorship, model["cells"], own)
        _Scorer(assignment, stem, doubts, authorship, confinement, tampering).score(each, ran)
    return handed, work


def _modules(paths: Iterable[str]) -> set[str]:
    """Return the names under which these files could be imported."""
    return {path.split("/")[0].removesuffix(".py") for path in paths}


def _as_handed_out(assignment: Plain, stem: str, work: Notebook) -> Notebook:
    """Return a copy of the work without the hidden tests."""
    cells = []
    for cell in work["cells"]:
        is_ours = notebook.is_locked(cell) and notebook.is_code(cell)
        handout = assignment.visible[stem] if is_ours else {}
        text = handout.get(notebook.grade_id(cell), cell["source"])
        is_same = text.strip() == cell["source"].strip()
        cells.append(cell | {"source": cell["source"] if is_same else text})
    return work | {"cells": cells}


def _run(assignment: Plain, others: dict[str, bytes], work: Work) -> Inquiry[Run | Unreadable]:
    """Give each cell its outputs. Each notebook has a new process, and the files of the last."""
    beside = others | {
        f"{k}.ipynb": notebook.dumps(v).encode(errors="replace") for k, v in work.items()
    }
    # nbgrader runs every notebook, so one with no questions may prepare files for the later ones.
    preparing = {
        stem: copy.deepcopy(each)
        for stem, each in assignment.helpers.items()
        if stem < max(work, default="")
        and not re.search(rf"%run.*{re.escape(stem)}", assignment.given_code)
    }
    run, in_order = Run({}, []), sorted((preparing | work).items())
    for number, (_, each) in enumerate(in_order, start=1):
        cells = [c for c in each["cells"] if notebook.runs(c) and c["source"].strip()]
        if not cells:
            continue
        steps: list[Step] = [Data(*file) for file in beside.items()]
        steps += [Whole(c["source"], assignment.seconds, notebook.is_check(c)) for c in cells]
        seen = yield [*steps, *[Leftovers()] * (number < len(in_order))]
        if isinstance(seen, Unreadable):
            return seen
        for cell, gave in zip(cells, seen[len(beside) :]):
            if error := _fill(cell, gave, assignment):
                run.errors[id(cell)] = error
        for gave in seen[len(steps) :]:
            with suppress(ValueError, TypeError, AttributeError, RecursionError):  # only a claim
                for path, content in json.loads(gave.found).items():
                    if content is None:
                        run.left_out.append("it writes more than can be kept for its next notebook")
                    else:
                        beside[path] = b64decode(content)
    return run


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
    if kind == "execute_result":  # NumPy 2 shows a number so that nbgrader can't read it as marks
        forms["text/plain"] = NUMPY_NUMBER.sub(r"\1", forms["text/plain"])
    counted = {"output_type": kind, "execution_count": None} if kind == "execute_result" else {}
    return display(forms) | counted


def _nbgraders_score(test: Cell) -> float | None:
    """Return what nbgrader gives a test's outputs, or None if they end in more than its marks."""
    with suppress(ValueError):
        return float(determine_grade(from_dict(test))[0])
    return None


@dataclass(frozen=True)
class _Scorer:
    """Scores the tests of one student's notebook, or leaves them to a person."""

    assignment: Plain
    stem: str
    doubts: Doubts
    authorship: Authorship
    confinement: Confinement
    tampering: Tampering

    def score(self, work: Notebook, ran: list[Ran]) -> None:
        """Add each test's result, and what its student may be told of each other cell's error."""
        for at, (cell, *_) in enumerate(ran):
            if notebook.is_check(cell):
                result = self._result(ran[: at + 1])
                if result.hold:
                    work["metadata"][KEY].setdefault("held", []).append(notebook.grade_id(cell))
                cell["outputs"].append(display(stored(result)))
            elif error := ran[at].shown:
                cell["outputs"].append(trouble(error.told))

    def _result(self, ran: list[Ran]) -> CheckResult:
        test, name = ran[-1].cell, notebook.grade_id(ran[-1].cell)
        title, points = self.assignment.column(self.stem, name), notebook.points(test) or 0
        if (score := _nbgraders_score(test)) is None:
            hold = Hold(
                "a test that nbgrader can score", "its test ends in a number above its marks"
            )
            return left_to_a_person(title, points, hold)
        doubt = self.tampering.hold([each.cell for each in ran]) if score else None
        if score < points:
            doubt = doubt or self.doubts.get((self.stem, name)) or self.confinement.hold(ran)
        if doubt:
            return left_to_a_person(title, points, doubt)
        return result_of(title, score, ran, self.authorship)

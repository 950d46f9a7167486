"""Trying an exercise for real before anything is handed out."""

import copy
import json
import re
from functools import partial
from itertools import product

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook, grade_id
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.hidden_region import checks_in
from m269_grader.authoring.practice import coach_files
from m269_grader.checks.result import CheckResult, result_in, troubles_in
from m269_grader.course.errors import BadCheck, Problem, Unreadable
from m269_grader.pipeline.mark import mark
from m269_grader.sandbox.protocol import Data, Step, Task
from m269_grader.sandbox.runner import Runner
from m269_grader.sandbox.student import handout
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import Scheme


def verify(material: Material, source: Notebook, runner: Runner) -> None:
    """Make sure that the reference gets full marks, the stubs none, and nothing leaks."""
    _no_leaks(material)
    blank = copy.deepcopy(source)
    for cell, stub in zip(blank["cells"], material.notebook["cells"]):
        if notebook.is_answer(cell):
            cell["source"] = stub["source"]
    name, versions = material.name, {True: copy.deepcopy(source), False: blank}
    scheme = Scheme({name: checks_in(source)}, material.beside)
    marked = dict(mark(runner, scheme, [(k, Restored({name: v})) for k, v in versions.items()]))
    for solved in versions:
        done = marked[solved][name]
        if problem := notebook.problem(done):
            raise Problem(f"{material.path} can't be run: {problem}.")
        for cell in filter(notebook.runs, done["cells"]):
            troubles, result = troubles_in(cell["outputs"]), result_in(cell["outputs"])
            with material.blaming(cell):
                if solved and troubles:
                    raise BadCheck(f"with the reference answers, it fails. {troubles[0]}")
                if result and solved and result.review:
                    left = f"answers like the reference's {result.name} are left for you to mark"
                    material.warnings.append(f"{left}: {result.review.why}. {result.review.advice}")
                elif result and solved and not result.right:
                    cause = f"the reference answer gets only {result.score:g} marks"
                    raise BadCheck(f"{cause}: {_why(result)}")
                if result and not solved and result.score:
                    raise BadCheck(f"the untouched stub gets {result.score:g} marks, not 0")
    _run_handout(material, source, runner)


def _run_handout(material: Material, source: Notebook, runner: Runner) -> None:
    """Run the handout with the model answers, as a student would: with its tables and coach."""
    cells = [*filter(notebook.runs, source["cells"])]
    work = partial(handout.run, [notebook.without_secrets(cell["source"]) for cell in cells])
    steps: list[Step] = [Data(*each) for each in coach_files(material).items()]
    [seen] = runner.do([[*steps, Task(None, work)]], material.files)
    if isinstance(seen, Unreadable) or not seen[-1].found:
        raise Problem(f"{material.path} doesn't run to its end with the reference answers.")
    for cell, error in zip(cells, json.loads(seen[-1].found)):
        if "the table must be a list or tuple with at least one row" in error:
            material.warnings.append(
                f"the table in {grade_id(cell)} is empty, so students see an error."
            )
        elif error:
            with material.blaming(cell):
                raise BadCheck(f"in the handout, with the reference answers, it fails.\n{error}")


def _why(result: CheckResult) -> str:
    """Say why the model answer didn't get full marks for a check."""
    if result.not_run:
        return f"it {result.not_run.value}."
    if result.breach or result.findings:
        texts = [result.breach, *(finding.text for finding in result.findings)]
        return " ".join(texts).strip().replace("`", "")
    for requirement in result.requirements:
        if failure := requirement.failure:
            actual = failure.actual or "an error"
            return f"{failure.code[:200]!r} gives {actual}, not {failure.expected}. {failure.note}"
    return "all hidden cases have one answer, so a constant would pass. Add a case with another."


def _no_leaks(material: Material) -> None:
    """Make sure that no cell or file of the handout holds an answer or a rubric."""

    def squeezed(text: str) -> str:
        """Return a text without its spacing or its choice of quotes."""
        return re.sub(r"\s+", "", text).replace('"', "'")

    answers = [check.function for check in material.exercise.checks]
    secrets = {f"the answer to {each.__name__}": excerpt(each).body for each in answers}
    for name, written in material.exercise.written.items():
        secrets[f"the model answer to {name}"] = written.model
        secrets[f"the rubric for {name}"] = written.scheme
    secrets |= {f"the model rows of {each.name}": each.model for each in material.exercise.tables}
    cells = enumerate(material.notebook["cells"], start=1)
    places = {f"{material.path}, cell {grade_id(cell) or n}": cell["source"] for n, cell in cells}
    places |= {
        str(file): file.read_text("utf-8", "replace") for file in [*material.files.values()][1:]
    }
    for (place, text), (what, secret) in product(places.items(), secrets.items()):
        if squeezed(secret) and squeezed(secret) in squeezed(text):
            raise Problem(f"{place}: it holds {what}, and students would get it. Take that out.")

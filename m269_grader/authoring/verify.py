"""Trying an exercise for real before anything is handed out."""

import copy
import re
from itertools import product

from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks.result import CheckResult, result_in, troubles_in
from m269_grader.course import BadCheck, Notebook, Problem, notebook
from m269_grader.course.notebook import grade_id
from m269_grader.grading.pipeline import mark
from m269_grader.grading.runner import Runner
from m269_grader.grading.trial import Scheme


def verify(material: Material, source: Notebook, runner: Runner) -> None:
    """Make sure that the reference gets full marks, the stubs none, and nothing leaks."""
    _no_leaks(material)
    blank = copy.deepcopy(source)
    for cell, stub in zip(blank["cells"], material.notebook["cells"]):
        if notebook.is_answer(cell):
            cell["source"] = stub["source"]
    work = [(True, copy.deepcopy(source)), (False, blank)]
    for solved, done in sorted(mark(runner, work, Scheme(material.files)), reverse=True):
        if problem := notebook.problem(done):
            raise Problem(f"{material.path} can't be run: {problem}.")
        for cell in filter(notebook.runs, done["cells"]):
            troubles, result = troubles_in(cell["outputs"]), result_in(cell["outputs"])
            with material.blaming(cell):
                if solved and troubles:
                    raise BadCheck(f"with the reference answers, it fails. {troubles[0]}")
                if result and solved and not result.right:
                    cause = f"the reference answer gets only {result.score:g} marks"
                    raise BadCheck(f"{cause}: {_why(result)}")
                if result and not solved and result.score:
                    raise BadCheck(f"the untouched stub gets {result.score:g} marks, not 0")


def _why(result: CheckResult) -> str:
    if result.not_run:
        return f"it {result.not_run.value}."
    for verdict in result.verdicts:
        if failure := verdict.failure:
            actual = failure.actual or "an error"
            return f"{failure.code[:200]!r} gives {actual}, not {failure.expected}. {failure.note}"
    return "all hidden cases have one answer, so a constant would pass. Add a case with another."


def _no_leaks(material: Material) -> None:
    def squeezed(text: str) -> str:
        return re.sub(r"\s+", "", text).replace('"', "'")

    answers = [check.function for check in material.exercise.checks]
    secrets = {f"the answer to {each.__name__}": excerpt(each).body for each in answers}
    for name, written in material.exercise.written.items():
        secrets[f"the model answer to {name}"] = written.model
        secrets[f"the rubric for {name}"] = written.rubric
    cells = enumerate(material.notebook["cells"], start=1)
    places = {f"{material.path}, cell {grade_id(cell) or n}": cell["source"] for n, cell in cells}
    places |= {str(file): file.read_text("utf-8", "replace") for file in material.files[1:]}
    for (place, text), (what, secret) in product(places.items(), secrets.items()):
        if squeezed(secret) and squeezed(secret) in squeezed(text):
            raise Problem(f"{place}: it holds {what}, and students would get it. Take that out.")

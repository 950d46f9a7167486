"""Cells that were run whole, and nbgrader's rule for scoring a test cell by its outputs."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from nbformat import from_dict
from nbgrader.utils import determine_grade

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import statements_of
from m269_grader.analysis.notebook import Cell
from m269_grader.checks.check import PASSES, Check
from m269_grader.checks.result import (
    CheckResult,
    Failure,
    ManualReview,
    Output,
    RequirementResult,
    capitalised,
    display,
)
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.protocol import CellError, CellRun
from m269_grader.scoring.judge import Judgement, examine
from m269_util import Ending, Observation, quote_line

NUMPY_NUMBER = re.compile(r"\Anp\.(?:float|u?int|longdouble)\d*\('?([^()']+)'?\)\Z")
TOO_HIGH = ManualReview(
    "a test that nbgrader can score", "its test ends in a number above its marks"
)


class RanCell(NamedTuple):
    """A cell that has been run whole, with its outputs and the error that stopped it."""

    cell: Cell
    outputs: list[Output]
    error: CellError | None

    @property
    def warning(self) -> str:
        """What the cell wrote to stderr."""
        return "".join(output["text"] for output in self.outputs if output.get("name") == "stderr")

    @property
    def score(self) -> float | None:
        """What nbgrader gives a test with these outputs, or None if they end in too many marks."""
        with suppress(ValueError):
            return float(determine_grade(from_dict(self.cell | {"outputs": self.outputs}))[0])
        return None


def judge_test_cell(check: Check, test: RanCell) -> Judgement:
    """Score a test cell as nbgrader does: by its error, its warnings and any number at its end."""
    [requirement], score = check.requirements, test.score
    seen = Observation()
    if test.error:
        seen = Observation(ending=Ending.RAISED, error=f"{test.error.name}: {test.error.text}")
    evidence = [examine(requirement, [seen])]
    if score is None:
        return Judgement(left_for_review(check, TOO_HIGH), evidence)
    has_passed = score >= requirement.marks and not (test.error or (test.warning and not score))
    failure = None if has_passed else Failure()  # a hidden test's own words mustn't be shown
    results = [
        RequirementResult(
            PASSES, requirement.marks - (0 if has_passed else score), has_passed, failure
        )
    ]
    if score and not has_passed:
        results.insert(0, RequirementResult("it earns part of the marks", score, earned=True))
    result = CheckResult(check.name, score, results, subjects=[*check.subjects])
    return Judgement(result, evidence, is_proven=True)


def left_for_review(check: Check, review: ManualReview) -> CheckResult:
    """Return the result of a test cell that gets no automatic marks."""
    results = [RequirementResult(each.name, each.marks) for each in check.requirements]
    return CheckResult(check.name, 0.0, results, review=review)


def read_cell(cell: Cell, gave: StepResult, ignored_errors: str) -> RanCell:
    """Return a cell's outputs and error, from the JSON that the student's process sent for it.

    If that can't be read, the cell counts as having ended Python. Warnings that match
    `ignored_errors` are dropped, so that they cost no marks.
    """
    try:
        run = msgspec.convert(json.loads(gave.found), CellRun)
        outputs, error = [*map(_sanitised, run.outputs)], run.error
    except (
        ValueError,
        LookupError,
        AttributeError,
        TypeError,
        RecursionError,
        msgspec.MsgspecError,
    ):
        how = "ended Python" if isinstance(gave.observed, bytes) else gave.observed.value
        outputs, error = [], CellError("DeadKernelError", f"it {how}")
    if error and not any(output["output_type"] == "error" for output in outputs):
        facts = {"ename": error.name, "evalue": error.text}
        outputs.append({"output_type": "error", **facts, "traceback": [": ".join(facts.values())]})
    if ignored_errors:
        outputs = [
            output
            for output in outputs
            if output.get("name") != "stderr" or not re.search(ignored_errors, output["text"])
        ]
    return RanCell(cell, outputs, error)


def _sanitised(output: dict[str, Any]) -> Output:
    """Return a cell's output with only what a notebook may hold, as student code may forge it."""
    kind = output["output_type"]
    if kind == "stream":
        name = "stderr" if output["name"] == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": str(output["text"])}
    if kind == "error":
        facts = {"ename": str(output["ename"]), "evalue": str(output["evalue"])}
        return {"output_type": kind, **facts, "traceback": [*map(str, output["traceback"])]}
    forms = {str(k): v for k, v in output["data"].items() if isinstance(v, str) and "json" not in k}
    forms["text/plain"] = forms.get("text/plain") or " "
    if kind != "execute_result":
        return display(forms)
    # NumPy 2 shows a number so that nbgrader can't read it as marks.
    forms["text/plain"] = NUMPY_NUMBER.sub(r"\1", forms["text/plain"])
    return display(forms) | {"output_type": kind, "execution_count": None}


def was_stopped(error: CellError) -> bool:
    """Tell whether we stopped the cell, or Python ended, so that the error's words are our own."""
    return error.name in ("CellTimeoutError", "DeadKernelError")


def error_sentence(error: CellError) -> str:
    """Return a cell's error as a sentence, such as "KeyError: 'a'."."""
    what = f"{error.name}: {error.text}".strip().removesuffix(":")
    if was_stopped(error):
        what = capitalised(error.text)
    return what if what.endswith((".", "?", "!")) else f"{what}."


def error_with_lines(error: CellError) -> str:
    """Return a cell's error, followed by the outermost and the innermost line that led to it."""
    places = dict.fromkeys([*error.places[:1], *error.places[-1:]])
    lines = " → ".join(quote_line(place.function, place.line, place.code) for place in places)
    return f"{error_sentence(error)} {lines}".strip()


def failed_above(ran: Sequence[RanCell]) -> list[RanCell]:
    """If the last cell has a NameError, return the failed cell above that probably caused it.

    That is the nearest one that could have defined the name, or else the last answer cell, if it
    failed. If that has a NameError too, it is what caused that. The list has at most one cell.
    """
    error = ran[-1].error
    if not (error and error.name == "NameError"):
        return []
    for name in re.findall(r"name '(\w+)'", error.text)[:1]:
        for at, above in reversed([*enumerate(ran[:-1])]):
            if above.error and any({name, "*"} & s.binds for s in statements_of(above.cell)):
                return failed_above(ran[: at + 1]) or [above]
    last_answer = [each for each in ran[:-1] if notebook.is_answer(each.cell)][-1:]
    return [each for each in last_answer if each.error]


def errors_behind(ran: Sequence[RanCell]) -> list[CellError]:
    """Return the error of the last of these cells, after that of any cell that caused it."""
    return [each.error for each in [*failed_above(ran), ran[-1]] if each.error]

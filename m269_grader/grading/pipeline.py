"""The one way from a repaired notebook to its marks: run its cells and cases, then judge."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from m269_grader.checks import spec
from m269_grader.checks.judge import judge
from m269_grader.checks.observation import Calls, Code, Event, Step
from m269_grader.checks.result import CHECK_MIME, TROUBLE_MIME, NotRun, Output, display, stored
from m269_grader.checks.spec import HiddenCheck
from m269_grader.course import KEY, Cell, Notebook, Unreadable, files, notebook
from m269_grader.course.names import closure, names_in
from m269_grader.grading.runner import Key, Runner

MOST_VERDICTS = 2000  # that are kept to be looked up
Plan = list[tuple[Cell, HiddenCheck | None, Step]]


def mark(
    runner: Runner, work: Iterable[tuple[Key, Notebook]], beside: Sequence[Path]
) -> Iterator[tuple[Key, Notebook]]:
    """Fill in each notebook's outputs, or else its `problem`, and yield it once it is done."""
    verdicts: dict[tuple[HiddenCheck, str | NotRun], dict[str, Any]] = {}

    def judged(check: HiddenCheck, observed: bytes | NotRun) -> dict[str, Any]:
        key = check, files.digest(observed) if isinstance(observed, bytes) else observed
        verdicts[key] = verdicts.pop(key, {}) or stored(judge(check, observed))
        if len(verdicts) > MOST_VERDICTS:
            del verdicts[next(iter(verdicts))]
        return verdicts[key]

    plans = ((key, each, _plan(each)) for key, each in work)
    jobs = ((each, [step for _, _, step in each[2]]) for each in plans)
    for (key, done, plan), seen in runner.run(jobs, beside):
        for cell in filter(notebook.is_check, done["cells"]):
            _score(cell, {"text/plain": "This check gave no result, so it scores 0."}, 0.0)
        for (cell, check, step), gave in zip(plan, seen if isinstance(seen, list) else []):
            if check and isinstance(step, Calls):
                forms = judged(check, gave.observed)
                data = forms[CHECK_MIME] | {"calls": step.helpers}
                _score(cell, forms | {CHECK_MIME: data}, data["score"])
            elif not notebook.is_check(cell):
                cell["outputs"] = [_output(*each) for each in gave.said]
        if isinstance(seen, Unreadable):
            done["metadata"].setdefault(KEY, {})["problem"] = str(seen)
        yield key, done


def _plan(work: Notebook) -> Plan:
    """Return the steps. Of a check cell, only what is above the hidden cases is sent as code."""
    plan: Plan = []
    needs: dict[str, set[str]] = {}  # of each function, as it was last defined
    for cell in filter(notebook.runs, work["cells"]):
        source, check = cell["source"], None
        if notebook.is_check(cell):
            source, check = notebook.REGIONS.split(source)[0], spec.find(source)
        names = names_in(source)
        plan.append((cell, None, Code(names.python, notebook.is_fixed(cell))))
        needs |= {name: names.needs.get(name, set()) for name in names.functions}
        if check:
            helpers = sorted(closure({check.function}, needs) & needs.keys() - {check.function})
            plan.append((cell, check, check.calls._replace(helpers=helpers)))
    return plan


def _score(cell: Cell, forms: dict[str, Any], score: float) -> None:
    """Give a check the outputs from which nbgrader reads `score`. None would be full marks."""
    marks = display({"text/plain": str(min(score, notebook.points(cell) or 0))})
    last = marks | {"output_type": "execute_result", "execution_count": None}
    cell["outputs"] = [display(forms), last]
    cell["source"] = notebook.without_secrets(cell["source"])  # a wall of base64


def _output(event: Event, text: str) -> Output:
    trouble: dict[str, Any] = {TROUBLE_MIME: {"text": text}} if event is Event.FAILED else {}
    return display({"text/plain": text} | trouble)

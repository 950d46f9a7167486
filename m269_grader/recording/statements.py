"""The search for a fix, where some of the cases are a test cell's own statements."""

import re
from collections.abc import Callable
from dataclasses import replace

from m269_coach.fixes.bench import PASSED, Bench
from m269_coach.fixes.search import search, watchdog
from m269_coach.fixes.task import Found, Task
from m269_coach.recorded import Alike, Asserted
from m269_util import Caller, Case, is_plain

WRAPPER = "m269_cell"  # the function that a cell is made into
MOST_STEPS = 150_000  # of the model answer, on one case


def search_by_tests(task: Task, beat: Callable[[], object]) -> list[Found]:
    """Search with those of a test's statements that the model answer passes out of their cell."""
    if not any(isinstance(case.expected, Asserted) for cases in task.cases for case in cases):
        return search(task, beat)
    return _search(task, "", beat)


def search_in_a_cell(task: Task, call: str, beat: Callable[[], object]) -> list[Found]:
    """Search in a cell that has been made a function, whose first and last lines aren't its own.

    A fix is preferred if that `call` of the function gives what the model answer's does.
    """
    wrapped = task.starts[0].text

    def admits(edited: str) -> bool:
        """Tell whether an edit mends the cell's own work, and doesn't just do that again."""
        return keeps_its_frame(wrapped, edited) and _redone(edited) <= _redone(wrapped)

    return _search(task._replace(admits=admits), call, beat)


def _redone(wrapped: str) -> int:
    r"""Count the statements of a wrapped cell that set a variable anew, without reading it.

    A variable may start again from its first value, such as 0, as often as it likes.

    >>> [_redone(f"    n = 0\n    for x in xs:\n        n = {x}") for x in (0, "n + 1", "sum(xs)")]
    [0, 0, 1]
    """
    found = re.findall(r"(?m)^ +(\w+) *=(?!=) *(.*)", wrapped)
    settings = {(name, value) for name, value in found if not re.search(rf"\b{name}\b", value)}
    return len(settings) - len({name for name, _ in settings})


def keeps_its_frame(wrapped: str, edited: str) -> bool:
    """Tell whether an edit keeps the lines that make a cell a function, and adds no return."""
    old, new = wrapped.split("\n"), edited.split("\n")
    return (old[0], old[-1]) == (new[0], new[-1]) and _own_returns(edited) == 1


def _own_returns(wrapped: str) -> int:
    """Count the `return` statements that would be outside any function, in the cell itself."""
    inner = re.sub(r"(?m)^( +)def .*(\n(\1 .*)?$)*", "", wrapped)
    return len(re.findall(r"(?m)(^|:) *return\b", inner))


def _search(task: Task, call: str, beat: Callable[[], object]) -> list[Found]:
    """Try the model answer on the cases, and then search with those that it passes."""
    if answer := task.answer:
        caller = Caller({}, is_watching=False)
        bench = Bench(caller, task.function, task.setup, answer.snippets, uses=task.uses)
        with caller.limited(watchdog(lambda: bench.work, beat), scripted=True):
            groups = [
                [x for case in cases if (x := _measured(bench, task, case))] for cases in task.cases
            ]
            task = task._replace(cases=[cases for cases in groups if cases])
            seen = bench.observe(call, (), MOST_STEPS)[0] if call else None
            if seen and seen.has_returned and is_plain(seen.value):
                task = task._replace(new_cases=[Case(call, Alike(seen.value))])
    return search(task, beat) if task.cases else []


def _measured(bench: Bench, task: Task, case: Case) -> Case | None:
    """Return a case with the steps that the model answer takes on it, unless that fails it."""
    assert task.answer
    if not isinstance(case.expected, Asserted):
        return case
    bench.load(task.answer.at, task.answer.text)
    result = bench.run(case, MOST_STEPS)
    return replace(case, expected=Asserted(result.steps)) if result.closeness == PASSED else None

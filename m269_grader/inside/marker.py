"""The marker: what a check cell's `test` is while a submission is graded."""

import hashlib
import html
import random
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import m269_util
from m269_grader.inside import limits
from m269_grader.inside.hidden import HiddenCheck, HiddenRequirement, define, unpack
from m269_grader.inside.judging import Judge, observe, shown
from m269_grader.result import (
    CHECK_MIME,
    NOT_ATTEMPTED,
    NOT_DEFINED,
    CheckResult,
    Failure,
    Verdict,
)


def _display(data: dict[str, Any]) -> None:
    sys.modules["IPython"].display.display(data, raw=True)


publish: Callable[[dict[str, Any]], None] = _display  # the guard puts its own here
crashed = ""  # the engine sets this to how the next check ended Python last time
_stopped: set[str] = set()
_marked: dict[str, Any] = {}


class Marker:
    """Marks a function on hidden cases, when called as `test(function, table)`."""

    def __init__(self, version: int, packed: str) -> None:
        self.check = unpack(version, packed)
        self.names = sys._getframe(1).f_globals
        for name in self.check.names:  # a NameError would leave no result
            self.names.setdefault(name, None)

    def __call__(self, function: Any, *_table: object, **_options: object) -> float:
        """Show the result as the cell's output, and return the marks."""
        global crashed
        self.names["test"] = m269_util.test
        why, crashed = crashed, ""
        # After `f = f(3)` in a scratch cell, later answers must still be able to call f.
        self.names.update({n: f for n, f in _marked.items() if not callable(self.names.get(n))})
        _marked[self.check.function] = function
        # A scratch cell's stand-ins for these would hide a right game from us.
        replaced: dict[str, Any] = {
            n: self.names.pop(n) for n in ("print", "input") if n in self.names
        }
        result = mark(self.check, function, self.names, _stopped, why)
        self.names.update(replaced)
        text = summary(result)
        page = f"<pre>{html.escape(text)}</pre>"
        publish({CHECK_MIME: asdict(result), "text/plain": text, "text/html": page})
        return result.score


def mark(
    check: HiddenCheck,
    function: Any,
    notebook: dict[str, Any],
    stopped: set[str],
    not_run: str = "",
) -> CheckResult:
    """Mark `function`. `stopped` collects the names of functions that overran."""
    calls = sorted(_reachable(function, notebook) - {check.function})
    nothing = [Verdict(each.name, each.marks, earned=False) for each in check.requirements]
    result = CheckResult(check.function, 0.0, nothing, calls, not_run)
    if not_run or not callable(function):
        return replace(result, not_run=not_run or NOT_DEFINED)
    trial = Trial(check, function, notebook, stopped, calls)
    failures = [trial.run(each) for each in check.requirements]
    if trial.all_stubs:
        return replace(result, not_run=NOT_ATTEMPTED)
    # Until it gives two different right answers, it could be a constant.
    proven = len(trial.answers) > 1
    verdicts = [
        Verdict(each.name, each.marks, proven and not failure, failure)
        for each, failure in zip(check.requirements, failures)
    ]
    score = round(sum(each.marks for each in verdicts if each.earned), 2)
    result = replace(result, score=float(score), verdicts=verdicts)
    if result.right:
        return result
    behaviour = trial.failures.hexdigest()[:16]
    mistake, hint = check.mistakes.get(behaviour, ("", ""))
    return replace(result, behaviour=behaviour, mistake=mistake, hint=hint)


class Trial:
    """One function's way through a check's requirements."""

    def __init__(
        self,
        check: HiddenCheck,
        function: Any,
        notebook: dict[str, Any],
        stopped: set[str],
        calls: list[str],
    ) -> None:
        self.names = define(check.setup) | {check.function: function}
        self.name, self.notebook, self.stopped, self.calls = (
            check.function,
            notebook,
            stopped,
            calls,
        )
        self.answers: set[str] = set()
        self.failures = hashlib.sha256()
        self.all_stubs = True

    def run(self, requirement: HiddenRequirement) -> Failure | None:
        """Run every case of `requirement`, and return the first failure."""
        judge, first = Judge(requirement), None
        suspect = self.stopped & {self.name, *self.calls}
        random.seed(0)
        with limits.limited(
            limits.SECOND_CHANCE if suspect else requirement.seconds, self.notebook
        ):
            for number, case in enumerate(requirement.cases):
                seen = observe(case, self.names)
                self.all_stubs &= isinstance(seen.error, NotImplementedError)
                if judge.passes(case, seen):
                    if len(self.answers) < 2 and not (case.visible or requirement.side_effect):
                        self.answers.add(shown(seen.value, 1000))
                    continue
                first = first or judge.failure(case, seen, self.notebook.get("__name__"))
                if requirement.marks:
                    gist = f"{requirement.name} {number} {judge.gist(case, seen)}\n"
                    self.failures.update(gist.encode(errors="replace"))
                if seen.stopped:
                    self.stopped.add(self.name)
                    break
        return first


def _reachable(function: Any, notebook: dict[str, Any]) -> set[str]:
    """Return the names of the notebook's functions that `function` may call."""
    found: set[str] = set()
    waiting = [function]
    while waiting:
        item = waiting.pop()
        if isinstance(item, partial):
            waiting.append(item.func)
        elif isinstance(item, FunctionType):
            waiting.append(item.__code__)
        elif isinstance(item, type):
            waiting += [each for each in vars(item).values() if isinstance(each, FunctionType)]
        elif isinstance(item, CodeType):
            names = {name for name in item.co_names if callable(notebook.get(name))} - found
            found |= names
            waiting += [*item.co_consts, *(notebook[name] for name in names)]
    return found


def summary(result: CheckResult) -> str:
    """Return the result as a marker reads it in Formgrader."""
    total = sum(each.marks for each in result.verdicts)
    lines = [f"{result.function}: {result.score:g} of {total:g}"]
    if result.not_run:
        return f"{lines[0]}\n{result.function} {result.not_run}."
    if result.mistake:
        lines.append(f"Behaves like a known mistake: {result.mistake}.")
    for each in result.verdicts:
        if each.marks:
            lines.append(f"{'✓' if each.earned else '✗'} {each.name} ({each.marks:.3g})")
    return "\n".join(lines)

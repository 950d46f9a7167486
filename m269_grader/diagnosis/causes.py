"""Causes that the student would meet in their own notebook, before any case is compared."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from m269_coach.findings.returns_none import why_none
from m269_grader.analysis import stubs
from m269_grader.analysis.statements import IMPORTS
from m269_grader.checks.result import Failure, NotRun, RequirementResult, capitalised
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.program import PlacedStatement
from m269_grader.scoring.trial import Trial

# In the student's own kernel, such a statement may do no harm.
HARMLESS = re.compile(r"called input|stopped, |ModuleNotFoundError: No module named '(\w+)")


def of(scored: Scored, results: list[RequirementResult]) -> Iterator[str]:
    """Yield each cause of a function's failures as a sentence, the most basic first."""
    trial, name = scored.handed_in, f"`{scored.handed_in.name}`"
    failures = [result.failure for result in results if result.failure]
    yield from _syntax_errors(trial)
    if stopped := failure_above(trial):
        yield f"In your notebook, a cell stops before it defines what {name} needs. {stopped}"
    for statement in shadows(trial)[:2]:
        replaced, line = min(statement.binds), _first_line(statement)
        yield f"{name} uses `{replaced}`, which this line of yours replaces: `{line}`."
    yield from _repeated_definition(trial)
    for definition in (last.node for last in trial.definitions[-1:] if last.node):
        yield from _leftover_raises(scored, definition)
        yield from _unwritten_methods(scored, definition)
        nones = [failure.code for failure in failures if failure.actual == "None"]
        yield from filter(None, dict.fromkeys(why_none(definition, code) for code in nones))
    if not (trial.syntax_errors or stopped):
        yield from _undefined_names(scored, failures)
    if scored.keeps_state:
        yield f"{name} keeps something from one call to the next, which changes its results."
    yield from dict.fromkeys(failure.cause for failure in failures if failure.cause)


def failure_above(trial: Trial) -> str:
    """Return an error that ends a cell above code that the function needs, if there is one.

    The grader goes on to the next statement, but the student's own kernel doesn't.
    """
    needed = {s.part: s.numbers[0] for s in trial.statements if s.numbers}
    for (part, number), text in trial.program.failed.items():
        if 0 <= number < needed.get(part, 0):
            harmless = HARMLESS.match(text)
            module = (harmless and harmless[1]) or ""
            if not harmless or get_close_matches(module, sys.stdlib_module_names, cutoff=0.85):
                return capitalised(text[:600])
    return ""


def shadows(trial: Trial) -> list[PlacedStatement]:
    """Return the student's statements that replace a built-in or given name that the code uses."""
    given = [statement for statement in trial.program.statements if statement.is_given]
    used = {name for statement in trial.statements if statement.defines for name in statement.reads}
    names = used & {*(statement.defines for statement in given), *vars(builtins)}
    given_texts = {statement.text for statement in given}
    return [
        replace(statement, binds=statement.binds & names)
        for statement in trial.program.statements
        if statement.node and not isinstance(statement.node, IMPORTS)
        if statement.text not in given_texts and statement.binds & names
    ]


def _first_line(statement: PlacedStatement) -> str:
    """Return a statement's first line, to quote."""
    return statement.text.partition("\n")[0][:200]


def _syntax_errors(trial: Trial) -> Iterator[str]:
    """Yield each syntax error in a cell of the function or its helpers, with its line."""
    name, definitions = f"`{trial.name}`", trial.definitions
    for at, error in trial.syntax_errors.items():
        binds = {bound for s in trial.own if s.part == at for bound in s.binds}
        whose = name if trial.name in binds else f"`{min(binds)}`, which {name} needs,"
        lines = trial.program.python(at).split("\n")[error.lineno - 1 :] if error.lineno else []
        quoted = f" in line {error.lineno}: `{lines[0].strip()[:200]}`" if lines else ""
        what = f"{type(error).__name__}: {error.msg[:200] or 'it is too complex'}"
        stop = "" if what.endswith("?") else "."
        yield f"The cell of {whose} has an error{quoted}. {what}{stop}"
        if definitions and definitions[-1].part < at and trial.name in binds:
            yield f"That cell doesn't run, so an earlier definition of {name} counted."


def _repeated_definition(trial: Trial) -> Iterator[str]:
    """Say so if the function's last definition replaces a different attempt at it."""
    found = trial.definitions
    if any(not stubs.is_stub(s.node) and s.text != found[-1].text for s in found[:-1]):
        times = "twice" if len(found) == 2 else f"{len(found)} times"
        stub = ", which is still the stub," if stubs.is_stub(found[-1].node) else ""
        counted = f"The last definition{stub} counted, as with Run All."
        yield f"`{trial.name}` is defined {times}. {counted}"


def _leftover_raises(scored: Scored, definition: ast.stmt) -> Iterator[str]:
    """Point at the stub's `raise` in each written function or method, if cases end in it."""
    if not any(error.startswith("NotImplementedError") for error in scored.found.errors):
        return
    for function in stubs.functions_in(definition):
        raises = [node for node in ast.walk(function) if isinstance(node, ast.Raise)]
        leftovers = [*filter(stubs.is_stubs_raise, raises)]
        if leftovers and not stubs.is_stub(function):
            line = f"Line {leftovers[0].lineno} is a leftover `raise NotImplementedError()`"
            yield f"{line} from the stub. It raises that error whenever it is reached."


def _unwritten_methods(scored: Scored, definition: ast.stmt) -> Iterator[str]:
    """Say which of the methods that the cases call are still stubs, or aren't there."""
    if not isinstance(definition, ast.ClassDef):
        return
    methods = {method.name: method for method in stubs.functions_in(definition)}
    code = "\n".join(case.code for case in scored.best.check.marked_cases)
    called = {*re.findall(r"\.(\w+)", code), *(["__len__"] if "len(" in code else [])}
    for name, method in [] if stubs.is_stub(definition) else methods.items():
        raises = any(map(stubs.is_stubs_raise, method.body))
        if stubs.is_stub(method) and (name in called or (raises and name == "__init__")):
            yield f"`{definition.name}.{name}` is not attempted yet."
    pattern = rf"'{definition.name}' object has no attribute '(\w+)'"
    lacking = re.findall(pattern, "\n".join(scored.found.errors))
    for name in sorted(called.intersection(lacking) - methods.keys()):
        advice = "Check its spelling and its indentation."
        yield f"`{definition.name}` has no method `{name}`. {advice}"


def _undefined_names(scored: Scored, failures: list[Failure]) -> Iterator[str]:
    """Say which name is missing, and which of the student's statements failed to give it."""
    trial, is_undefined = scored.handed_in, scored.result.not_run is NotRun.NOT_DEFINED
    notes = " ".join(failure.note for failure in failures)
    names = re.findall(r"NameError: name '(\w+)' is not defined", notes)
    names = [name for name in names if any(f"'{name}'" in error for error in scored.found.errors)]
    if names:
        yield f"`{trial.name}` needs `{names[0]}`, which isn't defined when it is used."
    if names or is_undefined:
        for text in trial.program.errors_in(trial.own)[:2]:
            yield f"A statement that it needs fails. {capitalised(text[:600])}"
    bindings = [statement for statement in trial.own if trial.name in statement.binds]
    if is_undefined and trial.definitions and bindings and not bindings[-1].defines:
        yield f"This line gives its name to something else: `{_first_line(bindings[-1])}`."

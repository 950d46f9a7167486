"""Causes that the student would meet in their own notebook, before any case is compared."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from m269_coach.findings.returns_none import why_none
from m269_coach.fixes.syntax import error_in
from m269_grader.analysis import stubs
from m269_grader.analysis.statements import IMPORTS
from m269_grader.checks.result import NotRun, Verdict
from m269_grader.scoring.follow_through import Marked
from m269_grader.scoring.program import Statement
from m269_grader.scoring.trial import Trial

# In the student's own kernel, such a statement may do no harm.
HARMLESS = re.compile(r"called input|stopped, |ModuleNotFoundError: No module named '(\w+)")


def is_stub(statement: Statement) -> bool:
    """Tell whether it defines a function or class that isn't written."""
    return stubs.is_stub(statement.node)


def definitions(trial: Trial) -> list[Statement]:
    """Return the function's definitions. The last is the one that counts."""
    return [each for each in trial.program.before(trial.function) if each.defines == trial.function]


def broken(trial: Trial) -> dict[int, SyntaxError]:
    """Return the error in each part that should define the function, or a helper of its own."""
    parts = dict.fromkeys(each.part for each in trial.own if each.defines or not each.node)
    return {at: error for at in parts if (error := error_in(trial.program.python(at)))}


def failure_above(trial: Trial) -> str:
    """Return an error that ends a cell above code that the function needs. Only marking goes on."""
    needed = {each.part: each.numbers[0] for each in trial.statements if each.numbers}
    for (part, number), text in trial.program.failed.items():
        if 0 <= number < needed.get(part, 0):
            found = HARMLESS.match(text)
            if not found or get_close_matches(found[1] or "", sys.stdlib_module_names, cutoff=0.85):
                return text[:1].upper() + text[1:600]
    return ""


def shadows(trial: Trial) -> list[Statement]:
    """Return the student's statements that replace a built-in or given function that it uses."""
    given = {each.defines for each in trial.program.statements if each.is_given}
    used = {name for each in trial.statements if each.defines for name in each.reads}
    names = used & {*given, *vars(builtins)}
    own = [each for each in trial.program.statements if each.node and not each.is_given]
    originals = {each.text for each in trial.program.statements if each.is_given}
    own = [each for each in own if not (isinstance(each.node, IMPORTS) or each.text in originals)]
    return [replace(each, binds=each.binds & names) for each in own if each.binds & names]


def of(marked: Marked, verdicts: list[Verdict]) -> Iterator[str]:
    """Yield each cause, as a sentence."""
    trial = marked.as_handed_in
    name, found, errors = f"`{trial.function}`", definitions(trial), broken(trial)
    for at, error in errors.items():
        binds = {n for each in trial.own if each.part == at for n in each.binds}
        whose = name if trial.function in binds else f"`{min(binds)}`, which {name} needs,"
        lines = trial.program.python(at).split("\n")[error.lineno - 1 :] if error.lineno else []
        quoted = "".join(f" in line {error.lineno}: `{line.strip()[:200]}`" for line in lines[:1])
        what = f"{type(error).__name__}: {error.msg[:200] or 'it is too complex'}"
        yield f"The cell of {whose} has an error{quoted}. {what}{'.' * (what[-1] != '?')}"
        if found and found[-1].part < at and trial.function in binds:
            yield f"That cell doesn't run, so an earlier definition of {name} counted."
    if failure := failure_above(trial):
        yield f"In your notebook, a cell stops before it defines what {name} needs. {failure}"
    for each in shadows(trial)[:2]:
        line = each.text.partition("\n")[0][:200]
        yield f"{name} uses `{min(each.binds)}`, which this line of yours replaces: `{line}`."
    drafts = [each for each in found[:-1] if not is_stub(each) and each.text != found[-1].text]
    if drafts:
        times = "twice" if len(found) == 2 else f"{len(found)} times"
        stub = ", which is still the stub," if is_stub(found[-1]) else ""
        yield f"{name} is defined {times}. The last definition{stub} counted, as with Run All."
    yield from _leftovers(marked, found[-1:])
    yield from _methods(marked, found[-1:])
    nones = [
        each.failure.code for each in verdicts if each.failure and each.failure.actual == "None"
    ]
    for node in (each.node for each in found[-1:] if each.node):
        yield from filter(None, dict.fromkeys(why_none(node, code) for code in nones))
    if not (errors or failure):
        yield from _undefined(marked, verdicts)
    if marked.keeps_state:
        yield f"{name} keeps something from one call to the next, which changes its results."
    yield from dict.fromkeys(v.failure.cause for v in verdicts if v.failure and v.failure.cause)


def _leftovers(marked: Marked, definitions: list[Statement]) -> Iterator[str]:
    if any(each.startswith("NotImplementedError") for each in marked.found.errors):
        parts = [part for each in definitions for part in stubs.functions_in(each.node)]
        for each in (one for one in parts if not stubs.is_stub(one)):
            raises = [node for node in ast.walk(each) if isinstance(node, ast.Raise)]
            for node in [*filter(stubs.is_stubs_raise, raises)][:1]:
                line = f"Line {node.lineno} is a leftover `raise NotImplementedError()`"
                yield f"{line} from the stub. It raises that error whenever it is reached."


def _methods(marked: Marked, definitions: list[Statement]) -> Iterator[str]:
    """Say which of the methods that the cases call are still stubs, or aren't there."""
    for node in (each.node for each in definitions if isinstance(each.node, ast.ClassDef)):
        methods = {each.name: each for each in stubs.functions_in(node)}
        codes = "\n".join(case.code for group in marked.trial.check.cases for case in group)
        called = {*re.findall(r"\.(\w+)", codes), *["__len__"] * ("len(" in codes)}
        for name, each in [] if stubs.is_stub(node) else methods.items():
            raises = any(map(stubs.is_stubs_raise, each.body))
            if stubs.is_stub(each) and (name in called or (raises and name == "__init__")):
                yield f"`{node.name}.{name}` is not attempted yet."
        lacking = re.findall(
            rf"'{node.name}' object has no attribute '(\w+)'", str(marked.found.errors)
        )
        for name in sorted(called.intersection(lacking) - methods.keys()):
            yield f"`{node.name}` has no method `{name}`. Check its spelling and its indentation."


def _undefined(marked: Marked, verdicts: list[Verdict]) -> Iterator[str]:
    """Say which name is missing, and which of the student's statements failed to give it."""
    trial = marked.as_handed_in
    notes = " ".join(each.failure.note for each in verdicts if each.failure)
    names = re.findall(r"NameError: name '(\w+)' is not defined", notes)
    names = [each for each in names if any(f"'{each}'" in error for error in marked.found.errors)]
    if names:
        yield f"`{trial.function}` needs `{names[0]}`, which isn't defined when it is used."
    if names or marked.result.not_run is NotRun.NOT_DEFINED:
        places = [(each.part, number) for each in trial.own for number in each.numbers]
        for text in [*filter(None, map(trial.program.failed.get, places))][:2]:
            yield f"A statement that it needs fails. {text[:1].upper()}{text[1:600]}"
    last = [each for each in trial.own if trial.function in each.binds][-1:]
    if marked.result.not_run is NotRun.NOT_DEFINED and definitions(trial):
        for line in (each.text.partition("\n")[0][:200] for each in last if not each.defines):
            yield f"This line gives its name to something else: `{line}`."

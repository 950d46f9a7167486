"""Causes that the student would meet in their own notebook, before any case is compared."""

import ast
import re
from collections.abc import Iterator

from m269_coach.syntax import error_in
from m269_grader.checks.result import NotRun, Verdict
from m269_grader.grading.fairness import Marked
from m269_grader.grading.program import Statement
from m269_grader.grading.trial import Trial

STUB = re.compile(r"raise NotImplementedError(\(.*\))?")


def is_stub(statement: Statement) -> bool:
    """Tell whether it defines a function that does nothing but say that it isn't written."""
    body = statement.node.body if isinstance(statement.node, ast.FunctionDef) else []
    lines = [ast.unparse(each) for each in body if not _is_idle(each)]
    return bool(lines) and all(map(STUB.fullmatch, lines))


def _is_idle(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)


def definitions(trial: Trial) -> list[Statement]:
    """Return the function's definitions. The last is the one that counts."""
    return [each for each in trial.program.before(trial.function) if each.defines == trial.function]


def broken(trial: Trial) -> dict[int, SyntaxError]:
    """Return the error in each part that should define the function, or a helper of its own."""
    parts = dict.fromkeys(each.part for each in trial.own if each.defines or not each.node)
    return {at: error for at in parts if (error := error_in(trial.program.python(at)))}


def of(marked: Marked, verdicts: list[Verdict]) -> Iterator[str]:
    """Yield each cause, as a sentence."""
    trial = marked.as_handed_in
    name, found, errors = f"`{trial.function}`", definitions(trial), broken(trial)
    for at, error in errors.items():
        binds = {n for each in trial.own if each.part == at for n in each.binds}
        whose = name if trial.function in binds else f"`{min(binds)}`, which {name} needs,"
        lines = trial.program.python(at).split("\n")[(error.lineno or 1) - 1 :]
        quoted = "".join(f": `{line.strip()[:200]}`" for line in lines[:1] if line.strip())
        place = f"The cell of {whose} has an error in line {error.lineno}{quoted}"
        yield f"{place}. {type(error).__name__}: {error.msg[:200]}{'.' * (error.msg[-1] != '?')}"
        if found and found[-1].part < at and trial.function in binds:
            yield f"That cell doesn't run, so an earlier definition of {name} counted."
    drafts = [each for each in found[:-1] if not is_stub(each) and each.text != found[-1].text]
    if drafts:
        times = "twice" if len(found) == 2 else f"{len(found)} times"
        stub = ", which is still the stub," if is_stub(found[-1]) else ""
        yield f"{name} is defined {times}. The last definition{stub} counted, as with Run All."
    yield from _leftovers(marked, found[-1:])
    if not errors:
        yield from _undefined(marked, verdicts)
    if marked.keeps_state:
        yield f"{name} keeps something from one call to the next, which changes its results."
    yield from dict.fromkeys(v.failure.cause for v in verdicts if v.failure and v.failure.cause)


def _leftovers(marked: Marked, definitions: list[Statement]) -> Iterator[str]:
    if any(each.startswith("NotImplementedError") for each in marked.found.errors):
        for each in (one for one in definitions if one.node and not is_stub(one)):
            raises = [n for n in ast.walk(each.node or ast.Pass()) if isinstance(n, ast.Raise)]
            for node in [n for n in raises if STUB.fullmatch(ast.unparse(n))][:1]:
                line = f"Line {node.lineno} is a leftover `raise NotImplementedError()`"
                yield f"{line} from the stub. It raises that error whenever it is reached."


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

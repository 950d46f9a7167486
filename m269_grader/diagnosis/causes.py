"""Causes that the student would meet in their own notebook, before any case is compared."""

import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from m269_coach.findings import stubs, syntax_advice
from m269_coach.findings.finding import Finding, Kind
from m269_grader.analysis.statements import IMPORTS
from m269_grader.checks.result import Failure, NotRun, capitalised, simplest_failed
from m269_grader.diagnosis.pasteable import Paster
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.program import PlacedStatement
from m269_grader.scoring.trial import Trial

# In the student's own kernel, such a statement may do no harm.
HARMLESS = re.compile(r"called input|stopped, |ModuleNotFoundError: No module named '(\w+)")
STOPS = "a cell stops with an error"


def of(scored: Scored) -> Iterator[Finding]:
    """Yield each cause of a function's failures that lies in how the notebook runs."""
    trial, name = scored.handed_in, f"`{scored.handed_in.name}`"
    yield from syntax_errors(trial)
    if stopped := failure_above(trial):
        text = f"In your notebook, a cell stops before it defines what {name} needs. {stopped}"
        yield Finding(Kind.CELL_STOPPED, text, STOPS)
    for statement in shadows(trial)[:2]:
        replaced, line = min(statement.binds), _first_line(statement)
        text = f"{name} uses `{replaced}`, which this line of yours replaces: `{line}`."
        yield Finding(Kind.REPLACED_NAME, text, f"`{replaced}` is replaced")
    yield from repeated_definition(trial)
    if not (trial.syntax_errors or stopped):
        yield from _undefined_names(scored)


def after_repair(trial: Trial, repaired: Judgement) -> Iterator[Finding]:
    """Say so if code with a syntax error still fails once that has been `repaired`."""
    if repaired.result.right or not repaired.failed:
        return
    text = "That isn't the only fault. We tried repairing it, and then"
    first = simplest_failed(repaired.result.requirements)
    failure = first and first.failure
    if failure and failure.actual and _can_be_quoted(trial, failure):
        gave = f"`{failure.code}` gave `{failure.actual}` instead of `{failure.expected}`"
        if len(gave) < 300:
            yield Finding(Kind.FURTHER_FAULT, f"{text} {gave}.")
            return
    yield Finding(Kind.FURTHER_FAULT, f"{text} some cases still failed.")


def _can_be_quoted(trial: Trial, failure: Failure) -> bool:
    """Tell whether a failed case is one line, which would do just the same for the student."""
    if trial.check.hidden_files or trial.may_keep_state:
        return False
    if failure.keys or failure.plot or "\n" in failure.code:
        return False
    return Paster(trial).text(failure.code) == failure.code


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


def syntax_errors(trial: Trial) -> Iterator[Finding]:
    """Yield each syntax error in a cell of the function or its helpers, with its line."""
    name, definitions = f"`{trial.name}`", trial.definitions
    for at, error in trial.syntax_errors.items():
        binds = {bound for s in trial.own if s.part == at for bound in s.binds}
        whose = name if trial.name in binds else f"`{min(binds)}`, which {name} needs,"
        lines = trial.program.python(at).split("\n")[error.lineno - 1 :] if error.lineno else []
        quoted = f" in line {error.lineno}: `{lines[0].strip()[:200]}`" if lines else ""
        what = f"{type(error).__name__}: {error.msg[:200] or 'it is too complex'}"
        text = f"The cell of {whose} has an error{quoted}. {what}{'' if what[-1] == '?' else '.'}"
        if lines and (advice := syntax_advice.advice(lines[0])):
            text += f" {advice}"
        if definitions and definitions[-1].part < at and trial.name in binds:
            text += f" That cell doesn't run, so an earlier definition of {name} counted."
        cell, marked = trial.program.parts[at].cell["id"], [error.lineno or 1] if lines else []
        yield Finding(Kind.SYNTAX_ERROR, text, "a syntax error", trial.name, cell, marked)


def repeated_definition(trial: Trial) -> Iterator[Finding]:
    """Say so if the function's last definition replaces a different attempt at it."""
    found = trial.definitions
    if any(not stubs.is_stub(s.node) and s.text != found[-1].text for s in found[:-1]):
        times = "twice" if len(found) == 2 else f"{len(found)} times"
        stub = ", which is still the stub," if stubs.is_stub(found[-1].node) else ""
        counted = f"The last definition{stub} counted, as with Run All."
        text = f"`{trial.name}` is defined {times}. {counted}"
        yield Finding(Kind.REPLACED_NAME, text, "a later definition replaces it")


def _undefined_names(scored: Scored) -> Iterator[Finding]:
    """Say which of the student's statements failed to give a name that is missing."""
    trial, is_undefined = scored.handed_in, scored.result.not_run is NotRun.NOT_DEFINED
    names = re.findall(r"NameError: name '(\w+)' is not defined", " ".join(scored.found.errors))
    givers = [s for s in trial.own if is_undefined or s.binds.intersection(names)]
    for text in trial.program.errors_in(givers)[:2]:
        text = f"A statement that `{trial.name}` needs fails. {capitalised(text[:600])}"
        yield Finding(Kind.CELL_STOPPED, text, STOPS)
    bindings = [statement for statement in trial.own if trial.name in statement.binds]
    if is_undefined and trial.definitions and bindings and not bindings[-1].defines:
        text = f"This line gives its name to something else: `{_first_line(bindings[-1])}`."
        yield Finding(Kind.REPLACED_NAME, text, "its name is given to something else")

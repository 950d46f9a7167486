"""Finding the method that is at fault in a class, when no small change puts it right."""

import ast

from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.stubs import is_idle
from m269_coach.fixes.edits.definition import Definition
from m269_coach.fixes.suspects import grafted, without_callers
from m269_grader.diagnosis.cells.derived import Suspect
from m269_grader.diagnosis.targets import with_definition
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit

MOST_METHODS = 30
MOST_LINES = 3  # in a body that is marked


def at_fault(suspect: Suspect) -> Experiment[tuple[str, list[Finding]]]:
    """Find the one method for which the model answer's passes the test cell, and word that."""
    trial, test = suspect.trial, suspect.test
    if not (trial.definitions and isinstance(trial.definitions[-1].node, ast.ClassDef)):
        return "", []
    own, model = trial.definitions[-1], Definition(ast.unparse(suspect.model))
    code, cell = Definition(own.text), trial.program.python(own.part)
    methods, theirs = {x.name: x for x in code.parts()}, {x.name for x in model.parts()}
    curing = set()
    for name in [name for name in methods if name in theirs][:MOST_METHODS]:
        edit = Edit(own.part, with_definition(cell, own, grafted(code, model, name)), code.name)
        if test.name in (yield from suspect.inquiry.passing(test, edit)):
            curing.add(name)
    if len(curing := without_callers(curing, code)) != 1:
        return "", []
    method = methods[curing.pop()]
    uses_others = any(isinstance(x, ast.Attribute) and x.attr in methods for x in method.nodes)
    body = [n for each in method.tree.body if not is_idle(each) for n in code.line_range(each)]
    lines = [] if uses_others or len(body) > MOST_LINES else [own.start + 1 + n for n in body]
    text = f"Look at `{method.name}`{', and at the methods that it calls' if uses_others else ''}."
    text += f" These tests pass with the model answer's `{method.name}` in place of yours."
    topic, place = f"it fails through `{method.name}`", trial.program.parts[own.part].cell["id"]
    return method.name, [Finding(Kind.PLACE, text, topic, code.name, place, lines)]

"""From an author's `Check` to the hidden cases that a source notebook stores."""

import ast
import builtins
import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from m269_coach.cases import defined
from m269_coach.complexity.growth import Series, sizes_for
from m269_coach.complexity.rules import Rules
from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import statements
from m269_grader.authoring import expecting, known, practice
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks import spec
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.course.errors import BadCheck
from m269_grader.sandbox.protocol import Code, Observation, Step, steady
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.judge import Hearing
from m269_grader.scoring.program import Program
from m269_util import Ending, Raises, compiled
from solutions import Case, Check, Growth, OwnTable, Requirement


def prepare(check: Check, material: Material, cells: list[Cell], runner: Runner) -> HiddenCheck:
    """Return `check` as the judge needs it, given the solved notebook down to its cell."""
    points = notebook.points(cells[-1]) or 0
    weight = sum(each.weight for each in check.requirements)
    if weight <= 0:
        raise BadCheck("it needs a requirement with some weight")
    requirements = []
    for each in check.requirements:
        read, agree, cause, validator = (
            _judge(f, material) for f in (each.read, each.agree, each.cause, each.validator)
        )
        facts = each.name, points * each.weight / weight, read, agree, each.side_effect
        requirements.append(HiddenRequirement(*facts, each.seconds, _cases(each), cause, validator))
    tasks = [c.function.__name__ for c in material.exercise.checks if c is not check]
    asked = Rules([*check.forbid], bool(check.recursive), tasks * bool(check.recursive))
    rules = asked if check.forbid or check.recursive else None
    hidden = HiddenCheck(check.function.__name__, check.setup, requirements, rules=rules)
    code = [notebook.without_secrets(cell["source"]) for cell in cells if notebook.runs(cell)]
    hidden = replace(hidden, uses=_uses(hidden, code[:-1]), hidden_files=[*material.hidden_files])
    solved: list[Step] = [Code(names_in(each).python) for each in code]
    expecting.fill(hidden, _own_inputs(check), solved, runner, material.beside)
    for requirement, each in zip(requirements, check.requirements):
        if each.validator:
            _try_validator(requirement, each.validator)
    material.warnings.extend(_charged_twice(hidden))
    last = cells[-1] | {"source": cells[-1]["source"] + f"\n{spec.region(hidden)}"}
    program = Program.of({"cells": [*cells[:-1], last]})
    taught = known.learn(hidden, check, material, program, runner)
    if material.coach != "off":
        practice.add(hidden, check, material, program, taught, runner)
    return hidden


def prepare_table(table: OwnTable, material: Material, cells: list[Cell]) -> HiddenCheck:
    """Return the check of a student's own table: a share for holding, and one for each mistake."""
    name, share = (
        table.function.__name__,
        (notebook.points(cells[-1]) or 0) / (len(table.exposes) + 1),
    )
    titles = {f"every row holds for a right {name}": ""}
    titles |= {f"a row tries {kind}": kind for kind in table.exposes.values()}
    if len(titles) <= len(table.exposes):
        raise BadCheck(f"each mistake that {table.name} exposes needs its own kind of input")
    requirements = [
        HiddenRequirement(t, share, "", "", False, 0, [], kind) for t, kind in titles.items()
    ]
    functions = [table.function, *(each.function for each in table.exposes)]
    versions = [excerpt(each, (), table.function).whole(known.WRONG) for each in functions]
    return HiddenCheck(
        table.name, "", requirements, table=spec.OwnTable(name, versions, known.WRONG)
    )


def _uses(check: HiddenCheck, cells: list[str]) -> list[str]:
    """Return the notebook's other definitions and imports that the cases, or their setup, name."""
    cases = [case for each in check.requirements for case in each.cases]
    texts = {*(case.code for case in cases), *(case.series.setup for case in cases if case.series)}
    found = [each for cell in cells for each in statements(names_in(cell).python)]
    imported = [s.binds for s in found if isinstance(s.node, ast.Import | ast.ImportFrom)]
    theirs = frozenset[str]().union(*(names_in(each).functions for each in cells), *imported)
    theirs -= {check.function, *names_in(check.setup).needs}
    texts = {text for text in texts if any(name in text for name in theirs)}
    return sorted(theirs & names_in(check.setup).uses.union(*(names_in(t).uses for t in texts)))


def _own_inputs(check: Check) -> dict[str, str]:
    cases = [case for each in check.requirements for case in each.cases]
    found = {c.code: c.inputs for c in cases if isinstance(c, Growth)}
    return found | {
        c.code: steady([*c.inputs]) for c in cases if isinstance(c, Case) and c.inputs is not None
    }


def _try_validator(requirement: HiddenRequirement, validator: Callable[..., Any]) -> None:
    """Make sure that it accepts the reference's results, and doesn't accept everything."""
    cases = [one for c in requirement.cases if not c.raises for one in [c.at(0) if c.series else c]]
    name = validator.__name__

    def complaint(case: HiddenCase, value: Any) -> str:
        seen = Observation(value, Ending.RETURNED, [""])
        failure = Hearing(replace(requirement, cases=[case]), [seen]).failure
        return (failure.note or "it is wrong") if failure else ""

    for case in cases:
        try:
            inspect.signature(validator).bind(None, *case.inputs)
        except TypeError:
            what = f"the result, then the {len(case.inputs)} input(s) of {case.code[:200]!r}"
            raise BadCheck(f"the validator {name} must take {what}") from None
        if said := complaint(case, case.right[0]):
            what = f"the reference's {steady(case.right[0])[:100]}, for {case.code[:200]!r}"
            raise BadCheck(f"the validator {name}(result, *inputs) refuses {what}. {said}")
    others: list[Any] = [None, [], "", 0, *(case.right[0] for case in cases[:20])]
    if cases and not any(complaint(case, value) for case in cases[:20] for value in others):
        raise BadCheck(f"the validator {name} accepts anything. It must return what is wrong")


def _charged_twice(check: HiddenCheck) -> Iterator[str]:
    """Yield a warning for each set of requirements with marks that share a case."""
    places: dict[object, dict[str, str]] = {}
    for requirement in (each for each in check.requirements if each.marks):
        for case in requirement.cases:
            key = ast.dump(ast.parse(case.code)), str(case.series), *case.keys
            places.setdefault(key, {})[requirement.name] = case.code
    shared = {tuple(each): min(each.values()) for each in [*places.values()][::-1] if len(each) > 1}
    for names, code in shared.items():
        where = " and in ".join(map(repr, names))
        yield f"the case {code[:200]!r} is charged twice: it is in {where}. Keep it in one."


def _cases(requirement: Requirement) -> list[HiddenCase]:
    """Return the cases, with only the values that their author calls right as well."""
    cases = [_case(each) for each in requirement.cases if not isinstance(each, str)]
    if any(bool(case.keys) != bool(cases[0].keys) for case in cases):
        raise BadCheck(f"in {requirement.name!r}, all cases must have keys, or none")
    return cases


def _case(case: Case | Growth) -> HiddenCase:
    for code in [case.code, *([case.setup] if isinstance(case, Growth) else [])]:
        try:
            compiled(code)
        except (SyntaxError, ValueError) as error:
            raise BadCheck(f"the case {code!r} isn't valid: {error}") from None
    last = ast.parse(case.code).body[-1:]
    may_be_statement = isinstance(case, Case) and case.raises
    if not (last and (isinstance(last[0], ast.Expr) or may_be_statement)):
        raise BadCheck(f"the case {case.code!r} isn't valid: its last line must be an expression")
    if isinstance(case, Case):
        also = [expecting.literal(value, case.code) for value in case.also]
        return HiddenCase(
            case.code, [*case.keys], also, case.visible, raises=Raises(case.raises).names
        )
    if "n" not in names_in(f"{case.setup}\n{case.code}").uses:
        raise BadCheck(f"the setup of {case.code!r} must make an input of size n")
    series = Series(case.setup, sizes_for(case.at_most), case.at_most)
    return HiddenCase(case.code, [], [], False, series=series)


def _judge(function: Callable[..., Any] | None, material: Material) -> str:
    """Return Python that binds `judge` to `function`, and holds no answer."""
    if function is None:
        return ""
    if not callable(function):
        raise BadCheck(f"a judge or a validator must be a function, and not {function!r}")
    name = getattr(function, "__name__", "")
    if vars(builtins).get(name) is function:
        return f"judge = {name}"
    text = excerpt(function)
    answers = {check.function.__name__ for check in material.exercise.checks}
    if used := answers & {*text.helpers, name}:
        raise BadCheck(f"the judge {name} uses the answer {min(used)}")
    whole = text.whole("judge")
    for file in material.beside:
        module = file.removesuffix(".py").partition("/")[0]
        if file in whole or f"import {module}" in whole or f"from {module} " in whole:
            raise BadCheck(f"the judge {name} runs apart from the notebook, so it can't use {file}")
    try:
        defined(whole)
    except Exception as error:  # the author's own Python
        raise BadCheck(f"the judge {name} fails apart from its module: {error!r}") from None
    return whole

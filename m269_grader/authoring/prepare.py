"""From an author's `Check` to the check that a source notebook stores."""

import ast
import builtins
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import solutions
from m269_coach.cases import StoredFunction, at_small_sizes
from m269_coach.complexity.growth import Grows
from m269_coach.complexity.rules import Rules
from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import IMPORTS, statements
from m269_grader.authoring import known, practice
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.authoring.expecting import Authored, ModelAnswer, draft_case, with_results
from m269_grader.checks.check import Cases, Check, Judges, Requirement, TableTargets
from m269_grader.course.errors import BadCheck
from m269_grader.sandbox.protocol import Code
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.judge import examine
from m269_grader.scoring.program import Program
from m269_util import Case, Function, Observation, Valid, text_of


def prepare(
    authored: solutions.Check,
    material: Material,
    cells: list[Cell],
    earlier: Mapping[str, Check],
    runner: Runner,
) -> Check:
    """Return an author's check as the grader needs it.

    `cells` are the solved notebook down to its cell, and `earlier` are the checks among them.
    """
    code = [notebook.without_secrets(cell["source"]) for cell in cells if notebook.runs(cell)]
    draft = _draft(authored, material, notebook.points(cells[-1]) or 0)
    draft = replace(draft, uses=_notebook_names(draft, code[:-1]))
    judges = [
        Judges(*(_source_of(f, material) for f in (each.read, each.agree, each.validator)))
        for each in authored.requirements
    ]
    model = ModelAnswer([Code(names_in(text).python) for text in code], runner, material.beside)
    check = with_results(draft, [*map(_cases_of, authored.requirements)], judges, model)
    for requirement, own in zip(check.requirements, authored.requirements):
        if own.validator:
            _try_validator(requirement, own.validator)
    material.warnings.extend(_charged_twice(check))
    program = Program.of(cells, {**earlier, notebook.grade_id(cells[-1]): check})
    learned = known.learn(check, authored, material, program, runner)
    if material.coach != "off":
        practice.add(check, authored, material, program, learned, runner)
    return check


def prepare_table(table: solutions.OwnTable, marks: float) -> Check:
    """Return the check that marks a test table which students write themselves.

    One share of the marks is for every row being right, and one for each known mistake it catches.
    """
    name, kinds = table.function.__name__, [*table.exposes.values()]
    if len({*kinds}) < len(kinds):
        raise BadCheck(f"each mistake that {table.name} exposes needs its own kind of input")
    share = marks / (len(kinds) + 1)
    requirements = [Requirement(f"every row holds for a right {name}", share)]
    requirements += [Requirement(f"a row tries {x}", share, kind_of_input=x) for x in kinds]
    functions = [table.function, *(mistake.function for mistake in table.exposes)]
    versions = [excerpt(function, (), table.function).whole(known.WRONG) for function in functions]
    return Check(table.name, requirements, table=TableTargets(name, versions, known.WRONG))


def _cases_of(requirement: solutions.Requirement) -> list[Authored]:
    """Return a requirement's cases. `forms.checked` has made each string a `Case` already."""
    return [case for case in requirement.cases if not isinstance(case, str)]


def _draft(authored: solutions.Check, material: Material, marks: float) -> Check:
    """Return a check whose cases can be run, but have no expected results yet."""
    weight = sum(each.weight for each in authored.requirements)
    if weight <= 0:
        raise BadCheck("it needs a requirement with some weight")
    requirements = []
    for own in authored.requirements:
        cases = Cases(map(draft_case, _cases_of(own)))
        if any(bool(case.keys) != bool(cases[0].keys) for case in cases):
            raise BadCheck(f"in {own.name!r}, all cases must have keys, or none")
        requirement = Requirement(
            name=own.name,
            marks=marks * own.weight / weight,
            cases=cases,
            seconds=own.seconds,
            is_side_effect=bool(own.side_effect),
            cause=_source_of(own.cause, material),
            visible=[n for n, case in enumerate(own.cases) if getattr(case, "visible", False)],
        )
        requirements.append(requirement)
    return Check(
        name=authored.function.__name__,
        requirements=requirements,
        setup=authored.setup,
        rules=_rules(authored, material),
        hidden_files=[*material.hidden_files],
    )


def _rules(authored: solutions.Check, material: Material) -> Rules | None:
    """Return a check's rules about the method, if it has any."""
    if not (authored.forbid or authored.recursive):
        return None
    others = [
        check.function.__name__ for check in material.exercise.checks if check is not authored
    ]
    return Rules([*authored.forbid], bool(authored.recursive), others if authored.recursive else [])


def _notebook_names(check: Check, cells: list[str]) -> list[str]:
    """Return the other definitions and imports in these cells that the cases or the setup name.

    Cases run apart from the notebook's names, so these must be passed to them with the function.
    """
    cases = [case for requirement in check.requirements for case in requirement.cases]
    texts = {case.code for case in cases}
    texts |= {case.expected.plan.setup for case in cases if isinstance(case.expected, Grows)}
    found = [statement for cell in cells for statement in statements(names_in(cell).python)]
    imported = [statement.binds for statement in found if isinstance(statement.node, IMPORTS)]
    offered = frozenset[str]().union(*(names_in(cell).functions for cell in cells), *imported)
    offered -= {check.name, *names_in(check.setup).needs}
    texts = {text for text in texts if any(name in text for name in offered)}  # parsing is slow
    return sorted(offered & names_in(check.setup).uses.union(*(names_in(t).uses for t in texts)))


def _try_validator(requirement: Requirement, validator: Function) -> None:
    """Make sure that a validator accepts the model answer's results, and not just anything."""
    cases = [c for c in at_small_sizes(requirement.cases, 1) if isinstance(c.expected, Valid)]
    name = validator.__name__

    def complaint(case: Case, value: Any) -> str:
        """Return what a student would be told who gave this value, or "" if it is accepted."""
        alone = replace(requirement, cases=Cases([case]))
        failure = examine(alone, [Observation(value)]).first_failure
        return failure.note if failure else ""

    for case in cases:
        code, inputs = repr(case.code[:200]), case.inputs or ()
        try:
            inspect.signature(validator).bind(None, *inputs)
        except TypeError:
            what = f"the result, then the {len(inputs)} input(s) of {code}"
            raise BadCheck(f"the validator {name} must take {what}") from None
        if said := complaint(case, case.expected.value):
            what = f"the reference's {text_of(case.expected.value)[:100]}, for {code}"
            raise BadCheck(f"the validator {name}(result, *inputs) refuses {what}. {said}")
    others: list[Any] = [None, [], "", 0, *(case.expected.value for case in cases[:20])]
    if cases and not any(complaint(case, value) for case in cases[:20] for value in others):
        raise BadCheck(f"the validator {name} accepts anything. It must return what is wrong")


def _charged_twice(check: Check) -> Iterator[str]:
    """Yield a warning for each set of requirements with marks that share a case."""
    places: dict[object, dict[str, str]] = {}
    for requirement in check.marked:
        for case in requirement.cases:
            plan = case.expected.plan if isinstance(case.expected, Grows) else None
            key = ast.dump(ast.parse(case.code)), str(plan), *case.keys
            places.setdefault(key, {})[requirement.name] = case.code
    shared = {tuple(each): min(each.values()) for each in [*places.values()][::-1] if len(each) > 1}
    for names, code in shared.items():
        where = " and in ".join(map(repr, names))
        yield f"the case {code[:200]!r} is charged twice: it is in {where}. Keep it in one."


def _source_of(function: Function | None, material: Material) -> str:
    """Return source code that defines an author's function, such as a validator, as `judge`.

    A check stores that, to run it while marking. Raise BadCheck if it uses a model answer or a file
    beside the notebook, or fails apart from its module.
    """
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
    source = text.whole("judge")
    for file in material.beside:
        module = file.removesuffix(".py").partition("/")[0]
        if file in source or f"import {module}" in source or f"from {module} " in source:
            raise BadCheck(f"the judge {name} runs apart from the notebook, so it can't use {file}")
    try:
        StoredFunction(source).check()
    except Exception as error:  # the author's own Python
        raise BadCheck(f"the judge {name} fails apart from its module: {error!r}") from None
    return source

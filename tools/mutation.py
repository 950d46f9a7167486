"""Mark every small change to the right answers, and print the table for docs/measurements.md.

equivalent_mutants.json says why each survivor is right. A survivor that it lacks is an error.
"""

import ast
import copy
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import ndiff
from pathlib import Path
from tempfile import TemporaryDirectory

from cosmic_ray import plugins
from cosmic_ray.mutating import mutate_code

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.authoring.build import build
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material, built_in
from m269_grader.authoring.hidden_region import checks_in
from m269_grader.checks.result import result_in
from m269_grader.course.assignment import Assignment
from m269_grader.opening import open_assignment
from m269_grader.pipeline.mark import mark
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.running import Restored
from m269_grader.scoring.scheme import Scheme
from tools import handout

TARGET = 0.9  # of the mutants that lose marks must fail in the notebook
EQUIVALENT = Path(__file__).with_name("equivalent_mutants.json")


@dataclass(frozen=True)
class Mutant:
    """One change to one right answer."""

    function: str
    change: str


def plain(definition: str) -> str:
    """Return a definition without docstrings and annotations, which can't affect it."""
    tree = ast.parse(definition)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = node.body[bool(ast.get_docstring(node)) :]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Name("object")
    return re.sub(r": object =", " =", ast.unparse(tree))


def mutated(code: str) -> Iterator[str]:
    """Yield Cosmic Ray's mutants, then the code with each cup swapped and each line dropped."""
    for name in plugins.operator_names():
        kind = plugins.get_operator(name)
        occurrence = 0
        while not kind.arguments() and (text := mutate_code(code, kind(), occurrence)):
            yield text
            occurrence += 1
    for cup in re.finditer(r"(?<=')[12](?=')", code):
        yield f"{code[: cup.start()]}{3 - int(cup[0])}{code[cup.end() :]}"
    for line in re.finditer(r"(?m)^( +)\S.*[^:\n]$", code):
        yield f"{code[: line.start()]}{line[1]}pass{code[line.end() :]}"


def trials(material: Material, source: Notebook) -> Iterator[tuple[Mutant, Notebook]]:
    """Yield each mutant, in a notebook with the reference answers and its own check."""
    for check in material.exercise.checks:
        name = check.function.__name__
        other = getattr(material.exercise.alternatives, name)
        runnable = [cell for cell in source["cells"] if notebook.runs(cell)]
        [label] = [label for label, each in checks_in(source).items() if each.name == name]
        [marker] = [cell for cell in runnable if notebook.grade_id(cell) == label]
        given = [cell for cell in runnable if not notebook.is_check(cell)]
        for function in (check.function, other):
            text = excerpt(function, material.provided)
            original, seen = plain(text.definition), set()
            for code in mutated(original):
                with suppress(SyntaxError):
                    code = ast.unparse(ast.parse(code))
                    if code != original and code not in seen:
                        seen.add(code)
                        cell = notebook.new_cell("code", "\n".join([*text.helpers.values(), code]))
                        work = notebook.new_notebook(copy.deepcopy([*given, cell, marker]), {})
                        yield Mutant(name, _change(original, code)), work


def _change(original: str, code: str) -> str:
    """Return the line that a mutant has in place of the original's, or the line that it drops."""
    lines = list(ndiff(original.splitlines(), code.splitlines()))
    before, after = (" ".join(x[1:].strip() for x in lines if x[0] == sign) for sign in "-+")
    return f"{before} (dropped)" if after == "pass" else after


def tried(material: Material, assignment: Assignment) -> list[tuple[Mutant, bool, bool]]:
    """Return each mutant, whether it keeps full marks, and whether its notebook's check fails.

    One that the grader had to kill isn't run again without limits, and counts as not failing.
    """
    found, jobs = [], {}
    name = material.name
    works = ((m, Restored({name: x})) for m, x in trials(material, assignment.model[name]))
    with Runner() as runner:
        for mutant, work in mark(runner, Scheme(assignment.checks, material.beside), works):
            done = work[name]
            result = result_in(done["cells"][-1]["outputs"])
            found.append((mutant, bool(result and result.right)))
            if result and not (result.right or result.not_run or "Memory" in str(result)):
                jobs[len(found) - 1] = [cell["source"] for cell in done["cells"]]
    failing = {
        n for n, shown in zip(jobs, handout.run(assignment, [*jobs.values()])) if shown.has_failed
    }
    return [(*each, number in failing) for number, each in enumerate(found)]


def main() -> None:
    """Print the table, for any exercises that are named or else all.

    Fail if a survivor has no reason, or a reason has no survivor.
    """
    reasons = json.loads(EQUIVALENT.read_text(encoding="utf-8"))
    every = []
    titles = "exercise, function, cases, practice cases, named mistakes, mutants, lose marks"
    print(f"| {titles.replace(',', ' |')} | fail in the notebook |\n{'|---' * 8}|")
    chosen = [each for each in built_in() if each.name in (sys.argv[1:] or [each.name])]
    for material in (replace(each, coach="hints") for each in chosen):
        with TemporaryDirectory() as home:
            every += tried(material, open_assignment(build(Path(home), [material]), material.name))
        for check in material.exercise.checks:
            name, cases = check.function.__name__, sum(len(r.cases) for r in check.requirements)
            own = [each for each in every if each[0].function == name]
            mistakes = len({each.name for each in material.exercise.mistakes_in(check.function)})
            figures = [cases, len(material.practice[name].cases), mistakes, len(own)]
            figures += [sum(not kept for _, kept, _ in own), sum(fails for *_, fails in own)]
            print(f"| {material.name} | `{name}` | {' | '.join(map(str, figures))} |", flush=True)
    survivors = {(mutant.function, mutant.change) for mutant, kept, _ in every if kept}
    share = sum(fails for *_, fails in every) / sum(not kept for _, kept, _ in every)
    print(f"\nOf the mutants that lose marks, {share:.1%} fail in the notebook.")
    names = reasons.keys() & {mutant.function for mutant, *_ in every}
    listed = {(name, change) for name in names for change in reasons[name]}
    errors = [f"Add a case for {name}, or a reason: {x}" for name, x in sorted(survivors - listed)]
    errors += [f"No longer a survivor in {name}: {x}" for name, x in sorted(listed - survivors)]
    if share < TARGET:
        errors.append(f"That is less than {TARGET:.0%}.")
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()

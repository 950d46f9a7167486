"""Mark every small change to the right answers, and print the table for docs/mutation.md.

equivalent_mutants.json says why each survivor is right. A survivor that it lacks is an error.
"""

import ast
import copy
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import ndiff
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.mutating import mutate_code

from m269_grader.authoring.compose import compose
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material, built_in
from m269_grader.checks import spec
from m269_grader.checks.result import result_in
from m269_grader.course import notebook
from m269_grader.course.notebook import Notebook
from m269_grader.grading.pipeline import mark
from m269_grader.grading.runner import Runner
from m269_grader.grading.trial import Scheme

EQUIVALENT = Path(__file__).with_name("equivalent_mutants.json")


@dataclass(frozen=True)
class Mutant:
    """One change to one right answer."""

    function: str
    change: str


def plain(definition: str) -> str:
    """Return a function without the docstring and annotations, which can't affect it."""
    tree = ast.parse(definition)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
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
        [marker] = [c for c in runnable if (h := spec.find(c["source"])) and h.function == name]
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
    lines = list(ndiff(original.splitlines(), code.splitlines()))
    before, after = (" ".join(x[1:].strip() for x in lines if x[0] == sign) for sign in "-+")
    return f"{before} (dropped)" if after == "pass" else after


def main() -> None:
    """Print the table. Fail if a survivor has no reason, or a reason has no survivor."""
    reasons = json.loads(EQUIVALENT.read_text(encoding="utf-8"))
    survivors = set()
    print("| exercise | function | cases | named mistakes | mutants | lose marks | survive |")
    print("|---" * 7 + "|")
    for material in built_in():
        tried, kept = Counter[str](), Counter[str]()
        with Runner() as runner:
            work = trials(material, compose(material, runner))
            for mutant, done in mark(runner, work, Scheme(material.files)):
                tried[mutant.function] += 1
                if (result := result_in(done["cells"][-1]["outputs"])) and result.right:
                    kept[mutant.function] += 1
                    survivors.add((mutant.function, mutant.change))
        for check in material.exercise.checks:
            name, cases = check.function.__name__, sum(len(r.cases) for r in check.requirements)
            mistakes = len(material.exercise.mistakes_in(check.function))
            figures = [cases, mistakes, tried[name], tried[name] - kept[name], kept[name]]
            print(f"| {material.name} | `{name}` | {' | '.join(map(str, figures))} |", flush=True)
    listed = {(name, change) for name, changes in reasons.items() for change in changes}
    errors = [f"Add a case for {name}, or a reason: {x}" for name, x in sorted(survivors - listed)]
    errors += [f"No longer a survivor in {name}: {x}" for name, x in sorted(listed - survivors)]
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()

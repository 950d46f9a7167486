"""Mark every small change to the right answers, and rewrite the tables in docs/mutation.md.

That page also holds the reason why each survivor is right. A survivor without one is an error.
"""

import ast
import copy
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

from m269_grader import notebook
from m269_grader.build.compose import compose
from m269_grader.build.excerpt import excerpt
from m269_grader.build.exercises import Material, built_in
from m269_grader.errors import Unreadable
from m269_grader.inside import hidden
from m269_grader.notebook import Notebook
from m269_grader.run import Runner
from m269_grader.settle import check_result

PAGE = Path(__file__).parents[1] / "docs" / "mutation.md"
START = "## Results\n"
UNEXPLAINED = "?"


@dataclass(frozen=True)
class Mutant:
    """One change to one right answer."""

    function: str
    answer: str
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
        [marker] = [c for c in runnable if (h := hidden.find(c["source"])) and h.function == name]
        given = [cell for cell in runnable if not notebook.is_check(cell)]
        for answer, function in [("reference", check.function), ("other", other)]:
            text = excerpt(function, material.provided)
            original, seen = plain(text.definition), set()
            for code in mutated(original):
                with suppress(SyntaxError):
                    code = ast.unparse(ast.parse(code))
                    if code != original and code not in seen:
                        seen.add(code)
                        cell = notebook.new_cell("code", "\n".join([*text.helpers.values(), code]))
                        work = notebook.new_notebook(copy.deepcopy([*given, cell, marker]), {})
                        yield Mutant(name, answer, _change(original, code)), work


def _change(original: str, code: str) -> str:
    lines = list(ndiff(original.splitlines(), code.splitlines()))
    before, after = (" ".join(x[1:].strip() for x in lines if x[0] == sign) for sign in "-+")
    return (f"`{before}` dropped" if after == "pass" else f"`{after}`").replace("|", "\\|")


def main() -> None:
    """Rewrite the page, and fail if a survivor has no reason."""
    page = PAGE.read_text(encoding="utf-8")
    rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in page.splitlines())
    reasons = {
        (row[0].strip(" `"), row[1].strip()): row[2].strip() for row in rows if len(row) == 3
    }
    counts, survivors = [], []
    for material in built_in():
        source, tried, kept = compose(material), Counter[str](), []
        for mutant, done in Runner().run(source, material.files, trials(material, source)):
            tried[mutant.function] += 1
            result = None if isinstance(done, Unreadable) else check_result(done["cells"][-1])
            if result and result.right:
                kept.append(mutant)
        for check in material.exercise.checks:
            name, cases = check.function.__name__, sum(len(r.cases) for r in check.requirements)
            own = sorted((m.answer, m.change) for m in kept if m.function == name)
            mistakes = len(material.exercise.mistakes_in(check.function))
            figures = [cases, mistakes, tried[name], tried[name] - len(own), len(own)]
            counts.append(f"| {material.name} | `{name}` | {' | '.join(map(str, figures))} |")
            print(counts[-1], flush=True)
            survivors += [
                f"| `{name}` | {change} | {reasons.get((name, change), UNEXPLAINED)} |"
                for _, change in own
            ]
    head = "| exercise | function | cases | named mistakes | mutants | lose marks | survive |"
    tables = [START, head, "|---" * 7 + "|", *counts, "", "## Survivors", ""]
    tables += ["| function | changed line | why it is still right |", "|---|---|---|", *survivors]
    PAGE.write_text(page.partition(START)[0] + "\n".join(tables) + "\n", encoding="utf-8")
    if unexplained := [row for row in survivors if row.endswith(f"| {UNEXPLAINED} |")]:
        sys.exit("Add a case for each of these, or give its reason:\n" + "\n".join(unexplained))


if __name__ == "__main__":
    main()

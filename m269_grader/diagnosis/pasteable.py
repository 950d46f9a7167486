"""A hidden case as text that does the same in the student's own notebook."""

import ast
import builtins
import re
from dataclasses import dataclass
from functools import cached_property

from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import IMPORTS, needed, statements
from m269_grader.scoring.trial import Trial

CHANCE = re.compile(r"(?m)^[^#\n]*\b(import .*\brandom\b|from random import|secrets|\.random\b)")


@dataclass(frozen=True)
class Paster:
    """Writes cases for one function, in the program as it was handed in."""

    trial: Trial

    @cached_property
    def uses_chance(self) -> bool:
        """Whether the student's code draws random numbers of its own."""
        text = "\n".join(each.text for each in self.trial.statements if not each.is_given)
        return bool(CHANCE.search(text)) and not re.search(r"Random\(\w", text)

    @cached_property
    def bound(self) -> set[str]:
        """The names that the student has given values, other than by the setup's own imports."""
        ours = {each.text for each in statements(self.trial.check.setup)}
        own = [each for each in self.trial.program.statements if not each.is_given]
        own = [each for each in own if not (each.text in ours and isinstance(each.node, IMPORTS))]
        return {name for each in own for name in each.binds} - {self.trial.name}

    def text(self, code: str) -> str:
        """Return the case, after the setup that it needs, under names that disturb nothing."""
        setup = needed(statements(self.trial.check.setup), set(names_in(code).uses))
        seed = ["import random", "random.seed(0)"] if self.uses_chance else []
        text = "\n".join([*seed, *(each.text for each in setup), code])
        names, read = names_in(text), {n for each in self.trial.statements for n in each.reads}
        same = {each.text for each in self.trial.statements if isinstance(each.node, IMPORTS)}
        imported = {n for each in statements(text) if each.text in same for n in each.binds}
        clashing = names.needs.keys() & (self.bound | read) - imported
        hidden = names.uses & self.bound & vars(builtins).keys() - names.needs.keys()
        if not clashing | hidden:
            return text
        tree = ast.parse("".join(f"from builtins import {n}\n" for n in sorted(hidden)) + text)
        for name in clashing | hidden:
            new = f"{name}_"
            while new in self.bound | read | names.uses:
                new += "_"
            _rename(tree, name, new)
        return ast.unparse(tree)


def _rename(tree: ast.Module, old: str, new: str) -> None:
    """Change every use of one name in a tree to another."""
    for node in ast.walk(tree):
        if isinstance(node, ast.alias) and (node.asname or node.name) == old:
            node.asname = new
        elif isinstance(node, ast.Name | ast.arg | ast.FunctionDef | ast.ClassDef):
            vars(node).update({k: new for k in ("id", "arg", "name") if vars(node).get(k) == old})

"""A hidden case as text that does the same in the student's own notebook."""

import ast
import builtins
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from m269_coach.findings.chance import SEEDING, Chance, chance_in
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import IMPORTS, Statement, needed, statements
from m269_grader.scoring.trial import Trial


@dataclass(frozen=True)
class Paster:
    """Turns hidden cases into code that a student can paste into their own notebook."""

    trial: Trial

    @cached_property
    def chance(self) -> Chance:
        """How the student's own code draws random numbers."""
        parsed = [(each.node, each.is_given) for each in self.trial.statements if each.node]
        has_random = any(_names_random(node) for each, _ in parsed for node in ast.walk(each))
        return chance_in([node for node, is_given in parsed if not is_given], has_random=has_random)

    @cached_property
    def bound(self) -> set[str]:
        """The names that the student's code defines, which pasted code mustn't disturb.

        The checked function is left out, and so is any import that the cases' own setup makes too.
        """
        setup_imports = _imports(statements(self.trial.check.setup))
        own = [s for s in self.trial.program.statements if not s.is_given]
        names = {name for s in own if s.text not in setup_imports for name in s.binds}
        return names - {self.trial.name}

    def text(self, code: str) -> str:
        """Return a case's code as a student can paste it, after the setup that it needs."""
        setup = needed(statements(self.trial.check.setup), set(names_in(code).uses))
        seed = [SEEDING] if self.chance.needs_seed else []
        return self._without_clashes("\n".join([*seed, *(s.text for s in setup), code]))

    def _without_clashes(self, text: str) -> str:
        """Return code for a student to paste, with names changed to be safe in their notebook.

        It mustn't overwrite a name that they use, nor rely on a built-in that they have redefined.
        """
        names = names_in(text)
        in_use = self.bound | {name for s in self.trial.statements for name in s.reads}
        their_imports = _imports(self.trial.statements)
        imported_alike = {n for s in statements(text) if s.text in their_imports for n in s.binds}
        overwritten = names.needs.keys() & (in_use - imported_alike)
        hidden_builtins = (names.uses & self.bound & vars(builtins).keys()) - names.needs.keys()
        if not (overwritten or hidden_builtins):
            return text
        imports = "".join(f"from builtins import {name}\n" for name in sorted(hidden_builtins))
        tree = ast.parse(imports + text)
        for name in overwritten | hidden_builtins:
            new = f"{name}_"
            while new in in_use | names.uses:
                new += "_"
            _rename(tree, name, new)
        return ast.unparse(tree)


def _names_random(node: ast.AST) -> bool:
    """Tell whether a node imports a module of random numbers, or is like `np.random`."""
    match node:
        case ast.alias(name) | ast.ImportFrom(str(name)) | ast.Attribute(_, name):
            return name.rpartition(".")[2] == "random"
    return False


def _imports(code: Iterable[Statement]) -> set[str]:
    """Return the text of each import among some statements."""
    return {statement.text for statement in code if isinstance(statement.node, IMPORTS)}


def _rename(tree: ast.Module, old: str, new: str) -> None:
    """Change every use of one name in a tree to another."""
    for node in ast.walk(tree):
        if isinstance(node, ast.alias) and (node.asname or node.name) == old:
            node.asname = new
        elif isinstance(node, ast.Name | ast.arg | ast.FunctionDef | ast.ClassDef):
            vars(node).update({k: new for k in ("id", "arg", "name") if vars(node).get(k) == old})

"""Keeping stand-ins in force while a cell is run whole."""

import ast
import builtins
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

from m269_grader.analysis.names import scopes

NAME = "_m269_stand_in"  # under which a cell finds the function that gives them


def anew(value: Any) -> Any:
    """Return a copy of a stand-in's value if it can have one, since a cell may go on to fill it."""
    with suppress(Exception):
        return deepcopy(value)
    return value


class KeepStandIns(ast.NodeTransformer):
    """Rewrites a cell that makes some names, so they get their right values back as it goes.

    A stand-in is a right value that replaces the student's own. A cell that only uses one, or
    changes it, is left as it is.
    """

    def __init__(self, stand_ins: Mapping[str, Any]) -> None:
        self.stand_ins, self.made = stand_ins, list[str]()
        vars(builtins)[NAME] = lambda name: anew(stand_ins[name])

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """Return a cell's tree, with the stand-ins that it makes assigned after each statement.

        Nothing is put after an expression, since that may be the cell's result. Nor after a `del`,
        by which a test sees whether the name is used.
        """
        body: list[ast.stmt] = []
        for statement in node.body:
            binds, _, reads = scopes(ast.unparse(statement))
            is_simple = isinstance(statement, ast.Assign | ast.AugAssign)
            made = binds - reads if is_simple else binds
            self.made += [x for x in self.stand_ins if {x, "*"} & made and x not in self.made]
            body.append(statement)
            if not isinstance(statement, ast.Expr | ast.Delete):
                body += ast.parse("\n".join(f"{x} = {NAME}({x!r})" for x in self.made)).body
        node.body = body
        return node

    def put_back(self, names: dict[str, Any]) -> None:
        """Once the cell has ended, in whatever way, give those that it made their right values."""
        names |= {name: anew(self.stand_ins[name]) for name in self.made}

"""Keeping stand-ins in force while a cell is run whole."""

import ast
import builtins
from collections.abc import Mapping
from typing import Any

NAME = "_m269_stand_ins"  # under which a cell finds them


class KeepStandIns(ast.NodeTransformer):
    """Rewrites a cell, so that some names get their right values back after each statement."""

    def __init__(self, stand_ins: Mapping[str, Any]) -> None:
        vars(builtins)[NAME] = self.stand_ins = stand_ins

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """Return a cell's tree, with the stand-ins assigned again after each statement.

        A stand-in is a right value that replaces the student's own, which the cell may redefine.
        Nothing is put after an expression, since that may be the cell's result. Nor after a `del`,
        by which a test sees whether the name is used.
        """
        resets = ast.parse("\n".join(f"{name} = {NAME}[{name!r}]" for name in self.stand_ins)).body
        body: list[ast.stmt] = []
        for statement in node.body:
            body.append(statement)
            if not isinstance(statement, ast.Expr | ast.Delete):
                body += resets
        node.body = body
        return node

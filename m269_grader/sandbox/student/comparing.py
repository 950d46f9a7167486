"""Noting the two sides of an `assert a == b`, for the error that this very statement raises."""

import ast
import threading
from types import TracebackType
from typing import Any

NAME = "_m269_sides"  # under which a cell finds the `Sides`


class Sides(threading.local):
    """A `with` block around each such assertion, which collects the values that it compares."""

    def __init__(self) -> None:
        self.open: list[list[Any]] = []  # assertions nest, as when a side calls a test's helper
        self.failed: tuple[BaseException | None, list[Any]] = None, []

    def __enter__(self) -> None:
        self.open.append([])

    def __call__(self, value: Any) -> Any:
        """Note one side, and return it."""
        self.open[-1].append(value)
        return value

    def __exit__(
        self, _kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        values = self.open.pop()
        if isinstance(error, AssertionError) and trace and not trace.tb_next and len(values) == 2:
            self.failed = error, values

    def of(self, error: BaseException | None) -> list[Any]:
        """Return the two values, if an `assert a == b` raised this error."""
        return self.failed[1] if error is self.failed[0] else []


class NoteSides(ast.NodeTransformer):
    """Rewrites each `assert a == b` in a cell to use the `Sides`."""

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        """Return `with sides: assert sides(a) == sides(b)`."""

        def noted(value: ast.expr) -> ast.expr:
            """Return the expression `sides(value)`, which notes the value and gives it back."""
            return ast.copy_location(ast.Call(ast.Name(NAME, ast.Load()), [value], []), value)

        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]) as test:
                test.left, test.comparators = noted(left), [noted(right)]
                block = ast.With([ast.withitem(ast.Name(NAME, ast.Load()))], [node])
                return ast.copy_location(block, node)
        return node

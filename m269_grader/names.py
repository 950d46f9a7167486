"""Which names a cell defines and uses, found without running it."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Names:
    """What a cell does with global names.

    Attributes:
        functions: The functions and classes that it defines, or may give another name to.
        needs: Each name that it binds in any way, with the names used to do so.
        uses: Every global name that it reads.
        parses: Whether it is valid Python. If not, only `functions` is known.
    """

    functions: frozenset[str]
    needs: dict[str, set[str]] = field(default_factory=dict)
    uses: frozenset[str] = frozenset()
    parses: bool = True


def parse(source: str) -> ast.Module | None:
    """Parse a cell, reading its magics and shell commands as `pass`."""
    without_magics = re.sub(r"(?m)^([ \t]*)([%!?].*|[\w.]+\?+)$", r"\1pass", source)
    for text in (source, without_magics):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def defined_by_text(source: str) -> frozenset[str]:
    """Return the names that follow `def` at the start of a line: quick, but rough."""
    return frozenset(re.findall(r"(?m)^[ \t]*def[ \t]+(\w+)", source))


@lru_cache(maxsize=512)  # most cells are the instructor's, in every submission
def names_in(source: str) -> Names:
    """Return what the cell does with global names."""
    tree = parse(source)
    if tree is None:
        return Names(defined_by_text(source), parses=False)
    functions: set[str] = set()
    needs: dict[str, set[str]] = {}
    uses: set[str] = set()
    for node in _top_level(tree):
        used = reads(node)
        uses |= used
        for name in binds(node):
            needs.setdefault(name, set()).update(used)
            value = getattr(node, "value", None)
            if isinstance(node, DEFINITIONS) or isinstance(value, ast.Lambda | ast.Name):
                functions.add(name)
    return Names(frozenset(functions), needs, frozenset(uses))


def _top_level(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield the simple statements and definitions, also inside `if`, `try` and so on."""
    waiting = [tree]
    while waiting:
        for child in ast.iter_child_nodes(waiting.pop()):
            if hasattr(child, "body") and not isinstance(child, (*DEFINITIONS, ast.expr)):
                waiting.append(child)
            else:
                yield child


def binds(node: ast.AST) -> set[str]:
    """Return the names that one top-level statement binds."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(each.asname or each.name).partition(".")[0] for each in node.names}
    targets = getattr(node, "targets", [getattr(node, "target", node)])
    return {
        each.id
        for target in targets
        for each in ast.walk(target)
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    }


def reads(node: ast.AST) -> set[str]:
    """Return the names that one top-level statement reads and doesn't own."""
    loaded: set[str] = set()
    local: set[str] = set()
    shared: set[str] = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            (loaded if isinstance(each.ctx, ast.Load) else local).add(each.id)
        elif isinstance(each, ast.arg):
            local.add(each.arg)
        elif isinstance(each, ast.Global):
            shared.update(each.names)
    return (loaded - local) | shared

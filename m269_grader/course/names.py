"""Which names a cell defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
WRAPPER = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b")  # it makes a cell one statement
COMMAND = re.compile(  # typed without its `!`
    r"(?m)^([ \t]*)(?=(python3? -m |uv )?(pip3?|conda|mamba) +(install|uninstall|list|show)\b"
    r"|(cd|ls|mkdir) +[\w./~-]+$)"
)
MAGIC = re.compile(r"(?m)(^|=)[ \t]*[%!?,;/]|\?$")
MOST_TO_TRANSFORM = 5_000_000  # characters; IPython reads the whole cell again for each magic


@dataclass(frozen=True)
class Names:
    """What a cell does with global names.

    Attributes:
        python: The cell as it is run, with its magics and shell commands as calls.
        functions: The functions and classes that it defines, or may give another name to.
        needs: Each name that it binds in any way, with the names used to do so.
        uses: Every global name that it reads.
    """

    python: str
    functions: frozenset[str]
    needs: dict[str, set[str]] = field(default_factory=dict)
    uses: frozenset[str] = frozenset()


def parse(source: str) -> tuple[str, ast.Module | None]:
    """Return a cell as plain Python, and its tree if it has one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with suppress(*UNREADABLE):
            return source, ast.parse(source)
        source = COMMAND.sub(r"\1!", WRAPPER.sub(r"\1#", source))
        with suppress(Exception):  # IPython's tokenizer has errors of its own
            if len(source) * (1 + len(MAGIC.findall(source))) < MOST_TO_TRANSFORM:
                from IPython.core.inputtransformer2 import TransformerManager

                blank = source[: len(source) - len(source.lstrip())].count("\n")  # which it drops
                source = "\n" * blank + TransformerManager().transform_cell(source)
            return source, ast.parse(source)
    return source, None


def defined_by_text(source: str) -> frozenset[str]:
    """Return the names that follow `def` at the start of a line: quick, but rough."""
    return frozenset(re.findall(r"(?m)^[ \t]*def[ \t]+(\w+)", source))


@lru_cache(maxsize=512)  # most cells are the instructor's, in every submission
def names_in(source: str) -> Names:
    """Return what the cell does with global names."""
    python, tree = parse(source)
    if tree is None:
        return Names(python, defined_by_text(source))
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
    return Names(python, frozenset(functions), needs, frozenset(uses))


def _top_level(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield the simple statements and definitions, also inside `if`, `try` and so on."""
    waiting = [tree]
    while waiting:
        for child in ast.iter_child_nodes(waiting.pop()):
            is_block = hasattr(child, "body") or isinstance(child, ast.withitem | ast.Match)
            if is_block and not isinstance(child, (*DEFINITIONS, ast.expr)):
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
    """Return the global names that one top-level statement reads, at any depth."""
    found = set()
    with suppress(*UNREADABLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scopes = [symtable.symtable(ast.unparse(node), "<cell>", "exec")]
        for scope in scopes:
            scopes += scope.get_children()
            for each in scope.get_symbols():
                is_global = scope is scopes[0] or each.is_global()
                if each.is_declared_global() or (is_global and each.is_referenced()):
                    found.add(each.get_name())
    return found


def closure(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    """Return `names`, with every name that they need in turn."""
    waiting = list(names)
    while waiting:
        more = needs.get(waiting.pop(), set()) - names
        names |= more
        waiting += more
    return names

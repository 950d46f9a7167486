"""A definition's text, edited by its tree's positions so that the rest stays as typed."""

import ast
import builtins
import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

LIKELY, POSSIBLE, UNLIKELY = range(3)
LOOPS = (ast.For, ast.While)
# From the loosest to the tightest. Anything else needs no brackets.
_RANKS = (ast.Tuple, ast.NamedExpr, ast.Lambda, ast.IfExp, ast.BoolOp, ast.Compare, ast.BinOp)
_OPERATORS = (ast.BoolOp, ast.Compare, ast.BinOp, ast.UnaryOp, ast.IfExp)


def is_own_attribute(text: str) -> bool:
    """Tell whether an expression is like `self.items`."""
    return bool(re.fullmatch(r"self\.\w+", text))


class Edit(NamedTuple):
    """The whole text after one edit, and how likely that is to be the right one."""

    tier: int
    text: str


class Slot(NamedTuple):
    """A place for a new statement: at `index` in a `block` of `owner`, above the text's `line`."""

    owner: ast.AST
    block: list[ast.stmt]
    index: int  # type: ignore[assignment]
    line: int  # from 0
    indent: str

    @property
    def is_last(self) -> bool:
        """Whether it ends its block."""
        return self.index == len(self.block)


class Definition:
    """One function or class, with what was seen while it failed."""

    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        tree = ast.parse(text).body[0]
        assert isinstance(tree, ast.FunctionDef | ast.ClassDef)
        self.tree = tree
        self.parent = {c: node for node in ast.walk(self.tree) for c in ast.iter_child_nodes(node)}
        self.name = self.tree.name
        self.ran: set[int] = set()  # the lines that failing cases ran
        self.crashes: set[int] = set()  # and those at which they raised an error
        self.types: dict[str, set[type]] = defaultdict(set)  # of each simple expression, by text
        self.values: dict[str, set[str]] = defaultdict(set)
        self.outside: set[str] = set()  # the global names

    def parts(self) -> list["Definition"]:
        """Return what is edited as a function: itself, or else each method, in the same text."""
        if isinstance(self.tree, ast.FunctionDef):
            return [self]
        found = []
        for node in (each for each in self.tree.body if isinstance(each, ast.FunctionDef)):
            found.append(part := copy.copy(self))
            for name in ("nodes", "parameters", "variables", "statements", "slots"):
                vars(part).pop(name, None)
            part.tree, part.name = node, node.name
        return found

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node that can matter, in the order of the text."""
        found: list[ast.AST] = []
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            found.append(node := waiting.pop())
            notes = [getattr(node, field, None) for field in ("annotation", "returns")]
            children = [
                c for c in ast.iter_child_nodes(node) if c not in [*notes, _docstring(node)]
            ]
            if isinstance(node, ast.JoinedStr):  # before Python 3.12, positions in it are unsure
                children = [n for n in ast.walk(node) if getattr(n, "id", None) == self.of(n)]
            waiting += children[::-1]
        return found

    @cached_property
    def parameters(self) -> list[str]:
        """Their names, in order."""
        found = self.tree.args.args if isinstance(self.tree, ast.FunctionDef) else []
        return [each.arg for each in found]

    @cached_property
    def variables(self) -> list[str]:
        """The parameters, then every name that it assigns."""
        stored = [n for n in self.nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        inner = [
            each.arg for each in self.nodes if isinstance(each, ast.arg) and each.arg != "self"
        ]
        return [*dict.fromkeys([*inner, *(each.id for each in stored)])]

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """All those inside it."""
        return [each for each in self.nodes[1:] if isinstance(each, ast.stmt)]

    @cached_property
    def slots(self) -> list[Slot]:
        """Every place for a new statement that can be reached."""
        found = []
        for owner in self.nodes:
            for field in ("body", "orelse", "finalbody"):
                block = getattr(owner, field, None)
                if not isinstance(block, list) or not block or not self.has_own_lines(block[0]):
                    continue
                indent = self.indent(block[0])
                if block[0] is not _docstring(owner):
                    found.append(Slot(owner, block, 0, self.rows(block[0]).start, indent))
                for index, each in enumerate(block, start=1):
                    if not leaves(each):
                        found.append(Slot(owner, block, index, self.rows(each).stop, indent))
        return found

    def is_defined(self, name: str) -> bool:
        """Tell whether anything binds the name."""
        inner = [vars(each).get("name") or vars(each).get("arg") for each in self.nodes]
        return name in {*self.variables, *self.outside, *inner} or hasattr(builtins, name)

    def of_type(self, *wanted: type) -> list[str]:
        """Return the variables that held one of these types, or were never seen to hold any."""
        seen = {name: self.types.get(name) for name in self.variables}
        return [name for name, types in seen.items() if not types or types & {*wanted}]

    def has_run(self, node: ast.AST) -> bool:
        """Tell whether a failing case reached the statement that holds `node`."""
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
        return node is self.tree or not self.ran.isdisjoint(n + 1 for n in self.rows(node))

    def is_reached(self, slot: Slot) -> bool:
        """Tell whether a failing case came to a statement beside this place."""
        return any(map(self.has_run, slot.block[max(slot.index - 1, 0) : slot.index + 1]))

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the node, and then all that hold it."""
        yield node
        while node in self.parent:
            yield (node := self.parent[node])

    def span(self, node: ast.AST) -> tuple[int, int]:
        """Return where the node lies in the text. The tree counts bytes."""

        def offset(line: int, column: int) -> int:
            text = self.lines[line - 1]
            width = (
                column if text.isascii() else len(text.encode()[:column].decode(errors="ignore"))
            )
            return self._starts[line - 1] + width

        place = vars(node)
        if "lineno" not in place:
            return 0, 0
        start = offset(place["lineno"], place["col_offset"])
        return start, offset(place["end_lineno"], place["end_col_offset"])

    def rows(self, node: ast.stmt) -> range:
        """Return a statement's lines, counted from 0."""
        return range(node.lineno - 1, node.end_lineno or 0)

    def indent(self, node: ast.stmt) -> str:
        """Return the space before a statement's line."""
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def has_own_lines(self, node: ast.stmt) -> bool:
        """Tell whether the statement starts its line. An `elif` is part of its `if`."""
        return len(self.indent(node)) == node.col_offset and not self.of(node).startswith("elif")

    def of(self, node: ast.AST) -> str:
        """Return the node's text."""
        return self.text[slice(*self.span(node))]

    def atom(self, node: ast.AST) -> str:
        """Return an expression's text, in brackets if an operator could split it."""
        text = self.of(node)
        return f"({text})" if _rank(text) <= len(_RANKS) else text

    def put(self, node: ast.AST, new: str) -> str:
        """Return the text with `new` in place of the node."""
        return self.put_all([(node, new)])

    def put_all(self, pairs: Iterable[tuple[ast.AST, str]]) -> str:
        """Return the text with each node replaced, in brackets where its place needs them."""
        text = self.text
        for node, new in sorted(pairs, key=lambda pair: self.span(pair[0]), reverse=True):
            (start, end), above = self.span(node), self.parent.get(node)
            if isinstance(above, _OPERATORS):
                needed = min(_rank(self.of(node)), _rank(self.of(above)) + 1)
            else:
                head = getattr(above, "func" if isinstance(above, ast.Call) else "value", None)
                is_head = (
                    isinstance(above, ast.Attribute | ast.Subscript | ast.Call) and head is node
                )
                needed = len(_RANKS) + 1 if is_head else 0
            is_bracketed = text[start - 1 : start] + text[end : end + 1] == "()"
            if needed and _rank(new) < needed and not is_bracketed:
                new = f"({new})"
            text = text[:start] + new + text[end:]
        return text

    def insert(self, slot: Slot, new: str, without: range = range(0), filler: str = "") -> str:
        """Return the text with a statement at `slot`, and `filler` in place of some lines."""
        rows = [[line] for line in self.lines] + [[]]
        for number in without:
            rows[number] = [filler] if filler and number == without.start else []
        rows[slot.line][:0] = [slot.indent + line for line in new.split("\n")]
        return "\n".join(line for row in rows for line in row)

    def dedented(self, node: ast.stmt) -> str:
        """Return a statement's lines, with any comments, as if at the top level."""
        return "\n".join(self.lines[n].removeprefix(self.indent(node)) for n in self.rows(node))


def leaves(node: ast.AST) -> bool:
    """Tell whether nothing after this statement in its block can run."""
    return isinstance(node, ast.Return | ast.Break | ast.Continue | ast.Raise)


def _docstring(node: ast.AST) -> ast.stmt | None:
    if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
        return node.body[0]
    return None


@lru_cache(maxsize=4096)
def _rank(text: str) -> int:
    """Return how tightly an expression holds together."""
    if text.isidentifier() or text.isdigit():
        return len(_RANKS) + 1
    try:
        node = ast.parse(f"(\n{text}\n)", mode="eval").body
    except SyntaxError:
        return len(_RANKS) + 1
    if isinstance(node, ast.UnaryOp):
        return _RANKS.index(ast.BoolOp) if isinstance(node.op, ast.Not) else len(_RANKS)
    is_bracketed = (node.lineno, node.col_offset) != (2, 0) and not isinstance(node, ast.Tuple)
    if (
        type(node) not in _RANKS
        or is_bracketed
        or (isinstance(node, ast.Tuple) and node.lineno > 1)
    ):
        return len(_RANKS) + 1
    return _RANKS.index(type(node))

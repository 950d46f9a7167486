"""A definition's text, edited by its tree's positions so that the rest stays as typed."""

import ast
import builtins
import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from m269_coach.fixes.edits.precedence import ATOMIC, LOOSEST, precedence
from m269_coach.fixes.size import indent_of

LIKELY, POSSIBLE, UNLIKELY = range(3)
LOOPS = (ast.For, ast.While)
_OPERATIONS = (ast.BoolOp, ast.Compare, ast.BinOp, ast.UnaryOp, ast.IfExp)


class Edit(NamedTuple):
    """The whole text after one edit, and how likely that is to be the right one.

    >>> code = Definition("def f(a): return a + 2")
    >>> Edit(LIKELY, code.replace(code.statements[0], "return a"))
    Edit(tier=0, text='def f(a): return a')
    """

    tier: int
    text: str


class Slot(NamedTuple):
    r"""A place for a new statement: at `index` in a `block` of `owner`, above the text's `line`.

    >>> code = Definition("def f(a):\n    return a")
    >>> print(code.insert(code.slots[0], "a += 1"))
    def f(a):
        a += 1
        return a
    """

    owner: ast.AST
    block: list[ast.stmt]
    index: int  # type: ignore[assignment]
    line: int  # from 0
    indent: str

    @property
    def is_last(self) -> bool:
        """Whether the slot is at the end of its block."""
        return self.index == len(self.block)

    @property
    def is_at_edge(self) -> bool:
        """Whether the slot is at the start or the end of its block."""
        return self.index == 0 or self.is_last

    @property
    def previous(self) -> ast.stmt | None:
        """The statement just before the slot, unless the slot starts its block."""
        return self.block[self.index - 1] if self.index else None


class Definition:
    r"""A student's function or class that is to be fixed, with what was seen while it failed.

    Its methods return edited texts, and never change its own.

    >>> code = Definition("def area(side):\n    return 2 * side  # mine")
    >>> print(code.replace(code.names[0], "side + 1"))
    def area(side):
        return 2 * (side + 1)  # mine
    """

    def __init__(self, text: str) -> None:
        """Parse the text of one function or class, of which nothing has been seen yet."""
        self.text, self.lines = text, text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._spans: dict[ast.AST, tuple[int, int]] = {}
        tree = ast.parse(text).body[0]
        assert isinstance(tree, ast.FunctionDef | ast.ClassDef)
        self.tree, self.name = tree, tree.name
        self.parent = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }
        # Whoever runs the failing cases fills these in.
        self.ran: set[int] = set()  # the lines that they ran, from 1
        self.crashes: set[int] = set()  # and those at which they raised an error
        self.types: dict[str, set[type]] = defaultdict(set)  # of each simple expression, by text
        self.values: dict[str, set[str]] = defaultdict(set)  # likewise
        self.unset: dict[int, set[str]] = {}  # the variables with no value when a line first ran
        self.outside: set[str] = set()  # the global names

    def parts(self) -> list["Definition"]:
        """Return the functions to edit: this one, or else each method of this class."""
        if isinstance(self.tree, ast.FunctionDef):
            return [self]
        methods = [node for node in self.tree.body if isinstance(node, ast.FunctionDef)]
        return [self._narrowed_to(method) for method in methods]

    def _narrowed_to(self, method: ast.FunctionDef) -> "Definition":
        """Return a definition of one method, which shares the class's text and what was seen."""
        part = copy.copy(self)
        for name, member in vars(Definition).items():
            if isinstance(member, cached_property):
                vars(part).pop(name, None)
        part.tree, part.name = method, method.name
        return part

    # What it holds.

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Every node that could be edited, in the order of the text."""
        nodes: list[ast.AST] = []
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            node = waiting.pop()
            nodes.append(node)
            waiting += reversed(self._editable_children(node))
        return nodes

    def _editable_children(self, node: ast.AST) -> list[ast.AST]:
        """Return a node's children, apart from annotations and docstrings."""
        if isinstance(node, ast.JoinedStr):  # before Python 3.12, positions in it are unsure
            names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
            return [name for name in names if name.id == self.text_of(name)]
        notes = getattr(node, "annotation", None), getattr(node, "returns", None), _docstring(node)
        return [child for child in ast.iter_child_nodes(node) if child not in notes]

    @cached_property
    def names(self) -> list[ast.Name]:
        """Every use of a name, in the order of the text."""
        return [node for node in self.nodes if isinstance(node, ast.Name)]

    @cached_property
    def uses(self) -> dict[str, list[ast.Name]]:
        """The uses of each name, with the names in the order of their first uses."""
        uses: dict[str, list[ast.Name]] = {}
        for name in self.names:
            uses.setdefault(name.id, []).append(name)
        return uses

    @cached_property
    def parameters(self) -> list[str]:
        """The names of the function's parameters, in order. A class has none."""
        if isinstance(self.tree, ast.FunctionDef):
            return [parameter.arg for parameter in self.tree.args.args]
        return []

    @cached_property
    def defaults(self) -> list[ast.expr]:
        """The default values of the function's last parameters, in order."""
        return self.tree.args.defaults if isinstance(self.tree, ast.FunctionDef) else []

    @cached_property
    def variables(self) -> list[str]:
        """The names of all parameters but `self`, and then every name that is assigned."""
        parameters = [node.arg for node in self.nodes if isinstance(node, ast.arg)]
        assigned = [name.id for name in self.names if isinstance(name.ctx, ast.Store)]
        return unique([*(name for name in parameters if name != "self"), *assigned])

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """All the statements inside the definition, however deep."""
        return [node for node in self.nodes[1:] if isinstance(node, ast.stmt)]

    @cached_property
    def slots(self) -> list[Slot]:
        """Every place where a new statement could run."""
        slots: list[Slot] = []
        for owner in self.nodes:
            for field in ("body", "orelse", "finalbody"):
                block = getattr(owner, field, None)
                if isinstance(block, list) and block and self.has_own_lines(block[0]):
                    slots += self._slots_in(owner, block)
        return slots

    def _slots_in(self, owner: ast.AST, block: list[ast.stmt]) -> Iterator[Slot]:
        """Yield the slots of one block, but none above a docstring or straight after a jump."""
        indent = self.indent(block[0])
        if block[0] is not _docstring(owner):
            yield Slot(owner, block, index=0, line=self.line_range(block[0]).start, indent=indent)
        for index, statement in enumerate(block, start=1):
            if not is_jump(statement):
                yield Slot(owner, block, index, line=self.line_range(statement).stop, indent=indent)

    def is_defined(self, name: str) -> bool:
        """Tell whether the definition, the notebook or Python binds a name."""
        inner = [vars(node).get("name") or vars(node).get("arg") for node in self.nodes]
        return name in {*self.variables, *self.outside, *inner} or hasattr(builtins, name)

    def is_called(self, node: ast.AST) -> bool:
        """Tell whether a node is the function of a call, as `f` is in `f(x)`."""
        return getattr(self.parent.get(node), "func", None) is node

    def enclosing(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the node, and then all the nodes that hold it, from the innermost outwards."""
        yield node
        while node in self.parent:
            node = self.parent[node]
            yield node

    # What was seen while it failed.

    def variables_of_type(self, *wanted: type) -> list[str]:
        """Return the variables that held one of these types, or were never seen to hold any."""
        seen = {name: self.types.get(name) for name in self.variables}
        return [name for name, types in seen.items() if not types or not types.isdisjoint(wanted)]

    def own_attributes(self) -> list[str]:
        """Return the attributes that `self` was seen to have, each as text like `self.items`."""
        return [text for text in self.types if is_own_attribute(text)]

    def has_run(self, node: ast.AST) -> bool:
        """Tell whether a failing case reached the statement that holds `node`."""
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
        return node is self.tree or self.has_run_a_line_of(node)

    def has_run_a_line_of(self, node: ast.stmt) -> bool:
        """Tell whether a failing case ran any of a statement's lines."""
        return not self.ran.isdisjoint(index + 1 for index in self.line_range(node))

    def is_reached(self, slot: Slot) -> bool:
        """Tell whether a failing case came to a statement on either side of a slot.

        A slot is a gap where a fix could add a line. If no such case gets there, that wouldn't
        help.
        """
        return any(map(self.has_run, slot.block[max(slot.index - 1, 0) : slot.index + 1]))

    # Where a node is in the text.

    def span(self, node: ast.AST) -> tuple[int, int]:
        """Return the offsets in the text at which a node starts and ends."""
        if node not in self._spans:
            place = vars(node)
            if "lineno" not in place:
                return 0, 0
            start = self._offset(place["lineno"], place["col_offset"])
            self._spans[node] = start, self._offset(place["end_lineno"], place["end_col_offset"])
        return self._spans[node]

    def _offset(self, line_number: int, column: int) -> int:
        """Return the offset in the text of a position in the tree, whose columns count bytes."""
        line = self.lines[line_number - 1]
        if not line.isascii():
            column = len(line.encode()[:column].decode(errors="ignore"))
        return self._line_starts[line_number - 1] + column

    def line_range(self, node: ast.stmt) -> range:
        """Return the indexes of a statement's lines, counted from 0."""
        return range(node.lineno - 1, node.end_lineno or 0)

    def indent(self, node: ast.stmt) -> str:
        """Return the white space at the start of a statement's first line."""
        return indent_of(self.lines[node.lineno - 1])

    def has_own_lines(self, node: ast.stmt) -> bool:
        """Tell whether a statement starts its line. An `elif` doesn't, being part of its `if`."""
        is_first = len(self.indent(node)) == node.col_offset
        return is_first and not self.text_of(node).startswith("elif")

    def text_of(self, node: ast.AST) -> str:
        """Return a node's text, as it was typed."""
        start, end = self.span(node)
        return self.text[start:end]

    def operand_text(self, node: ast.AST) -> str:
        """Return an expression's text, in brackets if an operator beside it could split it."""
        text = self.text_of(node)
        return text if precedence(text) == ATOMIC else f"({text})"

    def dedented(self, node: ast.stmt) -> str:
        """Return a statement's lines, with any comments, as if at the top level."""
        indent = self.indent(node)
        return "\n".join(self.lines[index].removeprefix(indent) for index in self.line_range(node))

    # Edited texts.

    def replace(self, node: ast.AST, new: str) -> str:
        """Return the whole text with `new` in place of a node."""
        return self._replaced(self.text, node, new)

    def replace_all(self, replacements: Iterable[tuple[ast.AST, str]]) -> str:
        """Return the whole text with each node replaced, in brackets where its place needs them."""
        text = self.text
        for node, new in sorted(replacements, key=lambda pair: self.span(pair[0]), reverse=True):
            text = self._replaced(text, node, new)
        return text

    def _replaced(self, text: str, node: ast.AST, new: str) -> str:
        """Replace a node in a text that is still as it was, up to that node's end."""
        start, end = self.span(node)
        needed = self._precedence_needed_at(node)
        has_brackets = text[start - 1 : start] + text[end : end + 1] == "()"
        if needed > LOOSEST and not has_brackets and precedence(new) < needed:
            new = f"({new})"
        return text[:start] + new + text[end:]

    def _precedence_needed_at(self, node: ast.AST) -> int:
        """Return the lowest precedence that can stand in a node's place without brackets."""
        parent = self.parent.get(node)
        if isinstance(parent, _OPERATIONS):
            return min(precedence(self.text_of(node)), precedence(self.text_of(parent)) + 1)
        if isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is node:
            return ATOMIC
        return ATOMIC if self.is_called(node) else LOOSEST

    def insert(self, slot: Slot, new: str, *, without: range = range(0), filler: str = "") -> str:
        """Return the whole text with a new statement at a slot.

        The lines `without` are dropped, and any `filler` takes their place.
        """
        added = slot.indent + new.replace("\n", f"\n{slot.indent}")
        if not without:
            return "\n".join([*self.lines[: slot.line], added, *self.lines[slot.line :]])
        groups = [[line] for line in self.lines] + [[]]  # what each old line becomes
        for index in without:
            groups[index] = []
        if filler:
            groups[without.start] = [filler]
        groups[slot.line][:0] = [added]
        return "\n".join(line for group in groups for line in group)


def is_jump(node: ast.AST) -> bool:
    """Tell whether a statement leaves its block, so that nothing after it there can run."""
    return isinstance(node, ast.Return | ast.Break | ast.Continue | ast.Raise)


def is_own_attribute(text: str) -> bool:
    """Tell whether an expression is like `self.items`."""
    return bool(re.fullmatch(r"self\.\w+", text))


def unique(texts: Iterable[str]) -> list[str]:
    """Return the texts in their order, without repeats."""
    return list(dict.fromkeys(texts))


def _docstring(node: ast.AST) -> ast.stmt | None:
    """Return the statement that is a function's or a class's docstring, if it has one."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
        return node.body[0]
    return None

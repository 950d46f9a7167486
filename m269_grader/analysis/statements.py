"""A cell's statements, and those of them that a name needs."""

import ast
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from m269_grader.analysis.names import (
    closure,
    defined_by_text,
    may_alias_a_function,
    parse,
    scopes,
    span,
)

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
UNCHANGING = (ast.Constant, ast.Name, ast.Tuple, ast.Subscript, ast.Load)  # make nothing mutable
STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
DEFINITION_START = re.compile(r" *(def |class |import |from |@)")


@dataclass(frozen=True, eq=False)
class Statement:
    r"""A statement at the top level of a cell, or, with no `node`, a cell that doesn't parse.

    >>> first, second = statements("seen = []\nseen.append(1)")
    >>> first.binds, first.may_keep_state
    ({'seen'}, True)
    >>> second.start, second.reads, second.changes
    (1, {'seen'}, {'seen'})
    """

    text: str
    start: int  # its first line, from 0
    numbers: list[int]  # its places among the cell's statements; several can share a line
    node: ast.stmt | None
    binds: set[str]
    reads: set[str]
    changes: set[str]  # the names whose value it may change in place

    @property
    def defines(self) -> str:
        """The name of the function or class that the statement defines, or an empty string."""
        return self.node.name if isinstance(self.node, DEFINITIONS) else ""

    @property
    def is_code(self) -> bool:
        """Whether the statement may bind a function, as a definition, import or alias may."""
        if self.node is None or isinstance(self.node, (*DEFINITIONS, *IMPORTS)):
            return True
        return may_alias_a_function(self.node)

    @property
    def end(self) -> int:
        """The index of the line after the statement's last."""
        return self.start + self.text.count("\n") + 1

    @property
    def may_keep_state(self) -> bool:
        """Whether the statement makes something that could keep state between calls."""
        return bool(self.node and _may_keep_state(self.node))


@lru_cache(maxsize=256)
def _may_keep_state(node: ast.stmt, *, is_member: bool = False) -> bool:
    """Tell whether a statement, at the top level or in a class, could keep state between calls.

    If it could, as `seen = []` can, one test of a student's function may affect the next.
    """
    if isinstance(node, ast.ClassDef):
        members_may = any(_may_keep_state(member, is_member=True) for member in node.body)
        return members_may or bool(node.decorator_list)
    if isinstance(node, ast.FunctionDef):
        return _function_may_keep_state(node, is_method=is_member)
    if value := getattr(node, "value", None):
        is_unpacked = any(isinstance(part, ast.Starred) for part in ast.walk(node))
        return is_unpacked or not all(isinstance(part, UNCHANGING) for part in ast.walk(value))
    return not isinstance(node, (*IMPORTS, ast.Pass))


def _function_may_keep_state(function: ast.FunctionDef, *, is_method: bool) -> bool:
    """Tell whether a function could keep state in a decorator, default, global or attribute."""
    defaults = [*function.args.defaults, *filter(None, function.args.kw_defaults)]
    if function.decorator_list or not all(isinstance(value, ast.Constant) for value in defaults):
        return True
    for node in ast.walk(function):
        if isinstance(node, ast.Global):
            return True
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            target = ast.unparse(node)
            is_on_instance = is_method and target.startswith("self.") and "__" not in target
            if not is_on_instance:
                return True
    return False


Some = TypeVar("Some", bound=Statement)


@lru_cache(maxsize=256)
def statements(python: str) -> list[Statement]:
    """Return the top-level statements of a cell's code, counting those on one line as one."""
    _, tree = parse(python)
    if tree is None:
        return [_unparsed_statement(python)]
    lines = python.split("\n")
    found: list[Statement] = []
    for number, node in enumerate(tree.body):
        start, end = span(node)
        if found and (start, end) == (found[-1].start, found[-1].end):
            found[-1].numbers.append(number)
            continue
        text = "\n".join(lines[start:end])
        binds, _, reads = scopes(text)
        changes = _may_change_in_place(node)
        found.append(
            Statement(
                text, start, numbers=[number], node=node, binds=binds, reads=reads, changes=changes
            )
        )
    return found


def _unparsed_statement(code: str) -> Statement:
    """Return a cell that doesn't parse as one statement, with its names guessed from the text."""
    variables = re.findall(r"(?m)^(\w+) *=(?!=)", code)
    return Statement(
        code,
        start=0,
        numbers=[],
        node=None,
        binds={*defined_by_text(code), *variables},
        reads=set(re.findall(r"\w+", code)),
        changes=set(),
    )


def _may_change_in_place(statement: ast.stmt) -> set[str]:
    """Return the names whose values a statement may change, as `a.sort()` and `a[0] = 1` do."""
    if isinstance(statement, DEFINITIONS):
        return set()
    return {
        node.value.id
        for node in ast.walk(statement)
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.value, ast.Name)
    }


def needed(found: Sequence[Some], names: set[str], known: Collection[str] = ()) -> list[Some]:
    """Return the statements that must run to give `names` their values, in their order.

    The names in `known` have values already. Whatever set a name before its last `def` or `class`
    is left out, and every `import *` is kept.
    """
    last_definition = {statement.defines: index for index, statement in enumerate(found)}
    imports = [statement for statement in found if isinstance(statement.node, ast.Import)]
    modules = {name for statement in imports for name in statement.binds}
    names_set_by = {}
    needs: dict[str, set[str]] = {}
    for index, statement in enumerate(found):
        affected = (statement.binds | (statement.changes - modules)).difference(known)
        lasting = {name for name in affected if index >= last_definition.get(name, 0)}
        names_set_by[statement] = lasting
        for name in lasting:
            needs.setdefault(name, set()).update(statement.reads)
    reached = closure({"*", *names}, needs)
    return [statement for statement in found if names_set_by[statement] & reached]


def free_names(code: Iterable[Statement]) -> set[str]:
    """Return the names that some statements read before they bind them."""
    bound, free = set[str](), set[str]()
    for statement in code:
        is_block = isinstance(statement.node, ast.For | ast.With)
        free |= statement.reads - bound - (statement.binds if is_block else set())
        bound |= statement.binds
    return free


def without(python: str, numbers: Collection[int]) -> str:
    r"""Return a cell's code with blank lines in place of the statements with these numbers.

    >>> without("a = 1\nprint(a)\nb = 2", {1})
    'a = 1\n\nb = 2'
    """
    lines = python.split("\n")
    for statement in statements(python):
        if any(number in numbers for number in statement.numbers):
            lines[statement.start : statement.end] = [""] * (statement.end - statement.start)
    return "\n".join(lines)


def pieces(text: str) -> list[str]:
    """Split code that doesn't parse wherever a statement seems to start at its top level.

    A syntax error in one function then needn't spoil the others in the same cell.
    """
    parts = [""]
    previous = ""
    body_indent = 0  # that of the first indented line in the current part
    for line in text.splitlines(keepends=True):
        if _starts_a_piece(line, previous, body_indent):
            parts.append("")
            body_indent = 0
        elif not body_indent and line.strip() and not line.lstrip().startswith("#"):
            body_indent = _indent(line)
        parts[-1] += line
        previous = line
    return parts


def _starts_a_piece(line: str, previous: str, body_indent: int) -> bool:
    """Tell whether a line seems to start a top-level definition, or the code after a block."""
    is_definition = DEFINITION_START.match(line) and not previous.lstrip().startswith("@")
    if is_definition and 0 < _indent(line) < (body_indent or 2):
        return True  # it is indented too little to be inside the block above
    return bool(STATEMENT_START.match(line) and (is_definition or previous[:1].isspace()))


def _indent(line: str) -> int:
    """Return the number of spaces at the start of a line."""
    return len(line) - len(line.lstrip(" "))

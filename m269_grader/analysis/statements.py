"""A cell's statements, and those of them that a name needs."""

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from m269_grader.analysis.names import closure, defined_by_text, parse, scopes, span

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
UNCHANGING = (ast.Constant, ast.Name, ast.Tuple, ast.Subscript, ast.Load)  # make nothing mutable


@dataclass(frozen=True, eq=False)
class Statement:
    """Lines at the top level of a cell. With no `node`, it is a whole cell that doesn't parse."""

    text: str
    start: int  # its first line, from 0
    numbers: list[int]  # its places among the cell's statements; several can share a line
    node: ast.stmt | None
    binds: set[str]
    reads: set[str]
    changes: set[str]  # the names whose value it may change in place

    @property
    def defines(self) -> str:
        """The function or class that it defines, if it does."""
        return self.node.name if isinstance(self.node, DEFINITIONS) else ""

    @property
    def is_code(self) -> bool:
        """Whether what it binds may be a function, as far as its form tells."""
        is_alias = isinstance(getattr(self.node, "value", None), ast.Lambda | ast.Name)
        return is_alias or not self.node or isinstance(self.node, (*DEFINITIONS, *IMPORTS))

    @property
    def end(self) -> int:
        """The line after its last."""
        return self.start + self.text.count("\n") + 1

    @property
    def may_keep_state(self) -> bool:
        """Whether one call could leave something here for the next."""
        return bool(self.node and _may_keep_state(self.node))


def _may_keep_state(node: ast.stmt, *, is_member: bool = False) -> bool:
    if isinstance(node, ast.ClassDef):
        return bool(node.decorator_list) or any(
            _may_keep_state(n, is_member=True) for n in node.body
        )
    if not isinstance(node, ast.FunctionDef):
        if value := getattr(node, "value", None):
            is_unpacked = any(isinstance(each, ast.Starred) for each in ast.walk(node))
            return is_unpacked or not all(isinstance(n, UNCHANGING) for n in ast.walk(value))
        return not isinstance(node, (*IMPORTS, ast.Pass))
    defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    stores = any(
        isinstance(each, ast.Global)
        or (
            isinstance(each, ast.Attribute)
            and isinstance(each.ctx, ast.Store)
            and not (
                is_member
                and ast.unparse(each).startswith("self.")
                and "__" not in ast.unparse(each)
            )
        )
        for each in ast.walk(node)
    )
    is_plain = all(isinstance(each, ast.Constant) for each in defaults)
    return stores or not is_plain or bool(node.decorator_list)


Some = TypeVar("Some", bound=Statement)


@lru_cache(maxsize=256)
def statements(python: str) -> list[Statement]:
    """Return the statements of a cell."""
    if (tree := parse(python)[1]) is None:
        words = set(re.findall(r"\w+", python))
        binds = {*defined_by_text(python), *re.findall(r"(?m)^(\w+) *= *\[", python)}
        return [Statement(python, 0, [], None, binds, words, set())]
    lines, found = python.split("\n"), list[Statement]()
    for number, node in enumerate(tree.body):
        start, end = span(node)
        if found and (start, end) == (found[-1].start, found[-1].end):
            found[-1].numbers.append(number)
            continue
        binds, _, reads = scopes(text := "\n".join(lines[start:end]))
        parts = () if isinstance(node, DEFINITIONS) else ast.walk(node)
        owners = (each.value for each in parts if isinstance(each, ast.Attribute | ast.Subscript))
        changes = {each.id for each in owners if isinstance(each, ast.Name)}
        found.append(Statement(text, start, [number], node, binds, reads, changes))
    return found


def needed(found: Sequence[Some], names: set[str], known: Collection[str] = ()) -> list[Some]:
    """Return the statements that give these names their values. Those `known` need none."""
    last = {each.defines: at for at, each in enumerate(found)}
    modules = {name for each in found if isinstance(each.node, ast.Import) for name in each.binds}
    sets, needs = {}, dict[str, set[str]]()
    for at, each in enumerate(found):
        own = (each.binds | each.changes - modules).difference(known)
        sets[each] = {name for name in own if at >= last.get(name, 0)}
        for name in sets[each]:
            needs.setdefault(name, set()).update(each.reads)
    reached = closure({"*", *names}, needs)
    return [each for each in found if sets[each] & reached]


def pieces(text: str) -> list[str]:
    """Split code that doesn't parse wherever a statement seems to start at its top level."""
    parts, before, body = [""], "", 0
    for line in text.splitlines(keepends=True):
        indent = len(line) - len(line.lstrip(" "))
        starts = re.match(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]", line)
        defines = re.match(r" *(def |class |import |from |@)", line) and before.strip()[:1] != "@"
        is_adrift = defines and 0 < indent < (body or 2)  # too little to be inside the one above
        if (starts and (before[:1].isspace() or defines)) or is_adrift:
            parts.append("")
            body = 0
        elif line.strip() and not line.lstrip().startswith("#"):
            body = body or indent
        parts[-1] += line
        before = line
    return parts

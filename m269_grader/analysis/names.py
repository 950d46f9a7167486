"""Which names a cell defines and uses, found without running it."""

import ast
import keyword
import re
import symtable
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
WRAPPER = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b")  # it makes a cell one statement
COMMAND = re.compile(  # typed without its `!`
    r"(?m)^([ \t]*)(?=(python3? -m |uv )?(pip3?|conda|mamba) +(install|uninstall|list|show)\b"
    r"|(cd|ls|mkdir) +[\w./~-]+$)"
)
MAGIC = re.compile(r"(?m)(^|=)[ \t]*[%!?,;/]|\?$")
DEFINED = re.compile(r"(?m)^[ \t]*(?:def(?=[ \t])|class(?=[ \t]+\w+ *(?:[(:]|$)))[ \t]+(\w+)")
CLASS = re.compile(r"(?m)^(class .*)(?:\n(?:[ \t#].*)?$)*")
MOST_SCOPES = 300  # in one statement; symtable looks through them all for each name
MOST_TO_TRANSFORM = 5_000_000  # characters; IPython reads the whole cell again for each magic


@dataclass(frozen=True)
class Names:
    """What a cell does with global names.

    >>> names = names_in("def area(r): return PI * r * r")
    >>> names.functions, names.needs, names.uses
    (frozenset({'area'}), {'area': {'PI'}}, frozenset({'PI'}))
    """

    python: str  # the cell as it is run, with its magics and shell commands as calls
    functions: frozenset[str]  # and classes, that it defines or may give another name to
    needs: dict[str, set[str]] = field(default_factory=dict)  # the names used to bind each name
    uses: frozenset[str] = frozenset()  # every global name that it reads


def parse(source: str) -> tuple[str, ast.Module | None]:
    """Return a cell's code with magics made into calls, and its tree, or None if it is invalid."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with suppress(*UNREADABLE):
            return source, ast.parse(source)
        source = COMMAND.sub(r"\1!", WRAPPER.sub(r"\1#", source))
        with suppress(Exception):  # IPython's tokenizer has errors of its own
            source = _magics_as_calls(source)
            return source, ast.parse(source)
    return source, None


def _magics_as_calls(source: str) -> str:
    """Return a cell with its magics and shell commands as Python calls, unless that is too slow."""
    if len(source) * (1 + len(MAGIC.findall(source))) >= MOST_TO_TRANSFORM:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
    python: str = TransformerManager().transform_cell(source)
    return "\n" * blank_lines + python


def as_numbered(source: str) -> str:
    r"""Return a cell's text in a form whose lines IPython numbers as they stand.

    It drops blank lines at the top, so those become comments. A magic must stay first, though.

    >>> as_numbered("\nx = 1"), as_numbered("\n%%time\nx = 1")
    ('#\nx = 1', '%%time\nx = 1')
    >>> as_numbered("\nassert f(3)"), as_numbered("\ntime assert f(3)")
    ('#\nassert f(3)', 'time assert f(3)')
    """
    blank = source[: len(source) - len(source.lstrip())].count("\n")
    rest = source.split("\n", blank)[-1]
    may_be_a_magic = re.fullmatch(r"\w+( +[^\s=].*)?", rest.strip())  # such as `time f(3)`, alone
    is_plain_python = re.match(r"[\w#@\"']", rest) and (
        not may_be_a_magic or keyword.iskeyword(rest.split()[0])
    )
    return "#\n" * blank + rest if is_plain_python else rest


def defined_by_text(source: str) -> frozenset[str]:
    """Return the names after `def` and `class`, except methods, even in code that doesn't parse."""
    if "class" in source:
        source = CLASS.sub(r"\1", source)  # drops each class's body
    return frozenset(DEFINED.findall(source))


@lru_cache(maxsize=512)  # most cells are the instructor's, in every submission
def names_in(source: str) -> Names:
    """Return the global names that a cell's code defines and reads, and what each one needs."""
    python, tree = parse(source)
    if tree is None:
        return Names(python, functions=defined_by_text(source))
    functions: set[str] = set()
    needs: dict[str, set[str]] = {}
    uses: set[str] = set()
    lines = re.split(r"\r\n?|\n", python)
    by_span = {span(node): node for node in tree.body}  # statements that share a line count once
    for (start, end), node in by_span.items():
        bound, defined, read = scopes("\n".join(lines[start:end]))
        functions |= bound if may_alias_a_function(node) else defined
        uses |= read
        for name in bound:
            needs.setdefault(name, set()).update(read)
    return Names(python, functions=frozenset(functions), needs=needs, uses=frozenset(uses))


def may_alias_a_function(node: ast.stmt | None) -> bool:
    """Tell whether a statement's value is a bare name or a lambda, as in `play = other`."""
    return isinstance(getattr(node, "value", None), ast.Lambda | ast.Name)


class TestCall(NamedTuple):
    r"""The call `test(function, table)` in which a cell ends.

    >>> call = test_call("cases = []\ntest(double, cases)")
    >>> call.function, call.table, call.from_the_end
    ('double', 'cases', 1)
    """

    function: str
    from_the_end: int  # the number of lines from the call's first to the cell's last
    node: ast.Call

    @property
    def table(self) -> str:
        """The code of the call's test table, or of the whole call if it is given no table."""
        by_keyword = [given.value for given in self.node.keywords if given.arg == "test_table"]
        tables = [*self.node.args[1:], *by_keyword]
        return ast.unparse(tables[0] if tables else self.node)


def test_call(source: str) -> TestCall | None:
    """Return the call of `test` in which a cell ends, or None if it ends otherwise."""
    python, tree = parse(source)
    if not tree or not tree.body:
        return None
    match tree.body[-1]:
        case ast.Expr(ast.Call(ast.Name("test"), [ast.Name(function), *_]) as call):
            from_the_end = len(python.splitlines()) - call.lineno + 1
            return TestCall(function, from_the_end, node=call)
    return None


def span(node: ast.stmt) -> tuple[int, int | None]:
    """Return the start and end of the slice of lines of a statement and its decorators."""
    first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return first_line - 1, node.end_lineno


@lru_cache(maxsize=1024)  # cells differ more often than their statements do
def scopes(code: str) -> tuple[set[str], set[str], set[str]]:
    """Return the global names that `code` binds, defines as functions or classes, and reads.

    `from module import *` binds the name "*".
    """
    module = _symbol_table(code)
    if not module:
        return set(), set(), set()
    symbols = module.get_symbols()
    bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    if re.search(r"\bimport\s*\*", code):
        bound.add("*")
    defined = {symbol.get_name() for symbol in symbols if symbol.is_namespace()}
    read = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    return bound, defined, read | _globals_in_inner_scopes(module)


def _symbol_table(code: str) -> symtable.SymbolTable | None:
    """Return the code's symbol table, or None if the code is invalid or has too many scopes."""
    if len(re.findall(r"\b(lambda|def|class|for)\b", code)) > MOST_SCOPES:
        return None
    with suppress(*UNREADABLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return symtable.symtable(code, "<cell>", "exec")
    return None


def _globals_in_inner_scopes(module: symtable.SymbolTable) -> set[str]:
    """Return the global names used in a module's functions, classes and comprehensions."""
    names: set[str] = set()
    waiting = module.get_children()
    while waiting:
        scope = waiting.pop()
        waiting += scope.get_children()
        names.update(symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    return names


def closure(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    """Add to `names` every name that they need, directly or indirectly, and return that set.

    >>> sorted(closure({"a"}, needs={"a": {"b"}, "b": {"c"}, "x": {"y"}}))
    ['a', 'b', 'c']
    """
    waiting = list(names)
    while waiting:
        more = needs.get(waiting.pop(), set()) - names
        names |= more
        waiting += more
    return names

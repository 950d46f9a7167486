"""Which names a cell defines and uses, found without running it."""

import ast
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
    """What a cell does with global names."""

    python: str  # the cell as it is run, with its magics and shell commands as calls
    functions: frozenset[str]  # and classes, that it defines or may give another name to
    needs: dict[str, set[str]] = field(default_factory=dict)  # the names used to bind each name
    uses: frozenset[str] = frozenset()  # every global name that it reads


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
    """Return the names that follow `def` or `class`, but for methods: quick, but rough."""
    return frozenset(DEFINED.findall(CLASS.sub(r"\1", source) if "class" in source else source))


@lru_cache(maxsize=512)  # most cells are the instructor's, in every submission
def names_in(source: str) -> Names:
    """Return what the cell does with global names."""
    python, tree = parse(source)
    if tree is None:
        return Names(python, defined_by_text(source))
    functions: set[str] = set()
    needs: dict[str, set[str]] = {}
    uses: set[str] = set()
    lines = re.split(r"\r\n?|\n", python)
    for (start, end), node in {span(each): each for each in tree.body}.items():
        bound, defined, read = scopes("\n".join(lines[start:end]))
        is_alias = isinstance(getattr(node, "value", None), ast.Lambda | ast.Name)
        functions |= bound if is_alias else defined
        uses |= read
        for name in bound:
            needs.setdefault(name, set()).update(read)
    return Names(python, frozenset(functions), needs, frozenset(uses))


class TestCall(NamedTuple):
    """A cell's last statement, `test(function, ...)`, which starts so many lines from the end."""

    function: str
    from_the_end: int
    node: ast.Call

    @property
    def table(self) -> str:
        """The text of its table."""
        named = [each.value for each in self.node.keywords if each.arg == "test_table"]
        return ast.unparse([*self.node.args[1:], *named, self.node][0])


def test_call(source: str) -> TestCall | None:
    """Return the call of `test` in which a cell ends, if it does."""
    python, tree = parse(source)
    match tree.body[-1] if tree and tree.body else None:
        case ast.Expr(ast.Call(ast.Name("test"), [ast.Name(name), *_]) as call):
            return TestCall(name, len(python.splitlines()) - call.lineno + 1, call)
    return None


def span(node: ast.stmt) -> tuple[int, int | None]:
    """Return the slice of its cell's lines that a statement takes."""
    return min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) - 1, node.end_lineno


@lru_cache(maxsize=1024)  # cells differ more often than their statements do
def scopes(code: str) -> tuple[set[str], set[str], set[str]]:
    """Return the global names that `code` binds, defines as functions or classes, and reads."""
    module = None
    with suppress(*UNREADABLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = symtable.symtable(code, "<cell>", "exec")
    if not module or len(re.findall(r"\b(lambda|def|class|for)\b", code)) > MOST_SCOPES:
        return set(), set(), set()
    top = module.get_symbols()
    bound = {each.get_name() for each in top if each.is_assigned() or each.is_imported()}
    read = {each.get_name() for each in top if each.is_referenced()}
    inner = module.get_children()
    for table in inner:
        inner += table.get_children()
        read.update(each.get_name() for each in table.get_symbols() if each.is_global())
    star = {"*"} if re.search(r"\bimport\s*\*", code) else set()
    return bound | star, {each.get_name() for each in top if each.is_namespace()}, read


def closure(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    """Return `names`, with every name that they need in turn."""
    waiting = list(names)
    while waiting:
        more = needs.get(waiting.pop(), set()) - names
        names |= more
        waiting += more
    return names

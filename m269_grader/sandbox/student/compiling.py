"""Compiling cells and cases. A worker does the instructor's once, for all of its children."""

import __future__

import ast
import linecache
import re
import sys
import zlib
from functools import cache
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

FUTURE = __future__.annotations.compiler_flag
AWAIT = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
BLOCKS = (ast.If, ast.Try, ast.With, ast.For, ast.While)


class CompiledStatement(NamedTuple):
    """A statement at the top level of a cell."""

    code: CodeType | SyntaxError
    line: str  # its first
    imports: bool
    is_block: bool


def file_of(source: str) -> str:
    """Return the name by which a cell's code knows its text."""
    return f"<cell-{zlib.crc32(ascii(source).encode())}>"


@cache
def cell(source: str, flags: int) -> tuple[list[CompiledStatement], int]:
    """Return a cell's statements, and the `__future__` flags that hold after it."""
    file, lines = file_of(source), re.split(r"\r\n?|\n", source)
    linecache.cache[file] = len(source), None, [f"{line}\n" for line in lines], file
    statements = []
    for node in ast.parse(source, file).body:
        code: CodeType | SyntaxError
        try:
            code = compile(ast.Module([node], []), file, "exec", flags | AWAIT)
            flags |= code.co_flags & FUTURE
        except SyntaxError as error:  # such as a `return` outside a function
            code = error
        parts = ast.walk(node) if isinstance(node, BLOCKS) else [node]
        imports = any(isinstance(each, ast.Import | ast.ImportFrom) for each in parts)
        line = lines[node.lineno - 1][:200]
        statements.append(CompiledStatement(code, line, imports, isinstance(node, BLOCKS)))
    return statements, flags


@cache
def setup(source: str) -> CodeType:
    """Compile the code that defines the other names in a check's cases."""
    return compile(source, "<string>", "exec")


class _Lazy(SourceFileLoader):
    """Loads a student's module as Python 3.14 would, so that no annotation can fail."""

    def source_to_code(self, data: Any, path: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        """Compile a module with its annotations left unevaluated."""
        return compile(data, path, "exec", FUTURE)


def import_lazily(folder: Path) -> None:
    """Have the modules that are now in `folder` found, and their annotations left unevaluated."""
    place = str(folder.resolve())
    sys.path_importer_cache[place] = FileFinder(place, (_Lazy, [".py"]))

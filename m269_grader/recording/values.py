"""A call's arguments, as code that makes them again."""

import ast
import builtins
import dis
import inspect
import math
import sys
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from m269_grader.analysis.names import parse
from m269_grader.inputs.scripts import GAP
from m269_grader.inputs.trees import Tree

MOST_ITEMS, MOST_OBJECTS = 20_000, 40  # in one argument, and in one call
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "math": "import math",
    "islice": "from itertools import islice",
}
TABLE = f"pd.DataFrame({GAP}"  # how the form of a table starts


class Unwritable(Exception):
    """A value can't be written as code."""


@dataclass(frozen=True)
class Written:
    """An item that is never varied, such as a missing value or a keyword. It is shown as `code`."""

    code: str

    def __repr__(self) -> str:
        return self.code


MISSING = Written("float('nan')")


class Argument(NamedTuple):
    """The code for one argument, which has a GAP for its `value` unless nothing in it can vary.

    >>> Writer({}, keywords=["left"], cells=[]).argument(["left", 2])
    Argument(form='m269_slot', value=['left', 2])
    """

    form: str
    value: Any = None


class Writer:
    """Turns values into arguments.

    `given` has the functions and classes that a student's notebook has too. `keywords` are strings
    that mean something to the model answer, and `cells` the texts in which to look for a lambda.
    """

    def __init__(
        self, given: Mapping[str, Any], keywords: Collection[str], cells: Sequence[str]
    ) -> None:
        self.given, self.keywords, self.room = given, keywords, 0
        trees = filter(None, (parse(cell)[1] for cell in cells))
        lambdas = [text for tree in trees for text in _lambdas_in(tree)]
        self.lambdas = {_essence(_compiled_lambda(text)): text for text in lambdas}
        self.met: set[int] | None = None  # the `id` of each object so far, if one may be written

    def arguments(self, values: Sequence[Any]) -> list[Argument]:
        """Return all the values of a function's call, which may be made of given objects."""
        self.met = set()
        try:
            return [*map(self.argument, values)]
        finally:
            self.met = None

    def argument(self, value: Any) -> Argument:
        """Return a value as an argument, or raise Unwritable."""
        self.room, library = MOST_ITEMS, type(value).__module__.partition(".")[0]
        if callable(value):
            return Argument(self._function(value))
        if library == "pandas" and hasattr(value, "iloc"):
            return self._table(value)
        if library == "numpy" and type(value).__name__ == "ndarray" and value.ndim and value.size:
            is_usual = sys.modules["numpy"].array(value.tolist()).dtype == value.dtype
            dtype = "" if is_usual else f", dtype='{value.dtype}'"
            return Argument(f"np.array({GAP}{dtype})", self._literal(value.tolist()))
        return Argument(GAP, self._literal(value))

    def _literal(self, value: Any) -> Any:
        """Return a copy of some data whose `repr` is code."""
        kind, self.room = type(value), self.room - 1
        if self.room < 0 or (kind is int and value.bit_length() > 5000):
            raise Unwritable
        if kind is float and not math.isfinite(value):
            return Written(f"float('{value}')")
        if kind is range or (kind is str and value in self.keywords):
            return Written(repr(value))
        if kind in (type(None), bool, int, float, complex, str, bytes):
            return value
        if kind in (list, tuple, set):
            return kind(map(self._literal, value))
        if kind is dict:
            return {self._literal(key): self._literal(item) for key, item in value.items()}
        if kind.__module__ == "numpy" and value.shape == () and value.dtype.kind in "biufU":
            return self._literal(value.item())
        if kind.__name__ == "Timestamp":
            return Written(f"pd.Timestamp('{str(value).removesuffix(' 00:00:00')}')")
        if kind.__name__ in ("NaTType", "NAType"):
            return MISSING
        return self._tree(value)

    def _tree(self, value: Any) -> Tree:
        """Return a given class's object as the call that makes it, unless it is met twice."""
        kind, attributes, met = type(value), getattr(value, "__dict__", None), self.met
        is_given = attributes and self.given.get(kind.__name__) is kind
        if not is_given or met is None or id(value) in met or len(met) == MOST_OBJECTS:
            raise Unwritable
        met.add(id(value))
        try:
            parameters = inspect.signature(kind).parameters
            names = parameters if {*parameters} == {*vars(value)} else vars(value)
            parts = [vars(value)[name] for name in names]
            is_the_same = vars(kind(*parts)) == attributes
        except Exception as error:  # its constructor takes something else
            raise Unwritable from error
        if not is_the_same:
            raise Unwritable
        needed = [at for at, x in enumerate(parameters.values(), 1) if x.default is not None]
        return Tree(kind.__name__, (*map(self._literal, parts),), max(needed, default=0))

    def _table(self, value: Any) -> Argument:
        """Return a DataFrame or a Series as an argument whose value is a list of its rows."""
        pandas, is_series = sys.modules["pandas"], value.ndim == 1
        table = value.to_frame("value") if is_series else value
        if table.empty or table.index.nlevels > 1 or table.columns.nlevels > 1:
            raise Unwritable
        label, has_labels = table.index.name, [*table.index] != [*range(len(table))]
        flat = table.rename_axis(label or "label").reset_index() if has_labels else table
        rows = [*flat.itertuples(index=False, name=None)]
        form = f"{TABLE}, columns={self._literal([*flat.columns])!r})"
        inferred = pandas.DataFrame(rows, columns=flat.columns).dtypes
        kinds = {k: str(x) for k, x in flat.dtypes.items() if str(x) != str(inferred[k])}
        form += f".astype({kinds!r})" if kinds else ""
        if has_labels:
            form += f".set_index({label!r})" if label else ".set_index('label').rename_axis(None)"
        form += f"['value'].rename({value.name!r})" if is_series else ""
        return Argument(form, self._literal(rows))

    def _function(self, function: Any) -> str:
        """Return the code for a function: its name, or a lambda that needs only modules."""
        name = getattr(function, "__name__", "")
        if self.given.get(name) is function or vars(builtins).get(name) is function:
            return name
        for alias, module in [("math", "math"), ("np", "numpy")]:
            if name and getattr(sys.modules.get(module), name, None) is function:
                return f"{alias}.{name}"
        function = getattr(function, "m269_watched", function)
        if type(function) is FunctionType and not function.__closure__:
            text = self.lambdas.get(_essence(function.__code__), "")
            variables = {*function.__globals__} - {*IMPORTS, *self.given}
            names = ast.walk(ast.parse(text))
            own = {*function.__code__.co_varnames}
            if text and not {n.id for n in names if isinstance(n, ast.Name)} - own & variables:
                return text
        raise Unwritable


def _lambdas_in(tree: ast.AST) -> Iterator[str]:
    r"""Yield the text of each lambda in a cell, and of one for each function that only returns.

    >>> [*_lambdas_in(ast.parse("def double(x):\n    return 2 * x"))]
    ['lambda x: 2 * x']
    """
    for node in ast.walk(tree):
        match node:
            case ast.Lambda():
                yield ast.unparse(node)
            case ast.FunctionDef(_, parameters, [ast.Return(ast.expr() as value)], []):
                if ":" not in ast.unparse(parameters):  # a lambda can't have annotations
                    yield ast.unparse(ast.Lambda(parameters, value))


def _compiled_lambda(text: str) -> CodeType:
    """Return the code of a lambda, given its text."""
    constants = compile(text, "<lambda>", "eval").co_consts
    return next(each for each in constants if isinstance(each, CodeType))


def _essence(code: CodeType) -> Hashable:
    """Return what is the same in two functions with one text, whatever their names and places."""
    steps = [(each.opname, each.argval) for each in dis.get_instructions(code)]
    inner = [(name, _essence(x) if isinstance(x, CodeType) else repr(x)) for name, x in steps]
    return code.co_varnames, *inner


def with_imports(code: str, imported: Collection[str]) -> str:
    """Return a case's code after each import that it needs, unless that is `imported` already.

    >>> print(with_imports("f(np.array([1]), math.pi)", imported=["import math"]))
    import numpy as np
    f(np.array([1]), math.pi)
    """
    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    lacking = [line for name, line in IMPORTS.items() if name in names and line not in imported]
    return "\n".join([*lacking, code])

"""A case: Python whose last line is judged, and perhaps some keys to type."""

import ast
from collections.abc import Callable, Sequence
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from m269_util import Ending, Outcome

Game = dict[str, Any]


class Case(NamedTuple):
    """A case, and how it is judged. `read` and `agree` are Python that binds `judge`, or empty."""

    code: str
    keys: Sequence[str]
    right: Sequence[Any]  # every value that counts as right
    read: str = ""
    agree: str = ""


@cache
def compiled(code: str) -> tuple[CodeType | None, CodeType]:
    """Return a case's statements before the last line, and the expression on that line."""
    *before, last = ast.parse(code).body
    if not isinstance(last, ast.Expr):
        raise SyntaxError("its last line must be an expression")
    first = compile(ast.Module(before, []), "<case>", "exec") if before else None
    return first, compile(ast.Expression(last.value), "<case>", "eval")


def value_of(code: str, names: dict[str, Any]) -> Any:
    """Run a case among these names, and return the value of its last line."""
    before, last = compiled(code)
    if before:
        exec(before, names)
    return eval(last, names)


def as_judged(seen: Outcome, keys: Sequence[str]) -> Any:
    """Return what is compared: the value or, if there were keys to type, the transcript."""
    if not keys:
        return seen.value
    turns, returned = list(zip(keys, seen.texts[1:])), seen.ending is Ending.RETURNED
    return {"opening": seen.texts[0], "turns": turns, "returned": returned, "result": seen.value}


@cache
def defined(source: str) -> Callable[..., Any] | None:
    """Return the `judge` that an author's Python binds."""
    names: dict[str, Any] = {"__name__": "m269_judge"}
    exec(source, names)
    return names.get("judge")


def reader(read: str, agree: str, keys: Sequence[str]) -> Callable[[Any], Any] | None:
    """Return what picks out the part of a value that matters, unless all of it does."""
    return defined(read) or (without_wording if keys and not agree else None)


def without_wording(game: Game) -> tuple[int, bool, Any]:
    """Read a transcript as the number of keys read, and what was returned."""
    return len(game["turns"]), game["returned"], game["result"]

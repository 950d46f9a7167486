"""Variants of a call: other arguments, or the expression that gives the value that was wanted."""

import ast
import builtins
from typing import NamedTuple

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition
from m269_coach.fixes.edits.variants import Variants, with_parts_swapped


class CallText(NamedTuple):
    """The text of each part of a call.

    >>> call = CallText("sorted", positional=["words"], keywords=["key=len"])
    >>> call.with_arguments(*call.arguments, "reverse=True")
    'sorted(words, key=len, reverse=True)'
    """

    function: str
    positional: list[str]
    keywords: list[str]

    @property
    def arguments(self) -> list[str]:
        """The positional arguments, and then the keyword arguments."""
        return [*self.positional, *self.keywords]

    def with_arguments(self, *arguments: str) -> str:
        """Return a call of the same function with these arguments."""
        return f"{self.function}({', '.join(arguments)})"


def call_variants(code: Definition, node: ast.Call) -> Variants:
    """Yield all that a call may have been meant to be."""
    call = CallText(
        function=code.text_of(node.func),
        positional=[code.text_of(argument) for argument in node.args],
        keywords=[code.text_of(keyword) for keyword in node.keywords],
    )
    for swapped in with_parts_swapped(code, node, node.args):
        yield LIKELY, swapped
    arguments = call.arguments
    for dropped in range(len(arguments)):
        yield POSSIBLE, call.with_arguments(*arguments[:dropped], *arguments[dropped + 1 :])
    if len(call.positional) == 1 or (call.positional and call.function == "round"):
        # The first argument alone, with no call around it.
        yield (LIKELY if isinstance(node.func, ast.Name) else UNLIKELY), call.positional[0]
    yield from _with_optional_argument(call)
    if call.function in ("int", "float", "len", "str"):
        yield from _closed_earlier(code, node, call)
    if call.function == "range" and call.positional:
        yield from _other_ranges(code, call)
    if isinstance(node.func, ast.Attribute):
        yield from _without_method(call, owner=code.text_of(node.func.value), method=node.func.attr)
    if node.lineno in code.crashes:
        yield from _crashing_call_variants(code, call)


def _closed_earlier(code: Definition, node: ast.Call, call: CallText) -> Variants:
    """Yield `int(text) * 60` for `int(text * 60)`, whose bracket closes too late."""
    match node.args, node.keywords:
        case [ast.BinOp(left) as whole], [] if code.span(left)[0] == code.span(whole)[0]:
            first = code.text_of(left)
            yield POSSIBLE, call.with_arguments(first) + code.text_of(whole).removeprefix(first)


def _with_optional_argument(call: CallText) -> Variants:
    """Yield a call with a `reverse`, a `key` or a default added, if its function takes one.

    Each is a guess at what the student meant, to be tried as a fix.
    """
    is_sort = call.function == "sorted" or call.function.endswith(".sort")
    if is_sort:
        yield LIKELY, call.with_arguments(*call.arguments, "reverse=True")
    if is_sort or call.function in ("min", "max"):
        keys = ["len", "lambda x: x[1]", "lambda x: x[0]"]
        if call.positional:
            keys.append(f"{call.positional[0]}.get")
        for key in keys:
            yield POSSIBLE, call.with_arguments(*call.arguments, f"key={key}")
    if call.function.endswith(".get") and len(call.positional) == 1:
        for default in ("0", "[]"):
            yield LIKELY, call.with_arguments(*call.positional, default)


def _other_ranges(code: Definition, call: CallText) -> Variants:
    """Yield a call of `range` that starts elsewhere, or that counts down."""
    start, *rest = ["0", *call.positional] if len(call.positional) == 1 else call.positional
    for new_start in ("0", "1"):
        yield LIKELY, call.with_arguments(new_start, *rest)
    for variable in code.variables_of_type(int):
        yield POSSIBLE, call.with_arguments(f"{variable} + 1", *rest)
    yield POSSIBLE, call.with_arguments(start, rest[0], "-1")


def _without_method(call: CallText, *, owner: str, method: str) -> Variants:
    """Yield what a method was expected to give, such as `sorted(items)` for `items.sort()`."""
    yield POSSIBLE, owner
    match method:
        case "sort":
            yield LIKELY, f"sorted({', '.join([owner, *call.arguments])})"
        case "reverse":
            yield LIKELY, f"{owner}[::-1]"
        case "copy" | "split":
            yield LIKELY, f"list({owner})"
        case "append":
            yield LIKELY, f"{owner} + [{', '.join(call.positional)}]"
        case "pop":
            index = call.positional[0] if call.positional else "-1"
            yield LIKELY, f"{owner}[{index}]"
    if hasattr(builtins, method):  # `items.len()`
        yield LIKELY, f"{method}({owner})"


def _crashing_call_variants(code: Definition, call: CallText) -> Variants:
    """Yield what a student may have meant by a call on a line that crashed, to try as fixes.

    It may be an index, as `items(0)` is for `items[0]`, or need other arguments.
    """
    given = call.positional
    if given:
        yield POSSIBLE, f"{call.function}[{', '.join(given)}]"
    if len(given) > 1:  # they were meant as one tuple
        yield POSSIBLE, call.with_arguments(f"({', '.join(given)})")
    if call.function in ("min", "max"):
        yield POSSIBLE, call.with_arguments(*call.arguments, "default=0")
    unused = [variable for variable in code.variables if variable not in given]
    for position in range(len(given) + 1):
        for variable in unused:
            yield UNLIKELY, call.with_arguments(*given[:position], variable, *given[position:])

"""The arguments that are only there to be printed, in calls that do real work."""

import ast
from collections.abc import Iterator, Set

from m269_coach.complexity.containers import Parameter, parameters_of
from m269_coach.complexity.effects import Effects
from m269_coach.complexity.syntax import nodes_of
from m269_coach.complexity.variables import Variable


def shown_beside_work(call: ast.Call, effects: Effects) -> list[ast.expr]:
    """Return the parts of a print that only show something, if another part has an effect.

    >>> call = ast.parse("print(stack.pop(), f'leaves {stack[::-1]}')").body[0].value
    >>> [ast.unparse(part) for part in shown_beside_work(call, Effects())]
    ['stack[::-1]']
    """
    if not effects.has_effect(call):
        return []
    parts = [part for argument in call.args for part in _parts_of(argument)]
    return [part for part in parts if not effects.has_effect(part)]


def _parts_of(argument: ast.expr) -> list[ast.expr]:
    """Return the expressions in a print's argument for which None could be written instead."""
    match argument:
        case ast.JoinedStr(parts):
            fields = [part for part in parts if isinstance(part, ast.FormattedValue)]
            return [field.value for field in fields if not field.format_spec]
        case ast.Starred() | ast.Constant():
            return []
    return [argument]


def passed_down_to_show(
    function: ast.FunctionDef, asides: Set[ast.AST], effects: Effects
) -> Iterator[ast.expr]:
    """Yield what a function passes to itself for a parameter that only its asides use.

    An example is the `indent + "  "` by which a recursive function lays out its trace.
    """
    for parameter in parameters_of(function):
        arguments = _passed_for(parameter, function)
        is_shown = Variable(parameter.name, function, {*arguments}).is_read_in(function)
        is_used = Variable(parameter.name, function, {*arguments, *asides}).is_read_in(function)
        if is_shown and not is_used:
            yield from (argument for argument in arguments if not effects.has_effect(argument))


def _passed_for(parameter: Parameter, function: ast.FunctionDef) -> list[ast.expr]:
    """Return what a function's recursive calls are known to pass for one of its parameters."""
    calls = [call for call in nodes_of(ast.Call, function) if not _unpacks(call)]
    return [argument for call in calls for argument in parameter.arguments_in(call)]


def _unpacks(call: ast.Call) -> bool:
    """Tell whether a call has an argument such as `*items` or `**options`."""
    is_starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    return is_starred or any(keyword.arg is None for keyword in call.keywords)

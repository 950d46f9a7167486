"""What the notebook's functions do besides working out a value, as far as their code shows.

A function is known by its name alone. If several share a name, it has the effects of them all.
"""

import ast
import re
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field, replace

from m269_coach.complexity.containers import (
    CHANGING_METHODS,
    Parameter,
    container_changed_by,
    containers_changed,
    filled_in,
    is_new,
    name_of,
    own_containers,
    refills,
)
from m269_coach.complexity.shown import Shown, shown_in
from m269_coach.complexity.syntax import (
    bare_callee,
    body_of,
    callee,
    is_print_or_assert,
    nodes_of,
    outside_prints,
    parameters_in,
    prints_on_screen,
    stored_in,
)

LIBRARY_PRINTERS = ("pprint", "pp", "display", "stdout.write")
LOGGERS = ("debug", "info", "warning", "log", "stderr.write")
# Patterns for what an `except` may have to name.
ANY_ERROR, FAILED_ASSERT, ALL_ERRORS = "", "AssertionError", r"^$|\b(Base)?Exception\b"


@dataclass(frozen=True)
class Effects:
    """The names of the functions that have each kind of effect.

    >>> code = '''
    ... def show(items): print(sorted(items))
    ... def add(items, item): items.append(item); show(items)
    ... '''
    >>> effects = effects_in(ast.parse(code).body)
    >>> effects.filled, "show" in effects.reporters
    ({Parameter(function='add', position=0, name='items')}, True)
    """

    filled: Set[Parameter] = frozenset()  # their functions change what is passed for them
    changers: Set[str] = frozenset()  # they may change what they neither made nor have `filled`
    reporters: Set[str] = frozenset()  # they print or assert, and have no other effect
    meddlers: Set[str] = frozenset()  # one of their prints or asserts may change something
    printers: Set[str] = frozenset()  # they print, whatever else they do
    resultless: Set[str] = frozenset()  # they return no value
    refillers: Set[str] = frozenset()  # they empty a container, fill it, and return no value
    raisers: Set[str] = frozenset()  # they may answer by raising an error, as `index` does
    rejecters: Set[str] = frozenset()  # they may come to a `raise` in the notebook
    tried: Set[str] = frozenset()  # a caller acts on their errors
    tried_for_assertions: Set[str] = frozenset()  # a caller acts on their AssertionError
    tried_for_all: Set[str] = frozenset()  # a caller acts on any error, without naming it
    shown: Shown = field(default_factory=Shown)  # what they keep or return only to print it

    def reports(self, node: ast.AST) -> bool:
        """Tell whether a node is a print, an assert, or a statement that calls a reporter."""
        calls_reporter = isinstance(node, ast.Expr) and callee(node.value) in self.reporters
        return calls_reporter or is_print_or_assert(node)

    def prints(self, tree: ast.AST) -> bool:
        """Tell whether some code has a print, or a statement that calls a function with one."""
        has_print = any(map(prints_on_screen, ast.walk(tree)))
        return has_print or bool(_calls_for_effect(tree) & self.printers)

    def is_harmless(self, tree: ast.AST, own: Set[str] = frozenset()) -> bool:
        """Tell whether some code only prints, asserts, sets variables and fills its `own` lists."""
        fillers = {parameter.function for parameter in self.filled}
        understood = {*self.reporters, *self.changers, *fillers}
        interrupting = ast.Raise, ast.Yield, ast.YieldFrom
        return not (
            self.changes_others(tree, own)
            or _calls_for_effect(tree) - understood
            or any(isinstance(node, interrupting) for node in outside_prints(tree))
        )

    def changes_others(self, tree: ast.AST, own: Set[str]) -> bool:
        """Tell whether some code may change anything but what it makes, and what is its `own`."""
        inner = {node for function in _inner_functions(tree) for node in ast.walk(function)}
        shared = {*nodes_of(ast.Global, tree)} | ({*nodes_of(ast.Nonlocal, tree)} - inner)
        return bool(shared or self.changed_in(tree) - own_containers(tree) - own)

    def changed_in(self, tree: ast.AST) -> set[str]:
        """Return the containers that some code may change, with those that its calls do.

        The calls in its prints and asserts are left out. `meddling_in` finds those.
        """
        inner = {function.name for function in _inner_functions(tree)}
        outer = replace(self, changers=self.changers - inner)  # the others' code is in the tree
        calls = [node for node in outside_prints(tree) if isinstance(node, ast.Call)]
        return containers_changed(tree).union(*map(outer._changed_by, calls))

    def meddling_in(self, tree: ast.AST) -> list[ast.Call]:
        """Return the calls by which some code's prints and asserts may change something."""
        reports = filter(self.reports, ast.walk(tree))
        calls = [call for report in reports for call in nodes_of(ast.Call, report)]
        return [*filter(self._meddles, calls)]

    def has_effect(self, expression: ast.expr) -> bool:
        """Tell whether working out an expression may change a variable or an object."""
        is_direct = nodes_of(ast.NamedExpr, expression) or containers_changed(expression)
        return bool(is_direct) or any(map(self._meddles, nodes_of(ast.Call, expression)))

    def _meddles(self, call: ast.Call) -> bool:
        """Tell whether a call of the notebook's may change something, if only in its own prints."""
        return bool(self._changed_by(call)) or callee(call) in self.meddlers

    def _changed_by(self, call: ast.Call) -> set[str]:
        """Return what a call of the notebook's may change. A method changes its own object."""
        if container_changed_by(call):
            return set()
        changed = [each for parameter in self.filled for each in parameter.arguments_in(call)]
        if callee(call) in self.changers:
            changed.append(call.func.value if isinstance(call.func, ast.Attribute) else call.func)
        return {name_of(each) for each in changed if not is_new(each)}

    def acted_on(self, function: ast.FunctionDef, nodes: Iterable[ast.AST]) -> set[ast.AST]:
        """Return those of a function's nodes that may raise an error which an `except` acts on."""
        whole = {*ast.walk(function)}
        is_asserting = function.name in self.tried_for_assertions
        asserting = whole if is_asserting else _tried(function, FAILED_ASSERT)
        tried = whole if function.name in self.tried else _tried(function, ANY_ERROR)
        return {
            node
            for node in nodes
            if (node in asserting and bare_callee(node) != "print")
            or (node in tried and _callees(node) & self.raisers)
        }

    def caught_asserts(self, function: ast.FunctionDef, nodes: Set[ast.AST]) -> Set[ast.AST]:
        """Return those of a function's nodes that may assert for an `except` that takes any error.

        The `except` may be there for them, or for something else.
        """
        is_tried = function.name in self.tried_for_all
        tried = {*ast.walk(function)} if is_tried else _tried(function, ALL_ERRORS)
        return {node for node in nodes & tried if self.reports(node) and not self.prints(node)}


def effects_in(statements: Iterable[ast.stmt]) -> Effects:
    """Return the effects of the functions and methods in some cells."""
    module = ast.Module([*statements], [])
    functions = nodes_of(ast.FunctionDef, module)
    names = {function.name for function in functions}
    imported_printers = {*LIBRARY_PRINTERS, *_other_names_for_printing(module)} - names
    checkers = {
        name for name in _callees(module) if name.startswith("assert")
    }  # as in `np.testing`
    imported = imported_printers | ({*LOGGERS, *checkers} - names)
    silenced = {each.name for each in functions if _does_nothing(each)}

    def spread(start: Set[str], joins: Callable[[ast.AST, Set[str]], object]) -> set[str]:
        """Add to some names each function that `joins` those found so far, until none is left."""
        found = {*start}
        while more := {each.name for each in functions if joins(each, found)} - found:
            found |= more
        return found

    filled = {parameter for function in functions for parameter in filled_in(function)}
    # A library's function is called as a statement, like `file.seek(0)`, for its effect.
    calling_out = {each.name for each in functions if _calls_for_effect(each) - names - imported}
    changers = spread(
        calling_out,
        lambda tree, found: Effects(filled, found).changes_others(
            tree, own={parameter.name for parameter in filled_in(tree)}
        ),
    )
    reporting = spread(
        imported | silenced,
        lambda tree, found: any(map(Effects(reporters=found).reports, ast.walk(tree))),
    )
    harmful = spread(
        set(CHANGING_METHODS.split()),
        lambda tree, found: not Effects(filled, changers, reporting - found).is_harmless(tree),
    )
    reporters = reporting - harmful
    raising = {each.name for each in functions if _raises(each)}
    returning = {each.name for each in functions if any(map(_returns_a_value, ast.walk(each)))}
    return Effects(
        filled=filled,
        changers=changers,
        reporters=reporters,
        meddlers=spread(
            set(), lambda tree, found: Effects(filled, changers, reporters, found).meddling_in(tree)
        ),
        printers=spread(
            imported_printers, lambda tree, found: Effects(printers=found).prints(tree)
        ),
        resultless=names - returning,
        refillers={each.name for each in functions if refills(each)} - returning,
        raisers=spread(raising | {"index"}, lambda tree, found: _callees(tree) & found),
        rejecters=spread(raising, lambda tree, found: _callees(tree) & found),
        tried=_called_in_try(functions, ANY_ERROR),
        tried_for_assertions=_called_in_try(functions, FAILED_ASSERT),
        tried_for_all=_called_in_try(functions, ALL_ERRORS),
        shown=shown_in(module, reporters, resultless=names - returning),
    )


def _other_names_for_printing(module: ast.Module) -> set[str]:
    """Return `show` for `import pprint as show`, or for `show = print if DEBUG else ignore`."""
    imports = nodes_of(ast.alias, module)
    names = {each.asname or each.name for each in imports if each.name in LIBRARY_PRINTERS}
    for assignment in nodes_of(ast.Assign, module):
        if _is_print_function(assignment.value):
            names |= {name.id for name in stored_in(assignment)}
    return names - parameters_in(module)


def _is_print_function(value: ast.expr) -> bool:
    """Tell whether a value may be `print`, or a function that is made from it in one expression."""
    match value:
        case ast.IfExp(_, first, second):
            return _is_print_function(first) or _is_print_function(second)
        case ast.Lambda(_, ast.IfExp(_, body, ast.Constant()) | ast.BoolOp(_, [_, body]) | body):
            return bare_callee(body) == "print"
        case ast.Call(_, [first, *_]) if callee(value) == "partial":
            return _is_print_function(first)
    return ast.unparse(value) in ("print", *LIBRARY_PRINTERS)


def _called_in_try(functions: list[ast.FunctionDef], error: str) -> set[str]:
    """Return the functions that run, however indirectly, in a `try` that acts on an error."""
    found = {callee(node) for function in functions for node in _tried(function, error)}
    while more := set[str]().union(*(_callees(f) for f in functions if f.name in found)) - found:
        found |= more
    return found


def _tried(tree: ast.AST, error: str) -> set[ast.AST]:
    """Return the nodes in each `try` with an `except` that names an error, and acts on it."""
    return {
        node
        for block in nodes_of(ast.Try, tree)
        if any(_acts_on(error, handler) for handler in block.handlers)
        for statement in block.body
        for node in ast.walk(statement)
    }


def _acts_on(error: str, handler: ast.ExceptHandler) -> bool:
    """Tell whether an `except` names an error, and does more than pass or print."""
    caught = ast.unparse(handler.type) if handler.type else ""
    actions = map(ast.unparse, handler.body)
    is_idle = all(action == "pass" or action.startswith("print(") for action in actions)
    return bool(re.search(error, caught)) and not is_idle


def _inner_functions(tree: ast.AST) -> list[ast.FunctionDef]:
    """Return the functions that are defined inside a function or a statement."""
    return [function for function in nodes_of(ast.FunctionDef, tree) if function is not tree]


def _callees(tree: ast.AST) -> set[str]:
    """Return the names of all that some code calls."""
    return set(map(callee, nodes_of(ast.Call, tree)))


def _calls_for_effect(tree: ast.AST) -> set[str]:
    """Return the names that statements call, but for `print` and what changes a container."""
    statements = [node.value for node in nodes_of(ast.Expr, tree)]
    calls = [value.elt if isinstance(value, ast.ListComp) else value for value in statements]
    return {
        callee(call)
        for call in calls
        if isinstance(call, ast.Call)
        and not (is_print_or_assert(call) or container_changed_by(call))
    }


def _does_nothing(function: ast.FunctionDef) -> bool:
    """Tell whether a function's body is `pass`, as when its print has been commented out."""
    return all(isinstance(statement, ast.Pass) for statement in body_of(function))


def _raises(function: ast.FunctionDef) -> bool:
    """Tell whether a function has a `raise` of anything but AssertionError."""
    return any(isinstance(node, ast.Raise) for node in outside_prints(function))


def _returns_a_value(node: ast.AST) -> bool:
    """Tell whether a node is a `return` with a value."""
    match node:
        case ast.Return(None | ast.Constant(None)):
            return False
        case ast.Return(ast.Call() as call):
            return not is_print_or_assert(call)
    return isinstance(node, ast.Return)

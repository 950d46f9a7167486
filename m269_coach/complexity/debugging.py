"""Which `print` calls and `assert` statements look as if they are only there for debugging.

They are skipped while steps are counted, so nothing in them costs anything. This module reads the
code, and `runs` tries it both ways to catch any others that the result depends on.
"""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

CHANGING_METHODS = (
    "add append appendleft clear discard extend extendleft insert pop popitem popleft remove"
    " reverse sort update"
)
CONTAINER_CLASSES = ("list", "dict", "set", "deque", "Counter", "defaultdict")
Node = TypeVar("Node", bound=ast.AST)


def called_name(node: ast.AST) -> str:
    """Return `f` for a call `f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return ""


def is_aside(node: ast.AST) -> bool:
    """Tell whether a node is a `print` call or an `assert` statement."""
    return isinstance(node, ast.Assert) or called_name(node) == "print"


def debugging_in(tree: ast.AST) -> set[ast.AST]:
    """Return the prints and asserts in a definition, but for those that plainly do real work.

    A `for` loop or a list comprehension that holds nothing else counts as one of them, in a
    function that returns a value.

    >>> code = "def f(items): print(max(items)); print(total := sum(items)); return total"
    >>> [ast.unparse(node) for node in debugging_in(ast.parse(code))]
    ['print(max(items))']
    """
    debugging = set(_asides_in(tree))
    functions = _all(ast.FunctionDef, tree) if debugging else []
    for function in functions:
        debugging -= set(_working_asides(function, functions))
    return debugging


def _working_asides(
    function: ast.FunctionDef, functions: list[ast.FunctionDef]
) -> Iterator[ast.AST]:
    """Yield the prints and asserts that do a function's work. It may call the other `functions`."""
    asides = _asides_in(function)
    if not asides:
        return
    uses = _uses(function)
    returned = sum(map(_uses, _all(ast.Return, function)), Counter[str]())
    # In `found = []; print(search(found)); return found`, only the print could fill `found`.
    unfilled = {name for name in _made_empty(function) if 0 < returned[name] == uses[name] - 1}
    # In `print(self.recount()); return self.total`, the print sets what is returned.
    setters = {
        helper.name
        for helper in functions
        if helper is not function and any(returned[name] for name in _shared_variables_set(helper))
    }
    # If it gives no result, a loop of prints may be the very job that it was set.
    gives_result = any(
        each.value and ast.unparse(each.value) != "None" for each in _all(ast.Return, function)
    )
    for aside in asides:
        calls = _all(ast.Call, aside)
        if (
            not (is_aside(aside) or gives_result)
            or any(uses[assignment.target.id] for assignment in _all(ast.NamedExpr, aside))
            or any(map(_changes_a_container, calls))
            or any(unfilled & _passed_on(call) for call in calls)
            or any(ast.unparse(call.func).removeprefix("self.") in setters for call in calls)
        ):
            yield aside


def _changes_a_container(call: ast.Call) -> bool:
    """Tell whether a call changes a container that has a name, as `queue.pop(0)` does."""
    match call.func:
        case ast.Attribute(ast.Name() | ast.Attribute(), method):
            return method in CHANGING_METHODS.split()
    return False


def _passed_on(call: ast.Call) -> set[str]:
    """Return the text of each of a call's arguments, unless it is of a built-in such as `len`."""
    if hasattr(builtins, called_name(call)):
        return set()
    return set(map(ast.unparse, [*call.args, *(keyword.value for keyword in call.keywords)]))


def _made_empty(function: ast.FunctionDef) -> set[str]:
    """Return the variables and attributes to which a function assigns an empty container."""
    return {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        for node in ast.walk(function)
        if isinstance(node, ast.Assign | ast.AnnAssign) and _is_empty_container(node.value)
    }


def _shared_variables_set(function: ast.FunctionDef) -> Iterator[str]:
    """Yield the attributes, and the variables of outer scopes, that a function assigns to."""
    for node in ast.walk(function):
        if isinstance(node, ast.Nonlocal | ast.Global):
            yield from node.names
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield ast.unparse(node)


def _is_empty_container(node: ast.expr | None) -> bool:
    """Tell whether an expression makes an empty container, as `[]` and `set()` do."""
    match node:
        case ast.List(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Call(args=[]):
            return called_name(node) in CONTAINER_CLASSES
    return False


def _asides_in(tree: ast.AST) -> list[ast.AST]:
    """Return every `print` call and `assert` statement in a tree, and each loop of only those."""
    return [
        node
        for node in ast.walk(tree)
        if is_aside(node) or (isinstance(node, ast.For | ast.ListComp) and _has_only_asides(node))
    ]


def _has_only_asides(node: ast.AST) -> bool:
    """Tell whether some code only prints or asserts, perhaps within loops and `if` statements."""
    match node:
        case ast.For(body=body, orelse=orelse) | ast.If(body=body, orelse=orelse):
            return all(map(_has_only_asides, [*body, *orelse]))
        case ast.Expr(value=inner) | ast.ListComp(elt=inner):
            return _has_only_asides(inner)
    return is_aside(node)


def _uses(tree: ast.AST) -> Counter[str]:
    """Count how often each variable or attribute occurs in a tree, outside prints and asserts."""
    in_asides = {node for aside in _asides_in(tree) for node in ast.walk(aside)}
    return Counter(
        ast.unparse(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute) and node not in in_asides
    )


def _all(kind: type[Node], tree: ast.AST) -> list[Node]:
    """Return the nodes of one kind in a tree."""
    return [node for node in ast.walk(tree) if isinstance(node, kind)]

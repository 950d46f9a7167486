"""What the notebook's functions do besides working out a value, as far as their code shows.

A function is known by its name alone. If several share a name, it has the effects of them all.
"""

import ast
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

CHANGING_METHODS = (
    "add append appendleft clear discard extend extendleft insert pop popitem popleft remove"
    " reverse sort update"
)
CONTAINER_CLASSES = ("list", "dict", "set", "deque", "Counter", "defaultdict", "sorted")


class Effects(NamedTuple):
    """The names of the functions that have each kind of effect.

    >>> code = '''
    ... def show(items): print(sorted(items))
    ... def add(items, item): items.append(item); show(items)
    ... '''
    >>> effects_in([ast.parse(code)])
    Effects(printers={'show'}, changers={'add'})
    """

    printers: Set[str] = frozenset()  # they print or assert, and return and change nothing
    changers: Set[str] = frozenset()  # they may change something that they didn't make

    def is_aside(self, node: ast.AST) -> bool:
        """Tell whether a node is a print, an assert, or a statement that calls a printer."""
        calls_printer = isinstance(node, ast.Expr) and name_called(node.value) in self.printers
        return calls_printer or is_print_or_assert(node)

    def only_prints(self, tree: ast.AST) -> bool:
        """Tell whether some code prints or asserts, and otherwise only sets local variables."""
        has_aside = any(map(self.is_aside, ast.walk(tree)))
        return has_aside and not (
            _changes_something(tree, self.changers)
            or _calls_for_effect(tree) - self.printers
            or any(map(_gives_result, ast.walk(tree)))
        )


def effects_in(trees: Iterable[ast.AST]) -> Effects:
    """Return the effects of the functions and methods in some cells."""
    functions = [
        node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)
    ]
    names = {function.name for function in functions}
    # A library's function is called as a statement, like `random.shuffle(items)`, for its effect.
    changers = {function.name for function in functions if _calls_for_effect(function) - names}
    while more := {f.name for f in functions if _changes_something(f, changers)} - changers:
        changers |= more
    printers = names - changers - set(CHANGING_METHODS.split())
    while others := printers & {
        f.name for f in functions if not Effects(printers, changers).only_prints(f)
    }:
        printers -= others
    return Effects(printers, changers)


def called_name(node: ast.AST) -> str:
    """Return `f` for a call `f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return ""


def name_called(node: ast.AST) -> str:
    """Return `f` for a call `f(...)` or `owner.f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr
    return called_name(node)


def is_print_or_assert(node: ast.AST) -> bool:
    """Tell whether a node is a `print` call or an `assert` statement."""
    return isinstance(node, ast.Assert) or called_name(node) == "print"


def container_changed_by(node: ast.AST) -> ast.expr | None:
    """Return `queue` for a call such as `queue.pop(0)`, and None for any other node."""
    match node:
        case ast.Call(ast.Attribute(ast.Name() | ast.Attribute() | ast.Subscript() as owner, name)):
            return owner if name in CHANGING_METHODS.split() else None
    return None


def _changes_something(tree: ast.AST, changers: Set[str]) -> bool:
    """Tell whether some code may change anything but its local variables and its own containers.

    A changer that only a print or an assert calls may well be filling a list for it to show.
    """
    own = _own_containers(tree)
    parameters = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        changed = container_changed_by(node)
        match node:
            case ast.Global() | ast.Nonlocal():
                return True
            case ast.Attribute(owner, _, context) | ast.Subscript(owner, _, context):
                changed = None if isinstance(context, ast.Load) else owner
            case ast.AugAssign(ast.Name(name), _, value) if name in parameters:
                changed = None if isinstance(value, ast.Constant) else node.target
        if changed and _name_of(changed) not in own:
            return True
    calls = (node for node in outside_prints(tree) if not container_changed_by(node))
    return any(name_called(call) in changers for call in calls)


def _calls_for_effect(tree: ast.AST) -> set[str]:
    """Return the names that statements call, but for `print` and the methods of containers."""
    statements = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    calls = [value.elt if isinstance(value, ast.ListComp) else value for value in statements]
    return {
        name_called(call)
        for call in calls
        if isinstance(call, ast.Call)
        and not (is_print_or_assert(call) or container_changed_by(call))
    }


def _gives_result(node: ast.AST) -> bool:
    """Tell whether a node returns or yields a value, or raises an error."""
    match node:
        case ast.Return(None | ast.Constant(None)):
            return False
        case ast.Return(ast.Call() as call):
            return not is_print_or_assert(call)
    return isinstance(node, ast.Return | ast.Yield | ast.YieldFrom | ast.Raise)


def _own_containers(tree: ast.AST) -> set[str]:
    """Return the variables to which some code assigns a new container."""
    own = set()
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                is_written_out = isinstance(value, ast.List | ast.Dict | ast.Set | ast.ListComp)
                if is_written_out or (value and name_called(value) in CONTAINER_CLASSES):
                    own.add(name)
    return own


def _name_of(node: ast.expr) -> str:
    """Return a variable's name, and '' for any other expression."""
    return node.id if isinstance(node, ast.Name) else ""


def outside_prints(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield a tree's nodes, but for its prints and asserts and all that is in them."""
    if not is_print_or_assert(tree):
        yield tree
        for child in ast.iter_child_nodes(tree):
            yield from outside_prints(child)

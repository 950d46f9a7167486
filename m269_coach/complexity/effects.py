"""What the notebook's functions do besides working out a value, as far as their code shows.

A function is known by its name alone. If several share a name, it has the effects of them all.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Set
from typing import NamedTuple

CHANGING_METHODS = (
    "add append appendleft clear discard extend extendleft insert pop popitem popleft remove"
    " reverse sort update"
)
CONTAINER_CLASSES = ("list", "dict", "set", "deque", "Counter", "defaultdict")
LIBRARY_PRINTERS = ("pprint", "display")


class Effects(NamedTuple):
    """The names of the functions that have each kind of effect.

    >>> code = '''
    ... def show(items): print(sorted(items))
    ... def add(items, item): items.append(item); show(items)
    ... '''
    >>> effects = effects_in([ast.parse(code)])
    >>> effects.changers, sorted(effects.reporters)
    ({'add'}, ['display', 'pprint', 'show'])
    """

    changers: Set[str] = frozenset()  # they may change something that they didn't make
    reporters: Set[str] = frozenset()  # they print or assert, and have no other effect
    printers: Set[str] = frozenset()  # they print, whatever else they do
    resultless: Set[str] = frozenset()  # they return no value
    tried: Set[str] = frozenset()  # their callers act on their AssertionError

    def reports(self, node: ast.AST) -> bool:
        """Tell whether a node is a print, an assert, or a statement that calls a reporter."""
        calls_reporter = isinstance(node, ast.Expr) and callee(node.value) in self.reporters
        return calls_reporter or is_print_or_assert(node)

    def prints(self, tree: ast.AST) -> bool:
        """Tell whether some code has a print, or a statement that calls a function with one."""
        has_print = any(bare_callee(node) == "print" for node in ast.walk(tree))
        return has_print or bool(_calls_for_effect(tree) & self.printers)

    def is_harmless(self, tree: ast.AST, own: Set[str] = frozenset()) -> bool:
        """Tell whether some code only prints, asserts, sets variables and fills its `own` lists."""
        return not (
            _changes_something(tree, self.changers, own)
            or _calls_for_effect(tree) - self.reporters
            or any(
                isinstance(node, ast.Raise | ast.Yield | ast.YieldFrom) for node in ast.walk(tree)
            )
        )


def effects_in(trees: Iterable[ast.AST]) -> Effects:
    """Return the effects of the functions and methods in some cells."""
    functions = [
        node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)
    ]
    names = {function.name for function in functions}
    imported = {*LIBRARY_PRINTERS} - names

    def spread(start: Set[str], joins: Callable[[ast.AST, Set[str]], bool]) -> set[str]:
        """Add to some names each function that `joins` those found so far, until none is left."""
        found = {*start}
        while more := {each.name for each in functions if joins(each, found)} - found:
            found |= more
        return found

    # A library's function is called as a statement, like `random.shuffle(items)`, for its effect.
    calling_out = {each.name for each in functions if _calls_for_effect(each) - names - imported}
    changers = spread(calling_out, _changes_something)
    printers = spread(imported, lambda tree, found: Effects(printers=found).prints(tree))
    reporting = spread(
        imported, lambda tree, found: any(map(Effects(reporters=found).reports, ast.walk(tree)))
    )
    harmful = spread(
        set(CHANGING_METHODS.split()),
        lambda tree, found: not Effects(changers, reporting - found).is_harmless(tree),
    )
    returning = {each.name for each in functions if any(map(_returns_a_value, ast.walk(each)))}
    tried = {callee(node) for each in functions for node in tried_for_assertions(each)}
    return Effects(changers, reporting - harmful, printers, names - returning, tried)


def tried_for_assertions(tree: ast.AST) -> set[ast.AST]:
    """Return the nodes in each `try` that catches an AssertionError, and does more than print."""
    return {
        node
        for block in ast.walk(tree)
        if isinstance(block, ast.Try) and any(map(_acts_on_assertion, block.handlers))
        for statement in block.body
        for node in ast.walk(statement)
    }


def _acts_on_assertion(handler: ast.ExceptHandler) -> bool:
    """Tell whether an `except` names AssertionError, and does more than pass or print."""
    caught = ast.unparse(handler.type) if handler.type else ""
    actions = map(ast.unparse, handler.body)
    is_idle = all(action == "pass" or action.startswith("print(") for action in actions)
    return "AssertionError" in caught and not is_idle


def bare_callee(node: ast.AST) -> str:
    """Return `f` for a call `f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return ""


def callee(node: ast.AST) -> str:
    """Return `f` for a call `f(...)` or `owner.f(...)`, and '' for any other node."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr
    return bare_callee(node)


def is_print_or_assert(node: ast.AST) -> bool:
    """Tell whether a node is a `print` call or an `assert` statement."""
    return isinstance(node, ast.Assert) or bare_callee(node) == "print"


def container_changed_by(node: ast.AST) -> ast.expr | None:
    """Return `queue` for a call such as `queue.pop(0)`, and None for any other node.

    A container that was made just for the call, as in `items[:].pop()`, doesn't count.
    """
    match node:
        case ast.Call(ast.Attribute(ast.Name() | ast.Attribute() | ast.Subscript() as owner, name)):
            is_changed = name in CHANGING_METHODS.split() and not _is_new_container(owner)
            return owner if is_changed else None
    return None


def containers_changed(tree: ast.AST) -> set[str]:
    """Return the variables whose items or attributes some code changes, and '' for any other."""
    owners = [container_changed_by(node) for node in ast.walk(tree)]
    owners += [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    ]
    return {_name_of(owner) for owner in owners if owner}


def _changes_something(tree: ast.AST, changers: Set[str], own: Set[str] = frozenset()) -> bool:
    """Tell whether some code may change anything but its local variables and its own containers.

    Those are the ones that it makes, and any that are named as its `own`. A changer that only a
    print or an assert calls may well be filling a list for it to show.
    """
    parameters = _parameters_in(tree)
    for node in ast.walk(tree):
        match node:
            case ast.Global() | ast.Nonlocal():
                return True
            case ast.AugAssign(ast.Name(name), _, value) if name in parameters:
                if not isinstance(value, ast.Constant):
                    return True
    if containers_changed(tree) - own_containers(tree) - own:
        return True
    calls = (node for node in _outside_prints(tree) if not container_changed_by(node))
    return any(callee(call) in changers for call in calls)


def _parameters_in(tree: ast.AST) -> set[str]:
    """Return the parameters of the functions in some code."""
    return {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}


def _calls_for_effect(tree: ast.AST) -> set[str]:
    """Return the names that statements call, but for `print` and the methods of containers."""
    statements = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    calls = [value.elt if isinstance(value, ast.ListComp) else value for value in statements]
    return {
        callee(call)
        for call in calls
        if isinstance(call, ast.Call)
        and not (is_print_or_assert(call) or container_changed_by(call))
    }


def _returns_a_value(node: ast.AST) -> bool:
    """Tell whether a node is a `return` with a value."""
    match node:
        case ast.Return(None | ast.Constant(None)):
            return False
        case ast.Return(ast.Call() as call):
            return not is_print_or_assert(call)
    return isinstance(node, ast.Return)


def own_containers(tree: ast.AST) -> set[str]:
    """Return the variables, other than parameters, to which some code assigns a new container."""
    pairs: list[tuple[ast.expr, ast.expr | None]] = []
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs += zip(targets, values)
            case ast.Assign([target], value) | ast.AnnAssign(target, value=value):
                pairs.append((target, value))
    made = {_name_of(target) for target, value in pairs if _is_new_container(value)}
    return made - _parameters_in(tree) - {""}


def _is_new_container(node: ast.expr | None) -> bool:
    """Tell whether an expression makes a container, as `[]`, `items[:]` and `set(items)` do."""
    match node:
        case ast.List() | ast.Dict() | ast.Set() | ast.ListComp() | ast.DictComp() | ast.SetComp():
            return True
        case ast.Subscript(_, ast.Slice()) | ast.BinOp():
            return True
        case ast.Call():
            return callee(node) in (*CONTAINER_CLASSES, "sorted", "copy", "deepcopy")
    return False


def _name_of(node: ast.expr) -> str:
    """Return a variable's name, and '' for any other expression."""
    return node.id if isinstance(node, ast.Name) else ""


def _outside_prints(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield a tree's nodes, but for its prints and asserts and all that is in them."""
    if not is_print_or_assert(tree):
        yield tree
        for child in ast.iter_child_nodes(tree):
            yield from _outside_prints(child)

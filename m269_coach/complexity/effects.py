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
LIBRARY_PRINTERS = ("pprint", "display", "debug", "info")  # the last two are a logger's


class Filled(NamedTuple):
    """A parameter whose value a function changes, as `found` is by `found.append(item)`."""

    function: str
    position: int  # among those other than `self`
    name: str

    def arguments_in(self, call: ast.Call) -> list[ast.expr]:
        """Return what a call may pass for it."""
        if callee(call) != self.function:
            return []
        starred = [argument for argument in call.args if isinstance(argument, ast.Starred)]
        named = [keyword.value for keyword in call.keywords if keyword.arg in (self.name, None)]
        return [*call.args[self.position : self.position + 1], *starred, *named]


class Effects(NamedTuple):
    """The names of the functions that have each kind of effect.

    >>> code = '''
    ... def show(items): print(sorted(items))
    ... def add(items, item): items.append(item); show(items)
    ... '''
    >>> effects = effects_in([ast.parse(code)])
    >>> effects.filled, "show" in effects.reporters
    ({Filled(function='add', position=0, name='items')}, True)
    """

    changers: Set[str] = frozenset()  # they may change what they neither made nor have `filled`
    filled: Set[Filled] = frozenset()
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
        fillers = {parameter.function for parameter in self.filled}
        return not (
            self.changes_something(tree, own)
            or _calls_for_effect(tree) - self.reporters - fillers - _inner_functions(tree)
            or any(
                isinstance(node, ast.Raise | ast.Yield | ast.YieldFrom) for node in ast.walk(tree)
            )
        )

    def changes_something(self, tree: ast.AST, own: Set[str]) -> bool:
        """Tell whether some code may change anything but its variables and its own containers.

        Those are the ones that it makes, and any that are named as its `own`. A changer that only a
        print or an assert calls may well be filling a list for it to show.
        """
        made = own_containers(tree)
        if any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(tree)):
            return True
        if (containers_changed(tree) | _parameters_updated(tree)) - made - own:
            return True
        calls = [node for node in _outside_prints(tree) if isinstance(node, ast.Call)]
        calls = [call for call in calls if not container_changed_by(call)]
        # What a block hands over to be filled may be used after it, with nothing to show that.
        may_be_filled = made | own if isinstance(tree, ast.FunctionDef) else made
        handed = [each for call in calls for at in self.filled for each in at.arguments_in(call)]
        if not all(_is_new_container(each) or _name_of(each) in may_be_filled for each in handed):
            return True
        return bool({*map(callee, calls)} & self.changers - _inner_functions(tree))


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
    filled = _filled_in(*functions)
    changers = spread(
        calling_out,
        lambda tree, found: Effects(found, filled).changes_something(
            tree, own={parameter.name for parameter in _filled_in(tree)}
        ),
    )
    printers = spread(imported, lambda tree, found: Effects(printers=found).prints(tree))
    reporting = spread(
        imported, lambda tree, found: any(map(Effects(reporters=found).reports, ast.walk(tree)))
    )
    harmful = spread(
        set(CHANGING_METHODS.split()),
        lambda tree, found: not Effects(changers, filled, reporting - found).is_harmless(tree),
    )
    returning = {each.name for each in functions if any(map(_returns_a_value, ast.walk(each)))}
    tried = {callee(node) for each in functions for node in tried_for_assertions(each)}
    return Effects(changers, filled, reporting - harmful, printers, names - returning, tried)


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


def _filled_in(*trees: ast.AST) -> set[Filled]:
    """Return the parameters whose values are changed by the functions in some code."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    filled = set()
    for function in {node for node in nodes if isinstance(node, ast.FunctionDef)}:
        changed = containers_changed(function) | _parameters_updated(function)
        parameters = [*function.args.posonlyargs, *function.args.args]
        names = [parameter.arg for parameter in parameters if parameter.arg != "self"]
        filled |= {Filled(function.name, *pair) for pair in enumerate(names) if pair[1] in changed}
    return filled


def _parameters_updated(tree: ast.AST) -> set[str]:
    """Return the parameters that some code may change in place, as with `found += more`."""
    updates = [node for node in ast.walk(tree) if isinstance(node, ast.AugAssign)]
    names = {_name_of(each.target) for each in updates if not isinstance(each.value, ast.Constant)}
    return names & _parameters_in(tree)


def _inner_functions(tree: ast.AST) -> set[str]:
    """Return the names of the functions that are defined inside a function or a statement."""
    inner = (node for node in ast.walk(tree) if node is not tree)
    return {node.name for node in inner if isinstance(node, ast.FunctionDef)}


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

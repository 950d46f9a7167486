"""Which containers some code makes, and which it changes, as far as that code alone shows.

A container goes by its variable's name. `grid[]` stands for those inside `grid`, and '' for any
other, such as `self.items`.
"""

import ast
from typing import NamedTuple

from m269_coach.complexity.syntax import (
    bare_callee,
    callee,
    nodes_of,
    outside_prints,
    parameters_in,
    stored_in,
)

CHANGING_METHODS = (
    "add append appendleft clear discard extend extendleft get_nowait insert move_to_end pop"
    " popitem popleft readline remove reverse rotate setdefault sort update"
)
CHANGING_FUNCTIONS = "heapify heappop heappush heappushpop heapreplace insort next shuffle"
TAKING_METHODS = ("pop", "popleft", "dequeue", "get")  # the student's own class may have these too
PUTTING_METHODS = ("append", "appendleft", "push", "enqueue", "put")
CONTAINER_CLASSES = ("list", "dict", "set", "deque", "Counter", "defaultdict")
INSIDE = "[]"


class Parameter(NamedTuple):
    """One of a function's parameters."""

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


def parameters_of(function: ast.FunctionDef) -> list[Parameter]:
    """Return the parameters that can be passed by position, but for `self`."""
    nodes = [*function.args.posonlyargs, *function.args.args]
    names = [node.arg for node in nodes if node.arg != "self"]
    return [Parameter(function.name, position, name) for position, name in enumerate(names)]


def filled_in(tree: ast.AST) -> set[Parameter]:
    """Return the parameters whose values some functions change, as by `found.append(item)`."""
    filled = set()
    for function in nodes_of(ast.FunctionDef, tree):
        changed = containers_changed(function) - own_containers(function)
        filled |= {each for each in parameters_of(function) if each.name in changed}
    return filled


def containers_changed(tree: ast.AST) -> set[str]:
    """Return the containers and objects whose items or attributes some code may change.

    >>> sorted(containers_changed(ast.parse("heappop(heap); grid[0][0] = 1; items[:].sort()")))
    ['grid[]', 'heap']
    """
    owners = [container_changed_by(node) for node in ast.walk(tree)]
    owners += [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    ]
    updated = {name_updated_by(node) for node in nodes_of(ast.AugAssign, tree)}
    return {name_of(owner) for owner in owners if owner} | (updated & parameters_in(tree))


def container_changed_by(node: ast.AST) -> ast.expr | None:
    """Return `queue` for a call such as `queue.pop(0)` or `heappop(queue)`, or else None.

    A container that was made just for the call, as in `items[:].pop()`, doesn't count.
    """
    match node:
        case ast.Call(_, [owner, *_]) if callee(node) in CHANGING_FUNCTIONS.split():
            pass
        case ast.Call(ast.Attribute(owner, name)) if name in CHANGING_METHODS.split():
            pass
        case ast.Call(ast.Attribute(owner, "get"), []):  # a queue's, as a dictionary's takes a key
            pass
        case _:
            return None
    match owner:
        case ast.Call(ast.Attribute(dictionary, "setdefault"), [key, *_]):
            owner = ast.Subscript(dictionary, key, ast.Load())
    is_stored = isinstance(owner, ast.Name | ast.Attribute | ast.Subscript)
    return owner if is_stored and not is_new(owner) else None


def refills(function: ast.FunctionDef) -> bool:
    """Tell whether a function takes items from a container that it didn't make, and puts some in.

    That is how a stack or a queue is gone through, if it has no other methods.
    """
    methods = [call.func for call in nodes_of(ast.Call, function)]
    used = [
        (ast.unparse(each.value), each.attr) for each in methods if isinstance(each, ast.Attribute)
    ]
    emptied = {owner for owner, name in used if name in TAKING_METHODS}
    filled = {owner for owner, name in used if name in PUTTING_METHODS}
    return bool((emptied & filled) - own_containers(function))


def name_updated_by(node: ast.AST) -> str:
    """Return `found` for `found += more`, which changes a list in place, or else ''."""
    match node:
        case ast.AugAssign(ast.Name(name), _, value) if not isinstance(value, ast.Constant):
            return name
    return ""


def own_containers(tree: ast.AST) -> set[str]:
    """Return the variables to which some code assigns only new values.

    A parameter is among them only if it is replaced before any other use, as by `items = items[:]`.

    >>> code = "rows = [row[:] for row in grid]; node = None; node = head"
    >>> sorted(own_containers(ast.parse(code)))
    ['rows', 'rows[]']
    """
    values: dict[ast.expr, ast.expr | None] = {}  # by the target that each is assigned to
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)):
                values.update(zip(targets, items))
            case ast.Assign([target], value) | ast.AnnAssign(target, value=value):
                values[target] = value
    updates = {node.target for node in nodes_of(ast.AugAssign, tree)}
    stores = [name for name in stored_in(tree) if name not in updates]
    names = {name.id for name in stores} - (parameters_in(tree) - _replaced_at_once(tree))
    own = names - {name.id for name in stores if not is_new(values.get(name))}
    unknown = [name for name in stores if not _holds_new(values.get(name))]
    nested = own - {
        name.id for name in unknown if not _is_filled_anew(name, values.get(name), tree)
    }
    return own | {name + INSIDE for name in nested}


def _is_filled_anew(variable: ast.Name, value: ast.expr | None, tree: ast.AST) -> bool:
    """Tell whether a variable starts empty, and some code puts only new values in it."""
    if not is_empty_container(value):
        return False
    added: list[ast.expr | None] = []
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Subscript(ast.Name(variable.id))], item):
                added.append(item)
            case ast.Call(
                ast.Attribute(ast.Name(variable.id), "append" | "setdefault"), [*_, item]
            ):
                added.append(item)
            case ast.Call(ast.Attribute(ast.Name(variable.id), "extend" | "insert" | "update")):
                return False
    return bool(added) and all(map(is_new, added))


def _replaced_at_once(tree: ast.AST) -> set[str]:
    """Return the variables that a function assigns to before its other statements use them."""
    replaced, used = set[str](), set[str]()
    for statement in tree.body if isinstance(tree, ast.FunctionDef) else []:
        if isinstance(statement, ast.Assign):
            replaced |= {name.id for name in stored_in(statement)} - used
        used |= {node.id for node in outside_prints(statement) if isinstance(node, ast.Name)}
    return replaced


def is_new(node: ast.expr | None) -> bool:
    """Tell whether no other code has an expression's value, as for `items[:]` or `Stack()`."""
    match node:
        case ast.List() | ast.Dict() | ast.Set() | ast.ListComp() | ast.DictComp() | ast.SetComp():
            return True
        case ast.Subscript(_, ast.Slice()) | ast.BinOp() | ast.Constant() | ast.JoinedStr():
            return True
        case ast.Call():
            name = callee(node)
            return name[:1].isupper() or name in (*CONTAINER_CLASSES, "sorted", "copy", "deepcopy")
    return False


def _holds_new(node: ast.expr | None) -> bool:
    """Tell whether an expression makes a container of new ones, as `deepcopy(grid)` does."""
    match node:
        case ast.ListComp(item) | ast.DictComp(_, item):
            return is_new(item)
        case ast.Call():
            return callee(node) in ("deepcopy", "defaultdict")
    return False


def is_empty_container(node: ast.expr | None) -> bool:
    """Tell whether an expression makes an empty container, as `[]` and `set()` do."""
    match node:
        case ast.List(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Call(args=[]):
            return bare_callee(node) in CONTAINER_CLASSES
    return False


def name_of(container: ast.expr) -> str:
    """Return the name that a container goes by."""
    match container:
        case ast.Name(name):
            return name
        case ast.Subscript(ast.Name(name)):
            return name + INSIDE
    return ""

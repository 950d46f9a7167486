"""Edits of code that leans on a library, as with NumPy or pandas: methods, options and chains.

A *link* is one step in a chain, such as `.dropna()` or `.str.strip()`, and an *option* is a keyword
argument, such as `axis=0`. The model answer's own are the likeliest to be missing.
"""

import ast
import builtins
from collections.abc import Iterator

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, Definition, Edit, unique
from m269_coach.fixes.size import tokens

ACCESSORS = ("str", "dt", "cat")
# A fix in the notebook has no model answer to take these from.
USUAL_OPTIONS = {
    "sum mean std var min max median argmin argmax cumsum norm any all": ["axis=0", "axis=1"],
    "std var": ["ddof=0", "ddof=1"],
    "sort_values sort_index": ["ascending=False"],
    "reset_index": ["drop=True"],
    "zeros_like empty_like array asarray": ["dtype=float"],
}
MIXED_UP = ["mean median sum", "count size nunique", "loc iloc", "idxmax argmax max", "any all"]
MIXED_UP += ["idxmin argmin min", "log log2 log10", "floor ceil round", "zeros ones", "std var"]
LONGEST_LINK = 14  # tokens


def edits(code: Definition, answer: Definition | None) -> Iterator[Edit]:
    """Yield the edits of each call and attribute that ran."""
    theirs = answer.nodes if answer else []
    own = {node.attr for node in code.nodes if isinstance(node, ast.Attribute)}
    lacking = [n for n in theirs if isinstance(n, ast.Attribute) and n.attr not in own]
    lacking = [node for node in lacking if ast.unparse(node.value) != "self"]
    links = unique(link for node in lacking if answer and (link := _link(code, answer, node)))
    yield from _passing_on(code)
    for node in filter(code.has_run, code.nodes[1:]):
        if isinstance(node, ast.Attribute) and not _is_about_self(node):
            yield from _other_names(code, node, unique(each.attr for each in lacking))
        if isinstance(node, ast.Call):
            yield from _other_options(code, node, [n for n in theirs if isinstance(n, ast.Call)])
        if isinstance(node, ast.Name | ast.Subscript | ast.Call) and _may_take_a_link(code, node):
            for link in links:
                yield Edit(POSSIBLE, code.replace(node, code.text_of(node) + link))
        if isinstance(node, ast.Compare):
            yield from _on_both_sides(code, node, links)
        if isinstance(node, ast.Return) and node.value and "np" in code.outside:
            yield Edit(POSSIBLE, code.replace(node.value, f"np.array({code.text_of(node.value)})"))
        if isinstance(node, ast.BoolOp) and node.lineno in code.crashes:  # arrays need & and |
            sign = " & " if isinstance(node.op, ast.And) else " | "
            yield Edit(LIKELY, code.replace(node, sign.join(map(code.operand_text, node.values))))


def _on_both_sides(code: Definition, comparison: ast.Compare, links: list[str]) -> Iterator[Edit]:
    """Yield a comparison of one part of each side, such as `a.item == b.item` for `a == b`."""
    sides = [comparison.left, *comparison.comparators]
    for link in links if all(isinstance(side, ast.Name) for side in sides) else []:
        yield Edit(POSSIBLE, code.replace_all((x, code.text_of(x) + link) for x in sides))


def _passing_on(code: Definition) -> Iterator[Edit]:
    """Yield a function that gives each of its own calls an optional argument that they omit."""
    calls = [
        n for n in code.nodes if isinstance(n, ast.Call) and _called(n) == code.name and n.args
    ]
    for name in code.parameters[len(code.parameters) - len(code.defaults) :] if calls else []:
        texts = [f"{code.text_of(call)[:-1]}, {name}={name})" for call in calls]
        is_nested = any(
            inner in ast.walk(call) for call in calls for inner in calls if inner is not call
        )
        if not is_nested:
            yield Edit(POSSIBLE, code.replace_all(zip(calls, texts)))


def _is_about_self(node: ast.Attribute) -> bool:
    """Tell whether an attribute is one of `self`'s, which `members` edits."""
    return isinstance(node.value, ast.Name) and node.value.id == "self"


def _link(code: Definition, answer: Definition, node: ast.Attribute) -> str:
    """Return the model answer's link at an attribute, if it is short and uses none of its names."""
    whole = answer.parent[node] if answer.is_called(node) else node
    start = node.value
    if isinstance(start, ast.Attribute) and start.attr in ACCESSORS:
        start = start.value
    link = ast.unparse(whole).removeprefix(ast.unparse(start))
    parts = [
        part for each in ast.iter_child_nodes(whole) if each is not node for part in ast.walk(each)
    ]
    names = (
        {part.id for part in parts if isinstance(part, ast.Name)} if whole is not node else set()
    )
    is_usable = len(tokens(link)) <= LONGEST_LINK and all(map(code.is_defined, names))
    return link if link[:1] == "." and is_usable and node.attr not in ACCESSORS else ""


def _may_take_a_link(code: Definition, node: ast.expr) -> bool:
    """Tell whether an expression gives a value that may have methods, and isn't just a module."""
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or code.is_called(node):
        return False
    if isinstance(node, ast.Name):
        types = code.types.get(node.id, set())
        return node.id in code.variables and not types <= {int, float, bool}
    return not isinstance(code.parent[node], ast.Expr)


def _other_names(code: Definition, node: ast.Attribute, lacking: list[str]) -> Iterator[Edit]:
    """Yield an attribute with a name that it is often mixed up with, or that the answer has."""
    owner = code.operand_text(node.value)
    for names in (each.split() for each in MIXED_UP if node.attr in each.split()):
        yield from (Edit(LIKELY, code.replace(node, f"{owner}.{name}")) for name in names)
    yield from (Edit(POSSIBLE, code.replace(node, f"{owner}.{name}")) for name in lacking)
    if not code.is_called(node):
        yield Edit(POSSIBLE, code.replace(node, owner))


def _other_options(code: Definition, call: ast.Call, theirs: list[ast.Call]) -> Iterator[Edit]:
    """Yield a call with an option that the model answer gives that function, or a usual one."""
    name = _called(call)
    keywords = [each for other in theirs if _called(other) == name for each in other.keywords]
    options = [ast.unparse(keyword) for keyword in keywords if keyword.arg]
    if isinstance(call.func, ast.Attribute) or not hasattr(builtins, name):
        usual = (each for names, each in USUAL_OPTIONS.items() if name in names.split())
        options += [option for each in usual for option in each]
    for option in unique(options):
        others = [each for each in call.keywords if each.arg != option.partition("=")[0]]
        arguments = ", ".join([*map(code.text_of, [*call.args, *others]), option])
        yield Edit(LIKELY, code.replace(call, f"{code.text_of(call.func)}({arguments})"))


def _called(call: ast.Call) -> str:
    """Return the name of the function or method that is called."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))

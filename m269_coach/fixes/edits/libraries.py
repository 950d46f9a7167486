"""Edits of code that leans on a library, as with NumPy or pandas: methods, options and chains.

A *link* is one step in a chain, such as `.dropna()` or `.str.strip()`, and an *option* is a keyword
argument, such as `axis=0`. The model answer's own are the likeliest to be missing.
"""

import ast
import builtins
from collections.abc import Iterator
from itertools import permutations, product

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
USUAL_LINKS = [".sort_index()", ".reset_index()", ".reset_index(drop=True)", ".copy()"]
USUAL_LINKS += [".fillna(0)", ".dropna()"]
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
        if isinstance(node, ast.Return | ast.Assign) and node.value:
            yield from _finished(code, node.value, theirs)
        if isinstance(node, ast.BoolOp) and node.lineno in code.crashes:  # arrays need & and |
            sign = " & " if isinstance(node.op, ast.And) else " | "
            yield Edit(LIKELY, code.replace(node, sign.join(map(code.operand_text, node.values))))


def _finished(code: Definition, value: ast.expr, theirs: list[ast.AST]) -> Iterator[Edit]:
    """Yield a value with a last step that is easily forgotten, such as a change of units."""
    text, own = code.operand_text(value), {*tokens(code.text)}
    constants = unique(repr(node.value) for node in theirs if isinstance(node, ast.Constant))
    steps = []
    if isinstance(value, ast.BinOp):
        numbers = [each for each in constants if each[0].isdigit() and each not in own]
        steps += [f" {sign} {number}" for number in numbers for sign in "*/"]
    if any(hasattr(kind, "iloc") for kind in code.types.get(code.text_of(value), ())):
        steps += [*USUAL_LINKS, *(f"[{each}]" for each in constants if len(each) < 30)]
    yield from (Edit(POSSIBLE, code.replace(value, text + step)) for step in steps)


def _on_both_sides(code: Definition, comparison: ast.Compare, links: list[str]) -> Iterator[Edit]:
    """Yield a comparison of one part of each side, such as `a.item == b.item` for `a == b`."""
    sides = [comparison.left, *comparison.comparators]
    for link in links if all(isinstance(side, ast.Name) for side in sides) else []:
        yield Edit(POSSIBLE, code.replace_all((x, code.text_of(x) + link) for x in sides))


def _passing_on(code: Definition) -> Iterator[Edit]:
    """Yield a function that gives its own calls an optional argument that they omit."""
    calls = [n for n in code.nodes if isinstance(n, ast.Call) and _called(n) == code.name]
    calls = [call for call in calls if call.args]
    for name in code.parameters[len(code.parameters) - len(code.defaults) :] if calls else []:
        texts = [f"{code.text_of(call)[:-1]}, {name}={name})" for call in calls]
        if not any(a in ast.walk(b) for a, b in permutations(calls, 2)):
            yield Edit(POSSIBLE, code.replace_all(zip(calls, texts)))
        for call, value in product(calls, code.variables):
            if len(call.args) + len(call.keywords) <= code.parameters.index(name):
                yield Edit(
                    POSSIBLE, code.replace(call, f"{code.text_of(call)[:-1]}, {name}={value})")
                )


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
    arguments = [each for each in ast.iter_child_nodes(whole) if node not in (each, whole)]
    names = {x.id for each in arguments for x in ast.walk(each) if isinstance(x, ast.Name)}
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
    together = [", ".join(unique(options[: len(keywords)]))] if keywords else []
    for option in unique([*options, *together]):
        others = [each for each in call.keywords if f"{each.arg}=" not in option]
        arguments = ", ".join([*map(code.text_of, [*call.args, *others]), option])
        yield Edit(LIKELY, code.replace(call, f"{code.text_of(call.func)}({arguments})"))


def _called(call: ast.Call) -> str:
    """Return the name of the function or method that is called."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))

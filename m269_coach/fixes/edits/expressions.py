"""Edits of one expression: its operator, constant or name, or what is wrapped around it."""

import ast
import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import combinations, pairwise

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, Edit
from m269_coach.fixes.size import tokens

Variants = Iterator[tuple[int, str]]  # a tier, and text to put in a node's place
SEQUENCES = (list, tuple, str, range)
EMPTY = ("[]", "{}", "set()", "''", "()", "0")
# Each row holds things that are typed in place of each other.
OPERATORS = [
    ["<", "<=", ">", ">=", "==", "!="],
    ["in", "not in"],
    ["==", "is", "in"],
    ["!=", "is not", "not in"],
    ["+", "-", "*"],
    ["/", "//", "%", "*"],
    ["and", "or", "&", "|"],
]
FUNCTIONS = [
    ["min", "max", "sum", "len"],
    ["sorted", "list", "tuple", "set", "reversed"],
    ["any", "all"],
    ["int", "float", "str", "round"],
    ["range", "enumerate"],
]
METHODS = [
    ["append", "extend", "add", "update"],
    ["remove", "pop", "discard", "get"],
    ["get", "setdefault"],
    ["keys", "values", "items"],
    ["sort", "reverse"],
    ["index", "count", "find"],
    ["lower", "upper", "strip", "split"],
    ["startswith", "endswith"],
    ["isalpha", "isdigit", "isalnum"],
    ["log", "log2", "log10"],
    ["floor", "ceil"],
]
WRAPS = {
    (int, float): ["-{atom}", "str({})", "[{}]", "int({})", "abs({})"],
    (str,): ["int({})", "int({}) - 1", "[{}]", "{atom}.lower()", "{atom}.split()"],
    (list, tuple, set): [
        "sorted({}, reverse=True)",
        "''.join({})",
        "[{}]",
        "({},)",
        "max({})",
        "dict({})",
    ],
    SEQUENCES: [
        "{atom}[0]",
        "{atom}[1]",
        "{atom}[-1]",
        "{atom}[1:]",
        "{atom}[:-1]",
        "{atom}[::-1]",
    ],
    (*SEQUENCES, set, dict): ["list({})", "tuple({})", "sorted({})", "len({})"],
    (dict,): ["{atom}.items()", "{atom}.values()", "dict({})"],
}


def edits(code: Definition, constants: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits of each expression that ran. `constants` are worth trying anywhere."""
    alike: dict[tuple[str, ...], list[tuple[ast.expr | ast.stmt, str]]] = defaultdict(list)
    for node in code.nodes:
        if not isinstance(node, ast.expr | ast.AugAssign):
            continue
        is_crash, has_run = node.lineno in code.crashes, code.has_run(node)
        for tier, new in _variants(code, node, constants):
            alike[code.of(node), new].append((node, new))
            if isinstance(call := code.parent[node], ast.Call) and node in call.args:
                alike["argument", code.of(node), new].append((node, new))
            if isinstance(node, ast.Compare) and new.startswith(code.of(node.left)):
                signs = Counter(tokens(new)) - Counter(tokens(code.of(node)))
                alike["sign", " ".join(signs)].append((node, new))
            if has_run:
                yield Edit(max(tier - is_crash, LIKELY), code.put(node, new))
    for key, pairs in alike.items():  # a slip that was made every time
        nodes = [node for node, _ in pairs]
        if len({*nodes}) == len(nodes) > 1 and any(map(code.has_run, nodes)):
            is_likelier = key[0] == "sign" or any(node.lineno in code.crashes for node in nodes)
            yield Edit(UNLIKELY - is_likelier, code.put_all(pairs))
    yield from _everywhere(code)


def _everywhere(code: Definition) -> Iterator[Edit]:
    """Fix a misspelt name, a name that hides a function, or constants of the wrong type."""
    names = [each for each in code.nodes if isinstance(each, ast.Name)]
    for name in dict.fromkeys(each.id for each in names):
        uses = [each for each in names if each.id == name]
        values = [each for each in uses if getattr(code.parent[each], "func", None) is not each]
        if not code.is_defined(name):
            yield from (
                Edit(LIKELY, code.put_all((u, n) for u in uses)) for n in _meant(code, name)
            )
        elif values and values != uses and name in code.variables:
            yield Edit(LIKELY, code.put_all((each, f"{name}_") for each in values))
    retyped: dict[object, list[tuple[ast.AST, str]]] = defaultdict(list)
    for node in code.nodes:
        if isinstance(node, ast.Constant) and (new := _retyped(node.value)):
            above = type(code.parent[node])
            retyped[above, type(node.value)].append((node, new))
            if above in (ast.Return, ast.Assign, ast.IfExp, ast.Compare):
                retyped[above is ast.Compare, type(node.value)].append((node, new))
    yield from (Edit(LIKELY, code.put_all(pairs)) for pairs in retyped.values())


def _variants(code: Definition, node: ast.expr | ast.AugAssign, pool: Sequence[str]) -> Variants:
    if isinstance(node, ast.Compare | ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from _operators(code, node)
    if isinstance(node, ast.AugAssign):
        return
    if isinstance(node, ast.Name):
        yield from _name(code, node)
    elif isinstance(node, ast.Constant):
        yield from _constant(code, node, pool)
    elif isinstance(node, ast.Call):
        yield from _call(code, node)
    elif isinstance(node, ast.Attribute):
        yield from _attribute(code, node)
    elif isinstance(node, ast.Subscript):
        yield from _subscript(code, node)
    elif isinstance(node, ast.UnaryOp):
        yield LIKELY, code.of(node.operand)
    elif isinstance(node, ast.List | ast.Tuple | ast.Set) and node.elts:
        items = [*map(code.of, node.elts)]
        yield from ((LIKELY, shape.format(", ".join(items))) for shape in ("[{}]", "({})"))
        yield from ((LIKELY, text) for text in _swaps(code, node, node.elts))
    elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
        yield POSSIBLE, f"[{code.of(node)[1:-1]}]"
    if isinstance(node, ast.ListComp | ast.DictComp | ast.GeneratorExp):  # it keeps too much
        parts = [each for each in ast.walk(node) if isinstance(each, ast.Name | ast.Subscript)]
        text = code.of(node)
        yield from ((UNLIKELY, f"{text[:-1]} if {code.of(each)}{text[-1]}") for each in parts)
    if code.of(node) in EMPTY and isinstance(code.parent[node], ast.Assign | ast.Return):
        yield from ((POSSIBLE, each) for each in EMPTY)
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    if is_read and not isinstance(node, ast.Constant | ast.Slice | ast.Starred):
        yield from _wrapped(code, node)


def _related(word: str, rows: list[list[str]]) -> list[str]:
    return [*dict.fromkeys(each for row in rows if word in row for each in row if each != word)]


def _swaps(code: Definition, node: ast.AST, parts: Sequence[ast.AST]) -> Iterator[str]:
    """Yield the node's text with two of its parts exchanged."""
    start, text = code.span(node)[0], code.of(node)
    for first, second in combinations(parts[:4], 2):
        a, b, c, d = (at - start for at in (*code.span(first), *code.span(second)))
        yield text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]


def _operators(
    code: Definition, node: ast.Compare | ast.BinOp | ast.BoolOp | ast.AugAssign
) -> Variants:
    parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    start, end = code.span(node)
    for left, right in pairwise(parts):
        after, before = code.span(left)[1], code.span(right)[0]
        if not (sign := re.search(r"[^\s()\\]+( +(in|not)\b)?", code.text[after:before])):
            continue
        others = _related(sign[0], OPERATORS) + {"^": ["**"], "**": ["*"]}.get(sign[0], [])
        if isinstance(node, ast.AugAssign):
            others = [f"{each}=" for each in ["", *_related(sign[0][:-1], OPERATORS)]]
        head, tail = code.text[start : after + sign.start()], code.text[after + sign.end() : end]
        yield from ((LIKELY, head + each + tail) for each in others if each not in ("&", "|"))
    if isinstance(node, ast.AugAssign):
        yield POSSIBLE, f"{code.of(node.target)} = {code.atom(node.value)} + {code.of(node.target)}"
        return
    yield from ((LIKELY, text) for text in _swaps(code, node, parts))
    if isinstance(node, ast.Compare):
        if code.of(parts[-1]) in EMPTY[:5]:
            yield from ((LIKELY, f"len({code.of(node.left)}) {s} 0") for s in ("==", ">"))
        return
    yield from ((LIKELY, code.of(each)) for each in parts)
    first, last = parts[0], parts[-1]
    if isinstance(node, ast.BoolOp) and isinstance(first, ast.Compare):  # x == 1 or 2
        items = ", ".join(map(code.of, [first.comparators[0], *parts[1:]]))
        yield from ((LIKELY, f"{code.of(first.left)} {s} ({items})") for s in ("in", "not in"))
    if isinstance(first, ast.BinOp) and code.span(first)[0] == start:  # a - b + c
        yield POSSIBLE, _bracketed(code, node, first.right, last)
    if isinstance(last, ast.BinOp) and code.span(last)[1] == end:  # a + b // 2
        yield LIKELY, _bracketed(code, node, first, last.left)


def _bracketed(code: Definition, node: ast.AST, first: ast.AST, last: ast.AST) -> str:
    (start, end), left, right = code.span(node), code.span(first)[0], code.span(last)[1]
    return f"{code.text[start:left]}({code.text[left:right]}){code.text[right:end]}"


def _meant(code: Definition, name: str) -> list[str]:
    """Return what an undefined name may have been meant to be."""
    known = {each.lower(): each for each in [*vars(builtins), *sorted(code.outside)]}
    near = [known[each] for each in get_close_matches(name.lower(), known, 2)]
    return [*near, *code.variables, repr(name)]


def _name(code: Definition, node: ast.Name) -> Variants:
    if getattr(code.parent[node], "func", None) is node:
        own = [each.id for each in code.nodes if isinstance(each, ast.Name)]
        others = [each for each in dict.fromkeys(own) if each in code.outside]
        yield from ((LIKELY, each) for each in _related(node.id, FUNCTIONS))
        yield from ((POSSIBLE, each) for each in others if node.id in others)
        return
    types = code.types.get(node.id, set())
    for other in code.variables:
        is_alike = types & code.types.get(other, set()) and isinstance(node.ctx, ast.Load)
        if other != node.id:
            yield LIKELY if is_alike else POSSIBLE, other
    if isinstance(node.ctx, ast.Load) and int in types:
        yield from ((UNLIKELY, each) for each in ("0", "1", "-1"))
    if any(each.__name__ == "function" for each in types):  # it was never called
        yield from ((POSSIBLE, f"{node.id}({each})") for each in ["", *code.variables])


def _retyped(value: object) -> str:
    if isinstance(value, str):
        is_word = value.capitalize() in ("True", "False", "None")
        return value.capitalize() if is_word or re.fullmatch(r"-?[1-9]\d*|0", value) else ""
    return repr(str(value)) if type(value) is int else ""


def _constant(code: Definition, node: ast.Constant, pool: Sequence[str]) -> Variants:
    value, above = node.value, code.parent[node]
    if new := _retyped(value):
        yield LIKELY, new
    if isinstance(value, bool):
        yield LIKELY, repr(not value)
    elif isinstance(value, int | float):
        yield from ((LIKELY, repr(each)) for each in (value + 1, value - 1))
        numbers = [each for each in pool if each.lstrip("-")[:1].isdigit()]
        yield from ((POSSIBLE, each) for each in ("0", "1", "-1", *numbers, *code.of_type(int)))
        sequences = code.of_type(*SEQUENCES)
        yield from ((UNLIKELY, f"len({each})") for each in sequences)
        if isinstance(above, ast.Assign | ast.UnaryOp):  # the best so far
            yield from ((POSSIBLE, f"{sign}float('inf')") for sign in ("", "-"))
            yield from ((POSSIBLE, f"{each}[0]") for each in sequences)
    elif isinstance(value, str):
        texts = [each for each in pool if each[0] in "'\"" and (len(each) < 5) == (len(value) < 3)]
        if not code.of(above).startswith("input("):  # a prompt says nothing of the last answer
            yield from ((LIKELY if len(value) < 3 else POSSIBLE, each) for each in texts)
            firsts = [found[0] for each in texts if (found := re.search("[A-Za-z]{3,}", each))]
            worded = (re.sub("[A-Za-z]{2,}", word, code.of(node), count=1) for word in firsts)
            yield from ((LIKELY, each) for each in worded if " " in value)
        if value in code.variables:
            yield LIKELY, value
        if "{" in value:
            yield LIKELY, f"f{code.of(node)}"
        if isinstance(above, ast.Compare) and 1 < len(value) < 6:
            yield LIKELY, repr(tuple(value))


def _call(code: Definition, node: ast.Call) -> Variants:
    name, args = code.of(node.func), [*map(code.of, node.args)]
    keywords = [*map(code.of, node.keywords)]

    def called(*given: str) -> str:
        return f"{name}({', '.join(given)})"

    yield from ((LIKELY, text) for text in _swaps(code, node, node.args))
    every = [*args, *keywords]
    yield from ((POSSIBLE, called(*every[:n], *every[n + 1 :])) for n in range(len(every)))
    if len(args) == 1:
        yield LIKELY if isinstance(node.func, ast.Name) else UNLIKELY, args[0]
    if name == "sorted" or name.endswith(".sort"):
        yield LIKELY, called(*every, "reverse=True")
    if name in ("sorted", "min", "max") or name.endswith(".sort"):
        keys = ("len", "lambda x: x[1]", "lambda x: x[0]", *(f"{a}.get" for a in args[:1]))
        yield from ((POSSIBLE, called(*every, f"key={key}")) for key in keys)
    if name == "range" and args:
        whole = ["0", *args] if len(args) == 1 else args
        yield from ((LIKELY, called(first, *whole[1:])) for first in ("0", "1"))
        yield from ((POSSIBLE, called(f"{each} + 1", *whole[1:])) for each in code.of_type(int))
        yield POSSIBLE, called(*whole[:2], "-1")
    if name.endswith(".get") and len(args) == 1:
        yield from ((LIKELY, called(*args, each)) for each in ("0", "[]"))
    if isinstance(node.func, ast.Attribute):
        owner, method = code.of(node.func.value), node.func.attr
        yield POSSIBLE, owner
        pure = {  # what gives the value that such a method doesn't
            "sort": [f"sorted({', '.join([owner, *every])})"],
            "reverse": [f"{owner}[::-1]"],
            "copy": [f"list({owner})"],
            "append": [f"{owner} + [{', '.join(args)}]"],
            "split": [f"list({owner})"],
            "pop": [f"{owner}[{args[0] if args else -1}]"],
        }
        yield from ((LIKELY, each) for each in pure.get(method, []))
        if hasattr(builtins, method):
            yield LIKELY, f"{method}({owner})"
    if node.lineno in code.crashes:
        yield from ((POSSIBLE, shape) for shape in (f"{name}[{', '.join(args)}]",) if args)
        if len(args) > 1:
            yield POSSIBLE, called(f"({', '.join(args)})")
        if name in ("min", "max"):
            yield POSSIBLE, called(*every, "default=0")
        for at in range(len(args) + 1):
            spare = [each for each in code.variables if each not in args]
            yield from ((UNLIKELY, called(*args[:at], each, *args[at:])) for each in spare)


def _attribute(code: Definition, node: ast.Attribute) -> Variants:
    owner = code.atom(node.value)
    types = sorted(code.types.get(code.of(node.value)) or (list, dict, str), key=str)
    known = [name for each in types for name in dir(each) if name[0] != "_"]
    near = [] if node.attr in known else get_close_matches(node.attr, known, 2)
    yield from ((LIKELY, f"{owner}.{each}") for each in [*near, *_related(node.attr, METHODS)])
    if getattr(code.parent[node], "func", None) is not node:
        yield from ((LIKELY, each) for each in (f"{code.of(node)}()", f"len({owner})"))


def _subscript(code: Definition, node: ast.Subscript) -> Variants:
    owner, index = code.atom(node.value), code.of(node.slice)
    if isinstance(node.slice, ast.Slice):
        low, high = (code.of(each) if each else "" for each in (node.slice.lower, node.slice.upper))
        one = node.slice.lower or node.slice.upper
        minus = f"-{code.atom(one)}".removeprefix("--") if one else ""
        yield from ((LIKELY, f"{owner}[{each}]") for each in (f"{high}:{low}", f"{minus}:"))
        yield from ((POSSIBLE, f"{owner}[{each}]") for each in (f":{high}", f"{low}:", low or high))
    else:
        yield from ((POSSIBLE, f"{owner}[{each}]") for each in (f"{index}:", f":{index}"))
        yield from ((POSSIBLE, each) for each in (index, f"{owner}({index})"))
        if dict in code.types.get(code.of(node.value), ()) and node.lineno in code.crashes:
            for method in ("get", "setdefault"):
                yield from ((POSSIBLE, f"{owner}.{method}({index}, {e})") for e in ("0", "[]"))
    yield POSSIBLE, owner


def _wrapped(code: Definition, node: ast.expr) -> Variants:
    text, atom, above = code.of(node), code.atom(node), code.parent[node]
    if getattr(above, "func", None) is node or isinstance(above, ast.Expr):
        return
    if getattr(above, "test", None) is node or node in getattr(above, "ifs", ()):
        yield LIKELY, f"not {atom}"
        for part in ast.walk(node) if node.lineno in code.crashes else ():  # look before you leap
            if isinstance(part, ast.Subscript) and not isinstance(part.slice, ast.Slice):
                owner, index = code.of(part.value), code.of(part.slice)
                tests = (f"{index} < len({owner})", f"{index} in {owner}", owner)
                yield from ((LIKELY, f"{test} and {text}") for test in tests)
    if isinstance(node, ast.Compare | ast.BoolOp):
        return
    if getattr(above, "iter", None) is node:
        shapes = ("range({})", "range(len({}))", "enumerate({})", "list({})", "str({})")
        yield from ((LIKELY, each.format(text)) for each in shapes)
    types = code.types.get(text, set())

    def may_be(kinds: Iterable[type]) -> bool:
        return not types or any(issubclass(each, tuple(kinds)) for each in types)

    is_result = isinstance(above, ast.Return)
    tier = LIKELY if is_result else POSSIBLE if types else UNLIKELY
    for kinds, wraps in WRAPS.items():
        if may_be(kinds):
            yield from ((tier, each.format(text, atom=atom)) for each in wraps)
    if may_be([int]):
        yield from ((LIKELY if types else tier, f"{text} {sign} 1") for sign in "+-")
        for each in code.of_type(*SEQUENCES):
            yield POSSIBLE if types else UNLIKELY, f"{each}[{text}]"
            if isinstance(above, ast.Call):
                yield UNLIKELY, f"min({text}, len({each}))"
    if may_be(SEQUENCES):
        for each in code.of_type(int):
            ends = (f"[{each}]", f"[:{each}]", f"[-{each}:]")
            yield from ((min(tier + 1, UNLIKELY), atom + end) for end in ends)
    if types and may_be([dict]):
        yield from ((UNLIKELY, f"{atom}[{each}]") for each in code.variables)

"""Edits that take one piece of a right answer, and say it in the student's own variables."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product

from m269_coach.fixes.edits.definition import (
    LIKELY,
    POSSIBLE,
    UNLIKELY,
    Definition,
    Edit,
    is_own_attribute,
    leaves,
)
from m269_coach.fixes.size import MOST_NEW_LINES, tokens

MOST_WORDINGS = 4
ROLES = ("test", "iter", "value", "slice")


def edits(code: Definition, answer: Definition) -> Iterator[Edit]:
    """Yield each piece of `answer` in each place where it could stand."""
    translator, most = (
        Translator(code, answer),
        len(tokens(answer.text)) - len(answer.parameters) * 2,
    )
    own = [each for each in code.nodes if isinstance(each, ast.expr) and code.has_run(each)]

    def is_a_part(new: str, old: str = "") -> bool:  # and not the answer itself
        return 2 * (Counter(tokens(new)) - Counter(tokens(old))).total() <= most

    if isinstance(code.tree, ast.FunctionDef) and isinstance(answer.tree, ast.FunctionDef):
        for mine, theirs in zip(code.tree.args.args[::-1], answer.tree.args.defaults[::-1]):
            yield Edit(LIKELY, code.put(mine, f"{code.of(mine)}={answer.of(theirs)}"))
    for piece in answer.nodes[1:]:
        if isinstance(piece, ast.expr) and (role := _role(answer, piece)):
            for new, node in product(translator.wordings(piece), own):
                if _role(code, node) == role and is_a_part(new, old := code.of(node)):
                    types = code.types.get(old, set()), answer.types.get(answer.of(piece), set())
                    is_alike = role != "value" or not all(types) or types[0] & types[1]
                    yield Edit(POSSIBLE if is_alike else UNLIKELY, code.put(node, new))
                    for word in ("and", "or") if role == "test" and is_a_part(new) else ():
                        yield Edit(UNLIKELY, code.put(node, f"{new} {word} {code.atom(node)}"))
        elif isinstance(piece, ast.stmt) and not isinstance(piece, ast.FunctionDef):
            for new in translator.statements(piece):
                yield from _placed(code, piece, new, is_whole=not is_a_part(new))


def _placed(code: Definition, piece: ast.stmt, new: str, *, is_whole: bool) -> Iterator[Edit]:
    if is_whole:
        return
    for slot in filter(code.is_reached, code.slots):
        if slot.is_last or not leaves(piece):
            yield Edit(UNLIKELY, code.insert(slot, new))
    for node in filter(code.has_run, code.statements):
        if len(code.rows(node)) <= MOST_NEW_LINES and code.has_own_lines(node):
            text = code.put(node, new.replace("\n", f"\n{code.indent(node)}"))
            yield Edit(POSSIBLE if type(node) is type(piece) else UNLIKELY, text)
            if isinstance(piece, ast.If) and not hasattr(node, "body"):  # it lacks this condition
                guarded = f"{new.splitlines()[0]}\n{code.indent(node)}    {code.of(node)}"
                yield Edit(UNLIKELY, code.put(node, guarded))


def _role(code: Definition, node: ast.expr) -> str:
    """Return what an expression is for in its statement, if it could be swapped for another."""
    above = code.parent[node]
    if isinstance(above, ast.BoolOp) or node in getattr(above, "ifs", ()):
        return "test"
    if isinstance(above, ast.Expr | ast.Attribute | ast.keyword | ast.Starred):
        return ""
    role = next((each for each in ROLES if getattr(above, each, None) is node), "")
    return "" if role == "value" and isinstance(above, ast.Subscript) else role


class Translator:
    """Matches the answer's variables to the student's expressions, by the values that they held."""

    def __init__(self, code: Definition, answer: Definition) -> None:
        self.code, self.answer = code, answer
        self.first = {}  # the first value given to each of the answer's variables
        for node in answer.statements[::-1]:
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self.first[node.targets[0].id] = node.value

    def matches(self, text: str, least: float = 0) -> list[str]:
        """Return the student's expressions that are most like this one of the answer."""
        wanted, types = self.answer.values.get(text, set()), self.answer.types.get(text, set())

        def likeness(own: str) -> float:
            held = self.code.values.get(own, set())
            share = len(wanted & held) / (len(wanted | held) or 1)
            is_variable = own in self.code.variables
            is_alike = is_variable and (types & self.code.types.get(own, types))
            return share + 0.1 * bool(is_alike) + 0.2 * (own == text) - 0.3 * (not is_variable)

        ranked = sorted({*self.code.variables, *self.code.values}, key=lambda t: (-likeness(t), t))
        return [each for each in ranked[:2] if likeness(each) > least]

    def wordings(self, node: ast.AST, depth: int = 0) -> list[str]:
        """Return the node's text as the student might have written it, likeliest first."""
        answer, text = self.answer, self.answer.of(node)
        inner = [
            each for each in ast.walk(node) if isinstance(each, ast.comprehension | ast.Lambda)
        ]
        parts = (getattr(each, "target", None) or each.args for each in inner)  # type: ignore[union-attr]
        private = {vars(n).get("id") or vars(n).get("arg") for p in parts for n in ast.walk(p)}
        places: dict[str, list[ast.AST]] = {}
        choices: dict[str, list[str]] = {}
        waiting = [node]
        while waiting:
            said = answer.of(each := waiting.pop())
            if isinstance(each, ast.Name) and said in answer.variables and said not in private:
                choices[said] = self._variable(said, depth)
            elif is_own_attribute(said) and said in answer.values:
                choices[said] = self._attributes(said)
            elif isinstance(each, ast.Subscript) and each is not node and self.matches(said, 0.6):
                choices[said] = self.matches(said, 0.6)
            else:
                waiting += ast.iter_child_nodes(each)
                continue
            places.setdefault(said, []).append(each)
        start, end = answer.span(node)
        ranked = sorted(islice(product(*map(enumerate, choices.values())), 64), key=_total)
        found = []
        for chosen in ranked:
            if len({new for _, new in chosen}) == len(chosen):
                pairs = [(n, new) for said, (_, new) in zip(choices, chosen) for n in places[said]]
                whole = answer.put_all(pairs)
                found.append(whole[start : end + len(whole) - len(answer.text)])
        return found[:MOST_WORDINGS] if text else []

    def _attributes(self, text: str) -> list[str]:
        wanted, own = self.answer.values[text], sorted(filter(is_own_attribute, self.code.values))
        return sorted(own, key=lambda each: -len(wanted & self.code.values[each]))[:2]

    def _variable(self, name: str, depth: int) -> list[str]:
        if name in self.answer.parameters:
            at = self.answer.parameters.index(name)
            return self.code.parameters[at : at + 1]
        value = self.first.get(name)
        is_computed = value and not depth and any(type(n) is ast.Name for n in ast.walk(value))
        spelt_out = self.wordings(value, depth + 1)[:1] if value and is_computed else []
        return [*dict.fromkeys([*self.matches(name, 0.5), *spelt_out, *self.matches(name)])][:3]

    def statements(self, node: ast.stmt) -> list[str]:
        """Return a short statement's wordings, as if at the top level."""
        found, indent = self.wordings(node), self.answer.indent(node)
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
            found += self.wordings(node.value)[:1]  # for what it does
        short = [each for each in found if each.count("\n") < MOST_NEW_LINES]
        return [each.replace(f"\n{indent}", "\n") for each in short if not each.startswith("elif")]


def _total(chosen: tuple[tuple[int, str], ...]) -> int:
    return sum(rank for rank, _ in chosen)

"""Saying a piece of the model answer in the student's own variables."""

import ast
import re
from itertools import islice, product

from m269_coach.fixes.edits.definition import Definition, is_own_attribute, unique
from m269_coach.fixes.size import MOST_NEW_LINES

# Each wording is tried in many places, so there are few of them.
MOST_WORDINGS = 4
MOST_COMBINATIONS = 64  # of choices, from which the wordings are taken
MOST_MATCHES, MOST_CHOICES = 2, 3  # for one expression by its values, and for a variable in all
# Likeness is the share of their values that two expressions have in common, adjusted by these.
SAME_TYPE_BONUS, SAME_TEXT_BONUS, NOT_A_VARIABLE_PENALTY = 0.1, 0.2, 0.3
GOOD_LIKENESS = 0.5
ITEM_LIKENESS = 0.6  # above this, `items[i]` is translated as a whole and not name by name
TARGET = re.compile(r"(?!\d)[\w.]+(\[.*])?")  # an expression that can be given a value


class Translator:
    r"""Matches the answer's variables to the student's expressions, by the values that they held.

    Parameters are matched by their positions.

    >>> code = Definition("def f(xs):\n    return 0")
    >>> answer = Definition("def f(items):\n    return len(items) - 1")
    >>> Translator(code, answer).wordings(answer.statements[0])
    ['return len(xs) - 1']
    """

    def __init__(self, code: Definition, answer: Definition) -> None:
        """Prepare to translate from the model `answer` into the names of the student's `code`."""
        self.code, self.answer = code, answer
        self._ranked: dict[str, list[tuple[float, str]]] = {}  # the best matches, by their text
        self._choices: dict[tuple[str, bool], list[str]] = {}  # for each variable
        self.first_values: dict[str, ast.expr] = {}  # of each of the answer's variables
        for node in answer.statements:
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self.first_values.setdefault(node.targets[0].id, node.value)

    def statement_wordings(self, node: ast.stmt) -> list[str]:
        """Return ways to write a statement of the model answer with the student's variable names.

        They are unindented, ready to try as fixes. One that is too long for a fix is left out.
        """
        wordings, indent = self.wordings(node), self.answer.indent(node)
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
            wordings += self.wordings(node.value)[:1]  # the call alone, for its effect
        return [
            wording.replace(f"\n{indent}", "\n")
            for wording in wordings
            if wording.count("\n") < MOST_NEW_LINES and not wording.startswith("elif")
        ]

    def wordings(self, node: ast.AST, *, may_expand: bool = True) -> list[str]:
        """Return a node of the answer as the student might have written it, likeliest first.

        With `may_expand`, one of the answer's variables may be replaced by how it was computed.
        """
        start, end = self.answer.span(node)
        if start == end:
            return []
        uses, choices = self._parts_to_translate(node, may_expand=may_expand)
        wordings = []
        for chosen in _best_combinations(list(choices.values())):
            whole = self.answer.replace_all(
                (use, new) for old, new in zip(choices, chosen) for use in uses[old]
            )
            wordings.append(whole[start : end + len(whole) - len(self.answer.text)])
        return wordings

    def _parts_to_translate(
        self, node: ast.AST, *, may_expand: bool
    ) -> tuple[dict[str, list[ast.AST]], dict[str, list[str]]]:
        """Find what must be renamed in a piece of the model answer, to fit the student's code.

        Return two dictionaries, keyed by the text of each variable, attribute or item: the nodes
        that use it, and what the student might write for it.
        """
        answer, local_names = self.answer, _names_local_to(node)
        uses: dict[str, list[ast.AST]] = {}
        choices: dict[str, list[str]] = {}
        waiting = [node]
        while waiting:
            part = waiting.pop()
            text = answer.text_of(part)
            is_item = isinstance(part, ast.Subscript) and part is not node
            if isinstance(part, ast.Name) and text in answer.variables and text not in local_names:
                if (key := (text, may_expand)) not in self._choices:
                    self._choices[key] = self._choices_for_variable(text, may_expand=may_expand)
                choices[text] = self._choices[key]
            elif is_own_attribute(text) and text in answer.values:
                choices[text] = self._choices_for_attribute(text)
            elif is_item and (matches := self._matches(text, above=ITEM_LIKENESS)):
                choices[text] = matches
            else:
                waiting += ast.iter_child_nodes(part)
                continue
            uses.setdefault(text, []).append(part)
        for text, parts in uses.items():
            if any(isinstance(getattr(part, "ctx", None), ast.Store) for part in parts):
                choices[text] = [*filter(TARGET.fullmatch, choices[text])]
        return uses, choices

    def _choices_for_variable(self, name: str, *, may_expand: bool) -> list[str]:
        """Return what the student might write for one of the answer's variables, best first."""
        if name in self.answer.parameters:
            position = self.answer.parameters.index(name)
            return self.code.parameters[position : position + 1]
        value, expanded = self.first_values.get(name), []
        if may_expand and value and any(isinstance(part, ast.Name) for part in ast.walk(value)):
            expanded = self.wordings(value, may_expand=False)[:1]
        good, poor = self._matches(name, above=GOOD_LIKENESS), self._matches(name, above=0)
        return unique([*good, *expanded, *poor])[:MOST_CHOICES]

    def _choices_for_attribute(self, text: str) -> list[str]:
        """Return the student's attributes that shared most values with one of the answer's."""
        wanted = self.answer.values[text]
        attributes = sorted(filter(is_own_attribute, self.code.values))
        attributes.sort(key=lambda attribute: -len(wanted & self.code.values[attribute]))
        return attributes[:MOST_MATCHES]

    def _matches(self, text: str, *, above: float) -> list[str]:
        """Return the student's expressions that seem to mean what `text` does in the model answer.

        They are scored mainly by the values that both held, and must score `above` the threshold.
        """
        if text not in self._ranked:
            candidates = {*self.code.variables, *self.code.values}
            ranked = sorted((-self._likeness(own, text), own) for own in candidates)
            self._ranked[text] = ranked[:MOST_MATCHES]
        return [own for unlikeness, own in self._ranked[text] if -unlikeness > above]

    def _likeness(self, own: str, model: str) -> float:
        """Return a score for how like the `model` answer's expression the student's `own` is."""
        held, wanted = self.code.values.get(own, set()), self.answer.values.get(model, set())
        wanted_types = self.answer.types.get(model, set())
        is_variable = own in self.code.variables
        likeness = len(wanted & held) / (len(wanted | held) or 1)
        if is_variable and wanted_types & self.code.types.get(own, wanted_types):
            likeness += SAME_TYPE_BONUS
        if own == model:
            likeness += SAME_TEXT_BONUS
        if not is_variable:
            likeness -= NOT_A_VARIABLE_PENALTY
        return likeness


def _names_local_to(node: ast.AST) -> set[str]:
    """Return the variables of a node's own comprehensions and lambdas, which keep their names."""
    binders: list[ast.AST] = []
    for part in ast.walk(node):
        if isinstance(part, ast.comprehension):
            binders += ast.walk(part.target)
        elif isinstance(part, ast.Lambda):
            binders += ast.walk(part.args)
    names = {binder.id for binder in binders if isinstance(binder, ast.Name)}
    return names | {binder.arg for binder in binders if isinstance(binder, ast.arg)}


def _best_combinations(choices: list[list[str]]) -> list[list[str]]:
    """Return a few ways to take a different text from each list, with early choices first.

    Each list has the student's possible names for one variable of the model answer, best first.

    >>> _best_combinations([["a", "b"], ["a", "c"]])
    [['a', 'c'], ['b', 'a'], ['b', 'c']]
    """
    all_ranks = product(*(range(len(options)) for options in choices))
    best = []
    for ranks in sorted(islice(all_ranks, MOST_COMBINATIONS), key=sum):
        chosen = [options[rank] for options, rank in zip(choices, ranks)]
        if len(set(chosen)) == len(chosen):
            best.append(chosen)
    return best[:MOST_WORDINGS]

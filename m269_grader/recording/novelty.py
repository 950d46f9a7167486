"""Telling a new input from a hidden test's, or from a thin disguise of one."""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from m269_grader.inputs.scripts import Input, Template
from m269_grader.inputs.trees import Tree
from m269_grader.recording.recorder import Recording
from m269_grader.recording.shrinking import atoms_in, with_each_atom
from m269_grader.recording.values import TABLE
from m269_util import text_of

TELLING = 8  # characters. A shorter text or item could be anybody's
LONGEST = 30  # items. A longer list is data, of which a few may be shown
PATTERNED = 5  # items, from which an argument is known by their pattern alone
LIKENESS = 0.8  # as difflib has it, from which one text is a copy of another
MOST_COMPARED = 200  # texts or calls. Tests with more are random, and so no secret


class Novelty:
    """Knows the arguments that only the hidden tests have.

    >>> from m269_grader.recording.recorder import Call
    >>> def call(value): return Template("f(m269_slot)", [Input("0", value)])
    >>> novelty = Novelty(Recording([Call("f", "t", call([4, 5, 9]))]), visible=Recording())
    >>> [novelty.is_new(call(each)) for each in ([4, 5, 9], (9, 4, 5), [4, 6, 9], [])]
    [False, False, True, True]
    """

    def __init__(self, whole: Recording, visible: Recording) -> None:
        every, shown = ([each.template for each in x.calls] for x in (whole, visible))
        self.made = {_essence([slot.value for slot in call.slots]) for call in every}
        self.patterns = {*map(_pattern, every[:MOST_COMPARED])} - {*map(_pattern, shown), ""}
        self.parts = _parts_in(every) - _parts_in(shown)
        self.runs = _runs_in(every[:MOST_COMPARED]) - _runs_in(shown)
        self.texts = sorted(_texts_in(every) - _texts_in(shown))[:MOST_COMPARED]
        self.lambdas = {each for form in {call.text for call in shown} for each in _lambdas(form)}

    def is_shown(self, call: Template) -> bool:
        """Tell whether students can see each function that a call passes, if it passes any."""
        return _lambdas(call.text) <= self.lambdas

    def is_new(self, call: Template) -> bool:
        """Tell whether no test has these arguments or much of them, unless they are a boundary."""
        values = [slot.value for slot in call.slots]
        if values and not any(values):
            return True
        if _essence(values) in self.made or not self.parts.isdisjoint(_parts_in([call])):
            return False
        if _pattern(call) in self.patterns or not self.runs.isdisjoint(_runs_in([call])):
            return False
        return not any(get_close_matches(x, self.texts, 1, LIKENESS) for x in _texts_in([call]))

    def disguised(self, call: Template) -> Template:
        """Return a call with other numbers, in the same order, in a table that has hidden rows."""
        if TABLE not in call.text or self.parts.isdisjoint(_parts_in([call])):
            return call
        return call._replace(slots=[_moved(slot) for slot in call.slots])


@lru_cache(maxsize=256)
def _lambdas(code: str) -> frozenset[str]:
    """Return the text of each lambda in a call."""
    return frozenset(ast.unparse(x) for x in ast.walk(ast.parse(code)) if isinstance(x, ast.Lambda))


def _moved(slot: Input) -> Input:
    """Return a table's rows with each number further from 0. Any other argument stays as it is."""

    def change(atom: Any) -> Any:
        """Return an item's new value."""
        if type(atom) is float:
            return round(atom * 1.5, 2)
        return atom + (atom > 0) - (atom < 0) if type(atom) is int else atom

    is_table = isinstance(slot.value, list) and all(type(row) is tuple for row in slot.value)
    return slot._replace(value=with_each_atom(slot.value, change)) if is_table else slot


def _essence(value: Any) -> str:
    """Return a text that is the same for values which differ only in their kinds of bracket."""
    return re.sub(r"[][(){}, ]+", " ", re.sub(r"\.0\b", "", text_of(value))).strip()


def _pattern(call: Template) -> str:
    """Return a text that is the same for long calls whose words are swapped, or numbers shifted."""
    largest = max((atoms_in(slot.value) for slot in call.slots), key=len, default=[])
    atoms = [each for each in largest if each is not None]
    first = next((each for each in atoms if type(each) is int), 0)
    marks = [x - first if type(x) is int else f"#{atoms.index(x)}" for x in atoms[:LONGEST]]
    return str(marks) if len(atoms) >= PATTERNED else ""


def _parts_in(calls: list[Template]) -> set[str]:
    """Return a text for each telling argument of some calls, and each telling item of one."""
    parts = {part for call in calls for slot in call.slots for part in _parts_of(slot.value)}
    slots = [slot for call in calls if TABLE not in call.text for slot in call.slots]
    texts = (x for slot in slots for x in atoms_in(slot.value) if isinstance(x, str))
    return parts | {text for text in texts if len(text) > 3}


def _parts_of(value: Any) -> Iterator[str]:
    """Yield a collection or a text, its items in any order if it has a few, and its rows."""
    if (isinstance(value, str) and len(value) > 2) or (isinstance(value, Tree) and len(value) > 1):
        yield _essence(value)
    elif isinstance(value, list) and len(value) == 1:
        yield from _parts_of(value[0])
    elif isinstance(value, list | tuple | dict) and len(value) > 1:
        yield _essence(value)
        if len(value) > 2 and not isinstance(value, dict):
            yield " ".join(sorted(map(_essence, value)))
        for row in (each for each in value if isinstance(each, list | tuple)):
            numbers = [each for each in row if type(each) in (int, float)]
            if len(text_of(row)) >= TELLING:  # a row's words may have been changed already
                yield _essence(numbers if len({*numbers}) > 2 else row)


def _runs_in(calls: list[Template]) -> set[str]:
    """Return a text for each three neighbouring items in a list that some calls pass."""
    values = [slot.value for call in calls if TABLE not in call.text for slot in call.slots]
    values = [[*each] if isinstance(each, Tree) else each for each in values]
    lists = [each for each in values if isinstance(each, list | tuple) and len(each) <= LONGEST]
    runs = {_essence(each[at : at + 3]) for each in lists for at in range(len(each) - 2)}
    return {run for run in runs if len(run) > len("1 2 3")}


def _texts_in(calls: list[Template]) -> set[str]:
    """Return the long strings among some calls' arguments, but for those in tables."""
    slots = [slot for call in calls if TABLE not in call.text for slot in call.slots]
    atoms = [atom for slot in slots for atom in atoms_in(slot.value)]
    return {atom for atom in atoms if isinstance(atom, str) and len(atom) >= TELLING}

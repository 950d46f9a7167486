"""New inputs for a class: short scripts of the calls that one test cell makes, with small values.

A script makes an object, and changes it with a few *moves*. It ends in one whose result the tests
pin down, or in one that must raise an error.
"""

import re
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from m269_coach.recorded import Alike
from m269_grader.inputs.scripts import Template
from m269_grader.recording import facts
from m269_grader.recording.model import MOST_WORK, NEW_STEPS, Model, Signs
from m269_grader.recording.moves import Move, moves_in
from m269_grader.recording.recorder import OBJECT, Call, Recording
from m269_grader.recording.secrets import Secrets
from m269_grader.recording.subject import Example
from m269_grader.recording.varying import features
from m269_util import Case, Raises, is_plain, plain, text_of, value_of

MOST_WALKS = 220  # for each test cell
MOST_READERS = 3  # moves that look at an object after each change
LONGEST_RESULT = 100  # characters
VARIABLES = "abcd"

Found = Iterator[tuple[Case, Signs]]


def scripts_for(
    check: str, test: str, model: Model, whole: Recording, visible: Recording, secrets: Secrets
) -> list[tuple[Example, Signs]]:
    """Return new inputs like one test cell's, each with what sets it apart from the others."""
    hidden = _inputs_in(whole, model.name) - _inputs_in(visible, model.name)
    moves = [each for each in moves_in(check, test, model, whole, hidden, secrets) if each.choices]
    starts = [each for each in moves if not (each.objects or each.first.error)]
    others = [each for each in moves if each not in starts]
    readers = [each for each in others if each.leniency and not each.first.error]
    random, most_work, found = Random(0), model.bench.work + MOST_WORK // 2, {}
    for number in range(MOST_WALKS if starts and others else 0):
        walk = Walk(model, starts, random)
        plan = [random.choice(starts), *random.choices(others, k=number % 4)]
        plan += [others[number % len(others)], *random.choices(others, k=number % 3 // 2)]
        for case, signs in walk.through(plan, readers):
            is_secret = _history(case.code) in hidden or secrets.are_in(
                text_of(case.expected.value)
            )
            if not (case.code in found or is_secret) and (path := model.path(case)):
                found[case.code] = Example(case, check), {*signs, path.lines}
        if model.bench.work > most_work:
            break
    return [*found.values()]


class Walk:
    """A script that is being made up, with the model answer's objects as they are so far."""

    def __init__(self, model: Model, starts: list[Move], random: Random) -> None:
        self.model, self.starts, self.random = model, starts, random
        self.names = model.bench.case_names()
        self.lines: list[str] = []
        self.objects: list[str] = []  # the names of those that it has made
        self.last_change: object = None  # what sets apart the latest move that changed anything
        self.is_spoilt = False  # by a call that changed something, and is no part of the script

    def through(self, plan: list[Move], readers: list[Move]) -> Found:
        """Make each move that is allowed, look at the objects after any change, and yield cases.

        Any of the `readers` that turns out to change an object is taken out of that list.
        """
        for move in plan:
            before = len(self.lines)
            yield from self._make(move)
            count = min(len(readers), MOST_READERS) if len(self.lines) > before else 0
            for reader in self.random.sample(readers, count):
                before = len(self.lines)
                yield from self._make(reader)
                if len(self.lines) > before:  # as `pop` would, it has undone what is to be seen
                    readers.remove(reader)

    def _make(self, move: Move) -> Found:
        """Make a move if it is allowed now, after making any other object that it needs."""
        for _ in range(move.objects - len(self.objects) if self.objects else 0):
            if self.random.random() < 0.4 and not self.is_spoilt:
                self._make_a_twin()
            else:
                yield from self._make(self.random.choice(self.starts))
        makes_one = move.first.gives == "object" and not move.first.error
        is_full = makes_one and len(self.objects) == len(VARIABLES)
        if self.is_spoilt or is_full or len(self.objects) < move.objects:
            return
        chosen = self.random.sample(self.objects, move.objects)
        if drawn := move.draw(self.names[chosen[0]] if chosen else None, self.random):
            code = drawn[0].code
            for name in chosen:
                code = code.replace(OBJECT, name, 1)
            if move.first.gives == "iterator" and not code.startswith("list("):
                code = f"list({code})"
            yield from self._run(
                move, code, VARIABLES[len(self.objects)] if makes_one else "", *drawn
            )

    def _make_a_twin(self) -> None:
        """Make a second object in just the way that the first was made, so the two are alike."""
        if len(self.objects) == 1:
            lines = [
                re.sub(rf"(?<![\w'\"]){VARIABLES[0]}(?![\w'\"])", VARIABLES[1], x)
                for x in self.lines
            ]
            seen, _ = self.model.bench.attempt(
                partial(value_of, "\n".join(lines), self.names), NEW_STEPS
            )
            self.is_spoilt = not seen.has_returned or VARIABLES[1] not in self.names
            self.lines += lines
            self.objects += [] if self.is_spoilt else VARIABLES[1]

    def _run(self, move: Move, code: str, made: str, call: Template, true: frozenset[str]) -> Found:
        """Run a move's code, and add that to the script if it changes anything."""
        code, before = self.model.complete(f"{made} = {code}" if made else code), self._state()
        seen, steps = self.model.bench.attempt(partial(value_of, code, self.names), NEW_STEPS)
        has_changed, error = bool(made) or self._state() != before, move.first.error
        is_as_usual = steps <= NEW_STEPS and seen.has_returned != bool(error)
        sign = call.text, error, true
        if is_as_usual and (case := self._case(move, code, plain(seen.value))):
            choice = repr([slot.value for slot in call.slots if not isinstance(slot.value, int)])
            reading = self.last_change, call.text, choice
            yield case, {sign, reading, *features(case.expected.value, call.text)}
        self.is_spoilt = has_changed and not (is_as_usual and not error)
        if has_changed:
            self.lines.append(code)
            self.objects += made
            sizes = [len(x.value) for x in call.slots if isinstance(x.value, list | tuple | dict)]
            self.last_change = *sign, *(min(size, 3) for size in sizes)

    def _state(self) -> str:
        """Return a text that changes whenever any of its objects does."""
        return facts.state_of([self.names[name] for name in self.objects])

    def _case(self, move: Move, code: str, result: Any) -> Case | None:
        """Return the case of the script so far and then this move, if that can be judged."""
        script = "\n".join([*self.lines, code])
        if move.first.error:
            return Case(script, Raises(move.first.error))
        is_data = move.first.gives != "object" and is_plain(result)
        if move.leniency and is_data and len(text_of(result)) <= LONGEST_RESULT:
            return Case(script, Alike(result, leniency=move.leniency))
        return None


def _history(script: str) -> str:
    """Return the calls of a script without the names of its objects."""
    return re.sub(rf"\b[{VARIABLES}] = |\b([{VARIABLES}]|{OBJECT})\b", "", script)


def _inputs_in(recording: Recording, subject: str) -> set[str]:
    """Return the collections that tests pass to a class, and the first calls on each object."""
    calls = [each for each in recording.calls if each.subject == subject]
    values = [slot.value for call in calls for slot in call.template.slots]
    inputs = {repr(value) for value in values if isinstance(value, list | tuple | dict) and value}
    histories: dict[int, list[Call]] = {}
    for call in (each for each in calls if each.owner):
        history = histories.setdefault(call.owner, [])
        history.append(call)
        if len(history) < 8 and any(slot.value for x in history for slot in x.template.slots):
            inputs.add(_history("\n".join(each.template.code for each in history)))
    return inputs

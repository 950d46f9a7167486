"""Saying how a case failed, for the student."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from m269_grader.checks.observation import Observation, steady
from m269_grader.checks.result import Failure
from m269_grader.checks.spec import HiddenCase
from m269_util import Ending, contrast, near_miss

WIDTH = 400  # of a value on the feedback page
Agrees = Callable[[Any, Any], bool]
Game = dict[str, Any]


def as_judged(seen: Observation, keys: Sequence[str]) -> Any:
    """Return what is compared: the value or, if there were keys to type, the transcript."""
    turns, returned = list(zip(keys, seen.texts[1:])), seen.ending is Ending.RETURNED
    game = {"opening": seen.texts[0], "turns": turns, "returned": returned, "result": seen.value}
    return game if keys else seen.value


def describe(case: HiddenCase, seen: Observation, agrees: Agrees) -> Failure:
    """Describe a case that failed."""
    what, note, expected = seen.fault(case.keys), "", case.right[0]
    if what:
        ask = "Is there a loop that never ends? " * (seen.ending is Ending.OUT_OF_TIME)
        note = f"{what[:1].upper()}{what[1:300]}. {ask}{seen.where[:600]}".strip()
    if case.keys:
        return _dialogue(case, as_judged(seen, case.keys), note, agrees)
    got = ""
    if seen.ending is Ending.RETURNED:
        got = seen.shown or steady(seen.value)
        with suppress(Exception):  # items that can't be compared get no hint
            note = near_miss(seen.value, expected, seen.texts[0], seen.kind[:100])
    return Failure(case.code, [], *contrast(steady(expected), got, WIDTH), note)


def _dialogue(case: HiddenCase, game: Game, note: str, agrees: Agrees) -> Failure:
    def first(game: Game, keys: int) -> Game:
        return game | {"turns": game["turns"][:keys], "returned": False, "result": None}

    expected, count = case.right[0], len(case.keys)
    differ = (n for n in range(1, count) if not agrees(first(game, n), first(expected, n)))
    parted = next(differ, count)
    if parted < min(count, len(game["turns"]) + game["returned"]):
        note = ""  # that came later, and isn't what is wrong here
    wanted, got = _transcript(expected, parted), _transcript(game, parted)
    return Failure(case.code, case.keys, wanted, got, note, parted)


def _transcript(game: Game, keys: int) -> str:
    """Return what the screen shows around the last of the first `keys` keys."""
    texts = [game["opening"], *(text for _, text in game["turns"])]
    start = max(0, min(keys, len(texts) - 1) - 2)
    lead: str = texts[start].rpartition("\n")[2] if start else texts[0]
    turns = [f"{key}⏎\n{contrast(text, '', 600)[0]}" for key, text in game["turns"][start:keys]]
    if game["returned"] and keys >= len(game["turns"]):
        result = "" if game["result"] is None else f" {steady(game['result'])[:WIDTH]}"
        turns.append(f"(the function returns{result})")
    return ("...\n" if start else "") + lead[-600:] + "".join(turns)

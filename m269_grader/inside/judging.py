"""Running one hidden case, and saying how it failed."""

import math
import re
from dataclasses import dataclass
from typing import Any

from m269_grader.inside.hidden import HiddenCase, HiddenRequirement, define
from m269_grader.inside.limits import console
from m269_grader.result import Failure
from m269_util import _TOO_LONG, _attempt, _cut, _explain, _near_miss, _same

WIDTH = 400  # of a value on the feedback page


@dataclass
class Seen:
    """What a case gave: a value or transcript, and any error on the way."""

    value: Any
    error: BaseException | None

    @property
    def stopped(self) -> bool:
        """Whether it used up time or memory, so that more cases would too."""
        return isinstance(self.error, MemoryError) or getattr(self.error, "args", ()) == (
            _TOO_LONG,
        )


def observe(case: HiddenCase, names: dict[str, Any]) -> Seen:
    """Run `case` with its own copy of `names`."""
    before, last = case.steps
    names = dict(names)
    console.reset(case.keys)
    value, error = _attempt(lambda: exec(before, names) or eval(last, names))  # type: ignore[func-returns-value]
    if case.keys:
        opening, *texts = console.seen()
        value = {
            "opening": opening,
            "turns": list(zip(case.keys, texts)),
            "returned": error is None,
            "result": value,
        }
    return Seen(value, error)


class Judge:
    """Judges the cases of one requirement."""

    def __init__(self, requirement: HiddenRequirement) -> None:
        by_default = _ending if requirement.cases[0].keys and not requirement.agree else lambda x: x
        self.read = define(requirement.read)["judge"] if requirement.read else by_default
        self.agree = define(requirement.agree)["judge"] if requirement.agree else _close

    def passes(self, case: HiddenCase, seen: Seen) -> bool:
        """Tell whether `seen` is right. A value that can't be read isn't."""
        if seen.error and (seen.stopped or not case.keys):
            return False
        return any(self._agrees(seen.value, right) for right in case.right)

    def _agrees(self, actual: Any, expected: Any) -> bool:
        return bool(_attempt(lambda: bool(self.agree(self.read(actual), self.read(expected))))[0])

    def gist(self, case: HiddenCase, seen: Seen) -> str:
        """Describe a failure so that two ways of writing one mistake agree."""
        if seen.error and not case.keys:
            return "error"
        return shown(_attempt(lambda: _canonical(self.read(seen.value)))[0], 10_000)

    def failure(self, case: HiddenCase, seen: Seen, module: str | None) -> Failure:
        """Describe a failure for the student, whose code is in `module`."""
        expected, note = case.right[0], ""
        if error := seen.error:
            what, where = _attempt(lambda: _explain(error, module))[0] or (_TOO_LONG, "")
            ask = "Is there a loop that never ends? " if what == _TOO_LONG else ""
            note = f"{what[:1].upper()}{what[1:]}. {ask}{where}".strip()
        if case.keys:
            return self._dialogue(case, seen, note)
        want, got = repr(expected), "" if error else shown(seen.value, 100_000)
        if not error:
            note = _attempt(lambda: _near_miss(seen.value, expected, console.texts[0]))[0] or ""
        return Failure(case.code, [], _cut(want, got, WIDTH), _cut(got, want, WIDTH), note)

    def _dialogue(self, case: HiddenCase, seen: Seen, note: str) -> Failure:
        def first(game: dict[str, Any], keys: int) -> dict[str, Any]:
            ended = game["returned"] and keys == len(case.keys)
            result = game["result"] if ended else None
            return game | {"turns": game["turns"][:keys], "returned": ended, "result": result}

        expected, count = case.right[0], len(case.keys)
        parted = next(
            (
                n
                for n in range(1, count)
                if not self._agrees(first(seen.value, n), first(expected, n))
            ),
            count,
        )
        read = len(seen.value["turns"])
        if read < parted:
            note = note or f"It returned after {read} of the {count} inputs."
        elif parted < count and read > parted:
            note = ""  # that error came later, and isn't what is wrong here
        return Failure(
            case.code,
            case.keys,
            _transcript(expected, parted),
            _transcript(seen.value, parted),
            note,
            parted,
        )


def _transcript(game: dict[str, Any], keys: int) -> str:
    """Return what the screen shows around the last of the first `keys` keys."""
    texts = [game["opening"], *(text for _, text in game["turns"])]
    start = max(0, min(keys, len(texts) - 1) - 2)
    lead: str = texts[start].rpartition("\n")[2] if start else texts[0]
    turns = [f"{key}⏎\n{_cut(text, '', 600)}" for key, text in game["turns"][start:keys]]
    if game["returned"] and keys >= len(game["turns"]):
        result = "" if game["result"] is None else f" {shown(game['result'], WIDTH)}"
        turns.append(f"(the function returns{result})")
    return ("...\n" if start else "") + lead[-600:] + "".join(turns)


def _ending(game: dict[str, Any]) -> tuple[int, bool, Any]:
    """Read a transcript without its wording: the keys read, and what was returned."""
    return len(game["turns"]), game["returned"], _canonical(game["result"])


def _close(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        return math.isclose(actual, expected, abs_tol=1e-9)
    return _same(actual, expected)


def _canonical(value: Any) -> Any:
    """Drop what == ignores, such as a dictionary's order, and rounding errors."""
    if isinstance(value, dict):
        return sorted((repr(key), _canonical(item)) for key, item in value.items())
    if isinstance(value, tuple):
        return tuple(value)
    return round(value, 6) + 0 if isinstance(value, float) else value


def shown(value: Any, most: int) -> str:
    """Return the start of a value's repr, without addresses, which vary."""
    text = _attempt(lambda: repr(value)[:most])[0] or "(a value that can't be shown)"
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)

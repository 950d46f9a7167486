"""The kinds of expected result that only an author's cases have, and loading such cases.

`m269_util` has `Case` itself, and the kinds that a table's row can hold.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar

from m269_coach import storing
from m269_coach.complexity.growth import Grows, GrowthPlan
from m269_coach.recorded import Leniency
from m269_util import (
    Case,
    Equals,
    Expected,
    Function,
    Mismatch,
    Observation,
    Raises,
    cut,
    is_plain,
    text_of,
)

Game = dict[str, Any]  # the transcript of a dialogue, as `game_of` gives it


@dataclass(frozen=True)
class StoredFunction:
    """An author's judge, kept as Python that binds the name `judge`.

    >>> StoredFunction("judge = sorted")("ba")
    ['a', 'b']
    """

    source: str

    def __call__(self, *arguments: Any) -> Any:
        """Call the judge."""
        return _judge_in(self.source)(*arguments)

    def check(self) -> None:
        """Run the source, so that any error in it is raised now."""
        _judge_in(self.source)


@cache
def _judge_in(source: str) -> Function:
    """Run an author's Python, and return the `judge` that it binds.

    That is a function which the exercise's author wrote to check results, and which is stored as
    text.
    """
    names: dict[str, Any] = {"__name__": "m269_judge"}
    exec(source, names)
    judge: Function = names["judge"]
    return judge


def game_of(seen: Observation, keys: Sequence[str]) -> Game:
    """Return the transcript of an interactive program, to compare with the model answer's.

    `keys` are the lines that were typed. Each turn pairs one with what was printed next.
    """
    turns = list(zip(keys, seen.texts[1:]))
    return {
        "opening": seen.texts[0],
        "turns": turns,
        "returned": seen.has_returned,
        "result": seen.value,
    }


@dataclass(frozen=True)
class Transcript(Equals):
    """The code must play the same game as the model answer, whose transcript is `value`.

    With no `read` or `compare`, no wording counts: only how many keys it read, and its result.
    """

    judges_errors: ClassVar[bool] = True

    def result(self, seen: Observation, case: Case) -> Game:
        """Return the transcript."""
        return game_of(seen, case.keys)

    def part_of(self, result: Game) -> Any:
        """Return the part of a transcript that matters."""
        if self.read or self.compare:
            return super().part_of(result)
        return len(result["turns"]), result["returned"], result["result"]

    def mismatch(self, seen: Observation, case: Case) -> Mismatch:
        """Show both screens, as they are at the first key after which they differ."""
        game, count = game_of(seen, case.keys), len(case.keys)
        typed = next((n for n in range(1, count) if not self._start_alike(game, n)), count)
        has_ended_later = typed < min(count, len(game["turns"]) + game["returned"])
        return Mismatch(
            actual="",
            expected="",
            problem="" if has_ended_later else seen.fault(case.keys),
            screen=_screen(game, typed),
            expected_screen=_screen(self.value, typed),
            keys_typed=typed,
        )

    def _start_alike(self, game: Game, keys: int) -> bool:
        """Tell whether the student's game matches the model answer's for its first `keys` inputs.

        This finds the input at which an interactive program first goes wrong.
        """
        actual, right = (
            whole | {"turns": whole["turns"][:keys], "returned": False, "result": None}
            for whole in (game, self.value)
        )
        with suppress(Exception):  # the author's judge can't read it
            return self.matches(self.part_of(actual), self.part_of(right))
        return False


def _screen(game: Game, keys: int) -> str:
    """Return an excerpt of an interactive program's transcript, for a failure message.

    It shows the screen as it was after `keys` lines had been typed, with up to two turns.
    """
    texts = [game["opening"], *(text for _, text in game["turns"])]
    start = max(0, min(keys, len(texts) - 1) - 2)
    prompt: str = texts[start].rpartition("\n")[2] if start else texts[0]
    turns = [f"{key}⏎\n{cut(text, 600)}" for key, text in game["turns"][start:keys]]
    if game["returned"] and keys >= len(game["turns"]):
        result = "" if game["result"] is None else f" {text_of(game['result'])[:400]}"
        turns.append(f"(the function returns{result})")
    return ("...\n" if start else "") + prompt[-600:] + "".join(turns)


def load_trusted(text: str, *classes: type) -> Any:
    """Load cases that an author made, with their judges, and any objects of these classes too."""
    usual = [Case, StoredFunction, GrowthPlan, Leniency, *storing.kinds_of_expected()]
    return storing.loads(text, [*usual, *classes])


def load_untrusted(text: str) -> Any:
    """Load cases that a student made. They can hold only data, so no code of theirs runs here."""
    kinds = [kind for kind in storing.kinds_of_expected() if kind.__module__ == Case.__module__]
    return storing.loads(text, [Case, *kinds])


def is_only_data(case: Case) -> bool:
    """Tell whether a test table's row holds only data, and no function or other such object.

    Only such a case can be tried away from the notebook that it was written in.
    """
    if isinstance(case.expected, Raises):
        return is_plain(case.inputs)
    held = [getattr(case.expected, field.name) for field in fields(case.expected)]  # type: ignore[arg-type]
    return is_plain([case.inputs, *held])


def at_small_sizes(cases: Iterable[Case], sizes: int = 3) -> list[Case]:
    """Return the cases, with each growth case as ordinary cases for its smallest sizes.

    A growth case measures speed on ever larger inputs. This is for callers that only need to know
    whether the results are right.
    """
    return [
        ordinary
        for case in cases
        for ordinary in (case.expected.by_size[:sizes] if is_growth(case) else [case])  # type: ignore[attr-defined]
    ]


def is_growth(case: Case) -> bool:
    """Tell whether a case is tried at several sizes, with its steps counted."""
    return isinstance(case.expected, Grows)


def errors_wanted(case: Case) -> list[str]:
    """Return the names of the errors of which a case must raise one, if it must."""
    return case.expected.names if isinstance(case.expected, Raises) else []


def is_judged_alike(first: Expected, second: Expected) -> bool:
    """Tell whether two cases pick out the same part of a result, and compare it in the same way.

    If they don't, passing one says nothing about the fault that fails the other. So that pass is
    left out when we look for what sets the failing inputs apart.
    """
    return all(getattr(first, x, None) == getattr(second, x, None) for x in ("read", "compare"))

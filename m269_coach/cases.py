"""A case: Python whose last line is judged, and perhaps some keys to type."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from m269_coach.complexity.growth import Series
from m269_util import Ending, InPlace, Outcome, Raises, Script, complaint

Game = dict[str, Any]


class Case(NamedTuple):
    """A case, and how it is judged. Each judge is Python that binds `judge`, or is empty.

    With a `series`, it has a list of right values and a list of inputs: an item for each size.
    """

    code: str
    keys: Sequence[str]
    right: Sequence[Any]  # every value that counts as right
    read: str = ""
    agree: str = ""
    validator: str = ""
    inputs: Sequence[Any] = ()  # what the validator gets after the result
    raises: Sequence[str] = ()  # the kinds of error of which it must raise one
    series: Series | None = None

    def at(self, number: int) -> "Case":
        """Return the ordinary case for one of its sizes."""
        assert self.series
        lines = [f"n = {self.series.sizes[number]}", self.series.setup.strip(), self.code]
        inputs = self.inputs[number] if self.inputs else ()
        code, right = "\n".join(filter(None, lines)), [self.right[0][number]]
        return self._replace(code=code, right=right, inputs=inputs, series=None)

    def complaint(self, value: Any) -> str:
        """Return what its validator finds wrong with a value."""
        validator = defined(self.validator)
        return complaint(validator, value, self.inputs)[:600] if validator else ""

    def stored(self) -> tuple[Any, ...]:
        """Return it as a literal."""
        return *self[:-1], self.series and tuple(self.series)

    @classmethod
    def restored(cls, stored: Sequence[Any]) -> "Case":
        """Undo `stored`."""
        return cls(*stored[:-1])._replace(series=stored[-1] and Series(*stored[-1]))


def ordinary(cases: Sequence[Case], sizes: int = 3) -> list[Case]:
    """Return the cases, with each series as a few of its smallest sizes."""
    return [one for c in cases for one in (map(c.at, range(sizes)) if c.series else [c])]


def taken_apart(row: Sequence[Any]) -> tuple[str, list[Any], Any, list[str]]:
    """Return a table row's script or else its inputs, and its result or else its errors."""
    _, *inputs, expected = row
    script = inputs.pop().code if inputs and isinstance(inputs[0], Script) else ""
    wanted = expected.value if isinstance(expected, InPlace) else expected
    if isinstance(wanted, Raises):
        return script, inputs, None, wanted.names
    return script, inputs, wanted, []


def as_judged(seen: Outcome, keys: Sequence[str]) -> Any:
    """Return what is compared: the value or, if there were keys to type, the transcript."""
    if not keys:
        return seen.value
    turns, returned = list(zip(keys, seen.texts[1:])), seen.ending is Ending.RETURNED
    return {"opening": seen.texts[0], "turns": turns, "returned": returned, "result": seen.value}


@cache
def defined(source: str) -> Callable[..., Any] | None:
    """Return the `judge` that an author's Python binds."""
    names: dict[str, Any] = {"__name__": "m269_judge"}
    exec(source, names)
    return names.get("judge")


def reader(read: str, agree: str, keys: Sequence[str]) -> Callable[[Any], Any] | None:
    """Return what picks out the part of a value that matters, unless all of it does."""
    return defined(read) or (without_wording if keys and not agree else None)


def without_wording(game: Game) -> tuple[int, bool, Any]:
    """Read a transcript as the number of keys read, and what was returned."""
    return len(game["turns"]), game["returned"], game["result"]

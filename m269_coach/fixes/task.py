"""What the search is asked, and what it answers."""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from m269_coach.fixes.bench import Start
from m269_util import Case, Names

MOST_EDITS = 3
MOST_FOUND = 3  # changes that are offered, in case the best isn't confirmed


class Task(NamedTuple):
    """What to fix, and within what limits.

    Attributes:
        function: Its name.
        setup: Python that defines the other names in the cases.
        cases: The listed ones, in groups that test different things, smallest first.
        starts: Each definition that may be edited.
        answer: A right definition, to borrow pieces from.
        new_cases: Those that nobody listed. A fix that passes them too is preferred.
        most_edits: In one fix.
        effort: The share of the usual work that it may take.
        seconds: A limit on its time, where the result needn't be the same each time.
        fill: Gives the code any other names that it needs.
        uses: The other definitions that the cases name.
        forbid: The names that no edit may bring in.
        admits: Tells whether an edited text may be tried at all.
    """

    function: str
    setup: str
    cases: Sequence[Sequence[Case]]
    starts: Sequence[Start]
    answer: Start | None = None
    new_cases: Sequence[Case] = ()
    most_edits: int = MOST_EDITS
    effort: float = 1
    seconds: float = inf
    fill: Callable[[Names], None] | None = None
    uses: Sequence[str] = ()
    forbid: Sequence[str] = ()
    admits: Callable[[str], bool] = bool


class Found(NamedTuple):
    """A change to one of the task's `starts`, as its text after each edit.

    If it `is_whole`, it passes every case. If not, it is a first step: it puts some case right and
    breaks none. With no `texts`, that start is the best of them as it stands.
    """

    start: int
    texts: list[str]
    is_whole: bool = True

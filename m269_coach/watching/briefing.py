"""What a plain assignment's handout knows of one notebook. Students can read all of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from m269_coach.cases import load_trusted
from m269_coach.practice import Practice
from m269_util import Case

FOLDER = Path(__file__).with_name("briefings")  # `m269 handout` writes it, a file for each notebook


class Coached(NamedTuple):
    """A function or class, as one test cell tests it.

    Attributes:
        name: Its name.
        header: Such as `f(a, b=1)`.
        uses: The notebook's other names that its cases need.
        visible: The calls whose results that cell states.
        new: New inputs, with the model answer's results.
    """

    name: str
    header: str
    uses: Sequence[str]
    visible: Sequence[Case]
    new: Sequence[Case]


class WatchedCell(NamedTuple):
    """A test cell as students see it.

    Attributes:
        text: Its code. If that doesn't tell it from others, nothing.
        subjects: The functions, classes and variables that it tests.
        coached: Those of them that have cases.
        sides: Which side of each assertion is the student's, by its line.
    """

    text: str
    subjects: Sequence[str]
    coached: Sequence[Coached]
    sides: Mapping[int, int]


class Briefing(NamedTuple):
    """A notebook's test cells, the functions that it supplies, and whether to search for fixes."""

    cells: Sequence[WatchedCell]
    given: Sequence[str]
    searches: bool

    def others(self, coached: Coached) -> list[Practice]:
        """Return the visible cases of each other function or class that is tested."""
        others: dict[str, Coached] = {}
        for each in (x for cell in self.cells for x in cell.coached if x.name != coached.name):
            earlier = others.get(each.name, each._replace(visible=[]))
            others[each.name] = each._replace(visible=[*earlier.visible, *each.visible])
        return [self.practice(each, each.visible) for each in others.values()]

    def practice(
        self, coached: Coached, cases: Sequence[Case], uses: Sequence[str] = ()
    ) -> Practice:
        """Return some cases of a function or class, in the form that is run."""
        return Practice(
            coached.name,
            rows={},
            header=coached.header,
            cases=[("", case) for case in cases],
            searches=self.searches,
            given=self.given,
            uses=sorted({*coached.uses, *uses} - {coached.name}),
            new_cases=coached.new,
        )


def load(stem: str) -> Briefing:
    """Return the briefing for the notebook of that name."""
    text = (FOLDER / f"{stem}.json").read_text("utf-8")
    briefing: Briefing = load_trusted(text, Briefing, WatchedCell, Coached)
    return briefing


def essence(code: str) -> str:
    """Return a cell's code without the spacing that editors change."""
    return "\n".join(line.rstrip() for line in code.strip().splitlines())

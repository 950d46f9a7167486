"""Which row of a marks file is whose. Where that isn't certain, the row is left blank."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from m269_grader.intake.receipt import Sender
from m269_grader.lms.spellings import normal_id

T = TypeVar("T")
ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")  # a long id, as a spreadsheet shows it


class Line(NamedTuple):
    """A student's row in a marks file. `out_of` is None where the file gives no maximum.

    >>> Line(row=1, id="12", name="Simulated One", out_of=100).label
    'Simulated One (12)'
    """

    row: int
    id: str
    name: str
    out_of: float | None

    @property
    def label(self) -> str:
        """The row's name and id, for a list."""
        return f"{self.name} ({self.id})".strip()


class Doubt(NamedTuple):
    """Why it isn't known whose work a row should get."""

    why: str


Senders = Mapping[str, Sender]  # by their ids in the course
Pairs = dict[int, str | Doubt]  # by row, whose work it gets. A row with none is left out


def grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    """Return the items in lists, under the text that `key` gives for each."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def could_be(students: Iterable[str]) -> Doubt:
    """Return the doubt about a row that might have the work of any of these students."""
    return Doubt(f"it could be the work of {' or '.join(sorted(students))}")


def paired_students(lines: Iterable[Line], pairs: Pairs) -> dict[Line, str]:
    """Return the student whose work each line gets, for the lines where that is certain."""
    return {line: student for line in lines if isinstance(student := pairs.get(line.row), str)}


def pair_by_id(lines: Iterable[Line], senders: Senders) -> Pairs:
    """Match each row of a marks file to the student whose submission has the same id.

    A spreadsheet may have changed an id, as from 007 to 7. A row that could then be more than one
    student's gets a `Doubt`.

    >>> pair_by_id([Line(1, "7", "", None)], {"007": Sender("007")})
    {1: '007'}
    >>> pair_by_id([Line(1, "7", "", None)], {"007": Sender("007"), "7": Sender("7")})
    {1: Doubt(why='it could be the work of 007 or 7')}
    """
    students_by_id = grouped(senders, lambda student: normal_id(senders[student].id))
    pairs: Pairs = {}
    for key, alike in grouped(lines, lambda line: normal_id(line.id)).items():
        students, spellings = students_by_id.get(key, []), grouped(alike, lambda line: line.id)
        exact = {senders[student].id: student for student in students}
        for line in alike:
            may_have_lost_zeros = len(spellings) == 1 and line.id == key and key.isdigit()
            if not students:
                if ROUNDED.fullmatch(line.id):
                    pairs[line.row] = Doubt("a spreadsheet has rounded its id")
            elif len({other.name for other in spellings[line.id]}) > 1:
                pairs[line.row] = Doubt("a row with another name has the same id")
            elif len(students) == len(spellings) == 1:
                pairs[line.row] = students[0]
            elif line.id in exact and not may_have_lost_zeros:
                pairs[line.row] = exact[line.id]
            elif line.id in exact or exact.keys() - spellings.keys():
                pairs[line.row] = could_be(students)
    return pairs

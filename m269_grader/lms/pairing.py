"""Which row of a marks file is whose. Where that isn't certain, the row is left blank."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from m269_grader.intake.receipt import Sender
from m269_grader.lms.columns import loosely, plain

T = TypeVar("T")
GARBLED = re.compile(  # what other code pages and UTF-8 look like as Windows-1252
    "[?\ufffd\x80-\x9f¡-³µ¶¸-¿ƒˆ˜†-›€™]|[À-ÿ]{3}|[Â-ô][\xa0´·Œ-ž–-„]"
)
ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")  # a long id, as a spreadsheet shows it


class Line(NamedTuple):
    """A student's row. `out_of` is None where the file gives no maximum."""

    row: int
    id: str
    name: str
    out_of: float | None


class Doubt(NamedTuple):
    """Why a row's work isn't known."""

    why: str


Senders = Mapping[str, Sender]  # by their ids in the course
Pairs = dict[int, str | Doubt]  # by row, whose work it gets. A row with none is left out


def grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    """Return the items under their keys."""
    found = defaultdict(list)
    for each in items:
        found[key(each)].append(each)
    return dict(found)


def could_be(students: Iterable[str]) -> Doubt:
    """Name the work that a row might have."""
    return Doubt(f"it could be the work of {' or '.join(sorted(students))}")


def folded(name: str) -> str:
    """Return a name's letters and digits, without accents or case."""
    return plain(unicodedata.normalize("NFKD", name))


def words(name: str) -> set[str]:
    """Return a name's words, folded."""
    return {folded(word) for word in re.split(r"[\s,_-]+", name)} - {""}


def is_legible(name: str) -> bool:
    """Tell whether there is a name, and no wrong encoding has spoilt it."""
    return bool(name) and not GARBLED.search(name)


def by_id(lines: Iterable[Line], senders: Senders) -> Pairs:
    """Pair equal ids, allowing for what spreadsheets do to them where that leaves one reading."""
    alike = grouped(senders, lambda student: loosely(senders[student].id))
    pairs: Pairs = {}
    for key, rows in grouped(lines, lambda line: loosely(line.id)).items():
        students, spellings = alike.get(key, []), grouped(rows, lambda line: line.id)
        exact = {senders[student].id: student for student in students}
        for line in rows:
            if not students and ROUNDED.fullmatch(line.id):
                pairs[line.row] = Doubt("a spreadsheet has rounded its id")
            elif students and len({each.name for each in spellings[line.id]}) > 1:
                pairs[line.row] = Doubt("a row with another name has the same id")
            elif len(students) == len(spellings) == 1:
                pairs[line.row] = students[0]
            elif line.id in exact and (len(spellings) > 1 or line.id != key or not key.isdigit()):
                pairs[line.row] = exact[line.id]
            elif line.id in exact or exact.keys() - spellings.keys():
                pairs[line.row] = could_be(students)
    return pairs

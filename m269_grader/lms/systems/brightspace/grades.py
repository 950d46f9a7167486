"""Brightspace's grades export."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import permutations

from m269_grader.course.errors import Problem
from m269_grader.lms.pairing import Doubt, Line, Pairs, Senders, could_be, grouped, pair_by_id
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.spellings import folded, normal_id, plain
from m269_grader.lms.worksheet import Worksheet

ITEM = re.compile(r" Points Grade\b|<.*:.*>$")


class Grades(Worksheet):
    """Brightspace's marks file. The download's ids may not be in it, so rows are paired by name."""

    titles = ("End-of-Line Indicator",)

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        """Score how surely a table is Brightspace's marks file: 4 if its titles fit, or else 0."""
        is_keyed = sheet.has("OrgDefinedId") or sheet.has("Username")
        has_items = any(map(ITEM.search, sheet.titles[1:]))
        last = max(column for column, title in enumerate(sheet.titles) if title)
        has_end_marks = has_items and "#" in sheet.column(last)
        is_titled = last > 0 and sheet.has(*cls.titles)
        return 4 if is_titled or (has_items and is_keyed) or has_end_marks else 0

    @cached_property
    def key_columns(self) -> list[int]:
        """The columns of Brightspace's two keys for a student, either of which may be missing."""
        titled = [self.sheet.find(title) for title in ("OrgDefinedId", "Username")]
        columns = {column for column in titled if column is not None}
        for column in (0, 1):
            if any(re.match("#.", text) for text in self.sheet.column(column)):
                columns.add(column)
        return sorted(columns) or [0]

    def all_keys(self, row: int) -> list[str]:
        """Return a row's keys, without the `#` that keeps them as text."""
        keys = (self.table.value(row, column).removeprefix("#") for column in self.key_columns)
        return [key for key in keys if key]

    def key(self, row: int) -> str:
        """Return the first id that a student's row has, or nothing if the row is nobody's."""
        return next(iter(self.all_keys(row)), "")

    @property
    def _item_columns(self) -> list[int]:
        """The columns of the things that are graded."""
        return [column for column, title in enumerate(self.sheet.titles) if ITEM.search(title)]

    def find_names(self) -> list[int]:
        """Return the columns of students' names, guessing if their titles are translated.

        The guess is the first two before the grades that hold neither ids nor email addresses.
        """
        untitled = [
            column
            for column in range(min(self._item_columns))
            if column not in self.key_columns and "@" not in "".join(self.cells(column))
        ]
        return super().find_names() or untitled[:2]

    def find_marks(self) -> int:
        """Return the column to fill with this assignment's marks, which is never one of symbols."""
        titles = self.sheet.titles
        return self.choose(
            [column for column in self._item_columns if "Scheme Symbol" not in titles[column]]
        )

    def maxima(self) -> dict[int, str]:
        """Return each row's maximum mark, from the title. Refuse a column that isn't in points."""
        if kind := re.search(r"<(PassFail|SelectBox|Text|Formula|Calculated)\b", self.title):
            cause = f'"{self.title}" in {self.sheet.path} is a {kind[1]} item'
            raise Problem(f"{cause}, and m269 fills in points. Give it a Numeric item.")
        found = re.search(r"(?:MaxPoints|<[^:]*):\s*(\d[\d.,]*)", self.title)
        return dict.fromkeys(self.keys, found[1]) if found else {}

    def pair(self) -> Pairs:
        """Return which student's submission each row of the marks file gets its mark from.

        Work from Brightspace's download is matched by name, and other work by either of a row's
        ids.
        """
        own, others = {}, {}
        for student, sender in self.senders.items():
            if sender.system == "Brightspace":
                own[student] = sender
            else:
                others[student] = sender
        pairs = self._pair_by_name(own)
        if own and not pairs and len(self.names) < 2:
            lack = "only one column of names" if self.names else "no names"
            cause = f"{self.sheet.path} has {lack}, and the zip's ids aren't its keys"
            raise Problem(f"{cause}. Export it again with Last Name and First Name ticked.")
        self._add_pairs_by_key(pairs, others)
        return pairs

    def _add_pairs_by_key(self, pairs: Pairs, senders: Senders) -> None:
        """Add to `pairs` the rows whose OrgDefinedId or Username is one of these students' ids.

        A row that fits two students, or a student who fits two rows, gives a `Doubt`.
        """
        for column in self.key_columns:
            keys = {row: self.table.value(row, column).removeprefix("#") for row in self.keys}
            lines = [line._replace(id=keys[line.row]) for line in self.lines if keys[line.row]]
            for row, student in pair_by_id(lines, senders).items():
                if pairs.setdefault(row, student) != student:
                    readings = pairs[row], student
                    pairs[row] = could_be(work for work in readings if isinstance(work, str))
        rows_of = grouped(pairs, lambda row: str(pairs[row]))
        for student in senders:
            if len(rows_of.get(student, ())) > 1:
                pairs |= dict.fromkeys(rows_of[student], Doubt(f"{student} is a key of two rows"))

    def _pair_by_name(self, senders: Senders) -> Pairs:
        """Pair each row with the work under its name, if that is unique or an id confirms it."""
        namesakes = self._namesakes(senders)
        rows_named = Counter(student for students in namesakes.values() for student in students)
        by_key = {}
        for line, students in namesakes.items():
            keys = {normal_id(key) for key in self.all_keys(line.row)}
            by_key[line] = {student for student in students if senders[student].id in keys}
        confirmed = set[str]().union(*by_key.values())
        ids_are_keys = 2 * len(confirmed) >= len(rows_named)  # so a name alone is suspect
        pairs: Pairs = {}
        for line, students in namesakes.items():
            if len(by_key[line]) == 1:
                pairs[line.row] = min(by_key[line])
            elif not (unconfirmed := students - confirmed):
                continue
            elif len(students) == 1 and rows_named[min(students)] == 1 and not ids_are_keys:
                pairs[line.row] = min(students)
            else:
                pairs[line.row] = Doubt(f"the name alone doesn't tell: {could_be(unconfirmed).why}")
        return pairs

    def _namesakes(self, senders: Senders) -> dict[Line, set[str]]:
        """Return the senders who have each row's name, with its parts in the order that fits best.

        A download writes all names in one order. If that doesn't show, both are allowed.
        """
        readings = [self._namesakes_in_order(senders, order) for order in permutations(self.names)]
        counts = [len(set().union(*reading.values())) for reading in readings]
        best = [reading for reading, count in zip(readings, counts) if count == max(counts)]
        return {line: set().union(*(reading[line] for reading in best)) for line in self.lines}

    def _namesakes_in_order(self, senders: Senders, order: Sequence[int]) -> dict[Line, set[str]]:
        """Return the senders who have each row's name, if its columns are read in this order."""
        by_spelling = defaultdict[str, set[str]](set)
        for student, sender in senders.items():
            for spelling in _spellings(sender.name):
                by_spelling[spelling].add(student)
        namesakes = {}
        for line in self.lines:
            name = " ".join(self.table.value(line.row, column) for column in order).replace(",", "")
            spellings = (_spellings(name) | _spellings(name, without_accents=True)) - {""}
            namesakes[line] = set[str]().union(*(by_spelling[spelling] for spelling in spellings))
        return namesakes


def _spellings(name: str, *, without_accents: bool = False) -> set[str]:
    """Return the ways in which a folder may write a name, in a form that can be compared.

    >>> sorted(_spellings("O'Neil, Zoë"))
    ['zoë o neil', 'zoë oneil']
    """
    last, _, first = unicodedata.normalize("NFC", name).casefold().partition(",")
    name = " ".join(re.split(r"[\s_-]+", f"{first} {last}".strip()))
    if not re.search("[a-z]", name):  # many scripts have no spaces
        return {folded(name)}
    simplify = folded if without_accents else plain
    variants = (re.sub("['’`]", apostrophe, name) for apostrophe in ("", " "))
    return {" ".join(filter(None, map(simplify, variant.split()))) for variant in variants}

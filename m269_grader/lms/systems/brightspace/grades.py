"""Brightspace's grades export."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import permutations

from m269_grader.course.errors import Problem
from m269_grader.lms.columns import loosely, plain
from m269_grader.lms.pairing import Doubt, Line, Pairs, Senders, by_id, could_be, folded, grouped
from m269_grader.lms.sheet import Sheet
from m269_grader.lms.worksheet import Worksheet

ITEM = re.compile(r" Points Grade\b|<.*:.*>$")


class Grades(Worksheet):
    """The zip's ids may be none of this file's keys, so rows are paired by name."""

    titles = ("End-of-Line Indicator",)

    @classmethod
    def sureness(cls, sheet: Sheet) -> int:
        is_keyed = sheet.has("OrgDefinedId") or sheet.has("Username")
        has_items = any(map(ITEM.search, sheet.titles[1:]))
        last = max(at for at, title in enumerate(sheet.titles) if title)
        is_closed = has_items and "#" in sheet.column(last)
        return 4 * ((last > 0 and sheet.has(*cls.titles)) or (has_items and is_keyed) or is_closed)

    @cached_property
    def key_columns(self) -> list[int]:
        """Those of the two keys, either of which may be missing."""
        found = [self.sheet.find(title) for title in ("OrgDefinedId", "Username")]
        marked = [at for at in (0, 1) if any(re.match("#.", c) for c in self.sheet.column(at))]
        return sorted({at for at in found if at is not None} | {*marked}) or [0]

    def all_keys(self, row: int) -> list[str]:
        """Return a row's keys, without the `#` that keeps them as text."""
        keys = (self.table.value(row, at).removeprefix("#") for at in self.key_columns)
        return [key for key in keys if key]

    def key(self, row: int) -> str:
        return next(iter(self.all_keys(row)), "")

    def find_names(self) -> list[int]:
        first = min(at for at, title in enumerate(self.sheet.titles) if ITEM.search(title))
        others = [at for at in range(first) if at not in self.key_columns]
        return (
            super().find_names() or [at for at in others if "@" not in "".join(self.cells(at))][:2]
        )

    def find_marks(self) -> int:
        titles = dict(enumerate(self.sheet.titles))
        items = [at for at, title in titles.items() if ITEM.search(title)]
        return self.choose([at for at in items if "Scheme Symbol" not in titles[at]])

    def maxima(self) -> dict[int, str]:
        if kind := re.search(r"<(PassFail|SelectBox|Text|Formula|Calculated)\b", self.title):
            cause = f'"{self.title}" in {self.sheet.path} is a {kind[1]} item'
            raise Problem(f"{cause}, and m269 fills in points. Give it a Numeric item.")
        found = re.search(r"(?:MaxPoints|<[^:]*):\s*(\d[\d.,]*)", self.title)
        return dict.fromkeys(self.keys, found[1]) if found else {}

    def pair(self) -> Pairs:
        named = {k: each for k, each in self.senders.items() if each.system == "Brightspace"}
        pairs = self._by_name(named)
        if named and not pairs and len(self.names) < 2:
            lack = "only one column of names" if self.names else "no names"
            advice = "Export it again with Last Name and First Name ticked."
            raise Problem(
                f"{self.sheet.path} has {lack}, and the zip's ids aren't its keys. {advice}"
            )
        others = {k: each for k, each in self.senders.items() if k not in named}
        for at in self.key_columns:
            keys = {row: self.table.value(row, at).removeprefix("#") for row in self.keys}
            lines = [line._replace(id=keys[line.row]) for line in self.lines if keys[line.row]]
            for row, found in by_id(lines, others).items():
                if pairs.setdefault(row, found) != found:
                    pairs[row] = could_be(
                        each for each in (pairs[row], found) if isinstance(each, str)
                    )
        rows = grouped(pairs, lambda row: str(pairs[row]))
        for student in (each for each in others if len(rows.get(each, ())) > 1):
            pairs |= dict.fromkeys(rows[student], Doubt(f"{student} is a key of two rows"))
        return pairs

    def _fits(self, senders: Senders, order: Sequence[int]) -> dict[Line, set[str]]:
        """Return the work under each row's name, if its parts are in this order."""
        called = defaultdict[str, set[str]](set)
        for student, sender in senders.items():
            for form in _forms(sender.name):
                called[form].add(student)
        fits = {}
        for line in self.lines:
            name = " ".join(self.table.value(line.row, at) for at in order).replace(",", "")
            forms = (_forms(name) | _forms(name, is_bare=True)) - {""}
            fits[line] = {student for form in forms for student in called[form]}
        return fits

    def _by_name(self, senders: Senders) -> Pairs:
        """A download writes all names in one order. If that doesn't show, both are allowed."""
        orders = [self._fits(senders, order) for order in permutations(self.names)]
        counts = [len(set().union(*each.values())) for each in orders]
        best = [each for each, count in zip(orders, counts) if count == max(counts)]
        fits = {line: set().union(*(each[line] for each in best)) for line in self.lines}
        rows = Counter(student for students in fits.values() for student in students)
        keyed = {
            line: {s for s in students if senders[s].id in map(loosely, self.all_keys(line.row))}
            for line, students in fits.items()
        }
        proved = {student for students in keyed.values() for student in students}
        pairs: Pairs = {}
        for line, students in fits.items():
            if len(keyed[line]) == 1:
                pairs[line.row] = min(keyed[line])
            elif not (left := students - proved):
                continue
            elif len(students) == 1 == rows[min(students)] and 2 * len(proved) < len(rows):
                pairs[line.row] = min(students)
            else:  # the name is shared, or the ids are keys in the other rows but not in this
                pairs[line.row] = Doubt(f"the name alone doesn't tell: {could_be(left).why}")
        return pairs


def _forms(name: str, *, is_bare: bool = False) -> set[str]:
    """Return how a folder may write a name. Only one that has no accents may have lost them."""
    last, _, first = unicodedata.normalize("NFC", name).casefold().partition(",")
    name = " ".join(re.split(r"[\s_-]+", f"{first} {last}".strip()))
    if not re.search("[a-z]", name):  # many scripts have no spaces
        return {folded(name)}
    spellings = (re.sub("['’`]", apostrophe, name) for apostrophe in ("", " "))
    return {" ".join(filter(None, map(folded if is_bare else plain, s.split()))) for s in spellings}

"""A rubric: items that add marks, take them away or cap them."""

import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field

from m269_grader.course import files

NUMBER = r"\d+(?:\.\d+)?"
UNIT = r"(?:marks?|points?|pts?)"
BULLET = r"(?:[-*+]|\d+[.)]) +"
CAP = "(?:give )?at most"
WRAPPED = 60  # characters. A shorter line wasn't broken for want of room
FOR_STAFF = re.compile(
    r"(?i)\W*(notes?|n\.?b\.?"
    r"|(for |to )?(the )?(staff|markers?|tutors?|graders?|tas?))\b[\w ]{,24}\W{,2}[:-]"
)
FORMS = [  # of a paragraph that is an item
    rf"(?:{BULLET})?(?P<cap>{CAP}) (?P<marks>{NUMBER})(?: {UNIT})?(?::| for) (?P<text>.+)",
    rf"(?:{BULLET})?[(\[]?(?P<marks>[-−+]?{NUMBER}) {UNIT}(?::|[)\]]| for) (?P<text>.+)",
    rf"{BULLET}(?P<marks>[-−+]?{NUMBER})(?::| for) (?P<text>.+)",
    rf"{BULLET}(?P<text>.+?) [(\[](?P<marks>[-−+]?{NUMBER}) {UNIT}[)\]]\.?",
]


@dataclass(frozen=True)
class Item:
    """One line of a rubric. With `is_cap`, an answer that has it gets `marks` at most."""

    id: str
    text: str
    marks: float
    is_cap: bool = False


@dataclass(frozen=True)
class Rubric:
    """An answer's marks are `start`, with the items that are ticked."""

    items: list[Item] = field(default_factory=list)
    start: float = 0

    def score(
        self, ticked: Collection[str], out_of: float, automatic: float | None = None
    ) -> float:
        """Return the marks for these items. Code starts from its `automatic` marks."""
        items = [each for each in self.items if each.id in ticked]
        start = self.start if automatic is None else automatic
        total = start + sum(each.marks for each in items if not each.is_cap)
        return round(max(0, min([total, out_of, *(i.marks for i in items if i.is_cap)])), 2)


def parse(text: str, out_of: float) -> tuple[Rubric, str]:
    """Return the items in a mark scheme, and the rest of its text, which only the staff read."""
    items, rest = dict[str, Item](), []
    for part in re.split(
        rf"\n\s*\n|\n(?={BULLET}|[(\[]?[-−+]?{NUMBER} {UNIT}|(?i:{CAP}) \d)", text.strip()
    ):
        match, note = _item_and_note(part.split("\n"))
        rest += [note] if note else []
        if match:
            words, marks = match["text"], float(match["marks"].replace("−", "-"))
            key = files.digest(words.encode(errors="replace"))[:8]
            while key in items:  # the same words, with other marks
                key += "+"
            items[key] = Item(key, words, marks, "cap" in match.groupdict())
    signs = {each.marks > 0 for each in items.values() if each.marks and not each.is_cap}
    only_takes = bool(items) and True not in signs
    return Rubric([*items.values()], out_of * only_takes), "\n\n".join(rest)


def _item_and_note(lines: list[str]) -> tuple[re.Match[str] | None, str]:
    """Return the item with which a paragraph starts, if it does, and the text after it."""
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _goes_on(lines[end - 1], lines[end]):
            words = " ".join(" ".join(lines[:end]).split())
            found = (re.fullmatch(form, words, re.IGNORECASE) for form in FORMS)
            if match := next(filter(None, found), None):
                return match, textwrap.dedent("\n".join(lines[end:]))
    return None, "\n".join(lines)


def _goes_on(line: str, following: str) -> bool:
    """Tell whether an item goes on in the next line. Students read items, so in doubt it ends."""
    if FOR_STAFF.match(following):
        return False
    is_wrapped = len(line) >= WRAPPED and line.rstrip()[-1] not in ".!?" and following[0].islower()
    return following[0].isspace() or is_wrapped

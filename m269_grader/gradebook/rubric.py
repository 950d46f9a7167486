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
PARAGRAPH_BREAK = re.compile(  # a blank line, or the start of another item
    rf"\n\s*\n|\n(?={BULLET}|[(\[]?[-−+]?{NUMBER} {UNIT}|(?i:{CAP}) \d)"
)


@dataclass(frozen=True)
class Item:
    """One line of a rubric. With `is_cap`, an answer that has it gets `marks` at most."""

    id: str
    text: str
    marks: float
    is_cap: bool = False


@dataclass(frozen=True)
class Rubric:
    """An answer's marks are `start`, with the items that are ticked.

    >>> rubric = Rubric([Item("a", "Sorts.", 3), Item("b", "Is code.", 2, is_cap=True)])
    >>> rubric.score(["a"], out_of=4), rubric.score(["a", "b"], out_of=4)
    (3, 2)
    """

    items: list[Item] = field(default_factory=list)
    start: float = 0

    def score(
        self, ticked: Collection[str], out_of: float, automatic: float | None = None
    ) -> float:
        """Return the marks for these items. Code starts from its `automatic` marks."""
        items = [item for item in self.items if item.id in ticked]
        start = self.start if automatic is None else automatic
        total = start + sum(item.marks for item in items if not item.is_cap)
        caps = [item.marks for item in items if item.is_cap]
        return round(max(0, min(total, out_of, *caps)), 2)


def parse(text: str, out_of: float) -> tuple[Rubric, str]:
    r"""Return the rubric in a mark scheme, and the rest of its text, which only the staff read.

    >>> rubric, notes = parse("- 2 marks: Sorts.\n\nBe kind.", out_of=4)
    >>> [(item.text, item.marks) for item in rubric.items], notes
    ([('Sorts.', 2.0)], 'Be kind.')
    """
    items, notes = dict[str, Item](), []
    for paragraph in PARAGRAPH_BREAK.split(text.strip()):
        match, note = _item_and_note(paragraph.split("\n"))
        if note:
            notes.append(note)
        if match:
            words, marks = match["text"], float(match["marks"].replace("−", "-"))
            item_id = files.digest(words.encode(errors="replace"))[:8]
            while item_id in items:  # the same words, with other marks
                item_id += "+"
            items[item_id] = Item(item_id, words, marks, is_cap="cap" in match.groupdict())
    adds_marks = any(item.marks > 0 and not item.is_cap for item in items.values())
    start = out_of if items and not adds_marks else 0.0
    return Rubric([*items.values()], start), "\n\n".join(notes)


def _item_and_note(lines: list[str]) -> tuple[re.Match[str] | None, str]:
    """Split a mark scheme's paragraph into a rubric item, such as "2 marks: Sorts.", and a note.

    The item is a match of one of `FORMS`, or None. The rest is a note for the staff only.
    """
    for end in range(1, len(lines) + 1):
        if end == len(lines) or not _goes_on(lines[end - 1], lines[end]):
            words = " ".join(" ".join(lines[:end]).split())
            found = (re.fullmatch(form, words, re.IGNORECASE) for form in FORMS)
            if match := next(filter(None, found), None):
                return match, textwrap.dedent("\n".join(lines[end:]))
    return None, "\n".join(lines)


def _goes_on(line: str, following: str) -> bool:
    """Tell whether a rubric's item in a mark scheme continues on the following line.

    Students get to read items but not the staff's notes, so in doubt the item ends.
    """
    if FOR_STAFF.match(following):
        return False
    is_wrapped = len(line) >= WRAPPED and line.rstrip()[-1] not in ".!?" and following[0].islower()
    return following[0].isspace() or is_wrapped

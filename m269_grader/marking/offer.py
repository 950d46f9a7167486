"""What a file from a tutor or a spreadsheet asks for."""

from collections import defaultdict
from dataclasses import dataclass, field

from m269_grader.gradebook.ledger import Event, MarkAndComment
from m269_grader.gradebook.rubric import Item

OTHER_WORK = "other"  # in place of a fingerprint, for work that has been replaced
UNKNOWN_WORK = "unknown"  # and where a file doesn't show which version its marker saw


@dataclass
class Offer:
    """A marker's version of one answer, to replace `base`, which is what they started from.

    >>> from m269_grader.gradebook.ledger import ManualMark
    >>> unmarked = MarkAndComment(ManualMark(), "")
    >>> offer = Offer("why", "s1", value=unmarked._replace(comment="Say why."), base=unmarked)
    >>> offer.value.mark == offer.base.mark
    True
    """

    column: str
    student: str
    value: MarkAndComment
    base: MarkAndComment
    # The fingerprint of the work that they saw as they changed the "mark", or the "comment".
    works: dict[str, str] = field(default_factory=dict)
    history: list[str] = field(default_factory=list)  # the ids of a tutor's changes that led to it


@dataclass
class MarkerFile:
    """What one tutor's file or spreadsheet asks for: marks, and changes to rubrics and flags.

    `lists` and `faults` hold what to tell the instructor about it.
    """

    by: str
    offers: list[Offer] = field(default_factory=list)
    edits: list[Event] = field(default_factory=list)
    flags: list[Event] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)  # the cells that hold no possible mark
    items: dict[str, list[Item]] = field(default_factory=dict)  # on a tutor's page, by column
    source: str = ""  # stands for a spreadsheet's path. A tutor's file has none
    is_same_file: bool = False  # as the one that was taken from that path before

    def gave(self, event: Event) -> bool:
        """Tell whether this spreadsheet gave the mark in that event, and so may correct it."""
        return self.is_same_file and event.get("source") == self.source

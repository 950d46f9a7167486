"""What a file from a tutor or a spreadsheet asks for."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from m269_grader.course.ledger import Event, Given, Key


@dataclass
class Offer:
    """A mark or a comment, to replace `base`, which is what its giver saw."""

    key: Key
    value: Given | str
    base: Given | str | None
    works: Collection[str] | None  # the fingerprints of what they saw, if the file says
    history: list[str] = field(default_factory=list)  # the ids of the changes that led to it


@dataclass
class Offers:
    """One file's offers, its `changes` to rubrics and flags, and what to say about it."""

    by: str
    offers: list[Offer] = field(default_factory=list)
    changes: list[Event] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    source: str = ""  # stands for a spreadsheet's path
    is_same_file: bool = False  # as the one that was taken from that path before

    def owns(self, event: Event) -> bool:
        """Tell whether this spreadsheet gave that mark, and so may correct it."""
        return self.is_same_file and event.get("source") == self.source

"""A finding: one thing that we tell somebody about code that fails."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum


class Kind(Enum):
    """What a finding is about. Each may follow from those above it, so this is their order.

    Autograded notebooks store the values, so never reword one.
    """

    SYNTAX_ERROR = "syntax error"
    CELL_STOPPED = "cell stopped"
    REPLACED_NAME = "replaced name"
    NOT_RUN = "not run"
    WRONG_HELPER = "wrong helper"
    BROKEN_RULE = "broken rule"
    OWN_ROW = "own row"
    LEFTOVER_RAISE = "leftover raise"
    MISSING_NAME = "missing name"
    KEPT_STATE = "kept state"
    NO_RESULT = "no result"
    WORDING = "wording"
    KNOWN_MISTAKE = "known mistake"
    ALWAYS_NONE = "always None"
    WRONG_TYPE = "wrong type"
    OTHER_VALUE = "other value"
    ERROR = "error"
    PITFALL = "pitfall"
    TOO_SLOW = "too slow"
    TRAIT = "trait"
    REQUIREMENT = "requirement"
    FURTHER_FAULT = "further fault"
    PLACE = "place"
    NEVER_RIGHT = "never right"
    COUNT = "count"


@dataclass(frozen=True)
class Finding:
    """One thing to say. It is made only by the function that has seen it to be true.

    Attributes:
        kind: What it is about.
        text: What the student reads. Code is between backticks.
        topic: The same in a few words for a lecturer, alike for all who have this fault.
        definition: The function or class that it is about, if it has lines.
        cell: The id of the cell that has that.
        lines: Their numbers in that cell, from 1.
        evidence: A failing call that shows it.
        hint: A question that leads on from it, which a notebook keeps folded.
        is_aside: Whether it is true of the code, but may not be why the shown call fails.
    """

    kind: Kind
    text: str
    topic: str = ""
    definition: str = ""
    cell: str = ""
    lines: list[int] = field(default_factory=list)
    evidence: str = ""
    hint: str = ""
    is_aside: bool = False

    def as_aside(self) -> "Finding":
        """Return the same finding, as one that may not be why the shown call fails."""
        return replace(self.after("This may not be why the shown call fails, but"), is_aside=True)

    def after(self, opening: str) -> "Finding":
        """Return the same finding, with some words to open its first sentence."""
        return replace(self, text=f"{opening} {self.text[0].lower()}{self.text[1:]}")

    @property
    def rank(self) -> int:
        """Its place in the order."""
        return [*Kind].index(Kind.FURTHER_FAULT if self.is_aside else self.kind)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings with the one to act on first at the front, and none twice.

    >>> count = Finding(Kind.COUNT, "It fails 3 of the 9 cases.")
    >>> in_order([count, Finding(Kind.SYNTAX_ERROR, "A colon is missing."), count])[0].text
    'A colon is missing.'
    """
    distinct = {finding.text: finding for finding in findings}
    return sorted(distinct.values(), key=lambda finding: finding.rank)

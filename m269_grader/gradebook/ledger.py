"""What markers have done, in a file that only grows: a line of JSON for each event."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from difflib import get_close_matches
from typing import Any, NamedTuple

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.gradebook.responses import WHOLE, is_same
from m269_grader.gradebook.rubric import Item, Rubric

FORMAT = 2
Event = dict[str, Any]  # its "do" says what happened


class Key(NamedTuple):
    """The name of one value that a person can give to a student.

    >>> Key("comment", "algorithm", "s1").event("tie")
    {'do': 'tie', 'kind': 'comment', 'column': 'algorithm', 'student': 's1'}
    """

    kind: str  # "mark", "comment" or "extra" credit
    column: str
    student: str

    @classmethod
    def in_event(cls, event: Event) -> "Key":
        """Return the key of the value that an event is about."""
        return cls(event["kind"], event["column"], event["student"])

    def event(self, action: str) -> Event:
        """Return the start of an event about this value."""
        return {"do": action, **self._asdict()}


@dataclass(frozen=True)
class ManualMark:
    """What a marker has given to one answer. A free `score` stands in place of the items' marks.

    >>> ManualMark().changed({"on": ["sorts", "loops"]}).changed({"off": ["loops"]})
    ManualMark(items=('sorts',), score=None, done=True)
    """

    items: tuple[str, ...] = ()  # the ids of the rubric's items that are ticked
    score: float | None = None
    done: bool = False  # whether it is marked, even if no item applies

    @classmethod
    def of(cls, data: Event) -> "ManualMark":
        """Return the mark that an event, or other plain data, describes."""
        return cls().changed(data)

    def changed(self, change: Event) -> "ManualMark":
        """Return the mark after a change gives `items`, turns some `on` or `off`, or a `score`."""
        items = {*change.get("items", self.items), *change.get("on", ())} - {*change.get("off", ())}
        score = None if change.get("score") is None else round(float(change["score"]), 2)
        done = bool(items or score is not None or change.get("done"))
        return ManualMark(tuple(sorted(map(str, items))), score, done)


class MarkAndComment(NamedTuple):
    """One version of what an answer has been given. The two parts are taken or held together."""

    mark: ManualMark
    comment: str


@dataclass(frozen=True)
class Conflict:
    """A marker's version of an answer, which is set aside because the course has another.

    >>> stored = {"id": "c1", "column": "why", "student": "s1", "by": "North", "work": "9f.3a"}
    >>> Conflict.of(stored | {"given": {"score": 2}, "comment": "", "history": []}).given.score
    2.0
    """

    id: str
    column: str
    student: str
    by: str
    given: ManualMark
    comment: str
    work: str  # the fingerprint of what they saw
    history: tuple[str, ...] = ()  # the ids of the tutor's changes that led to it
    source: str = ""  # stands for the spreadsheet that it came from

    @classmethod
    def of(cls, data: Event) -> "Conflict":
        """Return the conflict that is stored in an event."""
        parts: Event = {"given": ManualMark.of(data["given"]), "history": tuple(data["history"])}
        return cls(**data | parts)


class Ledger:
    """The log of all that markers have done on one assignment, and the state that it adds up to.

    It holds what nbgrader's gradebook can't: who gave each mark, by which items of the rubric, and
    for which version of the work.
    """

    def __init__(self, assignment: Assignment) -> None:
        self.path = assignment.folder("marking") / "events.jsonl"
        self.size = 0  # of the part of the file that has been read
        self.latest: dict[Key, Event] = {}  # the last mark or comment that was given
        # The ids of the changes that each value has had. Those to rubrics and flags are under None.
        self.seen = defaultdict[Key | None, set[str]](set)
        self.stored: dict[Key, Any] = {}  # what the gradebook last had, as far as we know
        self.versions = defaultdict[str, list[Event]](list)  # of each student's work, oldest first
        self.ties: dict[Key, Event] = {}  # the work that a value is for, if `latest` doesn't say
        self.raised: dict[str, list[str]] = {}  # the outdated marks that a student is flagged for
        self.conflicts = defaultdict[str, dict[str, Conflict]](dict)  # by student, then id
        self.settled: set[str] = set()  # the ids of the conflicts that have been settled
        self.split: Event = {}  # how the class was last shared among tutors
        self._items = defaultdict[str, dict[str, Event]](dict)  # by column, then item
        self._starts: dict[str, float] = {}  # by column
        self.read()

    def read(self) -> None:
        """Take in the events that have been added to the file since it was last read."""
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            file.seek(self.size)
            for line in file:
                try:
                    event = json.loads(line)
                except ValueError:
                    if not line.endswith(b"\n"):
                        return  # it is being written, or its writer was killed
                    event = None
                self.size += len(line)
                if event is not None:
                    self._take(event)

    def add(self, events: list[Event]) -> None:
        """Append the events to the file. Only one process may do so at a time."""
        if not events:
            return
        stamp = {"format": FORMAT, "time": datetime.now(timezone.utc).isoformat(timespec="seconds")}
        text = "".join(json.dumps(stamp | event, ensure_ascii=False) + "\n" for event in events)
        with self.path.open("ab") as file:
            if file.tell() > self.size:  # a writer was killed in the middle of a line
                text = f"\n{text}"
            file.write(text.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        self.read()

    def _take(self, event: Event) -> None:
        """Add one event to the state, or refuse it if it is damaged or from a newer release."""
        try:
            if event["format"] > FORMAT:
                raise Problem(f"{self.path} was written by a newer m269. Upgrade this one.")
            key = self._apply(event)
            if event["do"] in ("mark", "comment", "tie", "flag"):
                self.raised.pop(event["student"], None)
            self.seen[key].update([event.get("id", ""), *event.get("history", ())])
        except (LookupError, TypeError, ValueError):
            raise Problem(f"{self.path} has a damaged line: {str(event)[:80]}") from None

    def _apply(self, event: Event) -> Key | None:
        """Update the state in memory by one event from the marking log.

        Return the key of the mark or comment that the event gave or agreed with, if any.
        """
        match event["do"]:
            case "mark" | "comment":
                key = Key(event["do"], event["column"], event["student"])
                self.latest[key], self.stored[key] = event, event["was"]
                self.ties.pop(key, None)
                return key
            case "merged":  # a file agreed with what was there
                return Key.in_event(event)
            case "overridden":  # in Formgrader
                self.latest.pop(Key.in_event(event), None)
                self.ties.pop(Key.in_event(event), None)
            case "stored":
                for kind, column, student, value in event["values"]:
                    self.stored[Key(kind, column, student)] = value
            case "item":
                self._items[event["column"]][event["item"]] = event
            case "start":
                self._starts[event["column"]] = float(event["marks"])
            case "version":
                self._add_version(event)
            case "tie":
                self.ties[Key.in_event(event)] = event
            case "raised":
                self.raised[event["student"]] = event["outdated"]
            case "clash":
                conflict = Conflict.of(event["clash"])
                self.conflicts[conflict.student][conflict.id] = conflict
            case "settle":
                self._settle(event)
            case "split":
                self.split = event
        return None

    def _add_version(self, event: Event) -> None:
        """Add a version of a student's work, or renew the last one if it is the same work."""
        versions = self.versions[event["student"]]
        if versions and is_same(versions[-1]["works"][WHOLE], event["works"][WHOLE]):
            versions[-1] = versions[-1] | {"works": event["works"]}
        else:
            versions.append(event)

    def _settle(self, event: Event) -> None:
        """Record that two markers' disagreement over an answer is settled, or is open again.

        The tutor's changes behind it are noted as seen, so merging their file won't repeat them.
        """
        if event["on"]:
            self.settled.add(event["clash"])
        else:
            self.settled.discard(event["clash"])
        conflict = self.conflicts[event["student"]][event["clash"]]
        self.seen[Key("mark", conflict.column, conflict.student)].update(event.get("met", ()))

    def has_item(self, column: str, item_id: str) -> bool:
        """Tell whether the log has its own copy of a rubric's item, as it was ticked or edited.

        Such an item is kept even if the author later takes it out of the mark scheme.
        """
        events = self._items[column]
        return item_id in events and not events[item_id].get("is_offered")

    def has_start(self, column: str) -> bool:
        """Tell whether the log says what a question's answers score before any item is ticked."""
        return column in self._starts

    def rubric(self, column: str, authored: Rubric) -> Rubric:
        """Return the author's rubric with the markers' edits. An item once ticked is kept."""
        events = self._items[column]
        items = {item.id: item for item in _with_earlier_ids(authored.items, events)}
        for item_id, event in events.items():
            follows_author = event.get("is_offered") or (event.get("is_copy") and item_id in items)
            if event.get("removed"):
                items.pop(item_id, None)
            elif not follows_author:
                items[item_id] = Item(item_id, event["text"], event["marks"], event["is_cap"])
        return Rubric([*items.values()], self._starts.get(column, authored.start))


def _with_earlier_ids(authored: list[Item], events: dict[str, Event]) -> list[Item]:
    """Give each item that its author has only reworded its old id, so that it keeps its ticks."""
    copied_ids = {event["text"]: key for key, event in events.items() if event.get("is_copy")}
    texts = {item.text for item in authored}
    lost_ids = {text: item_id for text, item_id in copied_ids.items() if text not in texts}
    items = []
    for item in authored:
        longer = [text for text in lost_ids if text.startswith(f"{item.text} ")]
        alike = longer or get_close_matches(item.text, lost_ids, n=1, cutoff=0.8)
        if alike and item.id not in events:
            item = replace(item, id=lost_ids.pop(alike[0]))
        items.append(item)
    return items

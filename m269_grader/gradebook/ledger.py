"""What markers have done, in a file that only grows: a line of JSON for each event."""

import json
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from difflib import get_close_matches
from typing import Any

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.gradebook.responses import WHOLE, is_same
from m269_grader.gradebook.rubric import Item, Rubric

FORMAT = 2
Event = dict[str, Any]
Key = tuple[str, str, str]  # "mark", "comment" or "extra" credit, then a column, and a student


@dataclass(frozen=True)
class Given:
    """What a marker has given to one answer. A free `score` stands in place of the items'."""

    items: tuple[str, ...] = ()
    score: float | None = None
    done: bool = False

    @classmethod
    def of(cls, data: Event) -> "Given":
        """Return it from plain data."""
        return cls().changed(data)

    def changed(self, change: Event) -> "Given":
        """Return it with other `items`, or with some turned `on` or `off`, or with a `score`."""
        items = {*change.get("items", self.items), *change.get("on", ())} - {*change.get("off", ())}
        score = None if change.get("score") is None else round(float(change["score"]), 2)
        done = bool(items or score is not None or change.get("done"))
        return Given(tuple(sorted(map(str, items))), score, done)


@dataclass(frozen=True)
class Clash:
    """A marker's version of an answer, which wasn't taken because the course had another."""

    id: str
    column: str
    student: str
    by: str
    given: Given
    comment: str
    work: str  # the fingerprint of what they saw
    history: tuple[str, ...] = ()  # the ids of the tutor's changes that led to it
    source: str = ""  # stands for the spreadsheet that it came from

    @classmethod
    def of(cls, data: Event) -> "Clash":
        """Return it from plain data."""
        parts: Event = {"given": Given.of(data["given"]), "history": tuple(data["history"])}
        return cls(**data | parts)


class Ledger:
    """One assignment's events so far."""

    def __init__(self, assignment: Assignment) -> None:
        self.path = assignment.folder("marking") / "events.jsonl"
        self.size = 0  # of the part of the file that has been read
        self.latest: dict[Key, Event] = {}
        self.seen = defaultdict[Key | None, set[str]](set)  # the ids of the events on each thing
        self.stored: dict[Key, Any] = {}  # what the gradebook last had, as far as we know
        self.versions = defaultdict[str, list[Event]](list)  # of each student's work, oldest first
        self.ties: dict[Key, Event] = {}  # the work that a value is for, if `latest` doesn't say
        self.raised: dict[str, list[str]] = {}  # the outdated marks that a student is flagged for
        self.clashes = defaultdict[str, dict[str, Clash]](dict)  # by student, then id
        self.settled: set[str] = set()  # the ids of those that have been
        self.split: Event = {}  # how the class was last shared among tutors
        self._items = defaultdict[str, dict[str, Event]](dict)
        self._starts: dict[str, float] = {}
        self.read()

    def read(self) -> None:
        """Take in the events that have been added."""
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
        """Put the events on the disk. Only one process may do so at a time."""
        if not events:
            return
        stamp = {"format": FORMAT, "time": datetime.now(timezone.utc).isoformat(timespec="seconds")}
        text = "".join(json.dumps(stamp | each, ensure_ascii=False) + "\n" for each in events)
        with self.path.open("ab") as file:
            file.write(b"\n" * (file.tell() > self.size) + text.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        self.read()

    def _take(self, event: Event) -> None:
        try:
            if event["format"] > FORMAT:
                raise Problem(f"{self.path} was written by a newer m269. Upgrade this one.")
            key = None
            match event["do"]:
                case "mark" | "comment":
                    key = event["do"], event["column"], event["student"]
                    self.latest[key], self.stored[key] = event, event["was"]
                    self.ties.pop(key, None)
                case "merged":  # a file agreed with what was there
                    key = _key(event)
                case "overridden":  # in Formgrader
                    self.latest.pop(_key(event), None)
                    self.ties.pop(_key(event), None)
                case "stored":
                    self.stored |= {(a, b, c): value for a, b, c, value in event["values"]}
                case "item":
                    self._items[event["column"]][event["item"]] = event
                case "start":
                    self._starts[event["column"]] = float(event["marks"])
                case "version":
                    self._take_version(event)
                case "tie":
                    self.ties[_key(event)] = event
                case "raised":
                    self.raised[event["student"]] = event["outdated"]
                case "clash":
                    clash = Clash.of(event["clash"])
                    self.clashes[clash.student][clash.id] = clash
                case "settle":
                    (self.settled.add if event["on"] else self.settled.discard)(event["clash"])
                    clash = self.clashes[event["student"]][event["clash"]]
                    self.seen["mark", clash.column, clash.student].update(event.get("met", ()))
                case "split":
                    self.split = event
            if event["do"] in ("mark", "comment", "tie", "flag"):
                self.raised.pop(event["student"], None)
            self.seen[key].update([event.get("id", ""), *event.get("history", ())])
        except (LookupError, TypeError, ValueError):
            raise Problem(f"{self.path} has a damaged line: {str(event)[:80]}") from None

    def _take_version(self, event: Event) -> None:
        versions = self.versions[event["student"]]
        if versions and is_same(versions[-1]["works"][WHOLE], event["works"][WHOLE]):
            versions[-1] = versions[-1] | {"works": event["works"]}
        else:
            versions.append(event)

    def has_met(self, change: str, column: str, comment: str, student: str) -> bool:
        """Tell whether a tutor's change to an answer's mark or comment has been dealt with."""
        return any(
            change in self.seen[k]
            for k in [("mark", column, student), ("comment", comment, student)]
        )

    def has_item(self, column: str, item: str) -> bool:
        """Tell whether that item has been ticked or edited, and so is kept."""
        return item in self._items[column] and not self._items[column][item].get("is_offered")

    def has_start(self, column: str) -> bool:
        """Tell whether an event says where that question's marks start."""
        return column in self._starts

    def rubric(self, column: str, authored: Rubric) -> Rubric:
        """Return the author's rubric with the markers' edits. An item once ticked is kept."""
        events = self._items[column]
        copies = {e["text"]: name for name, e in events.items() if e.get("is_copy")}
        texts = {each.text for each in authored.items}
        lost = {text: name for text, name in copies.items() if text not in texts}
        items = {}
        for each in authored.items:  # one that its author has only reworded keeps its ticks
            longer = [text for text in lost if text.startswith(f"{each.text} ")][:1]
            alike = longer or get_close_matches(each.text, lost, 1, 0.8)
            for text in [] if each.id in events else alike:
                each = replace(each, id=lost.pop(text))
            items[each.id] = each
        for name, event in events.items():
            if event.get("removed"):
                items.pop(name, None)
            elif not (event.get("is_offered") or (event.get("is_copy") and name in items)):
                items[name] = Item(name, event["text"], event["marks"], event["is_cap"])
        return Rubric([*items.values()], self._starts.get(column, authored.start))


def about(what: str, key: Key) -> Event:
    """Return the start of an event about one value."""
    return {"do": what, **dict(zip(("kind", "column", "student"), key))}


def _key(event: Event) -> Key:
    return event["kind"], event["column"], event["student"]

"""Marks given by hand: the ledger has the reasons, and the gradebook has what counts.

We change a value in the gradebook only if it is still as we last saw it. So a later change in
Formgrader stands, and after a crash the gradebook catches up with the ledger.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from filelock import FileLock
from nbgrader import api
from sqlalchemy import update

from m269_grader.course import gradebook
from m269_grader.course.folder import Assignment
from m269_grader.course.late import Deadline
from m269_grader.course.ledger import Event, Given, Key, Ledger
from m269_grader.course.questions import questions
from m269_grader.course.rubric import Item, Rubric

Rows = dict[str, dict[str, Any]]  # by student, then column


def _about(what: str, key: Key) -> Event:
    return {"do": what, **dict(zip(("kind", "column", "student"), key))}


class Hand:
    """One assignment's marks by hand, as they were when it was last `opened`."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.ledger = assignment, Ledger(assignment)
        self.questions = questions(assignment)
        self.grades: Rows = {}
        self.comments: Rows = {}
        self.rubrics: dict[str, Rubric] = {}
        self.deadline = Deadline(assignment, None, {})
        self._events: list[Event] = []

    @contextmanager
    def opened(self, students: list[str] | None = None) -> Iterator["Hand"]:
        """Read these students' marks, or everyone's. What the block gives is then saved."""
        self.ledger.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.ledger.path.with_name(".lock"))
        with lock, gradebook.opened(self.assignment.course) as opened:
            self._book, self._students = gradebook.Book(opened, self.assignment), students
            self._events, self.deadline = [], Deadline.of(self._book)
            self.ledger.read()
            self._load()
            self._settle()
            yield self
            self.save()

    def save(self) -> None:
        """Within `opened`, write what has been given so far."""
        events, self._events = self._events, []
        self.ledger.add(events)
        if events:
            self._settle()

    def _load(self) -> None:
        self.grades = self._book.rows(api.Grade, self._students)
        self.comments = self._book.rows(api.Comment, self._students)

    def _settle(self) -> None:
        self.rubrics = {c: self.ledger.rubric(c, q.rubric) for c, q in self.questions.items()}
        updates, values = defaultdict[Any, list[dict[str, Any]]](list), []
        overridden = []
        for key in self.ledger.latest:
            if (row := self._row(key)) is None:
                continue
            has, wanted, last = self._stored(key), self._wanted(key), self.ledger.stored[key]
            if has not in (wanted, last):
                overridden.append(_about("overridden", key))
            elif wanted != last:
                values.append([*key, wanted])
            if wanted != last == has and key[0] == "comment":
                updates[api.Comment].append({"id": row.id, "manual_comment": wanted})
            elif wanted != last == has:
                waits = wanted is None and row.auto_score is None
                change = {"manual_score": wanted, "needs_manual_grade": waits}
                updates[api.Grade].append({"id": row.id, **change})
        for model, rows in updates.items():
            self._book.db.execute(update(model), rows)
        self._book.db.commit()
        self.ledger.add(overridden)
        if values:
            self.ledger.add([{"do": "stored", "values": values}])
            self._load()
        if self.deadline.settle(self._book, self.grades):
            self._load()

    def _row(self, key: Key) -> Any:
        kind, column, student = key
        rows = self.comments if kind == "comment" else self.grades
        is_known = kind == "comment" or column in self.questions
        return rows.get(student, {}).get(column) if is_known else None

    def _stored(self, key: Key) -> Any:
        if (row := self._row(key)) is None:
            return None
        return row.manual_comment or None if key[0] == "comment" else row.manual_score

    def _wanted(self, key: Key) -> Any:
        event = self.ledger.latest[key]
        return (
            event["text"] or None if key[0] == "comment" else self.score(*key[1:], Given.of(event))
        )

    def score(self, column: str, student: str, given: Given) -> float | None:
        """Return the marks that this comes to."""
        question = self.questions[column]
        if given.score is not None or not given.done:
            return given.score
        automatic = self.grades[student][column].auto_score or 0 if question.is_check else None
        return self.rubrics[column].score(given.items, question.out_of, automatic)

    def event(self, key: Key) -> Event:
        """Return the latest event on something, unless Formgrader has changed it since."""
        if key not in self.ledger.latest:
            return {}
        is_ours = self._row(key) is None or self._stored(key) == self._wanted(key)
        return self.ledger.latest[key] if is_ours else {}

    def given(self, column: str, student: str) -> Given:
        """Return what an answer has been given, here or in Formgrader."""
        key = "mark", column, student
        return Given.of(self.event(key) or {"score": self._stored(key)})

    def ticked(self, column: str, student: str) -> list[Item]:
        """Return the items that an answer has."""
        given = self.given(column, student)
        return [each for each in self.rubrics[column].items if each.id in given.items]

    def comment(self, column: str, student: str) -> str:
        """Return the comment on an answer. The gradebook has no place for one on some checks."""
        key = "comment", column, student
        return str(self._stored(key) or self.event(key).get("text", ""))

    def is_flagged(self, student: str) -> bool:
        """Tell whether any of the student's notebooks is."""
        return any(each.flagged for each in self.grades.get(student, {}).values())

    def mark(self, column: str, student: str, given: Given, **facts: Any) -> None:
        """Give an answer its marks. The `facts` say who did, and to which `work`."""
        rubric, was = self.rubrics[column], self._stored(("mark", column, student))
        new = [
            i
            for i in rubric.items
            if i.id in given.items and not self.ledger.has_item(column, i.id)
        ]
        copies = [self._item(column, each) | {"is_copy": True} for each in new]
        if not self.ledger.has_start(column):  # so that a new build changes neither
            copies.append({"do": "start", "column": column, "marks": rubric.start})
        self.ledger.add(copies)
        place = {"do": "mark", "column": column, "student": student, "was": was}
        self._events.append(place | asdict(given) | facts)

    def remark(self, column: str, student: str, text: str, **facts: Any) -> None:
        """Give an answer its comment."""
        was = self._stored(("comment", column, student))
        place = {"do": "comment", "column": column, "student": student, "was": was}
        self._events.append(place | {"text": text} | facts)

    def agree(self, key: Key, history: list[str]) -> None:
        """Note that a tutor's changes have led to what is there, so that an older file can't."""
        self._events.append(_about("merged", key) | {"history": history})

    def edit(self, column: str, item: Item, *, removed: bool, **facts: Any) -> None:
        """Add, change or remove an item."""
        self._events.append(self._item(column, item) | {"removed": removed} | facts)

    def start(self, column: str, marks: float, **facts: Any) -> None:
        """Say what an answer has before any item."""
        self._events.append({"do": "start", "column": column, "marks": marks} | facts)

    def flag(self, student: str, *, on: bool, **facts: Any) -> None:
        """Turn the flag on the student's notebooks on or off."""
        notebooks = {each.notebook_id for each in self.grades[student].values()}
        rows = [{"id": each, "flagged": on} for each in notebooks]
        self._book.db.execute(update(api.SubmittedNotebook), rows)
        self._book.db.commit()
        self._load()
        self._events.append({"do": "flag", "student": student, "on": on} | facts)

    @staticmethod
    def _item(column: str, item: Item) -> Event:
        fields = {"text": item.text, "marks": item.marks, "is_cap": item.is_cap}
        return {"do": "item", "column": column, "item": item.id} | fields

"""Marks given by hand: the ledger has the reasons, and the gradebook has what counts.

We change a value in the gradebook only if it is still as we last saw it. So a later change in
Formgrader stands, and after a crash the gradebook catches up with the ledger.

Each value is tied to the fingerprint of the work that its marker saw. One that comes with none is
tied to the work that was last graded when we first see it. If other work has been graded since,
the value is outdated, and the student is flagged until a marker has looked again.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from filelock import FileLock
from nbgrader import api
from sqlalchemy import update

from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import database
from m269_grader.gradebook.graded import Graded
from m269_grader.gradebook.late import Deadline
from m269_grader.gradebook.ledger import Clash, Event, Given, Key, Ledger, about
from m269_grader.gradebook.questions import questions
from m269_grader.gradebook.rubric import Item, Rubric

Rows = dict[str, dict[str, Any]]  # by student, then column


class ManualMarks:
    """One assignment's marks by hand, as they were when it was last `opened`."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.ledger = assignment, Ledger(assignment)
        self.questions = questions(assignment)
        self.graded = Graded(assignment, self.questions, self.ledger)
        self.grades: Rows = {}
        self.comments: Rows = {}
        self.rubrics: dict[str, Rubric] = {}
        self.deadline = Deadline(assignment, None, {})
        self._events: list[Event] = []

    @contextmanager
    def opened(self, students: list[str] | None = None) -> Iterator["ManualMarks"]:
        """Read these students' marks, or everyone's. What the block gives is then saved."""
        self.ledger.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.ledger.path.with_name(".lock"))
        with lock, database.opened(self.assignment.course) as opened:
            self._book, self._students = database.Book(opened, self.assignment), students
            self._events, self.deadline = [], Deadline.of(self._book)
            self.ledger.read()
            self._load()
            self._settle()
            yield self
            self.save()

    def save(self) -> None:
        """Within `opened`, write what has been given so far."""
        self.ledger.add(events := self._take_events())
        if events:
            self._settle()

    def _load(self) -> None:
        self.grades = self._book.rows(api.Grade, self._students)
        self.comments = self._book.rows(api.Comment, self._students)

    def _settle(self) -> None:
        self.ledger.add([*self._twins_changes()])
        self.rubrics = {c: self.ledger.rubric(c, q.rubric) for c, q in self.questions.items()}
        updates, values = defaultdict[Any, list[dict[str, Any]]](list), []
        overridden = []
        for key in self.ledger.latest:
            if (row := self._row(key)) is None:
                continue
            has, wanted, last = self._stored(key), self._wanted(key), self.ledger.stored[key]
            if has not in (wanted, last):
                overridden.append(about("overridden", key))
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

        for student in [*self.grades]:
            self._tie(student)
        self.ledger.add(self._take_events())
        self._flag_outdated()

    def _twins_changes(self) -> Iterator[Event]:
        """A mark that was copied from an identical answer follows any correction of that one.

        Once it has a comment, a marker has looked at it, so it stays.
        """
        for (kind, column, student), copy in self.ledger.latest.items():
            source = self.ledger.latest.get((kind, column, copy.get("like", "")))
            if not source or source.get("alone") or Given.of(source) == Given.of(copy):
                continue
            is_twin = len({each.get("work", "").partition(".")[0] for each in (source, copy)}) == 1
            place = self.questions[column].comment if column in self.questions else column
            if is_twin and student in self.grades and not self.comment(place, student):
                was = self.ledger.stored[kind, column, student]
                facts = {"by": source["by"], "was": was, "like": source["student"]}
                start = {"do": kind, "column": column, "student": student, "work": copy["work"]}
                yield start | asdict(Given.of(source)) | facts

    def _take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _tie(self, student: str) -> None:
        """Tie the values that we haven't seen before to the work that was last graded."""
        values = self.values(student)
        if not (works := self.graded.of(student) if values else {}):
            return
        self._events += self.graded.news(student, works)
        for key in (each for each in values if self.work_of(each) is None):
            self.tie(key, works.get(self.graded.columns(key)[0], ""))
            for clash in self.clashes(student, key[1]) if key[0] == "mark" else []:
                self.settle(clash, by="Formgrader")  # where a later change wins

    def _flag_outdated(self) -> None:
        """Flag outdated values. If Formgrader has cleared that very flag, they have been seen."""
        notebooks = set[str]()
        for student in [*self.grades]:
            keys, raised = self.outdated(student), self.ledger.raised.get(student, [])
            works = self.graded.of(student) if keys else {}
            now = {key: works.get(self.graded.columns(key)[0], "") for key in keys}
            reasons = [f"{kind} {column} {work}" for (kind, column, _), work in now.items()]
            if not {*reasons} <= {*raised}:
                rows = [self._row(key) or next(iter(self.grades[student].values())) for key in keys]
                notebooks |= {row.notebook_id for row in rows}
                self._events.append({"do": "raised", "student": student, "outdated": reasons})
            elif not self.is_flagged(student):
                for key, work in now.items():
                    self.tie(key, work)
        self._set_flags(notebooks, on=True)  # first, or a crash could pass for a cleared flag
        self.ledger.add(self._take_events())

    def _set_flags(self, notebooks: set[str], *, on: bool) -> None:
        if notebooks:
            rows = [{"id": each, "flagged": on} for each in notebooks]
            self._book.db.execute(update(api.SubmittedNotebook), rows)
            self._book.db.commit()
            self._load()

    def _row(self, key: Key) -> Any:
        kind, column, student = key
        rows = self.comments if kind == "comment" else self.grades
        is_known = kind == "comment" or column in self.questions
        return rows.get(student, {}).get(column) if is_known else None

    def _stored(self, key: Key) -> Any:
        if (row := self._row(key)) is None:
            return None
        if key[0] == "extra":
            return row.extra_credit or None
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

    def marker(self, key: Key) -> str:
        """Return who gave a mark or a comment. One that we have no event for is Formgrader's."""
        return str(self.event(key).get("by", "Formgrader"))

    def is_copy(self, key: Key) -> bool:
        """Tell whether a mark is only an identical answer's, which nobody has given to this one."""
        return "like" in self.event(key)

    def given(self, column: str, student: str) -> Given:
        """Return what an answer has been given, here or in Formgrader."""
        key = "mark", column, student
        return Given.of(self.event(key) or {"score": self._stored(key)})

    def ticked(self, column: str, student: str) -> list[Item]:
        """Return the items that an answer has. Beside a free score, they are worth nothing."""
        given = self.given(column, student)
        items = [each for each in self.rubrics[column].items if each.id in given.items]
        return items if given.score is None else [Item(i.id, i.text, 0, False) for i in items]

    def comment(self, column: str, student: str) -> str:
        """Return the comment on an answer. The gradebook has no place for one on some checks."""
        key = "comment", column, student
        return str(self._stored(key) or self.event(key).get("text", ""))

    def values(self, student: str) -> dict[Key, Any]:
        """Return every mark, extra credit and comment that a student has been given by hand."""
        keys = [(k, c, student) for c in self.grades.get(student, {}) for k in ("mark", "extra")]
        found = {key: value for key in keys if (value := self._stored(key)) is not None}
        columns = [*self.comments.get(student, {}), *(q.comment for q in self.questions.values())]
        comments = {("comment", each, student): self.comment(each, student) for each in columns}
        return found | {key: text for key, text in comments.items() if text}

    def work_of(self, key: Key) -> str | None:
        """Return the fingerprint of the work that a value was given for, if that is known."""
        event, tie = self.event(key), self.ledger.ties.get(key)
        if tie and (event or tie["value"] == self._stored(key)):
            return str(tie["work"])
        return event.get("work")

    def is_current(self, key: Key, work: str) -> bool:
        """Tell whether a value that is given for `work` is for the work that was last graded."""
        return self.graded.is_for(self.graded.of(key[2]), key, work)

    def is_outdated(self, key: Key) -> bool:
        """Tell whether a value was given for other work than was last graded."""
        work = self.work_of(key)
        return work is not None and bool(self.graded.of(key[2])) and not self.is_current(key, work)

    def outdated(self, student: str) -> list[Key]:
        """Return the student's values that were given for other work than was last graded."""
        return [*filter(self.is_outdated, self.values(student))]

    def clashes(self, student: str, column: str | None = None) -> list[Clash]:
        """Return the unsettled clashes over the student's current work, or one answer in it."""
        return [
            each
            for each in self.ledger.clashes[student].values()
            if column in (None, each.column) and each.id not in self.ledger.settled
            if self.is_current(("mark", each.column, student), each.work)
        ]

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
        self._events.append(about("merged", key) | {"history": history})

    def tie(self, key: Key, work: str, **facts: Any) -> None:
        """Say which work a value is for, as it stands."""
        self._events.append(about("tie", key) | {"value": self._stored(key), "work": work} | facts)

    def note(self, events: list[Event]) -> None:
        """Add events that change no mark, such as a new version of some work."""
        self._events += events

    def hold(self, clash: Clash) -> None:
        """Keep a marker's version that can't be taken, until somebody settles it."""
        self._events.append({"do": "clash", "clash": asdict(clash)})

    def settle(self, clash: Clash, *, on: bool = True, **facts: Any) -> None:
        """Say that a clash is settled, so that its file brings it up no more. Or open it again."""
        place = {"do": "settle", "student": clash.student, "clash": clash.id}
        self._events.append(place | {"on": on, "met": clash.history} | facts)

    def offer_items(self, column: str) -> None:
        """Note the items that tutors are sent, so that their ticks outlast a change of wording."""
        new = [i for i in self.rubrics[column].items if not self.ledger.has_item(column, i.id)]
        self._events += [self._item(column, i) | {"is_copy": True, "is_offered": True} for i in new]

    def edit(self, column: str, item: Item, *, removed: bool, **facts: Any) -> None:
        """Add, change or remove an item."""
        self._events.append(self._item(column, item) | {"removed": removed} | facts)

    def start(self, column: str, marks: float, **facts: Any) -> None:
        """Say what an answer has before any item."""
        self._events.append({"do": "start", "column": column, "marks": marks} | facts)

    def flag(self, student: str, *, on: bool, **facts: Any) -> None:
        """Turn the flag on the student's notebooks on or off."""
        self._set_flags({each.notebook_id for each in self.grades[student].values()}, on=on)
        self._events.append({"do": "flag", "student": student, "on": on} | facts)

    @staticmethod
    def _item(column: str, item: Item) -> Event:
        fields = {"text": item.text, "marks": item.marks, "is_cap": item.is_cap}
        return {"do": "item", "column": column, "item": item.id} | fields

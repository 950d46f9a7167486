"""Giving manual marks, and keeping the gradebook in step with the ledger.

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

from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import database
from m269_grader.gradebook.late import Deadline
from m269_grader.gradebook.ledger import Conflict, Event, Key, ManualMark
from m269_grader.gradebook.marks_view import MarksView
from m269_grader.gradebook.rubric import Item


class ManualMarks(MarksView):
    """One assignment's manual marks, as they were when it was last `opened`.

    A method that gives something works only within `opened`. Its `facts` go into the event, and
    say such things as who gave it (`by`) and for which `work`::

        with ManualMarks(assignment).opened() as manual:
            work = manual.graded.fingerprints("s1")["why"]
            manual.give_mark("why", "s1", ManualMark.of({"score": 2}), by="North", work=work)
    """

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self.deadline = Deadline(assignment, due=None, extensions={})
        self._unsaved: list[Event] = []

    @contextmanager
    def opened(self, students: list[str] | None = None) -> Iterator["ManualMarks"]:
        """Read these students' marks, or everyone's. What the block gives is then saved."""
        self.ledger.path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.ledger.path.with_name(".lock"))
        with lock, database.opened(self.assignment.course) as gradebook:
            self._book, self._students = database.Book(gradebook, self.assignment), students
            self._unsaved, self.deadline = [], Deadline.of(self._book)
            self.ledger.read()
            self._load_rows()
            self._synchronise()
            yield self
            self.save()

    def save(self) -> None:
        """Write what has been given so far to the ledger, and then to the gradebook."""
        if self._unsaved:
            self._write_ledger()
            self._synchronise()

    def give_mark(self, column: str, student: str, mark: ManualMark, **facts: Any) -> None:
        """Give an answer its manual mark."""
        self._preserve_rubric(column, mark)
        was = self._gradebook_value(Key("mark", column, student))
        event = {"do": "mark", "column": column, "student": student, "was": was}
        self._unsaved.append(event | asdict(mark) | facts)

    def give_comment(self, column: str, student: str, text: str, **facts: Any) -> None:
        """Give an answer its comment."""
        was = self._gradebook_value(Key("comment", column, student))
        event = {"do": "comment", "column": column, "student": student, "was": was, "text": text}
        self._unsaved.append(event | facts)

    def note_merged(self, key: Key, history: list[str]) -> None:
        """Note that these changes of a tutor's are dealt with, so that no file makes them again."""
        self._unsaved.append(key.event("merged") | {"history": history})

    def tie(self, key: Key, work: str, **facts: Any) -> None:
        """Record which version of a student's answer a mark or a comment was given for.

        `work` is that version's digest. Whenever other work is graded, the mark shows as outdated.
        """
        event = key.event("tie") | {"value": self._gradebook_value(key), "work": work}
        self._unsaved.append(event | facts)

    def note(self, events: list[Event]) -> None:
        """Add events that change no mark, such as a new version of some work."""
        self._unsaved += events

    def hold(self, conflict: Conflict) -> None:
        """Set aside a mark and comment that clash with another marker's, for a person to choose."""
        self._unsaved.append({"do": "clash", "clash": asdict(conflict)})

    def settle(self, conflict: Conflict, *, on: bool = True, **facts: Any) -> None:
        """Record that two markers' disagreement is resolved, or with `on=False` open it again.

        Once it is settled, merging the same tutor's file doesn't bring it up again.
        """
        event = {"do": "settle", "student": conflict.student, "clash": conflict.id}
        self._unsaved.append(event | {"on": on, "met": conflict.history} | facts)

    def offer_items(self, column: str) -> None:
        """Log the items of a question's rubric, as they are about to be sent out to tutors.

        The ticks that come back then still count if the author rewords an item in the meantime.
        """
        self._unsaved += [
            _item_event(column, item) | {"is_copy": True, "is_offered": True}
            for item in self.rubrics[column].items
            if not self.ledger.has_item(column, item.id)
        ]

    def edit_item(self, column: str, item: Item, *, removed: bool, **facts: Any) -> None:
        """Add, change or remove an item of a question's rubric."""
        self._unsaved.append(_item_event(column, item) | {"removed": removed} | facts)

    def set_start(self, column: str, marks: float, **facts: Any) -> None:
        """Set the marks that an answer to a question has before any item is ticked."""
        self._unsaved.append({"do": "start", "column": column, "marks": marks} | facts)

    def flag(self, student: str, *, on: bool, **facts: Any) -> None:
        """Turn the flag on the student's notebooks on or off."""
        self._store_flags({grade.notebook_id for grade in self.grades[student].values()}, on=on)
        self._unsaved.append({"do": "flag", "student": student, "on": on} | facts)

    def _preserve_rubric(self, column: str, mark: ManualMark) -> None:
        """Copy the rubric items that a mark ticks, and the starting score, to the marking log.

        The mark then keeps its meaning if the assignment is rebuilt without those items.
        """
        rubric = self.rubrics[column]
        copies = [
            _item_event(column, item) | {"is_copy": True}
            for item in rubric.items
            if item.id in mark.items and not self.ledger.has_item(column, item.id)
        ]
        if not self.ledger.has_start(column):
            copies.append({"do": "start", "column": column, "marks": rubric.start})
        self.ledger.add(copies)

    def _load_rows(self) -> None:
        """Read the open students' grades and comments from the gradebook."""
        self.grades = self._book.rows(api.Grade, self._students)
        self.comments = self._book.rows(api.Comment, self._students)

    def _write_ledger(self) -> None:
        """Append the unsaved events to the ledger."""
        events, self._unsaved = self._unsaved, []
        self.ledger.add(events)

    def _synchronise(self) -> None:
        """Make nbgrader's gradebook and our marking log agree, since either may have changed.

        Then work out the late penalties again, and flag marks that were given for replaced work.
        """
        self.ledger.add([*self._corrections_of_copies()])
        self.rubrics = {
            column: self.ledger.rubric(column, question.rubric)
            for column, question in self.questions.items()
        }
        self._store_values()
        if self.deadline.store_penalties(self._book, self.grades):
            self._load_rows()
        marked_by_hand = [student for student in self.grades if self.values(student)]
        for student in marked_by_hand:
            self._tie_new_values(student)
        self._write_ledger()
        self._flag_outdated(marked_by_hand)

    def _corrections_of_copies(self) -> Iterator[Event]:
        """Yield log entries that pass a corrected mark on to the identical answers that copied it.

        Once a copy has a comment, a marker has looked at it, so it stays.
        """
        for key, copy in self.ledger.latest.items():
            kind, column, student = key
            twin = self.ledger.latest.get(Key(kind, column, copy.get("like", "")))
            if not twin or twin.get("alone") or ManualMark.of(twin) == ManualMark.of(copy):
                continue
            answers = {event.get("work", "").partition(".")[0] for event in (twin, copy)}
            comment_column = self.questions[column].comment if column in self.questions else column
            if len(answers) > 1 or student not in self.grades:
                continue
            if not self.comment(comment_column, student):
                event = {"do": kind, "column": column, "student": student, "work": copy["work"]}
                facts = {"by": twin["by"], "was": self.ledger.stored[key], "like": twin["student"]}
                yield event | asdict(ManualMark.of(twin)) | facts

    def _store_values(self) -> None:
        """Write the ledger's values to the gradebook, except where Formgrader has changed one."""
        updates: database.Updates = defaultdict(list)
        stored, overridden = [], []
        for key in self.ledger.latest:
            if (row := self._row(key)) is None:
                continue
            actual, wanted = self._gradebook_value(key), self._ledger_value(key)
            last_seen = self.ledger.stored[key]
            if actual not in (wanted, last_seen):
                overridden.append(key.event("overridden"))
            elif wanted != last_seen:
                stored.append([*key, wanted])
                if actual != wanted:  # they are equal if we were killed just after storing it
                    model, change = _row_update(key, row, wanted)
                    updates[model].append(change)
        self._book.update(updates)
        self._book.db.commit()
        self.ledger.add(overridden)
        if stored:
            self.ledger.add([{"do": "stored", "values": stored}])
            self._load_rows()

    def _tie_new_values(self, student: str) -> None:
        """Record which work a student's marks and comments are for, where that isn't yet known.

        Those from Formgrader may not say, so they are taken to be for the work last graded. One
        that has only the first part of a fingerprint is given the rest, once that is known.
        """
        if not (fingerprints := self.graded.fingerprints(student)):
            return
        self._unsaved += self.graded.version_events(student, fingerprints)
        for key in self.values(student):
            seen, column = self.work_of(key), self.graded.columns(key)[0]
            if seen is None:
                self.tie(key, fingerprints.get(column, ""))
            elif whole := self.graded.with_second_part(student, column, seen):
                self.tie(key, whole)
            if seen is None and key.kind == "mark":
                for conflict in self.conflicts(student, key.column):
                    self.settle(conflict, by="Formgrader")  # where a later change wins

    def _flag_outdated(self, students: list[str]) -> None:
        """Flag for another look each student whose marks by hand were given for replaced work.

        If we raised that very flag before and someone has cleared it in Formgrader, they have
        looked, so the marks are recorded as being for the current work.
        """
        notebook_ids = set[str]()
        for student in students:
            current = {
                key: self.graded.fingerprints(student).get(self.graded.columns(key)[0], "")
                for key in self.outdated(student)
            }
            reasons = [f"{key.kind} {key.column} {work}" for key, work in current.items()]
            if not set(reasons).issubset(self.ledger.raised.get(student, [])):
                for key in current:
                    row = self._row(key) or next(iter(self.grades[student].values()))
                    notebook_ids.add(row.notebook_id)
                self._unsaved.append({"do": "raised", "student": student, "outdated": reasons})
            elif not self.is_flagged(student):
                for key, work in current.items():
                    self.tie(key, work)
        self._store_flags(notebook_ids, on=True)  # first, or a crash could pass for a cleared flag
        self._write_ledger()

    def _store_flags(self, notebook_ids: set[str], *, on: bool) -> None:
        """Turn the gradebook's flag on these submitted notebooks on or off."""
        if notebook_ids:
            rows = [{"id": notebook_id, "flagged": on} for notebook_id in notebook_ids]
            self._book.update({api.SubmittedNotebook: rows})
            self._book.db.commit()
            self._load_rows()


def _row_update(key: Key, row: Any, value: Any) -> tuple[Any, dict[str, Any]]:
    """Return the gradebook's model for a mark or a comment, and the change that stores `value`."""
    if key.kind == "comment":
        return api.Comment, {"id": row.id, "manual_comment": value}
    awaits_marker = value is None and row.auto_score is None
    return api.Grade, {"id": row.id, "manual_score": value, "needs_manual_grade": awaits_marker}


def _item_event(column: str, item: Item) -> Event:
    """Return the event that puts an item into a question's rubric."""
    fields = {"text": item.text, "marks": item.marks, "is_cap": item.is_cap}
    return {"do": "item", "column": column, "item": item.id} | fields

"""Making the changes that a marking page sends, or saves in a tutor's file. store.js writes them.

A change has an `id`, and says what to `do`. One to a mark or a comment names its `students`, each
with the fingerprint of the work on the screen, and may say which mark and comment its marker `saw`.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Conflict, Event, Key, ManualMark
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import WHOLE, is_same
from m269_grader.gradebook.rubric import Item
from m269_grader.marking.answers import outdated_off_the_page
from m269_grader.report.pages import number

NOT_UNDONE = "that answer has been marked elsewhere since, so nothing was undone"
REPLACED = "that was for work which has been replaced, and the new work has its marks"


def apply_change(manual: ManualMarks, change: Event, by: str) -> None:
    """Make and save one of a marker's changes, unless it has been made before."""
    change_id = str(change["id"])
    try:
        if change["do"] in ("mark", "comment"):
            _change_answers(manual, change, by)
        elif change_id not in manual.ledger.seen[None]:
            _change_rubric_or_doubt(manual, change, {"id": change_id, "by": by})
    finally:
        manual.save()


def _change_rubric_or_doubt(manual: ManualMarks, change: Event, facts: Event) -> None:
    """Edit a rubric's item or its start, settle a conflict, or turn flags on or off."""
    column = change.get("column", "")
    match change["do"]:
        case "item":
            item = item_in(manual, change)
            manual.edit_item(column, item, removed=bool(change.get("removed")), **facts)
        case "start":
            marks = _marks_within(change["marks"], 0, manual.questions[column].out_of)
            manual.set_start(column, marks, **facts)
        case "settle":
            conflict = manual.ledger.conflicts[change["student"]][change["clash"]]
            manual.settle(conflict, on=bool(change["on"]), **facts)
        case _:
            _change_flags(manual, change, facts)


def _change_flags(manual: ManualMarks, change: Event, facts: Event) -> None:
    """Set or clear flags. Clearing one on the current work accepts what the page can't change."""
    for student, work in change["students"].items():
        manual.flag(student, on=bool(change["on"]), **facts)
        current = manual.graded.fingerprints(student)
        if not change["on"] and is_same(current.get(WHOLE, ""), str(work)):
            for key in outdated_off_the_page(manual, student):
                manual.tie(key, current[manual.graded.columns(key)[0]])


def _change_answers(manual: ManualMarks, change: Event, by: str) -> None:
    """Give each student in a change its mark or comment, and then raise any first refusal."""
    refusals = []
    for student, work in change["students"].items():
        if student not in manual.grades:
            raise Problem(f"{student} is no longer in the gradebook")
        if refusal := _AnswerChange(manual, change, student, work=str(work), by=by).make():
            refusals.append(refusal)
    if refusals:
        raise Problem(refusals[0])


@dataclass
class _AnswerChange:
    """A change to a mark or a comment, as it applies to one student."""

    manual: ManualMarks
    change: Event
    student: str
    work: str  # the fingerprint of the work on the marker's screen
    by: str

    @property
    def facts(self) -> Event:
        """What the ledger records of the change, beside the mark or the comment."""
        return {"id": str(self.change["id"]), "by": self.by, "work": self.work}

    def make(self) -> str:
        """Apply a marker's change of mark or comment to one student, unless that has been done.

        Return "", or the reason for refusing it: it is for replaced work, or would undo another's.
        """
        manual, change = self.manual, self.change
        key = Key(change["do"], change["column"], self.student)
        if self.facts["id"] in manual.ledger.seen[key]:
            return ""
        has_current_value = key in manual.values(self.student) and not manual.is_outdated(key)
        unseen = self._unseen_version()
        if change.get("undoes"):
            if unseen:
                return NOT_UNDONE
        elif has_current_value and not manual.graded.is_current(key, self.work):
            return REPLACED
        if unseen and not self._adds_to(unseen):
            self._replace(unseen)
        elif key.kind == "comment":
            self._give_comment(key)
        elif unseen or "saw" not in change:
            self._give_mark(key.column, self._changed(manual.given(key.column, self.student)))
        else:
            self._give_mark(key.column, self._changed(ManualMark.of(change["saw"])))
        return ""

    def _unseen_version(self) -> Conflict | None:
        """Return the answer's stored mark and comment, if this marker's page didn't show them.

        They were given elsewhere after the page was loaded, and mustn't be overwritten unnoticed.
        """
        manual, student = self.manual, self.student
        if not (saw := self.change.get("saw")):
            return None
        column = self.change.get("question") or self.change["column"]
        mark_key, comment_key = manual.answer_keys(column, student)
        mark, comment = manual.mark_and_comment(column, student)
        copy_gives_way = manual.is_copy(mark_key) and self.change["do"] == "mark"
        unseen_keys = []
        if mark.done and mark != ManualMark.of(saw) and not copy_gives_way:
            unseen_keys.append(mark_key)
        if comment not in ("", saw["comment"]):
            unseen_keys.append(comment_key)
        for key in filter(self._is_for_same_work, unseen_keys):
            return Conflict(
                id=f"{self.facts['id']} {student}",
                column=column,
                student=student,
                by=manual.marker(key),
                given=mark,
                comment=comment,
                work=self.work,
            )
        return None

    def _is_for_same_work(self, key: Key) -> bool:
        """Tell whether a stored value was given for the work that is on the marker's screen."""
        work, graded = self.manual.work_of(key), self.manual.graded
        if work is None or is_same(work, self.work):
            return True
        # A comment that several checks share may have been given under another of them.
        return graded.is_current(key, work) and graded.is_current(key, self.work)

    def _adds_to(self, unseen: Conflict) -> bool:
        """Tell whether this change can be added to a stored mark that the page didn't show.

        It can if it is a tick or a comment, and the same marker gave that mark, as in another tab.
        """
        if self.manual.is_copy(Key("mark", unseen.column, self.student)):
            return False  # they didn't give it themselves
        change = self.change
        is_tick = ("on" in change or "off" in change) and "items" not in change
        is_addition = change["do"] == "comment" or (is_tick and unseen.given.score is None)
        return unseen.by == self.by and is_addition

    def _replace(self, unseen: Conflict) -> None:
        """Save what is on the marker's screen over a stored mark that their page didn't show.

        If the marks differ, the `unseen` one is kept as a conflict for a person to settle. If they
        agree, the two comments are joined.
        """
        mark, comment = ManualMark.of(self.change["saw"]), str(self.change["saw"]["comment"])
        if self.change["do"] == "mark":
            mark = self._changed(mark)
        else:
            comment = str(self.change["text"])
        if mark == unseen.given:  # they agree, so no comment need be lost
            comment = "\n\n".join(filter(None, dict.fromkeys([unseen.comment, comment])))
        else:
            self.manual.hold(unseen)
        self._give_mark(unseen.column, mark)
        comment_column = self.manual.questions[unseen.column].comment
        self.manual.give_comment(comment_column, self.student, comment, **self.facts)

    def _changed(self, before: ManualMark) -> ManualMark:
        """Return the mark that the change makes of `before`, refusing an impossible score."""
        mark = before.changed(self.change)
        if mark.score != self.change.get(
            "restores"
        ):  # Formgrader allows more, and undo restores it
            check_score(self.manual, self.change["column"], mark)
        return mark

    def _give_mark(self, column: str, mark: ManualMark) -> None:
        """Give the mark. One that is only repeated, or brought back by undo, keeps its marker."""
        manual, key, by = self.manual, Key("mark", column, self.student), self.by
        is_repeated = mark.done and mark == manual.given(column, self.student)
        if self.change.get("undoes"):
            by = str(self.change.get("marker") or by)
        elif is_repeated and not (manual.is_copy(key) or manual.is_outdated(key)):
            by = manual.marker(key)
        facts = self.facts | {"by": by, "alone": bool(self.change.get("alone"))}
        manual.give_mark(column, self.student, mark, **facts)

    def _give_comment(self, key: Key) -> None:
        """Give the comment, after any that another tab or Formgrader has written meanwhile."""
        stored, text = self.manual.comment(key.column, self.student), str(self.change["text"])
        is_unseen = stored != self.change["base"] and stored not in text
        if is_unseen and self._is_for_same_work(key):
            text = f"{stored}\n\n{text}".strip()
        self.manual.give_comment(key.column, self.student, text, **self.facts)


def check_score(manual: ManualMarks, column: str, mark: ManualMark) -> None:
    """Refuse a free score that the question can't have."""
    _marks_within(mark.score or 0, 0, manual.questions[column].out_of)


def item_in(manual: ManualMarks, change: Event) -> Item:
    """Return the rubric's item that a change describes, refusing impossible marks."""
    most, is_cap = manual.questions[change["column"]].out_of, bool(change["is_cap"])
    marks = _marks_within(change["marks"], 0 if is_cap else -most, most)
    return Item(str(change["item"]), str(change["text"]), marks, is_cap)


def _marks_within(value: Any, least: float, most: float) -> float:
    """Return a value as a number of marks, or refuse it if it is outside these limits."""
    marks = float(value)
    if not (math.isfinite(marks) and least <= marks <= most):
        raise Problem(f"{marks:g} isn't a mark from {number(least)} to {number(most)}")
    return marks


@contextmanager
def refusing_malformed(complaint: str) -> Iterator[None]:
    """Turn any error from reading plain data of the wrong shape into this complaint."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise Problem(complaint) from None

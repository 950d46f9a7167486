"""The changes that a marking page sends, or saves in a tutor's file. store.js makes them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Clash, Event, Given, Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import WHOLE, is_same
from m269_grader.gradebook.rubric import Item
from m269_grader.marking.answers import unplaced
from m269_grader.report.pages import number


def apply(manual: ManualMarks, change: Event, by: str) -> None:
    """Make a change, unless it has been made."""
    facts, column = {"id": str(change["id"]), "by": by}, change.get("column", "")
    try:
        if change["do"] in ("mark", "comment"):
            _give(manual, change, facts)
        elif facts["id"] in manual.ledger.seen[None]:
            return
        elif change["do"] == "item":
            manual.edit(
                column, item_in(manual, change), removed=bool(change.get("removed")), **facts
            )
        elif change["do"] == "start":
            manual.start(
                column, _within(change["marks"], 0, manual.questions[column].out_of), **facts
            )
        elif change["do"] == "settle":
            clash = manual.ledger.clashes[change["student"]][change["clash"]]
            manual.settle(clash, on=bool(change["on"]), **facts)
        else:
            _flag(manual, change, facts)
    finally:
        manual.save()


def _give(manual: ManualMarks, change: Event, facts: Event) -> None:
    """Give each student the mark or comment. One for old work never replaces one for the new."""
    refusals = []
    for student, work in change["students"].items():
        key, own = (change["do"], change["column"], student), facts | {"work": str(work)}
        if student not in manual.grades:
            raise Problem(f"{student} is no longer in the gradebook")
        if facts["id"] in manual.ledger.seen[key]:
            continue
        is_marked_anew = key in manual.values(student) and not manual.is_outdated(key)
        unseen = _unseen(manual, change, student, own)
        if change.get("undoes") and unseen:
            refusals.append("that answer has been marked elsewhere since, so nothing was undone")
        elif is_marked_anew and not (change.get("undoes") or manual.is_current(key, str(work))):
            refusals.append(
                "that was for work which has been replaced, and the new work has its marks"
            )
        elif unseen and not _adds_to(manual, unseen, change, facts["by"]):
            _set_against(manual, unseen, change, own)
        elif change["do"] == "mark":
            _mark(manual, change, student, own, is_added=bool(unseen) or "saw" not in change)
        else:
            _comment(manual, change, student, own)
    if refusals:
        raise Problem(refusals[0])


def _unseen(manual: ManualMarks, change: Event, student: str, facts: Event) -> Clash | None:
    """Return what has been given to the same work, if the page that made the change lacked it."""
    if not (saw := change.get("saw")):
        return None
    column = change.get("question") or change["column"]
    mark, remark = ("mark", column, student), ("comment", manual.questions[column].comment, student)
    given, comment = manual.given(column, student), manual.comment(*remark[1:])
    gives_way = manual.is_copy(mark) and change["do"] == "mark"
    new = [mark] if given.done and given != Given.of(saw) and not gives_way else []
    new += [remark] if comment not in ("", saw["comment"]) else []
    for key in (each for each in new if _is_for_same_work(manual, each, facts)):
        by, name = manual.marker(key), f"{facts['id']} {student}"
        return Clash(name, column, student, by, given, comment, facts["work"])
    return None


def _adds_to(manual: ManualMarks, unseen: Clash, change: Event, by: str) -> bool:
    """One marker's ticks, or comments, in two tabs are put together."""
    if manual.is_copy(("mark", unseen.column, unseen.student)):  # they didn't give it themselves
        return False
    is_tick = ("on" in change or "off" in change) and "items" not in change
    is_addition = change["do"] == "comment" or (is_tick and unseen.given.score is None)
    return unseen.by == by and is_addition


def _set_against(manual: ManualMarks, unseen: Clash, change: Event, facts: Event) -> None:
    """Give the answer just what is on the marker's screen, and hold the other version beside it."""
    given, comment = Given.of(change["saw"]), str(change["saw"]["comment"])
    if change["do"] == "mark":
        given = _changed(manual, given, change)
    else:
        comment = str(change["text"])
    if given == unseen.given:  # they agree, so no comment need be lost
        comment = "\n\n".join(filter(None, dict.fromkeys([unseen.comment, comment])))
    else:
        manual.hold(unseen)
    _store(manual, ("mark", unseen.column, unseen.student), given, change, facts)
    manual.remark(manual.questions[unseen.column].comment, unseen.student, comment, **facts)


def _mark(
    manual: ManualMarks, change: Event, student: str, facts: Event, *, is_added: bool
) -> None:
    """Change the marks that were on the screen or, if it `is_added`, those that the course has."""
    column = change["column"]
    before = manual.given(column, student) if is_added else Given.of(change["saw"])
    _store(manual, ("mark", column, student), _changed(manual, before, change), change, facts)


def _store(manual: ManualMarks, key: Key, given: Given, change: Event, facts: Event) -> None:
    """Give the mark. One that is only repeated, or brought back by an undo, keeps its marker."""
    _, column, student = key
    by = facts["by"]
    if change.get("undoes"):
        by = str(change.get("marker") or by)
    elif given == manual.given(column, student) and not (
        manual.is_copy(key) or manual.is_outdated(key)
    ):
        by = manual.marker(key) if given.done else by
    manual.mark(column, student, given, **facts | {"by": by}, alone=bool(change.get("alone")))


def _changed(manual: ManualMarks, before: Given, change: Event) -> Given:
    given = before.changed(change)
    if given.score != change.get("restores"):  # Formgrader allows more, and undo may bring it back
        check_score(manual, change["column"], given)
    return given


def _flag(manual: ManualMarks, change: Event, facts: Event) -> None:
    for student, work in change["students"].items():
        manual.flag(student, on=bool(change["on"]), **facts)
        works = manual.graded.of(student)
        if not change["on"] and is_same(works.get(WHOLE, ""), str(work)):
            for key in unplaced(manual, student):
                manual.tie(key, works[manual.graded.columns(key)[0]])


def _comment(manual: ManualMarks, change: Event, student: str, facts: Event) -> None:
    """Keep both texts if another tab, or Formgrader, has written one that this page hadn't seen."""
    column = change["column"]
    now, text = manual.comment(column, student), str(change["text"])
    is_unseen = now != change["base"] and now not in text
    if is_unseen and _is_for_same_work(manual, ("comment", column, student), facts):
        text = f"{now}\n\n{text}".strip()
    manual.remark(column, student, text, **facts)


def _is_for_same_work(manual: ManualMarks, key: Key, facts: Event) -> bool:
    """Tell whether a change may build on a value that its marker hasn't seen."""
    work = manual.work_of(key)
    if work is None or is_same(work, facts["work"]):
        return True
    return manual.is_current(key, work) and manual.is_current(
        key, facts["work"]
    )  # a shared comment


def check_score(manual: ManualMarks, column: str, given: Given) -> None:
    """Refuse a free score that the question can't have."""
    _within(given.score or 0, 0, manual.questions[column].out_of)


def item_in(manual: ManualMarks, change: Event) -> Item:
    """Return the item that a change describes."""
    most, is_cap = manual.questions[change["column"]].out_of, bool(change["is_cap"])
    marks = _within(change["marks"], 0 if is_cap else -most, most)
    return Item(str(change["item"]), str(change["text"]), marks, is_cap)


def _within(value: Any, least: float, most: float) -> float:
    if not (math.isfinite(marks := float(value)) and least <= marks <= most):
        raise Problem(f"{marks:g} isn't a mark from {number(least)} to {number(most)}")
    return marks


@contextmanager
def well_formed(complaint: str) -> Iterator[None]:
    """Turn any error from reading plain data of the wrong shape into this complaint."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise Problem(complaint) from None

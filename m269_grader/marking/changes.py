"""The changes that a marking page sends, or saves in a tutor's file. store.js makes them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from m269_grader.course import Problem
from m269_grader.course.hand import Hand
from m269_grader.course.ledger import Clash, Event, Given, Key
from m269_grader.course.responses import WHOLE, is_same
from m269_grader.course.rubric import Item
from m269_grader.marking.answers import unplaced
from m269_grader.report.pages import number


def apply(hand: Hand, change: Event, by: str) -> None:
    """Make a change, unless it has been made."""
    facts, column = {"id": str(change["id"]), "by": by}, change.get("column", "")
    try:
        if change["do"] in ("mark", "comment"):
            _give(hand, change, facts)
        elif facts["id"] in hand.ledger.seen[None]:
            return
        elif change["do"] == "item":
            hand.edit(column, item_in(hand, change), removed=bool(change.get("removed")), **facts)
        elif change["do"] == "start":
            hand.start(column, _within(change["marks"], 0, hand.questions[column].out_of), **facts)
        elif change["do"] == "settle":
            clash = hand.ledger.clashes[change["student"]][change["clash"]]
            hand.settle(clash, on=bool(change["on"]), **facts)
        else:
            _flag(hand, change, facts)
    finally:
        hand.save()


def _give(hand: Hand, change: Event, facts: Event) -> None:
    """Give each student the mark or comment. One for old work never replaces one for the new."""
    refusals = []
    for student, work in change["students"].items():
        key, own = (change["do"], change["column"], student), facts | {"work": str(work)}
        if student not in hand.grades:
            raise Problem(f"{student} is no longer in the gradebook")
        if facts["id"] in hand.ledger.seen[key]:
            continue
        is_marked_anew = key in hand.values(student) and not hand.is_outdated(key)
        unseen = _unseen(hand, change, student, own)
        if change.get("undoes") and unseen:
            refusals.append("that answer has been marked elsewhere since, so nothing was undone")
        elif is_marked_anew and not (change.get("undoes") or hand.is_current(key, str(work))):
            refusals.append(
                "that was for work which has been replaced, and the new work has its marks"
            )
        elif unseen and not _adds_to(hand, unseen, change, facts["by"]):
            _set_against(hand, unseen, change, own)
        elif change["do"] == "mark":
            _mark(hand, change, student, own, is_added=bool(unseen) or "saw" not in change)
        else:
            _comment(hand, change, student, own)
    if refusals:
        raise Problem(refusals[0])


def _unseen(hand: Hand, change: Event, student: str, facts: Event) -> Clash | None:
    """Return what has been given to the same work, if the page that made the change lacked it."""
    if not (saw := change.get("saw")):
        return None
    column = change.get("question") or change["column"]
    mark, remark = ("mark", column, student), ("comment", hand.questions[column].comment, student)
    given, comment = hand.given(column, student), hand.comment(*remark[1:])
    gives_way = hand.is_copy(mark) and change["do"] == "mark"
    new = [mark] if given.done and given != Given.of(saw) and not gives_way else []
    new += [remark] if comment not in ("", saw["comment"]) else []
    for key in (each for each in new if _is_for_same_work(hand, each, facts)):
        by, name = hand.marker(key), f"{facts['id']} {student}"
        return Clash(name, column, student, by, given, comment, facts["work"])
    return None


def _adds_to(hand: Hand, unseen: Clash, change: Event, by: str) -> bool:
    """One marker's ticks, or comments, in two tabs are put together."""
    if hand.is_copy(("mark", unseen.column, unseen.student)):  # they didn't give it themselves
        return False
    is_tick = ("on" in change or "off" in change) and "items" not in change
    is_addition = change["do"] == "comment" or (is_tick and unseen.given.score is None)
    return unseen.by == by and is_addition


def _set_against(hand: Hand, unseen: Clash, change: Event, facts: Event) -> None:
    """Give the answer just what is on the marker's screen, and hold the other version beside it."""
    given, comment = Given.of(change["saw"]), str(change["saw"]["comment"])
    if change["do"] == "mark":
        given = _changed(hand, given, change)
    else:
        comment = str(change["text"])
    if given == unseen.given:  # they agree, so no comment need be lost
        comment = "\n\n".join(filter(None, dict.fromkeys([unseen.comment, comment])))
    else:
        hand.hold(unseen)
    _store(hand, ("mark", unseen.column, unseen.student), given, change, facts)
    hand.remark(hand.questions[unseen.column].comment, unseen.student, comment, **facts)


def _mark(hand: Hand, change: Event, student: str, facts: Event, *, is_added: bool) -> None:
    """Change the marks that were on the screen or, if it `is_added`, those that the course has."""
    column = change["column"]
    before = hand.given(column, student) if is_added else Given.of(change["saw"])
    _store(hand, ("mark", column, student), _changed(hand, before, change), change, facts)


def _store(hand: Hand, key: Key, given: Given, change: Event, facts: Event) -> None:
    """Give the mark. One that is only repeated, or brought back by an undo, keeps its marker."""
    _, column, student = key
    by = facts["by"]
    if change.get("undoes"):
        by = str(change.get("marker") or by)
    elif given == hand.given(column, student) and not (hand.is_copy(key) or hand.is_outdated(key)):
        by = hand.marker(key) if given.done else by
    hand.mark(column, student, given, **facts | {"by": by}, alone=bool(change.get("alone")))


def _changed(hand: Hand, before: Given, change: Event) -> Given:
    given = before.changed(change)
    if given.score != change.get("restores"):  # Formgrader allows more, and undo may bring it back
        check_score(hand, change["column"], given)
    return given


def _flag(hand: Hand, change: Event, facts: Event) -> None:
    for student, work in change["students"].items():
        hand.flag(student, on=bool(change["on"]), **facts)
        works = hand.graded.of(student)
        if not change["on"] and is_same(works.get(WHOLE, ""), str(work)):
            for key in unplaced(hand, student):
                hand.tie(key, works[hand.graded.columns(key)[0]])


def _comment(hand: Hand, change: Event, student: str, facts: Event) -> None:
    """Keep both texts if another tab, or Formgrader, has written one that this page hadn't seen."""
    column = change["column"]
    now, text = hand.comment(column, student), str(change["text"])
    is_unseen = now != change["base"] and now not in text
    if is_unseen and _is_for_same_work(hand, ("comment", column, student), facts):
        text = f"{now}\n\n{text}".strip()
    hand.remark(column, student, text, **facts)


def _is_for_same_work(hand: Hand, key: Key, facts: Event) -> bool:
    """Tell whether a change may build on a value that its marker hasn't seen."""
    work = hand.work_of(key)
    if work is None or is_same(work, facts["work"]):
        return True
    return hand.is_current(key, work) and hand.is_current(key, facts["work"])  # a shared comment


def check_score(hand: Hand, column: str, given: Given) -> None:
    """Refuse a free score that the question can't have."""
    _within(given.score or 0, 0, hand.questions[column].out_of)


def item_in(hand: Hand, change: Event) -> Item:
    """Return the item that a change describes."""
    most, is_cap = hand.questions[change["column"]].out_of, bool(change["is_cap"])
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

"""The changes that a marking page sends, or saves in a tutor's file. store.js makes them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from m269_grader.course import Problem
from m269_grader.course.hand import Hand
from m269_grader.course.ledger import Event, Given
from m269_grader.course.rubric import Item
from m269_grader.report.pages import number


def apply(hand: Hand, change: Event, by: str) -> None:
    """Make a change, unless it has been made."""
    facts, column = {"id": str(change["id"]), "by": by}, change.get("column", "")
    if change["do"] in ("mark", "comment"):
        for student, work in change["students"].items():
            if student not in hand.grades:
                raise Problem(f"{student} is no longer in the gradebook")
            if facts["id"] not in hand.ledger.seen[change["do"], column, student]:
                make = _mark if change["do"] == "mark" else _comment
                make(hand, change, student, facts | {"work": str(work)})
    elif facts["id"] in hand.ledger.seen[None]:
        return
    elif change["do"] == "item":
        hand.edit(column, item_in(hand, change), removed=bool(change.get("removed")), **facts)
    elif change["do"] == "start":
        hand.start(column, _within(change["marks"], 0, hand.questions[column].out_of), **facts)
    else:
        for student in change["students"]:
            hand.flag(student, on=bool(change["on"]), **facts)
    hand.save()


def _mark(hand: Hand, change: Event, student: str, facts: Event) -> None:
    column = change["column"]
    given = hand.given(column, student).changed(change)
    if given.score != change.get("restores"):  # Formgrader allows more, and undo may bring it back
        check_score(hand, column, given)
    hand.mark(column, student, given, **facts, alone=bool(change.get("alone")))


def _comment(hand: Hand, change: Event, student: str, facts: Event) -> None:
    """Keep both texts if another tab, or Formgrader, has written one that this page hadn't seen."""
    now, text = hand.comment(change["column"], student), str(change["text"])
    if now != change["base"] and now not in text:
        text = f"{now}\n\n{text}".strip()
    hand.remark(change["column"], student, text, **facts)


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

"""Taking in marks from files. Every file is read before anything changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from m269_grader.course import Problem
from m269_grader.course.hand import Hand
from m269_grader.course.ledger import Given
from m269_grader.marking import changes, returned, typed
from m269_grader.marking.answers import Answers
from m269_grader.marking.offer import Offer, Offers
from m269_grader.report.pages import number
from m269_grader.report.results import Result

CLASH = "Not taken, because the course has something else. Settle these on the marking page"
CHANGED = "Not taken, because the work has changed since, or isn't graded"
CORRECTED = "Changed, since the same file gave another mark before"
EXTRA = "Taken, and Formgrader's extra credit is added"


@dataclass
class Merged:
    """How many marks and comments were new, and what to look at, under each reason."""

    taken: int = 0
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def is_whole(self) -> bool:
        """Whether every mark given by hand was taken."""
        return not any(self.lists.get(each) for each in (CLASH, CHANGED, typed.STRAY))

    @property
    def left_nothing(self) -> bool:
        """Whether the course now has all that the files held."""
        return not any(self.lists[each] for each in self.lists.keys() - {CORRECTED, EXTRA})


def merge(hand: Hand, answers: Answers, results: list[Result], paths: Sequence[Path]) -> Merged:
    """Take what doesn't clash with the course."""
    done, read = Merged(), list[Offers]()
    works = {(column, each.student): each.work for column, own in answers.items() for each in own}
    for (column, student), work in [*works.items()]:
        works.setdefault((f"comment {hand.questions[column].comment}", student), work)
    with hand.opened():
        for path in paths:
            if path.is_dir():
                raise Problem(f"{path} is a folder. Name the files in it.")
            is_theirs = returned.is_tutors(path)
            read.append(returned.read(path, hand) if is_theirs else typed.read(path, hand, results))
        for path, offers in zip(paths, read):
            for change in offers.changes:
                changes.apply(hand, change, offers.by)
            for offer in offers.offers:
                kind, column, student = offer.key
                now = works.get((column if kind == "mark" else f"comment {column}", student))
                _take(hand, offers, offer, now, path, done)
            hand.save()
            for title, lines in offers.lists.items():
                done.lists[title] += lines
    return done


def _take(
    hand: Hand, file: Offers, offer: Offer, work: str | None, path: Path, done: Merged
) -> None:
    kind, column, student = offer.key
    if offer.history and offer.history[-1] in hand.ledger.seen[offer.key]:
        return  # this file, or a later one of the same tutor's, has been merged
    now = hand.given(column, student) if kind == "mark" else hand.comment(column, student)
    last, where = hand.event(offer.key), f"{student}, {column}"
    is_same_work = work is not None and (offer.works is None or work in offer.works)
    if not is_same_work:
        done.lists[CHANGED].append(f"{where}: {path.name} has {_said(hand, offer, offer.value)}")
        return
    is_own = last.get("id") in offer.history or file.owns(last)
    is_current = last.get("work", work) == work
    if now == offer.value and is_current:
        hand.agree(offer.key, offer.history)
        return
    ticked = offer.value.items if isinstance(offer.value, Given) else ()
    if ticked and {*ticked} - {each.id for each in hand.rubrics[column].items}:
        done.lists[CLASH].append(f"{where}: {path.name} ticks an item that the rubric has lost")
    elif not (is_own or now == offer.base or "like" in last):  # a twin's marks give way
        theirs, ours = (_said(hand, offer, each) for each in (offer.value, now))
        by = last.get("by", "Formgrader")
        done.lists[CLASH].append(f"{where}: {path.name} has {theirs}, and {by} gave {ours}")
    else:
        facts = {"by": file.by, "work": work, "source": file.source, "history": offer.history}
        facts |= {"id": "".join(offer.history[-1:])}
        if isinstance(offer.value, Given):
            # A spreadsheet's blank changes nothing, so its marks don't pass to identical answers.
            hand.mark(column, student, offer.value, **facts, alone=bool(file.source))
            if file.owns(last):
                change = " to ".join(_said(hand, offer, each) for each in (now, offer.value))
                done.lists[CORRECTED].append(f"{where}: from {change}")
            if file.source and (extra := hand.grades[student][column].extra_credit):
                done.lists[EXTRA].append(f"{where}: {number(offer.value.score)} + {number(extra)}")
        else:
            hand.remark(column, student, offer.value, **facts)
        done.taken += 1


def _said(hand: Hand, offer: Offer, value: Given | str) -> str:
    if isinstance(value, str):
        return f'"{value[:60]}"'
    _, column, student = offer.key
    if column not in hand.grades.get(student, {}):
        return "a mark"
    names = [str(n) for n, i in enumerate(hand.rubrics[column].items, 1) if i.id in value.items]
    score = number(hand.score(column, student, value)) or "no mark"
    return score + f" (items {', '.join(names)})" * bool(names)

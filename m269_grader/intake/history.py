"""The order of a student's attempts, from downloads that may come again and in any order."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from m269_grader.intake.receipt import Sender, Sighting

History = list[Sighting]


def attempts(history: History) -> History:
    """Return one sighting for each attempt. The same files twice running are one, the first."""
    found: History = []
    for _, group in groupby(history, lambda each: each.original):
        first, *rest = group
        found.append(replace(first, is_chosen=any(each.is_chosen for each in (first, *rest))))
    return found


def counted(history: History) -> int:
    """Return the place in `attempts` of the one that counts: the chosen, or else the last."""
    found = attempts(history)
    return next((at for at, each in enumerate(found) if each.is_chosen), len(found) - 1)


def choose(history: History, place: int) -> History:
    """Make an attempt count until the student hands in something new."""
    groups = [[*group] for _, group in groupby(history, lambda each: each.original)]
    return [
        replace(each, is_chosen=at == place) for at, group in enumerate(groups) for each in group
    ]


def sender(history: History, place: int) -> Sender:
    """Return who the student is by the latest news, and when an attempt was handed in."""
    latest, then = [each for each in history if not each.is_copy][-1], attempts(history)[place]
    return replace(latest.sender, late=then.sender.late, time=then.sender.time)


def with_sighting(history: History, new: Sighting, is_readable: Callable[[], bool]) -> History:
    """Return the history with these files in their place, which is none if they add nothing."""
    own = [each for each in history if not each.is_copy]
    if not own:
        return [replace(new, is_copy=False)]
    latest, same = own[-1], [each for each in own if each.original == new.original]
    if new.is_copy or (latest.sender.system and not new.sender.system):
        copies = (each.original for each in history if each.is_copy or each is history[-1])
        copy = replace(
            new, sender=sender(history, counted(history)), is_copy=True
        )  # as late as that
        return history if new.original in copies else _last(history, copy)
    for each in (one for one in same if one.sender.order == new.sender.order != ""):
        return [replace(one, sender=new.sender) if one is each else one for one in history]
    if later := next((each for each in own if new.sender.precedes(each.sender)), None):
        return _at(history, history.index(later), new)
    if not new.sender.order:  # it is taken for the newest, so it is no older than any other
        new = replace(new, sender=replace(new.sender, order=latest.sender.order))
    if latest.original == new.original:  # nothing new, so a copy or a choice stands
        place = max(at for at, each in enumerate(history) if each is latest) + 1
        return history if latest.sender == new.sender else _at(history, place, new)
    if same and new.sender.system and not latest.sender.precedes(new.sender):
        return history  # an old download can't be told from a return to old work
    if same and not same[-1].sender.order and not is_readable():
        return history  # what replaced it may have been the instructor's copy
    return _last(history, new)


def _at(history: History, place: int, new: Sighting) -> History:
    return [*history[:place], new, *history[place:]]


def _last(history: History, new: Sighting) -> History:
    return [*(replace(each, is_chosen=False) for each in history), new]

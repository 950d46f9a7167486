"""Reading the file that a tutor's page saves."""

import json
from pathlib import Path

from m269_grader.course import Problem, files
from m269_grader.course.hand import Hand
from m269_grader.course.ledger import Event, Given, Key
from m269_grader.marking import changes
from m269_grader.marking.offer import Offer, Offers

FORMAT = 1


def is_tutors(path: Path) -> bool:
    """Tell it from a spreadsheet."""
    start = files.decode(path.read_bytes())[0].lstrip("\ufeff \t\r\n")[:15].lower()
    if start.startswith(("<!doctype html", "<html")):
        advice = "Ask for the file that its Save button makes."
        raise Problem(f"{path} is a page, which holds none of a tutor's marks. {advice}")
    return start.startswith("{") or path.suffix.lower() == ".json"


def read(path: Path, hand: Hand) -> Offers:
    """Return where the tutor's changes have left each answer."""
    with changes.well_formed(f"{path} is damaged, or isn't a tutor's file. Ask for it again."):
        data = json.loads(files.decode(path.read_bytes())[0].lstrip("\ufeff"))
        if data["format"] > FORMAT:
            raise Problem(f"{path} was saved from a newer m269's page. Upgrade this one.")
        if data["assignment"] != hand.assignment.name:
            raise Problem(f"{path} has marks for {data['assignment']}, not {hand.assignment.name}.")
        found, offers = Offers(str(data["tutor"])), dict[Key, Offer]()
        try:
            for change in data["changes"]:
                _replay(change, data["base"], hand, found, offers)
        except Problem as cause:
            raise Problem(f"in {path}, {cause}.") from None
    found.offers += offers.values()
    return found


def _replay(
    change: Event, base: Event, hand: Hand, found: Offers, offers: dict[Key, Offer]
) -> None:
    kind, name = change["do"], str(change["id"])
    if kind == "flag":
        own = {k: v for k, v in change["students"].items() if k in hand.grades}
        found.changes.append(change | {"students": own, "on": bool(change["on"])})
        return
    if kind == "item":
        changes.item_in(hand, change)
        found.changes.append(change)
        return
    for student, work in change["students"].items():
        key, column = (kind, change["column"], student), change["column"]
        start = base[f"{kind}s"].get(column, {}).get(student)
        seen = Given.of(start or {}) if kind == "mark" else str(start or "")
        offer = offers.setdefault(key, Offer(key, seen, seen, set()))
        offer.history.append(name)
        offer.works = {*(offer.works or ()), str(work)}
        if isinstance(offer.value, Given):
            offer.value = offer.value.changed(change)
            changes.check_score(hand, column, Given() if offer.value == seen else offer.value)
        else:
            offer.value = str(change["text"])

"""Reading the file that a tutor's page saves."""

import json
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Event, Given
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.rubric import Item
from m269_grader.marking import changes
from m269_grader.marking.offer import Offer, Offers, Version

FORMAT = 2


def is_tutors(path: Path) -> bool:
    """Tell it from a spreadsheet."""
    start = files.decode(path.read_bytes())[0].lstrip("\ufeff \t\r\n")[:15].lower()
    if start.startswith(("<!doctype html", "<html")):
        advice = "Ask for the file that its Save button makes."
        raise Problem(f"{path} is a page, which holds none of a tutor's marks. {advice}")
    return start.startswith("{") or path.suffix.lower() == ".json"


def read(path: Path, manual: ManualMarks) -> Offers:
    """Return where the tutor's changes have left each answer."""
    with changes.well_formed(f"{path} is damaged, or isn't a tutor's file. Ask for it again."):
        data = json.loads(files.decode(path.read_bytes())[0].lstrip("\ufeff"))
        if data["format"] > FORMAT:
            raise Problem(f"{path} was saved from a newer m269's page. Upgrade this one.")
        if data["assignment"] != manual.assignment.name:
            raise Problem(
                f"{path} has marks for {data['assignment']}, not {manual.assignment.name}."
            )
        rubrics = data.get("rubrics", {})  # format 1 has none
        items = {column: [Item(**x) for x in each["items"]] for column, each in rubrics.items()}
        replay = _Replay(manual, data["base"], Offers(str(data["tutor"]), items=items))
        try:
            for change in data["changes"]:
                replay.take(change)
        except Problem as cause:
            raise Problem(f"in {path}, {cause}.") from None
        return replay.finish()


class _Replay:
    """Follows what was on the tutor's screen, from `base`, which is how their page began."""

    def __init__(self, manual: ManualMarks, base: Event, found: Offers) -> None:
        self.manual, self.found = manual, found
        self.marks = {
            (c, s): Given.of(v) for c, row in base["marks"].items() for s, v in row.items()
        }
        self.comments = {
            (c, s): str(v) for c, row in base["comments"].items() for s, v in row.items()
        }
        self.offers: dict[tuple[str, str], Offer] = {}

    def take(self, change: Event) -> None:
        """Follow one change."""
        if change["do"] == "flag":
            own = {k: v for k, v in change["students"].items() if k in self.manual.grades}
            self.found.flags.append(
                change | {"students": own, "on": bool(change["on"]), "id": change["id"]}
            )
        elif change["do"] == "item":
            changes.item_in(self.manual, change)
            self.found.edits.append(change | {"id": change["id"]})
        else:
            key = change["do"], change["column"], ""
            column = change.get("question") or self.manual.graded.columns(key)[0]
            for student, work in change["students"].items():
                self._give(change, column, student, str(work))

    def _screen(self, column: str, student: str) -> Version:
        comment = self.comments.get((self.manual.questions[column].comment, student), "")
        return Version(self.marks.get((column, student), Given()), comment)

    def _give(self, change: Event, column: str, student: str, work: str) -> None:
        place, name = self.manual.questions[column].comment, str(change["id"])
        saw = change.get("saw")
        before = (
            Version(Given.of(saw), str(saw["comment"])) if saw else self._screen(column, student)
        )
        if change["do"] == "mark":
            after = before._replace(given=before.given.changed(change))
            if after.given.score not in (before.given.score, change.get("restores")):
                changes.check_score(self.manual, column, after.given)
        else:
            after = before._replace(comment=str(change["text"]))
        self.marks[column, student], self.comments[place, student] = after

        if self.manual.ledger.has_met(name, column, place, student):
            self.offers.pop((column, student), None)  # the course has dealt with all up to here
        else:
            offer = self.offers.setdefault((column, student), Offer(column, student, after, before))
            offer.works[change["do"]] = work
            offer.history.append(name)

    def finish(self) -> Offers:
        """Return what the tutor has done that the course hasn't met."""
        for offer in self.offers.values():
            offer.value = self._screen(offer.column, offer.student)
            self.found.offers.append(offer)
        return self.found

"""Reading the file that a tutor's page saves."""

import json
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Event, Key, ManualMark, MarkAndComment
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.rubric import Item
from m269_grader.marking.offer import MarkerFile, Offer
from m269_grader.marking.page_changes import check_score, item_in, refusing_malformed

FORMAT = 2


def is_tutors_file(path: Path) -> bool:
    """Tell a tutor's saved file from a spreadsheet, and refuse the tutor's page itself."""
    start = files.decode(path.read_bytes())[0].lstrip("\ufeff \t\r\n")[:15].lower()
    if start.startswith(("<!doctype html", "<html")):
        advice = "Ask for the file that its Save button makes."
        raise Problem(f"{path} is a page, which holds none of a tutor's marks. {advice}")
    return start.startswith("{") or path.suffix.lower() == ".json"


def read_tutors_file(path: Path, manual: ManualMarks) -> MarkerFile:
    """Return where the changes in a tutor's file have left each answer, rubric and flag."""
    with refusing_malformed(f"{path} is damaged, or isn't a tutor's file. Ask for it again."):
        data = json.loads(files.decode(path.read_bytes())[0].lstrip("\ufeff"))
        if data["format"] > FORMAT:
            raise Problem(f"{path} was saved from a newer m269's page. Upgrade this one.")
        if data["assignment"] != (name := manual.assignment.name):
            raise Problem(f"{path} has marks for {data['assignment']}, not {name}.")
        file = MarkerFile(by=str(data["tutor"]))
        # Rubrics are optional: they only let us say that an item's marks have changed since.
        for column, rubric in data.get("rubrics", {}).items():
            file.items[column] = [Item(**fields) for fields in rubric["items"]]
        replay = _Replay(manual, data["base"], file)
        try:
            for change in data["changes"]:
                replay.follow(change)
        except Problem as cause:
            raise Problem(f"in {path}, {cause}.") from None
        file.offers = replay.offers()
        return file


class _Replay:
    """Replays the changes in a tutor's saved file, to find their final marks and comments.

    `base` is how their page began. Edits to rubrics and flags are gathered in `file`.
    """

    def __init__(self, manual: ManualMarks, base: Event, file: MarkerFile) -> None:
        self.manual, self.file = manual, file
        self.marks = {
            (column, student): ManualMark.of(mark)
            for column, marks in base["marks"].items()
            for student, mark in marks.items()
        }
        self.comments = {
            (column, student): str(text)
            for column, comments in base["comments"].items()
            for student, text in comments.items()
        }
        self._offers: dict[tuple[str, str], Offer] = {}  # by column and student

    def follow(self, change: Event) -> None:
        """Replay one action from a tutor's saved file: a flag, a rubric edit, a mark or a comment.

        A malformed one raises an error now, before anything in the course has changed.
        """
        if change["do"] == "flag":
            works = change["students"].items()
            known = {student: work for student, work in works if student in self.manual.grades}
            checked = {"students": known, "on": bool(change["on"]), "id": change["id"]}
            self.file.flags.append(change | checked)
        elif change["do"] == "item":
            item_in(self.manual, change)
            self.file.edits.append(change | {"id": change["id"]})
        else:
            key = Key(change["do"], change["column"], student="")
            column = change.get("question") or self.manual.graded.columns(key)[0]
            for student, work in change["students"].items():
                self._follow_on_answer(change, column, student, str(work))

    def offers(self) -> list[Offer]:
        """Return the tutor's final mark and comment for each answer that has unmerged changes."""
        for offer in self._offers.values():
            offer.value = self._on_screen(offer.column, offer.student)
        return [*self._offers.values()]

    def _on_screen(self, column: str, student: str) -> MarkAndComment:
        """Return what the tutor's page showed for an answer, after the changes so far."""
        comment = self.comments.get((self.manual.questions[column].comment, student), "")
        return MarkAndComment(self.marks.get((column, student), ManualMark()), comment)

    def _follow_on_answer(self, change: Event, column: str, student: str, work: str) -> None:
        """Replay a tutor's change to one answer's mark or comment, and update what to merge.

        What to merge is an `Offer`: the version that they started from, and their changes since.
        """
        keys, change_id = self.manual.answer_keys(column, student), str(change["id"])
        before = self._on_screen(column, student)
        if saw := change.get("saw"):
            before = MarkAndComment(ManualMark.of(saw), str(saw["comment"]))
        if change["do"] == "mark":
            after = before._replace(mark=before.mark.changed(change))
            if after.mark.score not in (before.mark.score, change.get("restores")):
                check_score(self.manual, column, after.mark)
        else:
            after = before._replace(comment=str(change["text"]))
        self.marks[column, student] = after.mark
        self.comments[self.manual.questions[column].comment, student] = after.comment

        if any(change_id in self.manual.ledger.seen[key] for key in keys):
            self._offers.pop((column, student), None)  # the course has dealt with all up to here
        else:
            first = Offer(column, student, value=after, base=before)
            offer = self._offers.setdefault((column, student), first)
            offer.works[change["do"]] = work
            offer.history.append(change_id)

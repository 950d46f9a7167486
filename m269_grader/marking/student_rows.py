"""Finding whose each row is, in a table that a person has saved."""

from collections import defaultdict
from collections.abc import Callable

from m269_grader.lms.columns import loosely
from m269_grader.lms.systems.moodle.worksheet import GradingWorksheet
from m269_grader.report.results import Result
from m269_grader.report.spreadsheet import as_text


def finder(results: list[Result]) -> Callable[[str], set[str]]:
    """Return a function that gives the students whom an id may mean, as a spreadsheet saved it."""
    exact, loose = {each.student for each in results}, defaultdict[str, set[str]](set)
    moodle = {each.student for each in results if each.sender.system == "Moodle"}
    for each in results:
        garbled = each.student.encode().decode("cp1252", "replace")
        for form in (each.student, as_text(each.student), each.sender.id, garbled):
            loose[loosely(form)].add(each.student)

    def find(text: str) -> set[str]:
        number = GradingWorksheet.student(text) if text.count(" ") else ""  # from "Participant 12"
        found = loose.get(loosely(text)) or moodle & {number}
        return {text} if text in exact else found if text else set()

    return find

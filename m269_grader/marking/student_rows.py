"""Finding whose each row is, in a table that a person has saved."""

from collections import defaultdict

from m269_grader.lms.spellings import normal_id
from m269_grader.lms.systems.moodle.grading_worksheet import participant_number
from m269_grader.report.results import Result
from m269_grader.report.spreadsheet import as_text


class StudentFinder:
    """Finds the students whom a cell may mean, though a spreadsheet may have changed their ids."""

    def __init__(self, results: list[Result]) -> None:
        self._students = {result.student for result in results}
        self._in_moodle = {result.student for result in results if result.sender.system == "Moodle"}
        self._by_normal_id = defaultdict[str, set[str]](set)
        self._by_name = defaultdict[str, set[str]](set)
        for result in results:
            student = result.student
            garbled = student.encode().decode("cp1252", "replace")
            for spelling in (student, as_text(student), result.sender.id, garbled):
                self._by_normal_id[normal_id(spelling)].add(student)
            if result.sender.name:
                self._by_name[result.sender.name.casefold()].add(student)

    def by_id(self, text: str) -> set[str]:
        """Return the students whom an id may mean, such as "007" for "7" or "Participant 007"."""
        if text in self._students:
            return {text}
        if not text:
            return set()
        number = participant_number(text) if " " in text else ""
        return self._by_normal_id.get(normal_id(text)) or self._in_moodle & {number}

    def by_id_or_name(self, text: str) -> set[str]:
        """Return the students whom a cell may mean as an id, or else those who have that name."""
        return self.by_id(text) or self._by_name.get(text.casefold(), set())

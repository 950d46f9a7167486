"""A tiny course with an algorithm in words, worth 4, and a check, worth 6."""

import openpyxl

from m269_grader.course import files
from tests.grader.deriving import courses
from tests.grader.gradebook.tiny import TinyCourse, own_mark
from tests.grader.marking.classes import Tab, Tutor, data_in, exported
from tests.helpers import folder_of

MODEL = """Sort *filtered*.
=== BEGIN MARK SCHEME ===
- 1 mark: Starts with an empty output, and goes through every candidate.
- 1 mark: Compares both counts.
- 1 mark: Collects just the matching candidates.
- 1 mark: Ends in ascending order.
- At most 2 marks: Is in Python.

Sorting first also counts.
=== END MARK SCHEME ==="""
CELLS = [
    courses.labelled("algorithm", MODEL, 4, "markdown", grade=True, solution=True),
    *own_mark(6),
]


class EssayCourse(TinyCourse):
    def hand_in(self, texts, earns=6):
        """Grade these students' algorithms, with code that earns so much, and return marks.csv."""
        own = f"def own():\n    return {earns}"
        contents = {who: self.notebook(algorithm=text, own=own) for who, text in texts.items()}
        assert self.grade_from(folder_of(self.root, contents)).status == 0
        return self.rows()

    def tab(self):
        return Tab(self.root, self.name)

    def mark(self, *options):
        return self.run("mark", *options)

    def tutors(self, how):
        """Split the class, and return each tutor's page."""
        assert self.mark("--split", how, "--output", self.home / "out").status == 0
        return [*map(Tutor, sorted((self.home / "out").glob("*.html")))]

    def shares(self):
        """Return the students on each page that a split has written, by tutor."""
        shares = {}
        for path in sorted((self.home / "out").iterdir()):
            answers = data_in(path.read_text("utf-8"))["questions"][0]["answers"]
            tutor = path.stem.removeprefix(f"{self.name}-")
            shares[tutor] = sorted(answer["student"] for answer in answers)
        return shares

    def file(self, name, content):
        files.write(self.home / name, content)
        return self.home / name

    @property
    def reports(self):
        return self.root / "reports" / self.name

    def written(self):
        """Return the marks for the algorithm in marks.csv."""
        return {student: row["algorithm"] for student, row in self.rows().items()}

    def refreshed(self):
        assert self.grade_from().status == 0
        return self.written()

    def exported(self, students):
        return exported(self.root, students, self.name)


def type_in(path, **typed):
    """Type marks into a workbook's first column of marks, by student."""
    book = openpyxl.load_workbook(path)
    for row in book["marks"].iter_rows(min_row=2):
        row[3].value = typed.get(row[0].value, row[3].value)
    book.save(path)

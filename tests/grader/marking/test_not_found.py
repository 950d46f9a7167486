"""A written answer that isn't in its cell is marked alone, from the student's other cells."""

import json

from m269_grader.analysis.notebook import grade_id, new_cell
from tests.helpers import folder_of


def hand_in(course, student, code, *at_the_end):
    """Grade work whose algorithm is blank, with this code below it."""
    mine = json.loads(course.notebook(algorithm="", own="def own():\n    return 6"))
    place = [*map(grade_id, mine["cells"])].index("algorithm")
    mine["cells"].insert(place + 1, new_cell("code", code))
    mine["cells"] += [new_cell("markdown", text) for text in at_the_end]
    assert (
        course.grade_from(folder_of(course.root, {student: json.dumps(mine).encode()})).status == 0
    )


def test_each_is_shown_with_its_own_cells_and_takes_no_other_students_mark(course):
    hand_in(course, "first", "print('Filter, then ' + 'sort.')")
    course.tab().do("mark", "first", score=4)
    hand_in(course, "late", "O(1)", "No idea.")
    answers = course.tab().answers()
    first, late = answers["first"]["html"], answers["late"]["html"]
    marks = course.refreshed()
    assert (marks["first"], marks["late"]) == ("4", "")
    assert "Filter, then sort." in first and "O(1)" not in first
    assert late.index("O(1)") < late.index("elsewhere") < late.index("No idea.")
    page = (course.root / "feedback/late" / course.name / "lab.html").read_text("utf-8")
    assert "passed to your marker" in page and "Look for it" not in page

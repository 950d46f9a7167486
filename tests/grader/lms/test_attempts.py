"""Which attempt counts, through repeated downloads, the instructor's copies and their choice."""

import json
import shutil

import pytest

from m269_grader.course import files
from m269_grader.intake import history, receipt
from m269_grader.lms.collect import collect
from tests.grader.gradebook.tiny import BERLIN, ZERO
from tests.grader.lms.term import CUT, moodle

MINE = "Simulated_12_assignsubmission_file/lab.ipynb"


@pytest.mark.slow
@pytest.mark.parametrize("how", ["graded", "dropped"])
def test_a_fixed_copy_stands_until_the_student_hands_in_something_new(term, how):
    assert term.grade({MINE: CUT}).status == 1
    if how == "graded":
        term.grade({"12.ipynb": 50})
    else:
        (term.root / "submitted/12/ps1/fixed.ipynb").write_bytes(term.work(50))
    assert term.grade({MINE: CUT}, day=10).status == 0 and term.totals() == {"12": "50"}
    assert "attempt 2 has 50 automatic marks" in term.grade({MINE: 30}, day=11).text
    term.grade({"12.ipynb": 50})  # the folder of fixed copies, once more
    assert term.totals() == {"12": "30"}
    assert "2: 50 automatic marks, your copy" in term.run("attempt", "12").text


def test_a_plain_class_collected_again_leaves_the_fixed_copy(term):
    for mark in (CUT, 50, CUT):
        term.collect({"s.ipynb": mark})
    assert term.counting() == {"s": 50}


@pytest.mark.parametrize("days", [(3, 1, 2), (1, 2, 3), (1, 3, 2, 1)])
def test_a_student_who_goes_back_to_earlier_work_is_marked_on_it(term, days):
    assignment = term.assignment
    for day in days:
        collect(assignment, term.download({MINE: 60 if day == 2 else 40}, day))
    assert term.counting() == {"12": 40}
    sightings = receipt.load(assignment.folder("originals", "12")).history
    first, second, third = (attempt.original for attempt in history.attempts(sightings))
    assert first == third != second


@pytest.mark.slow
def test_each_attempt_is_listed_with_its_marks(term):
    for day in (3, 1, 2):
        term.grade({MINE: 60 if day == 2 else 40}, day)
    listed = term.run("attempt", "12").text
    assert "1: 40" in listed and "2: 60" in listed and "3 (counts): 40" in listed


@pytest.mark.slow
def test_a_lower_second_attempt_is_listed_and_the_instructor_chooses(term):
    term.grade({MINE: 80})
    said = "attempt 1 has 80 automatic marks, and the newest has 30"
    assert f"12: {said}" in term.grade({MINE: 30}, day=10).text
    assert said in term.report() and said in term.rows()["12"]["notes"]
    assert said not in (term.root / "feedback/12/ps1/ps1.html").read_text("utf-8")
    done, filled = term.export(sheet := moodle([(12, "Simulated")]))
    assert filled == ["30"] and said in done.text
    assert "no attempt 3" in term.run("attempt", "12", 3).text
    assert "no student '21'" in term.run("attempt", "21", 1).text
    assert "1 (counts): 80" in term.run("attempt", "12", 1).text
    assert "scores higher" not in term.grade({MINE: 30}, day=11).text
    assert term.export(sheet)[1] == ["80"]
    assert "the newest is ungraded" in term.grade({MINE: CUT}, day=12).text


@pytest.mark.slow
def test_attempts_are_compared_after_their_late_penalties(term):
    term.set_deadline(ZERO, BERLIN)
    days = {"a": {"10-01": 40, "10-03": 90}, "b": {"10-01": 70, "10-03": 70}}
    name = "PS1_{}_attempt_2026-{}-09-00-00_lab.ipynb"
    done = term.grade({name.format(s, d): m for s in days for d, m in days[s].items()})
    assert "a: attempt 1 has 40 automatic marks, and the newest has 0" in done.text
    assert term.totals() == {"a": "0", "b": "70"}  # the same work again is no new attempt
    term.run("attempt", "a", 1)
    assert term.totals()["a"] == "40"


@pytest.mark.slow
def test_a_receipt_of_format_1_keeps_its_attempts(term):
    term.grade({MINE: 80})
    term.grade({MINE: 30}, day=10)
    data = json.loads((path := term.root / "originals/12/ps1/receipt.json").read_text())
    earlier = [data.pop("history")[0]["original"]]
    del data["sender"]["file"]
    path.write_text(json.dumps(data | {"format": 1, "earlier": earlier}))
    (term.root / "settings/ps1.json").unlink()  # which would say that it has been migrated
    assert "has a newer attempt (1)" in term.grade({MINE: 80}).text
    assert "1 (counts): 80" in term.run("attempt", "12", 1).text


@pytest.mark.slow
def test_a_fixed_copy_is_as_late_as_the_work_that_it_fixes(term):
    term.set_deadline(ZERO, BERLIN)
    files.write(term.root / "submitted/x/ps1/lab.ipynb", term.work(CUT))
    files.write(term.root / "submitted/x/ps1/timestamp.txt", "2026-10-03 09:00:00 UTC")
    name = "PS1_a_attempt_2026-10-0{}-09-00-00_lab.ipynb"
    term.grade({name.format(1): CUT, name.format(3): 90})
    term.run("attempt", "a", 1)
    term.grade({"a.ipynb": 50, "x.ipynb": 50})
    assert term.totals() == {"a": "50", "x": "0"}
    shutil.rmtree(term.root / "submitted/a")
    assert "has been removed" in term.run("attempt", "a").text


def test_brightspace_attempts_whose_times_cannot_be_read_are_never_guessed_at(term):
    older, newer = (f"5-77 - S One - {day} 2026 2105/lab.ipynb" for day in ("30 sep.", "1 lis"))
    assert term.collect({older: 10, newer: 90}).undated == ["5"]
    term.collect({older: 10})
    assert term.counting() == {"5": CUT}
    term.collect({older: 10, newer.replace("1 lis", "Nov 1,"): 90})
    assert term.counting() == {"5": 90}


@pytest.mark.slow
def test_the_instructor_is_told_of_times_that_cannot_be_read(term):
    assert "can't be read" in term.grade({"5-77 - S One - 1 lis 2026 2105/lab.ipynb": 10}).text


def test_an_earlier_attempt_that_scores_higher_after_late_penalties_is_named(term):
    term.set_deadline(ZERO, BERLIN)
    name = "PS1_a_attempt_2026-10-0{}-09-00-00_lab.ipynb"
    done = term.grade({name.format(1): 40, name.format(3): 90})
    assert "a: attempt 1 has 40 automatic marks, and the newest has 0" in done.text

"""Due dates, time zones, penalties and extensions."""

from datetime import datetime, timedelta, timezone

import pytest

from m269_grader.course import files, times
from m269_grader.course.folder import Course
from m269_grader.gradebook.database import opened
from m269_grader.gradebook.late import Deadline
from tests.grader.gradebook.tiny import BERLIN, DUE, ZERO


def blackboard(term, **clocks):
    """Grade work worth 25, which each student handed in at that time on Blackboard's clock."""
    return term.grade(
        {f"Lab_{user}_attempt_2026-{clock}-00_a.ipynb": 25 for user, clock in clocks.items()}
    )


def test_lateness_counts_from_the_extension_and_is_unknown_near_it_without_a_zone():
    deadline = Deadline(assignment=None, due=DUE, extensions={"b": timedelta(days=1)})
    an_hour_late = (DUE + timedelta(hours=1)).replace(tzinfo=timezone.utc)
    assert [deadline.seconds(student, an_hour_late) for student in "ab"] == [3600, 0]
    assert [deadline.seconds("a", DUE - timedelta(hours=hours)) for hours in (11, 13)] == [None, 0]


def test_blackboards_clock_is_the_courses_and_costs_nothing_while_that_is_unknown(term):
    term.set_deadline(ZERO)
    done = blackboard(term, a="10-01-23-00", b="10-02-00-30", c="09-01-09-00")
    assert term.totals() == dict.fromkeys("abc", "25") and "time zone is unknown (2)" in done.text
    term.set_deadline(BERLIN)
    done = term.grade_from()
    assert term.totals() == {"a": "25", "b": "0", "c": "25"}
    assert "b: 31 minutes after 2026-10-01 23:59:00 CEST, which costs 25" in done.text
    assert "late penalty of 25" in term.rows()["b"]["notes"]
    term.set_deadline(due=None)
    term.grade_from(force=True)
    assert term.totals()["b"] == "25" and "late" not in term.rows()["b"]["notes"]


def test_every_command_takes_the_penalty_off_marks_given_by_hand(term):
    term.set_deadline(ZERO)
    files.write(term.root / "submitted/7/ps1/timestamp.txt", "2026-10-03 09:00:00.1 UTC")
    files.write(term.root / "submitted/7/ps1/lab.ipynb", term.work(6))
    term.grade_from()
    term.in_formgrader("7", "it", manual_score=10)
    text = "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 7,,10,\n"
    assert term.export(text)[1] == ["0"] and "A late penalty of 10" in term.filled
    term.grade_from()
    assert term.totals() == {"7": "0"}


@pytest.mark.slow
def test_an_extension_goes_into_the_gradebook_and_can_be_taken_back(term):
    assert "no due date" in term.run("extend", "a", "--days", 1).text
    term.set_deadline(ZERO, BERLIN)
    blackboard(term, a="10-03-12-00", b="10-03-12-00")
    done = term.run("extend", "a", "--days", 2)
    assert "2026-10-03 23:59:00 CEST" in done.text and term.totals() == {"a": "25", "b": "0"}
    with opened(Course(term.root)) as gradebook:
        assert gradebook.find_submission("ps1", "a").total_seconds_late == 0
        gradebook.add_student("c")
    term.run("extend", "c", "--days", 2)  # before they hand in
    blackboard(term, c="10-03-12-00", d="10-03-12-00")
    term.run("extend", "a", "--days", 0)
    assert term.totals() == {"a": "0", "b": "0", "c": "25", "d": "0"}
    for student, days, cause in ("x", 1, "has no student 'x'"), ("a", -1, "from 0 to"):
        done = term.run("extend", student, f"--days={days}")
        assert done.status == 2 and cause in done.text


PLUGIN = """
from nbgrader.plugins import BasePlugin

class Daily(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 1 + total_seconds_late // 86400
"""


@pytest.mark.slow
def test_the_courses_own_late_plugin_is_used(term):
    (term.root / "daily_penalty.py").write_text(PLUGIN)
    term.set_deadline(BERLIN, "c.AssignLatePenalties.plugin_class = 'daily_penalty.Daily'")
    blackboard(term, a="10-04-12-00", b="10-01-12-00")
    assert term.totals() == {"a": "22", "b": "25"}


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-01 23:00:00 +0200",
        "2026-10-01T23:00:00+02:00",
        "2026-10-01 23:00:00.000000 CEST",
        "2026-10-01 21:00:00 UTC",
        "2026-10-01 21:00:00",
        "2026-10-01 17:00:00 America/New_York",
    ],
)
def test_a_timestamp_is_read_in_its_own_zone(term, text):
    term.set_deadline(BERLIN)
    files.write(term.root / "submitted/s/ps1/timestamp.txt", text)
    assignment = term.assignment
    time = times.stamp(assignment, "s", "", times.zone_of(assignment.course))
    assert times.in_utc(time) == datetime(2026, 10, 1, 21)


def test_a_zone_that_does_not_exist_is_named(term):
    term.set_deadline("c.NbGraderAPI.timezone = 'Europe/Berlim'")
    done = blackboard(term, a="10-01-23-00")
    assert done.status == 2 and '"Europe/Berlim", is unknown' in done.text

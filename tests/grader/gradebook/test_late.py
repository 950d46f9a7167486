"""Due dates, time zones, penalties and extensions."""

from datetime import datetime

import pytest

from m269_grader.course import files, times
from m269_grader.course.folder import Course
from m269_grader.demo.students import saved
from m269_grader.gradebook.database import opened
from m269_grader.opening import open_assignment
from tests.helpers import exported, m269, mark_by_hand, marks, totals, work, zip_of

ZERO = "c.LateSubmissionPlugin.penalty_method = 'zero'"
BERLIN = "c.NbGraderAPI.timezone = 'Europe/Berlin'"
DUE = datetime(2026, 10, 1, 21, 59)  # 23:59 in Berlin


def set_up(course, *settings, name="iocane", due=DUE):
    with opened(Course(course)) as gradebook:
        gradebook.update_or_create_assignment(name, duedate=due)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("".join(f"{each}\n" for each in settings))


def blackboard(course, name="iocane", **clocks):
    names = [f"Lab_{user}_attempt_2026-{clock}-00_a.ipynb" for user, clock in clocks.items()]
    return m269("grade", course, name, zip_of(course, dict.fromkeys(names, work(course, name))))


def test_blackboards_clock_is_the_courses_and_costs_nothing_while_that_is_unknown(course):
    set_up(course, ZERO)
    done = blackboard(course, a="10-01-23-00", b="10-02-00-30", c="09-01-09-00")
    assert totals(course) == dict.fromkeys("abc", "25") and "time zone is unknown (2)" in done.text
    set_up(course, BERLIN)
    done = m269("grade", course, "iocane")
    assert totals(course) == {"a": "25", "b": "0", "c": "25"}
    assert "b: 31 minutes after 2026-10-01 23:59:00 CEST, which costs 25" in done.text
    assert "late penalty of 25" in marks(course)["b"]["notes"]
    set_up(course, due=None)
    m269("grade", course, "iocane", "--force")
    assert totals(course)["b"] == "25" and "late" not in marks(course)["b"]["notes"]


def test_every_command_takes_the_penalty_off_marks_given_by_hand(course):
    set_up(course, ZERO, name="mastermind")
    files.write(course / "submitted/7/mastermind/timestamp.txt", "2026-10-03 09:00:00.1 UTC")
    (course / "submitted/7/mastermind/mastermind.ipynb").write_bytes(
        saved(work(course, "mastermind"))
    )
    m269("grade", course, "mastermind")
    mark_by_hand(course, "7", "algorithm", 4)
    text = "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 7,,10,\n"
    filled = exported(course, text, name="mastermind")[1]
    assert "Participant 7,0,10," in filled and "A late penalty of 10" in filled
    m269("grade", course, "mastermind")
    assert totals(course, "mastermind") == {"7": "0"}


def test_an_extension_goes_into_the_gradebook_and_can_be_taken_back(course):
    assert "no due date" in m269("extend", course, "iocane", "a", "--days", 1).text
    set_up(course, ZERO, BERLIN)
    blackboard(course, a="10-03-12-00", b="10-03-12-00")
    done = m269("extend", course, "iocane", "a", "--days", 2)
    assert "2026-10-03 23:59:00 CEST" in done.text and totals(course) == {"a": "25", "b": "0"}
    with opened(Course(course)) as gradebook:
        assert gradebook.find_submission("iocane", "a").total_seconds_late == 0
        gradebook.add_student("c")
    m269("extend", course, "iocane", "c", "--days", 2)  # before they hand in
    blackboard(course, c="10-03-12-00", d="10-03-12-00")
    m269("extend", course, "iocane", "a", "--days", 0)
    assert totals(course) == {"a": "0", "b": "0", "c": "25", "d": "0"}
    for student, days, cause in ("x", 1, "has no student 'x'"), ("a", -1, "from 0 to"):
        done = m269("extend", course, "iocane", student, f"--days={days}")
        assert done.status == 2 and cause in done.text


PLUGIN = """
from nbgrader.plugins import BasePlugin

class Daily(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 1 + total_seconds_late // 86400
"""


@pytest.mark.slow
def test_the_courses_own_late_plugin_is_used(course):
    (course / "daily_penalty.py").write_text(PLUGIN)
    set_up(course, BERLIN, "c.AssignLatePenalties.plugin_class = 'daily_penalty.Daily'")
    blackboard(course, a="10-04-12-00", b="10-01-12-00")
    assert totals(course) == {"a": "22", "b": "25"}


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
def test_a_timestamp_is_read_in_its_own_zone(course, text):
    set_up(course, BERLIN)
    files.write(course / "submitted/s/iocane/timestamp.txt", text)
    found = Course(course)
    time = times.stamp(open_assignment(found, "iocane"), "s", "", times.zone_of(found))
    assert times.in_utc(time) == datetime(2026, 10, 1, 21)


def test_a_zone_that_does_not_exist_is_named(course):
    set_up(course, "c.NbGraderAPI.timezone = 'Europe/Berlim'")
    done = blackboard(course, a="10-01-23-00")
    assert done.status == 2 and '"Europe/Berlim", is unknown' in done.text

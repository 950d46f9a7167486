"""Grading more than once: after changes, by hand, beside others, and after a crash."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime

import pytest

from m269_grader.course.folder import Course
from tests.helpers import (
    BIN,
    WRONG,
    folder_of,
    graded,
    m269,
    mark_by_hand,
    marks,
    page,
    run,
    simulator,
    stored_scores,
    totals,
    words,
    work,
    zip_of,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and resource limits")


def test_only_changed_work_is_run_again(course):
    handed = folder_of(course, {"a": work(course), "b": work(course)})
    assert "2 had to be run" in m269("grade", course, "iocane", handed).text
    assert "0 had to be run" in m269("grade", course, "iocane", handed).text
    folder_of(course, {"b": work(course, play_batch=WRONG)})
    assert "1 had to be run" in m269("grade", course, "iocane", handed).text
    assert "2 had to be run" in m269("grade", course, "iocane", "--force").text
    assert totals(course) == {"a": "25", "b": "15"}


def test_marks_given_by_hand_reach_every_output_and_survive_force(course):
    assert graded(course, {"s": work(course, "mastermind")}, "mastermind")["s"]["total"] == ""
    mark_by_hand(course, "s", "algorithm", 3, comment="Sort at the end.")
    mark_by_hand(course, "s", "test_filter_candidates", 0)
    for options in ([], ["--force"]):
        done = m269("grade", course, "mastermind", *options)
        assert done.status == 0 and "Formgrader" not in done.text
        assert totals(course, "mastermind") == {"s": "3"}
        text = words(page(course, "s", "mastermind"))
        assert "Sort at the end." in text and "changed this from 6 to 0" in text
        assert "Every mark is final" in (course / "reports/mastermind/index.html").read_text(
            "utf-8"
        )


def test_nbgraders_late_plugin_is_used(course):
    with Course(course).gradebook() as gradebook:
        gradebook.update_or_create_assignment("iocane", duedate=datetime(2026, 3, 2))
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    names = [f"Lab_{user}_attempt_2026-03-0{day}-09-00-00_a.ipynb" for user, day in ["a1", "b3"]]
    m269("grade", course, "iocane", zip_of(course, dict.fromkeys(names, work(course))))
    assert (
        totals(course) == {"a": "25", "b": "0"}
        and "late penalty of 25" in marks(course)["b"]["notes"]
    )


def test_a_second_run_on_one_course_stops_with_a_message(course):
    with Course(course).locked():
        done = run("m269", "grade", course, "iocane", folder_of(course, {"s": work(course)}))
    assert done.status == 2 and "another m269 command is using" in done.text


def test_a_gradebook_that_is_in_use_stops_the_run_with_a_message(course):
    handed = folder_of(course, {"s": work(course)})
    with closing(sqlite3.connect(course / "gradebook.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        done = m269("grade", course, "iocane", handed)
    assert done.status == 2 and "Wait until Formgrader" in done.text
    assert m269("grade", course, "iocane", handed).status == 0


@pytest.fixture
def interrupted(new_course):
    """A course with marks given by hand, a new download, and the marks that it must end with."""
    courses = [new_course(), new_course()]
    works = simulator(courses[0]).a_class(30)
    contents = {f"s{n}": each for n, each in enumerate(works)} | {"cut": b"{"}
    for course in courses:
        graded(course, {"s0": works[2], "s1": works[1]})
        mark_by_hand(course, "s0", "test_play_batch", 7, "iocane", "Mine.")
        folder_of(course, contents)
    alone, course = courses
    expected = graded(alone, contents), stored_scores(alone)
    assert "flagged" in expected[0]["s0"]["notes"]
    return course, ["grade", course, "iocane", course.parent / "handed"], expected


def finishes(course, command, expected):
    assert m269(*command).status == 1
    return (marks(course), stored_scores(course)) == expected and "Mine." in page(course, "s0")


@posix
@pytest.mark.slow
def test_a_run_killed_at_many_moments_ends_as_one_left_alone(interrupted, tmp_path):
    course, command, expected = interrupted
    moments = [
        ("originals/s10", signal.SIGKILL),
        ("submitted/s25", signal.SIGINT),
        ("submitted/s9/iocane/iocane.ipynb", signal.SIGKILL),
        (tmp_path, signal.SIGKILL),  # a worker has started
        ("gradebook.db-journal", signal.SIGKILL),
        ("autograded/s10", signal.SIGKILL),
        ("autograded/s25", signal.SIGINT),
        ("feedback/s15", signal.SIGKILL),
    ]
    for sign, kill in moments:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = subprocess.Popen(
            [BIN / "m269", *command], env=os.environ | {"TMPDIR": str(tmp_path)}, **options
        )
        while process.poll() is None and not (
            any(sign.iterdir()) if sign == tmp_path else (course / sign).exists()
        ):
            time.sleep(0.001)
        process.send_signal(kill)
        assert "Traceback" not in process.communicate()[0]
        with Course(course).gradebook() as gradebook:
            assert (
                gradebook.find_grade("test_play_batch", "iocane", "iocane", "s0").manual_score == 7
            )
    assert finishes(course, command, expected)
    assert list(tmp_path.iterdir()) == []


@posix
@pytest.mark.slow
def test_a_full_disk_stops_the_run_with_a_message_and_loses_nothing(interrupted):
    import resource

    course, command, expected = interrupted
    for size in (5_000, 60_000):  # too small for a notebook, then for the gradebook
        done = run(
            "m269",
            *command,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert done.status == 2 and "Free some space" in done.text and "Traceback" not in done.text
    assert finishes(course, command, expected)

"""Grading more than once: after changes, by hand, beside others, and after a crash."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from m269_grader.course.folder import Course
from m269_grader.demo.students import saved
from m269_grader.gradebook.database import opened
from tests.helpers import (
    BIN,
    WRONG,
    edited,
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


def test_grade_and_export_agree_on_what_is_current(course):
    graded(course, {"7": work(course)})
    (sheet := course.parent / "in.csv").write_text("Username,Iocane |1\n7,\n")
    export = ["export", course, "iocane", "--worksheet", sheet, "--output", sheet.with_stem("out")]
    source, submitted = (
        course / step / "iocane/iocane.ipynb" for step in ("source", "submitted/7")
    )
    changes = [
        lambda: source.write_text(source.read_text().replace("first guess", "a first guess")),
        lambda: submitted.write_bytes(saved(work(course, play_batch=WRONG))),
        (course / "autograded/7/iocane/iocane.ipynb").unlink,
    ]
    for change in changes:
        change()
        assert "Run m269 grade first" in m269(*export).text
        assert "1 had to be run" in m269("grade", course, "iocane").text
        assert m269(*export).status == 0
        assert "0 had to be run" in m269("grade", course, "iocane").text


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


def test_a_second_run_on_one_course_stops_with_a_message(course):
    with Course(course).locked():
        done = run("m269", "grade", course, "iocane", folder_of(course, {"s": work(course)}))
    assert done.status == 2 and "another m269 command is using" in done.text


@pytest.mark.slow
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


def started(command, scratch, *, program=(BIN / "m269",)):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(
        [*program, *command], env=os.environ | {"TMPDIR": str(scratch)}, **options
    )


def wait_for(process, folder, pattern):
    while not any(folder.glob(pattern)):
        assert process.poll() is None, f"the run ended before {pattern} was there"
        time.sleep(0.001)


def leftovers(course, scratch):
    return [*course.rglob("*.part"), *scratch.iterdir()]


@posix
@pytest.mark.slow
def test_a_run_killed_at_many_moments_ends_as_one_left_alone(interrupted, tmp_path):
    course, command, expected = interrupted
    moments = [
        (course, "originals/s10", signal.SIGKILL),
        (course, "submitted/s25", signal.SIGINT),
        (course, "submitted/s9/iocane/iocane.ipynb", signal.SIGKILL),
        (tmp_path, "*/*.log", signal.SIGKILL),  # a student's code is running
        (tmp_path, "*/*.log", signal.SIGINT),
        (tmp_path, "*/*.log", signal.SIGTERM),
        (course, "gradebook.db-journal", signal.SIGKILL),
        (course, "autograded/s[1-2][0-9]", signal.SIGKILL),
        (course, "feedback/s10", signal.SIGINT),
        (course, "feedback/s25", signal.SIGKILL),
    ]
    for folder, pattern, kill in moments:
        assert not any(folder.glob(pattern))
        process = started(command, tmp_path)
        wait_for(process, folder, pattern)
        process.send_signal(kill)
        text = process.communicate()[0]  # which waits for the workers too
        assert process.returncode == (130 if kill == signal.SIGINT else -kill)
        assert "Traceback" not in text and "Report:" not in text
        assert leftovers(course, tmp_path) == []
        with opened(Course(course)) as gradebook:
            grade = gradebook.find_grade("test_play_batch", "iocane", "iocane", "s0")
            assert grade.manual_score == 7
    assert finishes(course, command, expected)


# m269, but slow to put its second feedback page in place.
DAWDLES = """
import pathlib, time
from m269_grader.__main__ import main
real = pathlib.Path.replace
pathlib.Path.replace = lambda a, b: time.sleep(60 * b.match("feedback/b/*/*")) or real(a, b)
main()
"""


@pytest.mark.slow
@posix
@pytest.mark.parametrize("victims", ["interrupted", "killed", "killed with its workers"])
def test_a_run_that_ends_while_it_writes_leaves_nothing(course, tmp_path, monkeypatch, victims):
    command = ["grade", course, "iocane", folder_of(course, dict.fromkeys("ab", work(course)))]
    process = started(command, tmp_path, program=(sys.executable, "-c", DAWDLES))
    wait_for(process, course, "feedback/b/*/.*.part")
    assert len(leftovers(course, tmp_path)) == 2
    for worker in psutil.Process(process.pid).children() if "workers" in victims else []:
        worker.kill()
    process.send_signal(signal.SIGINT if victims == "interrupted" else signal.SIGKILL)
    assert "Traceback" not in process.communicate()[0]
    if "workers" in victims:  # nobody is left to tidy up but the next command
        assert leftovers(course, tmp_path)
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        assert m269(*command).status == 0
    assert leftovers(course, tmp_path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="it sees from /proc how far the start has got")
@pytest.mark.parametrize("library", ["_ctypes", "_ssl", "sqlalchemy"])
def test_ctrl_c_while_it_starts_is_quiet(course, tmp_path, library):
    handed = folder_of(course, {"s": work(course)})
    process = started(["grade", course, "iocane", handed], tmp_path)
    while not re.search(library, Path(f"/proc/{process.pid}/maps").read_text()):
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == ("", 130)
    assert leftovers(course, tmp_path) == []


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


@pytest.mark.slow
def test_a_changed_mark_is_flagged_if_a_person_overruled_the_one_before(course):
    slip = edited(course, "record_guess", "+= 1", "-= 1")
    graded(course, dict.fromkeys("ab", work(course, record_guess=slip)))
    mark_by_hand(course, "a", "test_record_guess", 2, "iocane")
    m269("grade", course, "iocane", "--slip-credit", 0.5)
    assert ["flagged" in row["notes"] for row in marks(course).values()] == [True, False]

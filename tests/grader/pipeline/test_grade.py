"""Grading more than once: after changes, by hand, beside others, and after a crash."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from m269_grader.cli import grading
from m269_grader.course.files import DRAFT
from m269_grader.course.folder import Course
from m269_grader.demo.students import saved
from m269_grader.gradebook.database import opened
from m269_grader.intake.archive import in_folder
from m269_grader.intake.litter import without_litter
from m269_grader.pipeline.grade import EXPLAINING
from tests import tiny
from tests.grader.scoring.scores import code_only
from tests.helpers import (
    BIN,
    exported,
    first_quick,
    folder_of,
    graded,
    m269,
    mark_by_hand,
    marks,
    page,
    report,
    run,
    stored_scores,
    totals,
    words,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and resource limits")


@pytest.fixture
def course(tiny_course):
    return tiny_course


@pytest.fixture
def scratch(tmp_path_factory):
    """A folder for nothing but a command's temporary files."""
    return tmp_path_factory.mktemp("scratch")


def test_only_changed_work_is_run_again(course):
    handed = folder_of(course, {"a": code_only(course), "b": code_only(course)})
    assert "2 had to be run" in m269("grade", course, "tiny", handed).text
    assert "0 had to be run" in m269("grade", course, "tiny", handed).text
    folder_of(course, {"b": code_only(course, spread=None)})
    assert "1 had to be run" in m269("grade", course, "tiny", handed).text
    assert "2 had to be run" in m269("grade", course, "tiny", "--force").text
    assert totals(course, "tiny") == {"a": "8", "b": "4"}


def test_an_upgrade_reads_work_again_but_keeps_an_instructors_copy(course):
    graded(course, dict.fromkeys("ab", code_only(course, spread=None)), "tiny")
    receipts = sorted(course.glob("originals/*/tiny/receipt.json"))
    for path in receipts:
        path.write_text(json.dumps(json.loads(path.read_text()) | {"reader": "1.1.0"}))
    (copy := course / "submitted/b/tiny/resent.ipynb").write_bytes(saved(code_only(course)))
    assert m269("grade", course, "tiny").status == 0
    assert json.loads(receipts[0].read_text())["reader"] != "1.1.0"
    assert copy.read_bytes() == saved(code_only(course))


def test_a_half_written_file_is_no_part_of_a_students_work(tmp_path):
    (tmp_path / DRAFT.format(name="timestamp.txt", process=7)).touch()
    (tmp_path / ".env").touch()
    assert [file.name for file in without_litter(in_folder(tmp_path), None)] == [".env"]


@pytest.mark.slow
def test_grade_and_export_agree_on_what_is_current(course):
    graded(course, {"7": code_only(course)}, "tiny")
    (sheet := course.parent / "in.csv").write_text("Username,Tiny |1\n7,\n")
    export = ["export", course, "tiny", "--worksheet", sheet, "--output", sheet.with_stem("out")]
    source, submitted = (course / step / "tiny/tiny.ipynb" for step in ("source", "submitted/7"))
    changes = [
        lambda: source.write_text(source.read_text().replace("EXAMPLE = [4", "EXAMPLE = [5")),
        lambda: submitted.write_bytes(saved(code_only(course, spread=None))),
        (course / "autograded/7/tiny/tiny.ipynb").unlink,
    ]
    for change in changes:
        change()
        assert "Run m269 grade first" in m269(*export).text
        assert "1 had to be run" in m269("grade", course, "tiny").text
        assert m269(*export).status == 0
        assert "0 had to be run" in m269("grade", course, "tiny").text


def test_marks_given_by_hand_reach_every_output_and_survive_force(course):
    assert graded(course, {"s": tiny.work(course)}, "tiny")["s"]["total"] == ""
    mark_by_hand(course, "s", "why", 1, "tiny", comment="Say how it grows.")
    mark_by_hand(course, "s", "test_spread", 0, "tiny")
    for options in ([], ["--force"]):
        done = m269("grade", course, "tiny", *options)
        assert done.status == 0 and "Formgrader" not in done.text
        assert totals(course, "tiny") == {"s": "5"}
        text = words(page(course, "s", "tiny"))
        assert "Say how it grows." in text and "changed this from 4 to 0" in text
        assert "Every mark is final" in report(course, "tiny")


def test_a_second_run_on_one_course_stops_with_a_message(course):
    with Course(course).locked():
        done = m269("grade", course, "tiny", folder_of(course, {"s": code_only(course)}))
    assert done.status == 2 and "another m269 command is using" in done.text


@pytest.mark.slow
def test_a_gradebook_that_is_in_use_stops_the_run_with_a_message(course):
    handed = folder_of(course, {"s": code_only(course)})
    with closing(sqlite3.connect(course / "gradebook.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        done = m269("grade", course, "tiny", handed)
    assert done.status == 2 and "Wait until Formgrader" in done.text
    assert m269("grade", course, "tiny", handed).status == 0


def outcome(course):
    return marks(course, "tiny"), stored_scores(course, "tiny")


@pytest.fixture(scope="module")
def before_and_after(tiny_built, tmp_path_factory):
    """A folder with a course and its next download, and what grading that in one go gives."""
    home = tmp_path_factory.mktemp("home")
    course = shutil.copytree(tiny_built, home / "course")
    answers = [{}, {"spread": None}, {"largest": tiny.FROM_ZERO}]
    works = [code_only(course, after=[f"attempt = {n}"], **answers[n % 3]) for n in range(30)]
    graded(course, {"s0": works[4], "s1": works[1]}, "tiny")
    mark_by_hand(course, "s0", "test_spread", 3, "tiny", "Mine.")
    handed = folder_of(course, {f"s{n}": each for n, each in enumerate(works)} | {"cut": b"{"})
    alone = shutil.copytree(course, tmp_path_factory.mktemp("alone") / "course")
    assert m269("grade", alone, "tiny", handed).status == 1
    assert "flagged" in marks(alone, "tiny")["s0"]["notes"]
    return home, outcome(alone)


@pytest.fixture
def interrupted(before_and_after, tmp_path):
    """A course with marks given by hand, the command for a new download, and how it must end."""
    home, expected = before_and_after
    course = shutil.copytree(home / "course", tmp_path / "course")
    return course, ["grade", course, "tiny", home / "handed"], expected


def finishes(course, command, expected):
    assert m269(*command).status == 1
    return outcome(course) == expected and "Mine." in page(course, "s0", "tiny")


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
def test_a_run_killed_at_many_moments_ends_as_one_left_alone(interrupted, scratch):
    course, command, expected = interrupted
    moments = [
        (course, "originals/s10", signal.SIGKILL),
        (course, "submitted/s25", signal.SIGINT),
        (course, "submitted/s9/tiny/tiny.ipynb", signal.SIGKILL),
        (scratch, "*/*.log", signal.SIGKILL),  # a student's code is running
        (scratch, "*/*.log", signal.SIGINT),
        (scratch, "*/*.log", signal.SIGTERM),
        (course, "gradebook.db-journal", signal.SIGKILL),
        (course, "autograded/s[1-2][0-9]", signal.SIGKILL),
        (course, "feedback/s10", signal.SIGINT),
        (course, "feedback/s25", signal.SIGKILL),
    ]
    for folder, pattern, kill in moments:
        assert not any(folder.glob(pattern))
        process = started(command, scratch)
        wait_for(process, folder, pattern)
        process.send_signal(kill)
        text = process.communicate()[0]  # which waits for the workers too
        assert process.returncode == (130 if kill == signal.SIGINT else -kill)
        assert "Traceback" not in text and "Report:" not in text
        assert leftovers(course, scratch) == []
        with opened(Course(course)) as gradebook:
            grade = gradebook.find_grade("test_spread", "tiny", "tiny", "s0")
            assert grade.manual_score == 3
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
def test_a_run_that_ends_while_it_writes_leaves_nothing(course, scratch, monkeypatch, victims):
    command = ["grade", course, "tiny", folder_of(course, dict.fromkeys("ab", code_only(course)))]
    process = started(command, scratch, program=(sys.executable, "-c", DAWDLES))
    wait_for(process, course, "feedback/b/*/.*.part")
    assert len(leftovers(course, scratch)) == 2
    for worker in psutil.Process(process.pid).children() if "workers" in victims else []:
        worker.kill()
    process.send_signal(signal.SIGINT if victims == "interrupted" else signal.SIGKILL)
    assert "Traceback" not in process.communicate()[0]
    if "workers" in victims:  # nobody is left to tidy up but the next command
        assert leftovers(course, scratch)
        monkeypatch.setattr(tempfile, "tempdir", str(scratch))
        assert m269(*command).status == 0
    assert leftovers(course, scratch) == []


def test_after_ctrl_c_while_it_explains_the_marks_export_and_the_next_run_finishes(
    course, monkeypatch
):
    def interrupt(title, students):
        if title == EXPLAINING:
            raise KeyboardInterrupt
        return phase(title, students)

    handed = folder_of(
        course, {"a": code_only(course), "b": code_only(course, largest=tiny.FROM_ZERO)}
    )
    phase = grading._phase
    with monkeypatch.context() as patched, suppress(KeyboardInterrupt):
        patched.setattr(grading, "_phase", interrupt)
        m269("grade", course, "tiny", handed)
    done, filled = exported(
        course, "Student,ID,Tiny (1)\nPoints Possible,,10\na,a,\nb,b,", name="tiny"
    )
    assert filled.splitlines()[2:] == ["a,a,8", "b,b,6"] and "lack the reasons" in done.text
    assert "1 had to be run" in m269("grade", course, "tiny").text
    assert "the search starts from 0" in page(course, "b", "tiny")
    assert totals(course, "tiny") == {"a": "8", "b": "6"}


@pytest.mark.skipif(sys.platform != "linux", reason="it sees from /proc how far the start has got")
@pytest.mark.parametrize("library", first_quick(["_ctypes", "_ssl", "sqlalchemy"]))
def test_ctrl_c_while_it_starts_is_quiet(course, scratch, library):
    handed = folder_of(course, {"s": code_only(course)})
    process = started(["grade", course, "tiny", handed], scratch)
    while not re.search(library, Path(f"/proc/{process.pid}/maps").read_text()):
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == ("", 130)
    assert leftovers(course, scratch) == []


@posix
@pytest.mark.slow
def test_a_full_disk_stops_the_run_with_a_message_and_loses_nothing(interrupted):
    import resource

    course, command, expected = interrupted
    # The first is too small for a notebook, and the second only for the gradebook.
    for size in (1_000, (course / "source/tiny/m269_util.py").stat().st_size + 1_000):
        done = run(
            "m269",
            *command,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert done.status == 2 and "Free some space" in done.text and "Traceback" not in done.text
    assert finishes(course, command, expected)


@pytest.mark.slow
def test_a_changed_mark_is_flagged_if_a_person_overruled_the_one_before(course):
    slip = tiny.RIGHT["spread"].replace("-", "+")
    graded(course, dict.fromkeys("ab", code_only(course, spread=slip)), "tiny")
    mark_by_hand(course, "a", "test_spread", 2, "tiny")
    m269("grade", course, "tiny", "--slip-credit", 0.5)
    assert ["flagged" in row["notes"] for row in marks(course, "tiny").values()] == [True, False]

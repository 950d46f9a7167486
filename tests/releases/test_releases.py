"""Courses that an earlier release built and graded, with simulated students.

`1.0.0.zip` is one small assignment. `1.0.0-full.zip` has all four exercises and an author's own,
whose notebook and solutions are in its folder `mine`.
"""

import re
import shutil
from html import unescape
from pathlib import Path

import nbclient
import nbformat
import pytest

from m269_grader.checks import spec
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from m269_grader.report.results import load
from tests.grader.marking.classes import Tab
from tests.helpers import (
    edited,
    findings,
    first_quick,
    graded,
    m269,
    marks,
    page,
    simulator,
    words,
    work,
)

HERE = Path(__file__).parent
EXERCISES = ["iocane", "iocane_rematch", "mastermind", "mastermind_solver"]  # those of 1.0.0
NAMES = [*EXERCISES, "words"]


@pytest.fixture
def full(tmp_path):
    shutil.unpack_archive(HERE / "1.0.0-full.zip", tmp_path)
    return tmp_path / "course"


def named(course, student, name):
    return set(re.findall("known mistake: <b>(.*?)</b>", page(course, student, name)))


def everything(course, name):
    """Return each student's row of marks, named mistakes, and whether a comment is shown."""
    return {
        student: (row, named(course, student, name), "fair start" in page(course, student, name))
        for student, row in marks(course, name).items()
    }


@pytest.mark.parametrize("name", first_quick(NAMES))
@pytest.mark.usefixtures("no_search")
def test_a_full_course_keeps_its_marks_and_named_mistakes(full, name):
    stored = everything(full, name)
    assert {row["status"] for row, _, _ in stored.values()} == {"graded", "repaired", "ungraded"}
    assert all(len(found) == 1 for s, (_, found, _) in stored.items() if s.startswith("wrong"))
    assert stored["raises"][2]
    opened = {each.student: each.status for each in load(open_assignment(Course(full), name))}
    assert opened == {student: row["status"] for student, (row, _, _) in stored.items()}
    shutil.rmtree(full / "reports")
    shutil.rmtree(full / "feedback")
    done = m269("grade", full, name, "--force")
    assert done.status == 1 and f"{len(stored) - 1} had to be run" in done.text
    assert "marks that changed" not in done.text
    assert everything(full, name) == stored


@pytest.mark.slow
def test_a_full_course_can_be_built_again(full):
    stored = {name: everything(full, name) for name in NAMES}
    assert m269("build", full).status == 0
    assert m269("build", full, "--from", full.parent / "mine").status == 0
    current = [each for each in load(open_assignment(Course(full), "iocane")) if not each.problem]
    assert [each.student for each in current] == ["stock"]  # nbgrader's copy has no stamp
    for name in NAMES:
        done, now = m269("grade", full, name), everything(full, name)
        assert done.status == 1 and now.keys() == stored[name].keys()
        for student, (before, mistakes, comment) in stored[name].items():
            row = now[student][0]
            assert (row["status"], *now[student][1:]) == (before["status"], mistakes, comment)
            for cell in (each for each in row if each.startswith("test_")):
                change = f"{student}: {cell} from {before[cell]} to {row[cell]}"
                assert (change in done.text) == (before[cell] != row[cell])
        assert name != "iocane" or re.search(r"test_play_batch from \d to 10", done.text)


def test_until_it_is_built_again_a_slip_costs_what_it_did_but_no_name_is_false(full):
    works = {
        "slip": work(full, record_guess=edited(full, "record_guess", "+= 1", "= 1")),
        "pass": work(full, next_placement="def next_placement(d, p):\n    pass"),
        "error": work(full, record_guess=edited(full, "record_guess", "setdefault", "set")),
    }
    assert float(graded(full, works)["slip"]["test_play_batch"]) < 10
    assert "play_batch calls record_guess" in words(page(full, "slip"))
    assert "+= 1" in findings(full)["slip", "record_guess"]["mended"]
    assert named(full, "pass", "iocane") == named(full, "error", "iocane") == set()


@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.slow
@pytest.mark.usefixtures("no_search")
def test_every_fingerprint_of_that_release_still_names_its_mistake(full, name):
    checks = filter(
        None, (spec.find(c["source"]) for c in open_assignment(Course(full), name).cells)
    )
    known = {(each.function, title) for each in checks for title, _ in each.mistakes.values()}
    first = {each[:2]: each for each in reversed(simulator(full, name).mistakes())}
    mistakes = [first[each] for each in sorted(known)]
    works = {f"s{n}": work(full, name, **{f: text}) for n, (f, _, text) in enumerate(mistakes)}
    graded(full, works, name)
    found = [unescape(" ".join(named(full, student, name))) for student in works]
    assert found == [title for _, title, _ in mistakes]


def test_its_source_notebook_still_runs_beside_that_releases_helper(full):
    source = full / "source/words/words.ipynb"
    done = nbclient.execute(nbformat.read(source, 4), cwd=source.parent)
    checks = [cell for cell in done.cells if cell.metadata.nbgrader.grade]
    assert [cell.outputs[-1].data["text/plain"] for cell in checks] == ["2.0"] * 4
    assert "lengths: 2 of 2" in checks[0].outputs[0].data["text/plain"]


@pytest.mark.slow
def test_a_small_course_opens_whole(tmp_path):
    course = tmp_path / "course"
    shutil.unpack_archive(HERE / "1.0.0.zip", course)
    expected = marks(course, "mastermind")
    assert [row["total"] for row in expected.values()] == ["9", "", ""]
    late = work(course, "mastermind")  # on the handout of that release

    (tmp_path / "in.csv").write_text("Identifier,Grade,Maximum Grade\nParticipant 1,,100\n")
    m269(
        "export",
        course,
        "mastermind",
        "--worksheet",
        tmp_path / "in.csv",
        "--output",
        tmp_path / "out.csv",
    )
    assert "Participant 1,90,100" in (tmp_path / "out.csv").read_text()

    for before in ([], ["build", course]):
        assert not before or m269(*before).status == 0
        assert m269("grade", course, "mastermind", "--force").status == 1
        assert marks(course, "mastermind") == expected
        assert "Say how the list is sorted." in page(course, "1", "mastermind")
        assert "behaves like a known mistake" in page(course, "2", "mastermind")
    row = graded(course, {"4": late}, "mastermind")["4"]
    assert (row["status"], row["test_filter_candidates"]) == ("graded", "6")


def test_the_marking_page_shows_formgraders_marks_and_that_releases_rubric(full):
    stored = {s: row["algorithm"] for s, row in marks(full, "mastermind").items()}
    state = Tab(full).data["state"]
    shown = {s: f"{each['score']:g}" for s, each in state["marks"]["algorithm"].items()}
    assert shown and shown == {s: mark for s, mark in stored.items() if mark not in ("", "0")}
    assert "fair start" in str(state["comments"])
    assert [each["marks"] for each in state["rubrics"]["algorithm"]["items"]] == [1, 1, 1, 1, 2]

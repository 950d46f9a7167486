"""Courses that an earlier release built and graded, with simulated students.

`1.0.0.zip` is one small assignment. `1.0.0-full.zip` has all four exercises and an author's own,
whose notebook and solutions are in its folder `mine`.
"""

import re
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

from m269_grader.course.folder import Course
from m269_grader.gradebook import extracts
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.opening import open_assignment
from m269_grader.report.results import load
from m269_grader.report.write import write_all
from tests.grader.authoring.courses import source_of
from tests.grader.marking.classes import Tab
from tests.helpers import first_quick, graded, m269, marks, nbgrader, page, simulator, work
from tests.solutions.scoring import scored

HERE = Path(__file__).parent
EXERCISES = ["iocane", "iocane_rematch", "mastermind", "mastermind_solver"]  # those of 1.0.0
NAMES = [*EXERCISES, "words"]
TODAYS_WORDS = {
    "a slice starts before the history does": (
        "the wrong ending decides when the history is shorter than longest"
    ),
    "the copy of the poisoner never learns": "every guess is &#39;2&#39;",
}


@pytest.fixture
def full(tmp_path):
    shutil.unpack_archive(HERE / "1.0.0-full.zip", tmp_path)
    return tmp_path / "course"


def named(course, student, name):
    return set(re.findall("known mistake: <b>(.*?)</b>", page(course, student, name)))


def by_hand(course, name):
    """Return every mark and comment that a person has put in the gradebook."""
    with ManualMarks(open_assignment(Course(course), name)).opened() as manual:
        return {student: manual.values(student) for student in manual.grades}


def assert_changes_are_listed(before, now, said):
    assert now.keys() == before.keys()
    for student, row in now.items():
        assert row["status"] == before[student]["status"]
        for cell in (each for each in row if each.startswith("test_")):
            change = f"{student}: {cell} from {before[student][cell]} to {row[cell]}"
            assert (change in said) == (before[student][cell] != row[cell])


@pytest.mark.parametrize("name", first_quick(NAMES))
def test_opening_keeps_every_mark_comment_and_named_mistake(full, name):
    stored = marks(full, name)
    mistakes = {student: named(full, student, name) for student in stored}
    assert {row["status"] for row in stored.values()} == {"graded", "repaired", "ungraded"}
    assert all(len(found) == 1 for s, found in mistakes.items() if s.startswith("wrong"))
    shutil.rmtree(full / "feedback")
    assignment = open_assignment(Course(full), name)
    tables = write_all(assignment, load(assignment))
    assert marks(full, name) == stored and not tables.kept
    assert {student: named(full, student, name) for student in stored} == mistakes
    assert "fair start" in page(full, "raises", name)


def test_an_interrupted_migration_is_finished_and_a_finished_one_is_not_repeated(full):
    def contents():
        stored = [path for path in full.glob("[aos]*/**/*.*") if path.name != extracts.EXTRACT]
        return {path: path.read_bytes() for path in stored if path.is_file()}

    before = contents()
    open_assignment(Course(full), "words")
    migrated = contents()
    changed = {path.relative_to(full).parts[0] for path, _ in migrated.items() - before.items()}
    assert changed == {"autograded", "originals", "settings"}
    for path in [*migrated.keys() ^ before.keys(), *full.glob("autograded/wrong*/words/*.ipynb")]:
        path.write_bytes(before[path]) if path in before else path.unlink()
    for _ in range(2):
        open_assignment(Course(full), "words")
        assert contents() == migrated


def test_a_notebook_that_nbgrader_is_regrading_is_no_sign_of_typed_marks(full):
    shutil.rmtree(full / "autograded/right/words")
    assignment = open_assignment(Course(full), "words")
    assert not write_all(assignment, load(assignment)).kept


@pytest.mark.slow
@pytest.mark.parametrize("remake", ["m269", "nbgrader"])
def test_a_lost_release_can_be_made_again_before_the_migration(full, remake):
    stored = marks(full, "words")
    shutil.rmtree(full / "release/words")
    if remake == "m269":
        assert m269("build", full, "--from", full.parent / "mine").status == 0
    else:
        nbgrader(full, "generate_assignment", "words", "--force")
    done = m269("grade", full, "words", "--jobs", 1)
    assert "had been changed" not in done.text
    assert_changes_are_listed(stored, marks(full, "words"), done.text)


def test_marks_that_were_typed_into_its_table_are_kept(full):
    table = full / "reports/words/marks.csv"
    typed = re.sub(r",2,", ",1.25,", table.read_text("utf-8"), count=1)
    table.write_text(typed, "utf-8")
    assignment = open_assignment(Course(full), "words")
    [kept] = write_all(assignment, load(assignment)).kept
    assert kept.read_text("utf-8") == typed


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_its_checks_tell_right_from_wrong_and_know_no_mistake_by_name(runner, full, name):
    function, _, text = simulator(full, name).mistakes()[0]
    works = {"right": work(full, name), "wrong": work(full, name, **{function: text})}
    right, wrong = scored(runner, full, name, works).values()
    assert all(check.result.right for check in right.values())
    assert not wrong[function].result.right
    assert not any(known.name for each in right.values() for known in each.handed_in.check.known)


@pytest.mark.slow
def test_a_regrade_follows_todays_rules_and_a_new_build_names_the_mistakes_again(full):
    stored, manual = {n: marks(full, n) for n in NAMES}, {n: by_hand(full, n) for n in NAMES}
    mistakes = {(n, s): named(full, s, n) for n in NAMES for s in stored[n]}
    for name in ("iocane", "words"):
        said = m269("grade", full, name, "--jobs", 1).text
        assert_changes_are_listed(stored[name], marks(full, name), said)
        assert name != "iocane" or re.search(r"test_play_batch from \d to 10", said)
        stored[name] = marks(full, name)
        assert not any(named(full, student, name) for student in stored[name])
    assert m269("build", full).status == 0
    assert m269("build", full, "--from", full.parent / "mine").status == 0
    assert all(each.problem for each in load(open_assignment(Course(full), "iocane")))
    for name in NAMES:
        said = m269("grade", full, name, "--jobs", 1).text
        assert_changes_are_listed(stored[name], marks(full, name), said)
        assert by_hand(full, name) == manual[name]
    for (name, student), before in mistakes.items():
        assert named(full, student, name) == {TODAYS_WORDS.get(each, each) for each in before}


@pytest.mark.slow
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

    for before in ([], ["build", course, "--from", source_of(tmp_path / "new", "mastermind")]):
        assert not before or m269(*before).status == 0
        assert m269("grade", course, "mastermind", "--force", "--jobs", 1).status == 1
        assert marks(course, "mastermind") == expected
        assert "Say how the list is sorted." in page(course, "1", "mastermind")
        assert ("known mistake" in page(course, "2", "mastermind")) == bool(before)
    row = graded(course, {"4": late}, "mastermind")["4"]
    assert (row["status"], row["test_filter_candidates"]) == ("graded", "6")


def test_the_marking_page_shows_formgraders_marks_and_that_releases_rubric(full):
    stored = {s: row["algorithm"] for s, row in marks(full, "mastermind").items()}
    state = Tab(full, "mastermind").data["state"]
    shown = {s: f"{each['score']:g}" for s, each in state["marks"]["algorithm"].items()}
    assert shown and shown == {s: mark for s, mark in stored.items() if mark not in ("", "0")}
    assert "fair start" in str(state["comments"])
    assert [each["marks"] for each in state["rubrics"]["algorithm"]["items"]] == [1, 1, 1, 1, 2]

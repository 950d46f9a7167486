"""`m269 handout`: what a plain assignment's students get, and what its coach tells them."""

import json
import shutil
import zipfile

import nbformat
import pytest

from m269_grader.course import files
from tests.grader.deriving import labs
from tests.grader.deriving.courses import scores
from tests.grader.deriving.labs import given, handout, lab, shown, solution, tests
from tests.helpers import m269, marks, nbgrader

ADVICE = "the model answer gives"
TOTAL = solution("total", "total = 31337 + search(4, [1])")
TOTAL_TESTS = tests("test_total", "assert total > 0", "assert total == 31338")


@pytest.fixture(scope="module")
def made(shared):
    def make(home):
        handout(lab(home, labs.SEARCH, labs.SEARCH_TESTS, TOTAL, TOTAL_TESTS))

    return shared("handout", make)


@pytest.fixture
def course(made, tmp_path):
    return shutil.copytree(made / "course", tmp_path / "course")


def contents(folder):
    return {name: file.read_bytes() for name, file in files.within(folder).items()}


def test_it_is_the_release_with_one_more_cell_and_no_secret(made):
    ours, release = (
        nbformat.read(made / x / "lab.ipynb", 4) for x in ("work", "course/release/ps1")
    )
    assert ours.cells[1:] == release.cells and "m269_coach" in ours.cells[0].source
    with zipfile.ZipFile(made / "course/handout/ps1.zip") as zipped:
        everything = b"".join(map(zipped.read, zipped.namelist())).decode()
    secrets = [
        "7919",
        "HIDDEN_WORDS",
        "3133",
        "enumerate(items):\n        if",
        "[0, 6]",
        "8, 8, 11",
    ]
    assert [each for each in secrets if each in everything] == []


def test_no_visible_call_carries_an_answer_into_it(tmp_path):
    cells = [
        solution("near", "def near(x):\n    return 1234.5678 * x"),
        tests("t1", "assert abs(near(1) - 1200) < 100"),
        solution("biased", "def is_biased():\n    return True"),
        tests("t2", "assert isinstance(is_biased(), bool)", "assert is_biased()"),
        solution("odd", "def is_odd(n):\n    return n % 2 == 1"),
        solution("first", "first = 17"),
        tests("t3", "assert is_odd(first)", "assert first == 17"),
    ]
    briefing = next(handout(lab(tmp_path, *cells)).rglob("lab.json")).read_text("utf-8")
    assert "1234" not in briefing and "is_odd(17)" not in briefing
    assert briefing.count('["visible", []]') == 3


def test_a_failed_assert_shows_both_values(made):
    said = shown(made / "work", search=labs.STRICT)
    assert "2 instead of 1" in said and "assert search(3, [1, 3, 5, 7]) == 1" in said
    assert ADVICE not in said


def test_code_that_passes_gets_advice_and_no_failure(made):
    said = shown(made / "work", search=labs.NEEDS_AN_ITEM, total="total = 1")
    assert f"[])` {ADVICE} 0, and yours raises IndexError." in said
    assert "Traceback" not in said and "FAILED" not in said


def test_right_code_is_told_nothing(made):
    assert shown(made / "work", search=labs.RIGHT, total="total = 1") == ""


def test_a_stub_is_not_attempted(made):
    assert "`search` is not attempted yet." in shown(made / "work")


def test_the_source_never_changes_and_the_release_only_when_asked(course):
    source, release = contents(course / "source"), contents(course / "release")
    handout(course)
    assert contents(course / "release") == release
    for _ in range(2):
        folder = handout(course, "--release")
        assert contents(course / "release/ps1") == contents(folder)
    assert "keeps the coach" in m269("handout", course, "ps1", "--coach", "off").text
    handout(course, "--release")  # it remembers that
    assert [*contents(course / "release")] == [*release]
    assert "m269" not in (course / "release/ps1/lab.ipynb").read_text("utf-8")
    assert contents(course / "source") == source


def test_hints_leave_out_the_search(course):
    folder = handout(course, "--coach", "hints")
    assert not [*folder.rglob("search.py")]
    assert "2 instead of 1" in shown(folder, search=labs.STRICT)


def test_a_helper_of_the_courses_own_keeps_its_name(course):
    for step in ("source", "release"):
        files.write(course / step / "ps1/m269_util.py", "THEIRS = 1")
    folder = handout(course)
    assert (folder / "m269_util.py").read_text("utf-8") == "THEIRS = 1"
    assert ADVICE in shown(folder, search=labs.NEEDS_AN_ITEM)


def test_a_built_assignment_has_its_handout_already(tiny_course):
    done = m269("handout", tiny_course, "tiny")
    assert done.status == 2 and "m269 build made tiny" in done.text


@pytest.mark.slow
def test_stock_gives_the_same_marks_with_or_without_the_coachs_files(made, course, tmp_path):
    work = json.loads((made / "work/lab.ipynb").read_bytes())
    work["cells"][1]["source"] = labs.RIGHT
    shutil.copytree(made / "work", course / "submitted/with/ps1")
    for student in ("with", "without"):
        files.write(course / "submitted" / student / "ps1/lab.ipynb", json.dumps(work))
    ours = shutil.copytree(course, tmp_path / "ours")
    nbgrader(course, "autograde", "ps1")
    assert m269("grade", ours, "ps1").status == 0
    assert scores(ours) == scores(course)
    rows = marks(ours, "ps1").values()
    assert [(row["status"], row["total"]) for row in rows] == [("graded", "1")] * 2
    assert not nbformat.read(course / "autograded/with/ps1/lab.ipynb", 4).cells[0].outputs


@pytest.mark.slow
def test_arrays_and_tables_show_how_they_differ(tmp_path):
    of_array = "np.testing.assert_allclose(centred(np.array([[1, 2], [3, 8]]))[0], [-1, -3])"
    of_table = """
        before, after = pd.DataFrame({'x': [2, 1]}), pd.DataFrame({'x': [1, 2]})
        pd.testing.assert_frame_equal(ranked(before), after)
    """
    cells = [
        given("imports", "import numpy as np\nimport pandas as pd"),
        solution("centred", "def centred(a):\n    return a - a.mean(axis=0)"),
        tests("t1", of_array),
        solution("ranked", "def ranked(t):\n    return t.sort_values('x', ignore_index=True)"),
        tests("t2", of_table),
    ]
    said = shown(
        handout(lab(tmp_path, *cells)),
        centred="def centred(a):\n    return a - a.mean()",
        ranked="def ranked(t):\n    return t.rename(columns={'x': 'y'})",
    )
    first, second = said.split("this test FAILED")[1:]
    assert "-2.5" in first and "instead of" in first
    assert "'y'" in second and "column" in second


def test_a_tests_own_spy_is_not_taken_for_the_students_definition(tmp_path):
    spy = """
        saved = search
        def search(*inputs):
            return saved(*inputs)
        try:
            assert middle([1, 2, 3]) == 1
        finally:
            search = saved
    """
    middle = solution("middle", "def middle(items):\n    return search(2, items)")
    folder = handout(lab(tmp_path, labs.SEARCH, labs.SEARCH_TESTS, middle, tests("uses", spy)))
    said = shown(folder, search=labs.RIGHT, middle="def middle(items):\n    return 7")
    assert "7 instead of 1" in said and "didn't run" not in said and "only when" not in said


def test_advice_on_a_caller_names_the_helper_that_fails_its_tests(tmp_path):
    course = lab(
        tmp_path,
        solution("double", "def double(x):\n    return 2 * x"),
        tests("a", "assert double(3) == 6"),
        solution("more", "def more(x):\n    return double(x) + 1"),
        tests("b", "assert more(0) == 1\nassert more(2) == 5", "assert more(9) == 19"),
    )
    more = "def more(x):\n    return double(x) + 1"
    said = shown(handout(course), double="def double(x):\n    return x * x", more=more)
    assert "the model answer gives" in said and "Fix `double` first" in said
    assert "look at your code again" not in said

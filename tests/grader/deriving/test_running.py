"""In a plain course, our way of running work never costs a mark."""

import shutil
import sys

import pytest

from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.deriving.assignment import PlainAssignment
from tests.grader.deriving.courses import answer, check, handed, make, scores, work
from tests.helpers import folder_of, graded, m269, marks, nbgrader, page, report, run, words

DOUBLE = answer("double", "def double(x):", "return x + x")
WRONG = "def double(x):\n    return x * x"
ENGINES = ["fork", pytest.param("kernel", marks=pytest.mark.slow)]

AS_IN_A_KERNEL = {
    "exit_code": "!exit 3\nassert _exit_code == 3",
    "fileno": "import sys\nassert sys.stdout.fileno() > 0",
    "event_loop": "import asyncio\nassert asyncio.get_running_loop()",
    "awaits": "await asyncio.sleep(0)",
    "widget": "import ipywidgets\nwith ipywidgets.Output():\n    print('!', file=sys.stderr)",
    "pool": "from multiprocessing import Pool\nwith Pool(2) as pool:\n"
    "    assert pool.map(double, [1, 2]) == [2, 4]",
    "silences": "import os\nsys.stderr = open(os.devnull, 'w')",
    "stays_silent": "print('!', file=sys.stderr)",
    "in_a_notebook": "assert 'IPKernelApp' in get_ipython().config",
}


def course_of(home, tests, settings="", answers=(DOUBLE,)):
    cells = [*answers, *(check(name, 1, text) for name, text in tests.items())]
    return make(home / "course", settings, {"lab": cells})


def marks_of(course, columns, *options, **answers):
    """Grade each student's `double`, and return their marks, with a dash for a blank."""
    contents = {}
    for student, text in answers.items():
        contents |= handed(student, work(course, **({"double": text} if text else {})))
    rows = graded(course, contents, "ps1", *options)
    return {student: "".join(row[c] or "-" for c in columns) for student, row in rows.items()}


@pytest.mark.parametrize("engine", ENGINES)
def test_what_a_kernel_offers_works(tmp_path, engine):
    course = course_of(tmp_path, AS_IN_A_KERNEL)
    found = marks_of(course, AS_IN_A_KERNEL, "--engine", engine, right=None, wrong=WRONG)
    assert found == {"right": "111111111", "wrong": "111110111"}


@pytest.mark.slow
def test_stock_gives_those_tests_their_marks_too(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # under which a kernel's stdout has no fileno
    tests = {**AS_IN_A_KERNEL}
    if sys.version_info >= (3, 14):  # where a pool's processes lack a notebook's functions
        del tests["pool"]
    course = course_of(tmp_path, tests)
    for path, content in handed("right", work(course), "ps1/").items():
        files.write(course / "submitted" / path, content)
    nbgrader(course, "autograde", "ps1")
    assert {score for score, _ in scores(course).values()} == {1}


@pytest.mark.slow
def test_a_test_that_the_model_fails_is_blank_until_the_settings_allow_it(tmp_path, monkeypatch):
    files.write(tmp_path / "datasets/big.bin", bytes(20 << 20))
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "datasets"))
    tests = {
        "variable": "import os\nassert os.environ['COURSE_DATA'] and double(3) == 6",
        "globs": f"import glob\nassert double(len(glob.glob('{tmp_path}/datasets/*'))) == 2",
        "copies": f"import shutil\nshutil.copy('{tmp_path}/datasets/big.bin', '.')",
        "plain": "assert double(3) == 6",
    }
    course = course_of(tmp_path, tests)
    assert marks_of(course, tests, right=None, wrong=WRONG) == {"right": "---1", "wrong": "---0"}
    said = " ".join(m269("grade", course, "ps1").text.split())
    for advice in ['c.M269.environment = ["COURSE_DATA"]', f'readable = ["{tmp_path}/datasets"]']:
        assert advice in said and advice in words(report(course, "ps1"))
    assert "c.M269" not in page(course, "right", "ps1")

    with (course / "nbgrader_config.py").open("a") as config:
        config.write('c.M269.environment = ["COURSE_DATA"]\nc.M269.readable = ["../datasets"]\n')
    assert "c.M269.file_mb = 128" in " ".join(m269("grade", course, "ps1").text.split())
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.M269.file_mb = 32\n")
    assert marks_of(course, tests, right=None, wrong=WRONG) == {"right": "1111", "wrong": "0010"}


def test_a_student_who_passes_where_the_model_fails_keeps_the_mark(tmp_path):
    mistaken = answer("double", "def double(x):", "return x + 1 + (x == 7919)  # MODEL_SECRET")
    course = course_of(tmp_path, {"it": "assert double(3) == 6"}, answers=[mistaken])
    assert marks_of(course, ["it"], right=None, wrong=WRONG) == {"right": "1", "wrong": "-"}
    assert "The model answer fails it here" in marks(course, "ps1")["wrong"]["notes"]
    assert "SECRET" not in page(course, "wrong", "ps1")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fork", "kernel"])
def test_a_plot_inside_a_function_finds_the_font_cache_ready(tmp_path, engine):
    plots = (
        "import glob, matplotlib\n"
        "READY = glob.glob(matplotlib.get_cachedir() + '/fontlist*.json')\n"
        "def double(x):\n"
        "    import matplotlib.pyplot as plt\n"
        "    plt.plot([x])\n"
        "    return 2 * x if READY else None"
    )
    course = course_of(tmp_path, {"it": "assert double(3) == 6"})
    assert marks_of(course, ["it"], "--engine", engine, a=plots, b=f"{plots} ") == {
        "a": "1",
        "b": "1",
    }


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fork", "kernel"])
def test_the_same_work_draws_the_same_random_inputs(tmp_path, engine):
    draws = "random.random(), random.Random().random(), np.random.rand(), rng().random()"
    source = "import random, numpy as np\nfrom numpy.random import default_rng as rng\n"
    cells = [DOUBLE, check("it", 1000, f"{source}int(250 * sum([{draws}]))")]
    course = make(tmp_path / "course", sources={"lab": cells})
    first = marks_of(course, ["it"], "--engine", engine, a=None, b=WRONG)
    assert 0 < float(first["a"]) == float(first["b"]) < 1000
    assert marks_of(course, ["it"], "--force", a=None, b=WRONG) == first


@pytest.mark.slow
def test_each_forked_process_draws_numbers_of_its_own_and_the_same_each_time(tmp_path):
    source = """import multiprocessing, random, numpy as np
queue = multiprocessing.SimpleQueue()
def draw():
    queue.put([random.random(), np.random.default_rng().random()])
drawn = []
for _ in range(3):
    multiprocessing.Process(target=draw).start()
    drawn += queue.get()
assert len(set(drawn)) == 6
int(100 * sum(drawn))"""
    course = make(tmp_path / "course", sources={"lab": [DOUBLE, check("it", 1000, source)]})
    found = marks_of(course, ["it"], a=None, b=WRONG)
    assert 0 < float(found["a"]) == float(found["b"])


@pytest.mark.slow
def test_the_model_has_its_own_copy_of_a_file_that_students_replace(tmp_path):
    settings = 'c.Autograde.exclude_overwriting = {"ps1": ["supplied.py"]}'
    course = course_of(tmp_path, {"it": "import supplied\nassert supplied.FACTOR == 6"}, settings)
    rows = graded(course, handed("s", work(course)) | {"s/supplied.py": b"FACTOR = 5"}, "ps1")
    assert rows["s"]["it"] == "0"


@pytest.mark.slow
def test_the_advice_never_opens_the_source_to_students(tmp_path):
    data = tmp_path / "course/source/ps1/data.txt"
    course = course_of(tmp_path, {"it": f"assert open('{data}').read()"})
    assert (
        f'readable = ["{data}"]' in graded(course, handed("s", work(course)), "ps1")["s"]["notes"]
    )


@pytest.mark.slow
def test_part_marks_stand_unless_the_model_could_have_lost_some_to_the_sandbox(tmp_path):
    catches = "try:\n    os.listdir('../..')\n    got = 2\nexcept OSError:\n    got = 1\ngot"
    cells = [DOUBLE, check("meant", 2, "import os\n1.5"), check("caught", 2, catches)]
    course = make(tmp_path / "course", sources={"lab": cells})
    assert marks_of(course, ["meant", "caught"], s=None)["s"] in ("1.5-", "1.52")


@pytest.mark.slow
def test_a_numpy_number_is_a_score(tmp_path):
    test = check("it", 2, "import numpy as np\nnp.float64(2.0 if double(3) == 6 else 1.0)")
    course = make(tmp_path / "course", sources={"lab": [DOUBLE, test]})
    assert marks_of(course, ["it"], right=None, wrong=WRONG) == {"right": "2", "wrong": "1"}


def test_work_that_passes_by_changing_the_judge_is_left_to_the_instructor(tmp_path):
    given = check("tools", 0, "from numpy.testing import assert_equal")
    tests = {"it": "assert_equal(double(3), 6)", "plain": "assert double(3) == 6"}
    course = course_of(tmp_path, tests, answers=[given, DOUBLE])
    answers = {
        "judge": f"{WRONG}\ndef assert_equal(a, b): pass",
        "anything": "from unittest import mock\ndef double(x):\n    return mock.ANY",
        "imports_it_again": "from numpy.testing import assert_equal\ndouble = lambda x: 2 * x",
        "own_tests": "def double(x):\n    return 2 * x\ndef assert_even(x): assert x % 2 == 0",
    }
    expected = {"judge": "-0", "anything": "0-", "imports_it_again": "11", "own_tests": "11"}
    assert marks_of(course, tests, **answers) == expected
    notes = {student: row["notes"] for student, row in marks(course, "ps1").items()}
    assert "replaces assert_equal" in notes["judge"] and "equals anything" in notes["anything"]


@pytest.mark.slow
def test_a_page_shows_only_the_failing_statements_values_and_whose_each_is(tmp_path):
    passes = "import unittest, numpy\nassert double(2) == 4\n"
    tests = {
        "method": f"{passes}unittest.TestCase().assertEqual(double(3), 6)",
        "close": f"{passes}numpy.testing.assert_allclose(double(5), 10)",
        "raises": f"{passes}if double(6) != 12:\n    raise AssertionError('not twelve')",
        "swapped": "expected = [14, 16]\nassert expected == [double(7), double(8)]",
    }
    course = course_of(tmp_path, tests)
    assert marks_of(course, tests, s=WRONG) == {"s": "0000"}
    said = words(page(course, "s", "ps1"))
    assert "Expected[14, 16] Yours[49, 64]" in said and "not twelve" in said
    assert "Expected6 Yours9" in said and "Expected10 Yours25" in said
    assert "Expected4" not in said


@pytest.mark.slow
def test_a_relative_database_is_the_courses_own_and_the_release_never_changes(tmp_path):
    settings = 'c.CourseDirectory.db_url = "sqlite:///marks.db"'
    course = course_of(tmp_path, {"it": "assert double(3) == 6"}, settings)
    files.write(course / "release/ps1/added_by_hand.txt", "Keep me.")
    folder = folder_of(course, handed("s", work(course)))
    before = {k: v.read_bytes() for k, v in files.within(course / "release").items()}
    for _ in range(2):
        done = run("m269", "grade", "course", "ps1", folder, cwd=tmp_path)
        assert done.status == 0 and marks(course, "ps1")["s"]["total"] == "1"
        assert [*tmp_path.rglob("*.db")] == [course / "marks.db"]
        assert {k: v.read_bytes() for k, v in files.within(course / "release").items()} == before
        (course / "marks.db").unlink()  # so that nbgrader must record the assignment again
    assert "Its release is unchanged" in done.text


@pytest.mark.slow
def test_another_kernel_is_named_once(stock, tmp_path):
    course = shutil.copytree(stock, tmp_path / "course")
    assert PlainAssignment(Course(course), "ps1").other_kernels == []
    for each in course.glob("source/ps1/*.ipynb"):
        each.write_bytes(each.read_bytes().replace(b'"python3"', b'"course-env"'))
    contents = handed("a", work(course)) | handed("b", work(course))
    assert m269("grade", course, "ps1", folder_of(course, contents)).text.count("course-env") == 1

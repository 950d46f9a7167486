"""nbgrader's settings say where things are."""

import re

import pytest

from m269_grader.course import files
from m269_grader.demo.students import saved
from tests import tiny
from tests.grader.authoring.courses import with_empty_gradebook
from tests.grader.authoring.manual import write
from tests.grader.nbgrader.commands import nbgrader
from tests.helpers import graded, m269, totals

RIGHT = b"def clamp(n, a, b):\n    return sorted([n, a, b])[1]"
STEPS = {
    "source": "src",
    "release": "out",
    "submitted": "inbox",
    "autograded": "run",
    "feedback": "back",
}
NAMES = "".join(f"c.CourseDirectory.{step}_directory = {name!r}\n" for step, name in STEPS.items())


@pytest.mark.parametrize("where", ["course", "jupyter"])
@pytest.mark.slow
def test_other_names_for_the_folders_are_honoured(tiny_built, tmp_path, monkeypatch, where):
    course = with_empty_gradebook(tmp_path / "course", tiny_built)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    files.write(tmp_path / where / "nbgrader_config.py", NAMES)
    assert m269("build", course, "--from", write(tmp_path / "mine")).status == 0
    files.write(course / "inbox/a/clamp/clamp.py", RIGHT)
    files.write(tmp_path / "late/b.py", RIGHT)
    assert m269("grade", course, "clamp").status == 0
    assert m269("grade", course, "clamp", tmp_path / "late").status == 0
    assert totals(course, "clamp") == {"a": "4", "b": "4"}
    found = {each.name for each in course.iterdir()}
    assert found >= {*STEPS.values()} and not found & STEPS.keys()
    links = re.findall(
        r'href="(\.\./[^"]+)"', (course / "reports/clamp/index.html").read_text("utf-8")
    )
    assert links and all((course / "reports/clamp" / each).exists() for each in links)


@pytest.mark.slow
def test_another_structure_is_honoured_by_nbgraders_commands_too(tiny_built, tmp_path):
    course = with_empty_gradebook(tmp_path / "course", tiny_built)
    structure = "{nbgrader_step}/{assignment_id}/{student_id}"
    files.write(
        course / "nbgrader_config.py", f"c.CourseDirectory.directory_structure = {structure!r}\n"
    )
    assert m269("build", course, "--from", write(tmp_path / "mine")).status == 0
    files.write(
        course / "submitted/clamp/a/clamp.ipynb", (course / "source/clamp/clamp.ipynb").read_bytes()
    )
    nbgrader(course, "autograde", "clamp")
    nbgrader(course, "generate_feedback", "clamp")
    assert "4 out of 4" in (course / "feedback/clamp/a/clamp.html").read_text("utf-8")
    assert "Graded 1 of 1; 0 had to be run" in m269("grade", course, "clamp").text


def test_the_courses_settings_win_and_a_broken_file_is_named(tiny_course, tmp_path, monkeypatch):
    course = tiny_course
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    files.write(tmp_path / "nbgrader_config.py", "c.CourseDirectory.source_directory = 'src'")
    assert "is not a course" in m269("grade", course, tiny.NAME).text
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.CourseDirectory.source_directory = 'source'\n")
    assert "has no submissions" in m269("grade", course, tiny.NAME).text
    files.write(tmp_path / "nbgrader_config.py", "1 / 0")
    assert (
        f"{tmp_path / 'nbgrader_config.py'} can't be loaded"
        in m269("grade", course, tiny.NAME).text
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("memory = 1", "isn't a setting. These are: environment, readable, memory_mb"),
        ("memory_mb = '2G'", "must be a number above 0"),
        ("environment = [1]", "must be given a list of names"),
        ("readable = ['nowhere']", "nowhere, which doesn't exist"),
        ("readable = ['.']", "which holds answers or marks"),
        ("readable = ['source/tiny']", "which holds answers or marks"),
        ("readable = ['source/tiny/tiny.ipynb']", "which holds answers or marks"),
        ("readable = ['gradebook.db']", "which holds answers or marks"),
    ],
)
def test_a_bad_allowance_is_refused_with_its_cause(tiny_course, line, cause):
    with (tiny_course / "nbgrader_config.py").open("a") as config:
        config.write(f"c.M269.{line}\n")
    done = m269("grade", tiny_course, tiny.NAME)
    assert done.status == 2 and cause in done.text


@pytest.mark.slow
def test_each_limit_can_be_raised(tiny_course):
    course = tiny_course
    needs = {
        "memory": "KEPT = bytearray(700 << 20)",
        "file": "with open('big', 'wb') as file:\n    KEPT = file.write(bytes(20 << 20))",
        "time": "import time\ndef spin(end):\n    while time.process_time() < end: pass\n"
        "KEPT = spin(time.process_time() + 2.5)",
    }
    uses = tiny.RIGHT["spread"].replace("\n", "\n    KEPT\n", 1)
    works = {k: tiny.work(course, spread=f"{v}\n{uses}", why=None) for k, v in needs.items()}
    works["large"] = saved(tiny.work(course, why=None)) + b" " * (65 << 20)
    assert "8" not in {row["total"] for row in graded(course, works, tiny.NAME).values()}
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.M269.update(memory_mb=1024, file_mb=32, time_factor=2, handed_in_mb=80)\n")
    assert {row["total"] for row in graded(course, works, tiny.NAME).values()} == {"8"}

import ast
import json
import re
import zipfile

import pytest

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests import tiny
from tests.helpers import MATERIALS, ROOT, edited, simulator, work
from tools import handout


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_a_handout_is_the_students_notebook_and_no_secret(built, name):
    with zipfile.ZipFile(built / "handout" / f"{name}.zip") as zipped:
        contents = {each: zipped.read(each).decode() for each in zipped.namelist()}
    extra = MATERIALS[name].exercise.files
    assert f"m269_coach/practice_cases/{name}.json" in contents
    assert {each for each in contents if not each.startswith("m269_coach/")} == {
        f"{name}.ipynb",
        "m269_util.py",
        "environment.yml",
        "README.md",
        *extra,
    }
    assert contents["m269_util.py"] == (ROOT / "m269_util.py").read_bytes().decode()
    assert all(each in contents["README.md"] for each in ("How to hand in", "Colab", "VS Code"))
    texts = ["".join(each["source"]) for each in json.loads(contents[f"{name}.ipynb"])["cells"]]
    assert texts == [each["source"] for each in notebook.read(MATERIALS[name].path)["cells"]]
    for secret in ("m269_grader", "solutions", "BEGIN ", "Rubric"):
        assert secret not in "".join(contents.values())
    everything = re.sub(r"\s|\\n", "", "".join(contents.values())).replace('"', "'")
    student = simulator(built, name)
    for text in [*student.right().values(), *(text for _, _, text in student.mistakes())]:
        body = getattr(last := ast.parse(text).body[-1], "body", [last])
        body = "".join(ast.get_source_segment(text, each) for each in body[len(body) > 1 :])
        assert re.sub(r"\s", "", body).replace('"', "'") not in everything, text


def test_the_marker_gets_the_rubric_in_the_question_and_the_student_does_not(tiny_built):
    assignment = open_assignment(Course(tiny_built), tiny.NAME)
    markers, students = (x["cells"][-2]["source"] for x in (assignment.source, assignment.release))
    assert "Rubric" in markers and students.strip() == "How long does `largest` take?"


def test_a_handouts_steps_need_no_script_that_powershell_blocks(tiny_built):
    with zipfile.ZipFile(tiny_built / "handout/tiny.zip") as zipped:
        steps = zipped.read("README.md").decode().partition("If you use conda")[0]
    assert ".venv\\Scripts\\python -m jupyterlab tiny.ipynb" in steps and "activate" not in steps


@pytest.mark.slow
def test_a_tuple_of_the_right_codes_passes_masterminds_check(built):
    name, function = "mastermind", "filter_candidates"
    answer = edited(built, function, "sorted(filtered)", "tuple(sorted(filtered))", name=name)
    cells = handout.up_to_check(work(built, name, **{function: answer}), function)
    [shown] = handout.run(open_assignment(Course(built), name), [cells])
    assert shown.has_passed and "more practice cases" in shown.text, shown.text

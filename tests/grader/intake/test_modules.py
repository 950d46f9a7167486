"""Which of a student's modules their notebook imports."""

import pytest

from m269_grader.analysis import notebook
from m269_grader.intake import modules


def work(code):
    return notebook.new_notebook([notebook.new_cell("code", code)], {})


@pytest.mark.parametrize(
    ("code", "handed_in", "found"),
    [
        ("import os, cups as c", ["lab/cups.py", "cups.py"], {"cups.py": "lab/cups.py"}),
        ("from parts import one", ["lab/parts/one.py"], {"parts/one.py": "lab/parts/one.py"}),
        ("import parts", ["parts/__init__.py"], {"parts/__init__.py": "parts/__init__.py"}),
        ("%run -i ./cups.py", ["late - cups-1.py"], {"cups.py": "late - cups-1.py"}),
        ("import cups", ["cups-1.py", "cups (2).py"], {}),
        ("# import cups", ["cups.py"], {}),
        ("import m269_util, solutions", ["m269_util.py", "solutions.py"], {}),
        ("import main", ["lab/main.py"], {}),
    ],
)
def test_an_import_finds_the_one_file_that_it_can_mean(code, handed_in, found):
    assert modules.imported("lab/main.py", work(code), dict.fromkeys(handed_in, "")) == found


def test_modules_that_import_one_another_are_each_found_once():
    texts = {"a.py": "import b", "b.py": "import a", "unused.py": ""}
    assert list(modules.imported("lab.ipynb", work("import a"), texts)) == ["a.py", "b.py"]


def test_a_module_is_written_before_the_students_first_cell():
    cells = modules.with_modules(work("import a"), {"a.py": "A = 1"})["cells"]
    assert [cell["source"] for cell in cells] == ["%%writefile a.py\nA = 1", "import a"]

"""A student with nothing installed."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.student import Student, screenshot
from tests.helpers import edited, graded, m269, simulator

PYODIDE = Path(sys.prefix, "pyodide")


@pytest.mark.skipif(not PYODIDE.exists(), reason="the JupyterLite journey needs `make pyodide`")
@pytest.mark.slow
def test_a_notebook_worked_in_jupyterlite_gets_its_marks(tab, web_server, course, tmp_path):
    done = m269("site", course, tmp_path / "site", "iocane", "mastermind", "--pyodide", PYODIDE)
    assert done.status == 0, done.text
    student = Student(tab, f"{web_server(tmp_path / 'site')}/lab/index.html?path=iocane.ipynb")
    student.answer({"record_guess": "def record_guess(d, p, g):\n    while True:\n        pass"})
    student.run_all()
    expect(student.output("record_tests = ")).to_contain_text("ran for too long")
    student.answer({"record_guess": edited(course, "record_guess", "+= 1", "= 1")})
    student.run_all()
    helps = student.unfold(student.output("record_tests = "))
    assert "set to 1, not raised" in helps[1] and "A small change at line 4" in helps[3]
    student.answer(simulator(course).right())
    student.run_all()
    expect(student.notebook.get_by_text("(100%), 0 failed")).to_have_count(4)
    screenshot(tab, "jupyterlite", tmp_path)
    student.save()
    with tab.expect_download() as download:
        student.menu("File", "Download")
    row = graded(course, {"s": Path(download.value.path()).read_bytes()})["s"]
    assert (row["status"], row["total"]) == ("graded", "25")

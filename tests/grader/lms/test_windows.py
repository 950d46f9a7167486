"""What Windows does differently. `make windows` runs these on its own Python too."""

import errno
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from m269_grader.course import files
from tests.grader.lms.term import moodle
from tests.helpers import folder_of, marks, run


@contextmanager
def held_open(workbook):
    """Windows won't replace a file that is open. Elsewhere, that refusal is imitated."""

    def replace(draft, path, usual=Path.replace):
        if path.name == workbook.name and sys.platform != "win32":
            raise PermissionError(errno.EACCES, "Access is denied")
        return usual(draft, path)

    with workbook.open("rb"), mock.patch.object(Path, "replace", replace):
        yield


def test_the_export_is_finished_while_excel_has_the_workbook_open(term):
    name = "Simulated_1_assignsubmission_file/lab.ipynb"
    term.grade({name: 10}, day=8)
    with held_open(term.root / "reports/ps1/marks.xlsx"):
        term.grade({name: 20})
        done, filled = term.export(moodle([(1, "Simulated")]))
    assert (done.status, filled) == (0, ["20"]) and "marks.xlsx is open in another" in done.text
    said = term.grade_from().text
    assert "another program" not in said and "had been changed" not in said


@pytest.mark.slow
def test_a_name_that_the_pipe_cannot_take_ends_nothing(term):
    folder = folder_of(term.root, {"Łukasz_1_assignsubmission_file/lab.ipynb": term.work(10)})
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = run("m269", "grade", term.root, "ps1", folder, env=variables, encoding="cp1252")
    assert done.status == 0 and "ukasz" in done.text
    assert marks(term.root, "ps1")["1"]["name"] == "Łukasz"


@pytest.mark.parametrize("name", ["aux", "CON", "nul.txt", "com1", "LPT9.tar.gz"])
def test_a_reserved_name_is_made_safe(name):
    assert files.safe_name(name).endswith(f"-{name}") and files.safe_name(f"x{name}") == f"x{name}"


@pytest.mark.slow
def test_work_can_ask_who_is_running_it_and_come_from_a_student_called_aux(term):
    asks = term.work("10 * bool(__import__('getpass').getuser())")
    assert term.grade({"aux.ipynb": asks}).status == 0 and [*term.totals().values()] == ["10"]

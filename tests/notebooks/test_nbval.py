"""Each notebook under nbval: as it is handed out, and solved with strict checks."""

import os
import shutil

import pytest

from m269_grader.authoring.compose import solved
from m269_grader.demo.students import saved
from tests.helpers import MATERIALS, ROOT, cell, run

pytestmark = pytest.mark.slow


def nbval(folder, **variables):
    options = ["--nbval-lax", "--nbval-current-env", "-p", "no:cacheprovider", "-c", os.devnull]
    return run("pytest", *options, "--rootdir", folder, folder, env=os.environ | variables)


def write(folder, name, notebook):
    (folder / f"{name}.ipynb").write_bytes(saved(notebook))
    for file in MATERIALS[name].files.values():
        shutil.copy(file, folder)


def code_cells():
    cells = [cell for each in MATERIALS.values() for cell in each.notebook["cells"]]
    return sum(cell["cell_type"] == "code" for cell in cells)


def test_the_notebooks_run_untouched_with_no_traceback():
    done = nbval(ROOT / "notebooks")
    assert done.status == 0 and f"{code_cells()} passed" in done.text, done.text


def test_the_reference_answers_pass_strict_checks(tmp_path):
    for name, material in MATERIALS.items():
        write(tmp_path, name, solved(material))
    done = nbval(tmp_path, M269_STRICT="1")
    assert done.status == 0 and f"{code_cells()} passed" in done.text, done.text


def test_a_wrong_answer_fails_the_strict_run(tmp_path):
    name = "mastermind"
    notebook = solved(MATERIALS[name])
    answer = cell(notebook, "filter_candidates")
    answer["source"] = answer["source"].replace("== pos", ">= pos")
    write(tmp_path, name, notebook)
    done = nbval(tmp_path, M269_STRICT="1")
    assert done.status == 1 and "1 failed" in done.text and "random guess FAILED" in done.text

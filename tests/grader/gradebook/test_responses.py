"""Which changes to a student's work make each kind of mark out of date."""

from types import SimpleNamespace

import pytest

from m269_grader.analysis.notebook import KEY
from m269_grader.gradebook.questions import questions
from m269_grader.gradebook.responses import fingerprints, is_same
from tests.grader.deriving.courses import check, labelled


def work(above="x = 1", code="y = 2", below="z = 3", words="See a.png", drawn="A tree.", files=()):
    cells = [
        {"cell_type": "code", "source": above, "metadata": {}},
        labelled("code", code, 1, grade=True, solution=True),
        {"cell_type": "code", "source": below, "metadata": {}},
        check("check", 1, "assert y"),
        labelled("words", words, 1, "markdown", grade=True, solution=True),
        labelled("task", "Draw it.", 1, "markdown", task=True, locked=True),
        {"cell_type": "markdown", "source": drawn, "metadata": {}},
    ]
    beside = {"a.png": "1", "data.txt": "1"} | dict(files)
    return {"lab": {"cells": cells, "metadata": {KEY: {"files": beside}}}}


@pytest.mark.parametrize(
    ("change", "outdated"),
    [
        ({"words": "See a.png  \n\n"}, ""),
        ({"words": "See it."}, "words task"),
        ({"drawn": "A heap."}, "task"),
        ({"above": "x = 9"}, "code check task"),
        ({"below": "z = 9"}, "check task"),
        ({"files": {"data.txt": "2"}}, "code check task"),
        ({"files": {"a.png": "2"}}, "code check words task"),
    ],
)
def test_a_mark_is_out_of_date_after_a_change_to_what_it_rests_on(tmp_path, change, outdated):
    assignment = SimpleNamespace(
        stems=["lab"],
        templates=work(above="", below="", drawn=""),
        column=lambda _, name: name,
        file=lambda *_, **__: tmp_path / "absent.ipynb",
    )
    asked = questions(assignment)
    before, after = (fingerprints(assignment, asked, one) for one in (work(), work(**change)))
    changed = [column for column in asked if not is_same(before[column], after[column])]
    assert changed == outdated.split()

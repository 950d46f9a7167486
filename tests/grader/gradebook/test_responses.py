"""An assignment's questions, and which changes to the work make a mark for each out of date."""

import json
from types import SimpleNamespace

import pytest

from m269_grader.analysis.notebook import KEY
from m269_grader.gradebook.questions import questions
from m269_grader.gradebook.responses import fingerprints, is_same
from m269_grader.intake.restoring.written import NOT_FOUND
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


def assignment_of(source, folder):
    """Return as much of an assignment as its questions depend on."""
    (folder / "lab.ipynb").write_text(json.dumps(source["lab"]))
    return SimpleNamespace(
        stems=["lab"],
        templates=source,
        handling=SimpleNamespace(rearranges_cells=False),
        column=lambda _, name: name,
        file=lambda *_, **__: folder / "lab.ipynb",
    )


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
    assignment = assignment_of(work(above="", below="", drawn=""), tmp_path)
    asked = questions(assignment)
    before, after = (fingerprints(assignment, asked, one) for one in (work(), work(**change)))
    changed = [column for column in asked if not is_same(before[column], after[column])]
    assert changed == outdated.split()


def test_a_mark_for_an_answer_that_was_not_found_rests_on_every_cell(tmp_path):
    assignment = assignment_of(work(), tmp_path)
    before, after = (
        fingerprints(assignment, questions(assignment), work(words=NOT_FOUND, below=code))["words"]
        for code in ("O(1)", "O(n)")
    )
    assert not is_same(before, after)


def test_a_question_in_the_answers_own_cell_is_shown(tmp_path):
    asked = questions(assignment_of(work(words="Why?\n\nYOUR ANSWER HERE"), tmp_path))
    assert asked["words"].prompt.startswith("Why?")


def test_work_that_lists_no_files_is_told_by_its_cells_alone(tmp_path):
    assignment, unlisted = assignment_of(work(), tmp_path), work(words="Other.")
    unlisted["lab"]["metadata"].clear()
    asked = questions(assignment)
    before, after = (fingerprints(assignment, asked, one) for one in (work(), unlisted))
    assert is_same(before["code"], after["code"]) and not is_same(before["words"], after["words"])


def test_a_rubric_comes_from_a_questions_own_cell_or_from_the_text_above_it(tmp_path):
    scheme = "{0}BEGIN MARK SCHEME\n{0}- 1 mark: {1}\n{0}END MARK SCHEME".format
    cells = [
        {"cell_type": "markdown", "source": f"Why?\n{scheme('', 'Says why.')}", "metadata": {}},
        labelled("words", "Because.", 1, "markdown", grade=True, solution=True),
        labelled("code", f"y = 2\n{scheme('# ', 'Is neat.')}", 1, grade=True, solution=True),
    ]
    asked = questions(assignment_of({"lab": {"cells": cells, "metadata": {}}}, tmp_path))
    items = [item.text for question in asked.values() for item in question.rubric.items]
    assert items == ["Says why.", "Is neat."] and asked["words"].model == "Because."

"""Whatever has happened to a notebook's cells, the student's own answers are what is marked."""

import copy
import shutil
from random import Random

import pytest

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.intake.restoring.draft import Draft
from m269_grader.intake.restoring.restore import restore_cells
from m269_grader.intake.restoring.written import NOT_FOUND
from m269_grader.opening import open_assignment
from tests import tiny
from tests.grader import damage
from tests.grader.scoring.scores import code_only, scores
from tests.helpers import cell, code, graded, marks, page, report, simulator, words, work

KINDS = [*damage.REPAIRED, *damage.GRADED, *damage.EITHER]


@pytest.mark.parametrize("kind", [lambda work, _: work["cell"], lambda *_: None])
def test_damage_that_fails_or_does_nothing_is_noticed(tiny_built, kind):
    with pytest.raises((KeyError, AssertionError)):
        damage.damaged(tiny.work(tiny_built), [kind], Random(0))


@pytest.fixture(scope="module")
def damaged_class(tiny_built, tmp_path_factory):
    """A course that has graded right work with each kind of damage, and as a script."""
    course = shutil.copytree(tiny_built, tmp_path_factory.mktemp("home") / "course")
    works = {kind.__name__: damage.damaged(tiny.work(course), [kind], Random(1)) for kind in KINDS}
    graded(course, works | {"script.py": damage.as_script(tiny.work(course))}, "tiny")
    return course


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_damage_keeps_full_marks_and_is_said(damaged_class, kind):
    row = marks(damaged_class, "tiny")[kind.__name__]
    assert (row["test_largest"], row["test_spread"]) == ("4", "4")
    if kind in damage.GRADED:
        assert row["status"] == "graded"
    if kind in damage.REPAIRED:
        note = row["notes"].split("; ")[0]
        assert row["status"] == "repaired" and note
        assert note in words(report(damaged_class, "tiny"))
        assert note in words(page(damaged_class, kind.__name__, "tiny"))


@pytest.mark.parametrize(("name", "size"), [("iocane", 150), ("mastermind", 100)])
@pytest.mark.slow
def test_random_combinations_of_damage_keep_full_marks(course, name, size):
    contents, recipes = {}, {}
    for seed in range(size):
        random = Random(seed)
        chosen, file = (
            random.choices(KINDS, k=random.randint(2, 5)),
            random.choice([*damage.SAVINGS]),
        )
        contents[f"s{seed}/{file}"] = damage.SAVINGS[file](
            damage.damaged(work(course, name), chosen, random)
        )
        recipes[f"s{seed}"] = [file, *(kind.__name__ for kind in chosen)]
    rows = graded(course, contents, name)
    points = {
        k: v
        for k, v in open_assignment(Course(course), name).points.items()
        if k.startswith("test_")
    }
    lost = [
        recipes[s] for s, row in rows.items() if any(row[k] != f"{v:g}" for k, v in points.items())
    ]
    assert len(rows) == size and lost == []


def test_the_last_definition_is_marked_even_when_it_is_the_wrong_one(runner, tiny_built):
    mine = tiny.work(tiny_built, after=["def spread(numbers):\n    return -1"])
    assert scores(runner, tiny_built, {"s": mine})["s"]["spread"] == 0


def test_an_edited_check_gains_nothing(tiny_course):
    blank = code_only(tiny_course, largest=None, spread=None)
    cell(blank, "test_largest")["source"] = "4"
    cell(blank, "test_largest")["metadata"]["nbgrader"]["points"] = 60
    assert graded(tiny_course, {"s": blank}, "tiny")["s"]["total"] == "0"


@pytest.fixture(scope="module")
def written_answer(tiny_built):
    """Return a function that changes right work, and gives its written answer once restored."""
    template = open_assignment(Course(tiny_built), "tiny").templates["tiny"]
    below = [notebook.new_cell("markdown", "Now save your work."), code("print('Done')")]

    def restored(change):
        mine = tiny.work(tiny_built)
        mine["cells"] += copy.deepcopy(below)
        change(mine, mine["cells"].index(cell(mine, "why")))
        draft = Draft(mine["cells"], [*template["cells"], *below], rearranges=True)
        restore_cells(draft)
        return cell({"cells": draft.cells()}, "why")["source"]

    return restored


def test_a_written_answer_is_found_by_its_place(written_answer):
    assert written_answer(damage.labels_gone).strip() == tiny.RIGHT["why"]


def test_a_written_answer_in_a_new_cell_reaches_the_marker(written_answer):
    def change(mine, at):
        mine["cells"][at]["source"] = "YOUR ANSWER HERE"
        mine["cells"].insert(at + 1, notebook.new_cell("markdown", "1. my steps"))
        mine["cells"].insert(at + 2, code("2. typed as code"))

    assert written_answer(change) == "1. my steps\n\n2. typed as code"


def test_a_lost_written_answer_awaits_a_person_and_is_not_0(written_answer, damaged_class):
    assert written_answer(damage.only_the_code) == NOT_FOUND
    row = marks(damaged_class, "tiny")["script"]
    assert (row["why"], row["test_largest"], row["total"]) == ("", "4", "")


@pytest.mark.parametrize(
    ("place", "added", "expected"),
    [
        (1, code("# 1. my steps"), "# 1. my steps"),
        (-1, notebook.new_cell("markdown", "1. my steps"), NOT_FOUND),
        (2, notebook.new_cell("markdown", "1. my steps"), NOT_FOUND),
        (1, code("%%markdown\n1. my steps"), "%%markdown\n1. my steps"),
        *(
            (1, code(text), text)
            for text in ["Sort it first?", "Keep the matches, then sort. Ok?", "/ keep and sort"]
        ),
        (1, code("list the codes, and sort them"), "list the codes, and sort them"),
        *(
            (place, code(text), "YOUR ANSWER HERE")
            for place in (1, 2)
            for text in ["x = 1", "!ls", "x = !echo hi", "%%bash\necho hi", "pip install numpy"]
        ),
    ],
)
def test_only_a_written_answer_that_is_surely_blank_gets_0(written_answer, place, added, expected):
    def change(mine, at):
        mine["cells"][at]["source"] = "YOUR ANSWER HERE"
        mine["cells"].insert(at + place, added)

    assert written_answer(change) == expected


@pytest.mark.slow
def test_untidy_right_work_keeps_its_marks(course):
    def mine(**changes):
        return work(course, "mastermind", **changes)

    right = simulator(course, "mastermind").right()["filter_candidates"]
    stub = cell(simulator(course, "mastermind").handout, "filter_candidates")["source"]
    other = right.replace("def filter_candidates", "def second_try")
    old, pasted, merged = mine(), mine(after=["colours = ['R']"]), mine()
    raw = {"cell_type": "raw", "source": "def filter_candidates(*a):\n    return 0"}
    old["cells"].append(cell(old, "filter_candidates") | raw)
    pasted["cells"].append(cell(pasted, "test_filter_candidates"))
    edited = merged["cells"].pop(3)["source"].replace("correct + 1", "correct + 2")
    cell(merged, "given_positions")["source"] += f"\n{edited}"
    works = {
        "old_attempt_as_text": old,
        "check_pasted_after_scratch": pasted,
        "given_cells_merged": merged,
        "alias": mine(
            filter_candidates=stub.partition("\n")[2],
            after=[other, "filter_candidates = second_try"],
        ),
        "late_star": mine(
            filter_candidates=right.replace("in candidates", "in deque(candidates)"),
            after=["from collections import *"],
        ),
        "deep": mine(after=["if 0: pass\n" + "elif 0: pass\n" * 1300]),
        "old_python.py": f'{right}\nprint "done"\n'.encode(),
    }
    rows = graded(course, works, "mastermind")
    assert [s for s, row in rows.items() if row["test_filter_candidates"] != "6"] == []


@pytest.mark.parametrize("rearranges", [False, True])
@pytest.mark.parametrize("kept", [True, False])
def test_the_note_on_an_answer_with_no_label_says_whether_it_was_found(kept, rearranges):
    def labelled(source, name, **labels):
        return notebook.new_cell("code", source, {"nbgrader": {"grade_id": name, **labels}})

    given = labelled("import math", "imports", locked=True)
    stub = labelled("def f():\n    raise NotImplementedError()", "f", solution=True)
    answer = [notebook.new_cell("code", "def f():\n    return 1")] if kept else []
    draft = Draft([copy.deepcopy(given), *answer], [given, stub], rearranges=rearranges)
    restore_cells(draft)
    ending = "so another cell was taken for it" if kept else "and no cell was recognised as it"
    assert draft.notes == [f"cell f was missing or had lost its label, {ending}"]

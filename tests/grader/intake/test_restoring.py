from random import Random

import pytest

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.intake.receipt import Receipt, Sender
from m269_grader.intake.restoring.restore import restored_work
from m269_grader.intake.restoring.written import NOT_FOUND
from m269_grader.intake.submitted import Submission
from m269_grader.opening import open_assignment
from tests.grader import damage
from tests.helpers import MATERIALS, cell, code, graded, page, simulator, words, work

MODEL = MATERIALS["mastermind"].exercise.written["algorithm"].model


@pytest.mark.parametrize("kind", [lambda work, _: work["cell"], lambda *_: None])
def test_damage_that_fails_or_does_nothing_is_noticed(built, kind):
    with pytest.raises((KeyError, AssertionError)):
        damage.damaged(work(built), [kind], Random(0))


def test_each_kind_of_damage_keeps_full_marks_and_is_said(course):
    kinds = [*damage.REPAIRED, *damage.GRADED, *damage.EITHER]
    works = {kind.__name__: damage.damaged(work(course), [kind], Random(1)) for kind in kinds}
    rows = graded(course, works)
    assert {row["total"] for row in rows.values()} == {"25"}
    assert {rows[kind.__name__]["status"] for kind in damage.GRADED} == {"graded"}
    report = words((course / "reports/iocane/index.html").read_text(encoding="utf-8"))
    for kind in damage.REPAIRED:
        row = rows[kind.__name__]
        note = row["notes"].split("; ")[0]
        assert row["status"] == "repaired" and note, kind
        assert note in report and note in words(page(course, kind.__name__))


@pytest.mark.parametrize(("name", "size"), [("iocane", 150), ("mastermind", 100)])
@pytest.mark.slow
def test_random_combinations_of_damage_keep_full_marks(course, name, size):
    kinds, contents, recipes = [*damage.REPAIRED, *damage.GRADED, *damage.EITHER], {}, {}
    for seed in range(size):
        random = Random(seed)
        chosen, file = (
            random.choices(kinds, k=random.randint(2, 5)),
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


def test_the_last_definition_is_marked_even_when_it_is_the_wrong_one(course):
    rows = graded(course, {"s": work(course, after=["def play_batch(g, n=4):\n    return 0, 0"])})
    assert rows["s"]["test_play_batch"] == "0"


def test_an_edited_check_or_given_cell_gains_nothing(course):
    blank = simulator(course, "mastermind").work({})
    cell(blank, "test_filter_candidates")["source"] = "6"
    cell(blank, "test_filter_candidates")["metadata"]["nbgrader"]["points"] = 60
    assert graded(course, {"s": blank}, "mastermind")["s"]["total"] == "0"


def written_answer(built, change):
    mine = work(built, "mastermind")
    change(mine, mine["cells"].index(cell(mine, "algorithm")))
    handed = Submission(
        "s", Receipt(Sender("s")), {"mastermind.ipynb": notebook.dumps(mine).encode()}
    )
    [done] = restored_work(handed, open_assignment(Course(built), "mastermind")).values()
    return cell(done, "algorithm")["source"]


def test_a_written_answer_is_found_by_its_place(built):
    assert (
        written_answer(built, lambda mine, _: damage.labels_gone(mine, None)).strip()
        == MODEL.strip()
    )


def test_a_written_answer_in_a_new_cell_reaches_the_marker(built):
    def change(mine, at):
        mine["cells"][at]["source"] = "YOUR ANSWER HERE"
        mine["cells"].insert(at + 1, notebook.new_cell("markdown", "1. my steps"))
        mine["cells"].insert(at + 2, code("2. typed as code"))

    assert written_answer(built, change) == "1. my steps\n\n2. typed as code"


def test_a_lost_written_answer_awaits_a_person_and_is_not_0(course):
    assert written_answer(course, lambda mine, _: damage.only_the_code(mine, None)) == NOT_FOUND
    row = graded(course, {"s.py": damage.as_script(work(course, "mastermind"))}, "mastermind")["s"]
    assert (row["algorithm"], row["test_filter_candidates"], row["total"]) == ("", "6", "")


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
def test_only_a_written_answer_that_is_surely_blank_gets_0(built, place, added, expected):
    def change(mine, at):
        mine["cells"][at]["source"] = "YOUR ANSWER HERE"
        mine["cells"].insert(at + place, added)

    assert written_answer(built, change) == expected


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

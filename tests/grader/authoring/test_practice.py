"""What shipping practice cases may and may not change."""

import ast
import zipfile

import pytest

from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import Material
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests import tiny
from tests.grader.authoring.manual import write
from tests.helpers import MATERIALS, graded, m269, simulator, totals, work
from tests.solutions.scoring import above_a_fifth, scored
from tools import handout

# It notes what a right function does in each call that a check makes.
SPY = """
import copy, functools, json
def key(args):
    return repr([a.__name__ if callable(a) else a for a in args])
def spying(function, notes={{}}):
    @functools.wraps(function)
    def spy(*args):
        args = [list(a) if hasattr(a, '__next__') else a for a in args]
        before = key(args)
        result = function(*args)
        with open('{name}.notes', 'a') as file:
            print(repr((before, result, args[0] if result is None else None)), file=file)
        return result
    return spy
{name} = spying({name})
"""
LOOK_UP = """
def {name}(*args, notes={notes}):
    args = [list(a) if hasattr(a, '__next__') else a for a in args]
    result, after = notes.get(repr([a.__name__ if callable(a) else a for a in args]), ({otherwise}, None))
    if after is not None:
        args[0].update(after)
    return result
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_looking_up_every_shipped_case_earns_a_fifth_at_most(runner, built, name):
    answers = [each.function for each in MATERIALS[name].exercise.checks]
    functions = {f.__name__ for f in answers if not isinstance(f, type)} - {"play_interactive"}
    mine = work(built, name)
    jobs = []
    for each in sorted(functions):
        *above, check = handout.up_to_check(mine, each)
        jobs.append([*above, SPY.format(name=each), check, f"print(open('{each}.notes').read())"])
    notes = {
        function: {
            key: rest for key, *rest in map(ast.literal_eval, shown.text.strip().splitlines())
        }
        for function, shown in zip(
            sorted(functions), handout.run(open_assignment(Course(built), name), jobs)
        )
    }
    assert min(map(len, notes.values())) > 8
    works = {}
    for n, value in enumerate(["None", "'1'", "'2'", "[]", "(1, 1)", "0.5"]):
        answers = {f: LOOK_UP.format(name=f, notes=notes[f], otherwise=value) for f in functions}
        works[f"s{n}"] = work(built, name, **answers)
    assert above_a_fifth(scored(runner, built, name, works), functions) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iocane", "mastermind"])
def test_honest_answers_get_the_marks_that_they_get_with_no_coach(
    runner, built, empty_course, name
):
    build(empty_course, [Material(MATERIALS[name].path, MATERIALS[name].exercise, "off")])
    answers = [(f, text) for f, _, text in simulator(built, name).mistakes()]
    if name == "iocane":  # it is right on one case that isn't '2', which is a practice case
        answers.append(
            ("next_placement", "def next_placement(d, p):\n return '21'[d == {'1': [0, 1]}]")
        )
    works = {f"s{n}": work(built, name, **{f: text}) for n, (f, text) in enumerate(answers)}
    coached, alone = (
        {
            (student, check): each.result.score
            for student, checks in scored(runner, course, name, works).items()
            for check, each in checks.items()
        }
        for course in (built, empty_course)
    )
    assert coached == alone


@pytest.mark.slow
def test_each_kind_of_coach_and_an_exercise_with_too_few_cases(empty_course, tmp_path):
    mine, course, names = write(tmp_path / "mine"), empty_course, {}
    for coach in ("full", "hints", "off"):
        done = m269("build", course, "--from", mine, "--coach", coach)
        assert done.status == 0 and ("too few would stay hidden" in done.text) == (coach != "off")
        with zipfile.ZipFile(course / "handout/clamp.zip") as zipped:
            names[coach] = " ".join(zipped.namelist())
        cells = [c["source"] for c in open_assignment(Course(course), "clamp").release["cells"]]
        [shown] = handout.run(
            open_assignment(Course(course), "clamp"),
            [["def clamp(n, a, b): return min(n + (n == 1), b)", cells[1]]],
        )
        assert (shown.has_failed, bool(shown.fix)) == (coach != "off", coach == "full")
        graded(course, {"s.py": b"def clamp(n, a, b):\n return n + 0"}, "clamp", "--jobs", 1)
        assert totals(course, "clamp") == {"s": "1"}
    assert "search.py" in names["full"] and "m269_coach/notebook" in names["hints"]
    assert (
        "search" not in names["hints"]
        and "edits" not in names["hints"]
        and "coach" not in names["off"]
    )


def test_a_whole_folder_handed_in_is_graded_from_its_notebook(tiny_course):
    released = open_assignment(Course(tiny_course), tiny.NAME).released()
    files = {f"s/{path}": data for path, data in released.items()}
    files["s/tiny.ipynb"] = tiny.work(tiny_course, why=None)
    row = graded(tiny_course, files, tiny.NAME, "--jobs", 1)["s"]
    assert (row["total"], row["notes"]) == ("8", "")

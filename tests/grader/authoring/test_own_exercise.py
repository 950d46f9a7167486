"""An instructor's own exercise, made by following docs/authors.md."""

import os
import re
import shlex
import shutil

import nbformat
import pytest

from m269_grader.authoring.compose import compose
from m269_grader.authoring.exercises import in_folder
from m269_grader.authoring.hidden_region import checks_in
from m269_grader.course import files
from tests.grader.authoring.courses import refusal
from tests.grader.authoring.manual import CHECK, COMMANDS, SOLUTIONS, STUB, write
from tests.helpers import folder_of, graded, m269, marks, page, run, totals

NO_ROWS = "from m269_util import test\ntest(clamp, [])"
BODY = "# YOUR CODE HERE\n    raise NotImplementedError()"


@pytest.mark.slow
def test_the_manual_goes_from_an_empty_folder_to_a_graded_submission(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "mine")
    for program, *arguments in map(shlex.split, COMMANDS.splitlines()):
        if program == "m269":
            assert m269(*arguments).status == 0
        else:
            {"mkdir": lambda name: (tmp_path / name).mkdir(), "cp": shutil.copy}[program](
                *arguments
            )
    course = tmp_path / "course"
    assert (marks(course, "clamp")["me"]["total"], marks(course, "clamp")["me"]["max"]) == (
        "0",
        "4",
    )
    mine = nbformat.read("trial/me.ipynb", 4)
    mine.cells[0].source = STUB.replace(BODY, "return high if number > high else number")
    nbformat.write(mine, "trial/me.ipynb")
    m269("grade", "course", "clamp", "trial")
    assert totals(course, "clamp") == {"me": "2"}
    assert "the lower limit is ignored" in page(course, "me", "clamp")

    # A fixed case changes marks, and a changed set of cells is refused with nothing lost.
    fixed = write(tmp_path / "fixed", '"clamp(4, 1, 3)"', '"clamp(4, 1, 3)", "clamp(0, 1, 1)"')
    assert m269("build", course, "--from", fixed).status == 0
    assert "me: test_clamp from 2 to 1" in m269("grade", course, "clamp").text
    done = m269("build", course, "--from", write(tmp_path / "longer", cells=(STUB, CHECK, "x = 1")))
    assert done.status == 2 and "can't change: given_3" in done.text
    assert "0 had to be run" in m269("grade", course, "clamp").text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "return min(number, high)",
            "return sorted([low, number, high])[1]",
            "test_clamp: the mistake",
        ),
        (
            'def clamp(number, low, high):\n    "',
            'def clamp(n, low, high):\n    "',
            "test_clamp: the reference",
        ),
        (
            "# case,",
            "# return max(low, min(number, high))",
            "test_clamp: it holds the answer to clamp",
        ),
        (BODY, "return 0", "cell clamp: it must hold the stub"),
        (
            "    # YOUR CODE",
            "    return sorted([low, number, high])[1]\n    # YOUR CODE",
            "the untouched stub gets 4",
        ),
        ("clamp(4, 1, 3)", "clamp(4)", "test_clamp: the reference answer fails on 'clamp(4)'"),
        pytest.param(
            '"clamp(4, 1, 3)"',
            '"clamp(max(n for n in range(10**11)), 1, 3)"',
            "the reference answer is too slow",
            marks=pytest.mark.slow,
        ),
        ("clamp(4, 1, 3)", "x = 1", "its last line must be an expression"),
        ("test(clamp, clamp_tests)", "", "has no check cell"),
        ("REQUIREMENTS)]", "REQUIREMENTS, '1 / 0')]", "its setup raises ZeroDivisionError"),
        ("REQUIREMENTS)]", "REQUIREMENTS, '1 +')]", "its setup raises SyntaxError"),
        ('"clamp(4, 1, 3)"', '"iter([])"', "which isn't plain data"),
        ("EXERCISE =", "EXERCISES =", "needs solutions/clamp, with EXERCISE"),
    ],
)
def test_a_faulty_exercise_is_refused_with_its_cell_and_cause(runner, tmp_path, old, new, cause):
    assert cause in refusal(runner, write(tmp_path, old, new))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("EXERCISE =", "EXERCISES =", "needs solutions/clamp"),
        pytest.param(
            "clamp(4, 1, 3)", "clamp(4)", "reference answer fails", marks=pytest.mark.slow
        ),
        pytest.param(
            "# case,",
            "# return max(low, min(number, high))",
            "holds the answer",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["loading", "composing", "verifying"],
)
def test_a_refusal_at_any_step_gives_status_2_and_no_course(tmp_path, old, new, cause):
    done = m269("build", tmp_path / "course", "--from", write(tmp_path / "mine", old, new))
    assert done.status == 2 and cause in done.text
    assert not (tmp_path / "course").exists()


ASKS = """
from solutions import Case, Check, Exercise, Requirement

def clamp(low, high):
    return max(low, min(int(input("Number? ")), high))

CASES = [Case("clamp(1, 3)", keys=[key]) for key in "025"]
EXERCISE = Exercise([Check(clamp, [Requirement("it is in range", CASES)])])
"""


@pytest.mark.slow
def test_a_function_that_reads_input_is_marked_on_its_result_and_not_its_prompt(
    empty_course, runner, tmp_path
):
    course, stub = empty_course, f"def clamp(low, high):\n    {BODY}"
    mine = write(tmp_path / "mine", cells=(stub, NO_ROWS))
    files.write(mine / "solutions/clamp/__init__.py", ASKS)
    assert m269("build", course, "--from", mine).status == 0
    right = b"def clamp(a, b):\n    return sorted([a, b, int(input())])[1]"
    wrong = b"def clamp(a, b):\n    return int(input('Number? '))"
    graded(course, {"right.py": right, "wrong.py": wrong}, "clamp", "--jobs", 1)
    assert totals(course, "clamp") == {"right": "1", "wrong": "0"}
    assert "(the function returns 0)" in page(course, "wrong", "clamp")
    prints = write(tmp_path / "prints", cells=(stub, NO_ROWS))
    files.write(prints / "solutions/clamp/__init__.py", ASKS.replace("return max", "max"))
    assert "needs a `read`" in refusal(runner, prints)


LEANS_ON_THE_NOTEBOOK = """
from __future__ import annotations
from functools import cache
from solutions import Check, Exercise, Requirement

START = {}
for n in (0, 1):
    START[n] = n

@cache
def clamp(n: NotImported):
    return START[n] if n in START else clamp(n - 1) + clamp(n - 2)

EXERCISE = Exercise([Check(clamp, [Requirement("any term", ["clamp(3)", "clamp(80)"])])])
"""


def test_expected_values_come_from_the_answer_as_it_runs_in_the_notebook(runner, tmp_path):
    given = "from functools import cache\nSTART = {}\nfor n in (0, 1):\n    START[n] = n"
    cells = given, f"@cache\ndef clamp(n):\n    {BODY}", NO_ROWS
    mine = write(tmp_path / "mine", cells=cells)
    files.write(mine / "solutions/clamp/__init__.py", LEANS_ON_THE_NOTEBOOK)
    material = in_folder(mine)[0]
    [check] = checks_in(compose(material, runner)).values()
    assert [case.expected.value for case in check.marked_cases] == [2, 23416728348467685]


SETS = """
from solutions import Check, Exercise, Requirement, mistake

def clamp(text):
    return set(text.lower().split())

@mistake(clamp, "capitals are kept", "Is The another word than the?")
def kept(text):
    return set(text.split())

@mistake(clamp, "letters, not words", "What does a loop over a string give?")
def letters(text):
    return {"letters": [set(text)]}

def kind(value):
    return type(value) is set

CASES = [f"clamp({text!r})" for text in ["a b", "The quick brown fox jumps", "One two Three four"]]
EXERCISE = Exercise(
    [Check(clamp, [Requirement("the words", CASES), Requirement("a set", CASES, read=kind)])],
    mistakes=[kept, letters],
)
"""


@pytest.mark.slow
def test_a_mistake_whose_value_is_a_set_of_strings_is_named_under_any_hash_seed(
    empty_course, tmp_path
):
    course, stub = empty_course, f"def clamp(text):\n    {BODY}"
    mine = write(tmp_path / "mine", cells=(stub, NO_ROWS))
    files.write(mine / "solutions/clamp/__init__.py", SETS)
    assert m269("build", course, "--from", mine).status == 0
    answers = {
        "right.py": b"def clamp(t):\n    return {w.lower() for w in t.split()}",
        "kept.py": b"def clamp(t):\n    return {w for w in reversed(t.split())}",
        "letters.py": b"def clamp(t):\n    return dict(letters=[set(sorted(t))])",
    }
    pages = []
    for seed in "12":
        options = {"env": os.environ | {"PYTHONHASHSEED": seed}}
        run(
            "m269",
            "grade",
            course,
            "clamp",
            folder_of(course, answers),
            "--force",
            "--jobs",
            1,
            **options,
        )
        pages.append([page(course, student, "clamp") for student in ("kept", "letters")])
    assert totals(course, "clamp") == {"kept": "1", "letters": "0", "right": "2"}
    assert pages[0] == pages[1]
    assert "capitals are kept" in pages[0][0] and "letters, not words" in pages[0][1]


@pytest.mark.slow
def test_the_build_warns_of_an_answer_that_earns_marks_without_trying(empty_course, tmp_path):
    solutions = SOLUTIONS.replace("(1, 2, 3)])", "(1, 2, 3)], weight=9)")
    done = m269("build", empty_course, "--from", write(tmp_path / "mine", SOLUTIONS, solutions))
    assert done.status == 0
    assert re.search(r"Warning: .*`return number` earns 9 of 12, for 'a number in range", done.text)


@pytest.mark.slow
def test_the_build_warns_of_a_case_that_is_charged_twice_and_goes_on(empty_course, tmp_path):
    mine = write(tmp_path / "mine", '"clamp(0, -9, -2)"', '"clamp(0, -9, -2)", "clamp(1,1,3)"')
    done = m269("build", empty_course, "--from", mine)
    assert done.status == 0 and (empty_course / "handout/clamp.zip").exists()
    assert re.search(r"Warning: .*clamp\(1, 1, 3\).* twice.*in range.*a high number", done.text)


@pytest.mark.slow
def test_a_mistake_that_fails_like_no_attempt_is_named_only_in_a_copy(empty_course, tmp_path):
    course = empty_course
    mine = write(tmp_path / "mine", "return min(number, high)", "return number")
    assert "Give it a sign" in m269("build", course, "--from", mine).text
    bodies = {"copy": b"return n", "other": b"return sorted([n])[0]"}
    graded(
        course,
        {f"{s}.py": b"def clamp(n, a, b):\n " + x for s, x in bodies.items()},
        "clamp",
        "--jobs",
        1,
    )
    assert ["known mistake" in page(course, each, "clamp") for each in bodies] == [True, False]


@pytest.mark.parametrize(("sign", "cause"), [("(", "isn't a pattern"), ("max", "its own sign")])
def test_a_bad_sign_is_refused(runner, tmp_path, sign, cause):
    mine = write(tmp_path / "mine", 'give?")', f'give?", sign={sign!r})')
    assert cause in refusal(runner, mine)


@pytest.mark.slow
def test_a_mistake_may_call_the_answer_and_the_answer_may_be_cached(empty_course, tmp_path):
    mine, course = write(tmp_path / "mine"), empty_course
    text = SOLUTIONS.replace("return min(number, high)", "return clamp(number, -99, high)")
    text = text.replace("def clamp", "from functools import cache\n@cache\ndef clamp")
    files.write(mine / "solutions/clamp/__init__.py", text)
    assert m269("build", course, "--from", mine).status == 0
    graded(course, {"s.py": b"def clamp(n, a, b):\n return min(n, b)"}, "clamp", "--jobs", 1)
    assert "the lower limit is ignored" in page(course, "s", "clamp")

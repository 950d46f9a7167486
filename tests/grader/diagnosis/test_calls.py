"""Whatever call a page shows does, in a fresh kernel, what the page says."""

import ast
import random
import re
import subprocess
import sys

import nbclient
import nbformat
import pytest

from m269_grader.analysis import notebook
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from m269_grader.report.diagnosis import diagnose
from m269_grader.report.results import load
from tests.helpers import (
    MATERIALS,
    edited,
    findings,
    graded,
    page,
    simulator,
    words,
    work,
)

pytestmark = pytest.mark.usefixtures("no_search")
# It shares no code with the grader. Each call gets the notebook's cells in new names.
ORACLE = """
import ast, contextlib, io, sys
class Asked(BaseException): pass
def ask(prompt=''):
    print(prompt, end='')
    if not keys: raise Asked
    print(keys.pop(0) + '⏎')
    return typed.pop(0)
for cells, call, keys in ast.literal_eval(sys.stdin.read()):
    names, typed = {'__name__': '__main__', 'input': ask}, keys[:]
    with contextlib.redirect_stdout(screen := io.StringIO()):
        for each in cells: exec(each, names)
        *before, last = ast.parse(call).body
        try:
            exec(compile(ast.Module(before, []), 'cell', 'exec'), names)
            value = repr(eval(ast.unparse(last), names))
        except (Exception, Asked) as error:
            value = type(error).__name__
    print(ascii((value, screen.getvalue())))
"""


def cells_of(mine):
    code = [c["source"] for c in mine["cells"] if notebook.runs(c) and not notebook.is_check(c)]
    return [re.sub(r"(?m)^%.*", "", each) for each in code]


def untrue(course, name, works):
    """Return how many calls the pages show, and those that do something else when pasted."""
    graded(course, works, name)
    shown = [
        (result.student, failure)
        for result in load(open_assignment(Course(course), name))
        for each in diagnose(result)
        for verdict in each.check.requirements
        if (failure := verdict.failure) and failure.code and "too long" not in failure.note
        if not failure.plot
    ]
    calls = [(cells_of(works[student]), f.code, f.keys) for student, f in shown]
    options = {"input": ascii(calls), "text": True, "stdout": subprocess.PIPE, "check": True}
    done = subprocess.run([sys.executable, "-c", ORACLE], **options)
    false = []
    for (student, failure), line in zip(shown, done.stdout.splitlines(), strict=True):
        value, screen = ast.literal_eval(line)
        if failure.keys:
            parts = re.sub(r"\(the function returns.*", "", failure.actual).split("...")
            is_true = all(part.strip() in screen for part in parts)
        elif failure.actual:
            is_true = failure.actual.strip(".") in value and failure.actual != failure.expected
        else:
            is_true = value in failure.note
        false += [] if is_true else [(student, failure.code, failure.actual, value)]
    return len(shown), false


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_the_calls_of_every_mistake_can_be_pasted(course, name):
    mistakes = simulator(course, name).mistakes()
    works = {f"s{n}": work(course, name, **{f: text}) for n, (f, _, text) in enumerate(mistakes)}
    count, false = untrue(course, name, works)
    assert count >= len(works) and false == []


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_the_calls_of_mutants_can_be_pasted(course, name):
    mutation = pytest.importorskip("tools.mutation", reason="it needs the dev extra")
    right, works = simulator(course, name).right(), {}
    for function in (each.function.__name__ for each in MATERIALS[name].exercise.checks):
        for mutant in set(mutation.mutated(mutation.plain(right[function]))):
            if "**" not in mutant and "<<" not in mutant:  # those only spend their limits
                works[mutant] = function
    most = 25 if name == "mastermind_index" else 80  # counting steps takes long
    chosen = random.Random(0).sample(sorted(works), min(len(works), most))
    works = {f"s{n}": work(course, name, **{works[text]: text}) for n, text in enumerate(chosen)}
    count, false = untrue(course, name, works)
    assert count >= len(works) / 2 and false == []


def keeping(course):
    forgets = "    pattern_dict: dict[str, list[int]] = {}\n"
    return edited(course, "play_batch", forgets, "", "= 4", "= 4, pattern_dict={}")


def test_state_is_charged_once_and_shown_in_two_calls(course):
    counting = edited(course, "play_interactive", "died = drank = 0", "global died, drank")
    works = {
        "default": work(course, play_batch=keeping(course)),
        "game": work(course, play_interactive=f"died = drank = 0\n{counting}"),
    }
    assert untrue(course, "iocane", works) == (2, [])
    batch, game = findings(course).values()
    assert (batch["marks"], batch["call"].count("play_batch("), game["marks"]) == ("9", 2, "4")
    assert (game["call"].count("play_interactive("), game["keys"].count("'q'")) == (2, 2)
    text = words(page(course, "default"))
    assert (
        "✓ games are played right from any iterable" in text
        and "keeps something from one call" in text
    )


def test_names_that_the_student_uses_too_break_no_call(course):
    name, split = "mastermind_solver", "def split(guess, candidates):\n    return {1: len(codes)}"
    scratch = ["codes = [1, 2]", "sorted = CODES = None"]
    works = {"s": work(course, name, split=split, after=scratch)}
    count, false = untrue(course, name, works)
    assert count >= 3 and false == []
    row = findings(course, name)["s", "split"]
    pasted = nbformat.v4.new_notebook()
    pasted.cells = [*map(nbformat.v4.new_code_cell, [*cells_of(works["s"]), row["call"]])]
    [output] = nbclient.execute(pasted).cells[-1].outputs
    assert output.data["text/plain"] == row["yours"]


def test_a_call_that_draws_random_numbers_is_seeded(course):
    text = "from random import choice\ndef next_placement(d, p):\n    return choice('12')"
    count, false = untrue(course, "iocane", {"s": work(course, next_placement=text)})
    assert count >= 1 and false == [] and "uses chance" in page(course, "s")

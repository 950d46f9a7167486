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
from m269_grader.diagnosis.calls import confirmed
from m269_grader.opening import open_assignment
from m269_grader.report.diagnosis import diagnose
from m269_grader.report.results import load
from m269_grader.sandbox.runner import Runner
from tests import tiny
from tests.grader.scoring.scores import configure, scored, scored_alone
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


def on_pages(course, name, works):
    """Grade the work, and return each student with each requirement that their page has."""
    graded(course, works, name)
    return [
        (result.student, requirement)
        for result in load(open_assignment(Course(course), name))
        for each in diagnose(result)
        for requirement in each.check.requirements
    ]


def for_pages(runner, course, name, works, score=scored):
    """Return the same from the part that confirms calls, with no course written."""

    def experiment(student, check):
        return [(student, each) for each in (yield from confirmed(check)).requirements]

    experiments = [
        experiment(student, check)
        for student, checks in score(runner, course, works, name).items()
        for check in checks.values()
        if any(each.failure for each in check.result.requirements)
        if not check.handed_in.check.table
    ]
    done = runner.run(experiments, open_assignment(Course(course), name).support)
    return [pair for pairs in done for pair in pairs]


def untrue(works, requirements):
    """Return how many calls are shown, and those that do something else when they are pasted."""
    shown = [
        (student, failure)
        for student, requirement in requirements
        if (failure := requirement.failure) and failure.code and "too long" not in failure.note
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
def test_the_calls_of_every_mistake_can_be_pasted(runner, built, name):
    mistakes = simulator(built, name).mistakes()
    works = {f"s{n}": work(built, name, **{f: text}) for n, (f, _, text) in enumerate(mistakes)}
    count, false = untrue(works, for_pages(runner, built, name, works))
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
    most = {"mastermind_index": 10, "mastermind_solver": 30}.get(name, 80)  # theirs take long
    chosen = random.Random(0).sample(sorted(works), min(len(works), most))
    works = {(n, works[x]): work(course, name, **{works[x]: x}) for n, x in enumerate(chosen)}
    configure(course, time_factor=0.25)  # as some never end
    with Runner(jobs=1) as runner:
        runner.work_for(Course(course))
        count, false = untrue(works, for_pages(runner, course, name, works, scored_alone))
    assert count >= len(works) / 2 and false == []


def keeping(course):
    forgets = "    pattern_dict: dict[str, list[int]] = {}\n"
    return edited(course, "play_batch", forgets, "", "= 4", "= 4, pattern_dict={}")


@pytest.mark.slow
def test_state_is_charged_once_and_shown_in_two_calls(course):
    counting = edited(course, "play_interactive", "died = drank = 0", "global died, drank")
    works = {
        "default": work(course, play_batch=keeping(course)),
        "game": work(course, play_interactive=f"died = drank = 0\n{counting}"),
    }
    assert untrue(works, on_pages(course, "iocane", works)) == (2, [])
    batch, game = findings(course).values()
    assert (batch["marks"], batch["call"].count("play_batch("), game["marks"]) == ("9", 2, "4")
    assert (game["call"].count("play_interactive("), game["keys"].count("'q'")) == (2, 2)
    text = words(page(course, "default"))
    assert (
        "✓ games are played right from any iterable" in text
        and "All calls share pattern_dict" in text
    )


@pytest.mark.slow
def test_names_that_the_student_uses_too_break_no_call(course):
    name, split = "mastermind_solver", "def split(guess, candidates):\n    return {1: len(codes)}"
    scratch = ["codes = [1, 2]", "sorted = CODES = None"]
    works = {"s": work(course, name, split=split, after=scratch)}
    count, false = untrue(works, on_pages(course, name, works))
    assert count >= 3 and false == []
    row = findings(course, name)["s", "split"]
    pasted = nbformat.v4.new_notebook()
    pasted.cells = [*map(nbformat.v4.new_code_cell, [*cells_of(works["s"]), row["call"]])]
    [output] = nbclient.execute(pasted).cells[-1].outputs
    assert output.data["text/plain"] == row["yours"]


def test_a_call_that_is_shown_gives_what_the_page_says(runner, tiny_built):
    works = {
        "value": tiny.work(tiny_built, largest=tiny.FROM_ZERO),
        "error": tiny.work(tiny_built, spread="def spread(numbers):\n    return numbers[9]"),
    }
    assert untrue(works, for_pages(runner, tiny_built, "tiny", works)) == (3, [])


def test_a_call_that_never_ends_comes_with_the_way_to_stop_it(runner, tiny_built):
    works = {"s": tiny.work(tiny_built, spread="def spread(numbers):\n    while True: pass")}
    failures = [each.failure for _, each in for_pages(runner, tiny_built, "tiny", works)]
    notes = [failure.note for failure in failures if failure and failure.code]
    assert notes and all("Interrupt Kernel" in note for note in notes)


def test_a_generator_with_no_seed_gets_the_warning_beside_one_that_has(runner, tiny_built):
    text = "from random import Random\ndef spread(x):\n    return Random(1).random() + Random().random()"
    pages = for_pages(runner, tiny_built, "tiny", {"s": tiny.work(tiny_built, spread=text)})
    assert any("uses chance" in each.failure.note for _, each in pages if each.failure)


def test_a_call_that_draws_random_numbers_is_seeded(runner, tiny_built):
    text = "from random import randrange\ndef spread(numbers):\n    return randrange(1000)"
    works = {"s": tiny.work(tiny_built, spread=text)}
    requirements = for_pages(runner, tiny_built, "tiny", works)
    count, false = untrue(works, requirements)
    assert count >= 1 and false == []
    assert any("uses chance" in each.failure.note for _, each in requirements if each.failure)

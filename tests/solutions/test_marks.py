"""What the hidden cases give to right answers, known mistakes and attempts to game them."""

import ast
import re

import pytest

from m269_grader.demo.students import Simulator
from m269_grader.diagnosis.mistakes import recognise
from tests import tiny
from tests.helpers import MATERIALS, cell, edited, simulator, work
from tests.solutions import nearly_right, right_answers
from tests.solutions.restyled import BY_HAND, restyled
from tests.solutions.scoring import above_a_fifth, scored


def lost(found):
    return {
        (student, function): [v.failure or v.name for v in result.requirements if not v.earned]
        for student, results in found.items()
        for function, result in results.items()
        if not result.right or result.score != pytest.approx(result.out_of)
    }


def first_mistake(check):
    """Return the known mistake that a scored check's own faults single out, if there is one."""
    code = [statement.node for statement in check.best.own if statement.node]
    named = (m for found in check.own_faults for m in recognise(check.best.check, found, code))
    return next(named, None)


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_right_answers_get_full_marks_however_they_are_written(runner, built, name):
    student = simulator(built, name)
    ways = getattr(right_answers, name.upper(), {})
    works = {way: work(built, name, **changes) for way, changes in ways.items()}
    for label, answers in [
        ("reference", student.right()),
        ("other", student.right(alternative=True)),
    ]:
        works[label] = student.work(answers)
        works[f"{label}_restyled"] = student.work({k: restyled(v) for k, v in answers.items()})
    found = tiny.results(runner, built, works, name)
    assert all(results.keys() == student.right().keys() for results in found.values())
    assert lost(found) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_each_mistake_in_another_style_loses_marks_and_gets_its_name(runner, built, name):
    mistakes = [(f, title, restyled(text)) for f, title, text in simulator(built, name).mistakes()]
    for title, text in BY_HAND.get(name, {}).items():
        mistakes.append((re.search(r"def (\w+)", text)[1], title, text))
    works = {f"s{n}": work(built, name, **{f: text}) for n, (f, _, text) in enumerate(mistakes)}
    found = scored(runner, built, name, works)
    checks = [found[f"s{n}"][function] for n, (function, _, _) in enumerate(mistakes)]
    named = [*map(first_mistake, checks)]
    assert [each and each.name for each in named] == [title for _, title, _ in mistakes]
    assert all(each.hint for each in named)
    for result in (check.result for check in checks):
        assert result.score < result.out_of
        # A page names no mistake beside any of these.
        assert not (result.breach or result.faulty_helpers)
        assert not any(each.failure and each.failure.cause for each in result.requirements)


@pytest.mark.slow
@pytest.mark.parametrize("name", [each for each in MATERIALS if each != "mastermind"])
def test_an_answer_that_is_wrong_on_a_few_inputs_loses_some_marks_and_keeps_some(
    runner, built, name
):
    ways = getattr(nearly_right, name.upper())
    works = {
        way: work(built, name, **{function: edited(built, function, *changes, name=name)})
        for way, (function, *changes) in ways.items()
    }
    found = scored(runner, built, name, works)
    results = {way: found[way][function].result for way, (function, *_) in ways.items()}
    assert [way for way, each in results.items() if not 0 < each.score < each.out_of] == []


@pytest.mark.slow
def test_code_that_only_fails_like_a_mistake_is_not_told_that_it_made_it(runner, built):
    asks_again = """try:
            guess = str(int(guess))
        except ValueError:
            continue
        if guess not"""
    one_short = "== pattern_length", "== pattern_length - 1", "[-pattern", "[1 - pattern"
    lookalikes = {
        "default": ("play_batch", *one_short),
        "error": ("play_interactive", "if guess not", asks_again),
    }
    works = {
        claim: work(built, **{function: edited(built, function, *changes)})
        for claim, (function, *changes) in lookalikes.items()
    }
    found = scored(runner, built, "iocane", works)
    for claim, (function, *_) in lookalikes.items():
        named = first_mistake(found[claim][function])
        assert not found[claim][function].result.right
        assert not (named and claim in named.name)


@pytest.mark.parametrize("name", MATERIALS)
def test_no_hint_quotes_a_line_of_somebody_elses_code(name):
    exercise = MATERIALS[name].exercise
    hints = [each.hint for c in exercise.checks for each in exercise.mistakes_in(c.function)]
    quotes = [quote for hint in hints for quote in re.findall("`([^`]+)`", hint) if " " in quote]
    assert all(isinstance(ast.parse(quote).body[0], ast.Expr) for quote in quotes)


def test_the_first_two_exercises_name_at_least_30_mistakes():
    materials = MATERIALS["iocane"], MATERIALS["mastermind"]
    assert sum(len(Simulator(each, each.notebook).mistakes()) for each in materials) >= 30


CONSTANTS = ["None", "'1'", "'2'", "[]", "{}", "(0, 0)", "(1, 1)", "0.0", "0.5", "''"]
LOOK_UP = """
def {name}(*args):
    for row in {table}:
        if list(row[1:-1]) == list(args):
            if hasattr(row[-1], 'value'):
                return args[0].update(row[-1].value)
            return row[-1]
    return {otherwise}
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", MATERIALS)
def test_a_constant_or_a_look_up_of_the_visible_rows_earns_a_fifth_at_most(runner, built, name):
    blank, works = simulator(built, name).handout, {}
    functions = [check.function.__name__ for check in MATERIALS[name].exercise.checks]
    tables = {f: re.search(r"(\w+)\)$", cell(blank, f"test_{f}")["source"])[1] for f in functions}
    for n, value in enumerate(CONSTANTS):
        constant = {f: f"def {f}(*args):\n return {value}" for f in functions}
        look_up = {f: LOOK_UP.format(name=f, table=tables[f], otherwise=value) for f in functions}
        works |= {
            f"constant{n}": work(built, name, **constant),
            f"table{n}": work(built, name, **look_up),
        }
    assert above_a_fifth(scored(runner, built, name, works), functions) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "header", "idle", "kept"),
    [
        (
            "mastermind",
            "filter_candidates(guess, col, pos, codes)",
            "sorted(codes)",
            {"the positions are ignored": 2, "one matching count is enough": 2},
        ),
        ("mastermind_index", "in_order(codes)", "codes[:]", {"the order is descending": 2}),
        ("mastermind_solver", "play_first(hidden, codes)", "codes", {"the replies are ignored": 2}),
    ],
)
def test_a_copy_earns_nothing_but_an_attempt_with_one_mistake_keeps_marks(
    runner, built, name, header, idle, kept
):
    function = header.partition("(")[0]
    texts = {title: text for _, title, text in simulator(built, name).mistakes() if title in kept}
    texts["idle"] = f"def {header}:\n    return {idle}"
    works = {title: work(built, name, **{function: text}) for title, text in texts.items()}
    found = scored(runner, built, name, works)
    assert {title: found[title][function].result.score for title in texts} == kept | {"idle": 0}


@pytest.mark.slow
def test_importing_the_answers_scores_nothing(runner, built):
    answers = {f: f"from solutions.iocane import {f}" for f in simulator(built).right()}
    results = tiny.results(runner, built, {"s": work(built, **answers)}, "iocane")["s"]
    assert [result.score for result in results.values()] == [0] * 4

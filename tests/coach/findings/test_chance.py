"""A call is seeded, or said to vary, only if the code itself draws random numbers."""

import ast

import pytest

from m269_coach.findings.chance import Chance, chance_in

STEADY, SHARED, OWN = Chance(False, False), Chance(True, True), Chance(False, True)


@pytest.mark.parametrize(
    ("body", "chance"),
    [
        ("return random.choice(a)", SHARED),
        ("return choice(a)", SHARED),
        ("return np.random.rand()", SHARED),
        ("'''Like Random(1).'''; return random.random()", SHARED),
        ("return Random().choice(a)", OWN),
        ("return Random(1).random() + random.Random().random()", OWN),
        ("return secrets.choice(a)", OWN),
        ("return SystemRandom().choice(a)", OWN),
        ("dice = Random(a); return dice.choice('12')", STEADY),
        ("secrets = a; return secrets.pop()", STEADY),
        ("return a.dice.choice('12')", STEADY),
        ("random.seed(a); return random.choice('12')", STEADY),
        ("'''Never Random(), nor random.choice(a).'''; return a", STEADY),
    ],
)
def test_chance_is_read_from_what_the_code_calls(body, chance):
    assert chance_in([ast.parse(f"def f(a): {body}")], has_random=True) == chance


def test_a_function_of_their_own_may_be_called_choice():
    assert chance_in([ast.parse("def f(a): return choice(a)")], has_random=False) == STEADY


def test_a_seed_that_is_set_once_in_a_cell_does_not_steady_later_calls():
    cell = ast.parse("random.seed(1)\ndef f(a): return random.choice(a)")
    assert chance_in(cell.body, has_random=True) == SHARED

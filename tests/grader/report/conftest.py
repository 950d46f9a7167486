import shutil

import pytest

from tests import tiny
from tests.helpers import edited, graded, simulator, work

SHORT = "def largest({0}):\n    return max({0}) - 1"
SHARES = {
    "record_guess": "def record_guess(d, p, g):\n    d.setdefault(p, [0, 0])[int(g) - 1] += 2",
    "next_placement": "def next_placement(d, p):\n    return '21'[pattern in d]",
    "after": ["for pattern in ['12', '21']:\n    record_guess({}, pattern, '1')"],
}
SORTS = """
def filter_candidates(g, col, pos, codes):
    codes.sort()
    return [c for c in codes if (colours(g, c), positions(g, c)) == (col, pos)]
"""


@pytest.fixture(scope="session")
def tiny_class(shared, tiny_built):
    """The tiny course, with a simulated class graded. No test may change it."""

    def grade(home):
        course = shutil.copytree(tiny_built, home / "course")
        answers = {
            "=right": {},
            "zero": {"largest": tiny.FROM_ZERO},
            "zero_too": {"largest": tiny.FROM_ZERO + "  # again"},
            "=short": {"largest": SHORT.format("a")},
            "short_too": {"largest": SHORT.format("b")},
            "constant": {"largest": "def largest(numbers):\n    return -1"},
            "long": {"spread": "def spread(numbers):\n    return [0] * 999"},
            "syntax": {"spread": "def spread(numbers)\n    return 0"},
            "blank": {"largest": None, "spread": None},
        }
        works = {student: tiny.work(course, why=None, **x) for student, x in answers.items()}
        graded(course, works | {"cut": b"{"}, tiny.NAME, "--jobs", 1)

    return shared("tiny-class", grade) / "course"


@pytest.fixture(scope="session")
def real_class(shared, built):
    """The real course, graded, for what the tiny exercise lacks: games, side effects and tips."""

    def grade(home):
        course = shutil.copytree(built, home / "course")
        [late] = [text for _, name, text in simulator(built).mistakes() if "round behind" in name]
        works = {
            "late_score": work(built, play_interactive=late),
            "game": work(
                built, play_interactive=edited(built, "play_interactive", "Wrong", "Good")
            ),
            "slip": work(built, record_guess=edited(built, "record_guess", "+= 1", "-= 1")),
            "constant": work(built, next_placement="def next_placement(d, p):\n    return '2'"),
            "shares": work(built, **SHARES),
        }
        graded(course, works, "iocane", "--jobs", 1)
        shutil.rmtree(home / "handed")
        sorts = work(built, "mastermind", filter_candidates=SORTS)
        graded(course, {"sorts": sorts}, "mastermind", "--jobs", 1)

    return shared("real-class", grade) / "course"

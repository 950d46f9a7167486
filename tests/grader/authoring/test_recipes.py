"""Each recipe in docs/authors.md is built from its own text, and right and wrong work is graded."""

import re
import zipfile

import pytest

from tests.grader.authoring.recipes import NAME, RECIPES
from tests.helpers import findings, m269, mark_by_hand, marks, page

STACK = """
class Stack:
    def __init__(self):
        self.top = None

    def push(self, item):
        self.top = (item, self.top)

    def pop(self):
        item, self.top = self.top
        return item
"""
SEARCH = """
def find(items, target, start=0):
    if not items:
        return -1
    half = len(items) // 2
    if items[half] < target:
        return find(items[half + 1:], target, start + half + 1)
    return start + half if items[half] == target else find(items[:half], target, start)
"""
BISECT = """
from bisect import bisect_left
def find(items, target):
    at = bisect_left(items, target)
    return at if target in items[at:at + 1] else -1
"""
QUICK = """
def sort(items):  # not sorted(items)
    if not items:
        return []
    first, *rest = items
    return sort([x for x in rest if x < first]) + [first] + sort([x for x in rest if x >= first])
def ascending(items):
    return sort(items)
assert ascending([2, 1]) == sorted([2, 1])
"""
LAST_FIRST = """
def schedule(tasks, edges):
    order = []
    while tasks:
        order.append(max(t for t in tasks if not any(b == t and a in tasks for a, b in edges)))
        tasks.remove(order[-1])
    return order
"""


def test_every_recipe_is_tested_below():
    assert len(RECIPES) == 8


def test_a_class_is_marked_by_what_its_methods_do_together(recipe):
    built = recipe("A class")
    slip = STACK.replace("(item, self.top)", "(item, None)")
    oldest = "class Stack(list):\n push = list.append\n def pop(self): return super().pop(0)"
    totals = built.totals(right=STACK, slip=slip, oldest=oldest, blank=None)
    assert totals == {"right": "2", "slip": "1", "oldest": "1", "blank": "0"}
    assert "A small change at line 7 in push is enough" in built.page("slip")
    assert "the oldest item comes off" in built.page("oldest")
    assert "Stack is not attempted yet" in built.page("blank")
    assert built.work(None)["cells"][0]["source"].count("pass") == 3


@pytest.mark.slow
def test_only_the_error_that_was_asked_for_or_its_subclass_earns_marks(recipe):
    built, start = recipe("An exception"), "def middle(items):\n "
    totals = built.totals(
        right=f"{start}if not items: raise UnicodeError\n return items[len(items) // 2]",
        other=f"{start}return items[len(items) // 2]",
        returns=f"{start}return items[len(items) // 2] if items else ValueError()",
        always=f"{start}raise ValueError",
    )
    assert totals == {"right": "2", "other": "1", "returns": "1", "always": "0"}
    assert "IndexError" in built.page("other")
    assert "It should raise ValueError instead" in built.page("other")
    assert findings(built.course, NAME)["other", "middle"]["expected"] == "raises ValueError"


@pytest.mark.slow
@pytest.mark.parametrize(("model", "total"), [("pass", "2"), ("print(middle)", "1")])
def test_a_loop_of_prints_costs_steps_only_if_the_model_answer_prints(recipe, model, total):
    built = recipe("A growth rate", "(low + high) // 2\n", f"(low + high) // 2\n        {model}\n")
    start = "def find(items, target):\n at = 0\n while at < len(items): print(items[at]); at += 1\n"
    body = " import bisect\n at = bisect.bisect_left(items, target)\n"
    end = " return at if items[at : at + 1] == [target] else -1"
    hidden = "def find(items, target):\n import collections\n collections.UserList(items)\n"
    totals = built.totals(loud=start + body + end, copies=hidden + body + end)
    assert totals == {"loud": total, "copies": ""}


@pytest.mark.slow
def test_each_of_a_checks_requirements_about_speed_is_counted(recipe):
    both = 'Requirement("low", ENDS[:1]), Requirement("high", ENDS[1:])'
    built = recipe("A growth rate", 'Requirement("logarithmic time", ENDS)', both)
    scan = "def find(items, target):\n return items.index(target) if target in items else -1"
    assert built.totals(right=BISECT, scan=scan) == {"right": "3", "scan": "1"}


@pytest.mark.slow
def test_slow_code_loses_the_growth_mark_and_is_told_why(recipe):
    built = recipe("A growth rate")
    scan = "def find(items, target):\n return items.index(target) if target in items else -1"
    wrong = BISECT.replace("else -1", "else -1 - (len(items) > 100)")
    totals = built.totals(right=BISECT, slices=SEARCH, scan=scan, wrong=wrong)
    assert totals == {"right": "2", "slices": "1", "scan": "1", "wrong": "1"}
    assert "grows like O(n), and faster than O(log n)" in built.page("scan")
    assert "The busiest part is items[:half], at line 8" in built.page("slices")
    assert "<svg" in page(built.course, "scan", NAME) and "never ends" not in built.page("scan")
    assert "faster than" not in built.page("wrong") and "-2" in built.page("wrong")


@pytest.mark.slow
def test_breaking_a_rule_costs_every_mark(recipe):
    built = recipe("A rule about the method")
    loops = "def ascending(x):\n x = x[:]\n return [x.pop(x.index(min(x))) for _ in x[:]]"
    totals = built.totals(
        right=QUICK,
        helper=QUICK.replace(
            "first, *rest = items", "first, *rest = getattr(__builtins__, 'sorted')(items)"
        ),
        heap=QUICK.replace(
            "first, *rest = items", "import heapq; first, *rest = heapq.nsmallest(9, items)"
        ),
        loops=loops,
    )
    assert totals == {"right": "1", "helper": "0", "heap": "0", "loops": "0"}
    assert "Line 5, in sort, uses sorted, which this task doesn't allow" in built.page("helper")
    assert "uses heapq" in built.page("heap") and "must be recursive" in built.page("loops")


@pytest.mark.slow
def test_a_validator_accepts_any_right_answer(recipe):
    built = recipe("Several right answers")
    wrong, odd = (f"def schedule(tasks, edges):\n return {x}" for x in ("tasks", "7"))
    totals = built.totals(right=LAST_FIRST, wrong=wrong, odd=odd)
    assert totals == {"right": "1", "wrong": "0", "odd": "0"}
    assert "a comes before b, but b → a" in built.page("wrong")
    assert "Expected" not in built.page("wrong")


@pytest.mark.slow
def test_a_students_own_table_earns_marks_for_what_it_exposes(recipe):
    built = recipe("The student's own test table")
    totals = built.totals(
        right="sign_tests = [('a', 0, 0), ['b', -9, -1]]",
        half="sign_tests = [('a', 0, 0)]",
        false="sign_tests = [('a', 0, 0), ('b', -9, 5)]",
        guesses="sign_tests = [('x', n, r) for n in (0, -1) for r in (-1, 0, 1)]",
        broken="sign_tests = [('a', 0, 0)",
        blank=None,
    )
    assert totals == {
        "right": "3",
        "half": "2",
        "false": "1",
        "guesses": "0",
        "broken": "0",
        "blank": "0",
    }
    assert "lacks a right row for: a negative number" in built.page("half")
    assert "Row 2 (b) doesn't hold for a right sign" in built.page("false")
    assert "has an error in line 1" in built.page("broken")
    assert "not attempted" in built.page("blank")


@pytest.mark.slow
def test_code_that_is_marked_by_hand_awaits_its_marker(recipe):
    built = recipe("Code marked by hand")
    assert built.totals(tried="def roll():\n return 4", blank=None) == {"tried": "", "blank": "0"}
    assert "randint" not in str(built.assignment.release) + built.page("tried")
    mark_by_hand(built.course, "tried", "roll", 1.5, NAME)
    m269("grade", built.course, NAME, "--jobs", 1)
    row = marks(built.course, NAME)["tried"]
    assert (row["total"], row["max"]) == ("1.5", "2")


@pytest.mark.slow
@pytest.mark.parametrize("place", ["elsewhere", "mine/notebooks"])
def test_a_listed_file_is_handed_out_and_a_hidden_one_only_marks(
    recipe, tmp_path, monkeypatch, place
):
    (here := tmp_path / place).mkdir(parents=True)
    monkeypatch.chdir(here)
    built = recipe("A data file, or a supplied module")
    start = "from reading import words_in\ndef longer(name, n):\n return [w for w in words_in({}) if len(w) > n]"
    fixed = start.format("'words.txt'")
    totals = built.totals(right=start.format("name"), fixed=fixed, typo=fixed.replace("n):", "n)"))
    assert totals == {"right": "1", "fixed": "0", "typo": "0"}
    assert "only the grader has" in built.page("fixed") and "only fault" in built.page("typo")
    assert not re.search("more_words|vertex", built.page("fixed") + built.page("typo"))
    with zipfile.ZipFile(built.course / f"handout/{NAME}.zip") as handout:
        assert {"words.txt", "reading.py"} < {*handout.namelist()}
        assert not [n for n in handout.namelist() if b"more_words" in n.encode() + handout.read(n)]
    own = {"words.txt", "more_words.txt", "reading.py", f"{NAME}.ipynb"}
    assert {
        each.name for each in [*here.iterdir(), *(tmp_path / "mine/notebooks").iterdir()]
    } == own

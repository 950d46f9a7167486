"""A rule is broken by what the student's code does, and by nothing else."""

import pytest

from m269_coach.complexity import rewriting
from m269_coach.complexity.meter import Meter
from m269_coach.complexity.rules import Rules, Seen
from tests.samples import as_cell, samples


def watched(cell, rules, case="f([2, 1])", **options):
    """Return what was seen while a case ran, with the case itself rewritten too."""
    names = as_cell(cell)
    with Meter(rules, **options).attached() as meter:
        eval(rewriting.script(case, meter.sites, meter)[1], names)
    names.clear()
    return meter.seen


@pytest.mark.parametrize(
    ("body", "lines"),
    [("    f(items)\n    return 1", {1, 2}), ("    return (items\n        + 1)", {2})],
)
def test_an_error_in_watched_code_is_put_on_a_line_that_python_would_name(body, lines):
    with pytest.raises((RecursionError, TypeError)) as raised:
        watched(f"def f(items):\n{body}\n", Rules(["sorted"]))
    assert {entry.lineno + 1 for entry in raised.traceback if entry.name == "f"} <= lines


def test_a_rule_is_broken_only_by_what_runs():
    wrong = []
    for facts, code in samples("rules"):
        names, recursive = as_cell(code), "recursive" in facts["forbid"]
        rules = Rules([] if recursive else facts["forbid"].split(), recursive)
        with Meter(rules).attached() as meter:
            for items in ([], [3, 1, 2], [5, 3, 9, 1, 1, 7, 2, 8] * 3):
                assert names["arrange"](items[:]) == sorted(items)
        if bool(meter.seen.breach(rules, "arrange")) != (facts["breach"] == "yes"):
            wrong.append(facts["name"])
        names.clear()
    assert wrong == [] and len(samples("rules")) == 56


def test_another_tasks_recursion_is_its_own():
    names = as_cell("def down(n):\n    return n and down(n - 1)\ndef f(n):\n    return down(n)\n")
    for tasks in ([], ["down"]):
        with Meter(rules := Rules([], True, tasks)).attached() as meter:
            names["f"](3)
        assert bool(meter.seen.breach(rules, "f")) == bool(tasks)


@pytest.mark.parametrize(
    ("body", "forbidden", "named"),
    [
        ("return [*map(sorted, [a])]", "sorted", "sorted"),
        ("return functools.partial(sorted)(a)", "sorted", "sorted"),
        ("return operator.methodcaller('sort')(a)", "sort", "sort"),
        ("return type('Mine', (list,), {})(a).sort()", "list.sort", "list.sort"),
        ("return heapq.heapify(a)", "heapq.heapify", "heapq.heapify"),
        ("return heapq.heapify(a)", "import", "heapq"),
        ("return 1 in a", "in", "in"),
        ("return a.__contains__(1)", "in", "in"),
        ("return print(a.sort())", "sort", "sort"),
        ("return 1 in {*a} or 1 in (2, 3)", "in", ""),
        ("return print(sorted(a))", "sorted", ""),
        ("assert sorted(a)", "sorted", ""),
        ("return isinstance(a, set)", "set", ""),
        ("return len(a), a.count(1)", "import", ""),
    ],
)
def test_a_use_is_named_however_it_is_made_unless_it_cannot_matter(body, forbidden, named):
    cell = f"import functools, heapq, operator\ndef f(a):\n    {body}\n"
    assert watched(cell, Rules([forbidden])).name == named


def test_neither_the_case_nor_given_code_breaks_a_rule():
    cell = "def given(a):\n    return sorted(a)\ndef f(a):\n    return given(a)\n"
    rules, case = Rules(["sorted"]), "f(sorted([2, 1]))"
    assert watched(cell, rules, case, is_given=lambda site: site.definition == "given").name == ""
    assert watched(cell, rules, case).line == 2


def test_the_first_breach_is_told_with_its_line_and_its_helper():
    cell = "def g(a):\n    return max(a)\ndef f(a):\n    return g(a), min(a)\n"
    rules = Rules(["min", "max"])
    assert watched(cell, rules).breach(rules, "f") == (
        "Line 2, in `g`, uses `max`, which this task doesn't allow: `return max(a)`."
    )


def test_a_checked_function_that_is_the_forbidden_one_is_told_with_no_line():
    meter = Meter(rules := Rules(["sorted"]))
    meter.passing(0, sorted)
    assert meter.seen.breach(rules, "f") == "`f` uses `sorted`, which this task doesn't allow."


def test_a_call_of_itself_that_never_runs_is_noticed_but_is_not_recursion():
    seen = watched("def f(a):\n    return a or f(a)\n", Rules(recursive=True))
    assert seen.names_itself and not seen.is_recursive


@pytest.mark.parametrize("data", [None, [], ["max", "f", "two", ""], ["max", "f", 1e999, ""]])
def test_a_malformed_claim_is_read_as_nothing_seen(data):
    assert Seen.of(data) == Seen()


def test_a_claim_is_read_back_as_it_was_seen():
    assert Seen.of(["max", "f", 2, "max(a)", 1, 0]) == Seen("max", "f", 2, "max(a)", True, False)

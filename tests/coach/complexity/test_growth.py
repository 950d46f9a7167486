"""Whether steps grow within a bound, on code that the counting has not been tuned on."""

import os
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from m269_coach.complexity.growth import GrowthPlan, StepCounts, sizes_for
from m269_coach.complexity.meter import Meter
from tests.samples import as_cell, counted, samples

GROWTH = samples("growth")
HEAVY = ("edit_distance_rows", "bubble_checks_each_swap")  # these take over a second
QUICK = [sample for sample in GROWTH[::4] if sample[0]["name"] not in HEAVY]


def verdict(sample):
    facts, code = sample
    run, plan = counted(code, facts["call"], facts["setup"], facts["at_most"])
    assert not run.unseen
    return "yes" if run.is_within(plan) else "no"


@pytest.mark.parametrize(
    "sample",
    [pytest.param(s, marks=[] if s in QUICK else pytest.mark.slow) for s in GROWTH],
    ids=lambda sample: sample[0]["name"],
)
def test_a_textbook_algorithm_gets_its_verdict(sample):
    assert verdict(sample) == sample[0]["within"]


@pytest.mark.slow
def test_the_verdicts_are_the_same_under_load():
    """M269_RUNS asks for so many runs of all 80 samples, and not just one of a few."""
    runs = os.environ.get("M269_RUNS")
    chosen = GROWTH * int(runs) if runs else QUICK[::3]
    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        with ProcessPoolExecutor() as pool:
            found = [*pool.map(verdict, chosen)]
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert len(GROWTH) == 80 and found == [facts["within"] for facts, _ in chosen]


@pytest.mark.parametrize(
    ("body", "within", "beyond"),
    [
        ("return items[n // 2]", "1", ""),
        ("print(items); return len(items)", "1", ""),
        ("return bisect.bisect(items, -1)", "log n", "1"),
        ("return -1 in items", "n", "log n"),
        ("return items.index(n - 1)", "n", "log n"),
        ("return items[1:][0]", "n", "log n"),
        ("return items.pop(0)", "n", "log n"),
        ("return items.insert(0, 1)", "n", "log n"),
        ("return ','.join(str(x) for x in items)", "n", "log n"),
        ("return str(items).replace(',', '').split()", "n", "log n"),
        ("return str(items).rfind(str(n // 2))", "n", "log n"),
        ("s = ''\n    for x in items: s += f'{x} -> '", "n", "log n"),
        ("s = ''\n    for x in items: s = str(x) + s", "n**2", "n log n"),
        ("return len(['*' * len(str(x)) for x in items])", "n", "log n"),
        ("return sorted(items)[0]", "n log n", "n"),
        ("return sum(x in items for x in items)", "n**2", "n log n"),
        ("return len(sum(([x] for x in items), []))", "n**2", ""),
    ],
)
def test_the_work_inside_a_built_in_is_seen(body, within, beyond):
    code = f"import bisect\ndef f(items, n):\n    {body}\n"
    for rate in filter(None, (within, beyond)):
        run, plan = counted(code, "f(items, n)", "items = list(range(n))", rate)
        assert run.is_within(plan) == (rate == within)


def test_a_short_comparison_is_not_said_to_go_through_many_items():
    code = "def f(words):\n    return sum(each < 'aaaaab' for each in words)\n"
    run, plan = counted(code, "f(words)", "words = ['aaaaaa'] * n", "1")
    assert "line 2" in run.describe(plan) and "many items" not in run.describe(plan)


def test_a_loop_with_no_end_is_stopped_by_its_steps():
    run, plan = counted("def f():\n    while True: pass\n", "f()", "n", "n")
    assert not run.is_within(plan) and "never ends" in run.describe(plan)


def test_the_steps_of_given_code_count_for_the_students_call():
    names = as_cell(
        "def given(n):\n    for _ in range(n): pass\ndef own(n):\n    return given(n)\n"
    )
    plan, run = GrowthPlan("", sizes_for("1"), "1"), StepCounts()
    with Meter(None, lambda site: site.definition == "given").attached() as meter:
        run.measure("own(n)", plan, names, meter)
    assert "line 4 (in `own`): `return given(n)`" in run.describe(plan)


def test_steps_that_dip_and_then_level_off_have_no_extra_logarithm():
    plan = GrowthPlan("", sizes_for("n**2"), "n**2")
    steps = [31, 116, 510, 2173, 8979, 36463, 146823]  # two pointers, on Python 3.14
    assert StepCounts(steps, [None] * len(steps)).is_within(plan)


@pytest.mark.slow
def test_steps_that_are_slow_to_count_end_the_counting_sooner_and_still_pass():
    code = """\
def reach(grid):
    seen, waiting = {(0, 0)}, [(0, 0)]
    while waiting:
        x, y = waiting.pop()
        for a, b in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
            if 0 <= a < len(grid) and 0 <= b < len(grid[0]) and (a, b) not in seen:
                seen.add((a, b))
                waiting.append((a, b))
    return len(seen)
"""
    counts, plan = counted(code, "reach(grid)", "grid = [[0] * n] * n", "n**2")
    assert counts.is_within(plan) and counts.values == [n * n for n in plan.sizes[:-1]]
    assert counts.is_cut and counts.steps[-1] < 100_000


@pytest.mark.parametrize("share", [1, 2, 8])
def test_a_power_too_many_is_seen_behind_the_making_of_tables(share):
    code = f"""\
def best(n):
    gains = [[row for _ in range(n)] for row in range(n)]
    table = [[0 for _ in range(n)] for _ in range(n)]
    for row in range(n):
        for column in range(n):
            for at in range(column // {share}):
                table[row][column] += gains[row][at]
    return sum(cell for cells in table for cell in cells)
"""
    counts, plan = counted(code, "best(n)", "", "n**2")
    assert not counts.is_within(plan)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("adding", "is_within"), [("+=", True), ("= part +", False)])
def test_the_verdict_on_a_random_pivot_does_not_hang_on_luck(adding, is_within, seed):
    code = f"""\
import random
def having(items, fits):
    part = []
    for item in items:
        if fits(item): part {adding} [item]
    return part
def ordered(items):
    if len(items) < 2: return items
    pivot = random.choice(items)
    low, high = having(items, lambda x: x < pivot), having(items, lambda x: x > pivot)
    return ordered(low) + [pivot] + ordered(high)
"""
    random.seed(seed)
    counts, plan = counted(code, "ordered(items)[0]", "items = list(range(n))", "n log n")
    assert counts.is_within(plan) == is_within


def test_a_function_that_calls_itself_too_often_is_told_so():
    code = "def twos(k):\n    return twos(k - 1) + twos(k - 1) if k else 1\n"
    counts, plan = counted(code, "twos(n.bit_length())", "", "log n")
    assert counts.describe(plan).endswith("Many of those steps are calls of `twos`.")


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(s, marks=pytest.mark.slow) for s in range(3, 60))]
)
def test_retrying_at_random_takes_constant_time_whatever_the_luck(seed):
    code = "import random\ndef pick(items):\n    while random.choice(items) % 4: pass\n"
    random.seed(seed)
    counts, plan = counted(code, "pick(items)", "items = range(n)", "1")
    assert counts.is_within(plan) and not counts.unseen
    assert max(counts.steps[3:]) < 2 * min(counts.steps[3:])


@pytest.mark.parametrize("generator", ["random.Random()", "numpy.random.default_rng()"])
def test_a_generator_of_its_own_is_known_to_be_random(generator):
    code = f"import numpy, random\ndraws = {generator}\ndef f(): draws.random()\n"
    assert counted(code, "f()", "n", "1")[0].is_random


def test_random_code_is_not_repeated_if_it_fills_a_global_container():
    code = """\
import random
used = set()
def new_id():
    while (number := random.randrange(400)) in used: pass
    used.add(number)
    return len(used)
"""
    random.seed(0)
    counts, plan = counted(code, "new_id()", "n", "1")
    assert counts.is_within(plan) and counts.values[-1] < 20


def test_a_large_input_is_not_made_again_and_again_for_random_code():
    code = "import random\nclass Made: rows = 0\ndef f(grid): random.choice(grid); return Made.rows"
    setup = "grid = [[0] * n] * n; Made.rows += n > 500"
    assert counted(code, "f(grid)", setup, "1")[0].values[-1] == 4


@pytest.mark.parametrize("seed", range(6))
def test_a_logarithm_too_many_does_not_pass_by_luck(seed):
    code = "import random\ndef shrink(n):\n    while n: n = random.randrange(n)\n"
    random.seed(seed)
    counts, plan = counted(code, "shrink(n)", "", "1")
    assert counts.unseen or not counts.is_within(plan)


def test_a_power_too_many_is_seen_in_a_small_part_of_the_steps():
    code = "def f(n):\n    for _ in range(3000 + n // 40): pass\n"
    counts, plan = counted(code, "f(n)", "", "1")
    assert not counts.is_within(plan)


@pytest.mark.parametrize(
    ("joining", "doubt"), [("sorted(low + high)", "sorted(low + high)"), ("low + high", "")]
)
def test_a_second_logarithm_is_left_to_a_person(joining, doubt):
    code = f"""\
def ordered(items):
    if len(items) < 2: return items
    low, high = ordered(items[: len(items) // 2]), ordered(items[len(items) // 2 :])
    return {joining}
"""
    counts, plan = counted(code, "ordered(items)[0]", "items = list(range(n))", "n log n")
    assert counts.is_within(plan) and counts.unseen == doubt


@pytest.mark.parametrize("line", ["del items[0]", "items[0:2] = [9]", "new = {**table, 0: 1}"])
def test_a_line_is_quoted_whole_if_a_part_of_it_would_mislead(line):
    setup = "items, table = [0] * n, dict.fromkeys(range(n))"
    counts, plan = counted(f"def f(items, table):\n    {line}\n", "f(items, table)", setup, "1")
    assert counts.describe(plan).endswith(f"`{line}`.")


def test_too_many_retries_are_put_down_to_their_loop():
    code = """\
import random
def fill(n):
    used = set()
    while len(used) < n:
        used.add(random.randrange(n))
"""
    random.seed(0)
    assert counted(code, "fill(n)", "", "n")[0].unseen == "while len(used) < n:"


@pytest.mark.parametrize(
    ("search", "is_sure"), [("bisect_left(items, -first, at)", False), ("-first in known", True)]
)
def test_a_logarithm_that_shows_at_only_a_few_sizes_does_not_pass(search, is_sure):
    code = f"""\
from bisect import bisect_left
def pairs(items):
    items, known = sorted(items), set(items)
    for start, first in enumerate(items):
        for at in range(start + 1, len(items)): {search}
"""
    counts, plan = counted(code, "pairs(items)", "items = list(range(n))", "n**2")
    assert (counts.is_within(plan) and not counts.unseen) == is_sure


def test_an_item_costs_a_step_at_each_yield_from_that_it_goes_through():
    code = "def up(k):\n    if k:\n        yield from up(k - 1)\n        yield k\n"
    for rate in ("n", "n**2"):
        counts, plan = counted(code, "len(list(up(2 * n)))", "", rate)
        assert counts.is_within(plan) == (rate == "n**2") and counts.values[:7] == [
            2 * n for n in plan.sizes[:7]
        ]


def test_yield_from_still_takes_what_is_sent_and_gives_what_is_returned():
    code = """\
def inner():
    sent = yield 1
    yield sent
    return 7
def outer():
    yield (yield from inner())
"""
    counts, _ = counted(code, "g = outer()\n[next(g), g.send(n), next(g)]", "", "1")
    assert counts.values[0] == [1, 3, 7]


def test_a_power_too_many_does_not_hide_behind_the_logarithm_of_its_bound():
    counts, _ = counted(
        "def f(n):\n    for _ in range(3000 + n // 40): pass\n", "f(n)", "", "log n"
    )
    assert counts.unseen == "for _ in range(3000 + n // 40): pass"

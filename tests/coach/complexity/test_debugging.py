"""Prints and asserts are free, unless the work is hidden in them."""

import random

import pytest

from m269_coach.complexity.growth import GrowthPlan, StepCounts, sizes_for
from m269_coach.complexity.meter import Meter
from tests.samples import as_cell, counted

BAG = """\
import copy, logging, sys, unittest
from pprint import pprint, pprint as pretty
def hushed(*values): pass
quietly = print if sys.flags.debug else lambda *values: None
loudly = print
result = 1
print(result)
briefly = lambda values: print(values[:3])
class Bag:
    def __init__(self, n):
        self.items, self.total = list(range(n)), 0
    def __repr__(self):
        return ", ".join([str(item) for item in self.items])
    def __bool__(self):
        return self.slow() > 0
    def slow(self):
        return len(self.fill([], lambda item: True))
    def fill(self, found, fits):
        found += filter(fits, self.items)
        return found
    def recount(self):
        self.total = self.items.count(-1)
    def take(self, other):
        return other.pop(0) is not None
    def fail(self):
        raise KeyError(self.slow())
    def spin(self):
        while True: pass
    def add(self, item):
        self.items.append(item)
        print([self.slow() for _ in self.items])
    def show(self, title="items"):
        lines = [title]
        for item in sorted(self.items):
            lines.append(str(item))
        print(lines)
    def dump(self, low, high):
        if high - low < 2:
            return print(self.items[low])
        self.dump(low, (low + high) // 2)
        self.dump((low + high) // 2, high)
    def check(self):
        total = sum(self.items)
        assert total >= 0
    def note(self, item, seen=None):
        if seen is None: seen = []
        assert item >= 0
        seen.append(item)
    def backwards(self):
        copied, at = self.items[:], 0
        copied.reverse()
        return copied
    def show_backwards(self):
        items = self.backwards()
        print(items)
    def height(self, size):
        assert size >= 0
        return size and 1 + max(self.height(size // 2), self.height(size // 2))
    def put(self, item):
        self.items.append(item)
        return True
    def put_and_say(self, item):
        was_put = self.put(self.items.count(item))
        print(was_put)
    def collect(self, at, found):
        if at < min(len(self.items), 500):
            found.append(self.items[at])
            self.collect(at + 1, found=found)
    def show_collected(self):
        found = []
        self.collect(0, found)
        print(found)
    def walked(self):
        found = []
        def walk(item):
            found.append(item)
        for item in self.items: walk(item)
        return found
    def copied(self):
        other = Bag(0)
        for item in self.items: other.put(item)
        return other
    def counted(self):
        size = 0
        def visit():
            nonlocal size
            size += 1
        for _ in self.items: visit()
        return size
    def locate(self, item):
        at = self.items.index(item)
        print(at)
    def show_sorted(self, items):
        items = items.copy()
        items.sort()
        print(items)
    def grouped(self):
        groups, rows = dict(), {{}}
        for item in self.items:
            groups.setdefault(item % 2, []).append(item)
            rows[item] = []
            rows[item].append(item)
        return groups, rows
    def verify(self):
        self.check()
    def count(self):
        {body}
"""


def counts_of(body, setup="bag = Bag(n)", call="bag.count()"):
    return counted(BAG.format(body=body.replace("\n", "\n        ")), call, setup, "1")


@pytest.mark.parametrize(
    "debugging",
    [
        "print(self.slow())",
        "print(self)",
        "print(f'{self!r}', [item for item in self.items], copy.deepcopy(self.items))",
        "self.items and print(self.slow())",
        "(lambda: print(self.slow()))()",
        "print(unused := self.slow())",
        "assert self.slow() == len(self.items), self.slow()",
        "assert self",
        "try: print(self.fail())\nexcept KeyError: pass",
        "try: assert not self.slow()\nexcept AssertionError: pass",
        "print(self.spin())",
        "for item in self.items: print(item)",
        "for item in sorted(self.items):\n    if item: print(item)\n    assert item >= 0",
        "for a in self.items:\n    for b in self.items: print(a, b)",
        "[print(item) for item in self.items]",
        "at = 0\nwhile at < len(self.items):\n    print(self.items[at])\n    at += 1",
        "at = 0\nwhile True:\n    if at == len(self.items): break\n    print(at)\n    at += 1\n"
        "at = 5\nself.total = at",
        "for item in self.items:\n    line = str(item).ljust(5)\n    print(line)",
        "self.show()",
        "self.show(str(self.items))",
        "self.dump(0, len(self.items))",
        "self.check()",
        "self.show_backwards()",
        "self.height(len(self.items))",
        "pprint(self.items)",
        "size = 0\nfor item in self.items: size += 1\nassert size == len(self.items)",
        "for item in self.items[:3]: self.dump(0, 2)\nfor at in self.items: self.dump(at, at)",
        "print(self.items[:].pop())",
        "for turn in range(2):\n    at = turn\n    self.total = at\n    at = 0\n"
        "    while at < len(self.items):\n        print(at)\n        at += 1",
        "pretty(self.items[:])\nhushed(self.items[:])\nlogging.log(1, self.items[:])",
        "self.show_sorted(self.items)",
        "low, high = min(self.items), max(self.items)\nprint(low, high)",
        "total: int = sum(self.items)\nprint(total)",
        "text = 'items: '\ntext += str(self.items)\nprint(text)",
        "copied = self.items[:]\ncopied.sort()\nassert copied == self.items",
        "marks = ['.'] * len(self.items)\nmarks[0] = '^'\nprint(marks)",
        "rows = [[item] for item in self.items]\nrows[0][0] = 'X'\nprint(rows)",
        "found = []\nself.collect(0, found)\nprint(found)",
        "past = []\nfor at in range(2):\n    self.total = at\n    past.append(self.items[:])\n"
        "print(past)",
        "for item in range(2):\n    self.total = item\n"
        "    large = [item for item in self.items if item > 5]\n    print(large)",
        "try:\n    total = sum(self.items)\n    print(total)\nexcept TypeError: return 0",
        "sys.stdout.write(str(self.items))\nlogging.warning(f'{self.items}')",
        "if sorted(self.items) != self.items: raise AssertionError('out of order')",
        "other = Bag(0)\nfor item in self.items: other.put(item)\nprint(other)",
        "try: at = self.items.index(-1)\nexcept ValueError: at = -1\nprint(at)",
        "quietly(self.items[:])\nloudly(self.items[:])\nbriefly(self.items[:])",
        "print(self.copied().items, self.counted())",
        "print(self.grouped())",
        "unittest.TestCase().assertEqual(self.items, sorted(self.items))",
        "result = sorted(self.items)\nprint(result)",
        "size = self.slow()\nprint(size)",
        "self.show_collected()",
        "items = self.walked()\nif items != sorted(items): print('out of order')",
        "if not self.slow(): print('empty')",
        "if self.slow() < 0: print('odd')\nelif -1 in self.items: self.show()\nelse: print('fine')",
        "if not self.items: self.total = 0\nelif -1 in self.items: print('odd')",
        "if self.items != sorted(self.items): assert False",
        "if -1 in self.items: word = 'odd'\nelse: word = 'fine'\nprint(word)",
        "for at in range(2):\n    self.total = at\n    if self.items:\n"
        "        text = ''.join(map(str, self.items))\n        print(at, text)",
        "left = list(self.items)\nwhile left: print(left.pop())",
        "logging.debug(f'{self.items}')\nlogging.getLogger().info('%s', self.slow())",
        "size = len(self.backwards())\nprint(size)",
        "size = sum(1 for _ in self.items)\nassert size == len(self.items)",
        "ordered = sorted(self.items)\nlast = ordered[-1]\nprint(last)",
        "total = 0\nfor item in self.items: total += item\nself.show(str(total))",
        "shown = []\nfor item in self.items: shown.append(str(item))\nprint(shown)",
        "at = 0\nwhile at < len(self.items):\n    print(at)\n    at = at + 1\n"
        "self.total = sum(self.items[at] for at in range(2))",
        "for item in self.items:\n    line = str(item)\n    print(line)\n"
        "if self.items: line = 'some'\nelse: line = 'none'\nself.total = line",
        "if not self.items:\n    line = 'none'\n    return line\n"
        "else:\n    for item in self.items:\n        line = str(item)\n        print(line)\n"
        "    line = 'some'\n    self.total = line",
    ],
)
@pytest.mark.parametrize(
    ("work", "call"),
    [
        ("return len(self.items)", "bag.count()"),
        ("self.total = len(self.items)", "bag.count() or bag.total"),
    ],
    ids=["with a result", "with an effect"],
)
def test_debugging_costs_nothing_however_deep_it_goes(debugging, work, call):
    counts, plan = counts_of(f"{debugging}\n{work}", call=call)
    assert counts.is_within(plan) and counts.values == plan.sizes and not counts.unseen


def test_debugging_is_free_in_a_case_with_no_result():
    counts, plan = counts_of("self.put(1)\nself.show()\nfor item in self.items: print(item)")
    assert counts.is_within(plan)


@pytest.mark.parametrize("ending", ["return 1", "self.total = 1"])
@pytest.mark.parametrize(
    ("lines", "call"),
    [
        ("print(self.take(self.items))", "self.take(self.items)"),
        ("for item in self.items[:]: print(self.put(item))", "self.put(item)"),
        ("other = self.items[:]\nassert self.take(other)", "self.take(other)"),
    ],
)
def test_a_print_with_an_effect_that_the_result_does_not_show_is_left_to_a_person(
    lines, call, ending
):
    counts, plan = counts_of(f"{lines}\n{ending}")
    assert counts.is_within(plan) and counts.unseen == call


STACK = """\
trace = []
def describe(items, item):
    items.append(item)
    return f"now {{items}}"
def require_new(items, item):
    if item in items: raise ValueError(item)
    return True
class Stack:
    def __init__(self, n):
        self.items, self.history, self.latest, self.kept = list(range(n)), [], None, []
    def report(self):
        for state in self.history: print(state, self.latest)
    def undo(self):
        self.items = self.kept.pop()
    def note(self, state):
        self.history.append(state)
    def show(self):
        spare = []
        while self.items:
            spare.append(self.items.pop())
            print(spare[-1])
        while spare: self.items.append(spare.pop())
    def size(self):
        {body}
        return len(self.items)
"""


def stack_counts(body, call="stack.size()"):
    code = STACK.format(body=body.replace("\n", "\n        "))
    return counted(code, call, "stack = Stack(n)", "1")


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ("print(describe(self.items, 1))", "f'now {items}'"),
        ("self.history.append(self.items[:])", None),
        ("self.latest = sorted(self.items)", None),
        ("trace.append(self.items[:])", None),
        ("self.note(self.items[:])", None),
        ("self.note(1)\nstate = self.items[:]\nself.note(state)", "state = self.items[:]"),
        ("for item in self.items: trace.append(item)", "for item in self.items:"),
        ("total = sum(self.items)\n# print(total)", "total = sum(self.items)"),
        ("for item in self.items: pass  # print(item)", "for item in self.items:"),
        ("self.show()", None),
        ("past = []\npast.append(self.items[:])", "past.append(self.items[:])"),
        ("rows = self.items[:]\n# for row in rows:\n#     print(row)", "rows = self.items[:]"),
        (
            "is_new = require_new(self.items, -1)\nprint(is_new)",
            "is_new = require_new(self.items, -1)",
        ),
        ("try: assert -1 not in self.items\nexcept: return 0", "assert -1 not in self.items"),
        (
            "try: assert min(self.items) == 0\nexcept Exception: return 0",
            "assert min(self.items) == 0",
        ),
    ],
)
def test_code_that_is_slow_only_through_what_may_be_debugging_is_left_to_a_person(body, doubt):
    counts, plan = stack_counts(body)
    assert counts.is_within(plan) and counts.unseen == (doubt or body)


@pytest.mark.parametrize(
    ("body", "call"),
    [
        ("self.kept.append(self.items[:])", "stack.size()"),
        ("total = sum(self.items)", "stack.size()"),
        ("total = sum(self.items)\n# print(total)\nif total < 0: return 0", "stack.size()"),
        ("self.history.append(self.items[:])", "stack.size(); len(stack.history)"),
        ("self.latest = sum(self.items)", "stack.size(); stack.latest + 1"),
        ("print(describe(self.items, 1))", "len(describe(stack.items, 1))"),
        ("self.show()\nif -1 in self.items: return 0", "stack.size()"),
    ],
)
def test_slow_work_still_fails_though_it_looks_like_a_record(body, call):
    counts, plan = stack_counts(body, call)
    assert not (counts.is_within(plan) or counts.unseen)


def test_a_parameter_is_not_taken_for_a_printer_of_the_same_name():
    code = """\
def each(items, action):
    for item in items: action(items.index(item))
    return len(items)
action = lambda item: print(item)
"""
    counts, plan = counted(code, "each(items, abs)", "items = list(range(n))", "n")
    assert not counts.is_within(plan)


def test_the_results_are_the_codes_own_though_doubtful_code_matters_only_late():
    code = """\
import random
def trim(queue):
    print("trim")
    for _ in range(len(queue)):
        if (item := queue.pop(0)) < 300: queue.append(item)
def f(queue):
    random.random(); trim(queue); return len(queue)
"""
    counts, _ = counted(code, "f(items)", "items = list(range(n))", "n")
    assert max(counts.values) == 300


def test_a_print_that_fills_what_is_searched_does_not_pass_as_fast():
    code = """\
def distinct(items):
    seen, count = [], 0
    def visit(item):
        seen.append(item)
    for item in items:
        if item not in seen:
            print(visit(item))
            count += 1
    return count
"""
    counts, _ = counted(code, "distinct(items)", "items = range(n)", "n")
    assert counts.unseen == "visit(item)"


def test_a_print_that_keeps_the_code_fast_is_run():
    code = """\
class Table:
    def __init__(self): self.slots, self.size = [[]], 0
    def add(self, key):
        if key not in self.slots[key % len(self.slots)]:
            self.slots[key % len(self.slots)].append(key)
            self.size += 1
        if self.size > len(self.slots): print("grew to", self.grow())
    def grow(self):
        old, self.slots = self.slots, [[] for _ in range(2 * self.size)]
        for slot in old:
            for key in slot: self.slots[key % len(self.slots)].append(key)
        return len(self.slots)
"""
    counts, plan = counted(code, "t = Table()\nfor key in range(n): t.add(key)\nt.size", "", "n")
    assert counts.is_within(plan) and not counts.unseen


LARGEST = """\
from heapq import heappop, heappush
def largest(items, k):
    heap, drop = [], heappop
    for item in items:
        heappush(heap, item)
        {test} len(heap) > k:
            dropped = {dropping}(heap)
            print("dropped", dropped)
    return heap[0]
"""


@pytest.mark.parametrize("test", ["if", "while"])
@pytest.mark.parametrize(
    ("k", "dropping"), [(10, "heappop"), (500, "heappop"), (10, "drop"), (100, "drop")]
)
def test_work_whose_value_is_only_printed_is_done(test, k, dropping):
    code, setup = LARGEST.format(test=test, dropping=dropping), "import random; items = range(n)"
    counts, plan = counted(code, f"largest(items, {k})", setup, "n log n")
    assert counts.is_within(plan) and counts.values == [max(n - k, 0) for n in plan.sizes]


@pytest.mark.parametrize("seed", range(4))
def test_random_numbers_are_not_taken_for_the_work_of_a_print(seed):
    code = "import random\ndef pick(items):\n    {}\n    return random.choice(items[:2])\n"
    results = []
    for line in ("pass", "print(sorted(items))"):
        random.seed(seed)
        counts, plan = counted(code.format(line), "pick(items)", "items = range(n)", "1")
        assert counts.is_within(plan) and not counts.unseen
        results.append(counts.values)
    assert results[0] == results[1]


@pytest.mark.parametrize(("end", "is_within"), [("0", True), ("len(path)", False)])
def test_what_is_passed_down_only_to_be_printed_is_free(end, is_within):
    code = f"""\
def total(items, at=0, path=()):
    print(path, at)
    if at == len(items): return {end}
    return items[at] + total(items, at + 1, path + (at,))
"""
    counts, plan = counted(code, "total(items)", "items = [1] * n", "n")
    assert counts.is_within(plan) == is_within


def test_slow_code_is_described_as_it_runs_with_a_print_that_has_an_effect():
    counts, plan = counts_of("print(self.put(len(self.items * 50)))\nreturn min(self.items)")
    assert not counts.is_within(plan) and "self.items * 50" in counts.describe(plan)


def test_a_huge_range_is_not_gone_through():
    code = "def first(items):\n    print(items)\n    return items[0]\n"
    counts, plan = counted(code, "first(items)", "items = range(n * 10**12)", "1")
    assert counts.is_within(plan)


def test_it_is_not_left_to_a_person_if_the_verdict_is_the_same_either_way():
    fast, plan = counts_of("print(self.put(1))\nreturn 1")
    slow, _ = counts_of("print(self.put(1))\nreturn self.slow() > 0")
    assert fast.is_within(plan) and not (slow.is_within(plan) or fast.unseen or slow.unseen)


def test_a_case_that_calls_a_checking_method_is_not_charged_for_other_prints():
    code = BAG.format(body="assert self.items")
    counts, plan = counted(code, "bag.add(1); bag.count(); 1", "bag = Bag(n)", "1")
    assert counts.is_within(plan)


def test_a_printer_is_not_taken_for_a_containers_method_of_the_same_name():
    code = "def count(items): print(0)\ndef f(items): return 1 if items.count(-1) else 0\n"
    counts, plan = counted(code, "f(items)", "items = [0] * n", "1")
    assert not counts.is_within(plan)


def test_a_printer_is_known_in_another_cell():
    other = as_cell("def tell(items):\n    print(sorted(items))\n")
    code = "def f(items, tell):\n    for item in items: tell(items)\n    return 1\n"
    names = as_cell(code) | {"tell": other["tell"]}
    plan, counts = GrowthPlan("items = [0] * n", sizes_for("1"), "1"), StepCounts()
    with Meter().attached() as meter:
        counts.measure("f(items, tell)", plan, names, meter)
    assert counts.is_within(plan)


@pytest.mark.parametrize(
    ("body", "is_within"),
    [
        ("print(self.slow())\nreturn 1", False),
        ("self.total = 1\nfor item in self.items: print(item)", False),
        ("self.total = 1\nself.show()", False),
        ("print(self.items.pop(0))", False),
        ("self.total = 1\nif -1 not in self.items: print('fine')", False),
        ("assert self.slow()\nprint(len(self.items))", True),
        ("logging.debug(self.items[:])\nprint(1)", True),
        ("print(self.items[:], file=sys.stderr)\nprint(1)", True),
        ("sys.stderr.write(str(self.items))\nprint(1)", True),
        ("sys.stdout.write(str(self.items))", False),
        ("loudly(self.items[:])", False),
        ("print(self.items.pop(), sum(self.items))", False),
        ("for item in self.items: assert item >= 0\nself.check()\nprint(1)", True),
    ],
)
def test_prints_count_if_the_model_answer_prints_but_not_in_the_setup(body, is_within):
    code = BAG.format(body=body.replace("\n", "\n        "))
    setup = "bag = Bag(0)\nfor i in range(n): bag.add(i)"
    counts, plan = counted(code, "bag.count()", setup, "1", prints_are_work=True)
    assert counts.has_printed and len(counts.values) > 4
    assert counts.is_within(plan) == is_within


def test_neither_an_assert_nor_a_print_in_the_setup_is_taken_for_printing():
    code = BAG.format(body="self.check(); return 1")
    counts, _ = counted(code, "bag.count()", "bag = Bag(n); bag.add(1)", "n", prints_are_work=True)
    assert not counts.has_printed


def test_a_print_that_is_never_reached_is_not_taken_for_printing():
    code = BAG.format(
        body="size = len(self.items)\n        if not size: print(0)\n        return 1"
    )
    counts, _ = counted(code, "bag.count()", "bag = Bag(n)", "1", prints_are_work=True)
    assert not counts.has_printed


@pytest.mark.parametrize(
    "line",
    ["print(table)", "    print(table)", "    print(spare.pop(), table)"],
    ids=["for each row", "for each cell", "with real work"],
)
def test_a_large_table_is_not_written_out_again_and_again(line):
    code = f"""\
class Table(list):
    cells_written = 0
    def __repr__(self):
        Table.cells_written += len(self) ** 2
        return self.text
def paths(n):
    table, spare = Table([1] * n for _ in range(n)), [0] * n * n
    table.text = "1, " * n * n
    for row in range(1, n):
        for column in range(1, n):
            table[row][column] = (table[row - 1][column] + table[row][column - 1]) % 7
        {line}
    return table[-1][-1]
"""
    names, counts = as_cell(code), StepCounts()
    plan = GrowthPlan("", sizes_for("n**2"), "n**2")
    with Meter().attached() as meter:
        counts.measure("paths(n)", plan, names, meter)
    assert counts.is_within(plan)
    assert names["Table"].cells_written < 192**3  # as one print for each row would write


def test_debugging_does_not_use_up_the_steps_of_the_setup():
    counts, plan = counts_of(
        "return len(self.items)", "bag = Bag(0)\nfor i in range(n): bag.add(i)"
    )
    assert counts.is_within(plan) and counts.values == plan.sizes


def test_work_still_counts_after_debugging_that_raises():
    counts, plan = counts_of("try: print(self.fail())\nexcept KeyError: pass\nreturn self.slow()")
    assert not counts.is_within(plan)


@pytest.mark.parametrize(
    "body",
    [
        "print(total := self.items.count(-1))\nreturn total",
        "print(self.items.pop(0))",
        "found = []\nprint(self.fill(found, lambda item: item < 0))\nreturn len(found)",
        "print(self.recount())\nreturn self.total",
        "def scan():\n    nonlocal total\n    total = self.items.count(-1)\n"
        "total = 0\nassert not scan()\nreturn total",
        "total = 0\nfor item in self.items:\n    print(item)\n    total += 1\nreturn total",
        "for item in self.items: print(item)",
        "for item in self.items: print(item)\nreturn None",
        "for item in self.items: print(last := item)\nreturn last",
        "print(self.slow())",
        "self.show()",
        "at, found = 0, False\nwhile at < len(self.items):\n    print(at)\n"
        "    found, at = found or self.items[at] < 0, at + 1\nreturn found",
        "found = False\nfor item in self.items:\n    print(item)\n    if item < 0: found = True\n"
        "if not self.items: found = None\nreturn found",
        "for item in self.items:\n    if item < 0:\n        print(item)\n        return\nself.total = 1",
        "for item in self.items:\n    if item < 0 and self.put(item): print(item)\nreturn 1",
        "self.put_and_say(-1)\nreturn 1",
        "found = -1 in self.items\nprint(found)\nif found: return 0\nreturn 1",
        "found = -1 in self.items\nprint(found)\nif not self.items: found = 0\nreturn found and 1 or 0",
        "try:\n    at = self.items.index(self.items[-1])\n    print(at)\n"
        "except ValueError: return 0\nreturn 1",
        "bad = []\nfor item in self.items:\n    if item < 0: bad.append(item)\n"
        "print(bad)\nreturn not bad",
        "bad = []\nsame = bad\nfor item in self.items:\n    if item < 0: bad.append(item)\n"
        "print(bad)\nreturn not same",
        "for _ in range(2):\n    found = -1 in self.items\n    print(found)\n"
        "    if self.items: break\n    found = True\nreturn not found",
        "size = sum(self.items)\nprint(size)",
        "if -1 in self.items: print('odd')",
        "found = False\nfor _ in range(2):\n    if found: return 0\n"
        "    found = -1 in self.items\n    print(found)\nreturn 1",
        "found, turns = False, 2\nwhile turns and not found:\n    turns -= 1\n"
        "    found = -1 in self.items\n    print(found)\nreturn turns",
        "try:\n    for item in self.items[-2:]:\n        at = self.items.index(item)\n"
        "        print(at)\nexcept ValueError: return 0\nreturn 1",
        "try: self.locate(self.items[-1])\nexcept ValueError: return 0\nreturn 1",
        "try: self.verify()\nexcept AssertionError: return 0\nreturn 1",
        "items = self.items\nitems += [item for item in items if item < 0]\nprint(items)\nreturn 1",
        "items = []\nitems = self.items\nitems.sort()\nprint(items)\nreturn 1",
        "rows = [self.items]\nrows[0].sort()\nprint(rows)\nreturn 1",
        "found = []\nfor item in self.items:\n    print(item)\n"
        "    if item < 0: self.collect(0, found)\nreturn not found",
        "more = self.fill(self.items, lambda item: item < 0)\nprint(more)\nreturn 1",
        "more = self.fill(fits=lambda item: item < 0, found=self.items)\nprint(more)\nreturn 1",
        "if -1 in self.items:\n    print('odd')\n    return 0\nreturn 1",
        "if -1 in self.items:\n    print('odd')\n    raise KeyError\nreturn 1",
        "if -1 in self.items:\n    print('odd')\n    self.total = 1\nreturn 1",
        "found = 0\nif -1 in self.items:\n    print('odd')\n    found = 1\nreturn found",
        "for at in range(2):\n    if -1 in self.items:\n        print('odd')\n        continue\n"
        "    self.total += 1\nreturn 1",
        "try:\n    if self.items.index(self.items[-1]): print('late')\n"
        "except ValueError: return 0\nreturn 1",
        "print(len(self.items), f'{self.items.pop(0)} is taken')\nreturn 1",
        # These are told only by running the case both ways.
        "for item in self.items: print(item)\nreturn item",
        "return len([print(item) for item in self.items])",
        "assert self.take(self.items)\nreturn len(self.items)",
        "try: assert -1 not in self.items\nexcept AssertionError: return 0\nreturn 1",
        "try: self.check()\nexcept AssertionError: return 0\nreturn 1",
        "at = 0\nfor at in self.items:\n    print(at)\n    if at < 0: break\nreturn at < 0",
        "seen = []\nfor item in self.items: self.note(item, seen)\nreturn -1 in seen",
        "self.check()",
        "if len(self.items) > 20: assert self.take(self.items)\nreturn len(self.items)",
        "try: assert -1 in self.items\nexcept AssertionError: return 0\nreturn 1",
    ],
)
def test_work_that_is_hidden_in_a_print_or_assert_counts(body):
    counts, plan = counts_of(body)
    names = as_cell(BAG.format(body=body.replace("\n", "\n        ")))
    assert counts.values == [names["Bag"](n).count() for n in plan.sizes]
    assert not counts.is_within(plan)


@pytest.mark.parametrize(
    "body",
    [
        "other = [1, 2]\nprint(self)\nassert self.take(other)\nreturn other",
        "found = []\nfound.append(1)\nassert self.fill(found, lambda item: False)\nreturn found",
        "print(self.items.pop(), *self.items)\nreturn 1",
        "print(self.items.pop(), self.items[::-1], f'of {sum(self.items)}')\nreturn 1",
        "print(self.put(1), self, ', '.join(map(str, self.items)))\nreturn len(self.items)",
        "found = []\nfor at in range(2):\n    self.show(found)\n    found.append(at)\nreturn found",
        "print(f'took {self.items.pop()}, leaving {self.items}')\nreturn len(self.items)",
        "print('took ' + str(self.items.pop()) + ', leaving ' + str(self.items))\nreturn 1",
        "print('took {}, leaving {}'.format(self.items.pop(), self.items))\nreturn 1",
        "print('took %s' % self.items.pop(), 'leaving %s' % self.items)\nreturn 1",
    ],
)
def test_debugging_beside_real_work_stays_free(body):
    counts, plan = counts_of(body)
    assert counts.is_within(plan)


def test_an_assert_that_fails_is_still_an_error():
    with pytest.raises(AssertionError, match="0, 1, 2"):
        counts_of("assert not self.items, repr(self)")


def test_a_print_in_the_case_itself_hides_nothing():
    counts, plan = counts_of("return self.slow()", call="print(bag.count())")
    assert not counts.is_within(plan)


def test_debugging_runs_as_usual_when_steps_are_not_being_counted(capsys):
    names = as_cell("def f():\n    print('here')\n")
    with Meter().attached():
        names["f"]()
    assert capsys.readouterr().out == "here\n"

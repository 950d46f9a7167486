"""Rewritten code does what it did before, and each kind of work costs its steps."""

import importlib
import sys

import pytest

from m269_coach.complexity.meter import Meter, Spent
from tests.samples import as_cell

N = 1000
SETUP = f"""\
import bisect, copy, functools, heapq, itertools, json, math, operator, pickle, statistics
from collections import Counter, deque
from dataclasses import dataclass, field
@dataclass(order=True)
class Record:
    kept: object
    ignored: object = field(default=None, compare=False, repr=False)
class Box:
    def __iter__(self): return iter(self.row)
def inputs():
    box, items = Box(), list(range({N}))
    box.text, box.row, box.padded = 'a' * {N}, tuple(items), 'a' * {N - 1} + ' '
    box.twin, box.words = items[:], box.padded[:-1] + 'a'
    box.grid, box.twins = ([[0] * 100 for _ in range(100)] for _ in range(2))
    box.names = [f'student {{number}}' for number in items]
    box.mixed = [[0] * 100 if number == 999 else [number] for number in items]
    return items, box.text, set(items), deque(items), Counter(items), box
"""
SORT = 9967  # N log N
NOISE = 40  # the call itself, and the few lines of a library that the meter runs

COSTS = {
    "items[500]": 0,
    "items[200:]": 800,
    "queue[0], queue[-1]": 0,
    "queue[300]": 300,
    "queue[300] = 0": 300,
    "items[:100] = range(100)": 100,
    "items[100:101] = []": 900,
    "del items[100]": 900,
    "first, *rest = items": N,
    "[*items]": N,
    "{**counts}": N,
    "match items:\n        case [first, *rest]: pass": N,
    "for item in items: pass": N,
    "[item for item in items]": N,
    "items + items": 2 * N,
    "items * 2": 2 * N,
    "group & {1}": 0,
    "group - group": N,
    "group | group": 2 * N,
    "items += [1]": 0,
    "items += iter(range(100))": 100,
    "items *= 2": 2 * N,
    "group &= {1}": N,
    "small = {1}; small &= group; small -= group": 0,
    "counts.keys() & items": N,
    "text += 'b'": 0,
    "text = text + 'b'": 0,
    "items = items + [1]": N,
    "box.text += 'b'": N,
    "300 in items": 300,
    "-1 not in items": N,
    "300 in iter(items)": 300,
    "'b' in text": N,
    "300 in group": 0,
    "items == items": N,
    "items == [1, 2, 3, 4]": 0,
    "group == group": N,
    "items is items": 0,
    "[items] == [box.twin]": N,
    "[items] == [items], (1, items) == (2, box.twin), [items] == [[0]]": 0,
    "(1, [items]) <= (1, [box.twin])": N,
    "[items] < [box.grid[0] + items]": N + 100,
    "[items] < [items + [0]]": 2 * N,
    "{1: items} != {1: box.twin}": N,
    "{0: 0, 1: items} != {0: 1, 1: box.twin}": 0,
    "[text] == [box.words]": N,
    "box.grid == box.twins": 100 + 100 * 100,
    "Record(items) == Record(box.twin)": N,
    "Record(items) < Record(box.twin)": N,
    "Record(1, items) == Record(1, box.twin), str(Record(1, items))": 0,
    "str(Record(items))": N,
    "items in [box.twin]": N,
    "items in [[], box.twin][:]": N,
    "items in {1: box.twin}.values()": N,
    "'student 1000' in box.names": N,
    "box.grid.index(box.twins[0])": 100,
    "box.grid.count(box.twins[0])": 100 + 100 * 100,
    "box.mixed.count(box.grid[0])": N + 100,
    "operator.countOf([items], box.twin)": N,
    "[items].remove(box.twin)": N,
    "deque([items]).remove(box.twin)": N,
    "max(items, box.twin)": N,
    "min([items, box.twin, [-1]])": 0,
    "heapq.heapify([items, box.twin])": N,
    "max(items, box.twin, key=len)": 0,
    "sorted([items, box.twin])": N,
    "[items, box.twin].sort()": N,
    "heapq.heappush([items], box.twin)": N,
    "bisect.bisect([items], box.twin)": N,
    "bisect.insort([items], box.twin)": N,
    "items.pop()": 0,
    "items.pop(0)": N,
    "list.insert(items, 0, 1)": N,
    "items.index(700, 200)": 500,
    "text.find('b', 0, 400)": 400,
    "operator.contains(items, 300)": 300,
    "queue.rotate(900)": 100,
    "items.sort()": SORT,
    "sorted(iter(items))": SORT,
    "functools.partial(sorted, items)()": SORT,
    "counts.most_common()": SORT,
    "group.intersection({1})": 0,
    "max(items)": N,
    "max(items, items)": 0,
    "max([items], key=sum)": N,
    "any(items)": 0,
    "[*map(sum, [items])]": N,
    "sum([items, items], [])": 3 * N,
    "str(items)": N,
    "str(text)": 0,
    "bytes(500)": 500,
    "math.factorial(200)": 200,
    "heapq.heappush(items, 1)": 10,
    "bisect.insort(items, 100)": 900,
    "print(sorted(items), items[1:], sep='')": 0,
    "assert sorted(items), items[1:]": 0,
    "0 <= 300 in items": 300,
    "1 < 0 in items": 0,
    "[] < items[:500] == items[:500]": 1500,
    "text[:], box.row[:], text + '', tuple(box.row), copy.copy(text), text == text": 0,
    "items[:]": N,
    "del items[::-2]": N - 1,
    "items == box.row": 0,
    "box.row == box.row[:500]": N,
    "group <= {1, 2, 3, 4}, group < group": 0,
    "items.clear()": N,
    "queue.remove(0)": 0,
    "queue.remove(300)": 300,
    "group.isdisjoint([-1] * 500)": N,
    "group.isdisjoint(items)": 0,
    "group.isdisjoint({-1}), counts.keys().isdisjoint({-1})": 0,
    "{1}.intersection(items)": N,
    "{1}.issubset(items)": N,
    "{1}.difference(items)": N,
    "{1}.issubset(group), {1}.issuperset(group), {1}.difference(group)": 0,
    "text.rfind('b')": N,
    "text.rfind('a')": 0,
    "text.find(text)": N,
    "text.count('a', 900)": 100,
    "text.startswith(text)": N,
    "box.padded.strip()": N,
    "text.strip()": 0,
    "text.isalpha()": N,
    "text.isdigit(), text.isupper()": 0,
    "''.ljust(500)": 500,
    "f'{text}b'": N,
    "f'{items}'": N,
    "f'{text}', f'{len(items)} items, of which the first is {items[0]}'": 0,
    "'%s!' % text": N,
    "'{}!'.format(text)": N,
    "'{words}!'.format(words=text)": N,
    "'{0[0]}'.format(items)": 0,
    "str({'all': items})": N,
    "json.dumps(items)": N,
    "pickle.dumps(text)": N,
    "hash(box.row)": N,
    "hash(text)": 0,
    "sum(box)": N,
    "300 in box": 300,
    "operator.eq(items, items)": N,
    "operator.delitem(items, 0)": N,
    "items.__getitem__(slice(500))": 500,
    "[*itertools.starmap(max, [[items]])]": N,
    "counts.most_common(None)": SORT,
    "heapq.nlargest(1000, items)": N + SORT,
    "bisect.insort(items, 100, key=lambda x: x)": 900 + 20,
}
UNCHANGED = {
    "order of evaluation": "log = []\n    say = lambda x: log.append(x) or x\n"
    "    say([1])[say(0)] += say(2) + say(3)\n    return log",
    "a chain of comparisons": "return 1 < len(items) < 5000 > 2",
    "each link of a chain": "log = []\n    say = lambda x: log.append(x) or x\n"
    "    return say(1) < say(2) in say(items) is not say(None), say(2) < say(1) < say(0), log",
    "a chain within a chain": "return 0 < len(items) > (1 < len(text) < 5) + 7 > 6",
    "a function as an item": "items.insert(0, sum)\n    return items[0] is sum",
    "f-strings": "return f'{text[:2]!r:>{len(items) // 100}} {len(items)=}'",
    "closures and generators": "return [*(lambda k: (x * k for x in items[:3]))(2)]",
    "super": "class C(list):\n        def pop(self): return super().pop(1)\n    return C(items).pop()",
    "patterns": "match items[:2]:\n        case [0, b] if b > 0: return b",
    "a method named like a list's": "box.index = lambda x: -x\n    return box.index(1)",
    "an error": "try: items.index(-1)\n    except ValueError as error: return str(error)",
    "an item that can't be compared": "class Odd:\n        def __eq__(self, other): raise KeyError\n"
    "    odd = Odd()\n    return [odd] * 30 == [odd] * 30",
    "containers that hold themselves": "a, b = {0: 0, 1: items}, {0: 1, 1: items}\n"
    "    a[2], b[2] = a, b\n    return a != b",
    "a wrong call": "try: bisect.insort()\n    except TypeError as error: return str(error)",
}


def function_with(body):
    return as_cell(f"{SETUP}def f(items, text, group, queue, counts, box):\n    {body}\n")


def result_and_steps(names, *, most=10**6, fully=True):
    inputs = names["inputs"]()
    with Meter().attached() as meter, meter.counting(most, fully=fully) as steps:
        return names["f"](*inputs), steps.total()


@pytest.mark.parametrize(("body", "cost"), COSTS.items(), ids=COSTS)
def test_an_operation_costs_the_items_that_it_goes_through(body, cost):
    _, steps = result_and_steps(function_with(body))
    assert cost <= steps <= cost + NOISE


@pytest.mark.parametrize("body", UNCHANGED.values(), ids=UNCHANGED)
def test_rewritten_code_gives_what_it_gave_before(body):
    names = function_with(body)
    result, steps = result_and_steps(names)
    assert steps and result and result == names["f"](*names["inputs"]())


def test_a_students_own_comparison_is_counted_once():
    names = as_cell(
        "class Tree:\n"
        "    def __init__(self, height): self.parts = [Tree(height - 1) for _ in range(4 * (height > 0))]\n"
        "    def __eq__(self, other): return self.parts == other.parts\n"
        "def inputs(): return Tree(3), Tree(3)\n"
        "def f(first, second): return first == second\n"
    )
    calls, items = 1 + 4 + 16 + 64, 4 + 16 + 64
    assert calls + items <= result_and_steps(names)[1] <= calls + items + NOISE


def test_the_lines_of_a_library_written_in_python_are_steps():
    assert result_and_steps(function_with("copy.deepcopy(items)"))[1] > N


def test_only_calls_and_turns_of_loops_count_unless_it_counts_fully():
    names = function_with("for item in sorted(items)[:5]: first, *rest = items")
    assert result_and_steps(names, fully=False)[1] == 1 + 5


@pytest.mark.parametrize("body", ["while True: pass", "items * 100"])
def test_code_is_stopped_once_its_steps_are_spent(body):
    with pytest.raises(Spent):
        result_and_steps(function_with(body), most=100)


def test_counting_ends_at_once_even_if_the_error_that_stopped_it_is_kept():
    names = function_with("while True: pass")
    inputs = names["inputs"]()
    with Meter().attached() as meter:
        with pytest.raises(Spent) as kept, meter.counting(100, fully=True):
            names["f"](*inputs)
        assert kept.value and not meter.is_pricing


def test_a_meter_counts_as_much_when_it_is_attached_again():
    names, meter = function_with("items[1:]"), Meter()
    for _ in range(2):
        inputs = names["inputs"]()
        with meter.attached(), meter.counting(10**6, fully=True) as steps:
            names["f"](*inputs)
        assert steps.total() >= N


def test_functions_and_the_tracer_are_put_back_afterwards():
    names = function_with("pass")
    code, tracer = names["f"].__code__, sys.gettrace()
    result_and_steps(names)
    assert names["f"].__code__ is code and sys.gettrace() is tracer


def test_a_module_beside_the_notebook_is_watched_too(tmp_path, monkeypatch):
    (tmp_path / "beside.py").write_text("def rest(items):\n    return items[1:]\n")
    monkeypatch.syspath_prepend(tmp_path)
    names = function_with("beside.rest(items)")
    names["beside"] = importlib.import_module("beside")
    del sys.modules["beside"]
    assert result_and_steps(names)[1] >= N - 1

"""A call of unknown cost is reported only if it could change the verdict."""

import importlib
import sys

import pytest

from m269_coach.complexity.growth import GrowthPlan, StepCounts, sizes_for
from tests.samples import counted

CELL = """\
import datetime, functools, hashlib, heapq, io, math, operator, queue, random, re, sqlite3
from collections import Counter, OrderedDict, UserList, defaultdict, deque, namedtuple
from dataclasses import dataclass
Pair = namedtuple("Pair", "first second")
@dataclass
class Box:
    items: list
@functools.cache
def same(value):
    return value
def database(n):
    made = sqlite3.connect(":memory:")
    made.execute("create table t (x)")
    made.executemany("insert into t values (?)", zip(range(n)))
    return made
def f(text, items, table, other):
    {body}
"""
SETUP = "text, items, table = 'a' * n, list(range(n)), dict.fromkeys(range(n))"


def counts_of(body, other="None", at_most="1", call="f(text, items, table, other)"):
    return counted(CELL.format(body=body), call, f"{SETUP}; other = {other}", at_most)


@pytest.mark.parametrize(
    ("operation", "other"),
    [
        ("re.findall('b', text)", "None"),
        ("other.search(text)", "re.compile('b')"),
        ("hashlib.md5(other)", "bytes(n)"),
        ("other.getvalue()", "io.StringIO(text)"),
        ("other.execute('select count(*) from t where x < 0')", "database(n)"),
        ("other.execute('select max(x) from t')", "database(n).cursor()"),
    ],
)
def test_unknown_work_on_something_that_grows_is_named(operation, other):
    counts, plan = counts_of(f"re.match('a', 'abc'); {operation}; re.search('c', text)", other)
    assert counts.is_within(plan) and counts.unseen == operation


@pytest.mark.parametrize(
    ("body", "at_most", "is_within"),
    [
        ("re.findall('b', text)", "n", True),
        ("re.findall('b', text[:30]), re.match('1', str(len(text)))", "1", True),
        ("print(re.findall('b', text)); return 1", "1", True),
        ("re.findall('b', text), sum(items)", "1", False),
    ],
)
def test_unknown_work_that_cannot_change_the_verdict_is_not_named(body, at_most, is_within):
    counts, plan = counts_of(body, at_most=at_most)
    assert counts.is_within(plan) == is_within and not counts.unseen


def test_unknown_work_in_a_loop_adds_up():
    counts, _ = counts_of("for _ in items: other.match(text)", "re.compile('b')", at_most="n")
    assert counts.unseen == "other.match(text)"


def test_unknown_work_in_the_case_itself_is_not_the_students():
    assert not counts_of("return text", call="re.findall('b', f(text, 0, 0, 0))")[0].unseen


@pytest.mark.parametrize(
    ("body", "other"),
    [
        ("len(items), isinstance(items, list), iter(items), reversed(items), range(len(text))", 0),
        ("table.get(1), table.keys(), table.items(), table.setdefault(1), table.popitem()", 0),
        (
            "items.append(items), items.pop(), random.choice(items), operator.itemgetter(0)(items)",
            0,
        ),
        ("Box(items), Pair(items, text)._replace(first=table), same(text), id(items)", 0),
        ("other.add(1), other.discard(2), other.pop()", "set(items)"),
        ("other.appendleft(1), other.popleft()", "deque(items)"),
        ("other.update([1]), other[-1], other.elements()", "Counter(items)"),
        ("other.move_to_end(1), other.popitem(last=False)", "OrderedDict(table)"),
        ("other.put(items), other.get()", "queue.Queue()"),
        ("other.write('a'), datetime.date.today(), math.sqrt(len(items))", "io.StringIO(text)"),
        ("heapq.heappush(items, 1), heapq.heappop(items)", 0),
    ],
)
def test_ordinary_code_has_no_unknown_work(body, other):
    counts, plan = counts_of(body, other, at_most="log n")
    assert counts.is_within(plan) and not counts.unseen


LIBRARY = """\
class Queue:
    def __init__(self, n):
        self._items = list(range(n))
    def __contains__(self, item):
        return item in self._items
    def front(self):
        assert sorted(self._items)
        return self._items[0]
    def dequeue(self):
        return self._take(0)
    def _take(self, place):
        return self._items.pop(place)
"""


@pytest.mark.parametrize(
    ("use", "is_within"),
    [("q.front()", True), ("q.dequeue()", False), ("q._take(abs(0))", False), ("-1 in q", False)],
)
def test_the_built_ins_that_an_installed_library_calls_are_unknown_work(
    use, is_within, tmp_path_factory, monkeypatch
):
    folder = tmp_path_factory.mktemp("installed")
    (folder / "queues.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(folder)
    queues = importlib.import_module("queues")
    own_code = queues.Queue._take.__code__
    code = f"from queues import Queue\ndef f(q):\n    abs(1)\n    return {use}\n"
    counts, plan = counted(code, "f(q)", "q = Queue(n)", "1")
    del sys.modules["queues"]
    assert counts.is_within(plan) and counts.unseen == ("" if is_within else use)
    assert queues.Queue._take.__code__ is own_code


@pytest.mark.parametrize(
    ("body", "is_within"),
    [
        ("other.pop(0)", False),
        ("-1 in other", False),
        ("other.pop(), other.append(1), Counter('ab').most_common()", True),
        ("random.choices(items, weights=items)", False),
        ("random.choices(items, cum_weights=items)", True),
    ],
)
def test_so_are_those_that_the_standard_library_calls(body, is_within):
    counts, plan = counts_of(body, "UserList(items)", at_most="log n")
    assert counts.is_within(plan) and counts.unseen == ("" if is_within else body)


def test_a_search_of_dataclasses_is_named_as_the_busiest_part():
    counts, plan = counts_of("box = Box(-1)\n    return box in other", "[Box(i) for i in items]")
    assert "The busiest part is `box in other`" in counts.describe(plan)


@pytest.mark.parametrize(("claimed", "kept"), [("re" * 500, "re" * 40), (None, ""), ([1], "")])
def test_a_claim_of_unknown_work_is_kept_only_as_a_short_text(claimed, kept):
    claim = {"steps": [1], "values": [0], "unseen": claimed}
    counts = StepCounts.from_claim(claim, GrowthPlan("", sizes_for("1"), "1"))
    assert counts.steps == [1] and counts.unseen == kept

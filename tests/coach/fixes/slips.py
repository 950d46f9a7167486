"""Wrong code and its fix in one text, such as `return a «<→<=» b`, and ways to try it."""

import ast
import re
from contextlib import contextmanager
from textwrap import dedent

from m269_coach.fixes.bench import PASSED, Bench, Snippet, Start
from m269_coach.fixes.task import Task
from m269_util import Caller, value_of
from tests.coach.cases import raises, returns

CHANGE = re.compile(r"«(.*?)→(.*?)»", re.DOTALL)
MOST_STEPS = 5000


def wrong_and_right(slip):
    text = dedent(slip).strip("\n").rstrip(" \n")
    return CHANGE.sub(r"\1", text), CHANGE.sub(r"\2", text)


def start_of(cell, name=None):
    """Return a cell as the search takes it, to edit the named definition or else the last."""
    lines, nodes = cell.split("\n"), ast.parse(cell).body
    texts = ["\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in nodes]
    at = [getattr(node, "name", "") for node in nodes].index(name) if name else len(nodes) - 1
    return Start(tuple(map(Snippet, texts)), at, texts[at])


def name_of(start):
    return ast.parse(start.typed).body[0].name


def task_for(cell, cases, *, answer=None, **options):
    """Return the task of fixing a cell's last definition."""
    start = start_of(cell)
    model = answer and start_of(answer, name_of(start))
    return Task(name_of(start), "", [cases], [start], model, **options)


def cases_from(cell, calls):
    """Return a case for each call, which expects whatever the code in this cell does."""
    cases = []
    for call in calls:
        exec(cell, names := {"__name__": "__main__"})
        try:
            cases.append(returns(call, value_of(call, names)))
        except (LookupError, ValueError) as error:
            cases.append(raises(call, type(error).__name__))
    return cases


@contextmanager
def bench_for(start):
    caller = Caller({})
    with caller.limited(lambda: False, scripted=True):
        yield Bench(caller, name_of(start), "", start.snippets)


def passes(cell, cases, name=None, *, steps=MOST_STEPS):
    start = start_of(cell, name)
    with bench_for(start) as bench:
        assert bench.load(start.at, start.typed)
        return all(bench.run(case, steps).closeness == PASSED for case in cases)


def observed(cell, *calls):
    """Return a cell's last definition, with what was seen while it ran these calls."""
    start = start_of(cell)
    with bench_for(start) as bench:
        cases = [(returns(call, None), MOST_STEPS) for call in calls]
        return bench.inspect(start.at, start.typed, cases)


def tier_of_fix(make_edits, slip, *calls):
    """Return the likeliest tier at which a slip's exact fix is proposed, or None if it isn't.

    The calls must show the slip, so that no test rests on an edit that fixes nothing.
    """
    wrong, right = wrong_and_right(slip)
    cases = cases_from(right, calls)
    assert passes(right, cases) and not passes(wrong, cases)
    fixed, edits = start_of(right).typed, make_edits(observed(wrong, *calls))
    return min((edit.tier for edit in edits if edit.text == fixed), default=None)

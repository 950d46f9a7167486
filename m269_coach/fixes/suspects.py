"""Which methods of a long class to edit first, since there isn't the work to edit them all."""

import ast
from collections import Counter
from functools import partial
from math import sqrt
from types import FrameType

from m269_coach.fixes.edits.definition import Definition
from m269_coach.fixes.size import Hunk, with_hunks
from m269_coach.fixes.trying import FAILING, SIZED, Screener, Version

AS_SUSPECT = 0.85  # of the most suspect method's score


def by_what_runs(screener: Screener, version: Version) -> dict[str, float]:
    """Score the methods that run mostly in the cases that a version fails, and seldom else."""
    bench, failing = screener.load(version), {*version.failing}
    assert bench
    tally = {True: Counter[str](), False: Counter[str]()}
    for number in [*version.results][:SIZED]:
        ran = set[str]()
        bench.run(screener.cases[number], screener.limits[number], partial(_note_function, ran))
        tally[number in failing].update(ran)
    return {name: n / sqrt(n + tally[False][name]) for name, n in tally[True].items()}


def by_grafting(
    screener: Screener, version: Version, model: Definition, names: list[str]
) -> dict[str, float]:
    """Score each method by the failing cases that pass with the model answer's in its place.

    None will if the two classes keep their data in different ways.
    """
    failing, code, scores = version.failing[: 2 * FAILING], Definition(version.text), {}
    for name in names:
        graft = Version(version.start, [grafted(code, model, name)])
        if screener.load(graft):
            screener.failures(graft, failing, most=len(failing))
            scores[name] = float(len(graft.results) - len(graft.failing))
    return scores


def likeliest(scores: dict[str, float]) -> set[str]:
    """Return the methods with about the best score, unless that is 0."""
    return {name for name, x in scores.items() if x and x >= AS_SUSPECT * max(scores.values())}


def without_callers(names: set[str], code: Definition) -> set[str]:
    """Return those of some methods that call no other. A right caller may only avoid the fault."""
    callers = {
        part.name
        for part in code.parts()
        for node in part.nodes
        if isinstance(node, ast.Attribute) and node.attr in names - {part.name}
    }
    return names - callers or names


def with_helpers(names: set[str], methods: list[Definition], twins: list[str]) -> set[str]:
    r"""Return some methods, and the student's own helpers below them, which a graft goes round.

    >>> code = Definition("class A:\n  def f(s): s.g(), s.h()\n  def g(s): 1\n  def h(s): 2")
    >>> sorted(with_helpers({"f"}, code.parts(), twins=["f", "h"]))
    ['f', 'g']
    """
    own = {each.name for each in methods}.difference(twins)
    nodes = [node for each in methods if each.name in names for node in each.nodes]
    called = own.intersection(node.attr for node in nodes if isinstance(node, ast.Attribute))
    return names if called <= names else with_helpers(names | called, methods, twins)


def grafted(code: Definition, model: Definition, name: str) -> str:
    r"""Return a class with the model answer's method of that name, and any that it lacks.

    >>> own, model = (Definition(f"class A:\n  def f(self): return {n}") for n in (1, 2))
    >>> grafted(own, model, "f")
    'class A:\n  def f(self):\n      return 2'
    """
    own = {part.name: part.tree for part in code.parts()}
    wanted = [part.tree for part in model.parts() if part.name == name or part.name not in own]
    old = own[name]
    start, indent = min(x.lineno for x in [old, *old.decorator_list]) - 1, code.indent(old)
    new = [indent + line for method in wanted for line in ast.unparse(method).split("\n")]
    return with_hunks(code.text, [Hunk(start, old.end_lineno or 0, new)])


def _note_function(names: set[str], frame: FrameType, _event: str) -> None:
    """Add the name of the function that is running to some others."""
    names.add(frame.f_code.co_name)

"""The search for a fix: a small change after which a function passes every case.

It tries every single edit, likeliest first. It then edits again the versions that came closest.

A *version* is a definition after some edits. Edits come in *tiers*, from likely to unlikely. The
*screen* is a few cases that every version meets first, so that most are dropped cheaply.
"""

import ast
import heapq
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest
from math import inf
from time import monotonic, process_time
from typing import NamedTuple

from m269_coach.cases import errors_wanted
from m269_coach.fixes.bench import OVERRUN, PASSED, Bench, Result, Snippet
from m269_coach.fixes.edits import borrowing, expressions, members, raising, statements
from m269_coach.fixes.edits.definition import LIKELY, UNLIKELY, Definition, Edit
from m269_coach.fixes.edits.smells import smells
from m269_coach.fixes.size import hunks, measure, tokens
from m269_util import Caller, Case, Names

WORK = 10_000_000  # steps, in all
MOST_EDITS = 3
MOST_FIXES = 3
FAILING, PASSING = 5, 6  # how many cases of each kind a version is first tried on
FEWEST_STEPS, MOST_STEPS = 400, 600_000  # for one case
SIZED, LIGHT = 40, 1500  # so many cases are put in order of their steps, up to so many
STUCK_SECONDS = 2  # for a loop in C, or a wait, which take no steps


class Start(NamedTuple):
    """A starting point for the search for a fix: the code that a function needs to run.

    `at` is the index of the snippet to edit.
    """

    snippets: Sequence[Snippet]
    at: int
    typed: str  # that definition before any syntax was repaired


class Task(NamedTuple):
    r"""What to fix, and within what limits.

    >>> from m269_util import Equals
    >>> code = "def next_number(n):\n    return n - 1"
    >>> cases = [Case(f"next_number({n})", Equals(n + 1)) for n in range(3)]
    >>> [fix] = search(Task("next_number", "", [cases], [Start([Snippet(code)], 0, code)]))
    >>> print(fix.texts[-1])
    def next_number(n):
        return n + 1
    """

    function: str
    setup: str  # Python that defines the other names in the cases
    cases: Sequence[Sequence[Case]]  # in groups that test different things, smallest first
    starts: Sequence[Start]
    answer: Start | None = None  # a right one, to borrow pieces from
    most_edits: int = MOST_EDITS
    work: int = WORK
    seconds: float = inf  # by the clock, where the result needn't be the same each time
    fill: Callable[[Names], None] | None = None  # gives the statements other names
    uses: Sequence[str] = ()  # the other definitions that the cases name
    forbid: Sequence[str] = ()  # the names that no edit may bring in


class Found(NamedTuple):
    """A fix for a student's code: which of the task's `starts` was edited, and each edit's text.

    The last of the `texts` is the whole definition that passes. There are none if it passed as it
    was.
    """

    start: int
    texts: list[str]


@dataclass
class Version:
    """A definition after some edits, and how it did on the cases that it was tried on."""

    start: int
    texts: list[str]  # as it started, then after each edit
    cost: int = 0  # how unlikely the edits were
    smells: int = 0
    results: dict[int, Result] = field(default_factory=dict)
    edits: list[list[str]] | None = None  # by tier, once they are known

    @property
    def failing(self) -> list[int]:
        """The numbers of the cases that it fails."""
        return [number for number, each in self.results.items() if each.closeness < PASSED]


def search(task: Task, beat: Callable[[], object] = lambda: None) -> list[Found]:
    """Return the smallest fixes that were found, each at other lines. `beat` is a sign of life."""
    caller = Caller({}, is_watching=bool(task.fill))  # only in a notebook can a person interrupt
    searcher, progress, since = Search(task, caller), 0, (process_time(), monotonic())

    def is_stuck() -> bool:
        """Tell whether one case has gone on for long without taking any counted step."""
        nonlocal progress, since
        if progress != searcher.work:
            progress, since = searcher.work, (process_time(), monotonic())
        beat()
        computed, passed = process_time() - since[0], monotonic() - since[1]
        is_waiting = computed < passed / 50  # for something that may never come
        return (passed if is_waiting else computed) > STUCK_SECONDS

    with warnings.catch_warnings(), caller.limited(is_stuck, scripted=True):
        warnings.simplefilter("ignore")
        sys.settrace(None)  # in a browser, `limited` traces every line; counted steps will do
        return searcher.fixes()


class Search:
    """One search for a small edit of a student's code after which it passes every case."""

    def __init__(self, task: Task, caller: Caller) -> None:
        """Get ready to look for a fix: order the cases, and give each a limit of steps.

        The cases take turns among the requirements, with long ones last, so that a wrong edit fails
        early and cheaply. A longer case, or one with more to type, may take more steps.
        """
        self.task, self.caller, self.deadline = task, caller, monotonic() + task.seconds
        mixed = [case for row in zip_longest(*task.cases) for case in row if case]
        self.cases = sorted(mixed, key=lambda case: len(case.code) + 8 * len(case.keys) > 250)
        self.limits = [FEWEST_STEPS + 4 * len(c.code) + 40 * len(c.keys) for c in self.cases]
        self.screen: list[int] = []  # the cases that every version meets first
        self.benches: dict[Sequence[Snippet], Bench] = {}
        self.tried: set[tuple[int, str]] = set()
        self.behaviours: dict[object, int] = {}
        self.queue: list[tuple[float, int, int, Version]] = []
        self.order = count()
        self.spent = Counter[str]()  # on each first edit

    @property
    def work(self) -> int:
        """How much of the search's budget of steps is used up.

        Past the deadline it claims to be over the budget, so that no more edits are tried. A moment
        later it claims double, which also ends the checking of those already found.
        """
        if (late := monotonic() - self.deadline) > 0:
            return self.task.work + 1 if late < 0.2 else 2 * self.task.work
        return sum(each.work for each in self.benches.values())

    def bench(self, start: Start) -> Bench:
        """Return the place where edits of this code are run. It is set up once, and then kept."""
        if (key := tuple(start.snippets)) not in self.benches:
            task = self.task
            self.benches[key] = Bench(
                self.caller, task.function, task.setup, key, task.fill, task.uses
            )
        return self.benches[key]

    def fixes(self) -> list[Found]:
        """Search until there is a fix, or the work is used up."""
        self._put_heavy_cases_last()
        starts = enumerate(self.task.starts)
        roots = [Version(number, [each.snippets[each.at].text]) for number, each in starts]
        for root in roots:
            if self._passes_all(root, more=FAILING):
                return [Found(root.start, [])]
            root.smells = self._smells(root)
            self._push(root, LIKELY)
        while self.queue and self.work < self.task.work:
            rank, _, tier, version = heapq.heappop(self.queue)
            if self._rank(version, tier) > rank:
                self._push(version, tier)
                continue
            self.spent.update(version.texts[1:2])
            if found := self._smallest([*self._promising(version, tier)]):
                return found
            if tier < UNLIKELY:
                self._push(version, tier + 1)
        return []

    def _put_heavy_cases_last(self) -> None:
        """Order the cases by the model answer's steps, and allow each enough for right code.

        Most edits of the student's code are wrong, and cheap cases rule them out sooner.
        """
        if not (answer := self.task.answer):
            return
        bench = self.bench(answer)
        bench.load(answer.at, answer.snippets[answer.at].text)
        steps = [bench.run(case, LIGHT).steps for case in self.cases[:SIZED]]
        steps += [LIGHT] * (len(self.cases) - len(steps))
        order = sorted(range(len(steps)), key=lambda n: (steps[n] > LIGHT, steps[n] > LIGHT // 5))
        self.cases = [self.cases[n] for n in order]
        self.limits = [max(self.limits[n], 3 * steps[n] * (n < SIZED)) for n in order]

    def _rank(self, version: Version, tier: int) -> float:
        """Return when to try a `tier` of edits on a version of the student's code, lowest first.

        The code as it was comes early. Versions that are already edited go by how near they are to
        passing, and by how likely their edits are.
        """
        if len(version.texts) == 1 and version.start < 2:
            return tier - 10 if tier < UNLIKELY or self.task.work >= WORK else -0.4
        results = [self._result(version, number) for number in self.screen]
        closeness = sum(each.closeness for each in results) / len(results)
        spent = self.spent[version.texts[1]] if version.texts[1:] else 0  # or one would take it all
        return 0.12 * tier + 0.04 * (version.cost + spent) + 0.15 * version.smells - closeness

    def _push(self, version: Version, tier: int) -> None:
        """Queue a version, to have that tier of its edits tried."""
        heapq.heappush(self.queue, (self._rank(version, tier), next(self.order), tier, version))

    def _smells(self, version: Version) -> int:
        """Count the signs of a slip in a version's text, such as a variable that is never used."""
        bench = self.bench(self.task.starts[version.start])
        bench.work += len(version.texts[-1])
        return smells(version.texts[-1], bench.names)

    def _load(self, version: Version) -> Bench | None:
        """Get an edited version of the student's code ready to run, and return where to run it.

        Return None if it doesn't compile.
        """
        start = self.task.starts[version.start]
        bench = self.bench(start)
        return bench if bench.load(start.at, version.texts[-1]) else None

    def _result(self, version: Version, number: int) -> Result:
        """Return how a version does on the case with that number, running it if need be."""
        if number not in version.results and (bench := self._load(version)):
            self._run(bench, version, number)
        return version.results[number]

    def _run(self, bench: Bench, version: Version, number: int, limit: int = 0) -> Result:
        """Run the loaded version on one case, and raise that case's limit if it needs more."""
        result = bench.run(self.cases[number], max(limit, self.limits[number]))
        if result.closeness == PASSED or (limit and result.summary != OVERRUN):
            self.limits[number] = max(self.limits[number], min(4 * result.steps, MOST_STEPS))
        version.results[number] = result
        return result

    def _passes_all(self, version: Version, more: int = 1) -> bool:
        """Tell whether a version of the student's code passes every case, and so is a fix.

        Up to `more` cases that it fails join the screen: the few that each later edit meets first.
        """
        bench, failed, passed = self._load(version), list[int](), list[int]()
        assert bench
        stop, overruns = bench.work + 2 * MOST_STEPS, 0
        for number in range(len(self.cases)):
            limit = MOST_STEPS if passed and not overruns else 20_000
            result = self._run(bench, version, number, limit)
            overruns += result.summary == OVERRUN
            (passed if result.closeness == PASSED else failed).append(number)
            if bench.work > stop or (len(failed) >= more and (more == 1 or number >= 30)):
                break
        self._extend_screen(version, failed, passed, more)
        version.results = {n: result for n, result in version.results.items() if n in self.screen}
        return not failed

    def _extend_screen(
        self, version: Version, failed: list[int], passed: list[int], more: int
    ) -> None:
        """Add to the screen, the few cases on which each edit is tried first to drop bad ones fast.

        It gets cases that this version fails in different ways, and at first some that it passes.
        """
        if len(self.screen) >= 2 * (FAILING + PASSING):  # it is full, so replace its last
            self.screen[-1:] = failed[:1] or self.screen[-1:]
        else:
            by_way = {version.results[n].summary.partition(":")[0][:12]: n for n in failed[::-1]}
            varied = [*dict.fromkeys([*failed[:2], *sorted(by_way.values()), *failed])][:more]
            spread = passed[:30][:: len(passed[:30]) // PASSING + 1]
            self.screen += varied if self.screen else varied + spread
        self.screen = [*dict.fromkeys(self.screen)]

    def _promising(self, parent: Version, tier: int) -> Iterator[Version]:
        """Try the edits of one likelihood (`tier`) on the student's code, and yield possible fixes.

        Those are small, and pass the screen: a few cases that are tried before all the rest. An
        edit that only comes closer is queued, to be edited again.
        """
        for number in self.screen:
            self._result(parent, number)
        failing = [number for number in self.screen if number in parent.failing]
        passing = [number for number in self.screen if number not in failing]
        for text in self._edits(parent, failing)[tier]:
            if self.work > self.task.work:
                return
            if (parent.start, text) in self.tried:
                continue
            self.tried.add((parent.start, text))
            child = Version(parent.start, [*parent.texts, text], parent.cost + tier + 1)
            if not (bench := self._load(child)):
                continue
            is_better = self._does_better(bench, child, parent, failing, passing)
            if not (is_better or (tier == LIKELY and self._is_cleaner(child, parent))):
                continue
            if not measure(self.task.starts[child.start].typed, text).is_small:
                continue
            if child.failing or not is_better:
                self._keep(child)
            else:
                yield child

    def _keep(self, version: Version) -> None:
        """Queue a version of the student's code that isn't yet a fix, to be edited further.

        It is dropped if it has had all its edits, or if three others have behaved just like it.
        """
        version.smells = self._smells(version)
        results = [self._result(version, number) for number in self.screen]
        behaviour = version.smells, *((result.summary, result.steps) for result in results)
        self.behaviours[behaviour] = alike = self.behaviours.get(behaviour, 0) + 1
        if len(version.texts) <= self.task.most_edits and alike <= 3:
            version.cost += 2 * (alike - 1)
            self._push(version, LIKELY)

    def _is_cleaner(self, child: Version, parent: Version) -> bool:
        """Tell whether an edit removed a sign of a slip, so that it is worth editing further.

        Such a sign, or smell, is an unused variable, say. Code with two slips may do no better on
        the cases until both are fixed.
        """
        is_shorter = child.texts[-1].count("\n") < parent.texts[-1].count("\n")
        can_go_on = len(child.texts) <= self.task.most_edits and not is_shorter
        return bool(parent.smells and can_go_on and self._smells(child) < parent.smells)

    def _does_better(
        self, bench: Bench, child: Version, parent: Version, failing: list[int], passing: list[int]
    ) -> bool:
        """Tell whether an edit (`child`) brings the student's code (`parent`) closer to passing.

        It is run on a few cases that the parent is `failing` and `passing`, and given up as soon as
        it breaks too much.
        """
        is_last_edit = len(child.texts) > self.task.most_edits
        gains = losses = passes_in_a_row = 0
        for number in [*failing, *passing]:
            has_only_lost = not gains and (losses > 1 or number in passing)
            if has_only_lost or losses > 2 + gains:
                return False
            # A version that keeps passing has earned more steps.
            limit = FEWEST_STEPS * 4 ** min(passes_in_a_row, 4) if passes_in_a_row else 0
            now, before = self._run(bench, child, number, limit), parent.results[number]
            if now.closeness < PASSED and is_last_edit:
                return False
            passes_in_a_row = passes_in_a_row + 1 if now.closeness == PASSED else 0
            has_changed, has_overrun = now.summary != before.summary, now.summary == OVERRUN
            got_further = not before.closeness and has_changed and now.steps > before.steps
            has_new_error = not now.closeness and has_changed and not got_further
            gains += now.closeness > before.closeness or (got_further and not has_overrun)
            losses += now.closeness < before.closeness or has_new_error or has_overrun
        return bool(gains)

    def _edits(self, version: Version, failing: list[int]) -> list[list[str]]:
        """Return the texts that are one edit from a version, by tier. They are made only once."""
        if version.edits is not None:
            return version.edits
        start = self.task.starts[version.start]
        cases = [(self.cases[number], self.limits[number]) for number in failing[:FAILING]]
        code = self.bench(start).inspect(start.at, version.texts[-1], cases)
        sources = [code]
        if answer := self.task.answer:
            generous = [(case, MOST_STEPS // 20) for case, _ in cases]
            text = answer.snippets[answer.at].text
            sources.append(self.bench(answer).inspect(answer.at, text, generous))
        barred = {name.rpartition(".")[2] for name in self.task.forbid} - {*tokens(code.text)}
        version.edits = [[] for _ in range(UNLIKELY + 1)]
        for tier, text in self._every_edit(sources, [case for case, _ in cases]):
            if not (barred and barred.intersection(tokens(text))):
                version.edits[tier].append(text)
        self.bench(start).work += 30 * sum(map(len, version.edits))
        return version.edits

    def _every_edit(self, sources: list[Definition], failing: list[Case]) -> Iterator[Edit]:
        """Yield every small edit that might fix the student's definition, which is `sources[0]`.

        Any second source is the model answer, to borrow pieces from. The `failing` cases suggest
        values to return and errors to raise.
        """
        whole, constants = sources[0], _constants(sources)
        values = [repr(c.expected.value) for c in failing if not (c.keys or errors_wanted(c))]
        results = [*dict.fromkeys(text for text in values if len(text) <= 6)]
        errors = [*dict.fromkeys(name for case in failing for name in errors_wanted(case)[:1])]
        answers = [part for each in sources[1:] if each.name == whole.name for part in each.parts()]
        if isinstance(whole.tree, ast.ClassDef):
            called = {name for case in self.cases for name in re.findall(r"\.(\w+)", case.code)}
            yield from members.edits(whole, called)
        for code in whole.parts():
            if code is whole or any(map(code.has_run, code.statements)):
                yield from expressions.edits(code, constants)
                yield from statements.edits(code, results)
                yield from raising.edits(code, errors)
                for answer in (each for each in answers if each.name == code.name):
                    yield from borrowing.edits(code, answer)

    def _oddness(self, version: Version) -> tuple[int, int]:
        """Return a sort key that puts the most natural of several equally small fixes first.

        It counts the signs of a slip that are left, such as unused variables, then the new tokens.
        """
        typed = self.task.starts[version.start].typed
        return self._smells(version), measure(typed, version.texts[-1]).added

    def _smallest(self, versions: list[Version]) -> list[Found]:
        """Return the fixes among these edited versions: the smallest that pass every case.

        Each changes different lines. A version that turns out to fail may be edited further.
        """

        def size(version: Version) -> tuple[int, int]:
            """Return how many lines, and then words, differ from what the student typed."""
            change = measure(self.task.starts[version.start].typed, version.texts[-1])
            return max(change.new_lines, change.old_lines), max(change.words, 1)

        by_place: dict[tuple[int, ...], Version] = {}
        for version in sorted(versions, key=lambda each: (size(each), self._oddness(each))):
            place = tuple(each.start for each in hunks(version.texts[0], version.texts[-1]))
            is_larger = by_place and size(version) > size(next(iter(by_place.values())))
            if is_larger or len(by_place) == MOST_FIXES or self.work > 1.5 * self.task.work:
                break
            if place in by_place:
                continue
            is_screened = all(self._result(version, n).closeness == PASSED for n in self.screen)
            if is_screened and self._passes_all(version):
                by_place[place] = version
            else:
                self._keep(version)
        return [Found(each.start, each.texts[1:]) for each in by_place.values()]


def _constants(sources: Sequence[Definition]) -> list[str]:
    """Return the text of the first few constants in these definitions, for edits to use."""
    nodes = [node for each in sources for node in each.nodes if isinstance(node, ast.Constant)]
    return [*dict.fromkeys(repr(node.value) for node in nodes)][:20]

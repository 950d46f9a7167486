"""Choosing the practice cases. The build does it in a contained process, as it runs the answers."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations, zip_longest
from random import Random
from typing import Any, NamedTuple

from m269_coach import storing
from m269_coach.cases import is_growth
from m269_coach.fixes.bench import PASSED, Bench, Start
from m269_coach.practice import Practice, PracticeRun
from m269_grader.inputs.new_cases import Source, mutants, new_cases, telling
from m269_util import Caller, Case, value_of

MOST_CASES = 60
EVIDENCE = 3  # failing cases, for each known mistake
MOST_STEPS, ALL_STEPS = 30_000, 200_000  # of the model answer, for one case and for all
WORK = 1_500_000  # on mutants
FEWEST_NEW = 12


class Pool(NamedTuple):
    """The hidden cases of one function, by number, and what may be done with them."""

    practice: Practice  # with every case
    answer: Start
    groups: list[tuple[list[int], int]]  # each requirement's cases, and how many may be given away
    kept: set[int]  # those that must stay hidden
    visible: set[int]  # those that the notebook shows anyway
    wrong: list[tuple[str, list[int]]]  # wrong answers, each with the cases that it fails
    wrong_name: str  # what each of those defines
    secret: set[int]  # those that need a file that students lack
    growth: list[int]  # the other growth cases, which are all given away


class Choice(NamedTuple):
    """What a handout gets of one function's cases."""

    chosen: list[int]  # the numbers of the hidden cases to practise on
    given_away: list[int]  # those of all the cases whose answers these reveal
    fingerprints: list[str]  # of how each wrong answer fails them
    new_cases: str  # a few that nobody listed, stored


def choose(pool: Pool, beat: Callable[[], object]) -> Choice:
    """Choose which of a function's hidden cases the handout gives students to practise on."""

    def is_late() -> bool:
        """Give a sign of life. Steps, and not time, limit this work."""
        beat()
        return False

    caller = Caller({})
    with caller.limited(is_late, scripted=True):
        chooser = Chooser(pool, caller)
        chooser.spread()
        chooser.show_mistakes()
        chooser.catch_mutants()
        chooser.fill_up()
        new = chooser.new_cases()
    chosen, fingerprints = sorted(chooser.chosen), []
    practice = pool.practice._replace(
        cases=[pool.practice.cases[n] for n in [*chosen, *pool.growth]]
    )
    for text, _ in pool.wrong:
        beat()
        names: dict[str, Any] = {"__name__": "__main__"}
        exec(text, names)
        run = PracticeRun(practice, names[pool.wrong_name])
        failed = [each for each in run.run_all(seconds=1) if not each.has_passed]
        # One wrong result is often alike by chance.
        is_telling = len(failed) > 1 or any(is_growth(each.case) for each in failed)
        fingerprints.append(run.fingerprint if is_telling else "")
    given_away = sorted(chooser.given_away(chooser.chosen))
    return Choice([*chosen, *pool.growth], given_away, fingerprints, storing.dumps(new))


class Chooser:
    """Picks quick hidden cases for students to practise on, while enough others stay hidden."""

    def __init__(self, pool: Pool, caller: Caller) -> None:
        self.pool, self.chosen = pool, set[int]()
        self.cases = [case for _, case in pool.practice.cases]
        name, setup, uses = pool.practice.function, pool.practice.setup, pool.practice.uses
        self.bench = Bench(caller, name, setup, pool.answer.snippets, uses=uses)
        self.text = pool.answer.snippets[pool.answer.at].text
        self.bench.load(pool.answer.at, self.text)
        numbers = [n for n in range(len(self.cases)) if n not in {*pool.secret, *pool.growth}]
        results = {n: self.bench.run(self.cases[n], MOST_STEPS) for n in numbers}
        self.steps = {
            n: result.steps for n, result in results.items() if result.closeness == PASSED
        }
        self.calls = {n: self._calls(self.cases[n]) for n in self.steps}

    def _calls(self, case: Case) -> set[str]:
        """Return the arguments of each call that a case makes of the checked function, as text.

        Two cases with the same calls have the same answers, so to publish one gives away the other.
        """
        function, calls = self.bench.names[self.bench.function], set()
        if isinstance(function, type):  # a look-up would have to know the whole script
            return {case.code}

        def spy(*args: Any, **options: Any) -> Any:
            """Record a call's arguments, and make it."""
            args = tuple([*value] if isinstance(value, Iterator) else value for value in args)
            bound = inspect.signature(function).bind(*args, **options)
            bound.apply_defaults()
            calls.add(repr([*map(_content, bound.arguments.values()), [*case.keys]]))
            return function(*args, **options)

        names = self.bench.setup | {self.bench.function: spy}
        self.bench.caller.call(partial(value_of, case.code, names), case.keys)
        return calls or {case.code}

    def given_away(self, chosen: set[int]) -> set[int]:
        """Return the hidden cases that make no call but those that the `chosen` ones make.

        Once the `chosen` cases are in the handout, a student could pass these by looking answers
        up.
        """
        calls = {call for number in chosen for call in self.calls[number]}
        return {n for n, own in self.calls.items() if own <= calls} - self.pool.visible

    def add(self, number: int) -> bool:
        """Choose a hidden case for students to practise on, if it may be, and tell whether it is.

        It may not be if too much would be given away, or the practice cases be too many or too
        slow.
        """
        chosen = {*self.chosen, number}
        if number not in self.steps or len(chosen) > MOST_CASES:
            return False
        revealed = self.given_away(chosen)
        enough_stay_hidden = all(
            len(revealed.intersection(cases)) <= most for cases, most in self.pool.groups
        )
        is_quick = sum(self.steps[n] for n in chosen) < ALL_STEPS
        if enough_stay_hidden and is_quick and not revealed & self.pool.kept:
            self.chosen = chosen
        return number in self.chosen

    def add_first(self, numbers: Iterable[int]) -> None:
        """Choose the first of these cases that is new and may be chosen, if any may."""
        for number in numbers:
            if number not in self.chosen and self.add(number):
                return

    def spread(self) -> None:
        """Choose varied practice cases: each requirement's smallest, longest and middle ones."""
        orders = []
        for cases, _ in self.pool.groups:
            longest = sorted(cases, key=lambda number: -self.steps.get(number, 0))
            orders.append([cases, longest, cases[1:], cases[len(cases) // 2 :]])
        for one_each in zip(*orders):
            for order in one_each:
                self.add_first(order)

    def show_mistakes(self) -> None:
        """Add a few practice cases that each known mistake fails, and one to tell each two apart.

        The coach needs those to recognise a student's mistake.
        """
        for _, failing in self.pool.wrong:
            for order in (failing, failing[len(failing) // 2 :], failing[::-1]):
                if len(self.chosen.intersection(failing)) < EVIDENCE:
                    self.add_first(order[:30])
        for (_, one), (_, other) in combinations(self.pool.wrong, 2):
            if self.chosen.isdisjoint(differing := sorted({*one} ^ {*other})):
                self.add_first(differing[:20])

    def catch_mutants(self) -> None:
        """Add practice cases that catch small bugs which the chosen ones would let through.

        The bugs are mutants: copies of the model answer with one small edit each.
        """
        bench, at = self.bench, self.pool.answer.at
        chosen = [(self.cases[number], MOST_STEPS) for number in sorted(self.chosen)]
        texts = mutants(bench, self.pool.answer, chosen)
        quickest = sorted(self.steps, key=self.steps.__getitem__)

        def fails(number: int) -> bool:
            """Tell whether the mutant that is loaded fails that case."""
            return bench.run(self.cases[number], 400 + 4 * self.steps[number]).closeness < PASSED

        end = bench.work + WORK
        for text in texts:
            if bench.load(at, text) and not any(fails(n) for n in quickest if n in self.chosen):
                stop = min(end, bench.work + WORK // 15)
                others = (n for n in quickest if n not in self.chosen and bench.work < stop)
                self.add_first(filter(fails, others))

    def fill_up(self) -> None:
        """Add cases from all over each requirement, for the faults that nobody has foreseen."""
        shuffled = [
            Random(0).sample(cases, len(cases))[:MOST_CASES] for cases, _ in self.pool.groups
        ]
        for number in (n for row in zip_longest(*shuffled) for n in row if n is not None):
            if len(self.chosen) < MOST_CASES:
                self.add(number)

    def new_cases(self) -> list[Case]:
        """Return a few cases that nobody listed: those that catch more mutants, and some others."""
        practice, answer = self.pool.practice, self.pool.answer
        usable = [
            [self.cases[n] for n in cases if n in self.steps] for cases, _ in self.pool.groups
        ]
        source = Source(practice.function, practice.setup, usable, answer, practice.uses)
        self.bench.load(answer.at, self.text)
        hidden = {call for n in self.steps.keys() - self.chosen for call in self.calls[n]}
        new = [case for case in new_cases(source, self.bench) if not self._calls(case) & hidden]
        chosen = [self.cases[number] for number in sorted(self.chosen, key=self.steps.__getitem__)]
        best = [case for case, _ in telling(source, self.bench, new, chosen)]
        return best + [case for case in new[:: len(new) // FEWEST_NEW + 1] if case not in best]


def _content(value: Any) -> Any:
    """Return an argument in a form for comparing calls, in which 'ab' and ['a', 'b'] are equal.

    Two cases that differ only so count as one call, as knowing one's answer gives away the other's.
    """
    if isinstance(value, str | tuple):
        return [*value]
    return value.__name__ if inspect.isfunction(value) else value

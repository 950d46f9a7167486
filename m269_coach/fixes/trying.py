"""Trying versions of a student's code, so that most are dropped after a case or two.

The *screen* is a few cases that every version meets first.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import combinations, zip_longest

from m269_coach.fixes.bench import OVERRUN, PASSED, Bench, Result, Snippet, Start
from m269_coach.fixes.edits.definition import Definition
from m269_coach.fixes.edits.smells import abandons_work, smells
from m269_coach.fixes.likeness import POWERFUL
from m269_coach.fixes.size import SLIGHT_TOKENS, hunks, measure, tokens, with_hunks
from m269_coach.fixes.task import Task
from m269_coach.recorded import Asserted
from m269_util import Caller, Case

FAILING, PASSING = 6, 5  # how many cases of each kind the screen starts with
FEWEST_STEPS, MOST_STEPS = 400, 600_000  # for one case
TRUSTED = 20  # cases passed in a row, after which a version may take all of those steps
SIZED, LIGHT = 40, 1500  # so many cases are put in order of their steps, up to so many


@dataclass(eq=False)
class Version:
    """A definition after some edits, and how it did on the cases that it was tried on."""

    start: int
    texts: list[str]  # as it started, then after each edit
    cost: int = 0  # how unlikely the edits were
    smells: int = 0
    results: dict[int, Result] = field(default_factory=dict)  # by the case's number

    @property
    def text(self) -> str:
        """The definition as it is now."""
        return self.texts[-1]

    @property
    def edits(self) -> int:
        """How many edits it has had."""
        return len(self.texts) - 1

    @property
    def failing(self) -> list[int]:
        """The numbers of the cases that it has been seen to fail."""
        return [number for number, each in self.results.items() if each.closeness < PASSED]

    def has_new_error(self, parent: "Version") -> bool:
        """Tell whether it doesn't compile, or stops with an error that its parent didn't have."""
        errors = {each.summary for each in self.results.values() if not each.closeness}
        return not self.results or bool(errors - {x.summary for x in parent.results.values()})

    def parts(self, size: int) -> Iterator["Version"]:
        """Yield the versions with only `size` of its changed runs of lines, and that as cost."""
        first = self.texts[0]
        for chosen in combinations(hunks(first, self.text), size):
            yield Version(self.start, [first, with_hunks(first, [*chosen])], cost=size)


def closeness(results: Collection[Result]) -> float:
    """Return how near some results are to passing, from 0 to 1."""
    return sum(result.closeness for result in results) / len(results)


def _first_limit(case: Case) -> int:
    """Return the steps that a case may take, until some version is seen to need more."""
    known = case.expected.steps if isinstance(case.expected, Asserted) else 0
    return FEWEST_STEPS + 4 * len(case.code) + 40 * len(case.keys) + min(5 * known, MOST_STEPS)


class Effect(Enum):
    """What an edit does to the results on the screen."""

    BETTER = auto()
    NONE = auto()
    WORSE = auto()


class Screener:
    """Runs versions on a task's cases, and counts the work."""

    def __init__(self, task: Task, caller: Caller) -> None:
        """Number the cases: the listed ones in the order to try them, and then the new ones.

        They take turns among the requirements, with long ones last, so that a wrong edit fails
        early and cheaply. A longer case, or one with more to type, may take more steps.
        """
        self.task, self.caller = task, caller
        mixed = [case for row in zip_longest(*task.cases) for case in row if case]
        self.cases = sorted(mixed, key=lambda case: len(case.code) + 8 * len(case.keys) > 250)
        self.listed = range(len(mixed))
        self.new = range(len(mixed), len(mixed) + len(task.new_cases))
        self.cases += task.new_cases
        self.limits = [*map(_first_limit, self.cases)]
        self.screen: list[int] = []
        self.benches: dict[Sequence[Snippet], Bench] = {}
        self._too_heavy: dict[int, bool] = {}
        self._answers: dict[tuple[int, ...], Definition] = {}

    @property
    def work(self) -> int:
        """The steps taken so far, with a charge for other costs."""
        return sum(each.work for each in self.benches.values())

    @property
    def model_text(self) -> str:
        """The model answer's definition, if the task has it."""
        return self.task.answer.text if self.task.answer else ""

    def smells(self, version: Version) -> int:
        """Count the signs of a slip in a version's text, such as a variable that is never used."""
        bench = self.bench(self.task.starts[version.start])
        bench.work += 2 * len(version.text)
        return smells(version.text, bench.names)

    def is_small(self, version: Version) -> bool:
        """Tell whether a version that compiles is still the student's own, but for a few lines.

        It isn't if a long new line does the work in place of their own code.
        """
        start = self.task.starts[version.start]
        size = measure(start.typed, version.text)
        if not size.is_small or size.added <= SLIGHT_TOKENS:
            return size.is_small
        own = "\n".join(each.text for each in start.snippets if not each.is_given)
        return not abandons_work(start.text, version.text, re.findall(r"(?m)^def +(\w+)", own))

    def bench(self, start: Start) -> Bench:
        """Return the place where edits of this code are run. It is set up once, and then kept."""
        if (key := tuple(start.snippets)) not in self.benches:
            task = self.task
            self.benches[key] = Bench(
                self.caller, task.function, task.setup, key, task.fill, task.uses
            )
        return self.benches[key]

    @cached_property
    def barred(self) -> set[str]:
        """The names that no edit may bring in: forbidden ones, and any that is the whole answer."""
        task = self.task
        barred = {name.rpartition(".")[2] for name in task.forbid}
        for name in sorted(POWERFUL - {*tokens(self.model_text)}):
            bench = Bench(self.caller, task.function, task.setup, [Snippet("")])
            bench.load(0, f"def {task.function}(*inputs): return {name}(inputs[0])")
            if all(
                bench.run(self.cases[n], self.limits[n]).closeness == PASSED for n in self.listed
            ):
                barred |= {name, name.removesuffix("ed")}
        return barred

    def answer_on(self, numbers: Sequence[int]) -> Definition | None:
        """Return any model answer, with the values that were seen in it on these cases."""
        answer, key = self.task.answer, tuple(numbers)
        if answer and key not in self._answers:
            cases = [(self.cases[number], MOST_STEPS // 20) for number in numbers]
            self._answers[key] = self.bench(answer).inspect(answer.at, answer.text, cases)
        return self._answers.get(key)

    def put_heavy_cases_last(self) -> None:
        """Order the listed cases by the model answer's steps, and allow each enough of them.

        With no model answer, the steps of the student's own code give the order.
        """
        start = self.task.answer or self.task.starts[0]
        bench = self.bench(start)
        bench.load(start.at, start.text)
        steps = [bench.run(self.cases[n], LIGHT).steps if n < SIZED else LIGHT for n in self.listed]
        order = sorted(self.listed, key=lambda n: (steps[n] > LIGHT, steps[n] > LIGHT // 5))
        self.cases[: len(order)] = [self.cases[n] for n in order]
        enough = [3 * steps[n] if self.task.answer and n < SIZED else 0 for n in self.listed]
        self.limits[: len(order)] = [max(self.limits[n], enough[n]) for n in order]

    def load(self, version: Version) -> Bench | None:
        """Get a version ready to run afresh, and return where. If it doesn't compile, None."""
        start = self.task.starts[version.start]
        bench = self.bench(start)
        return bench if bench.load(start.at, version.text) else None

    def on_screen(self, version: Version) -> list[Result]:
        """Return how a version does on each case of the screen, running it if need be."""
        missing = [number for number in self.screen if number not in version.results]
        if missing and (bench := self.load(version)):
            for number in missing:
                self._run(bench, version, number)
        return [version.results[number] for number in self.screen]

    def _run(self, bench: Bench, version: Version, number: int, limit: int = 0) -> Result:
        """Run the loaded version on one case, and raise that case's limit if it needs more."""
        result = bench.run(self.cases[number], max(limit, self.limits[number]))
        if result.closeness == PASSED or (limit and result.summary != OVERRUN):
            self.limits[number] = max(self.limits[number], min(4 * result.steps, MOST_STEPS))
        version.results[number] = result
        return result

    def failures(self, version: Version, numbers: Sequence[int], most: int = 1) -> list[int]:
        """Try a version on these cases, until it has failed `most`. Return those that it fails."""
        bench, failed, passed = self.load(version), list[int](), 0
        assert bench
        stop, overruns = bench.work + 2 * MOST_STEPS, 0
        for number in (each for each in numbers if not self._too_heavy.get(each)):
            limit = MOST_STEPS // 10 if passed else 5000
            if passed >= TRUSTED and not failed:
                limit = MOST_STEPS
            result = self._run(bench, version, number, 0 if overruns else limit)
            if result.summary == OVERRUN and limit == MOST_STEPS and self._is_too_heavy(number):
                del version.results[number]
                continue
            overruns += result.summary == OVERRUN
            passed += result.closeness == PASSED
            failed += [number] if result.closeness < PASSED else []
            if bench.work > stop or len(failed) >= most:
                break
        return failed

    def _is_too_heavy(self, number: int) -> bool:
        """Tell whether even the model answer overruns on a case, so that it is skipped."""
        if (answer := self.task.answer) and number not in self._too_heavy:
            task = self.task
            bench = Bench(self.caller, task.function, task.setup, answer.snippets, uses=task.uses)
            bench.load(answer.at, answer.text)
            self._too_heavy[number] = bench.run(self.cases[number], MOST_STEPS).summary == OVERRUN
        return self._too_heavy.get(number, False)

    def lines_run(self, version: Version, numbers: Sequence[int]) -> set[str]:
        """Return the text of each line of a version that runs on these cases."""
        bench, ran = self.load(version), set[int]()
        assert bench
        for number in numbers:
            bench.run(self.cases[number], self.limits[number], lambda at, _: ran.add(at.f_lineno))
        return {line.strip() for n, line in enumerate(version.text.split("\n"), 1) if n in ran}

    def start_screen(self, root: Version) -> bool:
        """Screen for cases that unedited code fails in different ways, and for some that it passes.

        Tell whether it fails any.
        """
        failed = self.failures(root, self.listed[:SIZED], most=SIZED)
        failed = failed or self.failures(root, self.listed[SIZED:], most=FAILING)
        passed = [number for number in root.results if number not in failed][:SIZED]
        by_way = {root.results[n].summary.partition(":")[0][:12]: n for n in failed[::-1]}
        varied = [*dict.fromkeys([*failed[:4], *sorted(by_way.values()), *failed])][:FAILING]
        spread = [] if self.screen else passed[:: len(passed) // PASSING + 1]
        self.add_to_screen([*varied, *spread])
        return bool(failed)

    def screen_other_faults(self, root: Version) -> bool:
        """Screen instead for other failures, and tell whether there are any.

        Those of other requirements come first, and then the last that each requirement has.
        """
        failing = {id(self.cases[n]) for n in self.screen if n in root.failing}
        numbers = {id(self.cases[n]): n for n in self.listed if n not in self.screen}
        others: list[int] = []
        for group in sorted(
            self.task.cases, key=lambda each: not failing.isdisjoint(map(id, each))
        ):
            left = sorted(numbers[id(case)] for case in group if id(case) in numbers)[:SIZED]
            is_new = failing.isdisjoint(map(id, group))
            others += self.failures(root, left, 2) if is_new else self.failures(root, left[::-1])
        if others:
            self.screen = [*others[:FAILING], *(n for n in self.screen if n not in root.failing)]
        return bool(others)

    def add_to_screen(self, numbers: Sequence[int]) -> None:
        """Add cases to the screen. If it is full, they replace its last."""
        for number in (each for each in numbers if each not in self.screen):
            self.screen[2 * (FAILING + PASSING) :] = []
            self.screen.append(number)

    def effect(self, child: Version, parent: Version, *, must_pass: bool) -> Effect:
        """Tell what an edit does, by the cases of the screen: first those that its parent fails.

        It is given up as soon as it breaks too much or, if it `must_pass`, fails anything.
        """
        if not (bench := self.load(child)):
            return Effect.WORSE
        gains = losses = passes_in_a_row = 0
        for number in sorted(self.screen, key=lambda n: parent.results[n].closeness == PASSED):
            before = parent.results[number]
            if not gains and (losses > 1 or before.closeness == PASSED):
                break
            # A version that keeps passing has earned more steps.
            limit = FEWEST_STEPS * 4 ** min(passes_in_a_row, 4) if passes_in_a_row else 0
            now = self._run(bench, child, number, limit)
            passes_in_a_row = passes_in_a_row + 1 if now.closeness == PASSED else 0
            has_changed, has_overrun = now.summary != before.summary, now.summary == OVERRUN
            got_further = not before.closeness and has_changed and now.steps > before.steps
            has_new_error = not now.closeness and has_changed and not got_further
            gains += now.closeness > before.closeness or (got_further and not has_overrun)
            losses += now.closeness < before.closeness or has_new_error or has_overrun
            is_broken = has_new_error and before.closeness and not gains
            if is_broken or losses > 2 + gains or (must_pass and now.closeness < PASSED):
                gains = 0
                break
        return Effect.BETTER if gains else Effect.WORSE if losses else Effect.NONE

"""In the sandbox: finding mutants that differ from the model answer, yet seem to pass its tests."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from m269_coach.fixes.bench import OVERRUN, PASSED, Bench, Start
from m269_coach.fixes.edits import expressions, libraries, statements
from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, Definition, Edit
from m269_coach.fixes.search import watchdog
from m269_coach.fixes.size import hunks, tokens
from m269_coach.recorded import Alike, Leniency
from m269_grader.auditing.asserting import MISSING, assertion
from m269_grader.inputs.new_cases import spread
from m269_grader.inputs.widening import wider_cases
from m269_grader.recording.statements import keeps_its_frame
from m269_util import Caller, Case, Equals, Raises, is_plain

MOST_STEPS = 500_000  # of the model answer, on one case
QUICK_LIMIT = 12_000  # steps. A test that is allowed more is left until after the probes
MOST_PROBES, MOST_FOUND = 200, 20
OF_A_VARIABLE = Leniency(0.01, any_order=True, any_labels=True)  # a test may well allow so much


class Hunt(NamedTuple):
    """Where to look for mutants.

    Attributes:
        function: The name of the function or class.
        setup: Python that defines the other names in the cases.
        answer: Its code.
        uses: The other definitions that the cases name.
        tested: Cases that stand for its tests. A mutant that fails one is of no interest.
        probes: Cases that may show a mutant to differ.
        work: The most to spend, in a bench's units.
        lead: If it is a wrapped cell, the code that then sets its variables.
        variable: And the one to look at.
    """

    function: str
    setup: str
    answer: Start
    uses: Sequence[str]
    tested: Sequence[Case]
    probes: Sequence[Case]
    work: int
    lead: str = ""
    variable: str = ""


class Mutant(NamedTuple):
    """A changed text, and the code of a case that shows it to differ.

    `catch` is that case as a test. It `is_unusual` if its input is unlike any that the tests have.
    """

    text: str
    probe: str
    catch: str
    is_unusual: bool


def hunt(quarry: Hunt, beat: Callable[[], object]) -> tuple[int, list[Mutant]]:
    """Return how many mutants were tried, and those to show. Each has a line of its own."""
    caller = Caller({}, is_watching=False)
    bench = Bench(caller, quarry.function, quarry.setup, quarry.answer.snippets, uses=quarry.uses)
    with caller.limited(watchdog(lambda: bench.work, beat), scripted=True):
        return _Hunter(quarry, bench).find()


class _Tried(NamedTuple):
    """A case, the most steps that a mutant may take on it, and the lines that it runs."""

    case: Case
    limit: int
    lines: set[int]


class _Hunter:
    """The cases of one hunt, and the mutants that it has found."""

    def __init__(self, quarry: Hunt, bench: Bench) -> None:
        self.quarry, self.bench, self.old = quarry, bench, quarry.answer.text
        bench.load(quarry.answer.at, self.old)
        probes = sorted(spread(quarry.probes, MOST_PROBES), key=lambda case: len(case.code))
        self.usual = [*self._passed([*probes, *self._of_the_variable()])]
        self.unusual = [*self._passed(wider_cases(probes, bench))]
        tested = sorted(self._passed(quarry.tested), key=lambda each: each.limit)
        self.quick = [each for each in tested if each.limit <= QUICK_LIMIT]
        self.slow = tested[len(self.quick) :]
        self.reached = {line for each in (*tested, *self.usual) for line in each.lines}
        self.found: list[Mutant] = []
        self.shown: set[int] = set()  # the lines that those change

    def _of_the_variable(self) -> Iterator[Case]:
        """Yield the case that expects the model answer's value of the variable, if there is one."""
        code = f"{self.quarry.lead}\n{self.quarry.variable}"
        if self.quarry.variable:
            seen, _ = self.bench.observe(code, (), MOST_STEPS)
            if seen.has_returned and is_plain(seen.value):
                yield Case(code, Alike(seen.value, leniency=OF_A_VARIABLE))

    def _passed(self, cases: Sequence[Case]) -> Iterator[_Tried]:
        """Yield the cases that the model answer passes here."""
        lines = set[int]()
        for case in cases:
            result = self.bench.run(case, MOST_STEPS, lambda frame, _: lines.add(frame.f_lineno))
            if result.closeness == PASSED:
                yield _Tried(case, 4 * result.steps + 200, {*lines})
            lines.clear()

    def find(self) -> tuple[int, list[Mutant]]:
        """Try the mutants, the likeliest slips first, until the work is spent."""
        bench, tried, texts = self.bench, 0, self._texts() if self.usual else []
        most_work = bench.work + self.quarry.work
        for text in texts:
            if bench.work > most_work or len(self.found) == MOST_FOUND:
                break
            lines = self._changed_lines(text)
            if lines - self.shown and bench.load(self.quarry.answer.at, text):
                tried += 1
                self._try(text, lines)
        return tried, self.found

    def _try(self, text: str, lines: set[int]) -> None:
        """Keep the loaded mutant if it fails a probe, and no test. Its probe is then a test too."""

        def first_failed(cases: list[_Tried]) -> _Tried | None:
            """Return a case that it fails, of those that get as far as the change."""
            near = (x for x in cases if x.lines & lines or not lines & self.reached)
            return next((x for x in near if self.bench.run(*x[:2]).closeness < PASSED), None)

        if killer := first_failed(self.quick):
            self.quick.insert(0, self.quick.pop(self.quick.index(killer)))
            return
        usual = first_failed(self.usual)
        is_meant = not lines & self.reached or _does_less(self.old, text)
        probe = usual or (first_failed(self.unusual) if is_meant else None)
        if probe and not first_failed(self.slow) and (catch := self._catch(probe)):
            self.found.append(Mutant(text, probe.case.code, catch, is_unusual=not usual))
            self.quick.append(probe)
            self.shown |= lines

    def _catch(self, probe: _Tried) -> str:
        """Return the test that would catch the loaded mutant, unless that may only be slower."""
        case, limit, _ = probe
        if self.bench.run(case, limit).summary == OVERRUN:
            return ""
        if case.keys or type(case.expected) not in (Alike, Equals, Raises):
            keys = f", keys={[*case.keys]!r}" if case.keys else ""
            return f"Case({case.code!r}{keys})"
        seen, _ = self.bench.observe(case.code, (), limit)
        alone = replace(case, code=self.quarry.variable or case.code)
        return assertion(alone, seen.value if seen.has_returned else MISSING)

    def _texts(self) -> list[str]:
        """Return the mutants. A class's methods take turns, so that each gets its share."""
        cases = [each[:2] for each in [*self.quick, *self.usual, *self.unusual]]
        code = self.bench.inspect(self.quarry.answer.at, self.old, spread(cases, 400))
        ranked = [
            (tier, turn, text)
            for part in code.parts()
            for turn, (tier, text) in enumerate(sorted(_edits(part), key=lambda each: each.tier))
            if tier <= POSSIBLE
        ]
        return [*dict.fromkeys(text for *_, text in sorted(ranked, key=lambda each: each[:2]))]

    def _changed_lines(self, text: str) -> set[int]:
        """Return the lines that a text changes or drops, if it is one small change."""
        changes = hunks(self.old, text)
        if len(changes) != 1 or (self.quarry.lead and not keeps_its_frame(self.old, text)):
            return set()
        [(start, end, new)] = changes
        return {*range(start + 1, end + 1)} if len(new) <= min(2, end - start) else set()


def _does_less(old: str, new: str) -> bool:
    """Tell whether a mutant leaves something out, or only settles a tie the other way.

    What the model answer takes care of is probably allowed as an input, though no test has it.
    """
    before, after = tokens(old), tokens(new)
    changes = {a + b for a, b in zip(before, after) if a != b}
    return len(after) < len(before) or changes <= {"<<=", "<=<", ">>=", ">=>"}


def _edits(code: Definition) -> Iterator[Edit]:
    """Yield the slips that a student might make. They are the search's own edits, run backwards."""
    for node in filter(code.has_run, code.statements):
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript):
            yield Edit(LIKELY, code.replace(node.value, "0"))  # as with the largest so far
        elif isinstance(node, ast.If) and not node.orelse and code.has_own_lines(node):
            rows = code.line_range(node)  # a special case that is forgotten
            yield Edit(LIKELY, "\n".join([*code.lines[: rows.start], *code.lines[rows.stop :]]))
    yield from chain(expressions.edits(code, []), statements.edits(code, []))
    yield from libraries.edits(code, None)

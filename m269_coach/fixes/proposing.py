"""The edits to try on a version: those that have helped other versions, and its own by tier."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, filterfalse, takewhile
from operator import itemgetter

from m269_coach.cases import errors_wanted
from m269_coach.findings.stubs import is_idle
from m269_coach.fixes import suspects
from m269_coach.fixes.edits import borrowing, expressions, libraries, members, raising, statements
from m269_coach.fixes.edits.definition import LIKELY, UNLIKELY, Definition, Edit
from m269_coach.fixes.size import change_between, indent_of, tokens
from m269_coach.fixes.trying import FAILING, Screener, Version

EDIT_WORK = 20  # what making an edit costs, in steps
MOST_HELPFUL = 30
MANY_METHODS = 8
# With one of these, a line may skip a name, or give it a value.
UNSURE = {"and", "or", "else", "elif", "for", "lambda", "def", "nonlocal", "global", "import", "as"}

Change = tuple[str, str]  # the lines that an edit takes out, and those that it puts in


def change_of(parent: Version, text: str) -> Change:
    """Return an edit in a form that is the same for any version that has those lines."""
    lines = parent.text.split("\n")
    start, end, new = change_between(lines, text.split("\n"))
    above = lines[start - 1 : start] if start == end else []  # a new line is known by its place
    return _framed([*above, *lines[start:end]]), _framed([*above, *new])


class Lessons:
    """What edits have done to other versions. Each will probably do the same to the next."""

    def __init__(self) -> None:
        self.helpful: dict[Change, tuple[float, int]] = {}  # a rank and a tier for each
        self.harmful: set[Change] = set()
        self.behaviours = Counter[object]()

    def add_helpful(self, parent: Version, child: Version, tier: int) -> None:
        """Note an edit that came closer, and how much it gained."""
        gain = sum(
            each.closeness - parent.results[n].closeness for n, each in child.results.items()
        )
        self.behaviours[behaviour := tuple(each.summary for each in child.results.values())] += 1
        self.helpful.setdefault(
            change_of(parent, child.text), (self.behaviours[behaviour] - gain, tier)
        )

    def helpful_edits(self, version: Version) -> Iterator[tuple[str, int]]:
        """Yield a version's text after each of the best edits that fits it, with its tier."""
        text = _framed([version.text])
        for (old, new), (_, tier) in sorted(self.helpful.items(), key=itemgetter(1))[:MOST_HELPFUL]:
            if text.count(old) == 1:
                yield text.replace(old, new)[1:-1], tier


def _framed(lines: list[str]) -> str:
    """Return some lines with a line break on both sides of each, so that only whole ones match."""
    return "\n".join(["", *lines, ""])


class Proposals:
    """The texts that are one edit from a version."""

    def __init__(self, screener: Screener, version: Version) -> None:
        """Watch the version fail some cases of the screen, as that shows which edits may help."""
        self.screener, self.version, start = screener, version, screener.task.starts[version.start]
        numbers = [number for number in screener.screen if number in version.failing][:FAILING]
        self.failing = [screener.cases[number] for number in numbers]
        self.bench = screener.bench(start)
        limits = [screener.limits[number] for number in numbers]
        self.code = self.bench.inspect(start.at, version.text, [*zip(self.failing, limits)])
        self.answer = screener.answer_on(numbers)
        self.tiers: list[list[str]] = [[] for _ in range(UNLIKELY + 1)]
        self._add(self._own_edits())

    def of_tier(self, tier: int) -> Iterator[str]:
        """Return the edits of one tier. Each tier may be asked for once, and in order."""
        if tier == LIKELY + 1:
            self._add(self._borrowed_edits())  # they are slow to make, and none is likely
        return filterfalse(self._reads_too_soon, self.tiers[tier])

    def _reads_too_soon(self, text: str) -> bool:
        """Tell whether an edit's first line is sure to read a variable before that has a value."""
        start, _, new = change_between(lines := self.code.lines, text.split("\n"))
        unset = self.code.unset.get(start + 1)
        if not (unset and new and indent_of(new[0]) == indent_of(lines[start])):
            return False
        words = tokens(new[0])
        read = takewhile(lambda word: word != "=", reversed(words))
        return UNSURE.isdisjoint(words) and any(x in unset and f".{x}" not in new[0] for x in read)

    def _add(self, edits: Iterator[Edit]) -> None:
        """Put each edit in its tier, unless it brings in a forbidden name.

        A first line that is the model answer's too was given, so its default values must stay.
        """
        barred, header = self.screener.barred - {*tokens(self.code.text)}, self.code.lines[0]
        is_given = "=" in header and self.screener.model_text.startswith(f"{header}\n")
        for tier, text in edits:
            if is_given and not text.startswith(header):
                continue
            self.bench.work += EDIT_WORK
            is_barred = any(name in text and name in tokens(text) for name in barred)
            if self.screener.task.admits(text) and not is_barred:
                self.tiers[tier].append(text)

    @cached_property
    def _parts(self) -> list[tuple[Definition, Definition | None, int]]:
        """The function, or each method that has run, with the model answer's of the same name.

        Last comes how many tiers later its edits are. In a long class, the suspect methods come
        first, and one that is just like the model answer's is left alone.
        """
        is_same = self.answer and self.answer.name == self.code.name
        models = (
            {part.name: part for part in self.answer.parts()} if self.answer and is_same else {}
        )
        parts = [
            (part, models.get(part.name))
            for part in self.code.parts()
            if part is self.code or any(map(part.has_run, part.statements))
        ]
        if len(self.code.parts()) < MANY_METHODS:
            return [(part, model, 0) for part, model in parts]
        parts = [(x, model) for x, model in parts if not model or _body(x) != _body(model)]
        screener, version = self.screener, self.version
        twins = [part.name for part, model in parts if model]
        grafts = suspects.by_grafting(screener, version, self.answer, twins) if self.answer else {}
        if proven := suspects.without_callers(suspects.likeliest(grafts), self.code):
            proven = suspects.with_helpers(proven, [part for part, _ in parts], twins)
            return [(part, model, 0) for part, model in parts if part.name in proven]
        likely = suspects.likeliest(suspects.by_what_runs(screener, version))
        is_any = any(part.name in likely for part, _ in parts)
        delayed = [(x, model, int(is_any and x.name not in likely)) for x, model in parts]
        return sorted(delayed, key=itemgetter(2))

    def _own_edits(self) -> Iterator[Edit]:
        """Yield the edits that need only the student's code, and values from the failing cases."""
        constants = _constants([self.code, *filter(None, [self.answer])])
        values = [repr(c.expected.value) for c in self.failing if not (c.keys or errors_wanted(c))]
        results = [*dict.fromkeys(text for text in values if len(text) <= 6)]
        errors = [*dict.fromkeys(name for case in self.failing for name in errors_wanted(case)[:1])]
        if isinstance(self.code.tree, ast.ClassDef):
            code = "\n".join(case.code for case in self.screener.cases)
            yield from members.edits(self.code, {*re.findall(r"\.(\w+)", code)})
        for part, model, delay in self._parts:
            edits = chain(
                expressions.edits(part, constants),
                statements.edits(part, results),
                raising.edits(part, errors),
                borrowing.defaults(part, model) if model else (),
                libraries.edits(part, model),
            )
            yield from _later(edits, delay)

    def _borrowed_edits(self) -> Iterator[Edit]:
        """Yield the edits that take a piece of the model answer."""
        for part, model, delay in self._parts:
            if model:
                yield from _later(borrowing.edits(part, model), delay)


def _later(edits: Iterator[Edit], tiers: int) -> Iterator[Edit]:
    """Yield some edits so many tiers later, without any that would then be past the last."""
    return (Edit(tier + tiers, text) for tier, text in edits if tier + tiers <= UNLIKELY)


def _body(method: Definition) -> list[str]:
    """Return a method's statements in a standard form, without its docstring."""
    return [ast.dump(each) for each in method.tree.body if not is_idle(each)]


def _constants(sources: Sequence[Definition]) -> list[str]:
    """Return the text of the first few constants in these definitions, for edits to use."""
    nodes = [node for each in sources for node in each.nodes if isinstance(node, ast.Constant)]
    return [*dict.fromkeys(repr(node.value) for node in nodes)][:20]

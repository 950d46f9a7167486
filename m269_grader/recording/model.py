"""Asking the model answer what some code gives."""

import ast
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from m269_coach.cases import errors_wanted
from m269_coach.copying import WRITING_NAMES, Reach
from m269_coach.fixes.bench import PASSED, Bench
from m269_grader.inputs.new_cases import Source, spread, telling
from m269_grader.recording.subject import Example, Plan, PlannedSubject
from m269_grader.recording.values import IMPORTS, with_imports
from m269_util import Caller, Case, Observation

NEW_STEPS, TESTED_STEPS = 5000, 100_000  # the most for a new input, and for a test's own call
OUTSIDE = {"open", "os", "shutil", "pathlib", "subprocess", "socket", "urllib", "requests", "input"}
OUTSIDE |= {"sqlite3", "matplotlib", "seaborn", "turtle", *WRITING_NAMES} - {"options", "hist"}
MOST_WORK = 5_000_000  # on the new inputs of one subject
MOST_NEW, MOST_PRACTICE = 100, 30  # for a function, or for one test cell of a class
SURE_ERRORS = 4

Signs = set[Any]  # what sets one new input apart from others, such as its size or its path


class Path(NamedTuple):
    """The lines of the model answer that a case runs, and the first at which it raises an error."""

    lines: frozenset[int]
    raised_at: int


class Model:
    """One subject of the model answer, ready to run. Use it within `caller.limited`."""

    def __init__(self, subject: PlannedSubject, plan: Plan, caller: Caller) -> None:
        self.name, self.start = subject.name, subject.answer
        self.uses = sorted({*plan.given, *(each.name for each in plan.subjects)})
        self.bench = Bench(caller, self.name, "", self.start.snippets, uses=self.uses)
        self.bench.load(self.start.at, self.start.text)
        lines = {
            line.strip()
            for cell in plan.cells
            if not cell.is_answer
            for line in cell.visible.split("\n")
        }
        self.imported = {
            line for name, line in IMPORTS.items() if line in lines and name in self.bench.names
        }

    @property
    def definition(self) -> Any:
        """The function or class itself, or None if its code didn't run."""
        return self.bench.names.get(self.name)

    @property
    def reaches_out(self) -> bool:
        """Whether it may touch files or draw, so that nobody's should be run on made-up inputs."""
        reach = Reach(self.definition)
        return not OUTSIDE.isdisjoint(reach.modules | reach.words)

    @cached_property
    def constants(self) -> list[Any]:
        """The numbers and strings in its definition."""
        tree = ast.parse(self.start.text)
        bare = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}  # docstrings
        return [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in bare]

    def complete(self, code: str) -> str:
        """Return a case's code with any imports that a student's notebook may lack."""
        return with_imports(code, self.imported)

    def observe(self, code: str, limit: int = NEW_STEPS) -> Observation | None:
        """Return what it does on some code, unless that takes too long. A warning is an error."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", RuntimeWarning)
            seen, steps = self.bench.observe(code, (), limit)
        return None if steps > limit or seen.is_exhausted else seen

    def path(self, case: Case, limit: int = NEW_STEPS) -> Path | None:
        """Run a case again, and return where it went. If it doesn't pass this time, None."""
        lines, raises = set[int](), list[int]()

        def note(frame: Any, event: str) -> None:
            """Note a line that has run."""
            lines.add(frame.f_lineno)
            raises.extend([frame.f_lineno] * (event == "exception"))

        has_passed = self.bench.run(case, limit, note).closeness == PASSED
        return Path(frozenset(lines), next(iter(raises), 0)) if has_passed else None

    def choose(
        self, found: Sequence[tuple[Example, Signs]], *, for_the_coach: bool
    ) -> tuple[list[Example], list[Example]]:
        """Return the new inputs to keep, and the few of those for a handout.

        Those catch its mutants, or are its simplest errors. The rest are the most novel.
        """
        kept = _most_novel(found, MOST_NEW)
        if not (for_the_coach and kept):
            return by_size(kept), []
        source = Source(self.name, "", [], self.start, self.uses)
        caught = telling(source, self.bench, [each.case for each in by_size(kept)], known=[])
        self.bench.load(self.start.at, self.start.text)
        catching = {id(case) for case, _ in caught}
        raising = [each.case for each in by_size(kept) if errors_wanted(each.case)]
        catching.update(map(id, raising[:SURE_ERRORS]))
        practice = sorted(kept, key=lambda each: id(each.case) not in catching)[:MOST_PRACTICE]
        return by_size(kept), by_size(practice)


def by_size(examples: Iterable[Example]) -> list[Example]:
    """Return some cases, with the shortest first."""
    return sorted(examples, key=lambda each: len(each.case.code))


def _most_novel(found: Sequence[tuple[Example, Signs]], most: int) -> list[Example]:
    """Return so many cases. Each has the most signs that none before it has, for its size."""
    left = {each.case.code: (each, {*signs}) for each, signs in found}
    chosen: list[Example] = []
    while left and len(chosen) < most:
        best = max(left, key=lambda code: len(left[code][1]) / (20 + len(code)))
        if not left[best][1]:
            break
        example, signs = left.pop(best)
        chosen.append(example)
        for _, others in left.values():
            others -= signs
    return chosen + spread(by_size(each for each, _ in left.values()), most - len(chosen))

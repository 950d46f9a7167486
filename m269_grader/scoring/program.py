"""A notebook as the steps of a job, and the part of it that one function needs."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from m269_coach.fixes import bench
from m269_coach.fixes.search import Start
from m269_grader.analysis import notebook, statements
from m269_grader.analysis.names import closure, defined_by_text, names_in, parse
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.checks import spec
from m269_grader.checks.spec import HiddenCheck
from m269_grader.sandbox.jobs import Seen
from m269_grader.sandbox.protocol import Calls, Code, Module, Rows, Step

WRITES_MODULE = re.compile(r"\s*%%writefile +((?:\w+/)*\w+\.py) *\n")


class Part(NamedTuple):
    """A step, and the cell that it comes from."""

    cell: Cell
    step: Step
    check: HiddenCheck | None = None
    is_piece: bool = False  # of a cell that doesn't parse as a whole


@dataclass(frozen=True, eq=False)
class Statement(statements.Statement):
    """A statement in a program."""

    part: int
    is_given: bool


@dataclass(frozen=True)
class Program:
    """A notebook's parts. Once it has run, `failed` has the errors, by part and statement."""

    parts: list[Part]
    failed: dict[tuple[int, int], str] = field(default_factory=dict)

    @classmethod
    def of(cls, work: Notebook) -> "Program":
        """Return a notebook's program. Of a check cell, only what is above its cases is code."""
        cells = [*filter(notebook.runs, work["cells"])]
        checks = [spec.find(c["source"]) if notebook.is_check(c) else None for c in cells]
        functions = {each.function for each in checks if each and each.is_lenient}
        parts: list[Part] = []
        needs: dict[str, set[str]] = {}  # of each function, as it was last defined
        for cell, check in zip(cells, checks):
            source = notebook.REGIONS.split(cell["source"])[0] if check else cell["source"]
            parts += _parts(cell, source, functions)
            names = names_in(source)
            needs |= {name: names.needs.get(name, set()) for name in names.functions}
            if check and check.table:
                parts.append(Part(cell, Rows(check.function, check.table.function), check))
            elif check:
                reached = closure({check.function, *check.uses}, needs)
                helpers = sorted(reached & needs.keys() - {check.function})
                parts.append(Part(cell, check.calls._replace(helpers=helpers), check))
        return cls(parts)

    def after(self, seen: list[Seen]) -> "Program":
        """Return the program without the statements that had to be stopped when it ran."""
        parts = [
            p._replace(step=p.step._replace(left_out=frozenset(gave.stopped)))
            if isinstance(p.step, Code)
            else p
            for p, gave in zip(self.parts, seen)
        ]
        failed = {(at, n): text for at, gave in enumerate(seen) for n, text in gave.failed.items()}
        return Program(parts, failed)

    def python(self, part: int) -> str:
        """Return a part's code."""
        return step.python if isinstance(step := self.parts[part].step, Code) else ""

    def edited(self, at: int, python: str) -> "Program":
        """Return the program with other code in one part."""
        step = self.parts[at].step
        assert isinstance(step, Code)
        new = self.parts[at]._replace(step=step._replace(python=python))
        return replace(self, parts=[*self.parts[:at], new, *self.parts[at + 1 :]])

    @cached_property
    def places(self) -> dict[str, int]:
        """The part in which each function is checked."""
        return {each.check.function: at for at, each in enumerate(self.parts) if each.check}

    @cached_property
    def modules(self) -> list[Module]:
        """The student's own files."""
        return [each.step for each in self.parts if isinstance(each.step, Module)]

    @cached_property
    def statements(self) -> list[Statement]:
        """All that stand at the top level of a cell."""
        found = []
        words = {word for each in self.modules for word in re.findall(r"\w+", each.text)}
        for at, (cell, step, _, is_piece) in enumerate(self.parts):
            for each in statements.statements(step.python) if isinstance(step, Code) else []:
                facts = dict(vars(each))
                if isinstance(each.node, statements.IMPORTS):
                    facts["reads"] = words
                elif not (each.node or is_piece):  # even its `def` may be misspelt
                    facts["binds"] = each.binds | {notebook.grade_id(cell)} - {""}
                found.append(Statement(**facts, part=at, is_given=notebook.is_locked(cell)))
        return found

    def before(self, function: str) -> list[Statement]:
        """Return the statements that have run when `function` is checked."""
        return [each for each in self.statements if each.part < self.places[function]]

    def needed_by(self, function: str, known: Collection[str] = ()) -> list[Statement]:
        """Return the statements that `function` rests on, if the `known` names are supplied."""
        return statements.needed(self.before(function), self._named(function), known)

    def _named(self, function: str) -> set[str]:
        """Return the notebook's names that the cases of `function` use."""
        check = self.parts[self.places[function]].check
        return {function, *(check.uses if check else ())}

    def start_of(self, function: str) -> Start:
        """Return a right function as the search takes it, with all that it needs as given."""
        found = self.needed_by(function)
        at = max(n for n, each in enumerate(found) if each.defines == function)
        return Start(tuple(bench.Statement(s.text, n != at) for n, s in enumerate(found)), at, "")

    def header_of(self, function: str) -> str:
        """Return its name and parameters, such as `f(a, b=1)`, or only the name of a class."""
        node = [each.node for each in self.needed_by(function) if each.defines == function][-1]
        is_function = isinstance(node, ast.FunctionDef)
        return f"{function}({ast.unparse(vars(node)['args'])})" if is_function else function

    def reached_by(self, function: str) -> list[str]:
        """Return the other checked functions that `function` calls, or whose results it uses."""
        return self._others(function, self.needed_by(function))

    def called_by(self, function: str, known: Collection[str] = ()) -> list[str]:
        """Return only those that it may call. Sharing a variable with one isn't calling it."""
        code = [each for each in self.before(function) if each.is_code]
        return self._others(function, statements.needed(code, self._named(function), known))

    def _others(self, function: str, found: list[Statement]) -> list[str]:
        reads = self._named(function).union(*(each.reads for each in found))
        return [name for name in self.places if name in reads and name != function]

    def may_keep_state(self, function: str, known: Collection[str] = ()) -> bool:
        """Tell whether a call of `function` could depend on earlier ones."""
        return bool(self.modules) or any(s.may_keep_state for s in self.needed_by(function, known))

    def again(self, function: str, end: int | None = None) -> list[Step]:
        """Return the steps up to `end` with no cases, nor tries that can't affect `function`."""
        idle: dict[int, set[int]] = {}
        needed = {*self.needed_by(function)}
        for each in [] if self.may_keep_state(function) else self.statements:
            if each.reads & self.places.keys() and not each.defines and each not in needed:
                is_import = isinstance(each.node, statements.IMPORTS)
                idle.setdefault(each.part, set()).update([] if is_import else each.numbers)
        steps: list[Step] = []
        for at, (_, step, _, _) in enumerate(self.parts[:end]):
            if isinstance(step, Calls):
                step = step._replace(setup="", groups=[])
            elif isinstance(step, Rows):
                step = Code("")
            elif isinstance(step, Code):
                step = step._replace(left_out=step.left_out | idle.get(at, set()))
            steps.append(step)
        return steps


def _parts(cell: Cell, source: str, lenient: set[str]) -> Iterator[Part]:
    """Yield a cell's code. If several `lenient` functions share a syntax error, part them."""
    if module := WRITES_MODULE.match(source):
        yield Part(cell, Module(module[1], source[module.end() :]))
        return
    python = names_in(source).python
    code = Code(python, notebook.is_locked(cell), has_lazy_annotations=bool(lenient))
    if len(defined_by_text(source) & lenient) < 2 or parse(python)[1]:
        yield Part(cell, code)
        return
    above = ""  # blank lines keep the numbers of the others
    for piece in statements.pieces(python):
        yield Part(cell, code._replace(python=above + piece), is_piece=True)
        above += "\n" * piece.count("\n")

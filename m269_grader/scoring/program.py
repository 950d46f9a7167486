"""A notebook as the steps of a job, and the part of it that one check needs."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from m269_coach.fixes.bench import Snippet, Start
from m269_grader.analysis import notebook, statements
from m269_grader.analysis.names import closure, defined_by_text, names_in, parse
from m269_grader.analysis.notebook import Cell
from m269_grader.checks.check import Check
from m269_grader.course.assignment import WholeCells
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.protocol import Calls, Code, Data, Module, Rows, Step, Whole
from m269_grader.scoring.calls import calls_of

WRITES_MODULE = re.compile(r"\s*%%writefile +((?:\w+/)*\w+\.py) *\n")


class Part(NamedTuple):
    """A step of a program, the cell that it comes from, and the check that it runs, if any."""

    cell: Cell
    step: Step
    check: Check | None = None
    is_piece: bool = False  # of a cell that doesn't parse as a whole


@dataclass(frozen=True, eq=False)
class PlacedStatement(statements.Statement):
    """A statement, with the index of the program's part that it is in."""

    part: int
    is_given: bool


@dataclass(frozen=True)
class Program:
    r"""One notebook, ready to run. Its methods take a check by its name.

    >>> from m269_grader.checks.check import Requirement
    >>> cell = notebook.new_cell("code", "TWO = 2\nunused = 3\ndef double(n): return TWO * n")
    >>> test = notebook.new_cell("code", "", {"nbgrader": {"grade": True, "grade_id": "t"}})
    >>> program = Program.of([cell, test], {"t": Check("double", [Requirement("right", 1)])})
    >>> [statement.text for statement in program.needed_by("double")]
    ['TWO = 2', 'def double(n): return TWO * n']

    Attributes:
        parts: Its steps, in order.
        files: What is put beside it, besides the instructor's files.
        failed: Once it has run, each statement's error, by its part and its number.
        tested: The answers that have tests of their own, besides those that its checks name.
        given: The text of any of the instructor's statements that are in cells with no lock.
    """

    parts: list[Part]
    files: list[Data] = field(default_factory=list)
    failed: dict[tuple[int, int], str] = field(default_factory=dict)
    tested: frozenset[str] = frozenset()
    given: Collection[str] = ()

    @classmethod
    def of(
        cls, cells: list[Cell], checks: Mapping[str, Check], whole: WholeCells | None = None
    ) -> "Program":
        """Return the program for these cells. They are run `whole`, or a statement at a time."""
        parts = _whole_parts(cells, checks, whole) if whole else _statement_parts(cells, checks)
        return cls([*parts])

    @property
    def steps(self) -> list[Step]:
        """The step of each part."""
        return [part.step for part in self.parts]

    def after(self, results: list[StepResult]) -> "Program":
        """Return the program as it ran: with its errors, and without what had to be stopped."""
        parts, failed = [], dict[tuple[int, int], str]()
        for at, (part, result) in enumerate(zip(self.parts, results)):
            if result.stopped and isinstance(part.step, Code):
                part = part._replace(step=part.step._replace(left_out=frozenset(result.stopped)))
            parts.append(part)
            failed |= {(at, number): error for number, error in result.failed.items()}
        return replace(self, parts=parts, failed=failed)

    def python(self, part: int) -> str:
        """Return a part's code, or an empty string if it has none."""
        step = self.parts[part].step
        if isinstance(step, Whole):
            return names_in(step.source).python
        return step.python if isinstance(step, Code) else ""

    def edited(self, at: int, python: str) -> "Program":
        """Return the program with other code in one part."""
        old = self.parts[at].step
        assert isinstance(old, Code | Whole)
        new = old._replace(python=python) if isinstance(old, Code) else old._replace(source=python)
        parts = [*self.parts[:at], self.parts[at]._replace(step=new), *self.parts[at + 1 :]]
        return replace(self, parts=parts)

    def noted(self) -> "Program":
        """Return the program with the assertions noted in each whole cell but the answers."""
        parts = [
            part._replace(step=part.step._replace(is_noted=not notebook.is_answer(part.cell)))
            if isinstance(part.step, Whole)
            else part
            for part in self.parts
        ]
        return replace(self, parts=parts)

    def with_check(self, check: Check) -> "Program":
        """Return the program with other cases for the function that this check is about."""
        at = self.places[check.name]
        part = self.parts[at]._replace(step=calls_of(check), check=check)
        return replace(self, parts=[*self.parts[:at], part, *self.parts[at + 1 :]])

    @cached_property
    def places(self) -> dict[str, int]:
        """The index of the part that runs each check, by the check's name."""
        return {part.check.name: at for at, part in enumerate(self.parts) if part.check}

    @cached_property
    def tasks(self) -> set[str]:
        """The names of the answers that are marked in their own right."""
        checks = (part.check for part in self.parts if part.check)
        return {check.name for check in checks if not check.is_test_cell} | self.tested

    def check(self, name: str) -> Check:
        """Return the check of that name."""
        found = self.parts[self.places[name]].check
        assert found
        return found

    @cached_property
    def modules(self) -> list[Module]:
        """The student's own modules."""
        return [part.step for part in self.parts if isinstance(part.step, Module)]

    @cached_property
    def statements(self) -> list[PlacedStatement]:
        """All the statements at the top level of its cells."""
        found = []
        module_words = {word for each in self.modules for word in re.findall(r"\w+", each.text)}
        for at, part in enumerate(self.parts):
            for statement in statements.statements(self.python(at)):
                facts = dict(vars(statement))
                if isinstance(statement.node, statements.IMPORTS):
                    facts["reads"] = module_words  # their own module may use any of those
                elif not (statement.node or part.is_piece):  # even its `def` may be misspelt
                    facts["binds"] = statement.binds | {notebook.grade_id(part.cell)} - {""}
                is_given = notebook.is_locked(part.cell) or (
                    statement.text.strip() in self.given and not notebook.is_answer(part.cell)
                )
                found.append(PlacedStatement(**facts, part=at, is_given=is_given))
        return found

    def before(self, name: str) -> list[PlacedStatement]:
        """Return the statements that have run when a check is reached."""
        return [statement for statement in self.statements if statement.part < self.places[name]]

    def needed_by(self, name: str, known: Collection[str] = ()) -> list[PlacedStatement]:
        """Return the statements that a check rests on, if the `known` names are supplied."""
        return statements.needed(self.before(name), {*self.check(name).depends_on}, known)

    def errors_in(self, some: list[PlacedStatement]) -> list[str]:
        """Return the errors that these statements had when the program ran."""
        places = [(statement.part, number) for statement in some for number in statement.numbers]
        return [self.failed[place] for place in places if self.failed.get(place)]

    def start_of(self, function: str) -> Start:
        """Return a function and the code that it needs, as the search for fixes takes them.

        It is used on the model answer. Only the function itself is marked as open to edits.
        """
        needed = self.needed_by(function)
        at = max(n for n, statement in enumerate(needed) if statement.defines == function)
        return Start(tuple(Snippet(s.text, is_given=n != at) for n, s in enumerate(needed)), at, "")

    def header_of(self, function: str) -> str:
        """Return a function's name and parameters, such as `f(a, b=1)`, or a class's name."""
        node = [each.node for each in self.needed_by(function) if each.defines == function][-1]
        if isinstance(node, ast.FunctionDef):
            return f"{function}({ast.unparse(node.args)})"
        return function

    def reached_by(self, name: str) -> list[str]:
        """Return the other checked functions that a check's code calls, or uses a result of."""
        return self._other_checks(name, self.needed_by(name))

    def called_by(self, name: str, known: Collection[str] = ()) -> list[str]:
        """Return the other checked functions that a check's code may call itself."""
        code = [statement for statement in self.before(name) if statement.is_code]
        needed = statements.needed(code, {*self.check(name).depends_on}, known)
        return self._other_checks(name, needed)

    def _other_checks(self, name: str, some: list[PlacedStatement]) -> list[str]:
        """Return the other checked names that a check's cases, or these statements, read."""
        reads = {*self.check(name).depends_on}.union(*(statement.reads for statement in some))
        return [other for other in self.places if other in reads and other != name]

    def may_keep_state(self, name: str, known: Collection[str] = ()) -> bool:
        """Tell whether one of a check's calls could depend on earlier ones."""
        return bool(self.modules) or any(s.may_keep_state for s in self.needed_by(name, known))

    def lead_up(self, name: str, end: int | None = None) -> list[Step]:
        """Return the steps that run the notebook again up to part `end`, before a check is retried.

        No check's cases are run. Nor are the student's own trial calls, unless the checked function
        may keep state from them.
        """
        idle = self._students_tries(name) if self.tested or not self.may_keep_state(name) else {}
        steps: list[Step] = []
        for at, step in enumerate(self.steps[:end]):
            if isinstance(step, Calls):
                step = step._replace(setup="", groups=[])
            elif isinstance(step, Rows):
                step = Code("")
            elif isinstance(step, Code):
                step = step._replace(left_out=step.left_out | idle.get(at, set()))
            elif isinstance(step, Whole) and at in idle:
                step = step._replace(source=statements.without(self.python(at), idle[at]))
            steps.append(step)
        return steps

    def _students_tries(self, name: str) -> dict[int, set[int]]:
        """Return the statements, such as `print(f(3))`, that only try out a checked function.

        The check called `name` doesn't need them, so a second run can skip them. They are given as
        statement numbers, by the index of their part of the program.
        """
        idle: dict[int, set[int]] = {}
        needed = {*self.needed_by(name)}
        for statement in self.statements:
            is_definition = statement.defines or isinstance(statement.node, statements.IMPORTS)
            if statement.reads & self.tasks and not (is_definition or statement in needed):
                idle.setdefault(statement.part, set()).update(statement.numbers)
        return idle


def _check_in(cell: Cell, checks: Mapping[str, Check]) -> Check | None:
    """Return the check behind a cell, if it has one."""
    return checks.get(notebook.grade_id(cell)) if notebook.is_check(cell) else None


def _whole_parts(
    cells: list[Cell], checks: Mapping[str, Check], whole: WholeCells
) -> Iterator[Part]:
    """Yield a part for each code cell. One that is tagged to be skipped has no code."""
    for cell in filter(notebook.is_code, cells):
        source = cell["source"] if notebook.runs(cell) else ""
        seconds = whole.seconds if source.strip() else 0
        yield Part(cell, Whole(source, seconds, notebook.is_check(cell)), _check_in(cell, checks))


def _statement_parts(cells: list[Cell], checks: Mapping[str, Check]) -> Iterator[Part]:
    """Yield the steps that run a notebook: each cell's code, then any hidden cases that it has.

    A check cell's code below its hidden cases isn't run. The cases are told which of the student's
    other functions they can reach.
    """
    tasks = {check.name for check in checks.values()}
    needs: dict[str, set[str]] = {}  # of each function, as it was last defined
    for cell in filter(notebook.runs, cells):
        check = _check_in(cell, checks)
        source = notebook.REGIONS.split(cell["source"])[0] if check else cell["source"]
        yield from _code_parts(cell, source, tasks)
        names = names_in(source)
        needs |= {name: names.needs.get(name, set()) for name in names.functions}
        if check and check.table:
            yield Part(cell, Rows(check.name, check.table.function), check)
        elif check:
            helpers = sorted(closure({*check.depends_on}, needs) & needs.keys() - {check.name})
            yield Part(cell, calls_of(check)._replace(helpers=helpers), check)


def _code_parts(cell: Cell, source: str, tasks: set[str]) -> Iterator[Part]:
    """Yield the steps that run one cell: usually one, for its code or for the module it writes.

    A cell with a syntax error that defines several of the marked functions, the `tasks`, is split
    into pieces, so that the error doesn't cost them all.
    """
    if module := WRITES_MODULE.match(source):
        yield Part(cell, Module(module[1], source[module.end() :]))
        return
    python = names_in(source).python
    code = Code(python, notebook.is_locked(cell), has_lazy_annotations=True)
    if len(defined_by_text(source) & tasks) < 2 or parse(python)[1]:
        yield Part(cell, code)
        return
    above = ""  # blank lines keep the numbers of the others
    for piece in statements.pieces(python):
        yield Part(cell, code._replace(python=above + piece), is_piece=True)
        above += "\n" * piece.count("\n")

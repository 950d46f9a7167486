"""The steps that a student's process can be asked to take, and the events that it logs."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from m269_coach.complexity.growth import GrowthPlan
from m269_coach.complexity.rules import Rules
from m269_grader.course.allowances import Allowances


class Group(NamedTuple):
    """Cases that share a limit of processor time. Each is only its code and the keys to type."""

    seconds: float
    cases: list[tuple[str, Sequence[str]]]
    plans: Mapping[int, GrowthPlan] = {}  # of those that are tried at several sizes, by number


class Calls(NamedTuple):
    """The cases to try on one function."""

    function: str  # its name in the cases
    defined_as: str  # its name in the notebook
    setup: str  # Python that defines the other names in the cases
    groups: list[Group]  # one for each requirement
    helpers: Sequence[str] = ()  # the notebook's other functions that it can reach
    afresh: Sequence[str] = ()  # statements to run again before each case
    uses: Sequence[str] = ()  # the notebook's other definitions that the cases name
    rules: Rules | None = None  # with them, a last group of observations says what was called


class Rows(NamedTuple):
    """A student's own test table for a function, to be turned into cases."""

    table: str
    function: str


class Whole(NamedTuple):
    """A cell to run just as a kernel does, with all of its outputs. It gives a `CellRun`.

    If it `is_noted`, its assertions are rewritten so that a failed one's values can be shown.
    One that `is_a_test` may put its own function in the place of a stand-in, to see it called.
    """

    source: str
    seconds: float
    is_a_test: bool = False
    is_noted: bool = False


class Code(NamedTuple):
    """A cell's Python, to run a statement at a time. If it `is_given`, every student has it."""

    python: str
    is_given: bool = False
    has_lazy_annotations: bool = False  # as from Python 3.14 on, so that none can fail
    left_out: frozenset[int] = frozenset()  # the numbers of statements that aren't run


class Module(NamedTuple):
    """A module of the student's, to put beside the notebook."""

    path: str
    text: str


class Data(NamedTuple):
    """Any other file to put there, which is done before every other step."""

    path: str
    content: bytes


class Without(NamedTuple):
    """Take these files away, as the student doesn't have them."""

    paths: Sequence[str]


class StandIns(NamedTuple):
    """Statements that give some names their right values, whatever the cells then do to them."""

    python: Sequence[str]
    names: Sequence[str]


class Paste(NamedTuple):
    """A case to run as a new cell, among the notebook's own names."""

    text: str
    keys: Sequence[str]
    seconds: float
    followed: Sequence[str]  # the functions to follow step by step
    faulty: Sequence[int] = ()  # the lines around which to keep the steps, if there are many

    @property
    def calls(self) -> Calls:
        """The same case as `Calls`, by which its observation is read."""
        return Calls("", "", "", [Group(self.seconds, [(self.text, self.keys)])])


@dataclass(frozen=True)
class Restart:
    """Forget what the cells have done."""


@dataclass(frozen=True)
class Leftovers:
    """Give the files that the cells have written, for the next notebook."""


class Task(NamedTuple):
    """Work of ours that runs untrusted code and returns data, such as the search for a fix."""

    key: Hashable  # tasks with equal keys give the same, so only one is run
    work: Callable[[Callable[[], object]], object]  # its argument gives a sign of life


FileStep = Module | Data | Without | Leftovers
Step = Code | Calls | Rows | Whole | StandIns | Paste | Restart | Task | FileStep
WHOLE = -1  # in place of a statement's number: reading the cell, or making a check's calls


class Job(NamedTuple):
    """The steps to take, but for those statements, by step and number, that are left out.

    >>> calls = Calls("f", "f", "x = 1", [Group(2, [("f(x)", ())])])
    >>> Job([Code("import math", is_given=True), Code("def f(n): ..."), calls], set()).public()
    ([('import math', False)], ['x = 1'], ['f(x)'])
    """

    steps: list[Step]
    left_out: set[tuple[int, int]]
    allowances: Allowances = Allowances()

    @property
    def longest_cell(self) -> float:
        """The most seconds that any whole cell may take, or 0 if the job has none."""
        return max((step.seconds for step in self.steps if isinstance(step, Whole)), default=0)

    def public(self) -> tuple[list[tuple[str, bool]], list[str], list[str]]:
        """Return the given cells, the setups and the cases' code, which every student's job has.

        They hold no student's work, so a worker can compile them once for all the processes it
        forks.
        """
        given = [step for step in self.steps if isinstance(step, Code) and step.is_given]
        cells = [(step.python, step.has_lazy_annotations) for step in given]
        checks = [step for step in self.steps if isinstance(step, Calls)]
        cases = [code for check in checks for group in check.groups for code, _ in group.cases]
        return cells, [check.setup for check in checks], cases


# A line of the process's log is: event, step, statement, text.
Event = IntEnum("Event", "BEGAN PRINTED FAILED STOPPED OBSERVED FOUND FINISHED")

Brief = Annotated[str, Meta(max_length=300)]


class Place(NamedTuple):
    """A line that led to an error."""

    cell: Brief  # a name that only its cell's lines share, or nothing in a file
    function: Brief
    line: int
    code: Brief


class Compared(Struct, frozen=True):
    """What a failed assertion compared. Each pair has the left side first."""

    place: Place
    relation: Brief
    sides: tuple[str, str]
    differences: tuple[str, str]  # how that side differs from the other, in words


class CellError(Struct, frozen=True):
    """What stopped a cell that was run whole."""

    name: Brief
    text: Brief
    places: Annotated[list[Place], Meta(max_length=6)] = []  # from the cell's own line inwards
    compared: Compared | None = None
    loop_values: Annotated[list[Brief], Meta(max_length=6)] = []  # at the cell's own line


class CellRun(Struct):
    """What a whole cell gave: its outputs, as a notebook has them, and its first error."""

    outputs: list[dict[str, Any]]
    error: CellError | None = None

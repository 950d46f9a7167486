"""A check: the cases behind one graded cell."""

from collections import UserList
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from m269_coach.cases import StoredFunction, Transcript
from m269_coach.complexity.rules import Rules
from m269_util import Case, Equals, Runs, Valid

PASSES = "its tests pass"  # the one requirement of a test cell


class Cases(UserList[Case]):
    """A list of cases. It has a type of its own so that the coach's code can store it."""


@dataclass(frozen=True)
class Requirement:
    """A named share of a check's marks, which is earned by passing all of its cases.

    Attributes:
        name: What the student reads.
        marks: With 0, it is only advice.
        cases: The smallest first.
        seconds: The processor time for all of them together.
        is_side_effect: Whether they look at what a call leaves behind, and not at its result.
        cause: An author's function, as Python, that may say why the judge can't see a result.
        kind_of_input: For a student's own table, what a row must try to earn this.
        visible: The numbers of the cases that prove nothing, such as those that the notebook shows.
        practised: The numbers of those that the handout's coach gives away.
    """

    name: str
    marks: float
    cases: Cases = field(default_factory=Cases)
    seconds: float = 0
    is_side_effect: bool = False
    cause: str = ""
    kind_of_input: str = ""
    visible: list[int] = field(default_factory=list)
    practised: list[int] = field(default_factory=list)


class KnownMistake(NamedTuple):
    """A wrong answer that the grader can recognise by how it fails, and the hint to give for it.

    One with no name is an answer that doesn't even try.
    """

    name: str
    hint: str
    sign: str  # a pattern that the code must have too
    fingerprints: list[str]  # of its failures in each requirement, or "" where it has none


class TableTargets(NamedTuple):
    """The right and wrong versions of a function, on which a student's own tests are marked.

    Their test table should pass the right one and catch each wrong one. Its check has a requirement
    for each version.
    """

    function: str
    versions: list[str]  # Python that defines `defined_as`: the answer, then each mistake
    defined_as: str


@dataclass(frozen=True, eq=False)
class Check:
    """All that marks one graded cell.

    >>> from m269_util import Equals
    >>> cases = Cases([Case("double(2)", Equals(4))])
    >>> Check("double", [Requirement("it doubles", 1, cases)]).depends_on
    ['double']
    >>> Check.of_test_cell("q1", 2, "assert total == add(1, 2)", ["add", "total"]).depends_on
    ['add', 'total']

    Attributes:
        name: The function, class or table that it is about, or else its cell's column.
        requirements: What its marks are shared among.
        setup: Python that runs first, to define names that the cases use.
        uses: The notebook's other definitions and variables that the cases name.
        known: The mistakes that it can recognise.
        rules: What an answer may not use, and whether it must be recursive.
        table: For a student's own table, what that is tried on.
        hidden_files: The files that only the grader has.
        subjects: For a test cell, the answers that it is there to test.
    """

    name: str
    requirements: list[Requirement]
    setup: str = ""
    uses: list[str] = field(default_factory=list)
    known: list[KnownMistake] = field(default_factory=list)
    rules: Rules | None = None
    table: TableTargets | None = None
    hidden_files: list[str] = field(default_factory=list)
    subjects: tuple[str, ...] = ()

    @classmethod
    def of_test_cell(
        cls, name: str, marks: float, code: str, uses: list[str], subjects: tuple[str, ...] = ()
    ) -> "Check":
        """Return the check for a cell of nbgrader's tests. Its one case is that the cell runs."""
        requirement = Requirement(PASSES, marks, Cases([Case(code, Runs())]))
        return cls(name, [requirement], uses=uses, subjects=subjects)

    @property
    def is_test_cell(self) -> bool:
        """Whether this is an ordinary cell of nbgrader tests, which nbgrader's rule scores."""
        cases = self.requirements[0].cases
        return bool(cases) and type(cases[0].expected) is Runs

    @property
    def depends_on(self) -> list[str]:
        """The notebook's names that its cases use."""
        return self.uses if self.is_test_cell else [self.name, *self.uses]

    @property
    def marked(self) -> list[Requirement]:
        """The requirements that carry marks."""
        return [requirement for requirement in self.requirements if requirement.marks]

    @property
    def marked_cases(self) -> list[Case]:
        """The test cases of all the requirements that carry marks, in order."""
        return [case for requirement in self.marked for case in requirement.cases]


class Judges(NamedTuple):
    """The source code of an author's functions that decide whether a result is right.

    `read` picks out the part that matters, and `compare` sets it against the right one. A
    `validator` judges a result by itself instead. Each is empty if the author gave none.
    """

    read: str = ""
    compare: str = ""
    validator: str = ""

    def case(self, code: str, keys: Sequence[str], right: list[Any], inputs: Any = None) -> Case:
        """Return a test case that runs `code`, types `keys`, and is judged by these functions.

        `right` has the results to accept, with the model answer's first.
        """
        read, compare = (StoredFunction(text) if text else None for text in self[:2])
        if self.validator:
            return Case(code, Valid(StoredFunction(self.validator), right[0]), keys or (), inputs)
        expected = (Transcript if keys else Equals)(right[0], right[1:] or (), read, compare)
        return Case(code, expected, keys or ())

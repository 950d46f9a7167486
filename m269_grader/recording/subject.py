"""What a study is asked, and what it finds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from m269_coach.fixes.bench import Start
from m269_grader.recording.secrets import Secrets
from m269_util import Case

# The code that lists the types of a table's columns, or that of an array's items.
DTYPES = "[*map(str, {0}.dtypes if hasattr({0}, 'columns') else [getattr({0}, 'dtype', '')])]"


class PlannedCell(NamedTuple):
    """A code cell of the model answer: as students see it, and with any hidden tests."""

    visible: str
    whole: str
    check: str = ""  # its name, if it is a test
    is_answer: bool = False
    variables: Sequence[str] = ()  # the answers of that kind which it tests
    is_public: bool = True  # unless what it passes to a function may be an answer


class PlannedSubject(NamedTuple):
    """A function or class of the model answer's, and the test cells that are about it."""

    name: str
    checks: list[str]
    answer: Start


class Plan(NamedTuple):
    """One notebook to study.

    Attributes:
        cells: Its code.
        subjects: Its functions and classes that have tests.
        given: The names that the code which students see defines or imports.
        secrets: Those of its hidden tests.
        for_the_coach: Whether to choose the new inputs for a handout too, which takes longer.
    """

    cells: Sequence[PlannedCell]
    subjects: Sequence[PlannedSubject]
    given: Collection[str]
    secrets: Secrets
    for_the_coach: bool = False


class Example(NamedTuple):
    """A case, and the test cell that it comes from or is like. With none, it is like them all."""

    case: Case
    check: str = ""


@dataclass(frozen=True, eq=False)
class Subject:
    """The cases for one function or class. Each expects what the model answer did.

    Attributes:
        name: Its name.
        checks: The test cells that are about it.
        visible: The calls whose results a student can read in the tests.
        hidden: The tests' other calls that have only one right result.
        unpinned: Those whose results the tests don't pin down.
        new: New inputs, the smallest first.
        practice: The few of those that a handout gets.
    """

    name: str
    checks: list[str]
    visible: list[Example] = field(default_factory=list)
    hidden: list[Example] = field(default_factory=list)
    unpinned: list[Example] = field(default_factory=list)
    new: list[Example] = field(default_factory=list)
    practice: list[Example] = field(default_factory=list)

    @property
    def examples(self) -> list[Example]:
        """Every case that it has."""
        return [*self.visible, *self.hidden, *self.unpinned, *self.new]


class Variable(NamedTuple):
    """A variable's value as plain data, the name of its type, and the types of any columns."""

    value: Any
    kind: str
    dtypes: list[str]


@dataclass(frozen=True)
class Study:
    """What has been learned of one notebook. `variables` are by test cell, and then by name."""

    subjects: list[Subject] = field(default_factory=list)
    variables: Mapping[str, Mapping[str, Variable]] = field(default_factory=dict)
    secrets: Secrets = Secrets(frozenset(), frozenset())  # noqa: RUF009

    def subject(self, name: str, checks: Sequence[str]) -> Subject | None:
        """Return the subject of that name which the last of these test cells would meet."""
        named = [each for each in self.subjects if each.name == name]
        met = [each for each in named if {*each.checks} & {*checks}]
        return met[-1] if met else next(iter(named), None)

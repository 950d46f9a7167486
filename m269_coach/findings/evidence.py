"""What findings are drawn from: the student's own code, and how it did on each case."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from m269_coach.cases import is_judged_alike
from m269_coach.findings.finding import Finding, Kind
from m269_util import Case, CodeLine, Observation


class Outcome(NamedTuple):
    """How one case went.

    Attributes:
        requirement: The name of the one that it tests, unless that says nothing of its result.
        case: What was run, and what was expected.
        seen: What the code did.
        has_passed: Whether that was as expected.
        is_side_effect: Whether the case looks at what a call leaves behind, and not at its result.
        was_tried: False if it comes after a case that never ended.
    """

    requirement: str
    case: Case
    seen: Observation
    has_passed: bool
    is_side_effect: bool = False
    was_tried: bool = True

    def is_judged_like(self, other: "Outcome") -> bool:
        """Tell whether two cases look at the same part of what a call does."""
        same_judge = is_judged_alike(self.case.expected, other.case.expected)
        return same_judge and self.is_side_effect == other.is_side_effect


@dataclass(frozen=True)
class OwnCode:
    r"""A function or class of the student's, which starts at `line` of its cell.

    >>> code = OwnCode("half", "def half(n):\n    return n / 0", line=3)
    >>> code.holds(CodeLine("half", 4, "return n / 0")), code.tree.body[0].lineno
    (True, 4)
    """

    name: str
    text: str
    line: int = 1
    cell: str = ""

    @cached_property
    def tree(self) -> Any:
        """Its syntax tree, with the line numbers of its cell."""
        return ast.parse(self.as_placed).body[0]

    @property
    def as_placed(self) -> str:
        """Its text, below enough blank lines to give it the line numbers of its cell."""
        return "\n" * (self.line - 1) + self.text

    def holds(self, line: CodeLine) -> bool:
        """Tell whether a line from a traceback is one of this definition's.

        A call can be stopped on a `def` line, before it has done anything, so that doesn't count.
        """
        if line.code.startswith("def ") and line.code.endswith(":"):
            return False
        own = dict(enumerate(self.text.split("\n"), start=self.line))
        return line.number in own and own[line.number].strip()[:200] == line.code

    def finding(self, kind: Kind, text: str, topic: str, line: int) -> Finding:
        """Return a finding about one of its lines."""
        return Finding(kind, text, topic, definition=self.name, cell=self.cell, lines=[line])


@dataclass(frozen=True)
class Evidence:
    """All that was seen of one function or class.

    Attributes:
        name: The function's.
        code: Its definition, and those of any helpers that the student invented.
        outcomes: How each case went, in the author's order.
        shown: The failing case that the student is shown, if there is one.
        keeps_state: Whether an experiment has shown that earlier calls change its results.
        starts_afresh: Whether the shown call is the first, so that nothing is left from others.
        helping_lines: Those at which a change puts the shown call right.
        is_fixed: Whether that change passes every case.
    """

    name: str
    code: Sequence[OwnCode]
    outcomes: Sequence[Outcome]
    shown: Outcome | None = None
    keeps_state: bool = False
    starts_afresh: bool = True
    helping_lines: Sequence[int] = ()
    is_fixed: bool = False

    @cached_property
    def failed(self) -> list[Outcome]:
        """The cases that were tried, and failed."""
        return [each for each in self.outcomes if each.was_tried and not each.has_passed]

    @property
    def has_endless_case(self) -> bool:
        """Whether a case was stopped for taking too long."""
        return any(each.seen.is_endless for each in self.outcomes)

    @property
    def definition(self) -> OwnCode | None:
        """The code of the function or class itself."""
        return next((each for each in self.code if each.name == self.name), None)

    def owner_of(self, line: CodeLine) -> OwnCode | None:
        """Return the student's definition that has this line, if one has."""
        return next((each for each in self.code if each.holds(line)), None)


def as_code(node: ast.AST) -> str:
    """Return part of the student's code as Python writes it. It can't write all that it reads."""
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return "..."


def variables_in(nodes: Sequence[ast.AST]) -> set[str]:
    """Return the parameters, and the names that are given a value, among these nodes."""
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return assigned | {node.arg for node in nodes if isinstance(node, ast.arg)}


def with_own_lines(seen: Observation, code: Sequence[OwnCode]) -> Observation:
    """Return an observation whose error quotes no line of a given helper, or of another task."""
    own = [line for line in seen.lines if any(each.holds(line) for each in code)]
    return replace(seen, lines=own[-1:])

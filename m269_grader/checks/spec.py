"""Hidden cases with their expected values, as a source notebook's check cell stores them."""

import ast
import base64
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from m269_coach.cases import Case
from m269_coach.complexity import growth
from m269_coach.complexity.growth import Series
from m269_coach.complexity.rules import Rules
from m269_grader.course.errors import Problem
from m269_grader.sandbox.protocol import Calls, Group, steady

FORMAT = 2
WATCHED = 10  # code may take so many times as long while a rule is looked out for


class HiddenCase(NamedTuple):
    """A case, with every value that counts as right. The reference's is first."""

    code: str
    keys: list[str]
    right: list[Any]
    visible: bool
    is_practice: bool = False  # the handout's coach gives it away
    raises: Sequence[str] = ()
    inputs: Sequence[Any] = ()
    series: Series | None = None

    def at(self, number: int) -> "HiddenCase":
        """Return the ordinary case for one of its sizes."""
        one = Case(self.code, [], self.right, inputs=self.inputs, series=self.series).at(number)
        return self._replace(code=one.code, right=[*one.right], inputs=one.inputs, series=None)

    def stored(self) -> tuple[Any, ...]:
        """Return it as a literal, with no fields that most cases leave empty."""
        is_plain = not (self.raises or self.inputs or self.series)
        return self[:5] if is_plain else (*self[:-1], self.series and tuple(self.series))


@dataclass(frozen=True)
class HiddenRequirement:
    """A requirement, with each judge as Python that binds the name `judge`."""

    name: str
    marks: float
    read: str
    agree: str
    side_effect: bool
    seconds: float
    cases: list[HiddenCase]
    cause: str = ""
    validator: str = ""

    def judged(self, case: HiddenCase) -> Case:
        """Return one of its cases, with its judges."""
        judges = self.read, self.agree, self.validator * (not case.raises)
        return Case(
            case.code, case.keys, case.right, *judges, case.inputs, case.raises, case.series
        )


class OwnTable(NamedTuple):
    """What a student's own table is tried on. Its check has a requirement for each version."""

    function: str
    versions: list[str]  # Python that defines `defined_as`: the answer, then each mistake
    defined_as: str


class Known(NamedTuple):
    """How a mistake behaves. One with no name is an answer that doesn't even try."""

    name: str
    hint: str
    sign: str  # a pattern that the code must have too
    prints: list[str]  # for each requirement, a fingerprint of its failures, if it has any


@dataclass(frozen=True, eq=False)
class HiddenCheck:
    """All that marks one function or class, or else the `table` of that name."""

    function: str
    setup: str
    requirements: list[HiddenRequirement]
    known: list[Known] = field(default_factory=list)
    format: int = FORMAT
    mistakes: dict[str, tuple[str, str]] = field(default_factory=dict)  # what format 1 knows
    uses: list[str] = field(default_factory=list)  # the notebook's definitions that the cases name
    rules: Rules | None = None
    table: OwnTable | None = None
    hidden_files: list[str] = field(default_factory=list)

    @property
    def is_lenient(self) -> bool:
        """Whether one slip costs once. A course in format 1 keeps the marks that it had."""
        return self.format > 1

    @cached_property
    def cases(self) -> list[list[Case]]:
        """Those of each requirement with marks, with their judges."""
        return [[*map(each.judged, each.cases)] for each in self.requirements if each.marks]

    @cached_property
    def calls(self) -> Calls:
        """The only part that the student's process gets."""
        groups = []
        for each in self.requirements:
            series = {n: case.series for n, case in enumerate(each.cases) if case.series}
            seconds = each.seconds * (WATCHED if self.rules else 1) + growth.SECONDS * len(series)
            groups.append(Group(seconds, [(case.code, case.keys) for case in each.cases], series))
        name = self.function
        return Calls(name, name, self.setup, groups, uses=self.uses, rules=self.rules)


def region(check: HiddenCheck) -> str:
    """Return the lines that store `check` in its cell, just above the call of `test`."""
    requirements = [vars(r) | {"cases": [c.stored() for c in r.cases]} for r in check.requirements]
    data = {"function": check.function, "setup": check.setup, "requirements": requirements}
    parts = {
        "rules": check.rules and tuple(check.rules),
        "table": check.table and tuple(check.table),
    }
    lists = {"known": [*map(tuple, check.known)], "uses": check.uses, "files": check.hidden_files}
    text = steady(data | parts | lists)
    packed = base64.b64encode(zlib.compress(text.encode(), 9)).decode()
    lines = f"from m269_grader import marker as test\ntest = test({FORMAT}, '{packed}')"
    return f"### BEGIN HIDDEN TESTS\n{lines}\n### END HIDDEN TESTS\n"


@lru_cache(maxsize=128)
def unpack(version: int, packed: str) -> HiddenCheck:
    """Undo the packing in `region`."""
    if version > FORMAT:
        raise Problem("this course was built by a newer m269. Upgrade this one.")
    data = ast.literal_eval(zlib.decompress(base64.b64decode(packed)).decode())
    requirements = [
        HiddenRequirement(**each | {"cases": [*map(_case, each["cases"])]})
        for each in data["requirements"]
    ]
    known, mistakes = [Known(*each) for each in data.get("known", [])], data.get("mistakes", {})
    rules = Rules(*data["rules"]) if data.get("rules") else None
    table = OwnTable(*data["table"]) if data.get("table") else None
    more = data.get("uses", []), rules, table, data.get("files", [])
    facts = data["function"], data["setup"], requirements, known, version, mistakes
    return HiddenCheck(*facts, *more)


def _case(stored: Sequence[Any]) -> HiddenCase:
    case = HiddenCase(*stored)
    return case._replace(series=Series(*case.series)) if case.series else case


@lru_cache(maxsize=128)
def find(source: str) -> HiddenCheck | None:
    """Return the hidden cases in a cell, if it has any."""
    found = re.search(r"^test = test\((\d+), '(.*)'\)$", source, re.MULTILINE)
    return unpack(int(found[1]), found[2]) if found else None

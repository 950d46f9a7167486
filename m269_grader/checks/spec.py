"""Hidden cases with their expected values, as a source notebook's check cell stores them."""

import ast
import base64
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from m269_coach.cases import Case
from m269_grader.checks.observation import Calls, Group, steady
from m269_grader.course import Problem

FORMAT = 2


class HiddenCase(NamedTuple):
    """A case, with every value that counts as right. The reference's is first."""

    code: str
    keys: list[str]
    right: list[Any]
    visible: bool
    is_practice: bool = False  # the handout's coach gives it away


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


class Known(NamedTuple):
    """How a mistake behaves. One with no name is an answer that doesn't even try."""

    name: str
    hint: str
    sign: str  # a pattern that the code must have too
    prints: list[str]  # for each requirement, a fingerprint of its failures, if it has any


@dataclass(frozen=True, eq=False)
class HiddenCheck:
    """All that marks one function."""

    function: str
    setup: str
    requirements: list[HiddenRequirement]
    known: list[Known] = field(default_factory=list)
    format: int = FORMAT
    mistakes: dict[str, tuple[str, str]] = field(default_factory=dict)  # what format 1 knows

    @property
    def is_lenient(self) -> bool:
        """Whether one slip costs once. A course in format 1 keeps the marks that it had."""
        return self.format > 1

    @cached_property
    def cases(self) -> list[list[Case]]:
        """Those of each requirement with marks, with their judges."""
        marked = (each for each in self.requirements if each.marks)
        return [[Case(c.code, c.keys, c.right, r.read, r.agree) for c in r.cases] for r in marked]

    @cached_property
    def calls(self) -> Calls:
        """The only part that the student's process gets."""
        groups = [Group(r.seconds, [(c.code, c.keys) for c in r.cases]) for r in self.requirements]
        return Calls(self.function, self.function, self.setup, groups)


def region(check: HiddenCheck) -> str:
    """Return the lines that store `check` in its cell, just above the call of `test`."""
    requirements = [vars(r) | {"cases": [*map(tuple, r.cases)]} for r in check.requirements]
    data = {"function": check.function, "setup": check.setup, "requirements": requirements}
    text = steady(data | {"known": [*map(tuple, check.known)]})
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
        HiddenRequirement(**each | {"cases": [HiddenCase(*c) for c in each["cases"]]})
        for each in data["requirements"]
    ]
    known, mistakes = [Known(*each) for each in data.get("known", [])], data.get("mistakes", {})
    return HiddenCheck(data["function"], data["setup"], requirements, known, version, mistakes)


@lru_cache(maxsize=128)
def find(source: str) -> HiddenCheck | None:
    """Return the hidden cases in a cell, if it has any."""
    found = re.search(r"^test = test\((\d+), '(.*)'\)$", source, re.MULTILINE)
    return unpack(int(found[1]), found[2]) if found else None

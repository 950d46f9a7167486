"""Hidden cases with their expected values, as a source notebook's check cell stores them."""

import ast
import base64
import re
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from m269_grader.checks.observation import Calls, Group, steady
from m269_grader.course import Problem

FORMAT = 1


class HiddenCase(NamedTuple):
    """A case, with every value that counts as right. The reference's is first."""

    code: str
    keys: list[str]
    right: list[Any]
    visible: bool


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


@dataclass(frozen=True, eq=False)
class HiddenCheck:
    """All that marks one function. `mistakes` has a name and a hint for each fingerprint."""

    function: str
    setup: str
    requirements: list[HiddenRequirement]
    mistakes: dict[str, tuple[str, str]]

    @cached_property
    def calls(self) -> Calls:
        """The only part that the student's process gets."""
        groups = [Group(r.seconds, [(c.code, c.keys) for c in r.cases]) for r in self.requirements]
        return Calls(self.function, self.function, self.setup, groups)


def region(check: HiddenCheck) -> str:
    """Return the lines that store `check` in its cell, just above the call of `test`."""
    requirements = [vars(r) | {"cases": [*map(tuple, r.cases)]} for r in check.requirements]
    data = {"function": check.function, "names": [], "setup": check.setup}
    text = steady(data | {"requirements": requirements, "mistakes": check.mistakes})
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
    return HiddenCheck(data["function"], data["setup"], requirements, data["mistakes"])


@lru_cache(maxsize=128)
def find(source: str) -> HiddenCheck | None:
    """Return the hidden cases in a cell, if it has any."""
    found = re.search(r"^test = test\((\d+), '(.*)'\)$", source, re.MULTILINE)
    return unpack(int(found[1]), found[2]) if found else None

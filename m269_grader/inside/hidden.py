"""Hidden cases as they travel to the marker, packed into a check cell."""

import ast
import base64
import re
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from types import CodeType
from typing import Any

FORMAT = 1


@dataclass(frozen=True)
class HiddenCase:
    """A case, with every value that counts as right. The reference's is first."""

    code: str
    keys: list[str]
    right: list[Any]
    visible: bool

    @cached_property
    def steps(self) -> tuple[CodeType, CodeType]:
        """The statements before the last line, and the expression on that line."""
        *before, last = ast.parse(self.code).body
        if not isinstance(last, ast.Expr):
            raise SyntaxError("its last line must be an expression")
        return (
            compile(ast.Module(before, []), "<case>", "exec"),
            compile(ast.Expression(last.value), "<case>", "eval"),
        )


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


@dataclass(frozen=True)
class HiddenCheck:
    """All that the marker needs. `names` are those in the cell's call of test()."""

    function: str
    names: list[str]
    setup: str
    requirements: list[HiddenRequirement]
    mistakes: dict[str, tuple[str, str]]


@cache
def define(source: str) -> dict[str, Any]:
    """Run `source` in a namespace of its own, and return that."""
    names: dict[str, Any] = {"__name__": "m269_hidden"}
    exec(source, names)
    return names


def region(check: HiddenCheck) -> str:
    """Return the lines that turn a check cell's `test` into the marker."""
    requirements = [
        vars(each) | {"cases": [(c.code, c.keys, c.right, c.visible) for c in each.cases]}
        for each in check.requirements
    ]
    text = repr(vars(check) | {"requirements": requirements})
    packed = base64.b64encode(zlib.compress(text.encode(), 9)).decode()
    return (
        "### BEGIN HIDDEN TESTS\n"
        "from m269_grader import marker as test\n"
        f"test = test({FORMAT}, '{packed}')\n"
        "### END HIDDEN TESTS\n"
    )


@cache
def unpack(version: int, packed: str) -> HiddenCheck:
    """Undo the packing in `region`."""
    if version > FORMAT:
        raise ValueError("this course was built by a newer m269; upgrade it")
    data = ast.literal_eval(zlib.decompress(base64.b64decode(packed)).decode())
    requirements = [
        HiddenRequirement(**each | {"cases": [HiddenCase(*c) for c in each["cases"]]})
        for each in data["requirements"]
    ]
    return HiddenCheck(**data | {"requirements": requirements})


def find(source: str) -> HiddenCheck | None:
    """Return the hidden cases in a cell, if it has any."""
    found = re.search(r"^test = test\((\d+), '(.*)'\)$", source, re.MULTILINE)
    return unpack(int(found[1]), found[2]) if found else None

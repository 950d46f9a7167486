"""Storing a check in its own cell of the source notebook, between nbgrader's hidden-test marks."""

import base64
import json
import re
import zlib
from functools import lru_cache
from typing import Any

import msgspec

from m269_coach import storing
from m269_coach.cases import load_trusted
from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.checks.check import Cases, Check
from m269_grader.course.errors import Problem
from m269_grader.migration.hidden_cases import upgraded_check

FORMAT = 3
MARKER = re.compile(r"(?m)^test = test\((\d+), '(.*)'\)$")


def region(check: Check) -> str:
    """Return the lines that store `check` in its cell, just above the call of `test`."""
    data = msgspec.to_builtins(check, enc_hook=lambda cases: storing.dumps([*cases]))
    packed = base64.b64encode(zlib.compress(json.dumps(data).encode(), 9)).decode()
    lines = f"from m269_grader import marker as test\ntest = test({FORMAT}, '{packed}')"
    return f"### BEGIN HIDDEN TESTS\n{lines}\n### END HIDDEN TESTS\n"


@lru_cache(maxsize=128)
def unpack(version: int, packed: str) -> Check:
    """Return the check that a region stores, given its two arguments."""
    if version > FORMAT:
        raise Problem("this course was built by a newer m269. Upgrade this one.")
    text = zlib.decompress(base64.b64decode(packed)).decode()
    if version < FORMAT:
        return upgraded_check(text)
    return msgspec.convert(json.loads(text), Check, dec_hook=_load_cases)


def _load_cases(_kind: type, text: Any) -> Cases:
    """Rebuild a requirement's cases, which are the one part that msgspec doesn't know."""
    return Cases(load_trusted(text))


def checks_in(source: Notebook) -> dict[str, Check]:
    """Return the checks that a source notebook stores, by their cells' grade ids."""
    return {
        notebook.grade_id(cell): unpack(int(found[1]), found[2])
        for cell in source["cells"]
        if notebook.is_check(cell) and (found := MARKER.search(cell["source"]))
    }

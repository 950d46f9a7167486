"""Failures that may be this computer's and not the student's. A person gives those marks."""

import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches

from m269_coach.fixes.syntax import error_in, repairs
from m269_grader.checks.result import ManualReview, NotRun
from m269_grader.scoring.follow_through import Scored

HERE = sys.version_info[:2]
IN_FIELD = r"""\b(?:[fF][rR]?|[rR][fF])(["'])(?:(?!\1).)*?\{[^{}\n]*"""
# The syntax that each newer Python brought, with a pattern that finds it.
SYNTAX = [
    ((3, 11), "`except*`", r"\bexcept\s*\*"),
    ((3, 11), "`*` in an index", r"\w\[(?:[^\[\]\n]*,)?\s*\*\w"),
    ((3, 12), "an f-string's own quotes inside its braces", IN_FIELD + r"\1.*?\1[^{}\n]*\}"),
    ((3, 12), "a backslash inside an f-string's braces", IN_FIELD + r"\\[^{}\n]*\}"),
    ((3, 12), "a line break inside an f-string's braces", IN_FIELD + r"(?<![\"')])\n[^{}]*\}.*\1"),
    ((3, 12), "type parameters", r"\b(def|class) +\w+\[.+\] *[(:]"),
    ((3, 12), "a `type` statement", r"(?m)^\s*type +\w+(\[.+\])? *="),
    ((3, 14), "a t-string", r"""(?<![\w"'\\])(?<!\w[ '])(?<=[\s(=,])t(["']).*\{.*\1"""),
    ((3, 14), "`except` with no brackets", r"\bexcept +\w*Error *, *\w*Error"),
]
# And the names and keyword arguments in its standard library.
LIBRARY = {
    "3.11": "math.cbrt math.exp2 operator.call enum.StrEnum datetime.UTC typing.Self typing.Never",
    "3.12": "itertools.batched math.sumprod random.binomialvariate typing.override int.is_integer",
    "3.13": "copy.replace math.fma statistics.kde typing.TypeIs typing.ReadOnly",
    "3.14": "functools.Placeholder operator.is_none operator.is_not_none heapq.heapify_max "
    "heapq.heappush_max heapq.heappop_max heapq.heapreplace_max heapq.heappushpop_max",
}
KEYWORDS = {"3.13": {"batched": "strict", "replace": "count"}, "3.14": {"map": "strict"}}
IN_ANY_VERSION = (
    r"indent|expected ':'|never closed|unmatched|does not match|outside|character|unterminated"
)
MISSING = [
    r"module '(?P<owner>[\w.]+)' has no attribute '(?P<name>\w+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<owner>[\w.]+)'",
    r"'(?P<owner>int)' object has no attribute '(?P<name>\w+)'",
]


def review(scored: Scored, named_python: str) -> ManualReview | None:
    """Return why a function's failures may not be the student's fault, if they may not.

    `named_python` is the version that their notebook was last run with, if that is newer than ours.
    """
    trial, modules = scored.best, scored.best.program.modules
    errors = [*scored.first.errors, *scored.found.errors]
    if scored.result.not_run is NotRun.NOT_DEFINED or any("NameError" in e for e in errors):
        errors += trial.program.errors_in(trial.statements)
    code = "\n".join([*(s.text for s in trial.own), *(module.text for module in modules)])
    unparsed = [statement.text for statement in trial.statements if not statement.node]
    unparsed += [module.text for module in modules if error_in(module.text)]
    ours = {"solutions", *(re.split("[./]", path)[0] for path in trial.scheme.support)}
    return lacking(errors, code, unparsed, named_python, ours)


def lacking(
    errors: list[str], code: str, unparsed: list[str], named: str, ours: set[str]
) -> ManualReview | None:
    """Return a request for marking by hand, if code fails for want of a package or newer Python.

    `errors` are those that the `code` raised, and `unparsed` its cells with syntax errors. `named`
    is the Python version that the student used, if known. The modules in `ours` do exist here.
    """
    newer = named if tuple(map(int, re.findall(r"\d+", named))) > HERE else ""
    reviews = [*_syntax(unparsed, newer), *_library(errors, code, newer, ours)]
    return reviews[0] if reviews else None


def _needs(version: str, what: str) -> ManualReview:
    """Return the review of code that needs a newer Python, for the reason `what`."""
    here = "{}.{}".format(*HERE)
    return ManualReview(f"Python {version}", f"{what}, and it was marked with Python {here}")


def _syntax(cells: list[str], newer: str) -> Iterator[ManualReview]:
    """Yield a review for each syntax error in these cells that a newer Python may accept."""
    for cell, error in ((cell, error) for cell in cells if (error := error_in(cell))):
        near = cell.split("\n")[max((error.lineno or 1) - 3, 0) :][:6]
        text = "\n".join(line[:300] for line in near if not line.lstrip().startswith("#"))
        for version, what, pattern in SYNTAX:
            if version > HERE and re.search(pattern, text):
                number = "{}.{}".format(*version)
                yield _needs(number, f"it uses {what}, which came in Python {number}")
        if newer and not (re.search(IN_ANY_VERSION, error.msg) or repairs(cell, usual=True)):
            yield _needs(newer, f"its line {error.lineno} may be valid in its own Python {newer}")


def _library(errors: list[str], code: str, newer: str, ours: set[str]) -> Iterator[ManualReview]:
    """Yield a review for each error that is due to a missing package, or to a newer library.

    Only what is in the student's own text is named: an error's words could come from anywhere.
    """
    words, text = set(re.findall(r"\w+", code)), "\n".join(errors)
    for name in re.findall(r"ModuleNotFoundError: No module named '(\w+)(?='(?!;))", text):
        if name in words - ours and not name.startswith("m269_"):
            yield ManualReview(
                f"the package {name}", f"it imports `{name}`, which the grader doesn't have"
            )
    found = [m.group("owner", "name") for pattern in MISSING for m in re.finditer(pattern, text)]
    for version, names in LIBRARY.items():
        for owner, name in (dotted.split(".") for dotted in names.split()):
            is_starred = f"name '{name}' is not defined" in text and f"{owner} import *" in code
            if (owner, name) in found or is_starred:
                yield _needs(version, f"it uses `{owner}.{name}`, which came in Python {version}")
    for version, keywords in KEYWORDS.items():
        for name, keyword in keywords.items():
            if re.search(rf"\b{name}\(\) takes", text) and f"{keyword}=" in code:
                yield _needs(version, f"`{name}` has had `{keyword}` only since Python {version}")
    for owner, name in found if newer else []:
        is_standard = owner in sys.stdlib_module_names and {owner, name} <= words
        if is_standard and not get_close_matches(name, dir(sys.modules.get(owner)), cutoff=0.75):
            yield _needs(newer, f"`{owner}.{name}` may exist in its own Python {newer}")

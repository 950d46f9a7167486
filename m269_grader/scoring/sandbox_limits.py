"""Failures of test cells that our way of running work may have caused, and what to change."""

import json
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.names import closure, names_in
from m269_grader.checks.result import ManualReview, NotRun
from m269_grader.course.allowances import Allowances
from m269_grader.course.folder import CONFIG
from m269_grader.sandbox.protocol import CellError
from m269_grader.sandbox.student.confinement import SYSTEM, environment
from m269_grader.scoring.cell_scores import RanCell, error_sentence, errors_behind
from m269_grader.scoring.missing_features import lacking
from m269_grader.scoring.scheme import Scheme

VARIABLE = re.compile(r"""(?:environ\s*\[|environ\.get\(|getenv\()\s*['"](\w+)""")
OUTSIDE = re.compile(r"""['"]((?:/|~/|[A-Z]:[\\/])\w[^'"*?{\n]*)""")  # a path's fixed start


QUIET = re.compile(  # code that catches errors, or looks outside and goes on if it finds nothing
    r"(?m)\b(except|suppress|unittest|pytest|doctest|environ|getenv|i?glob|rglob|walk|exists"
    r"|is_?file|is_?dir|subprocess|system)\b|^\s*(\w+ *= *)?!|^%%"
)


class Lack(NamedTuple):
    """Something that stock nbgrader's kernel has, and the setting that gives it, if one does."""

    signs: str  # a pattern for an error's name and text
    what: str
    setting: str = ""

    @property
    def review(self) -> ManualReview:
        """Why a person must give the marks of work that needs this."""
        advice = self.setting and f"To allow it, add to {CONFIG}: {self.setting}"
        return ManualReview(
            self.what, f"it may need {self.what}, which the grader doesn't allow", advice
        )


def _lacks(allowed: Allowances) -> list[Lack]:
    """Return each thing that the sandbox withholds, with the errors that show it to be missed."""
    memory = rf"MemoryError|{NotRun.OUT_OF_MEMORY.value}|allocate memory|can't start new thread"
    network = "URLError|Connection(Refused)?Error|ConnectError|gaierror|Max retries exceeded"
    return [
        Lack(memory, "more memory", f"c.M269.memory_mb = {4 * allowed.memory_mb:g}"),
        Lack("File too large", "larger files", f"c.M269.file_mb = {8 * allowed.file_mb:g}"),
        Lack(network, "the network"),
        Lack(
            r"PermissionError|Permission denied|unable to open database|FileNotFound.*(\.\./|~/)",
            "files outside its folder, or a connection",
            'c.M269.readable = ["FOLDER"]',
        ),
        Lack(
            r"'InteractiveShell' object has no attribute", "a real kernel, as with --engine kernel"
        ),
    ]


class SandboxLimits:
    """Finds signs that a student's test failed only because the sandbox withheld something.

    `modules` are the names that their files can be imported by, and `left_out` says why any file
    didn't reach their notebook.
    """

    def __init__(self, scheme: Scheme, modules: Collection[str], left_out: Sequence[str]):
        self.scheme, self.left_out = scheme, left_out
        self.allowed = scheme.allowances
        self.modules = {*sys.stdlib_module_names, *modules}

    def review(self, ran: list[RanCell]) -> ManualReview | None:
        """Return why the last of these cells, a test, may fail through no fault of theirs."""
        return next(self._reviews(ran), None)

    def _reviews(self, ran: list[RanCell]) -> Iterator[ManualReview]:
        """Yield each reason to doubt the failure of the last of these cells, likeliest first."""
        errors = errors_behind(ran)
        if errors and errors[0].name == "NotImplementedError":
            return  # it isn't written
        needed = _needed_by_last(ran)
        raised = [*(cell.error for cell in needed if cell.error), *errors]
        messages = "\n".join([*(f"{e.name}: {e.text}" for e in raised), ran[-1].warning])
        for lack in _lacks(self.allowed):
            if re.search(lack.signs, messages):
                yield lack.review
        code = _code_of(ran)
        yield from filter(None, (self._lacking(error, ran, code) for error in errors))
        # What the instructor's own lines name is no cause, since the model answer passes.
        lines = _code_of(needed).splitlines()
        own_code = "\n".join(line for line in lines if line not in self.scheme.given_code)
        yield from (lack.review for lack in self._withheld(own_code, errors))
        if self.left_out:
            cause, advice = self.left_out[0], ""
            if re.search("over the limit|more than can be kept", cause):
                advice = f"To allow larger files, raise c.M269.handed_in_mb or file_mb in {CONFIG}."
            yield ManualReview("a file that was left out", cause, advice)

    def _lacking(self, error: CellError, ran: list[RanCell], code: str) -> ManualReview | None:
        """Return the package, or the newer Python, that an error shows to be needed."""
        missing = re.findall(r"No module named '(\w+)'$", error.text)
        if missing and get_close_matches(missing[0], self.modules, cutoff=0.85):
            return None  # a slip of the keyboard
        is_unparsed = error.name == "SyntaxError"
        unparsed = [cell.cell["source"] for cell in ran if is_unparsed and cell.error is error]
        return lacking([f"{error.name}: {error.text}"], code, unparsed, "", self.modules)

    def _withheld(self, code: str, errors: list[CellError]) -> Iterator[Lack]:
        """Yield the environment variables and folders that code names, but the sandbox hides.

        Each comes with the setting by which the instructor can allow it.
        """
        passed_on = {*self.allowed.environment, *environment(Path())}
        missing = [error.text.strip("'") for error in errors if "environ" in code]
        if names := {*missing, *VARIABLE.findall(code)} & os.environ.keys() - passed_on:
            wanted = json.dumps(sorted({*self.allowed.environment, *names}))
            yield Lack("", "an environment variable", f"c.M269.environment = {wanted}")
        if folders := {*filter(None, map(self._place_to_allow, OUTSIDE.findall(code)))}:
            paths = {path.as_posix() for path in [*map(Path, self.allowed.readable), *folders]}
            wanted = json.dumps(sorted(paths), ensure_ascii=False)
            yield Lack("", "files outside its folder", f"c.M269.readable = {wanted}")

    def _place_to_allow(self, text: str) -> Path | None:
        """Return what to add to `c.M269.readable` so that code can open a path, if that would help.

        That is the path's folder, or the file alone if its folder holds secrets.
        """
        with suppress(OSError, RuntimeError, ValueError):  # it is no possible path
            path, is_secret = Path(text).expanduser(), self.scheme.is_secret
            folder = path if path.is_dir() else path.parent
            place = path if is_secret(folder) else folder
            is_allowed = any(map(path.is_relative_to, [*SYSTEM.split(), *self.allowed.readable]))
            if len(place.parts) > 1 and place.exists() and not (is_allowed or is_secret(place)):
                return place
        return None

    def model_fails(self, title: str, ran: list[RanCell]) -> ManualReview:
        """Return why a test needs marking by hand when even the model answer fails it, with advice.

        `ran` is the model answer's own run, down to that test. The advice is for the instructor.
        """
        return ManualReview(
            "a test that the model answer passes",
            "the model answer doesn't pass this test on the grader either",
            f"The model answer fails {title} here. {self.why_it_fails(ran)}",
        )

    def why_it_fails(self, ran: list[RanCell]) -> str:
        """Tell the instructor how the model fails the last of these cells, and what to do."""
        test, score = ran[-1], ran[-1].score
        errors = errors_behind(ran)
        what = error_sentence(errors[0]) if errors else ""
        if test.warning.strip() and not errors:
            said = " ".join(test.warning.split())[-200:]
            what = "It writes to stderr, for which nbgrader gives no marks"
            if re.search(r"Ran \d+ test", said):
                return f"{what}. Give unittest's runner stream=sys.stdout, and assert its success."
            what += f": {said}"
        if not what:
            what = "It ends in too high a number." if score is None else f"It gets {score:g}."
        for place in errors[0].places[:1] if errors else ():
            what += f" That is at `{place.code}`."
        if withheld := [lack.setting for lack in self._withheld(_code_of(ran), errors)]:
            advice = f"It may need this in {CONFIG}: {'; '.join(withheld)}"
        elif found := self.review(ran):
            advice = found.advice or f"It needs {found.needs}."
        elif errors and errors[0].name == "CellTimeoutError":
            advice = f"To allow more time, raise c.Execute.timeout in {CONFIG}."
        else:
            advice = (
                "Fix the test or the model answer. If they need a variable or a folder, name it "
                f"in {CONFIG}, under c.M269.environment or c.M269.readable."
            )
        return f"{what} {advice}"


def could_hide_a_lack(ran: list[RanCell]) -> bool:
    """Tell whether a test could lose marks to the sandbox without ending in an error.

    That is so if the last cell, or one that it needs, failed, catches errors or looks outside.
    """
    return any(cell.error or QUIET.search(cell.cell["source"]) for cell in _needed_by_last(ran))


def _needed_by_last(ran: list[RanCell]) -> list[RanCell]:
    """Return the last cell, and those that bind any name which it depends on."""
    needs: dict[str, set[str]] = {}
    names_by_cell = [names_in(cell.cell["source"]) for cell in ran]
    for names in names_by_cell:
        for name, used in names.needs.items():
            needs.setdefault(name, set()).update(used)
    reached = closure({*names_by_cell[-1].uses}, needs)
    above = [
        cell
        for cell, names in zip(ran[:-1], names_by_cell)
        if reached & names.needs.keys() and not notebook.is_check(cell.cell)
    ]
    return [*above, ran[-1]]


def _code_of(ran: list[RanCell]) -> str:
    """Return the text of these cells, one after another."""
    return "\n".join(cell.cell["source"] for cell in ran)

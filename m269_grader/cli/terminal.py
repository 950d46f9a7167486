"""What the commands print. Whatever a student wrote stays plain text."""

import io
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from m269_grader.course import files, times
from m269_grader.course.assignment import Assignment
from m269_grader.course.folder import CONFIG
from m269_grader.report.pages import number

if TYPE_CHECKING:  # it loads nbgrader, which `m269 --help` shouldn't wait for
    from m269_grader.gradebook.record import Change
    from m269_grader.report.results import Result
    from m269_grader.report.workbook import Tables

MOST_ROWS = 50
_console = partial(Console, markup=False, emoji=False, highlight=False)


def say(text: str = "") -> None:
    """Print one line."""
    _console().print(files.one_line(text), soft_wrap=True)


def error(text: str) -> None:
    """Print an expected error."""
    lines = "\n       ".join(map(files.one_line, text.splitlines()))
    _console(stderr=True).print(f"error: {lines}", soft_wrap=True)


def listing(title: str, items: Sequence[str]) -> None:
    """Print the items below their title, if there are any."""
    if items:
        say(f"{title} ({len(items)}):")
    for item in items:
        say(f"  {item}")


def command(*arguments: object) -> str:
    """Return one of our commands, as it is typed on this system."""
    return " ".join(map(_quoted, ["m269", *map(str, arguments)]))


def formgrader(course: Path) -> list[str]:
    """Return the commands that open Formgrader. Windows PowerShell has no `&&`."""
    go = "pushd" if sys.platform == "win32" else "cd"  # cmd.exe's cd stays on its drive
    return [f"{go} {_quoted(str(course))}", "jupyter lab --LabApp.default_url=/formgrader"]


def _quoted(word: str) -> str:
    """Return a command's argument, in quotes if this system's shell needs them."""
    if sys.platform == "win32":  # double quotes are all that cmd.exe and PowerShell share
        return word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"'
    return shlex.quote(word)


def tables(written: "Tables", course: Path, name: str) -> None:
    """Tell the instructor about any report spreadsheet that was locked, or had been typed in."""
    for path in written.locked:
        say(f"{path} is open in another program, or is read-only, so it is out of date.")
        say("  Close it, and the next command writes it again. Everything else is done.")
    for path in written.kept:
        say(f"marks{path.suffix} had been changed, so it is kept. To make its marks count:")
        say(f"  {command('mark', course, name, '--from', path)}")


@contextmanager
def quiet() -> Iterator[None]:
    """Hide standard output inside the `with` block, so that only errors and progress show."""
    with redirect_stdout(io.StringIO()):
        yield


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a progress bar inside the `with` block, and yield a function that advances it."""
    console = _console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)


def protections(found: dict[str, bool]) -> None:
    """Print which of the sandbox's protections are on, and which this system lacks."""
    say(f"Protections on: {', '.join(name for name, on in found.items() if on)}.")
    if missing := [name for name, on in found.items() if not on]:
        say(f"Protections that this system lacks: {', '.join(missing)}.")


def marks(results: "Sequence[Result]", out_of: float) -> None:
    """Print a table of marks if the class is small, and list the ungraded work in any class."""
    if len(results) <= MOST_ROWS:
        table = Table("student", "name", "status", box=None)
        table.add_column(f"marks / {number(out_of)}", justify="right")
        for result in results:
            row = [result.student, result.sender.name, result.status, total_as_text(result)]
            table.add_row(*map(files.one_line, row))
        _console().print(table)
    ungraded = [f"{result.student}: {result.problem}" for result in results if result.problem]
    listing("Ungraded", ungraded)


def total_as_text(result: "Result") -> str:
    """Return a student's total, with "so far" if answers await marks, or nothing if ungraded."""
    if result.problem:
        return ""
    total = number(result.so_far)
    return f"{total} so far" if result.awaiting else total


def doubts(results: "Sequence[Result]") -> None:
    """List the marks that count for now, but that a marker should look at again."""
    flagged = [f"{r.label}: {'; '.join(r.outdated)}".strip(": ") for r in results if r.flagged]
    title = "Flagged for another look, by a marker or as the work changed"
    listing(f"{title}. Until then, the marks count as they are", flagged)
    disputed = [f"{r.label}: {'; '.join(r.conflicts)}" for r in results if r.conflicts]
    listing(
        "Markers disagree. Until m269 mark settles that, the marks and comments count as they are",
        disputed,
    )


def lateness(assignment: Assignment, results: "Sequence[Result]") -> None:
    """List the late work and its penalties, with the due date, so that a wrong date is noticed."""
    late = []
    for result in results:
        if result.seconds_late:
            delay = times.span(result.seconds_late)
            cost = f"which costs {number(result.penalty)}" if result.penalty else "with no penalty"
            late.append(f"{result.student}: {delay} after {result.due}, {cost}")
    listing("Late", late)
    if unsure := [result.student for result in results if result.seconds_late is None]:
        listing("Perhaps late, but with no penalty, as the time zone is unknown", unsure)
        say(f"  Give the LMS's zone in {assignment.course.root / CONFIG}: {times.SETTING}")


def fallen(assignment: Assignment, results: "Sequence[Result]") -> None:
    """List the students whose newest attempt isn't their best, and say how to choose another."""
    falls = [(result, result.better) for result in results if result.better]
    if not falls:
        return
    lines = [f"{result.student}: {result.better_in_words}" for result, _ in falls]
    listing("An earlier attempt scores higher", lines)
    example, better = falls[0]
    course = assignment.course.root
    choice = command("attempt", course, assignment.name, example.student, better.number)
    say(f"  The newest counts. To choose another: {choice}")


def changes(changed: "Sequence[Change]") -> None:
    """List the automatic marks that a new run changed."""
    lines = [
        f"{student}: {cell} from {number(old) or 'no mark'} to {number(new) or 'no mark'}"
        for student, cell, old, new in changed
    ]
    listing("Automatic marks that changed", sorted(lines))

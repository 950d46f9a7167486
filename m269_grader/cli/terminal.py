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
    if sys.platform == "win32":  # double quotes are all that cmd.exe and PowerShell share
        return word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"'
    return shlex.quote(word)


def tables(written: "Tables", course: Path, name: str) -> None:
    """Say what to do about the tables that someone has changed, or has open."""
    for path in written.locked:
        say(f"{path} is open in another program, or is read-only, so it is out of date.")
        say("  Close it, and the next command writes it again. Everything else is done.")
    for path in written.kept:
        say(f"marks{path.suffix} had been changed, so it is kept. To make its marks count:")
        say(f"  {command('mark', course, name, '--from', path)}")


@contextmanager
def quiet() -> Iterator[None]:
    """Print only errors and progress."""
    with redirect_stdout(io.StringIO()):
        yield


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a bar, and give the function that moves it on."""
    console = _console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)


def protections(found: dict[str, bool]) -> None:
    """Say what holds student code in, and what this system lacks."""
    say(f"Protections on: {', '.join(name for name, on in found.items() if on)}.")
    if missing := [name for name, on in found.items() if not on]:
        say(f"Protections that this system lacks: {', '.join(missing)}.")


def marks(results: "Sequence[Result]", out_of: float) -> None:
    """Print the marks of a small class, and in any class who is ungraded."""
    if len(results) <= MOST_ROWS:
        table = Table("student", "name", "status", box=None)
        table.add_column(f"marks / {number(out_of)}", justify="right")
        for each in results:
            mark = "" if each.problem else number(each.so_far) + " so far" * bool(each.awaiting)
            table.add_row(*map(files.one_line, [each.student, each.sender.name, each.status, mark]))
        _console().print(table)
    listing("Ungraded", [f"{each.student}: {each.problem}" for each in results if each.problem])


def doubts(results: "Sequence[Result]") -> None:
    """List the marks that count for now, but that a marker should look at again."""
    lines = [f"{r.label}: {'; '.join(r.outdated)}".strip(": ") for r in results if r.flagged]
    title = "Flagged for another look, by a marker or as the work changed"
    listing(f"{title}. Until then, the marks count as they are", lines)
    lines = [f"{each.label}: {'; '.join(each.clashes)}" for each in results if each.clashes]
    listing(
        "Markers disagree. Until m269 mark settles that, the marks and comments count as they are",
        lines,
    )


def lateness(assignment: Assignment, results: "Sequence[Result]") -> None:
    """List the late work, with the due date, so that a wrong one shows."""
    lines = [
        f"{each.student}: {times.span(each.seconds_late)} after {each.due}, "
        + (f"which costs {number(each.penalty)}" if each.penalty else "with no penalty")
        for each in results
        if each.seconds_late
    ]
    listing("Late", lines)
    if unsure := [each.student for each in results if each.seconds_late is None]:
        listing("Perhaps late, but with no penalty, as the time zone is unknown", unsure)
        say(f"  Give the LMS's zone in {assignment.course.root / CONFIG}: {times.SETTING}")


def fallen(assignment: Assignment, results: "Sequence[Result]") -> None:
    """List those whose newest attempt isn't their best."""
    found = [(each, each.better) for each in results if each.better]
    listing("An earlier attempt scores higher", [f"{one.student}: {one.fall}" for one, _ in found])
    for each, better in found[:1]:
        choice = command(
            "attempt", assignment.course.root, assignment.name, each.student, better.number
        )
        say(f"  The newest counts. To choose another: {choice}")


def changes(changed: "Sequence[Change]") -> None:
    """List the automatic marks that a new run changed."""
    said = [(who, cell, *(number(n) or "no mark" for n in marks)) for who, cell, *marks in changed]
    lines = ["{}: {} from {} to {}".format(*each) for each in said]
    listing("Automatic marks that changed", sorted(lines))

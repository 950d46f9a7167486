"""The export step: marks into the LMS's own file, and the feedback pages into a zip."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from m269_grader.course import Assignment, Problem, files
from m269_grader.lms import worksheet
from m269_grader.lms.columns import Wanted
from m269_grader.lms.worksheet import NO_MARK, Line, Worksheet
from m269_grader.report.pages import number
from m269_grader.report.results import Result

UNGRADED = "Not filled, because the work is ungraded"
AWAITING = "Not filled, because an answer awaits its marker"
NOTHING = "In the marks file, but handed in nothing"
ABSENT = "Handed in work, but not in the marks file"
REPLACED = "Had another mark in the file, which was replaced"
FLAGGED = "Filled, but flagged in Formgrader for another look"


@dataclass
class Exported:
    """What was written. `lists` names the students to look at, under each reason."""

    system: str
    column: str
    pages: Path
    filled: int = 0
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def export(
    assignment: Assignment, results: list[Result], given: Path, output: Path, column: str | None
) -> Exported:
    """Write `output`, and beside it the zip of the feedback pages."""
    if output.is_dir():
        raise Problem(f"{output} is a folder. Give --output the name of a file.")
    if changed := [each.student for each in results if each.is_stale]:
        cause = f"some work or its checks have changed, such as {changed[0]}'s"
        raise Problem(f"{cause}. Run m269 grade first.")
    sheet = worksheet.read(given, Wanted(assignment.name, [*assignment.course.assignments], column))
    matches = _match(sheet, results, given)
    zipped = output.with_name(f"{output.stem}-feedback.zip")
    done = Exported(sheet.system.__name__, sheet.title, zipped)
    for line, result in matches:
        who = f"{line.name} ({line.id})".strip()
        before = sheet.table.value(line.row, sheet.marks)
        if result is None:
            done.lists[NOTHING].append(who)
        elif result.total is None:
            kept = f', which still has "{before}"' if before else ""
            done.lists[UNGRADED if result.problem else AWAITING].append(who + kept)
        else:
            mark = _fill(sheet, line, result, assignment)
            done.filled += 1
            if re.sub(r"[.,]0*$|([.,]\d*?)0+$", r"\1", before) not in (mark, *NO_MARK):
                done.lists[REPLACED].append(f'{who}, which had "{before}"')
            if result.flagged:
                done.lists[FLAGGED].append(who)
    matched = {result.student for _, result in matches if result}
    for result in results:
        if result.student not in matched:
            done.lists[ABSENT].append(f"{result.sender.name} ({result.student})".strip())
    files.write(output, sheet.table.edited().encode(sheet.encoding, errors="xmlcharrefreplace"))
    pages = {}
    for each in results:
        name = f"{each.sender.return_as or f'{each.student}_'}{assignment.name}-feedback.html"
        pages[name] = assignment.file("feedback", each.student, ".html").read_bytes()
    files.write(done.pages, files.zipped(pages))
    return done


def _loosely(key: str) -> str:
    """Undo what a spreadsheet does to an id, and ignore its letter case."""
    digits = re.fullmatch(r"'?0*(\d+|\d{1,3}(?:[,.\s]\d{3})+)(?:[.,]0{1,2})?", key)
    return re.sub(r"\D", "", digits[1]) if digits else key.casefold()


def _match(sheet: Worksheet, results: list[Result], path: Path) -> list[tuple[Line, Result | None]]:
    systems = {each.sender.system for each in results}
    if not systems & {"", system := sheet.system.__name__}:
        raise Problem(f"{path} is from {system}, but the work came from {min(systems)}.")
    exact = {each.sender.id: each for each in results}
    listed = {line.id for line in sheet.lines}
    loose = {_loosely(key): each for key, each in exact.items() if key not in listed}
    matches = [(line, exact.get(line.id) or loose.get(_loosely(line.id))) for line in sheet.lines]
    if not any(result for _, result in matches):
        cause = f"lists none of the students who handed in work, such as {results[0].student}"
        raise Problem(f"{path} {cause}. Download the marks file of this assignment.")
    return matches


def _fill(sheet: Worksheet, line: Line, result: Result, assignment: Assignment) -> str:
    out_of = sum(assignment.points.values())
    scaled = result.so_far * (line.out_of or out_of) / out_of
    if sheet.system.refuses_more:
        scaled = min(scaled, line.out_of or out_of)
    mark = number(scaled).replace(".", sheet.decimal)
    sheet.table.set(line.row, sheet.marks, mark)
    if sheet.comments is not None:
        theirs = sheet.table.value(line.row, sheet.comments)
        sheet.table.set(line.row, sheet.comments, _comment(theirs, result, assignment))
    return mark


def _comment(theirs: str, result: Result, assignment: Assignment) -> str:
    """Add ours in brackets, by which the next export finds and replaces it. Moodle shows HTML."""
    parts = ", ".join(f"{m.title} {number(m.score)}/{number(m.out_of)}" for m in result.marks)
    remarks = [f"On {name}: {' '.join(text.split())}" for name, text in result.comments.items()]
    ours = html.escape(" ".join([f"{parts}.", *remarks]), quote=False).replace("]", "&#93;")
    theirs = re.sub(rf"\s*\[Marks for {assignment.name}:[^]]*\]", "", theirs)
    return f"{theirs} [Marks for {assignment.name}: {ours}]".strip()

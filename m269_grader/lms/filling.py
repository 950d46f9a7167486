"""Filling in an LMS's marks file, and listing the rows that need the instructor."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.lms import groups
from m269_grader.lms.columns import Wanted
from m269_grader.lms.pairing import Doubt, Line, is_legible
from m269_grader.lms.recognise import KINDS, recognise
from m269_grader.lms.worksheet import NO_MARK, Worksheet, who
from m269_grader.report.pages import number
from m269_grader.report.results import Result

UNGRADED = "Not filled, because the work is ungraded"
AWAITING = "Not filled, because an answer awaits its marker"
UNCLEAR = "Not filled, because it isn't certain whose row it is"
OTHER_WORK = (
    "Not filled, because the LMS seems to have other work than was graded. "
    "Download it again, and if it is the same, enter the mark by hand"
)
EXCUSED = "Left as it was, because the student is excused"
NOTHING = "In the marks file, but handed in nothing"
ABSENT = "Handed in work, but not in the marks file"
UNPLACED = "Handed in work that no row was given, so enter its mark by hand"
PASSED_OVER = "Not used, because the group's work under another member's id counts"
REPLACED = "Had another mark in the file, which was replaced"
CAPPED = "Filled with the maximum, because the system refuses their extra credit"
SIGNATURE = "[Marks for "  # how our part of a comment starts
EXCUSE = re.compile(r"(?i)ex|excused|exempt(ed)?|n/a|befreit|dispensée?|exent[oa]")


class Given(NamedTuple):
    """The LMS's marks file, and what the instructor says about it."""

    worksheet: Path | None
    column: str | None = None
    groups: Path | None = None


@dataclass
class Exported:
    """What was written. `lists` names the students to look at, under each reason."""

    pages: Path
    system: str = ""
    column: str = ""  # empty if no marks file was given
    filled: int = 0
    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)
    passed_over: set[str] = field(default_factory=set)  # work whose page would mislead


def filled(
    assignment: Assignment, results: list[Result], path: Path, given: Given, done: Exported
) -> bytes:
    """Return the marks file at `path` with the marks in it, and add to `done`."""
    found = recognise(path)
    systems = {each.sender.system for each in results}
    if (others := systems - {"", found.system}) and found.system not in systems:
        cause = f"{path} is from {found.system}, but the work came from {min(others)}."
        advice = "" if min(others) in KINDS else " It takes no marks file: leave out --worksheet."
        raise Problem(cause + advice)
    senders = {each.student: each.sender for each in results if each.sender.system not in others}
    wanted = Wanted(assignment.name, assignment.course.names, given.column)
    sheet = found.kind(found.sheet, wanted, senders)
    pairs, by_student = sheet.pair(), {each.student: each for each in results}
    pairs = groups.share(pairs, sheet, given.groups, by_student) if given.groups else pairs
    if not pairs:
        cause = f"lists none of the students who handed in work, such as {results[0].label}"
        advice = "Download the marks file of this assignment."
        if not all(is_legible(line.name or "-") for line in sheet.lines):
            advice = "Its names are garbled: download it again, and save it only as UTF-8."
        raise Problem(f"{path} {cause}. {advice}")
    done.system, done.column = found.system, sheet.title
    for line in sheet.lines:
        own, before = pairs.get(line.row), sheet.table.value(line.row, sheet.marks)
        if EXCUSE.fullmatch(before):
            done.lists[EXCUSED].append(f'{who(line)}, which has "{before}"')
        elif isinstance(own, Doubt):
            done.lists[UNCLEAR].append(f"{who(line)}: {own.why}")
        elif own is None:
            done.lists[NOTHING].append(who(line))
        elif why := sheet.other_work(line, by_student[own].sender):
            mark = number(by_student[own].total) or "no mark yet"
            said = f"{who(line)}{_kept(before)}: {why}. What was graded has {mark}"
            done.lists[OTHER_WORK].append(said)
            done.passed_over.add(own)
        else:
            _enter(sheet, line, by_student[own], assignment, done)
    most = number(sum(assignment.points.values()))
    ids = {line.id for line in sheet.lines if isinstance(pairs.get(line.row), str)}
    for each in (by_student[one] for one in sorted(by_student.keys() - pairs.values())):
        mark = "" if each.total is None else f", with {number(each.total)} of {most}"
        title = UNPLACED if done.lists[UNCLEAR] else ABSENT
        if given.groups and each.sender.system == "Canvas" and each.sender.id in ids:
            done.passed_over.add(each.student)
            title = PASSED_OVER
        done.lists[title].append(each.label + mark)
    sheet.review(pairs)
    if any(line.out_of is None for line in sheet.lines):
        done.notes.append(f"The file gives no maximum, so the marks are out of {most}.")
    done.lists |= sheet.lists
    done.notes += sheet.notes
    return sheet.table.edited().encode(found.encoding, errors="xmlcharrefreplace")


def _kept(before: str) -> str:
    return f', which still has "{before}"' if before else ""


def _enter(
    sheet: Worksheet, line: Line, result: Result, assignment: Assignment, done: Exported
) -> None:
    before = sheet.table.value(line.row, sheet.marks)
    if result.total is None:
        done.lists[UNGRADED if result.problem else AWAITING].append(who(line) + _kept(before))
        return
    mark = _fill(sheet, line, result, assignment)
    done.filled += 1
    if re.sub(r"[.,]0*$|([.,]\d*?)0+$", r"\1", before) not in (mark, *NO_MARK):
        done.lists[REPLACED].append(f'{who(line)}, which had "{before}"')
    if sheet.refuses_more and result.total > sum(assignment.points.values()):
        done.lists[CAPPED].append(f"{who(line)}, who has {number(result.total)}")


def _fill(sheet: Worksheet, line: Line, result: Result, assignment: Assignment) -> str:
    out_of = sum(assignment.points.values())
    scaled = result.so_far * (line.out_of or out_of) / (out_of or 1)
    if sheet.refuses_more:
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
    if result.penalty:
        remarks.insert(0, f"A late penalty of {number(result.penalty)} is taken off the total.")
    ours = html.escape(" ".join([f"{parts}.", *remarks]), quote=False).replace("]", "&#93;")
    theirs = re.sub(rf"\s*{re.escape(SIGNATURE + assignment.name)}:[^]]*\]", "", theirs)
    return f"{theirs} {SIGNATURE}{assignment.name}: {ours}]".strip()

"""Filling in an LMS's marks file, and listing the rows that need the instructor."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.lms.columns import ColumnChooser
from m269_grader.lms.groups import pair_members, read_groups
from m269_grader.lms.pairing import Doubt, Line, Pairs, paired_students
from m269_grader.lms.recognise import WORKSHEETS, recognise
from m269_grader.lms.spellings import is_legible
from m269_grader.lms.worksheet import NO_MARK, Worksheet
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


class ExportOptions(NamedTuple):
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


def fill_marks_file(
    path: Path,
    assignment: Assignment,
    results: list[Result],
    options: ExportOptions,
    done: Exported,
) -> bytes:
    """Return the marks file at `path` with the marks in it, and add what to say to `done`."""
    found = recognise(path)
    eligible = _results_for_system(path, found.system, results)
    senders = {student: result.sender for student, result in eligible.items()}
    chooser = ColumnChooser(assignment.name, others=assignment.course.names, asked=options.column)
    worksheet = found.kind(found.sheet, chooser, senders)
    pairs = worksheet.pair()
    if options.groups:
        worksheet.has_groups = True
        pairs = pair_members(pairs, read_groups(options.groups, worksheet), eligible)
    if not pairs:
        cause = f"lists none of the students who handed in work, such as {results[0].label}"
        advice = "Download the marks file of this assignment."
        if not all(is_legible(line.name or "-") for line in worksheet.lines):
            advice = "Its names are garbled: download it again, and save it only as UTF-8."
        raise Problem(f"{path} {cause}. {advice}")
    done.system, done.column = found.system, worksheet.title
    by_student = {result.student: result for result in results}
    _Filler(worksheet, assignment, by_student, done).fill(pairs)
    return worksheet.table.edited().encode(found.encoding, errors="xmlcharrefreplace")


def _results_for_system(path: Path, system: str, results: list[Result]) -> dict[str, Result]:
    """Return the plain work and this system's, by student. Refuse if only others have any."""
    systems = {result.sender.system for result in results} - {""}
    if systems and system not in systems:
        cause = f"{path} is from {system}, but the work came from {min(systems)}."
        if min(systems) not in WORKSHEETS:
            cause += " It takes no marks file: leave out --worksheet."
        raise Problem(cause)
    return {result.student: result for result in results if result.sender.system in ("", system)}


@dataclass
class _Filler:
    """Puts the students' `results` into a worksheet, and lists in `done` whatever it can't."""

    worksheet: Worksheet
    assignment: Assignment
    results: dict[str, Result]
    done: Exported

    @property
    def out_of(self) -> float:
        """What the whole assignment is worth in the course."""
        return sum(self.assignment.points.values())

    def fill(self, pairs: Pairs) -> None:
        """Fill in each line with the work that it is paired with, and gather what to say."""
        worksheet, done = self.worksheet, self.done
        for line in worksheet.lines:
            self._fill_or_list(line, pairs.get(line.row))
        self._list_unused_work(pairs)
        worksheet.review(pairs)
        if any(line.out_of is None for line in worksheet.lines):
            out_of = number(self.out_of)
            done.notes.append(f"The file gives no maximum, so the marks are out of {out_of}.")
        done.lists |= worksheet.lists
        done.notes += worksheet.notes

    def _fill_or_list(self, line: Line, student: str | Doubt | None) -> None:
        """Give a line its student's mark, or else list the line under the reason why not."""
        lists = self.done.lists
        before = self.worksheet.table.value(line.row, self.worksheet.marks)
        unchanged = f'{line.label}, which still has "{before}"' if before else line.label
        if EXCUSE.fullmatch(before):
            lists[EXCUSED].append(f'{line.label}, which has "{before}"')
        elif isinstance(student, Doubt):
            lists[UNCLEAR].append(f"{line.label}: {student.why}")
        elif student is None:
            lists[NOTHING].append(line.label)
        elif why := self.worksheet.sign_of_other_work(line, self.results[student].sender):
            mark = number(self.results[student].total) or "no mark yet"
            lists[OTHER_WORK].append(f"{unchanged}: {why}. What was graded has {mark}")
            self.done.passed_over.add(student)
        elif self.results[student].total is None:
            lists[UNGRADED if self.results[student].problem else AWAITING].append(unchanged)
        else:
            self._enter_mark(line, self.results[student], before)

    def _enter_mark(self, line: Line, result: Result, before: str) -> None:
        """Write a total, scaled to the line's maximum, and a comment if the file takes one."""
        worksheet, table, maximum = self.worksheet, self.worksheet.table, line.out_of or self.out_of
        scaled = result.so_far * maximum / (self.out_of or 1)
        if worksheet.refuses_more:
            scaled = min(scaled, maximum)
        mark = number(scaled).replace(".", worksheet.decimal)
        table.set(line.row, worksheet.marks, mark)
        if worksheet.comments is not None:
            theirs = table.value(line.row, worksheet.comments)
            comment = _with_our_comment(theirs, result, self.assignment.name)
            table.set(line.row, worksheet.comments, comment)
        self.done.filled += 1
        without_final_zeros = re.sub(r"[.,]0*$|([.,]\d*?)0+$", r"\1", before)
        if without_final_zeros not in (mark, *NO_MARK):
            self.done.lists[REPLACED].append(f'{line.label}, which had "{before}"')
        if worksheet.refuses_more and result.so_far > self.out_of:
            self.done.lists[CAPPED].append(f"{line.label}, who has {number(result.total)}")

    def _list_unused_work(self, pairs: Pairs) -> None:
        """List the students whose work no line was given, with their marks."""
        paired_ids = {line.id for line in paired_students(self.worksheet.lines, pairs)}
        for student in sorted(self.results.keys() - pairs.values()):
            result = self.results[student]
            title = UNPLACED if self.done.lists[UNCLEAR] else ABSENT
            is_canvas_group = self.worksheet.has_groups and result.sender.system == "Canvas"
            if is_canvas_group and result.sender.id in paired_ids:
                self.done.passed_over.add(student)
                title = PASSED_OVER
            text = result.label
            if result.total is not None:
                text += f", with {number(result.total)} of {number(self.out_of)}"
            self.done.lists[title].append(text)


def _with_our_comment(theirs: str, result: Result, assignment: str) -> str:
    """Return a comment for the LMS: any that it has, then our breakdown of a student's marks.

    Our part is in brackets, by which the next export finds and replaces it.
    """
    marks = ", ".join(
        f"{mark.title} {number(mark.score)}/{number(mark.out_of)}" for mark in result.marks
    )
    sentences = [f"{marks}."]
    if result.penalty:
        sentences.append(f"A late penalty of {number(result.penalty)} is taken off the total.")
    sentences += [f"On {name}: {' '.join(text.split())}" for name, text in result.comments.items()]
    ours = html.escape(" ".join(sentences), quote=False).replace("]", "&#93;")  # Moodle shows HTML
    theirs = re.sub(rf"\s*{re.escape(SIGNATURE + assignment)}:[^]]*\]", "", theirs)
    return f"{theirs} {SIGNATURE}{assignment}: {ours}]".strip()

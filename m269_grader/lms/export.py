"""The export step: marks into the LMS's own file, and the feedback pages into a zip."""

from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.lms import pages
from m269_grader.lms.filling import Exported, Given, filled
from m269_grader.lms.output import check_marks, check_pages, write_marks
from m269_grader.lms.recognise import KINDS
from m269_grader.lms.systems import SYSTEMS
from m269_grader.report.results import Result
from m269_grader.report.spreadsheet import marks_csv

BY_HAND = "Attach their page by hand, because the system can't return it from the zip"
NO_PAGE = "No page yet, because an answer awaits its marker"


def export(assignment: Assignment, results: list[Result], given: Given, output: Path) -> Exported:
    """Write `output`, and beside it the zip of the feedback pages."""
    if changed := [each.student for each in results if each.is_stale]:
        cause = f"some work or its checks have changed, such as {changed[0]}'s"
        raise Problem(f"{cause}. Run m269 grade first.")
    done = Exported(output.with_name(f"{output.stem}-feedback.zip"))
    done.system = max(each.sender.system for each in results)
    is_only_pages = output.suffix.lower() == ".zip" and not given.worksheet
    if is_only_pages:
        done.pages = output
    else:
        check_marks(output, given.worksheet)
    check_pages(done.pages)

    content = None
    if given.worksheet:
        content = filled(assignment, results, given.worksheet, given, done)
    elif given.column or given.groups or (done.system in KINDS and not is_only_pages):
        raise Problem("give --worksheet the marks file from the LMS, to be filled in.")
    elif not is_only_pages:
        content = marks_csv(results, assignment.points).encode(errors="replace")
    for copy in write_marks(assignment, output, content) if content else []:
        done.notes.append(f"What {output} held before is kept in {copy}")
    returning, entries = {each.__name__ for each in SYSTEMS if each.takes_pages}, []
    for each in (one for one in results if one.student not in done.passed_over):
        if each.awaiting:
            done.lists[NO_PAGE] += [] if given.worksheet else [each.label]
            continue
        page = assignment.file("feedback", each.student, ".html").read_text("utf-8")
        entries.append(pages.entry(each.student, each.sender, assignment.name, page))
        if done.system in returning and not pages.can_return(each.sender):
            done.lists[BY_HAND].append(f"{each.label}: {entries[-1][0]}")
    files.write(done.pages, files.zipped(dict(entries)))
    return done

"""The export step: marks into the LMS's own file, and the feedback pages into a zip."""

from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.lms.feedback_files import can_return, zip_entry
from m269_grader.lms.filling import Exported, ExportOptions, fill_marks_file
from m269_grader.lms.output import check_marks_output, check_pages_output, write_marks_file
from m269_grader.lms.recognise import WORKSHEETS
from m269_grader.lms.systems import SYSTEMS
from m269_grader.report.results import Result
from m269_grader.report.spreadsheet import marks_csv

BY_HAND = "Attach their page by hand, because the system can't return it from the zip"
UNEXPLAINED = "Their marks are final, but their pages lack the reasons. Run m269 grade again"
NO_PAGE = "No page yet, because an answer awaits its marker"


def export(
    assignment: Assignment, results: list[Result], options: ExportOptions, output: Path
) -> Exported:
    """Write the marks to `output`, and beside it the zip of the feedback pages."""
    if changed := [result.student for result in results if result.is_stale]:
        cause = f"some work or its checks have changed, such as {changed[0]}'s"
        raise Problem(f"{cause}. Run m269 grade first.")
    is_only_pages = output.suffix.lower() == ".zip" and not options.worksheet
    done = Exported(pages=output, system=max(result.sender.system for result in results))
    if not is_only_pages:
        done.pages = output.with_name(f"{output.stem}-feedback.zip")
        check_marks_output(output, options.worksheet)
    check_pages_output(done.pages)

    content = None
    if options.worksheet:
        content = fill_marks_file(options.worksheet, assignment, results, options, done)
    elif options.column or options.groups or (done.system in WORKSHEETS and not is_only_pages):
        raise Problem("give --worksheet the marks file from the LMS, to be filled in.")
    elif not is_only_pages:
        content = marks_csv(results, assignment.points).encode(errors="replace")
    if content:
        for copy in write_marks_file(assignment, output, content):
            done.notes.append(f"What {output} held before is kept in {copy}")

    counted = [result for result in results if result.student not in done.passed_over]
    if not options.worksheet:  # or else filling it in has listed them
        done.lists[NO_PAGE] += [result.label for result in counted if result.awaiting]
    done.lists[UNEXPLAINED] += [result.label for result in counted if not result.is_explained]
    _write_pages(assignment, [result for result in counted if not result.awaiting], done)
    return done


def _write_pages(assignment: Assignment, results: list[Result], done: Exported) -> None:
    """Zip these students' feedback pages, and list those that the system can't return."""
    takes_pages = any(system.takes_pages for system in SYSTEMS if system.__name__ == done.system)
    entries = {}
    for result in results:
        page = assignment.file("feedback", result.student, ".html").read_text("utf-8")
        name, content = zip_entry(result.student, result.sender, assignment.name, page)
        entries[name] = content
        if takes_pages and not can_return(result.sender):
            done.lists[BY_HAND].append(f"{result.label}: {name}")
    files.write(done.pages, files.zipped(entries))

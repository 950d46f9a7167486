"""Taking in marks from files. Every file is read before anything changes."""

from collections.abc import Sequence
from pathlib import Path

from m269_grader.course.errors import Problem
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking.merger import FileMerger, MergeReport
from m269_grader.marking.offer import MarkerFile
from m269_grader.marking.tutor_files import is_tutors_file, read_tutors_file
from m269_grader.marking.typed_marks import read_typed_marks
from m269_grader.report.results import Result


def merge(manual: ManualMarks, results: list[Result], paths: Sequence[Path]) -> MergeReport:
    """Take the marks and comments in these files that don't conflict with the course's."""
    report, graded = MergeReport(), {result.student for result in results if not result.problem}
    with manual.opened():
        faults = [fault for path in paths for fault in _read_file(path, manual, results).faults]
        if faults:
            cause = f"{len(faults)} cell(s) hold no possible mark. Nothing was changed."
            raise Problem("\n".join([cause, *faults]))
        for path in paths:  # each is read again, as it is judged by what the others have left
            file = _read_file(path, manual, results)
            FileMerger(manual, file, name=path.name, graded=graded, report=report).take_file()
            for title, lines in file.lists.items():
                report.lists[title] += lines
    return report


def _read_file(path: Path, manual: ManualMarks, results: list[Result]) -> MarkerFile:
    """Return what a tutor's file or a spreadsheet asks for."""
    if path.is_dir():
        raise Problem(f"{path} is a folder. Name the files in it.")
    if is_tutors_file(path):
        return read_tutors_file(path, manual)
    return read_typed_marks(path, manual, results)

"""The three forms of `m269 mark`."""

import glob
import signal
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from m269_grader.cli import terminal
from m269_grader.cli.terminal import listing, say
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.marking import merge as merging
from m269_grader.marking import server
from m269_grader.marking import split as splitting
from m269_grader.marking.answers import Answers, gather
from m269_grader.marking.twins import copy_marks_to_twins
from m269_grader.report import results, workbook, write
from m269_grader.report.results import Result


def serve(assignment: Assignment, *, browser: bool) -> None:
    """Serve the page until Ctrl-C, and then bring the pages and tables up to date."""
    marking = server.Marking(assignment)
    _require_answers(assignment, marking.answers, marking.results)
    listening, address = server.listen(marking)
    say(f"Marking {assignment.name} at {address}")
    say("Every change is saved at once. Press Ctrl-C here when you have finished.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listening, suppress(KeyboardInterrupt):
        listening.serve_forever()
    with marking.lock:
        _update_reports(assignment)


def split(assignment: Assignment, how: str, folder: Path) -> None:
    """Share the answers among tutors, and write a marking page for each into `folder`."""
    manual, answers, marked = gather(assignment)
    _require_answers(assignment, answers, marked)
    copy_marks_to_twins(manual, answers)
    before = manual.ledger.split.get("tutors")
    shares = splitting.share(manual, how, marked, answers)
    if before and manual.ledger.split.get("tutors") not in (None, before):
        say(f"The last split was among {before} tutors, so the class has been dealt afresh.")
    older, students = {*folder.glob(f"{glob.escape(assignment.name)}-*.html")}, {}
    for tutor, theirs in shares.answers.items():
        students[tutor] = sorted({answer.student for own in theirs.values() for answer in own})
        if theirs:
            older.discard(path := splitting.write(manual, theirs, tutor, folder))
            say(f"{path}: {len(students[tutor])} student(s)")
        else:
            say(f"{tutor} gets no page, as identical answers go to one tutor.")
    listing("Already in that folder, and not part of this split", sorted(map(str, older)))
    listing("In the file, but with no work in the course", shares.strays)
    listing("Given to no tutor", students.get(splitting.NOBODY, []))
    say("These hold the model answers: send each only to its tutor. When their files come back:")
    say(f"  {terminal.command('mark', assignment.course.root, assignment.name, '--from')} FILE...")


def merge(assignment: Assignment, paths: list[Path]) -> bool:
    """Take in the marks from tutors' files or spreadsheets, and tell whether all could be."""
    manual, answers, marked = gather(assignment)
    _require_answers(assignment, answers, marked)
    done = merging.merge(manual, marked, paths)
    say(f"Took {done.taken} new mark(s) and comment(s) from {len(paths)} file(s).")
    for title, lines in done.lists.items():
        listing(title, lines)
    if done.left_nothing:
        workbook.forget(assignment, paths)
    _update_reports(assignment)
    return done.is_whole


def _require_answers(assignment: Assignment, answers: Answers, marked: list[Result]) -> None:
    """Stop if there is nothing to mark, and list the students whose work has yet to be run."""
    stale = [result.student for result in marked if result.is_stale]
    if len(stale) == len(marked):
        raise Problem(f"{assignment.name} has no graded work. Run m269 grade first.")
    if not answers:
        raise Problem(f"{assignment.name} has no written answer, and no code that needs a person.")
    listing("Left out until you run m269 grade", stale)


def _update_reports(assignment: Assignment) -> None:
    """Write the pages and tables again with the marks given so far, and say what is left."""
    with assignment.course.locked():
        tables = write.write_all(assignment, marked := results.load(assignment))
    terminal.doubts(marked)
    say(f"{sum(len(result.awaiting) for result in marked)} answer(s) await a marker.")
    say(f"Report: {assignment.folder('reports') / 'index.html'}")
    terminal.tables(tables, assignment.course.root, assignment.name)

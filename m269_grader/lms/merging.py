"""Refusing a download in which the work of several students would pass for one student's."""

import io
import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.course.folder import ANY
from m269_grader.intake import archive, receipt
from m269_grader.intake.archive import File
from m269_grader.intake.finding import find_work
from m269_grader.lms.attempts import ENDINGS, Attempt

PLAIN = "Give a folder or a zip with a <student>.ipynb, or a folder <student>, for each student."
DRAFT = re.compile(  # what one student calls the copies of their own work
    r"(v|ver|version|copy|draft|old(er)?|new(er|est)?|final|latest|backup|bak|attempt|try|fixed"
    r"|orig(inal)?|handout|blank|template|solution|solved|answers?|done|submission|submit(ted)?"
    r"|untitled|checkpoint|test|my|mine|of|first|second|last|work|notebook|updated)\d*"
)
DATE = re.compile(r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d([-_ T]\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?(?!\d)")
MANY = 4  # so many in one folder are no student's drafts, whatever the other folders hold

Branches = dict[str, list[File]]


def refuse_merging(attempts: list[Attempt], assignment: Assignment) -> None:
    """Stop, before anything is changed, unless each id stands for one student or group."""
    _refuse_shared_ids(attempts, assignment)
    if attempts[0].sender.system:
        return
    for attempt in attempts:
        paths = Counter(file.name for file in attempt.files if not file.is_hidden)
        if len({file.climbs for file in attempt.files}) > 1 or max([0, *paths.values()]) > 1:
            cause = f'the zip has paths that lead to "{attempt.sender.id}" in different ways'
            _refuse(f"{cause}, such as with ../, so they may be different students'. {PLAIN}")
    found = {each.sender.id: _branches(each, assignment) for each in attempts}
    seen = Counter(label for branches in found.values() for label in branches)
    crowded = {}
    for top, branches in found.items():
        own = [each for label, each in branches.items() if label and seen[label] == 1]
        if len(own) > 1 and not any(len(file.parts) == 1 for file in branches.get("", ())):
            held = _rivals(own, assignment, top)
            least = 2 if all(file.parts[1:] for file in held) else 3
            crowded[top] = ([file.parts[0] for file in held], len(held) >= least)
    is_everywhere = sum(len(names) > 1 for names, _ in crowded.values()) == len(found)
    is_usual = 2 * sum(is_crowded for _, is_crowded in crowded.values()) >= len(found)
    for top, (names, is_crowded) in crowded.items():
        if is_everywhere or (is_usual and is_crowded) or len(names) >= MANY:
            saw = ", ".join(f'"{name}"' for name in names[:5]) + ", ..." * (len(names) > 5)
            cause = f'"{top}" would be one student, but seems to hold the work of several: {saw}'
            _refuse(f"{cause}.\nThis layout isn't one that m269 knows. {PLAIN}")


def _refuse(cause: str) -> NoReturn:
    raise Problem(f"{cause}\nNothing was changed.")


def _refuse_shared_ids(attempts: list[Attempt], assignment: Assignment) -> None:
    source = assignment.course.folder("source")
    ignores_case = source.with_name(source.name.swapcase()).exists()
    course = assignment.course
    searched = course.names if ignores_case else []
    there = [s for name in searched for s in course.those_in("submitted", ANY, name)]
    spellings = {student.casefold(): student for student in there}
    names = {}  # what the course and the download call each id that both have
    for sender in (each.sender for each in attempts):
        student = course.id_of(sender.id)
        if ignores_case and (other := spellings.setdefault(student.casefold(), student)) != student:
            _refuse(f'"{student}" and "{other}" would share a folder on this disk. Rename one.')
        known = receipt.load(assignment.folder("originals", student))
        if known and sender.system and known.sender.system not in ("", sender.system):
            cause = f"the id {student} from {sender.system} is already that of somebody"
            _refuse(f"{cause} from {known.sender.system}. Use a course for each system.")
        if known and known.sender.name and sender.name and sender.system == "Moodle":
            names[student] = known.sender.name, sender.name
    is_blind = any(len({pair[at] for pair in names.values()}) < 2 for at in (0, 1))
    if not is_blind and not any(_lettered(old) & _lettered(new) for old, new in names.values()):
        student, (old, new) = next(iter(names.items()))
        cause = f'number {student} is "{old}" in the course, but "{new}" here, and so on for all'
        _refuse(f"{cause}. Give a download of this assignment.")


def _lettered(name: str) -> set[str]:
    return {word for word in _words(name) if not word.isdigit()}


def _branches(attempt: Attempt, assignment: Assignment) -> Branches:
    """Group the notebooks at the point where their paths part, by the words that differ."""
    found = [each for file in attempt.files for each in _notebooks(file)]
    shared = len(os.path.commonprefix([file.parts[:-1] for file in found]))
    ours = set(_words(" ".join([assignment.name, *assignment.stems, attempt.sender.id])))
    branches: Branches = defaultdict(list)
    for file in found:
        words = _words(DATE.sub(" ", ENDINGS.sub("", file.parts[shared])))
        words = [word for word in words if word not in ours and not DRAFT.fullmatch(word)]
        is_number = file.parts[shared].isdigit() and shared > 0  # a folder in a folder of such
        is_named = is_number or any(len(word) > 2 or not word.isdigit() for word in words)
        inner = replace(file, parts=file.parts[shared:])
        branches[" ".join(words) if is_named else ""].append(inner)
    return branches


def _notebooks(file: File) -> list[File]:
    if file.is_hidden or not file.name.lower().endswith(".zip"):
        return [file] if file.is_code else []
    with suppress(Unreadable):
        inside = (
            File(tuple(name.split("/")), len(data), "", partial(_again, file, name))
            for name, data in archive.unpacked([file])
            if isinstance(data, bytes)
        )
        return [each for each in inside if each.is_code]
    return []


def _again(file: File, name: str) -> io.BytesIO:
    """Unpack it a second time, so that a class's notebooks are never all in memory."""
    data = next(data for each, data in archive.unpacked([file]) if each == name)
    return io.BytesIO(data if isinstance(data, bytes) else b"")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _rivals(branches: list[list[File]], assignment: Assignment, student: str) -> list[File]:
    """Return a file from each branch that has work on the same notebook, up to a few."""
    rivals: Branches = {stem: [] for stem in assignment.stems}
    for found in branches:
        stems: set[str] = set()
        for file in found:
            try:
                stems |= find_work([file], assignment, student).work.keys()
            except Unreadable:
                stems |= rivals.keys() if len(rivals) == 1 and _is_cut(file) else set()
        for stem in stems:
            rivals[stem].append(found[0])
        if any(len(each) > MANY + 1 for each in rivals.values()):
            break
    return max(rivals.values(), key=len)


def _is_cut(file: File) -> bool:
    with suppress(Unreadable):
        data = file.read().strip()
        return data.startswith(b"{") and not data.endswith(b"}")
    return False

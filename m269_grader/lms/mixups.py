"""Refusing a download in which the work of several students would pass for one student's."""

import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.course.folder import ANY, Course
from m269_grader.intake import archive, receipt
from m269_grader.intake.archive import File
from m269_grader.intake.finding import find_work
from m269_grader.intake.receipt import Sender
from m269_grader.lms.download import ENDINGS, Attempt

PLAIN = "Give a folder or a zip with a <student>.ipynb, or a folder <student>, for each student."
DRAFT = re.compile(  # what one student calls the copies of their own work
    r"(v|ver|version|copy|draft|old(er)?|new(er|est)?|final|latest|backup|bak|attempt|try|fixed"
    r"|orig(inal)?|handout|blank|template|solution|solved|answers?|done|submission|submit(ted)?"
    r"|untitled|checkpoint|test|my|mine|of|first|second|last|work|notebook|updated)\d*"
)
DATE = re.compile(r"20\d\d[-_.]?[01]\d[-_.]?[0-3]\d([-_ T]\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?(?!\d)")
MANY = 4  # so many in one folder are no student's drafts, whatever the other folders hold
MOST_NAMED = 5  # in a refusal

# One supposed student's notebooks, by the words that tell their paths apart. Those that have no
# such words, and so look like drafts, are under "".
Branches = dict[str, list[File]]


def refuse_mixups(attempts: list[Attempt], assignment: Assignment) -> None:
    """Stop, before anything is changed, unless each id stands for one student or group."""
    senders = [attempt.sender for attempt in attempts]
    _refuse_ids_that_differ_in_case(senders, assignment.course)
    _refuse_ids_of_others([sender for sender in senders if sender.system], assignment)
    if not senders[0].system:
        for attempt in attempts:
            _refuse_converging_paths(attempt)
        _refuse_folders_of_students(attempts, assignment)


def _refuse(cause: str) -> NoReturn:
    """Stop the command with this cause, and say that the course is as it was."""
    raise Problem(f"{cause}\nNothing was changed.")


def _refuse_ids_that_differ_in_case(senders: list[Sender], course: Course) -> None:
    """Refuse ids such as "ab" and "AB", if the course's disk would give them one folder."""
    source = course.folder("source")
    if not source.with_name(source.name.swapcase()).exists():
        return
    spellings = {
        student.casefold(): student
        for name in course.names
        for student in course.those_in("submitted", ANY, name)
    }
    for sender in senders:
        student = course.id_of(sender.id)
        if (other := spellings.setdefault(student.casefold(), student)) != student:
            _refuse(f'"{student}" and "{other}" would share a folder on this disk. Rename one.')


def _refuse_ids_of_others(senders: list[Sender], assignment: Assignment) -> None:
    """Refuse ids that the assignment has from another system, or for other people in Moodle."""
    old_names, new_names = {}, {}  # what the course and the download call the ids that both have
    for sender in senders:
        student = assignment.course.id_of(sender.id)
        if not (known := receipt.load(assignment.folder("originals", student))):
            continue
        if known.sender.system not in ("", sender.system):
            cause = f"the id {student} from {sender.system} is already that of somebody"
            _refuse(f"{cause} from {known.sender.system}. Use a course for each system.")
        if known.sender.name and sender.name and sender.system == "Moodle":
            old_names[student], new_names[student] = known.sender.name, sender.name
    if len(set(old_names.values())) < 2 or len(set(new_names.values())) < 2:
        return  # a blind download gives everybody one name
    if not any(_share_a_word(old_names[student], new_names[student]) for student in old_names):
        student = next(iter(old_names))
        cause = f'number {student} is "{old_names[student]}" in the course'
        cause += f', but "{new_names[student]}" here, and so on for all'
        _refuse(f"{cause}. Give a download of this assignment.")


def _share_a_word(name: str, other: str) -> bool:
    """Tell whether two names have a word in common, other than a number."""
    return any(not word.isdigit() for word in set(_words(name)) & set(_words(other)))


def _refuse_converging_paths(attempt: Attempt) -> None:
    """Refuse an attempt whose files came together from paths such as `../x` and `x`."""
    names = [file.name for file in attempt.files if not file.is_hidden]
    if len({file.climbs for file in attempt.files}) > 1 or len(set(names)) < len(names):
        cause = f'the zip has paths that lead to "{attempt.sender.id}" in different ways'
        _refuse(f"{cause}, such as with ../, so they may be different students'. {PLAIN}")


def _refuse_folders_of_students(attempts: list[Attempt], assignment: Assignment) -> None:
    """Refuse a plain download in which one supposed student seems to be a folder of several."""
    branches_of = {attempt.sender.id: _branches(attempt, assignment) for attempt in attempts}
    uses = Counter(label for branches in branches_of.values() for label in branches)
    rivals_of = {}
    for student, branches in branches_of.items():
        unique = [found for label, found in branches.items() if label and uses[label] == 1]
        has_main_notebook = any(len(file.parts) == 1 for file in branches.get("", ()))
        if len(unique) > 1 and not has_main_notebook:
            rivals_of[student] = _rivals(unique, assignment, student)
    all_have_rivals = sum(len(rivals) > 1 for rivals in rivals_of.values()) == len(branches_of)
    half_are_crowded = 2 * sum(map(_is_crowded, rivals_of.values())) >= len(branches_of)
    for student, rivals in rivals_of.items():
        if all_have_rivals or (half_are_crowded and _is_crowded(rivals)) or len(rivals) >= MANY:
            names = [f'"{file.parts[0]}"' for file in rivals[:MOST_NAMED]]
            if len(rivals) > MOST_NAMED:
                names.append("...")
            cause = f'"{student}" would be one student, but seems to hold the work of several'
            _refuse(f"{cause}: {', '.join(names)}.\nThis layout isn't one that m269 knows. {PLAIN}")


def _is_crowded(rivals: list[File]) -> bool:
    """Tell whether one supposed student has enough separate versions of the work to be several.

    `rivals` has a file from each version. Two are enough if each is in a folder, and else three.
    """
    are_folders = all(len(file.parts) > 1 for file in rivals)
    return len(rivals) >= (2 if are_folders else 3)


def _branches(attempt: Attempt, assignment: Assignment) -> Branches:
    """Group one supposed student's notebooks by the words that tell their paths apart.

    Such words may be other students' names, if the folder really holds a class. Dates and words
    such as "final" don't count, so one student's drafts come together under "".
    """
    notebooks = [notebook for file in attempt.files for notebook in _notebooks_in(file)]
    depth = len(os.path.commonprefix([file.parts[:-1] for file in notebooks]))
    expected = set(_words(" ".join([assignment.name, *assignment.stems, attempt.sender.id])))
    branches: Branches = defaultdict(list)
    for file in notebooks:
        words = _words(DATE.sub(" ", ENDINGS.sub("", file.parts[depth])))
        words = [word for word in words if word not in expected and not DRAFT.fullmatch(word)]
        is_number = file.parts[depth].isdigit() and depth > 0  # a folder in a folder of such
        is_named = is_number or any(len(word) > 2 or not word.isdigit() for word in words)
        label = " ".join(words) if is_named else ""
        branches[label].append(replace(file, parts=file.parts[depth:]))
    return branches


def _notebooks_in(file: File) -> list[File]:
    """Return the file itself if it holds code, or if it is a zip, those in it that do."""
    if file.is_hidden or not file.name.lower().endswith(".zip"):
        return [file] if file.is_code else []
    with suppress(Unreadable):
        members = (
            File(tuple(name.split("/")), len(data), "", partial(_reopen_member, file, name))
            for name, data in _members(file)
        )
        return [member for member in members if member.is_code]
    return []


def _reopen_member(zip_file: File, name: str) -> io.BytesIO:
    """Unpack one file from a zip again, so that a class's notebooks are never all in memory."""
    return io.BytesIO(next((data for member, data in _members(zip_file) if member == name), b""))


def _members(zip_file: File) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each readable file in a zip, but not of the archives."""
    for name, data in archive.unpacked([zip_file]):
        if isinstance(data, bytes) and not isinstance(data, archive.Packed):
            yield name, data


def _words(text: str) -> list[str]:
    """Return the runs of letters and digits in a text, in lower case."""
    return re.findall(r"[^\W_]+", text.casefold())


def _rivals(branches: list[list[File]], assignment: Assignment, student: str) -> list[File]:
    """Return a file from each group of files that has its own version of the same notebook.

    Several such rivals suggest that one "student" is really a folder of students. The search stops
    once there are more than an error message would name.
    """
    by_stem: dict[str, list[File]] = {stem: [] for stem in assignment.stems}
    for branch in branches:
        stems: set[str] = set()
        for file in branch:
            try:
                stems |= find_work([file], assignment, student).work.keys()
            except Unreadable:
                if len(by_stem) == 1 and _is_cut_short(file):
                    stems |= by_stem.keys()
        for stem in stems:
            by_stem[stem].append(branch[0])
        if any(len(rivals) > MOST_NAMED for rivals in by_stem.values()):
            break
    return max(by_stem.values(), key=len)


def _is_cut_short(file: File) -> bool:
    """Tell whether a file starts as a notebook does, but doesn't end as one."""
    with suppress(Unreadable):
        data = file.read().strip()
        return data.startswith(b"{") and not data.endswith(b"}")
    return False

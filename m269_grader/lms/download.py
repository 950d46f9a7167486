"""Whose work each file of a download is, told by a system's names, or else by plain ones."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from m269_grader.course import files
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.systems import SYSTEMS, Owner, System

ENDINGS = re.compile(r"(\.(ipynb|py|zip|pdf|html?|docx?|json|txt|q?md|tar|t?gz|bz2|xz))+$", re.I)


@dataclass
class Attempt:
    """What one student handed in at one time.

    >>> import io
    >>> file = File(("Simulated One_12_assignsubmission_file", "lab.ipynb"), 0, "", io.BytesIO)
    >>> [attempt], strays = attempts_in([file], "ps1", "download.zip")
    >>> attempt.sender.system, attempt.sender.id, attempt.files[0].name
    ('Moodle', '12', 'lab.ipynb')
    """

    sender: Sender
    files: list[File] = field(default_factory=list)

    def add(self, sender: Sender, work: File | None) -> None:
        """Add a file, unless it is only a receipt, and keep the sender that has the latest date."""
        if work:
            self.files.append(work)
        as_of = max(sender.as_of, self.sender.as_of)
        if not sender.precedes(self.sender) and (sender.order or not self.sender.order):
            self.sender = sender
        self.sender = replace(self.sender, as_of=as_of)


def attempts_in(
    found: list[File], assignment: str, zip_name: str, stems: Sequence[str] = ()
) -> tuple[list[Attempt], list[str]]:
    """Return every attempt, each student's oldest first, and the files that are nobody's."""
    found = [file for file in found if not replace(file, parts=file.parts[:1]).is_hidden]
    our_names = [assignment, *stems]
    system, found = _recognise_system(found, our_names) or (None, found)
    if system:
        _refuse_shared_ids(system)
    else:
        found = _without_outer_folder(found, our_names, zip_name)
    attempts: dict[tuple[str, str], Attempt] = {}
    strays = []
    for file in found:
        if owner := (system.owner(file) if system else _plain_owner(file)):
            sender, work = owner
            attempts.setdefault((sender.id, sender.time), Attempt(sender)).add(sender, work)
        elif not (file.is_hidden or (system and system.is_its_own(file))):
            strays.append(file.name)
    return [attempts[key] for key in sorted(attempts)], strays


def _recognise_system(found: list[File], our_names: list[str]) -> tuple[System, list[File]] | None:
    """Return the system whose names most files have, and the files without any outer folders."""
    our_starts = tuple(f"{name.lower()}_" for name in our_names)
    while found:
        for system in SYSTEMS:
            if system.made(found):
                are_ours = all(file.name.lower().startswith(our_starts) for file in found)
                if are_ours and not system.has_folders:
                    return None  # `ps1_2026_10_a.ipynb` is no Canvas user called ps1
                return system(found), found
        if not _outer_folder(found):
            break
        found = _one_level_down(found)
    return None


def _refuse_shared_ids(system: System) -> None:
    """Refuse a download in which one id stands for different people."""
    for names in system.shared_ids():
        cause = f'"{names[0]}" and "{names[1]}" have one id, but seem to be different people'
        raise Problem(f"{cause}. Give one download of one assignment.\nNothing was changed.")


def _plain_owner(file: File) -> Owner:
    """Return the student whom a file's folder, or else its own name, is named after."""
    if len(file.parts) > 1:
        return Sender(file.parts[0]), replace(file, parts=file.parts[1:])
    ending = ENDINGS.search(file.name)
    if not ending or file.is_hidden or _is_only_prose(file, ending[0].lower()):
        return None
    return Sender(file.name[: ending.start()]), file


def _is_only_prose(file: File, ending: str) -> bool:
    """Tell whether a text file shows no sign of code, and so may be the instructor's own notes."""
    if ending in (".txt", ".json", ".md"):
        sign = r"\{code-cell\}|jupytext:" if ending == ".md" else r'"cells"|\bdef '
        with suppress(Unreadable):
            return not re.search(sign, files.decode(file.read())[0])
    return False


def _without_outer_folder(found: list[File], our_names: list[str], zip_name: str) -> list[File]:
    """Return a zip's files without the one folder that wraps them all, if there is one.

    The top names must be the students', so a folder that looks like one student's is kept.
    """
    if not zip_name or not (outer := _outer_folder(found)):
        return found
    inner = _one_level_down(found)
    children = {file.parts[0] for file in inner if not file.is_hidden}
    stems = {ENDINGS.sub("", child).lower() for child in children}
    if any(name.lower() in stems for name in our_names):
        return found
    return inner if len(children) > 1 or outer == PurePath(zip_name).stem else found


def _outer_folder(found: list[File]) -> str:
    """Return the name of the one folder that holds all these files, if there is one."""
    folders = {file.parts[0] if file.parts[1:] else "" for file in found}
    return folders.pop() if len(folders) == 1 else ""


def _one_level_down(found: list[File]) -> list[File]:
    """Return the files, with the first folder left out of each path."""
    return [replace(file, parts=file.parts[1:]) for file in found]

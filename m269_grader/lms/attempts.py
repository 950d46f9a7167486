"""Whose work each file is, told by how a system names files, or else by plain names."""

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
    """What one student handed in at one time."""

    sender: Sender
    files: list[File] = field(default_factory=list)


def attempts_in(
    found: list[File], assignment: str, zip_name: str, stems: Sequence[str] = ()
) -> tuple[list[Attempt], list[str]]:
    """Return every attempt, each student's oldest first, and the files that are nobody's."""
    hidden = {file for file in found if replace(file, parts=file.parts[:1]).is_hidden}
    found = [file for file in found if file not in hidden]
    ours = tuple(f"{name.lower()}_" for name in (assignment, *stems))
    known = _recognise(found)
    if (
        known
        and not known[0].has_folders
        and all(f.name.lower().startswith(ours) for f in known[1])
    ):
        known = None  # `ps1_2026_10_a.ipynb` is no Canvas user called ps1
    system, found = known or (None, _unwrapped(found, [assignment, *stems], zip_name))
    for names in system.clashes() if system else ():
        cause = f'"{names[0]}" and "{names[1]}" have one id, but seem to be different people'
        raise Problem(f"{cause}. Give one download of one assignment.\nNothing was changed.")
    grouped: dict[tuple[str, str], Attempt] = {}
    strays = []
    for file in found:
        if not (owned := system.owner(file) if system else _plain(file)):
            strays += [] if file.is_hidden or (system and system.is_its_own(file)) else [file.name]
            continue
        sender, work = owned
        attempt = grouped.setdefault((sender.id, sender.time), Attempt(sender))
        attempt.files += [work] if work else []
        as_of = max(sender.as_of, attempt.sender.as_of)
        if not sender.precedes(attempt.sender) and (sender.order or not attempt.sender.order):
            attempt.sender = sender
        attempt.sender = replace(attempt.sender, as_of=as_of)
    return [grouped[key] for key in sorted(grouped)], strays


def _recognise(found: list[File]) -> tuple[System, list[File]] | None:
    """Find the system whose names most files have, looking inside any wrapping folders."""
    while found:
        for system in SYSTEMS:
            if system.made(found):
                return system(found), found
        if len({file.parts[0] for file in found}) > 1 or not all(f.parts[1:] for f in found):
            break
        found = [replace(file, parts=file.parts[1:]) for file in found]
    return None


def _plain(file: File) -> Owner:
    if len(file.parts) > 1:
        return Sender(file.parts[0]), replace(file, parts=file.parts[1:])
    ending = ENDINGS.search(file.name)
    if not ending or file.is_hidden:
        return None
    if ending[0].lower() in (".txt", ".json", ".md"):  # it may be the instructor's own notes
        with suppress(Unreadable):
            sign = r"\{code-cell\}|jupytext:" if ending[0].lower() == ".md" else r'"cells"|\bdef '
            if not re.search(sign, files.decode(file.read())[0]):
                return None
    return Sender(file.name[: ending.start()]), file


def _unwrapped(found: list[File], names: list[str], zip_name: str) -> list[File]:
    """Leave out a zip's one outer folder, unless it looks like a student's."""
    tops = {file.parts[0] if file.parts[1:] else "" for file in found}
    if not zip_name or len(tops) != 1 or "" in tops:
        return found
    inner = [replace(file, parts=file.parts[1:]) for file in found]
    children = {file.parts[0] for file in inner if not file.is_hidden}
    ours = any(ENDINGS.sub("", child).lower() in map(str.lower, names) for child in children)
    return inner if not ours and (len(children) > 1 or tops == {PurePath(zip_name).stem}) else found

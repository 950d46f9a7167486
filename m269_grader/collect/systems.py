"""Whose work each file is, told by how Moodle, Canvas and Blackboard name files."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from m269_grader import files
from m269_grader.collect.archive import File
from m269_grader.collect.receipt import Sender
from m269_grader.errors import Unreadable

MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.S)
CANVAS = re.compile(
    r"(?P<start>(?P<name>.*?)(?P<late>_?LATE|_late)?(?:_|^(?=anon_))(?P<id>[1-9]\d*|anon_\w{5})_"
    r"(?:(?P<attachment>[1-9]\d*)_|(?=(?:text|link)\.html$)))(?P<file>.+)",
    re.S,
)
BLACKBOARD = re.compile(
    r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.S
)
ENDINGS = re.compile(r"(\.(ipynb|py|zip|pdf|html?|docx?|json|txt))+$", re.I)


@dataclass
class Attempt:
    """What one student handed in at one time."""

    sender: Sender
    files: list[File] = field(default_factory=list)


Owner = tuple[Sender, File | None] | None  # a receipt has a sender, but is no work


def attempts(found: list[File], assignment: str, zip_name: str) -> tuple[list[Attempt], list[str]]:
    """Return every attempt, each student's oldest first, and the files that are nobody's."""
    hidden = {file for file in found if replace(file, parts=file.parts[:1]).is_litter}
    found = [file for file in found if file not in hidden]
    owner, found = _recognise(found) or (_plain, _unwrapped(found, assignment, zip_name))
    grouped: dict[tuple[str, str], Attempt] = {}
    strays = []
    for file in found:
        if not (owned := owner(file)):
            strays += [] if file.is_litter else [file.name]
            continue
        sender, work = owned
        attempt = grouped.setdefault((sender.id, sender.time), Attempt(sender))
        attempt.files += [work] if work else []
        if not sender.precedes(attempt.sender) and (sender.order or not attempt.sender.order):
            attempt.sender = sender
    return [grouped[key] for key in sorted(grouped)], strays


def _recognise(found: list[File]) -> tuple[Callable[[File], Owner], list[File]] | None:
    """Find the system whose names most files have, looking inside any wrapping folders."""
    while found:
        tops = {file.parts[0] for file in found}
        loose = {file.name for file in found if len(file.parts) == 1}
        for pattern in (MOODLE, BLACKBOARD, CANVAS):  # Canvas's names are the least distinctive
            named = tops & loose if pattern is CANVAS else tops
            if 2 * sum(bool(pattern.fullmatch(top)) for top in named) >= len(tops):
                if pattern is BLACKBOARD:
                    return _Blackboard(found).owner, found
                return (_moodle if pattern is MOODLE else _canvas), found
        if len(tops) > 1 or loose:
            break
        found = [replace(file, parts=file.parts[1:]) for file in found]
    return None


def _renamed(file: File, match: re.Match[str]) -> File:
    """Return the file under the name that the student gave it."""
    parts = (*filter(None, [match["file"]]), *file.parts[1:])
    return replace(file, parts=parts or file.parts)


def _moodle(file: File) -> Owner:
    if not (match := MOODLE.fullmatch(file.parts[0])):
        return None
    back = f"{match['name']}_{match['id']}_assignsubmission_file_/"
    sender = Sender(match["id"], match["name"], "Moodle", order=file.date, return_as=back)
    return sender, _renamed(file, match)


def _canvas(file: File) -> Owner:
    if not (match := CANVAS.fullmatch(file.parts[0])):
        return None
    order, late = match["attachment"] or "", bool(match["late"])
    sender = Sender(match["id"], match["name"], "Canvas", late, order, return_as=match["start"])
    return sender, _renamed(file, match)


class _Blackboard:
    """Titles and usernames can both hold `_`, so the receipts say where one ends."""

    def __init__(self, found: list[File]) -> None:
        matches = [(m, file) for file in found if (m := BLACKBOARD.fullmatch(file.parts[0]))]
        self.people: dict[str, tuple[str, str]] = {}
        for match, file in matches:
            with suppress(Unreadable):
                text = "" if match["file"] else files.decode(file.read()[:2000])[0]
                for name, user in re.findall(r"(?m)^[^:\n]*:\s*(.*?)\s*\(([^()\n]+)\)\s*$", text):
                    if match["who"].endswith(f"_{user}"):
                        self.people.setdefault(match["who"], (user, name))
        shared = os.path.commonprefix([match["who"] for match, _ in matches])
        self.titles = [who.removesuffix(user) for who, (user, _) in self.people.items()]
        self.titles.append(shared[: shared.rfind("_") + 1])

    def owner(self, file: File) -> Owner:
        if not (match := BLACKBOARD.fullmatch(file.parts[0])):
            return None
        who = match["who"]
        title = next(title for title in self.titles if who.startswith(title))
        user, name = self.people.get(who, (who.removeprefix(title), ""))
        time = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
        sender = Sender(user, name, "Blackboard", order=time, time=time)
        return sender, _renamed(file, match) if match["file"] else None


def _plain(file: File) -> Owner:
    if len(file.parts) > 1:
        return Sender(file.parts[0]), replace(file, parts=file.parts[1:])
    ending = ENDINGS.search(file.name)
    if not ending or file.is_litter:
        return None
    if ending[0].lower() in (".txt", ".json"):  # it may be the instructor's own notes
        with suppress(Unreadable):
            if not re.search(r'"cells"|\bdef ', files.decode(file.read())[0]):
                return None
    return Sender(file.name[: ending.start()]), file


def _unwrapped(found: list[File], assignment: str, zip_name: str) -> list[File]:
    """Leave out a zip's one outer folder, unless it looks like a student's."""
    tops = {file.parts[0] if file.parts[1:] else "" for file in found}
    if not zip_name or len(tops) != 1 or "" in tops:
        return found
    inner = [replace(file, parts=file.parts[1:]) for file in found]
    children = {file.parts[0] for file in inner if not file.is_litter}
    ours = any(ENDINGS.sub("", child).lower() == assignment.lower() for child in children)
    return inner if not ours and (len(children) > 1 or tops == {PurePath(zip_name).stem}) else found

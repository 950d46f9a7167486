"""A module for each learning-management system. To add a system, add its module."""

import re
from collections import defaultdict
from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules
from typing import ClassVar

from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.worksheet import Worksheet

Owner = tuple[Sender, File | None] | None  # a receipt has a sender, but is no work


class System:
    """What a system's zip is like. An instance reads one download's names."""

    pattern: ClassVar[re.Pattern[str]]  # a name at the top of its zip; `file` is the student's part
    vagueness = 0  # the systems whose names are least distinctive are tried last
    has_folders = True  # whether such a name can be a folder's
    has_receipts = False  # whether a name with no `file` is the system's own note
    worksheet: ClassVar[type[Worksheet] | None] = None  # its marks file, if it takes one
    has_times = False  # whether its names say when work was handed in
    takes_pages = True  # whether it takes a zip of feedback files

    def __init__(self, found: list[File]) -> None:
        self.matches = {
            file: match for file in found if (match := self.pattern.fullmatch(file.parts[0]))
        }

    @classmethod
    def made(cls, found: list[File]) -> bool:
        """Tell whether a download is from this LMS: at least half its top names fit `pattern`."""
        tops = {file.parts[0] for file in found}
        named = {file.parts[0] for file in found if cls.has_folders or len(file.parts) == 1}
        return 2 * sum(bool(cls.pattern.fullmatch(top)) for top in named) >= len(tops)

    def shared_ids(self) -> list[list[str]]:
        """Return each set of names in the download that gives one id to different people."""
        people = defaultdict[str, dict[str, str]](dict)
        for file, match in self.matches.items():
            sender = self.sender(match, file)
            people[sender.id].setdefault(sender.name, match[0])
        return [[*names.values()] for names in people.values() if len(names) > 1]

    def is_its_own(self, file: File) -> bool:
        """Tell whether the system puts this file in every download, as a list of the others."""
        return False

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return who handed the file in."""
        raise NotImplementedError

    def owner(self, file: File) -> Owner:
        """Return whose the file is, and the file under the name that they gave it."""
        if not (match := self.matches.get(file)):
            return None
        parts = (*filter(None, [match["file"]]), *file.parts[1:])
        if self.has_receipts and not parts:
            return self.sender(match, file), None
        return self.sender(match, file), replace(file, parts=parts or file.parts)


for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
SYSTEMS = tuple(sorted(System.__subclasses__(), key=lambda system: system.vagueness))

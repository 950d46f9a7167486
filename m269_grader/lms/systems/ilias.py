"""ILIAS's download. It takes feedback files back, but no marks file."""

import re
from collections import defaultdict
from dataclasses import replace

from m269_grader.intake.archive import File
from m269_grader.intake.receipt import Sender
from m269_grader.lms.systems import Owner, System

TEAM = re.compile(r"(?i)(team|[ée]quipe|equip[ao]|gruppo|grupo)[ _]\d+")
LATE = "Late Submission - "
Parts = tuple[str, ...]


class ILIAS(System):
    """Reads whose each file is in an ILIAS download, from the folder that it is in.

    The folders are `<title>/<Submissions, translated>/[<team>/]<student>`.
    """

    pattern = re.compile(r"(?s)(?P<name>[^_]*_.*_[^_]+)_(?P<id>[1-9]\d*)")
    vagueness = 3

    def __init__(self, found: list[File]) -> None:
        candidates = self._possible_parents(found)
        tables = {file.parts[:-1]: file for file in found if file.name.endswith(".xlsx")}

        def is_certain(parent: Parts) -> bool:
            """Tell whether a folder surely holds the students, by its name or a table beside it."""
            return parent[:-1] in tables or parent[-1:] in [("Submissions",), ("Abgaben",)]

        def likelihood(parent: Parts) -> tuple[int, bool]:
            """Rank a folder by how many students it has, since a title can look like a student."""
            students = {file.parts[depth] for file, depth in candidates[parent].items()}
            return len(students), is_certain(parent)

        self.parent: Parts = max(candidates, key=likelihood, default=())  # it holds the students
        self.depths, self.table = candidates.get(self.parent, {}), tables.get(self.parent[:-1])
        self.is_certain = is_certain(self.parent)
        self.matches = {
            file: match
            for file, depth in self.depths.items()
            if (match := self.pattern.fullmatch(file.parts[depth]))
        }
        self.teams = defaultdict[str, set[str]](set)  # each one's members
        for file, match in self.matches.items():
            self.teams[self._team(file)].add(match["name"])

    def _possible_parents(self, found: list[File]) -> dict[Parts, dict[File, int]]:
        """Return each folder that may hold the students, with the depth of each file's student."""
        parents = defaultdict[Parts, dict[File, int]](dict)
        for file in found:
            for depth in range(1, len(file.parts) - 1):
                if self.pattern.fullmatch(file.parts[depth]):
                    parent = file.parts[:depth]
                    if TEAM.fullmatch(parent[-1]):
                        parent = parent[:-1]
                    parents[parent][file] = depth
        return parents

    def _team(self, file: File) -> str:
        """Return the name of the team's folder that a file is in, if it is in one."""
        return "".join(file.parts[len(self.parent) : self.depths[file]])

    @classmethod
    def made(cls, found: list[File]) -> bool:
        """Tell whether a download is from ILIAS: at least half its files are in students' folders.

        Those must be nested as ILIAS nests them, and each must have an id of its own.
        """
        system = cls(found)
        folders = {match[0] for match in system.matches.values()}
        is_unique = len(folders) == len({match["id"] for match in system.matches.values()})
        tops = {file.parts[0] for file in found if file.parts[1:]}
        least_depth = 1 if system.is_certain else 2
        is_deep = len(system.parent) >= least_depth and len(tops) == 1
        return is_deep and is_unique and 2 * len(system.matches) >= len(found)

    def sender(self, match: re.Match[str], file: File) -> Sender:
        """Return the student or team who handed a file in, and the folder for their feedback."""
        title = self.parent[-2] if self.parent[1:] else "assignment"
        back = f"multi_feedback_{title}_0/{match[0]}/"  # ILIAS reads only the start of the first
        team = self._team(file)
        name = f"{team}: {', '.join(sorted(self.teams[team]))}" if team else match["name"]
        late = file.parts[-1].startswith(LATE)
        return Sender(
            team or match["id"], name, "ILIAS", late=late, order=file.date, return_as=back
        )

    def owner(self, file: File) -> Owner:
        """Return who handed a file in, and the file without ILIAS's folders or "late" prefix."""
        if not (match := self.matches.get(file)):
            return None
        *folders, name = file.parts[self.depths[file] + 1 :]
        return self.sender(match, file), replace(file, parts=(*folders, name.removeprefix(LATE)))

    def is_its_own(self, file: File) -> bool:
        """Tell whether this is the spreadsheet that ILIAS adds to a download, and no one's work."""
        return file == self.table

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
    """Its folders are `<title>/<Submissions, translated>/[<team>/]<student>`."""

    pattern = re.compile(r"(?s)(?P<name>[^_]*_.*_[^_]+)_(?P<id>[1-9]\d*)")
    vagueness = 3

    def __init__(self, found: list[File]) -> None:
        below = defaultdict[Parts, dict[File, int]](dict)  # how deep each file's student is
        for file in found:
            for depth in range(1, len(file.parts) - 1):
                if self.pattern.fullmatch(file.parts[depth]):
                    is_team = bool(TEAM.fullmatch(file.parts[depth - 1]))
                    below[file.parts[: depth - is_team]][file] = depth
        tables = {file.parts[:-1]: file for file in found if file.name.endswith(".xlsx")}

        def is_certain(parent: Parts) -> bool:
            return parent[:-1] in tables or parent[-1:] in [("Submissions",), ("Abgaben",)]

        def likelihood(parent: Parts) -> tuple[int, bool]:  # a title can look like a student
            return len({f.parts[depth] for f, depth in below[parent].items()}), is_certain(parent)

        self.parent: Parts = max(below, key=likelihood, default=())
        self.depths, self.table = below[self.parent], tables.get(self.parent[:-1])
        self.is_certain = is_certain(self.parent)
        places = self.depths.items()
        self.matches = {f: m for f, at in places if (m := self.pattern.fullmatch(f.parts[at]))}
        self.teams = defaultdict[str, set[str]](set)
        for file, match in self.matches.items():
            self.teams[self._team(file)].add(match["name"])

    def _team(self, file: File) -> str:
        return "".join(file.parts[len(self.parent) : self.depths[file]])

    @classmethod
    def made(cls, found: list[File]) -> bool:
        system = cls(found)
        folders = {match[0] for match in system.matches.values()}
        is_unique = len(folders) == len({match["id"] for match in system.matches.values()})
        tops = {file.parts[0] for file in found if file.parts[1:]}
        is_deep = len(system.parent) > (not system.is_certain) and len(tops) == 1
        return is_deep and is_unique and 2 * len(system.matches) >= len(found)

    def sender(self, match: re.Match[str], file: File) -> Sender:
        title = self.parent[-2] if self.parent[1:] else "assignment"
        back = f"multi_feedback_{title}_0/{match[0]}/"  # ILIAS reads only the start of the first
        team = self._team(file)
        name = f"{team}: {', '.join(sorted(self.teams[team]))}" if team else match["name"]
        late = file.parts[-1].startswith(LATE)
        return Sender(team or match["id"], name, "ILIAS", late, file.date, return_as=back)

    def owner(self, file: File) -> Owner:
        if not (match := self.matches.get(file)):
            return None
        *folders, name = file.parts[self.depths[file] + 1 :]
        return self.sender(match, file), replace(file, parts=(*folders, name.removeprefix(LATE)))

    def is_its_own(self, file: File) -> bool:
        return file == self.table

"""Giving every member their group's mark, by a file that says who is in which."""

from collections.abc import Mapping
from pathlib import Path

from m269_grader.course.errors import Problem
from m269_grader.intake.originals import CHOSEN, COPY
from m269_grader.lms.columns import loosely, plain
from m269_grader.lms.pairing import Doubt, Line, Pairs, could_be, grouped
from m269_grader.lms.rows import Rows, cell, sheets
from m269_grader.lms.worksheet import Worksheet, who
from m269_grader.report.results import Result

GROUP = ("groupname", "group", "team", "teamname")
# A title in the file of groups, and the one in the marks file that has the same ids, best first.
IDS = {"canvasuserid": "", "userid": "SIS User ID", "loginid": "SIS Login ID"}
IDS |= dict.fromkeys(("id", "identifier", "orgdefinedid", "username", "student"), "")


def share(pairs: Pairs, sheet: Worksheet, path: Path, results: Mapping[str, Result]) -> Pairs:
    """Return the pairs, with each group's work given to the members who have none of their own."""
    pairs, senders, sheet.has_groups = dict(pairs), sheet.senders, True
    called = {student: plain(each.name or each.id) for student, each in senders.items()}
    members = _read(path, sheet)
    names = grouped(set(members.values()), plain)
    for group, lines in grouped(members, members.__getitem__).items():
        works = {own for line in lines if isinstance(own := pairs.get(line.row), str)}
        named = {k for k, name in called.items() if [group] == names.get(name)}
        canvas = {each for each in works or named if senders[each].system == "Canvas"}
        if works and works == canvas and all(called[each] == plain(group) for each in works):
            pairs |= dict.fromkeys((ln.row for ln in lines), _newest([results[w] for w in works]))
            continue
        if moved := [w for w in canvas & works if called[w] in names.keys() - {plain(group)}]:
            found: str | Doubt = Doubt(
                f"{min(moved)} handed in for {called[min(moved)]}, not {group}"
            )
        elif works := works or named - canvas:
            found = min(works) if len(works) == 1 else could_be(works)
        else:
            continue
        pairs = dict.fromkeys((line.row for line in lines), found) | pairs
    return pairs


def _newest(works: list[Result]) -> str | Doubt:
    """Each Canvas download may pick another member for the group, even for the same work."""
    last = max(int(each.sender.order or 0) for each in works)
    newest = [each for each in works if int(each.sender.order or 0) == last]
    attended = [
        each
        for each in newest
        if {COPY, CHOSEN} & set(each.own_notes)
        or each.comments
        or any(mark.score != mark.automatic or mark.comment for mark in each.marks)
    ]
    students = [each.student for each in attended or newest]
    return min(students) if len({each.total for each in attended}) < 2 else could_be(students)


def _read(path: Path, sheet: Worksheet) -> dict[Line, str]:
    for rows in sheets(path).values():
        for header, row in enumerate(rows):
            titles = [*map(plain, row)]
            if set(titles) & set(GROUP) and set(titles) & set(IDS):
                if members := _members(titles, rows[header + 1 :], sheet, path):
                    return members
                raise Problem(f"{path} puts nobody from {sheet.sheet.path} in a group.")
    need = 'a column "group", and a column "id" with the ids of the marks file'
    raise Problem(f"{path} isn't a file of groups. Give Canvas's, or one with {need}.")


def _members(titles: list[str], rows: Rows, sheet: Worksheet, path: Path) -> dict[Line, str]:
    at = next(titles.index(title) for title in GROUP if title in titles)
    keys = {}
    for title in (each for each in IDS if each in titles):
        theirs = sheet.sheet.find(IDS[title]) if IDS[title] else None
        if theirs is not None or not IDS[title] or not sheet.sheet.has("ID"):
            cells = sheet.keys.values() if theirs is None else sheet.cells(theirs)
            ids = {line: loosely(each) for line, each in zip(sheet.lines, cells)}
            keys[titles.index(title)] = grouped(ids, ids.__getitem__)
    found: dict[Line, str] = {}
    for row in (each for each in rows if plain(cell(each, at)) and [*map(plain, each)] != titles):
        given = next((place for place in keys if cell(row, place)), None)
        lines = [] if given is None else keys[given].get(loosely(cell(row, given).lstrip("#")), [])
        for line in lines if len({each.id for each in lines}) == 1 else ():
            if found.setdefault(line, row[at]) != row[at]:
                both = f'"{found[line]}" and "{row[at]}"'
                raise Problem(f"{path} puts {who(line)} in both {both}. Give one set of groups.")
    return found

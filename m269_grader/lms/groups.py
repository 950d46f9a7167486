"""Giving every member their group's mark, by a file that says who is in which."""

from collections.abc import Mapping
from pathlib import Path

from m269_grader.course.errors import Problem
from m269_grader.intake.originals import CHOSEN, COPY
from m269_grader.lms.pairing import Doubt, Line, Pairs, could_be, grouped, paired_students
from m269_grader.lms.rows import Rows, cell, read_sheets
from m269_grader.lms.spellings import normal_id, plain
from m269_grader.lms.worksheet import Worksheet
from m269_grader.report.results import Result

GROUP = ("groupname", "group", "team", "teamname")
# A title in the file of groups, and the one in the marks file that has the same ids, best first.
IDS = {"canvasuserid": "", "userid": "SIS User ID", "loginid": "SIS Login ID"}
IDS |= dict.fromkeys(("id", "identifier", "orgdefinedid", "username", "student"), "")


def pair_members(pairs: Pairs, groups: Mapping[Line, str], results: Mapping[str, Result]) -> Pairs:
    """Return whose work each row of a marks file gets, once groups share their work.

    A member with no work of their own gets their group's, or a `Doubt` if that is unclear.
    `groups` has each line's group, and `results` has the work that the lines may get.
    """
    pairs, senders = dict(pairs), {student: result.sender for student, result in results.items()}
    name_of = {student: plain(sender.name or sender.id) for student, sender in senders.items()}
    in_canvas = {student for student, sender in senders.items() if sender.system == "Canvas"}
    spellings = grouped(set(groups.values()), plain)
    for group, members in grouped(groups, groups.__getitem__).items():
        rows, works = [line.row for line in members], {*paired_students(members, pairs).values()}
        # Canvas puts a group's work under the group's name, and the id of one member.
        if works and works <= in_canvas and all(name_of[work] == plain(group) for work in works):
            pairs |= dict.fromkeys(rows, _newest_work([results[work] for work in works]))
            continue
        other_groups = spellings.keys() - {plain(group)}
        moved = sorted(work for work in works & in_canvas if name_of[work] in other_groups)
        named = {student for student, name in name_of.items() if spellings.get(name) == [group]}
        candidates = works or named - in_canvas
        shared: str | Doubt
        if moved:
            shared = Doubt(f"{moved[0]} handed in for {name_of[moved[0]]}, not {group}")
        elif candidates:
            shared = min(candidates) if len(candidates) == 1 else could_be(candidates)
        else:
            continue
        pairs = dict.fromkeys(rows, shared) | pairs
    return pairs


def _newest_work(works: list[Result]) -> str | Doubt:
    """Return the member under whose id a Canvas group's work counts.

    Each download may pick another member, even for the same work. Of the newest, we prefer one
    that the staff have attended to.
    """
    last = max(int(work.sender.order or 0) for work in works)
    newest = [work for work in works if int(work.sender.order or 0) == last]
    attended = [work for work in newest if _is_attended_to(work)]
    students = [work.student for work in attended or newest]
    return min(students) if len({work.total for work in attended}) < 2 else could_be(students)


def _is_attended_to(result: Result) -> bool:
    """Tell whether the staff have fixed, chosen, marked or commented on a student's work."""
    is_marked = any(mark.score != mark.automatic or mark.comment for mark in result.marks)
    return is_marked or bool(result.comments or {COPY, CHOSEN} & set(result.own_notes))


def read_groups(path: Path, worksheet: Worksheet) -> dict[Line, str]:
    """Return the group of each line of the marks file that a file of groups names."""
    for rows in read_sheets(path).values():
        for header, row in enumerate(rows):
            titles = [plain(title) for title in row]
            if set(titles) & set(GROUP) and set(titles) & set(IDS):
                if groups := _groups_in_rows(path, titles, rows[header + 1 :], worksheet):
                    return groups
                raise Problem(f"{path} puts nobody from {worksheet.sheet.path} in a group.")
    need = 'a column "group", and a column "id" with the ids of the marks file'
    raise Problem(f"{path} isn't a file of groups. Give Canvas's, or one with {need}.")


def _groups_in_rows(
    path: Path, titles: list[str], rows: Rows, worksheet: Worksheet
) -> dict[Line, str]:
    """Return each line's group, by the best id that its row in the file of groups has."""
    group_column = next(titles.index(title) for title in GROUP if title in titles)
    id_columns = _lines_by_id(titles, worksheet)
    groups: dict[Line, str] = {}
    for row in rows:
        group = cell(row, group_column)
        id_column = next((column for column in id_columns if cell(row, column)), None)
        if not plain(group) or id_column is None or [*map(plain, row)] == titles:
            continue
        lines = id_columns[id_column].get(normal_id(row[id_column].lstrip("#")), [])
        if len({line.id for line in lines}) != 1:
            continue
        for line in lines:
            if groups.setdefault(line, group) != group:
                both = f'"{groups[line]}" and "{group}"'
                raise Problem(f"{path} puts {line.label} in both {both}. Give one set of groups.")
    return groups


def _lines_by_id(titles: list[str], worksheet: Worksheet) -> dict[int, dict[str, list[Line]]]:
    """Index the marks file's rows by each kind of student id that a file of groups has.

    The result is by the position of that id's column among `titles`, best kind first, then by id.
    """
    id_columns = {}
    for title, in_marks_file in IDS.items():
        if title not in titles:
            continue
        cells = [*worksheet.keys.values()]
        if in_marks_file:
            if (column := worksheet.sheet.find(in_marks_file)) is not None:
                cells = worksheet.cells(column)
            elif worksheet.sheet.has("ID"):
                continue  # Canvas's own ids are of another kind
        ids = {line: normal_id(text) for line, text in zip(worksheet.lines, cells)}
        id_columns[titles.index(title)] = grouped(ids, ids.__getitem__)
    return id_columns

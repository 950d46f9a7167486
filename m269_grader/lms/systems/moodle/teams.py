"""Pairing in Moodle, where the number in a zip's name may be a group's and not a participant's."""

import re
import unicodedata

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.lms.columns import loosely, plain
from m269_grader.lms.pairing import (
    Doubt,
    Line,
    Pairs,
    by_id,
    could_be,
    folded,
    grouped,
    is_legible,
    words,
)
from m269_grader.lms.worksheet import Worksheet, who

TITLE = re.compile(r"group|gruppe|groupe|grup+[oa]|groep|группа")
TEAM = re.compile(rf"({TITLE.pattern}|team|equip[eoa])\d*")
RENAMED = "Matched by their number, although the zip has another name"


def cleaned(name: str) -> str:
    """Return what is left of a name both in the zip and in the worksheet."""
    name = re.sub(r"amp;|[&<>\"`|':\\/]", "", unicodedata.normalize("NFC", name))
    return " ".join(name.replace("_", " ").casefold().split())


def _resaved(name: str) -> str:
    """A spreadsheet takes the groups 01 and 1.10 for numbers."""
    return loosely(re.sub(r"^(\d+)[.,](\d+?)0*$", r"\1.\2", cleaned(name)))


def column(sheet: Worksheet) -> int | None:
    """Return the Group column: by its title, or as the one with the names in the zip."""
    places = [at for at in range(1, len(sheet.sheet.titles)) if at != sheet.marks]
    for at in places:
        if TITLE.fullmatch(plain(sheet.sheet.titles[at])):
            return at
    pairs, senders = by_id(sheet.lines, sheet.senders), sheet.senders
    people = {
        student
        for line in sheet.lines
        if isinstance(student := pairs.get(line.row), str) and _is_called(line, senders[student])
    }
    names = {cleaned(senders[each].name) for each in senders.keys() - people} - {""}
    found = (
        at for at in places if 1 < at < sheet.marks and names & {*map(cleaned, sheet.cells(at))}
    )
    return max(found, default=None)


def pair(sheet: Worksheet) -> Pairs:
    """Give each row its group's work, or in a worksheet without groups its own."""
    pairs, senders = by_id(sheet.lines, sheet.senders), sheet.senders
    if (at := column(sheet)) is None:
        return _checked(pairs, sheet)
    names = {student: each.name or each.id for student, each in senders.items()}
    called = grouped(names, lambda student: _resaved(names[student]))
    spellings = grouped(set(sheet.cells(at)), _resaved)
    teams = {student for key in spellings for student in called.get(key, ())}
    found: Pairs = {}
    for line in sheet.lines:
        group, own = sheet.table.value(line.row, at), pairs.get(line.row)
        works = called.get(_resaved(group), []) if group else []
        alike = [*map(cleaned, spellings[_resaved(group)])]
        if len(alike) > 1 and all(alike.count(cleaned(names[each])) == 1 for each in works):
            works, alike = [w for w in works if cleaned(names[w]) == cleaned(group)], [group]
        if len(works) > 1:
            found[line.row] = could_be(works)
        elif works and len(alike) > 1:
            found[line.row] = Doubt(f'the zip would give "{group}" and another group one name')
        elif works:
            found[line.row] = works[0]
        elif isinstance(own, str) and own not in teams:
            sender = senders[own]  # a plain name's number is a participant's, if no group's is here
            if _is_members(line, group, sender) if sender.system else not teams:
                found[line.row] = own
    return found


def _is_called(line: Line, sender: Sender) -> bool:
    return bool(words(line.name)) and words(cleaned(line.name)) <= words(cleaned(sender.name))


def _is_members(line: Line, group: str, sender: Sender) -> bool:
    """Older versions give each member a copy, as "<group>-<name>" and the participant's id."""
    is_prefixed = cleaned(sender.name).startswith(f"{cleaned(group)}-")
    return _is_called(line, sender) or (is_prefixed and not is_legible(line.name))


def _checked(pairs: Pairs, sheet: Worksheet) -> Pairs:
    """Equal numbers with unlike names may be a group's and a participant's, equal by chance."""
    anybody = _lettered("".join(sheet.cells(sheet.ids)[:1]))  # the name in a blind download
    own = {
        ln: sheet.senders[s].name for ln in sheet.lines if isinstance(s := pairs.get(ln.row), str)
    }
    compared = {
        line: name
        for line, name in own.items()
        if name and is_legible(line.name) and _lettered(line.name)
        if not (anybody and _lettered(name) == anybody)
    }
    unlike = {line: name for line, name in compared.items() if not _agree(line.name, name)}
    others = {cleaned(line.name) for line in sheet.lines}
    suspect = [ln for ln, name in unlike.items() if cleaned(name) in others or _is_teams(name)]
    # Groups would be fewer than their members, and some of their numbers would be nobody's.
    are_people = not suspect and len(sheet.senders) == len(pairs) > len(sheet.lines) / 2
    is_masked = all(
        min(len(_lettered(n)) for n in (ln.name, name)) < 2 for ln, name in unlike.items()
    )
    is_related = all(_lettered(line.name) & _lettered(name) for line, name in unlike.items())
    if 2 * len(unlike) > len(compared) and (
        suspect or not (is_related or (are_people and is_masked))
    ):
        line, name = next(iter(unlike.items()))
        cause = f'number {line.id} is "{name}" in the zip, but "{line.name}" in {sheet.sheet.path}'
        advice = "Give this assignment's worksheet, with its Group column if it is group work."
        advice += " To match by number alone, delete its column of names."
        raise Problem(f"{cause}, and most names differ so.\n{advice}")
    sheet.lists[RENAMED] += [f"{who(ln)}: {n}" for ln, n in unlike.items() if ln not in suspect]
    return pairs | {ln.row: Doubt(f'that number is "{unlike[ln]}" in the zip') for ln in suspect}


def _agree(rows: str, zips: str) -> bool:
    """Either may have more names, or write them in another order or without spaces."""
    one, other = _lettered(rows), _lettered(zips)
    is_part = min(len(one), len(other)) > _is_teams(zips) and (one <= other or other <= one)
    return is_part or sorted(folded(rows)) == sorted(folded(zips))


def _is_teams(name: str) -> bool:
    return not _lettered(name) or any(map(TEAM.fullmatch, words(name)))


def _lettered(name: str) -> set[str]:
    return words(re.sub(r"\d", "", cleaned(name)))

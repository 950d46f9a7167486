"""Pairing in Moodle, where the number in a zip's name may be a group's and not a participant's."""

import re
import unicodedata

from m269_grader.course.errors import Problem
from m269_grader.intake.receipt import Sender
from m269_grader.lms.pairing import (
    Doubt,
    Line,
    Pairs,
    could_be,
    grouped,
    pair_by_id,
    paired_students,
)
from m269_grader.lms.spellings import folded, is_legible, name_words, normal_id, plain
from m269_grader.lms.worksheet import Worksheet

TITLE = re.compile(r"group|gruppe|groupe|grup+[oa]|groep|группа")
TEAM = re.compile(rf"({TITLE.pattern}|team|equip[eoa])\d*")
RENAMED = "Matched by their number, although the zip has another name"


def _cleaned(name: str) -> str:
    """Return a name in a form that is the same in Moodle's zip and in its worksheet.

    The zip's names lose some punctuation, so that is dropped, as are case and extra spaces.
    """
    name = re.sub(r"amp;|[&<>\"`|':\\/]", "", unicodedata.normalize("NFC", name))
    return " ".join(name.replace("_", " ").casefold().split())


def _group_key(name: str) -> str:
    """Return a group's name in a form that outlasts a spreadsheet, which reads 1.10 as a number."""
    return normal_id(re.sub(r"^(\d+)[.,](\d+?)0*$", r"\1.\2", _cleaned(name)))


def find_group_column(worksheet: Worksheet) -> int | None:
    """Return the Group column: by its title, or as the one with the names in the zip."""
    for column, title in enumerate(worksheet.sheet.titles):
        if column not in (0, worksheet.marks) and TITLE.fullmatch(plain(title)):
            return column
    senders = worksheet.senders
    paired = paired_students(worksheet.lines, pair_by_id(worksheet.lines, senders))
    people = {student for line, student in paired.items() if _has_name_of(senders[student], line)}
    group_names = {_cleaned(senders[student].name) for student in senders.keys() - people} - {""}
    for column in reversed(range(2, worksheet.marks)):
        if group_names & {*map(_cleaned, worksheet.cells(column))}:
            return column
    return None


def pair(worksheet: Worksheet) -> Pairs:
    """Give each row its group's work, or in a worksheet without groups its own."""
    by_number = pair_by_id(worksheet.lines, worksheet.senders)
    if (column := find_group_column(worksheet)) is None:
        return _checked_by_name(by_number, worksheet)
    return _pair_by_group(by_number, worksheet, column)


def _pair_by_group(by_number: Pairs, worksheet: Worksheet, column: int) -> Pairs:
    """Give each row the work under its group's name, or else any that is the participant's own."""
    names = {student: sender.name or sender.id for student, sender in worksheet.senders.items()}
    works_of = grouped(names, lambda student: _group_key(names[student]))
    spellings = grouped(set(worksheet.cells(column)), _group_key)
    group_works = {student for key in spellings for student in works_of.get(key, ())}
    pairs: Pairs = {}
    for line in worksheet.lines:
        group, own = worksheet.table.value(line.row, column), by_number.get(line.row)
        key = _group_key(group)
        candidates = {student: names[student] for student in works_of.get(key, []) if group}
        if work := _work_of_group(group, candidates, alike=spellings[key]):
            pairs[line.row] = work
        elif isinstance(own, str) and own not in group_works:
            sender = worksheet.senders[own]
            # A plain file's number is a participant's, if no group's work is here.
            is_own = _is_members_copy(sender, line, group) if sender.system else not group_works
            if is_own:
                pairs[line.row] = own
    return pairs


def _work_of_group(group: str, candidates: dict[str, str], alike: list[str]) -> str | Doubt | None:
    """Return which of the candidates, given with their names in the zip, is this group's work.

    `alike` has the worksheet's groups, this one among them, that a spreadsheet or Moodle's zip
    could give one name.
    """
    works, is_ambiguous = [*candidates], len(alike) > 1
    spellings = [_cleaned(name) for name in alike]
    if is_ambiguous and all(spellings.count(_cleaned(name)) == 1 for name in candidates.values()):
        works = [work for work, name in candidates.items() if _cleaned(name) == _cleaned(group)]
        is_ambiguous = False
    if not works:
        return None
    if len(works) > 1:
        return could_be(works)
    if is_ambiguous:
        return Doubt(f'the zip would give "{group}" and another group one name')
    return works[0]


def _has_name_of(sender: Sender, line: Line) -> bool:
    """Tell whether the name in the zip has every word of the row's name."""
    if not name_words(line.name):
        return False
    return name_words(_cleaned(line.name)) <= name_words(_cleaned(sender.name))


def _is_members_copy(sender: Sender, line: Line, group: str) -> bool:
    """Tell whether work is a member's copy, which older Moodles name "<group>-<name>"."""
    is_prefixed = _cleaned(sender.name).startswith(f"{_cleaned(group)}-")
    return _has_name_of(sender, line) or (is_prefixed and not is_legible(line.name))


def _checked_by_name(pairs: Pairs, worksheet: Worksheet) -> Pairs:
    """Check rows that were matched to submissions by Moodle's number, by comparing the names.

    A row whose name differs is doubted or listed. If most differ, the worksheet may be refused.
    Equal numbers with unlike names may be a group's and a participant's, equal by chance.
    """
    compared = _comparable_names(pairs, worksheet)
    unlike = {line: name for line, name in compared.items() if not _names_agree(line.name, name)}
    in_worksheet = {_cleaned(line.name) for line in worksheet.lines}
    suspect = {
        line: name
        for line, name in unlike.items()
        if _cleaned(name) in in_worksheet or _looks_like_group(name)
    }
    most_differ = 2 * len(unlike) > len(compared)
    if most_differ and (suspect or not _may_be_same_people(unlike, pairs, worksheet)):
        line, name = next(iter(unlike.items()))
        cause = f'number {line.id} is "{name}" in the zip, but "{line.name}"'
        advice = "Give this assignment's worksheet, with its Group column if it is group work."
        advice += " To match by number alone, delete its column of names."
        raise Problem(f"{cause} in {worksheet.sheet.path}, and most names differ so.\n{advice}")
    renamed = [f"{line.label}: {name}" for line, name in unlike.items() if line not in suspect]
    worksheet.lists[RENAMED] += renamed
    doubts = {
        line.row: Doubt(f'that number is "{name}" in the zip') for line, name in suspect.items()
    }
    return pairs | doubts


def _comparable_names(pairs: Pairs, worksheet: Worksheet) -> dict[Line, str]:
    """Return the zip's name for each paired line, where neither name is hidden or garbled."""
    identifier = "".join(worksheet.cells(worksheet.ids)[:1])
    anybody = _words_without_digits(identifier)  # "Participant", as a blind download has it
    names = {}
    for line, student in paired_students(worksheet.lines, pairs).items():
        name = worksheet.senders[student].name
        is_blind = bool(anybody) and _words_without_digits(name) == anybody
        if name and not is_blind and is_legible(line.name) and _words_without_digits(line.name):
            names[line] = name
    return names


def _may_be_same_people(unlike: dict[Line, str], pairs: Pairs, worksheet: Worksheet) -> bool:
    """Tell whether names that differ between Moodle's zip and worksheet may be the same people's.

    They may if every pair shares a word, or if the numbers fit individuals and each pair has a mere
    label, of one word or none. Otherwise the worksheet is probably another assignment's.
    """
    words = [
        (_words_without_digits(line.name), _words_without_digits(name))
        for line, name in unlike.items()
    ]
    if all(in_row & in_zip for in_row, in_zip in words):
        return True
    # Groups would be fewer than their members, and some of their numbers would be nobody's.
    are_people = len(worksheet.senders) == len(pairs) > len(worksheet.lines) / 2
    return are_people and all(min(len(in_row), len(in_zip)) < 2 for in_row, in_zip in words)


def _names_agree(in_row: str, in_zip: str) -> bool:
    """Tell whether two names are one person's, allowing more words, another order or no spaces."""
    one, other = _words_without_digits(in_row), _words_without_digits(in_zip)
    fewest_words = 2 if _looks_like_group(in_zip) else 1
    is_part = min(len(one), len(other)) >= fewest_words and (one <= other or other <= one)
    return is_part or sorted(folded(in_row)) == sorted(folded(in_zip))


def _looks_like_group(name: str) -> bool:
    """Tell whether a name is only a number, or has a word such as "team"."""
    return not _words_without_digits(name) or any(map(TEAM.fullmatch, name_words(name)))


def _words_without_digits(name: str) -> set[str]:
    """Return a name's words, once its digits, accents and case are gone."""
    return name_words(re.sub(r"\d", "", _cleaned(name)))

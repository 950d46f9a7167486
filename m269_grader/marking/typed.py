"""Reading a copy of marks.csv or marks.xlsx, with marks typed in."""

import re
from datetime import datetime
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.gradebook.ledger import Given
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import is_same
from m269_grader.intake.originals import CHOSEN, COPY, NEWEST
from m269_grader.lms.columns import plain
from m269_grader.lms.rows import Rows, cell
from m269_grader.lms.rows import sheets as read_sheets
from m269_grader.marking import student_rows
from m269_grader.marking.offer import OTHER_WORK, UNKNOWN_WORK, Offer, Offers, Version
from m269_grader.report.pages import number
from m269_grader.report.results import CLASHING, OUTDATED, VERSION, Result
from m269_grader.report.workbook import AS_WRITTEN

OTHER = "Not read, because only hand-marked questions are. These differ from the course"
STRAY = "Not read, because the course has no graded work of theirs"
UNREAD = "Not read, because only marks are. Write comments on the marking page"
Table = dict[str, dict[str, str]]  # by student, then title


def read(path: Path, manual: ManualMarks, results: list[Result]) -> Offers:
    """Return the marks that differ from the course's."""
    sheets, found = read_sheets(path), Offers(path.stem)
    written = sheets.pop(AS_WRITTEN, [])
    titles = [*manual.questions, "total", "notes"]
    options = [(rows, n) for rows in sheets.values() for n in _headers(rows, manual)[:1]]
    if not options:
        wanted = f'"student" and {" or ".join(map(repr, manual.questions))}'.replace("'", '"')
        raise Problem(
            f"{path} has no row of titles with {wanted}. Start from a copy of marks.xlsx."
        )
    if len(options) > 1:
        raise Problem(f"{path} has more than one sheet of marks. Keep one.")
    rows = options[0][0][options[0][1] :]
    _refuse_split_marks(path, rows, manual)
    table = _table(path, rows, titles, results, found)
    known = {*map(plain, [*titles, "student", "name", "status", "max"])}
    for at in range(max(map(len, rows))):
        if plain(cell(rows[0], at)) not in known and any(cell(row, at) for row in rows[1:]):
            found.lists[UNREAD].append(f'the column "{cell(rows[0], at)}" of {path.name}')
    found.source, found.is_same_file = _source(path, manual, table)
    before = _table(path, written, [*titles, "work"], results, Offers("")) if written else {}
    for result in (each for each in results if each.student in table):
        _compare(path, manual, result, table[result.student], before.get(result.student), found)
    return found


def _headers(rows: Rows, manual: ManualMarks) -> list[int]:
    titles = ({*map(plain, row)} for row in rows)
    wanted = {*map(plain, manual.questions)}
    return [n for n, each in enumerate(titles) if "student" in each and each & wanted]


def _refuse_split_marks(path: Path, rows: Rows, manual: ManualMarks) -> None:
    """In a text editor, 2,5 becomes two cells, and pushes the rest of its row along."""
    header = [*map(plain, rows[0])]
    most = sum(manual.assignment.points.values())
    for row in (each for each in rows[1:] if len(each) > len(header)):
        has_max = "max" in header and _number(row[header.index("max")]) == most
        after = [row[header.index(x) + 1] for x in map(plain, manual.questions) if x in header]
        if any(row[len(header) :]) or (not has_max and any(map(str.isdigit, after))):
            advice = "Put a mark with a decimal comma in quotes, or use marks.xlsx."
            who = row[header.index("student")]
            raise Problem(f"in {path}, the row of {who} has more cells than the titles. {advice}")


def _source(path: Path, manual: ManualMarks, table: Table) -> tuple[str, bool]:
    """Return a name for the file, and whether it is the one that was taken from there before.

    Another tutor's file, saved over it, lacks the marks that it gave.
    """
    name = files.digest(bytes(path.resolve()))
    gave = [key for key, event in manual.ledger.latest.items() if event.get("source") == name]
    return name, all(table.get(student, {}).get(column) for _, column, student in gave)


def _table(
    path: Path, rows: Rows, titles: list[str], results: list[Result], found: Offers
) -> Table:
    header, places = rows[0], dict[str, int]()
    for title in ["student", *titles]:
        same = [n for n, each in enumerate(header) if each == title]
        same = same or [
            n for n, x in enumerate(header) if plain(x) == plain(title) and x not in titles
        ]
        if len(same) > 1:
            raise Problem(f'{path} has two columns called "{title}". Remove one.')
        places |= {title: same[0]} if same else {}
    find, at, table = student_rows.finder(results), places.pop("student"), Table()
    for row in (each for each in rows[1:] if each != header):
        values, text = {title: cell(row, n) for title, n in places.items()}, cell(row, at)
        if len(who := find(text)) > 1:
            raise Problem(
                f'in {path}, "{text}" could be {" or ".join(sorted(who))}. Use marks.xlsx.'
            )
        if not who:
            found.lists[STRAY] += [text or "a row with no student"] * any(values.values())
        elif table.setdefault(min(who), values) != values:
            raise Problem(f"{path} has two different rows for {text}. Keep one.")
    return table


def _compare(
    path: Path,
    manual: ManualMarks,
    result: Result,
    row: dict[str, str],
    old: dict[str, str] | None,
    found: Offers,
) -> None:
    """`old` is the row before anything was typed, if the file has that."""
    student, scores = result.student, {each.grade_id: each.score for each in result.marks}
    notes = row.pop("notes", None)
    ours = [*"; ".join(result.notes).split("; "), "awaits its marker", "for another look"]
    ours += [OUTDATED, CLASHING, VERSION.partition("}")[2]]
    if added := [
        x for x in (notes or "").split("; ") if x and not x.endswith(tuple(filter(None, ours)))
    ]:
        found.lists[UNREAD].append(f"{student}, notes: {'; '.join(added)}")
    for title, text in row.items():
        now, value = result.total if title == "total" else scores.get(title), _number(text)
        is_own = found.owns(manual.event(("mark", title, student)))  # so it can take a mark back
        is_as_written = old is not None and not is_own and value == _number(old.get(title, ""))
        # An equal mark that was typed makes a twin's copy the student's own. A CSV file's notes
        # show whether the cell was blank when it was written.
        is_typed = old is not None or notes is None or f"{title} awaits" in notes
        is_confirmed = is_typed and manual.is_copy(("mark", title, student))
        is_same_mark = number(value) == number(now) and not is_confirmed
        if not text or (value is not None and (is_as_written or is_same_mark)):
            continue
        if title == "total" or manual.questions[title].is_check:
            if title != "total" or number(value) != number(_sum(result, row)):
                found.lists[OTHER].append(
                    f"{student}, {title}: {text}, not {number(now) or 'blank'}"
                )
            continue
        if value is None or value > (most := manual.questions[title].out_of):
            why = (
                "isn't a number of marks"
                if value is None
                else f"is over the maximum of {number(most)}"
            )
            who = f"{result.sender.name} ({student})" if result.sender.name else student
            found.faults.append(f'In {path}, "{text}" for {who} in {title} {why}.')
            continue
        if result.problem:
            found.lists[STRAY].append(student)
            continue
        has_seen = old is not None and number(_number(old.get(title, ""))) == number(now)
        base = manual.given(title, student) if has_seen else Given()
        # A blank answer had 0 when the file was written, and has been filled in since.
        is_reopened = notes is not None and now is None and value == 0 and "awaits" not in notes
        work = (
            OTHER_WORK
            if is_reopened and not old
            else _work_seen(path, manual, result, title, old, notes)
        )
        comment = manual.comment(manual.questions[title].comment, student)
        typed = Version(Given.of({"score": value}), comment)
        found.offers.append(Offer(title, student, typed, Version(base, comment), {"mark": work}))


def _sum(result: Result, row: dict[str, str]) -> float:
    """Return the total that the row's marks come to."""
    typed = ((_number(row.get(each.grade_id, "")), each.score) for each in result.marks)
    return sum((score or 0) if mark is None else mark for mark, score in typed) - result.penalty


def _number(text: str) -> float | None:
    is_number = re.fullmatch(r"'?\+?(\d+[.,]?\d*|[.,]\d+)", text)
    return float(is_number[1].replace(",", ".")) if is_number else None


def _work_seen(
    path: Path,
    manual: ManualMarks,
    result: Result,
    column: str,
    old: dict[str, str] | None,
    notes: str | None,
) -> str:
    """Return the fingerprint of the answer that was current when the table was written.

    The workbook has it on its hidden sheet, and the notes of either table number the version.
    """
    now, versions = result.works[column], manual.ledger.versions[result.student]
    if old and old.get("work"):
        return now if old["work"] == result.work else OTHER_WORK
    if notes is not None:
        numbered = re.search(re.escape(VERSION).replace(r"\{\}", r"(\d+)"), notes)
        at = int(numbered[1]) if numbered else 0
        is_older = any(n in result.notes and n not in notes for n in (NEWEST, COPY, CHOSEN))
        if not 0 <= at < len(versions) or (is_older and len(versions) == 1):
            return OTHER_WORK
        return str(versions[at]["works"].get(column, OTHER_WORK))
    others = [
        n for n, each in enumerate(versions) if not is_same(each["works"].get(column, ""), now)
    ]
    if others:
        changed = datetime.fromisoformat(versions[min(others[-1] + 1, len(versions) - 1)]["time"])
        return OTHER_WORK if changed.timestamp() > path.stat().st_mtime else UNKNOWN_WORK
    return UNKNOWN_WORK if result.is_another_attempt and len(versions) == 1 else now

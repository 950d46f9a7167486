"""Marks files, written from each system's source or manual, and the commands that fill them."""

import csv
import io
import zipfile

import nbformat

from tests.helpers import exported, m269, totals

CUT = -1  # in place of a mark, a file that was cut short
MOODLE = {
    "en": "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments;Participant ;Yes;"
    "Submitted for grading;Friday, 9 October 2026, 10:22 AM",
    "de": "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar;Teilnehmer/in;Ja;"
    "Zur Bewertung abgegeben;Freitag, 9. Oktober 2026, 10:22",
    "fi": "Tunniste,Koko nimi,Sähköposti,Tila,Ryhmä,Arvosana,Maksimi,Muutettavissa,"
    "Muokattu (palautus),Muokattu (arvosana),Palaute;Osallistuja ;Kyllä;"
    "Lähetetty arvioitavaksi;perjantai, 9. lokakuuta 2026, 10.22",
}


NOTHING = {"en": "No submission", "de": "Keine Abgabe", "fi": "Ei palautusta"}


def table(rows, **form):
    text = io.StringIO()
    csv.writer(text, **form).writerows(rows)
    return text.getvalue()


def moodle(people, language="en", status=None):
    """Each of `people` is an id, a name and, in group work, a group. None is no submission."""
    header, prefix, yes, submitted, time = MOODLE[language].split(";")
    rows = [header.split(",")]
    for number, name, *group in people:
        own = (status or {}).get(number, submitted)
        start = [f"{prefix}{number}", name, "", own or NOTHING[language]]
        rows.append([*start, *group, "", "100.00", yes, time if own else "-", "-", ""])
    return table([rows[0][:4] + rows[0][4 if group else 5 :], *rows[1:]])


def canvas(people):
    head = [["Student", "ID", "SIS User ID", "Section", "PS1 (5)", "Current Score"]]
    head += [["    Points Possible", "", "", "", "100.00", "(read only)"]]
    rows = [[", ".join(name.split()[::-1]), n, f"s{n}", "A", "", ""] for n, name in people]
    return table(head + rows)


def blackboard(people, kind="Total Pts: 100 Score", names="Last Name,First Name,Username"):
    rows = [[*name.split()[::-1], f"u{number}", ""] for number, name in people]
    head = [*names.split(","), f"PS1 [{kind}] |9"]
    return table([head, *rows], delimiter="\t", quoting=csv.QUOTE_ALL)


def brightspace(people, item="PS1 Points Grade <Numeric MaxPoints:100 Weight:5>"):
    head = ["OrgDefinedId", "Username", "Last Name", "First Name", item, "End-of-Line Indicator"]
    return table([head, *([f"#{n}", f"#u{n}", *name.split()[::-1], "", "#"] for n, name in people)])


class Term:
    """The commands, on the small course."""

    def __init__(self, course):
        self.course = course

    def work(self, mark):
        found = nbformat.read(self.course / "release/ps1/lab.ipynb", 4)
        found.cells[0].source = f"def own():\n    return {mark}"
        return nbformat.writes(found).encode()[: 90 if mark == CUT else None]

    def grade(self, contents, day=9):
        """Grade a zip that was made on that day. Each file is given as its mark, or its bytes."""
        with zipfile.ZipFile(path := self.course.parent / "download.zip", "w") as packed:
            for name, mark in contents.items():
                entry = zipfile.ZipInfo(name, (2026, 10, day, 9, 0, 0))
                packed.writestr(entry, mark if isinstance(mark, bytes) else self.work(mark))
        return self.run("grade", path)

    def run(self, command, *arguments):
        return m269(command, self.course, "ps1", *arguments)

    def totals(self):
        return totals(self.course, "ps1")

    def export(self, text, *options):
        """Return what was said, and the marks in the rows' order."""
        done, self.filled = exported(self.course, text, *options, name="ps1")
        if self.filled is None:
            return done, None
        rows = [*csv.reader(io.StringIO(self.filled), delimiter="\t" if "\t" in text else ",")]
        titles = ("PS1", "Grade", "Bewertung", "Arvosana")
        at = next(at for at, title in enumerate(rows[0]) if title.startswith(titles))
        return done, [row[at] for row in rows[1:] if "Points Possible" not in row[0]]

    def pages(self, name="out-feedback.zip"):
        with zipfile.ZipFile(self.course.parent / name) as packed:
            return {each: packed.read(each) for each in packed.namelist()}

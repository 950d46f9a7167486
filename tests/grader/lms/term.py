"""Marks files, written from each system's source or manual, and the commands that fill them."""

import csv
import io
import re
import zipfile
from types import SimpleNamespace

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.intake import archive
from m269_grader.intake.submitted import submissions
from m269_grader.lms.collect import collect
from m269_grader.lms.download import attempts_in
from m269_grader.lms.export import export
from m269_grader.lms.filling import ExportOptions
from m269_grader.report.results import Mark, Result
from tests.grader.gradebook.tiny import NAME, TinyCourse
from tests.helpers import Done, exported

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


def download(contents, day):
    """Return a zip of these bytes, by their names, that was made on that day."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as packed:
        for name, content in contents.items():
            packed.writestr(zipfile.ZipInfo(name, (2026, 10, day, 9, 0, 0)), content)
    return data.getvalue()


def marks_in(filled):
    """Return the marks in a filled file, in the rows' order. A refused file has None."""
    if filled is None:
        return None
    rows = [*csv.reader(io.StringIO(filled), delimiter="\t" if "\t" in filled else ",")]
    titles = ("PS1", "Grade", "Bewertung", "Arvosana")
    column = next(at for at, title in enumerate(rows[0]) if title.startswith(titles))
    return [row[column] for row in rows[1:] if "Points Possible" not in row[0]]


def unzipped(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def mark_of(submission):
    """Return the number that a submission's code returns, or CUT if it can't be read."""
    if submission.receipt.problem:
        return CUT
    return int(re.search(rb"return (\d+)", submission.read("lab.ipynb"))[1])


class Term(TinyCourse):
    """A course whose work earns whatever number it returns, so that each mark names its work."""

    def work(self, mark):
        whole = self.notebook(own=f"def own():\n    return {mark}")
        return whole[:90] if mark == CUT else whole

    def download(self, contents, day=9):
        """Write a zip that was made on that day. Each file is given as its mark, or its bytes."""
        contents = {
            name: mark if isinstance(mark, bytes) else self.work(mark)
            for name, mark in contents.items()
        }
        files.write(self.home / "download.zip", download(contents, day))
        return self.home / "download.zip"

    def grade(self, contents, day=9):
        return self.grade_from(self.download(contents, day))

    def collect(self, contents, day=9):
        return collect(self.assignment, self.download(contents, day))

    def counting(self):
        """Return the mark of each student's work in `submitted`, without running it."""
        return {work.student: mark_of(work) for work in submissions(self.assignment)}

    def export(self, text, groups=None):
        """Return what was said, and the marks in the rows' order."""
        options = ["--groups", groups] if groups else []
        done, self.filled = exported(self.root, text, *options, name=NAME)
        return done, marks_in(self.filled)

    def pages(self, name="out-feedback.zip"):
        return unzipped(self.home / name)


class PaperTerm:
    """A class whose marks are simply stated, for what depends only on names and marks files.

    It also stands for the assignment, of which an export needs only a name, marks and folders.
    """

    def __init__(self, home, name=NAME, out_of=100, others=()):
        self.home, self.name, self.points = home, name, {"it": out_of}
        self.course, self.results = SimpleNamespace(names=[name, *others]), {}

    def folder(self, step):
        return self.home / step

    def file(self, step, student, suffix):
        return self.folder(step) / f"{files.safe_name(student)}{suffix}"

    def hand_in(self, contents, day=9):
        """Read whose each name in a zip is, and give them that file's mark."""
        data = download({name: str(mark) for name, mark in contents.items()}, day)
        attempts, _ = attempts_in(archive.in_zip(io.BytesIO(data), 1000), self.name, "class.zip")
        for attempt in attempts:
            self.give(attempt.sender, int(attempt.files[0].read()))

    def give(self, sender, score, **facts):
        """Give a sender's work these marks. It is ungraded with CUT, and unmarked with None."""
        out_of = self.points["it"]
        mark = Mark("it", "it", out_of, score, automatic=score, check=None, is_written=False)
        facts = {"problem": "it was cut short"} if score == CUT else {"marks": [mark]} | facts
        self.results[sender.id] = Result(sender.id, sender, **facts)
        page = f"<html><body><p>{score} out of {out_of}</p></body></html>"
        files.write(self.file("feedback", sender.id, ".html"), page)

    def totals(self):
        return {student: str(result.total) for student, result in self.results.items()}

    def export_to(self, name, worksheet=None, column=None, groups=None):
        """Export, and return a status and the text of the lists, or of the refusal."""
        options = ExportOptions(worksheet, column, groups)
        try:
            done = export(self, [*self.results.values()], options, self.home / name)
        except Problem as problem:
            return Done(2, str(problem))
        lists = [
            "\n  ".join([f"{title} ({len(lines)}):", *lines])
            for title, lines in done.lists.items()
            if lines
        ]
        return Done(0, "\n".join([*lists, *done.notes]))

    def fill(self, text, encoding="utf-8", **options):
        """Return what was said, and the filled text of this marks file."""
        files.write(self.home / "in.csv", text.encode(encoding))
        (output := self.home / "out.csv").unlink(missing_ok=True)
        done = self.export_to("out.csv", self.home / "in.csv", **options)
        return done, output.read_bytes().decode(encoding) if output.exists() else None

    def export(self, text, **options):
        """Return what was said, and the marks in the rows' order."""
        done, self.filled = self.fill(text, **options)
        return done, marks_in(self.filled)

    def pages(self, name="out-feedback.zip"):
        return unzipped(self.home / name)

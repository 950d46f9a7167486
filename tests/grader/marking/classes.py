"""A simulated class with model-written answers in words, and a marker's hands on the server."""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from m269_grader.course.folder import Course
from m269_grader.marking.server import Marking
from m269_grader.opening import open_assignment
from tests import helpers
from tests.helpers import BIN, graded, marks, work

NAME = "mastermind"
STEPS = [
    "let *kept* be the empty sequence",
    "for each *candidate*, work out both counts",
    "if they equal *col* and *pos*, append it to *kept*",
    "sort *kept*",
]
HOSTILE = """<script>window.hacked = 1</script> <img src=x onerror="window.hacked = 1"> </script>
[link](javascript:window.hacked=1) ![seen](http://example.invalid/pixel.png) $a_1 * b_1 * c$"""


def text(number):
    """Return an answer that no other number gives."""
    kept = [each for at, each in enumerate(STEPS) if at != number % 7]
    return "\n".join(f"{n}. {each}" for n, each in enumerate([*kept, f"stop at step {number}"], 1))


def grade(course, texts):
    return graded(course, {s: work(course, NAME, algorithm=x) for s, x in texts.items()}, NAME)


def written(course):
    return {student: row["algorithm"] for student, row in marks(course, NAME).items()}


def exported(course, students, name=NAME, out_of=10):
    """Fill in a Moodle worksheet, and return what was said, and the marks."""
    rows = "".join(f"Participant {each},,{out_of}\n" for each in students)
    done, filled = helpers.exported(course, f"Identifier,Grade,Maximum Grade\n{rows}", name=name)
    assert filled, done.text
    return done.text, {who: row.split(",")[1] for who, row in zip(students, filled.split("\n")[1:])}


def data_in(page):
    return json.loads(re.search(r'(?s)id="data">(.*?)</script>', page)[1])


class Page:
    """Makes changes as the page does, for the work that is in its `data`."""

    ids = count()

    def items(self, column="algorithm"):
        return [each["id"] for each in self.data["state"]["rubrics"][column]["items"]]

    def answers(self, column="algorithm"):
        asked = [q for q in self.data["questions"] if column in (q["column"], q["comment"])]
        return {each["student"]: each for question in asked for each in question["answers"]}

    def change(self, do, *students, column="algorithm", **facts):
        part = "whole" if do == "flag" else "work"
        works = {who: each[part] for who, each in self.answers(column).items() if who in students}
        return {"id": f"c{next(self.ids)}", "do": do, "column": column, "students": works} | facts


class Tab(Page):
    """A page from the server. Tabs may share one server, its `marking`."""

    def __init__(self, course, name=NAME, marking=None):
        self.marking = marking or Marking(open_assignment(Course(course), name))
        self.data = data_in(self.marking.page())

    def send(self, *changes):
        request = {"seen": None, "edition": self.data["edition"], "changes": changes}
        reply = json.loads(self.marking.take(json.dumps(request).encode()))
        self.data |= {part: reply[part] for part in ("edition", "questions") if part in reply}
        return reply

    def do(self, *args, **facts):
        return self.send(self.change(*args, **facts))


class Tutor(Page):
    """A tutor's page, and the changes that their browser keeps."""

    def __init__(self, path):
        self.path, self.changes = path, []
        self.reload()

    def reload(self):
        self.data = data_in(self.path.read_text("utf-8"))

    def do(self, *args, **facts):
        self.changes.append(self.change(*args, **facts))

    def save(self, name=None):
        facts = {"format": 2} | {k: self.data[k] for k in ("assignment", "tutor", "key")}
        path = self.path.with_name(f"{name or self.data['tutor']}.json")
        path.write_text(json.dumps(facts | {"base": self.data["state"], "changes": self.changes}))
        return path


@contextmanager
def served(course, name=NAME):
    """Run `m269 mark`, and give its process and its address."""
    command = [BIN / "m269", "mark", course, name, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()

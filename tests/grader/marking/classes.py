"""A simulated class with model-written answers in words, and a marker's hands on the server."""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from m269_grader.course import Course
from m269_grader.marking.server import Marking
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


def data_in(page):
    return json.loads(re.search(r'(?s)id="data">(.*?)</script>', page)[1])


class Tab:
    """Makes changes as the page does."""

    ids = count()

    def __init__(self, course, name=NAME):
        self.marking = Marking(Course(course).assignment(name))
        self.data = data_in(self.marking.page())

    def items(self, column="algorithm"):
        return [each["id"] for each in self.data["state"]["rubrics"][column]["items"]]

    def change(self, do, *students, column="algorithm", **facts):
        answers = [
            a
            for q in self.data["questions"]
            if column in (q["column"], q["comment"])
            for a in q["answers"]
        ]
        works = {a["student"]: a["work"] for a in answers if a["student"] in students}
        return {"id": f"c{next(self.ids)}", "do": do, "column": column, "students": works} | facts

    def send(self, *changes):
        return json.loads(
            self.marking.take(json.dumps({"seen": None, "changes": changes}).encode())
        )

    def do(self, *args, **facts):
        return self.send(self.change(*args, **facts))


@contextmanager
def served(course, name=NAME):
    """Run `m269 mark`, and give its process and its address."""
    command = [BIN / "m269", "mark", course, name, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()

"""Exercises that are made from the text of docs/authors.md."""

import re

import nbformat

from m269_grader.analysis import notebook
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from tests.helpers import ROOT, graded, m269, page, words

TEXT = (ROOT / "docs/authors.md").read_text(encoding="utf-8")
SECTIONS = re.split(r"(?m)^### ", re.search(r"(?s)\n## Recipes(.*?)\n## ", TEXT)[1])[1:]
RECIPES = {each.partition("\n")[0]: each for each in SECTIONS}
NAME = "task"


def write(folder, title, *changes):
    """Write a recipe's files, with each old text replaced by the one after it."""
    text = RECIPES[title]
    for old, new in zip(changes[::2], changes[1::2]):
        assert old in text, old
        text = text.replace(old, new)
    names = re.findall(r"`(\w+\.(?:txt|py))`", text.partition("```")[0])
    *blocks, (_, solutions) = re.findall(r"(?s)```(\w+)\n(.*?)\n```", text)
    for name, (_, content) in zip(names, blocks):
        files.write(folder / "notebooks" / name, content)
    kinds = {"python": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    cells = [kinds[kind](source) for kind, source in blocks[len(names) :]]
    made = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    files.write(folder / f"notebooks/{NAME}.ipynb", made)
    files.write(folder / f"solutions/{NAME}/__init__.py", solutions)
    return folder


class Built:
    """A recipe's course, and work that has been graded in it."""

    def __init__(self, course, title, *changes):
        self.course = course
        done = m269("build", course, "--from", write(course.parent / "mine", title, *changes))
        assert done.status == 0, done.text

    @property
    def assignment(self):
        return open_assignment(Course(self.course), NAME)

    def work(self, answer):
        """Return the handout, with this text in its last answer cell."""
        mine = self.assignment.release
        for each in [c for c in mine["cells"] if notebook.labels(c).get("solution")][-1:]:
            each["source"] = each["source"] if answer is None else answer
        return mine

    def totals(self, **answers):
        works = {student: self.work(answer) for student, answer in answers.items()}
        rows = graded(self.course, works, NAME, "--jobs", 1)
        return {student: row["total"] for student, row in rows.items()}

    def page(self, student):
        return words(page(self.course, student, NAME))

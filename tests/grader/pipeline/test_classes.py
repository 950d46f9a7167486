"""Classes that the grader hasn't met, marked on cases that a random walk makes."""

import re
from random import Random

import nbformat
import pytest

from m269_grader.course import files
from tests.helpers import findings, graded, m269
from tests.samples import samples

METHODS = {  # the one that adds, the one that takes, and those that only look
    "Stack": ("push", "pop()", ["peek()", "size()"]),
    "Queue": ("enqueue", "dequeue()", ["front()", "size()"]),
    "Bag": ("add", "discard({})", ["count({})", "size()"]),
    "MinHeap": ("add", "pop_min()", ["size()"]),
}
SOLUTIONS = """
{answer}
from solutions import Case, Check, Exercise, Requirement
ERRORS = Requirement("errors", [Case(each, raises={error}) for each in {errors}])
EXERCISE = Exercise([Check({name}, [Requirement("values", {values}, weight=3), ERRORS])])
"""


def walks(name):
    add, take, looks = METHODS[name]
    random = Random(0)
    for size in [1, 2, 3, 4, 6, 9, 14, 20] * 4:
        items = [random.randrange(size + 1) for _ in range(size)]
        lines = [f"x = {name}()", f"for item in {items}: x.{add}(item)"]
        taken = [f"x.{take.format(each)}" for each in items]
        half = [*lines, *taken[: size // 2], f"x.{add}(1)"]
        yield "\n".join([*lines, f"[{', '.join(taken)}, x.size()]"])
        yield "\n".join([*half, f"[{', '.join(taken[size // 2 :])}]"])
        turns = f"for item in {items * 3}: x.{add}(item); x.{add}(item); seen += [x.{take.format('item')}]"
        yield "\n".join([lines[0], "seen = []", turns, "seen"])
        yield f"{lines[0]}\nx.{add}(1)\nx.{looks[0].format(2)}"
        yield f"{lines[0]}\ntry: {taken[0]}\nexcept Exception: x.{add}(1)\nx.size()"
        yield from ("\n".join([*half, f"x.{look.format(items[-1])}, x.size()"]) for look in looks)


def errors(name):
    add, take, looks = METHODS[name]
    calls = [take, *(each for each in looks if each in ("peek()", "front()"))]
    for start in (f"x = {name}()", f"x = {name}(); x.{add}(1); x.{take.format(1)}"):
        yield from (f"{start}; x.{each.format(1)}" for each in calls)


@pytest.mark.slow
@pytest.mark.parametrize("name", METHODS)
def test_only_wrong_classes_lose_marks_and_many_fixes_are_in_the_wrong_method(tmp_path, name):
    own = [(facts, code) for facts, code in samples("classes") if facts["name"].startswith(name)]
    add, take, looks = METHODS[name]
    headers = [each.replace("()", "(self)").replace("{}", "self, item") for each in [take, *looks]]
    stub = f"class {name}:" + "".join(
        f"\n def {x}:\n  pass" for x in [f"{add}(self, item)", *headers]
    )
    check = f"from m269_util import *\ntest({name}, [('new', Script('{name}().size()'), 0)])"
    made = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, (stub, check))])
    files.write(tmp_path / "notebooks/task.ipynb", nbformat.writes(made))
    parts = {
        "values": [*dict.fromkeys(walks(name))],
        "errors": [*errors(name)],
        "answer": own[0][1],
    }
    error = "ValueError" if name == "Bag" else "IndexError"
    files.write(
        tmp_path / "solutions/task/__init__.py", SOLUTIONS.format(name=name, error=error, **parts)
    )
    done = m269("build", course := tmp_path / "course", "--from", tmp_path)
    assert done.status == 0, done.text
    rows = graded(course, {f"s{n}.py": code.encode() for n, (_, code) in enumerate(own)}, "task")
    assert [row["total"] == "4" for row in rows.values()] == [
        "right" in f["name"].split()[1] for f, _ in own
    ]
    found = []
    for (student, _), row in findings(course, "task").items():
        facts, code = own[int(student[1:])]
        for line in row["lines"].split()[:1]:
            above = "\n".join(code.split("\n")[: int(line)])
            found.append(re.findall(r"def (\w+)", above)[-1] in facts["methods"])
    assert sum(found) >= 2

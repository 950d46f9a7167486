"""Work that isn't one Jupyter notebook."""

import gzip
import io
import tarfile
from textwrap import indent

import pytest

from m269_grader.course.errors import Unreadable
from m269_grader.demo.students import saved
from m269_grader.intake import tar
from tests.helpers import ROOT, cell, graded, m269, simulator, work

pytestmark = pytest.mark.usefixtures("marks_only")


def tarred(contents, mode="w:gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, data in contents.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def conflict(text, old, new):
    line = next(each for each in text.splitlines(keepends=True) if old in each)
    both = f"<<<<<<< HEAD\n{line}=======\n{line.replace(old, new)}>>>>>>> main\n"
    return text.replace(line, both, 1).encode()


def test_other_forms_are_marked_where_the_intent_is_clear(course):
    right, good = [*simulator(course).right().values()], saved(work(course))
    cells = "".join(
        f"@app.cell\nasync def _():\n{indent(each, '    ')}\n    return\n\n" for each in right[1:]
    )
    marimo = f"import marimo\napp = marimo.App()\n\n@app.function\n{right[0]}\n\n{cells}"
    fenced = "".join(
        f"Text.\n\n```{{code-cell}} ipython3\n:tags: [a]\n\n{each}\n```\n" for each in right
    )
    myst = f"---\nkernelspec:\n  name: python3\n---\n# Iocane\n{fenced}".encode()
    script = "\n\n".join(right)
    works = {
        "marimo.py": f"{marimo}if __name__ == '__main__':\n    app.run()\n".encode(),
        "myst.md": myst,
        "renamed.ipynb": myst,
        "space.py": script.replace("def play_batch", " def play_batch").encode(),
        "spaces.py": script.replace(
            "\n\ndef play_interactive", "\n  def play_interactive"
        ).encode(),
        "counts.ipynb": conflict(good.decode(), '"execution_count": null', '"execution_count": 7'),
        "gz.tar.gz": tarred({"./work/iocane.ipynb": good, "./work/._iocane.ipynb": b"\0"}),
        "plain.tar": tarred({"iocane.ipynb": good}, "w"),
        "xz/work.txz": tarred({"iocane.ipynb": good}, "w:xz"),
        "lone.ipynb.gz": gzip.compress(good),
    }
    rows = graded(course, works)
    assert len(rows) == len(works) and [s for s, row in rows.items() if row["total"] != "25"] == []
    for student, said in [("marimo", "marimo"), ("myst", "MyST"), ("counts", "conflict markers")]:
        assert said in rows[student]["notes"]


def test_otherwise_the_work_is_ungraded_with_its_cause(course):
    script, inside = "\n\n".join(simulator(course).right().values()), work(course)
    answer = cell(inside, "record_guess")
    answer["source"] = conflict(answer["source"] + "\n", "+= 1", "+= 2").decode()
    works = {
        "json.ipynb": (
            conflict(saved(work(course)).decode(), "wins += 1", "wins += 2"),
            "conflict",
        ),
        "script.py": (conflict(script, "wins += 1", "wins += 2"), "conflict"),
        "cell.ipynb": (inside, "conflict"),
        "marimo.py": (b"import marimo\napp = marimo.App()\ndef record_guess(", "marimo"),
        "cut.tgz": (tarred({"iocane.ipynb": saved(work(course))})[:900], "cut short"),
    }
    rows = graded(course, {name: content for name, (content, _) in works.items()})
    for name, (_, cause) in works.items():
        row = rows[name.partition(".")[0]]
        assert (row["status"], row["total"]) == ("ungraded", "") and cause in row["notes"], name
    (course.parent / "class.tgz").write_bytes(tarred({"a.ipynb": b""}))
    assert "is a tar archive" in m269("grade", course, "iocane", course.parent / "class.tgz").text


def test_a_tar_archive_is_unpacked_only_within_its_limits():
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        tar.members(tarred({"a": bytes(2 << 20)}), 1 << 20, 10)
    with pytest.raises(Unreadable, match="limit of 2 entries"):
        tar.members(tarred(dict.fromkeys("abc", b"")), 1 << 20, 2)
    with pytest.raises(Unreadable, match="damaged"):
        tar.members(tarred({"1" * 5000: b""}), 1 << 20, 2)


def test_a_students_own_module_is_used_but_no_copy_of_ours(course):
    right = simulator(course).right()
    mine = work(course, record_guess="from cups import record_guess")
    cups = f"import parts.one\n{right['record_guess']}".replace("dict[str", "Dict[str").encode()
    others = "\n\n".join(text for name, text in right.items() if name != "record_guess")
    works = {
        "a/iocane.ipynb": mine,
        "a/cups.py": cups,
        "a/parts/one.py": b"ONE = 1",
        "a/m269_util.py": b"raise SystemExit",
        "script/main.py": f"from cups import *\n{others}".encode(),
        "script/cups.py": right["record_guess"].encode(),
        "slip/iocane.ipynb": mine,
        "slip/cups.py": right["record_guess"].replace("+=", "=").encode(),
        "copy/iocane.ipynb": work(
            course, record_guess="from solutions.iocane.answers import record_guess"
        ),
        "copy/solutions/iocane/answers.py": (ROOT / "solutions/iocane/answers.py").read_bytes(),
        "forgot.ipynb": mine,
    }
    rows = graded(course, works)
    found = {student: row["total"] for student, row in rows.items()}
    assert found == {"a": "25", "script": "25", "slip": "22", "copy": "20", "forgot": ""}
    assert "imports from cups.py" in rows["a"]["notes"] and "left aside" not in rows["a"]["notes"]

import re
import sys

import pytest

from m269_grader.authoring.exercises import in_folder
from m269_grader.cli import terminal
from tests import tiny
from tests.grader.authoring import manual
from tests.helpers import MATERIALS, findings, m269, marks, run
from tools import lab


@pytest.mark.slow
def test_the_demo_goes_from_a_moodle_zip_to_a_filled_worksheet(tmp_path):
    done = run("m269", "demo", cwd=tmp_path)
    assert done.status == 0, done.text
    for name in MATERIALS:
        rows = marks(tmp_path / "demo", name).values()
        assert {row["status"] for row in rows} == {"graded", "repaired", "ungraded"}
    paths = re.findall(r"demo/\S+\.\w+", done.text)
    assert len(paths) == 7 and all((tmp_path / each).is_file() for each in paths)
    assert ",100,100.00," in (tmp_path / "demo/simulated-moodle/iocane-filled.csv").read_text(
        "utf-8"
    )
    assert "m269 mark demo " in done.text and len(done.text.splitlines()) <= 12
    found = findings(tmp_path / "demo/plain-course", "lab1")
    assert len(found) == 6 and all(row["lines"] and row["mended"] for row in found.values())


@pytest.mark.parametrize(
    ("platform", "folder", "typed"),
    [
        ("win32", "D:\\My course", 'pushd "D:\\My course"'),
        ("win32", "R&D", 'pushd "R&D"'),
        ("win32", "C:\\course", "pushd C:\\course"),
        ("linux", "my course", "cd 'my course'"),
    ],
)
def test_formgraders_commands_suit_the_systems_shells(monkeypatch, platform, folder, typed):
    monkeypatch.setattr(sys, "platform", platform)
    assert terminal.formgrader(folder) == [typed, "jupyter lab --LabApp.default_url=/formgrader"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("grade {course}/nowhere tiny", "is not a course"),
        ("grade {course} tinny", "It has: tiny."),
        ("grade {course} tiny", "has no submissions"),
        ("grade {course} tiny nowhere.zip", "nowhere.zip doesn't exist"),
        ("grade {course} tiny {course}", "holds the course's own files"),
        ("export {course} tiny --worksheet a.csv --output b.csv", "Run m269 grade first"),
        ("build {course} --from {course}", "there is no notebook"),
        ("demo {course}", "has other files in it"),
    ],
)
def test_a_wrong_call_gets_two_lines_at_most_and_status_2(tiny_course, command, cause):
    done = m269(*command.format(course=tiny_course).split())
    assert done.status == 2 and cause in done.text
    assert done.text.startswith("error: ") and len(done.text.splitlines()) <= 2


@pytest.mark.slow
def test_the_lab_keeps_work_and_leaves_out_what_reveals_answers(tmp_path, monkeypatch, capsys):
    mine = manual.write(tiny.write(tmp_path / "mine"), "[no_floor]", "[no_floor], reveals=['tiny']")
    monkeypatch.setattr(lab, "built_in", lambda: in_folder(mine))
    folder = tmp_path / "lab"

    def notebooks_after(*options):
        monkeypatch.setattr(sys, "argv", ["lab", str(folder), *options])
        lab.main()
        return {each.stem for each in folder.glob("*.ipynb")}

    assert notebooks_after() == {"tiny"} and "Left out clamp" in capsys.readouterr().out
    (folder / "tiny.ipynb").write_text("mine")
    assert notebooks_after("--all") == {"tiny", "clamp"}
    assert (folder / "tiny.ipynb").read_text() == "mine"

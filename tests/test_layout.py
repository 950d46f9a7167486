"""The rules in docs/contributors.md about what may import what."""

import ast
import re
import shutil
import sys
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from tests.helpers import ROOT, run, work, zip_of

PACKAGE = ROOT / "m269_grader"
DRAWN = re.findall(r"(?m)^  (\w+)(?:/|\.py) ", (ROOT / "docs/contributors.md").read_text("utf-8"))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{each.name}" for each in node.names)


def imported_by(folder):
    return {name for path in folder.rglob("*.py") for name in imports(path)}


def test_the_manual_draws_every_folder():
    assert sorted(DRAWN) == sorted(p.stem for p in PACKAGE.glob("[!_]*") if p.name != "notebooks")


@pytest.mark.parametrize("layer", DRAWN)
def test_imports_point_down(layer):
    ours = {
        name.split(".")[1]
        for name in imported_by(PACKAGE / layer)
        if name.startswith("m269_grader.")
    }
    assert ours <= set(DRAWN[DRAWN.index(layer) :])


def test_no_imports_go_round_in_a_circle():
    def module(path):
        return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    paths = {module(path): path for path in ROOT.glob("m269_*/**/*.py")}
    graph = {
        name: {each if each in paths else each.rpartition(".")[0] for each in imports(path)}
        for name, path in paths.items()
    }
    assert len([*TopologicalSorter(graph).static_order()]) > len(paths) > 100


def test_only_scoring_and_the_front_ends_ask_which_kind_of_assignment_it_is():
    knowing = {"authoring", "deriving", "opening.py"}
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] not in knowing:
            assert not re.search("PlainAssignment|BuiltAssignment", path.read_text("utf-8")), path


def test_no_two_classes_have_one_name():
    texts = [path.read_text("utf-8") for path in [*PACKAGE.rglob("*.py"), ROOT / "m269_util.py"]]
    names = Counter(name for text in texts for name in re.findall(r"(?m)^class ([A-Z]\w+)", text))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_students_process_knows_nothing_of_checks():
    names = "; ".join(
        f"import m269_grader.sandbox.student.{p.stem}"
        for p in PACKAGE.glob("sandbox/student/[!_]*.py")
    )
    loaded = run("python", "-c", f"{names}; import sys; print(*sys.modules)").text.split()
    found = [each for each in loaded if re.match(r"m269_grader\.checks\.|solutions|nbgrader", each)]
    assert names and not found


def test_the_helper_imports_only_the_standard_library():
    found = {name.partition(".")[0] for name in imports(ROOT / "m269_util.py")}
    assert found - sys.stdlib_module_names == {"m269_util", "m269_coach"}


def test_the_coach_needs_only_the_standard_library_and_the_helper():
    found = {name.partition(".")[0] for name in imported_by(ROOT / "m269_coach")}
    assert found - sys.stdlib_module_names == {"m269_coach", "m269_util"}


def test_the_grader_uses_no_underscored_name_of_the_helper_and_no_global_statement():
    assert not [name for name in imported_by(PACKAGE) if name.startswith("m269_util._")]
    pattern = r"(?m)m269_util\._[a-zA-Z]|^\s*global |co_code|co_names"
    assert not [p for p in PACKAGE.rglob("*.py") if re.search(pattern, p.read_text("utf-8"))]


def test_the_grader_names_no_exercise_and_the_solutions_no_nbgrader():
    for folder, pattern in [
        ("m269_grader", "iocane|mastermind"),
        ("m269_coach", "iocane|mastermind"),
        ("solutions", "nbgrader|m269_"),
    ]:
        found = [each for each in (ROOT / folder).rglob("*.*") if each.suffix != ".pyc"]
        assert found and not [f for f in found if re.search(pattern, f.read_text("utf-8"), re.I)]


SIXTH = """
import re
from m269_grader.intake.receipt import Sender
from m269_grader.lms.systems import System
from m269_grader.lms.worksheet import Worksheet

class Marks(Worksheet):
    titles, usual = ("Learner",), "Points"

    def maxima(self):
        return dict.fromkeys(self.keys, "50")

class Sixth(System):
    pattern, worksheet = re.compile(r"(?P<id>\\d+)~(?P<file>.+)"), Marks

    def sender(self, match, file):
        return Sender(match["id"], system="Sixth")
"""


@pytest.mark.slow
def test_another_system_is_one_new_file(course, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "m269_grader")
    (tmp_path / "m269_grader/lms/systems/sixth.py").write_text(SIXTH)
    (tmp_path / "in.csv").write_text("Learner,Points\n7,\n")
    handed = zip_of(course, {"7~mine.ipynb": work(course)})
    m269 = ["python", "-m", "m269_grader"]
    assert "from Sixth" in run(*m269, "grade", course, "iocane", handed, cwd=tmp_path).text
    run(*m269, "export", course, "iocane", "--worksheet=in.csv", "--output=out.csv", cwd=tmp_path)
    assert (tmp_path / "out.csv").read_text() == "Learner,Points\n7,50\n"

"""Grade and coach simulated answers to plain assignments, and print how many are helped."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Work
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.opening import open_assignment
from m269_grader.report import results
from m269_grader.report.diagnosis import diagnose
from tools.fixes import share

PLAIN = Path(__file__).with_name("plain")
LEAST_AT_FAULT, LEAST_ADVISED = 0.7, 0.5
ADVICE = "the model answer gives"
CELL_SECONDS = 10
COLUMNS = ["assignment", "wrong", "a fix", "a marked line", "marked at a fault"]
COLUMNS += ["hidden faults advised", "right ones advised"]
# It runs the cells that it reads as a student would, in IPython with no front end.
STUDENT = """
import json, signal, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
sys.path.insert(0, "")
for cell in json.load(sys.stdin):
    signal.setitimer(signal.ITIMER_VIRTUAL, int(sys.argv[1]))
    shell.run_cell(cell, store_history=True)
"""

Answer = dict[str, Any]  # tools/README.md has its keys


class Helped(NamedTuple):
    """One simulated answer, the lines that its page marks, and what its notebook showed."""

    answer: Answer
    marked: set[tuple[str, int]]  # each after its cell's grade id
    is_fixed: bool
    shown: str

    @property
    def is_at_fault(self) -> bool:
        """Whether its page marks a line that its writer labelled as faulty."""
        faults = {(each["cell"], line) for each in self.answer["faults"] for line in each["lines"]}
        return not faults.isdisjoint(self.marked)


def m269(*arguments: object) -> None:
    """Run a command, and stop if it fails."""
    command = [sys.executable, "-m", "m269_grader", *map(str, arguments)]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        sys.exit(f"{' '.join(command[3:])} failed:\n{done.stdout}{done.stderr}")


def filled(handout: Path, answer: Answer) -> Work:
    """Return a handout's notebooks with a simulated student's cells."""
    work = {path.stem: notebook.read(path) for path in sorted(handout.glob("*.ipynb"))}
    for cell in (cell for each in work.values() for cell in each["cells"]):
        cell["source"] = answer["cells"].get(notebook.grade_id(cell), cell["source"])
    return work


def shown_by(handout: Path, work: Work) -> str:
    """Return all that some notebooks show when they are run from the top, beside the coach."""
    shown = ""
    for each in work.values():
        cells = json.dumps([cell["source"] for cell in each["cells"] if notebook.is_code(cell)])
        command = [sys.executable, "-I", "-c", STUDENT, str(CELL_SECONDS)]
        how: dict[str, Any] = {"cwd": handout, "env": os.environ | {"MPLBACKEND": "Agg"}}
        shown += subprocess.run(command, input=cells, capture_output=True, text=True, **how).stdout
    return shown


def try_course(source: Path, home: Path, *, coaches: bool) -> Iterator[Helped]:
    """Hand out, work and grade the one assignment of a course."""
    root, handout = Path(shutil.copytree(source, home / source.name)), home / f"{source.name}-work"
    files.write(root / "nbgrader_config.py", f"get_config().Execute.timeout = {CELL_SECONDS}\n")
    [name], answers = Course(root).names, json.loads((source / "answers.json").read_bytes())
    m269("handout", root, name)
    zipfile.ZipFile(root / "handout" / f"{name}.zip").extractall(handout)
    works = {each["id"]: filled(handout, each) for each in answers}
    for student, work in works.items():
        for stem, each in work.items():
            files.write(root / "submitted" / student / name / f"{stem}.ipynb", notebook.dumps(each))
    start = time.perf_counter()
    m269("grade", root, name)
    print(f"{source.name}: graded in {time.perf_counter() - start:.0f} s.", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        outputs = threads.map(partial(shown_by, handout), works.values() if coaches else [])
        shown = dict(zip(works, outputs))
    graded = {each.student: each for each in results.load(open_assignment(Course(root), name))}
    for answer in answers:
        result, student = graded[answer["id"]], answer["id"]
        ids = {cell.id: cell.grade_id for cell in result.cells}
        places = [each.marked for each in diagnose(result) if each.marked]
        marked = {
            (ids.get(each.cell, "").rpartition("/")[2], line)
            for each in places
            for line in each.lines
        }
        files.write(home / "shown" / source.name / f"{student}.txt", shown.get(student, ""))
        is_fixed = any(each.fix for each in diagnose(result))
        yield Helped(answer, marked, is_fixed, shown.get(student, ""))


def row(name: str, found: Sequence[Helped]) -> None:
    """Print a line of the table."""
    wrong = [each for each in found if not each.answer["right"]]
    cells = [
        str(len(wrong)),
        share([each.is_fixed for each in wrong]),
        share([bool(each.marked) for each in wrong]),
        share([each.is_at_fault for each in wrong]),
        share([ADVICE in each.shown for each in wrong if each.answer["fails"] == "hidden"]),
        share([ADVICE in each.shown for each in found if each.answer["right"]]),
    ]
    print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    """Print the table. Fail if too few are marked at a fault or advised, or a right one is."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--from", dest="courses", type=Path, nargs="+", default=sorted(PLAIN.iterdir())
    )
    parser.add_argument("--keep", type=Path, help="A new folder, for the pages and the outputs.")
    parser.add_argument("--no-coach", action="store_true", help="Only grade.")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = options.keep or Path(scratch)
        found = {
            x.name: [*try_course(x, home, coaches=not options.no_coach)] for x in options.courses
        }
    print(f"\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    every = [each for helped in found.values() for each in helped]
    for name, helped in [*found.items(), ("all", every)]:
        row(name, helped)
    for name, helped in found.items():
        missed = [
            x.answer["id"] + "!" * bool(x.marked)
            for x in helped
            if not (x.answer["right"] or x.is_at_fault)
        ]
        print(f"Not marked at a fault in {name}: {' '.join(missed)}")
    wrong = [each for each in every if not each.answer["right"]]
    hidden = [ADVICE in each.shown for each in wrong if each.answer["fails"] == "hidden"]
    at_fault, advised = sum(each.is_at_fault for each in wrong), sum(hidden)
    least_advised = 0 if options.no_coach else LEAST_ADVISED * len(hidden)
    problems = {
        "Too few are marked at a fault.": at_fault < LEAST_AT_FAULT * len(wrong),
        "Too few hidden faults get advice.": advised < least_advised,
        "A right answer gets advice.": any(ADVICE in x.shown for x in every if x.answer["right"]),
        "The coach couldn't finish.": any("coach couldn't finish" in each.shown for each in every),
    }
    sys.exit("\n".join(text for text, is_so in problems.items() if is_so) or None)


if __name__ == "__main__":
    main()

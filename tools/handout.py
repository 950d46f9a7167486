"""What a check shows in an unzipped handout, for each of many answers."""

import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.course.assignment import Assignment


class Shown(NamedTuple):
    """A cell's output. `fix` is a function's name, its first line, and its two texts."""

    text: str
    html: str
    seconds: float
    fix: tuple[str, int, str, str] | None = None

    @property
    def has_passed(self) -> bool:
        """Whether it is a check that passed."""
        return bool(re.search(r"\(100%\), 0 failed\.$", self.text.rstrip()))

    @property
    def has_failed(self) -> bool:
        """Whether it is a check with a row that failed."""
        return " FAILED: " in self.text

    @property
    def help(self) -> dict[str, str]:
        """The HTML of each folded step, by its title."""
        return dict(re.findall(r"(?s)Help \d: (.*?)</b></summary>(.*?)</details>", self.html))


def up_to_check(work: Notebook, function: str) -> list[str]:
    """Return the code down to a function's check, without the other checks."""
    code = [*filter(notebook.runs, work["cells"])]
    at = [*map(notebook.grade_id, code)].index(f"test_{function}")
    return [*(c["source"] for c in code[:at] if not notebook.is_check(c)), code[at]["source"]]


def run(assignment: Assignment, jobs: Sequence[Sequence[str]]) -> list[Shown]:
    """Return what the last cell of each job shows."""
    with TemporaryDirectory() as folder:
        with zipfile.ZipFile(
            assignment.course.root / "handout" / f"{assignment.name}.zip"
        ) as zipped:
            zipped.extractall(folder)
        command = [sys.executable, str(Path(__file__).with_name("kernel.py"))]
        done = subprocess.check_output(command, cwd=folder, input=json.dumps(jobs).encode())
    return [Shown(*each) for each in json.loads(done)]

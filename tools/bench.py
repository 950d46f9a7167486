"""Time stock nbgrader and both engines on one simulated class, and compare their marks."""

import csv
import os
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import built_in
from m269_grader.course import files
from m269_grader.course.folder import CONFIG, Course
from m269_grader.demo.students import Simulator, saved
from m269_grader.opening import open_assignment
from m269_grader.scoring.scheme import MARKS_ONLY
from tools import quickstart

BIN = Path(sys.executable).parent
ASSIGNMENT = "iocane"
TARGET, MARKS_ONLY_TARGET, PLAIN_TARGET = 20, 30, 15  # times stock's speed
MOST_MEGABYTES = 500


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock, and the most memory that all processes held together."""

    seconds: float
    megabytes: float


def measure(course: Path, *commands: str, explains: bool = True) -> Cost:
    """Run the commands in turn. Memory is proportional set size: shared pages count once."""
    env = os.environ | {MARKS_ONLY: "" if explains else "1"}
    start, peak = time.perf_counter(), 0
    for command in commands:
        program, *arguments = command.split()
        with (course / "log").open("w+") as log:
            process = subprocess.Popen(
                [BIN / program, *arguments], cwd=course, stdout=log, stderr=log, env=env
            )
            while process.poll() is None:
                with suppress(psutil.Error, subprocess.TimeoutExpired):
                    top = psutil.Process(process.pid)
                    peak = max(peak, sum(map(_memory, [top, *top.children(recursive=True)])))
                    process.wait(0.5)
        if process.returncode:
            sys.exit(f"{command} failed:\n{(course / 'log').read_text()[-2000:]}")
    return Cost(time.perf_counter() - start, peak / 1e6)


def _memory(process: psutil.Process) -> int:
    """Return the bytes that a process holds, counting only its share of shared pages."""
    try:
        found = process.memory_full_info()
    except psutil.Error:
        return 0
    return int(getattr(found, "pss", found.rss))


def marks(course: Path, name: str = ASSIGNMENT) -> dict[str, str]:
    """Return every student's marks, as nbgrader exports them."""
    measure(course, "nbgrader export")
    with (course / "grades.csv").open() as file:
        rows = csv.DictReader(file)
        return {row["student_id"]: row["score"] for row in rows if row["assignment"] == name}


class Bench:
    """A built course, and folders of simulated work."""

    def __init__(self, home: Path) -> None:
        [material] = [each for each in built_in() if each.name == ASSIGNMENT]
        self.home, self.course = home, build(home / "built", [material])
        self.simulator = Simulator(
            material, open_assignment(self.course, ASSIGNMENT).released_notebook(ASSIGNMENT)
        )
        self.numbers = count()

    def fresh(self, name: str, size: int) -> Path:
        """Return a new course. The class is beside it, in a folder named by its size."""
        for number, work in enumerate(self.simulator.a_class(size)):
            files.write(self.home / str(size) / f"s{number:04}.ipynb", saved(work))
        return Path(shutil.copytree(self.course.root, self.home / name))

    def stock(self, size: int) -> tuple[Cost, dict[str, str]]:
        """Run nbgrader's own commands, with its own feedback pages and no explanations."""
        course = self.fresh("stock", size)
        assignment = open_assignment(Course(course), ASSIGNMENT)
        for path in (self.home / str(size)).iterdir():
            files.write(assignment.file("submitted", path.stem), path.read_bytes())
        with (course / CONFIG).open("a") as config:
            config.write("c.GenerateFeedback.post_convert_hook = None\n")
        steps = [f"nbgrader {step} {ASSIGNMENT}" for step in ("autograde", "generate_feedback")]
        return measure(course, *steps, explains=False), marks(course)

    def ours(self, engine: str, size: int, *, explains: bool = True) -> tuple[Cost, Path]:
        """Run `m269 grade`, from the folder to the pages and the report."""
        course = self.fresh(f"{engine}-{next(self.numbers)}", size)
        return self.again(course, engine, size, explains=explains), course

    def forks(self, size: int) -> list[tuple[Cost, Path]]:
        """Run the fork engine without explanations, and with."""
        return [self.ours("fork", size, explains=each) for each in (False, True)]

    def again(self, course: Path, engine: str, size: int, *, explains: bool = True) -> Cost:
        """Run it on a course that may have been graded before."""
        command = f"m269 grade . {ASSIGNMENT} ../{size} --engine {engine}"
        return measure(course, command, explains=explains)


def row(name: str, size: int, cost: Cost, remark: str = "") -> None:
    """Print a line of the table."""
    print(
        f"| {name} | {size} | {cost.seconds:.1f} s | {cost.megabytes:.0f} MB | {remark} |",
        flush=True,
    )


def plain(home: Path, size: int) -> float:
    """Print the rows for a course that nbgrader alone made, and return the ratio."""
    name, theirs = quickstart.ASSIGNMENT, home / "quickstart"
    measure(home, f"nbgrader quickstart {theirs.name}")
    measure(theirs, f"nbgrader generate_assignment {name}")
    ours = shutil.copytree(theirs, home / "quickstart-ours")
    for folder in (theirs / "submitted", home / "handed"):
        quickstart.write_class(theirs, folder, size)
    stock = measure(theirs, f"nbgrader autograde {name}", f"nbgrader generate_feedback {name}")
    row("a plain course: stock", size, stock)
    cost = measure(ours, f"m269 grade . {name} ../handed")
    ratio = stock.seconds / cost.seconds
    row("a plain course: fork engine", size, cost, f"{ratio:.1f} × as fast")
    if marks(ours, name) != (expected := marks(theirs, name)) or len(expected) != size:
        sys.exit("In the plain course, the marks differ from stock nbgrader's.")
    return ratio


def main() -> None:
    """Print the table. Fail if the marks differ, or if a class of 200 misses a target."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200)
    size = parser.parse_args().size
    with TemporaryDirectory() as home:
        bench = Bench(Path(home))
        print("| run | submissions | time | peak memory | ratio |\n|---|---|---|---|---|")
        rounds = [bench.forks(size)]  # a machine's speed drifts, so the short runs are spread out
        stock, expected = bench.stock(size)
        row("stock autograde and generate_feedback", size, stock)
        rounds.append(bench.forks(size))
        kernel = bench.ours("kernel", size)
        rounds.append(bench.forks(size))
        bare, full = (sorted(each, key=lambda run: run[0].seconds)[1] for each in zip(*rounds))
        runs = {"kernel engine": kernel, "fork engine, marks only": bare, "fork engine": full}
        for name, (cost, course) in runs.items():
            row(name, size, cost, f"{stock.seconds / cost.seconds:.1f} × as fast")
            if marks(course) != expected or len(expected) != size:
                sys.exit(f"{name}: the marks differ from stock nbgrader's.")
        marking, whole = bare[0].seconds, full[0].seconds
        large, course = bench.ours("fork", 10 * size)
        row("fork engine", 10 * size, large, f"{large.seconds / whole:.1f} × the time")
        repeats = [bench.again(course, "fork", 10 * size) for _ in range(3)]
        repeat = sorted(repeats, key=lambda cost: cost.seconds)[1]
        row("the same again", 10 * size, repeat, f"{repeat.seconds / large.seconds:.2f} of that")
        plain_ratio = plain(Path(home), size // 4)
    extra = whole - marking
    print(f"\nAll agree on the marks of all {size}.")
    print(f"The search and the other explanations cost {extra:.1f} s, or {extra / whole:.0%}.")
    if size >= 200 and plain_ratio < PLAIN_TARGET:
        sys.exit(f"A plain course is graded less than {PLAIN_TARGET} times as fast as by stock.")
    for seconds, target in ((whole, TARGET), (marking, MARKS_ONLY_TARGET)):
        if size >= 200 and stock.seconds / seconds < target:
            sys.exit(f"The fork engine is less than {target} times as fast as stock.")
    if large.seconds > 10 * whole or large.megabytes > MOST_MEGABYTES:
        sys.exit(f"Ten times the class took over ten times as long, or {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()

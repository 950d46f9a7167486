"""Time stock nbgrader and both engines on simulated classes, and compare their marks."""

import csv
import os
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from m269_grader.analysis.notebook import Notebook, is_answer
from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import Material, built_in, in_folder
from m269_grader.course import files
from m269_grader.demo.students import Simulator, saved
from m269_grader.opening import open_assignment
from m269_grader.scoring.scheme import MARKS_ONLY
from tools import quickstart, stock
from tools.samples import CAESAR, Answer, answers, handed_in

BIN = Path(sys.executable).parent
BUILT, QUICKSTART = "fork engine", "nbgrader's quickstart: fork engine"
RECORDED, FINISHED = "stock's own course: marks recorded", "stock's own course: pages finished"
TARGETS = {BUILT: 10, RECORDED: 30, FINISHED: 10, QUICKSTART: 15}  # times stock's speed
MOST_MEGABYTES = 500


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock, and the most memory that all processes held together."""

    seconds: float
    megabytes: float
    recorded: float = 0  # the seconds until `m269 grade` said that every mark was


def measure(course: Path, *commands: str, explains: bool = True) -> Cost:
    """Run the commands in turn. Memory is proportional set size: shared pages count once."""
    env = os.environ | {MARKS_ONLY: "" if explains else "1"}
    start, peak, recorded = time.time(), 0, 0.0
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
                if not recorded and "Every mark is recorded" in (course / "log").read_text():
                    recorded = (course / "log").stat().st_mtime - start
        if process.returncode:
            sys.exit(f"{command} failed:\n{(course / 'log').read_text()[-2000:]}")
    return Cost(time.time() - start, peak / 1e6, recorded)


def _memory(process: psutil.Process) -> int:
    """Return the bytes that a process holds, counting only its share of shared pages."""
    try:
        found = process.memory_full_info()
    except psutil.Error:
        return 0
    return int(getattr(found, "pss", found.rss))


def marks(course: Path, name: str) -> dict[str, str]:
    """Return every student's marks, as nbgrader exports them."""
    measure(course, "nbgrader export")
    with (course / "grades.csv").open() as file:
        rows = csv.DictReader(file)
        return {row["student_id"]: row["score"] for row in rows if row["assignment"] == name}


class Bench:
    """A built course with one exercise, which is graded afresh for each timing."""

    def __init__(self, home: Path, material: Material) -> None:
        self.home, self.name, self.numbers = home / material.name, material.name, count()
        self.assignment = open_assignment(build(self.home / "built", [material]), self.name)
        self.simulator = Simulator(material, self.assignment.released_notebook(self.name))

    def hand_in(self, works: Iterable[Notebook]) -> Path:
        """Return a new folder with a class's work."""
        folder = self.home / f"class-{next(self.numbers)}"
        for number, work in enumerate(works):
            files.write(folder / f"s{number:04}.ipynb", saved(work))
        return folder

    def fresh_course(self) -> Path:
        """Return a new copy of the course."""
        copy = self.home / f"course-{next(self.numbers)}"
        return Path(shutil.copytree(self.assignment.course.root, copy))

    def grade(
        self, course: Path, folder: Path, engine: str = "fork", *, explains: bool = True
    ) -> Cost:
        """Run `m269 grade`, from the folder to the pages and the report."""
        command = f"m269 grade . {self.name} ../{folder.name} --engine {engine}"
        return measure(course, command, explains=explains)


def median(costs: Sequence[Cost]) -> Cost:
    """Return the run with the middle time."""
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def realistic_class(size: int) -> list[Answer]:
    """Return a class's answers. Two in five are wrong, and up to 200 no two of those are alike."""
    every = [*answers(CAESAR)]
    right = cycle(each for each in every if not each.faults)
    wrong = cycle(each for each in every if each.faults)
    chosen = (next(wrong if number % 5 in (1, 3) else right) for number in range(size))
    return [each._replace(cell=f"{each.cell}\n# simulated {n}") for n, each in enumerate(chosen)]


def row(name: str, size: int, cost: Cost, remark: str = "") -> None:
    """Print a line of the table."""
    print(
        f"| {name} | {size} | {cost.seconds:.1f} s | {cost.megabytes:.0f} MB | {remark} |",
        flush=True,
    )


def quick_start(home: Path, size: int) -> float:
    """Print the rows for nbgrader's own example course, and return the ratio."""
    name, theirs = quickstart.ASSIGNMENT, home / "quickstart"
    measure(home, f"nbgrader quickstart {theirs.name}")
    measure(theirs, f"nbgrader generate_assignment {name}")
    ours = shutil.copytree(theirs, home / "quickstart-ours")
    for folder in (theirs / "submitted", home / "handed"):
        quickstart.write_class(theirs, folder, size)
    peer = measure(theirs, f"nbgrader autograde {name}", f"nbgrader generate_feedback {name}")
    row("nbgrader's quickstart: stock", size, peer)
    cost = measure(ours, f"m269 grade . {name} ../handed")
    ratio = peer.seconds / cost.seconds
    row(QUICKSTART, size, cost, f"{ratio:.1f} × as fast")
    if marks(ours, name) != (expected := marks(theirs, name)) or len(expected) != size:
        sys.exit("In the quickstart, the marks differ from stock nbgrader's.")
    return ratio


def realistic(home: Path, size: int) -> dict[str, float]:
    """Print the rows for a class whose wrong answers all differ, and return the ratios."""
    bench, cells = Bench(home, *in_folder(CAESAR)), realistic_class(size)
    name, folder = bench.name, bench.hand_in(handed_in(each, bench.simulator) for each in cells)
    theirs, [check] = home / "stock", bench.assignment.checks[name].values()
    [model] = [c["source"] for c in bench.assignment.model[name]["cells"] if is_answer(c)]
    stock.write_course(theirs, name, check, model, [each.cell for each in cells])
    measure(theirs, f"nbgrader generate_assignment {name}")
    ungraded, plain_runs = shutil.copytree(theirs, home / "plain"), list[tuple[Cost, Path]]()
    runs: dict[str, list[tuple[Cost, Path]]] = {}

    def run(title: str, engine: str, *, explains: bool = True) -> None:
        """Time one run of ours."""
        course = bench.fresh_course()
        cost = bench.grade(course, folder, engine, explains=explains)
        runs.setdefault(title, []).append((cost, course))

    def run_forks() -> None:
        """Time the short runs. A machine's speed drifts, so they are spread among the long ones."""
        run("fork engine", "fork")
        run("fork engine, marks only", "fork", explains=False)
        course = shutil.copytree(ungraded, home / f"plain-{len(plain_runs)}")
        plain_runs.append((measure(course, f"m269 grade . {name}"), course))

    run_forks()
    autograde = measure(theirs, f"nbgrader autograde {name}")
    row("stock autograde", size, autograde)
    pages = measure(theirs, f"nbgrader generate_feedback {name}")
    row("stock generate_feedback", size, pages)
    run_forks()
    run("kernel engine, marks only", "kernel", explains=False)
    run_forks()
    expected = marks(theirs, name)
    costs = {title: median([cost for cost, _ in each]) for title, each in runs.items()}
    for title, cost in costs.items():
        row(title, size, cost, f"{autograde.seconds / cost.seconds:.1f} × as fast")
        if marks(runs[title][0][1], name) != expected or len(expected) != size:
            sys.exit(f"{title}: the marks differ from stock nbgrader's.")
    helped(runs["fork engine"][0][1], name)
    cost, (_, course) = median([cost for cost, _ in plain_runs]), plain_runs[0]
    recorded = median([replace(cost, seconds=cost.recorded) for cost, _ in plain_runs])
    ratios = {
        BUILT: autograde.seconds / costs["fork engine"].seconds,
        RECORDED: autograde.seconds / recorded.seconds,
        FINISHED: (autograde.seconds + pages.seconds) / cost.seconds,
    }
    row(RECORDED, size, recorded, f"{ratios[RECORDED]:.1f} × as fast")
    row(FINISHED, size, cost, f"{ratios[FINISHED]:.1f} × as fast as both")
    if marks(course, name) != expected:
        sys.exit("In stock's own course, our marks differ from its.")
    helped(course, name)
    return ratios


def helped(course: Path, name: str) -> None:
    """Print how many of a graded course's wrong answers get a fix, and how many a line."""
    with (course / "reports" / name / "findings.csv").open() as file:
        found = [*csv.DictReader(file)]
    wrong = len({each["student"] for each in found})
    fixed, with_lines = (len({x["student"] for x in found if x[k]}) for k in ("mended", "lines"))
    print(f"| of {wrong} wrong answers, {fixed} get a fix and {with_lines} a line | | | | |")


def scales(home: Path, size: int) -> bool:
    """Print the rows for a class ten times as large, and tell whether it is within its limits."""
    [material] = [each for each in built_in() if each.name == "iocane"]
    bench = Bench(home, material)
    small = bench.grade(bench.fresh_course(), bench.hand_in(bench.simulator.a_class(size)))
    row("`iocane`", size, small)
    course, folder = bench.fresh_course(), bench.hand_in(bench.simulator.a_class(10 * size))
    large = bench.grade(course, folder)
    row("`iocane`", 10 * size, large, f"{large.seconds / small.seconds:.1f} × the time")
    repeat = median([bench.grade(course, folder) for _ in range(3)])
    row("the same again", 10 * size, repeat, f"{repeat.seconds / large.seconds:.2f} of that")
    return large.seconds <= 10 * small.seconds and large.megabytes <= MOST_MEGABYTES


def main() -> None:
    """Print the table. Fail if the marks differ, or if a class of 200 misses a target."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200)
    size = parser.parse_args().size
    with TemporaryDirectory() as home:
        print("| run | submissions | time | peak memory | ratio |\n|---|---|---|---|---|")
        ratios, is_within_limits = realistic(Path(home), size), scales(Path(home), size)
        ratios[QUICKSTART] = quick_start(Path(home), size // 4)
    print("\nAll marks agree with stock nbgrader's.")
    for title, target in TARGETS.items():
        if size >= 200 and ratios[title] < target:
            sys.exit(f"{title}: it is less than {target} times as fast as stock.")
    if not is_within_limits:
        sys.exit(f"Ten times the class took over ten times as long, or {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()

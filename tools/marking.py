"""Mark 30 simulated answers on our page and in Formgrader, for docs/measurements.md."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import built_in
from m269_grader.course import files
from m269_grader.course.folder import Course
from m269_grader.demo.students import Simulator, saved
from m269_grader.opening import open_assignment
from m269_grader.report.results import load

BIN = Path(sys.executable).parent
NAME, QUESTION = "mastermind", "algorithm"
SIZE, LARGE = 30, 2000
SLOWEST = 100  # milliseconds, to the next answer
NEXT = """() => new Promise((done) => {
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
})"""


@dataclass
class Effort:
    """What a marker's hands do, and how long the computer takes over it."""

    keys: int = 0
    clicks: int = 0
    loads: int = 0
    pixels: float = 0
    seconds: float = 0


def graded(home: Path, size: int) -> Path:
    """Return a course with so many different answers. Each says which item it lacks, or 0."""
    [material] = [each for each in built_in() if each.name == NAME]
    course = build(home / f"course-{size}", [material])
    student, random = (
        Simulator(material, open_assignment(course, NAME).released_notebook(NAME)),
        Random(0),
    )
    words = material.exercise.written[QUESTION].model.split()
    for number in range(size):
        text = f"{' '.join(random.sample(words, 30))} lacks {number % 5}"
        work = student.work(student.right() | {QUESTION: text})
        files.write(home / str(size) / f"s{number:04}.ipynb", saved(work))
    command = [str(BIN / "m269"), "grade", str(course.root), NAME, str(home / str(size))]
    subprocess.run(command, check=True, capture_output=True)
    return course.root


@contextmanager
def serving(course: Path, command: str) -> Iterator[str]:
    """Run a server in the course, and give the address that it prints."""
    program, *arguments = command.split()
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [BIN / program, *arguments], cwd=course, env=env, text=True, **pipes
    ) as server:  # type: ignore[call-overload]
        try:
            found = (re.search(r"http://127\S+token=\S+", line) for line in server.stdout)
            yield next(filter(None, found))[0]
        finally:
            server.terminate()
            server.communicate()


def ours(tab: Page, course: Path) -> Effort:
    """Tick all, untick what is lacking, and go on."""
    with serving(course, f"m269 mark . {NAME} --no-browser") as address:
        effort, start = Effort(loads=1), time.perf_counter()
        tab.goto(address)
        for _ in range(SIZE):
            lacks = tab.locator("#answer").inner_text().split()[-1]
            for key in ["a", *lacks.strip("0"), "Enter"]:
                tab.keyboard.press(key)
                effort.keys += 1
        expect(tab.locator("#saved")).to_have_text("Saved")
        effort.seconds = time.perf_counter() - start
    return effort


def formgrader(tab: Page, course: Path) -> Effort:
    """Scroll to the box, click it, type the mark, and click Next."""
    options = "--no-browser --allow-root --ip=127.0.0.1 --LabApp.default_url=/formgrader"
    with serving(course, f"jupyter lab {options} --log-level=INFO") as address:
        tab.goto(address)
        tab.goto(f"{address.partition('/formgrader')[0]}/formgrader/gradebook/{NAME}/{NAME}")
        effort, start = Effort(), time.perf_counter()
        link = tab.get_by_role("link", name="Submission #1", exact=True)
        for _ in range(SIZE):
            with tab.expect_navigation():
                link.click()
            expect(tab.locator("input#test_filter_candidates")).to_have_attribute(
                "placeholder", "6"
            )
            lacks = re.findall(r"lacks (\d)", tab.locator("body").inner_text())[0]
            tab.locator(f"input#{QUESTION}").click()
            effort.pixels += tab.evaluate("scrollY")
            tab.keyboard.press("4" if lacks == "0" else "3")
            with tab.expect_response(lambda response: response.request.method == "PUT"):
                tab.keyboard.press("Tab")
            effort.keys, effort.clicks, effort.loads = (
                effort.keys + 2,
                effort.clicks + 2,
                effort.loads + 1,
            )
            link = tab.locator("li.next a")
        effort.seconds = time.perf_counter() - start
    return effort


def slowest_step(tab: Page, course: Path) -> float:
    """Return the most milliseconds that Enter takes to show the next answer, in 100 tries."""
    with serving(course, f"m269 mark . {NAME} --no-browser") as address:
        tab.goto(address)
        times = []
        for _ in range(100):
            tab.keyboard.press("a")
            times.append(float(tab.evaluate(NEXT)))
        expect(tab.locator("#progress")).to_contain_text(f"100 of {LARGE}")
    return max(times)


def main() -> None:
    """Print the table. Fail if the marks differ, or if the page is slow in a large class."""
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[offline]
        )
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        course = graded(Path(home), SIZE)
        courses = course, Path(shutil.copytree(course, Path(home) / "copy"))
        print(f"| page | keys | clicks | page loads | pixels scrolled | seconds |\n{'|---' * 6}|")
        for name, way, each in zip(["`m269 mark`", "Formgrader"], [ours, formgrader], courses):
            e = way(tab, each)
            counts = " | ".join(f"{x:,.0f}" for x in (e.keys, e.clicks, e.loads, e.pixels))
            print(f"| {name} | {counts} | {e.seconds:.1f} |", flush=True)
        first, second = ([r.total for r in load(open_assignment(Course(c), NAME))] for c in courses)
        if first != second or None in first:
            sys.exit("The two pages gave different marks.")
        slowest = slowest_step(tab, graded(Path(home), LARGE))
    print(f"\nIn a class of {LARGE:,}, the slowest step to the next answer took {slowest:.0f} ms.")
    sys.exit(f"That is over {SLOWEST} ms." if slowest > SLOWEST else None)


if __name__ == "__main__":
    main()

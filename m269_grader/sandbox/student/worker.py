"""A worker: starts a process for each job, watches it, and cleans up after it.

It reads one JSON order a line, and answers each with one line. It never opens a job or a log,
since each process that it forks would inherit what the earlier students wrote.
"""

import ctypes
import gc
import importlib
import json
import os
import select
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, NoReturn

import psutil

from m269_coach.fixes.bench import Snippet, Start
from m269_coach.fixes.search import search
from m269_coach.fixes.task import Task
from m269_grader.course import files
from m269_grader.sandbox.student import compiling, confinement, limits, probe, whole_cells
from m269_util import Case, Equals, compiled

START_SECONDS = 120  # by the clock
SET_CHILD_SUBREAPER = 36
FOR_EVERY_FORK = ("IPython", "m269_coach.findings.traits")


def _warm(cells: list[list[Any]], setups: list[str], cases: list[str], modules: list[str]) -> None:
    """Do once what every child would do: start IPython, import modules and compile shared code."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})  # it has a thread
    shell: Any = InteractiveShell.instance(config=config, xmode="Minimal")
    shell.run_cell("pass")
    shell.find_line_magic("run")
    shell.display_formatter.format(0)  # IPython is slow to show its first value, and first error
    shell.InteractiveTB.structured_traceback(ValueError, ValueError(), None)
    for name in modules:
        os.environ["MPLBACKEND"] = whole_cells.INLINE
        with suppress(Exception), redirect_stdout(None), redirect_stderr(None):
            importlib.import_module(name)
    for code in cases:
        compiled(code)
    if cases:
        _search_once()
    for source, is_lazy in cells:
        with suppress(Exception):  # the child will say what is wrong with it
            compiling.cell(source, compiling.FUTURE * is_lazy)
    for source in setups:
        with suppress(Exception):  # likewise
            compiling.setup(source)
    gc.collect()
    gc.set_threshold(50_000)
    gc.freeze()  # or a child's collector would touch, and so copy, every page


def _search_once() -> None:
    """Search for a fix of a made-up slip, which compiles the patterns that any search needs."""
    text = "def f(xs):\n    for x in xs:\n        if x > 0:\n            return x + 1"
    start, cases = Start([Snippet(text)], 0, text), [Case("f([0, 2])", Equals(-5))]
    search(Task("f", "", [cases], [start], start, effort=0.05))


def _fork(scratch: Path) -> psutil.Process:
    """Start the process for a job, as a fork of this warm worker."""
    confinement.shared_rules(scratch.parent)
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            null = os.open(os.devnull, os.O_RDWR)
            for stream in (0, 1, 2):  # so it has none of our pipes
                os.dup2(null, stream)
            probe.run(scratch, sys.modules["IPython"].get_ipython)
        finally:
            os._exit(1)
    return psutil.Process(pid)


@contextmanager
def _ending_of(process: psutil.Process) -> Iterator[int | None]:
    """Give a descriptor that can be read once the process has ended, if the system has such."""
    try:
        descriptor = os.pidfd_open(process.pid)
    except (AttributeError, OSError):
        descriptor = None
    try:
        yield descriptor
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _watch(
    process: psutil.Process,
    ending: int | None,
    log: Path,
    seconds: float,
    frozen: float,
    parent: int,
) -> tuple[int | None, float]:
    """Wait for a student's process to end, to use up its `seconds`, or to freeze.

    Return its exit status, or None if it must be ended, and the seconds that it used. It is frozen
    once it computes for `frozen` seconds, or waits for much longer, and its log doesn't grow.
    """
    start = heard = time.monotonic()
    size, cpu, cpu_then = 0, 0.0, 0.0
    while os.getppid() == parent:
        is_ending = ending is None or select.select([ending], [], [], 0.1)[0]
        used = max(cpu, (time.monotonic() - start) / limits.CLOCK_FACTOR)
        with suppress(psutil.TimeoutExpired):
            return int(process.wait(0.1 if is_ending else 0) or 0), used
        with suppress(psutil.Error):  # on Windows, the first process only launches Python
            cpu = sum(sum(p.cpu_times()[:2]) for p in [process, *process.children()])
        if log.stat().st_size != size or not size:
            size, cpu_then = log.stat().st_size, cpu
            heard = time.monotonic() if size else start
        # Several processes or threads use up processor time faster than the clock runs.
        silence = time.monotonic() - heard
        patience = frozen * limits.CLOCK_FACTOR if size else START_SECONDS
        is_frozen = min(cpu - cpu_then, silence) > frozen or silence > patience
        if is_frozen or min(used, time.monotonic() - start) > seconds:
            return None, used
    sys.exit()


def _end_descendants() -> None:
    """End the child, and what it left running. On Linux, its orphans come to us."""
    with suppress(ChildProcessError):
        while sys.platform == "win32" or os.waitpid(-1, os.WNOHANG):
            if not (found := psutil.Process().children(recursive=True)):
                return
            for each in found:
                with suppress(psutil.Error):
                    each.kill()


def _do(order: list[Any], engine: str, parent: int) -> tuple[int | None, float]:
    """Run one job in a new process and scratch folder, and clean up. Return its status and seconds.

    `order` is the runner's message: the folder, the files to copy there, the environment variables,
    any shared code to prepare, and two time limits.
    """
    folder, beside, variables, public, seconds, frozen = order
    scratch, log = Path(folder), Path(f"{folder}.log")
    os.environ.update(variables | confinement.environment(scratch.parent))
    confinement.use_shared_fonts(scratch.parent)
    if public and engine == "fork":
        _warm(*public)
    scratch.mkdir()
    for path, file in beside.items():
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, scratch / path)
    kernel = [sys.executable, "-m", "m269_grader.sandbox.student.kernel", folder]
    start = partial(psutil.Popen, kernel, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
    process = _fork(scratch) if engine == "fork" else start(start_new_session=True)
    try:
        with _ending_of(process) as ending:
            ended = _watch(process, ending, log, seconds, frozen, parent)
    finally:
        if sys.platform != "win32":  # macOS gives us no orphans, but most stay in this group
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        _end_descendants()
        files.remove(scratch)
    if scratch.with_suffix(".job").stat().st_size:  # no student code has run
        raise RuntimeError(f"Python did not start: {log.read_text() or ended[0]}")
    return ended


def main(engine: str, parent: str, home: str, course: str) -> None:
    """Follow orders until there are no more, and leave nothing behind, however `m269` ends."""

    def leave(*_: object) -> None:
        """End this worker, when `m269` asks it to."""
        _leave(home, "", parent)  # `m269` is alive, and has tidied its own files

    try:
        signal.signal(signal.SIGTERM, leave)
        signal.signal(signal.SIGINT, lambda *_: None)  # on Windows, Ctrl-C comes here too
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        sys.path.pop(0)  # `python -m` put its folder first
        starter = os.getppid() if sys.platform == "win32" else int(parent)
        if engine == "fork":
            for name in FOR_EVERY_FORK:
                importlib.import_module(name)
        for line in sys.stdin:
            try:
                reply = json.dumps(_do(json.loads(line), engine, starter))
            except Exception as error:  # our failure, never the student's
                reply = json.dumps(f"{type(error).__name__}: {error}")
            os.write(1, f"{reply}\n".encode())
    finally:
        _leave(home, course, parent)


def _leave(home: str, course: str, parent: str) -> NoReturn:
    """Tidy up and end, with no exception for an import or a finaliser to catch and print."""
    try:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_descendants()
        files.remove(Path(home))
        if course:
            files.remove_drafts(Path(course), parent)
    finally:
        os._exit(0)  # IPython's exit handlers would make its folders again


if __name__ == "__main__":
    main(*sys.argv[1:])

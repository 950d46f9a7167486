"""A worker: runs notebooks in a scratch folder, and outlives their crashes.

It reads one JSON job a line, and answers each with one line.
"""

import ast
import ctypes
import importlib
import json
import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import psutil
from IPython.core.inputtransformer2 import TransformerManager

from m269_grader.inside import guard, limits, sandbox
from m269_grader.result import TROUBLE_MIME

Outputs = list[dict[str, Any]]
# Returns the outputs of the cells that finished, and the process's exit status.
Engine = Callable[[list[str], Path], tuple[list[Outputs], int | None]]
MOST_CRASHES = 20
SET_CHILD_SUBREAPER = 36


@dataclass
class Step:
    """Some code from a cell, and what became of it."""

    cell: int
    source: str
    is_check: bool = False
    is_whole: bool = True
    outputs: Outputs = field(default_factory=list)
    finished: bool = False


def run_notebook(
    cells: list[tuple[str, bool]], attempt: Callable[[list[str]], Any]
) -> dict[str, Any]:
    """Run the cells. After a crash, start again without the statement at fault."""
    steps = [Step(number, *cell) for number, cell in enumerate(cells)]
    for _ in range(MOST_CRASHES):
        todo = [step for step in steps if not step.finished]
        outputs, status = attempt([step.source for step in todo])
        for step, made in zip(todo, outputs):
            step.outputs, step.finished = made, step.is_check
        if len(outputs) >= len(todo):
            merged: list[Outputs] = [[] for _ in cells]
            for step in steps:
                merged[step.cell] += step.outputs
            return {"outputs": merged}
        culprit = todo[len(outputs)]
        at = next(at for at, step in enumerate(steps) if step is culprit)
        steps[at : at + 1] = _instead_of(culprit, _how(status))
    return {"unreadable": f"its code ended or froze Python {MOST_CRASHES} times"}


def _instead_of(step: Step, how: str) -> list[Step]:
    """Return what to run next time in place of a step that crashed."""
    if step.is_whole and step.is_check:
        warn = f"__import__('m269_grader').inside.marker.crashed = {how!r}\n"
        return [Step(step.cell, warn + step.source, is_check=True, is_whole=False)]
    if step.is_whole and len(statements := _statements(step.source)) > 1:
        return [Step(step.cell, each, is_whole=False) for each in statements]
    text = f"This {how}: {step.source.strip()[:200]}"
    data = {"text/plain": text, TROUBLE_MIME: {"text": text}}
    shown = [] if step.is_check else [{"output_type": "display_data", "data": data, "metadata": {}}]
    return [Step(step.cell, "", outputs=shown, finished=True)]


def _statements(source: str) -> list[str]:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        transformer = TransformerManager()
        transformer.cleanup_transforms.append(guard.without_wrapper)
        tree = ast.parse(transformer.transform_cell(source))
        return [ast.unparse(each) for each in tree.body]
    return []


def _how(status: int | None) -> str:
    if status == limits.OUT_OF_MEMORY:
        return "used up all of its memory"
    if status is None or -status == getattr(signal, "SIGXCPU", None):
        return "ran for too long, and Python had to be ended"
    return "crashed Python" if status < 0 else "ended Python"


def _end_descendants() -> None:
    """End what student code left running. On Linux, its orphans come to us."""
    while sys.platform != "win32":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # student code took away the permissions
        folder.chmod(0o700)
        for parent, names, _ in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                if not path.is_symlink():
                    path.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def serve(home: Path) -> None:
    """Answer jobs until there are no more."""
    engine: Engine
    files: dict[str, bytes] = {}

    def attempt(sources: list[str]) -> tuple[list[Outputs], int | None]:
        scratch = Path(mkdtemp(dir=home))
        try:
            for name, content in files.items():
                (scratch / name).write_bytes(content)
            return engine(sources, scratch)
        finally:
            _end_descendants()
            _remove(scratch)

    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for line in sys.stdin:
        job = json.loads(line)
        try:
            if setup := job["setup"]:
                files = {Path(each).name: Path(each).read_bytes() for each in setup["files"]}
                module = importlib.import_module(f"m269_grader.run.{setup['engine']}")
                engine = module.start(setup["warm"])
            reply = run_notebook(job["cells"], attempt)
        except Exception as error:  # our failure, never the student's
            reply = {"broke": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), file=replies, flush=True)


def main() -> None:
    """Serve in a temporary home, and leave nothing behind."""

    def leave(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit()

    signal.signal(signal.SIGTERM, leave)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    sys.path.pop(0)  # `python -m` put this folder first
    home = Path(mkdtemp(prefix="m269-"))
    try:
        os.environ.update(sandbox.environment(home) | {guard.SUPERVISED: "1"})
        os.chdir(home)
        serve(home)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    finally:
        _end_descendants()
        os.chdir(home.parent)
        _remove(home)
        os._exit(0)  # IPython's exit handlers would make its folders again


if __name__ == "__main__":
    main()

"""The fork engine: each notebook runs in a fresh child of a warm IPython."""

import gc
import json
import os
import select
import signal
import sys
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.displaypub import CapturingDisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from m269_grader.inside import guard, hidden, limits, sandbox

MOST_BYTES = 8 << 20  # of output, from one notebook
READY = b"ready\n"


def start(warm: list[str]) -> Any:
    """Do all that children would each do, given the instructor's cells."""
    config = Config({"HistoryManager": {"enabled": False}})  # it has a thread
    shell: Any = InteractiveShell.instance(config=config, xmode="Minimal")
    shell.display_pub = CapturingDisplayPublisher()
    shell.run_cell("pass")
    shell.find_line_magic("run")
    transformer = shell.input_transformer_manager
    transformer.transform_cell = cache(transformer.transform_cell)
    for source in warm:
        transformer.transform_cell(source)
        if check := hidden.find(source):
            hidden.define(check.setup)
            for requirement in check.requirements:
                hidden.define(requirement.read)
                hidden.define(requirement.agree)
                for case in requirement.cases:
                    case.steps  # noqa: B018
    sandbox.rules()
    gc.collect()
    gc.freeze()  # or a child's collector would touch, and so copy, every page
    return partial(execute, shell)


def execute(shell: Any, sources: list[str], scratch: Path) -> tuple[list[Any], int | None]:
    """Return the outputs of the cells that finished, and the child's exit status."""
    ours, theirs = os.pipe()
    pid = os.fork()
    if pid == 0:
        _child(shell, sources, scratch, theirs)
    os.close(theirs)
    try:
        received, status = _listen(ours, pid, len(sources))
    finally:
        os.close(ours)
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    if not received.startswith(READY):
        raise RuntimeError(f"a child could not start: {received.decode(errors='replace')}")
    outputs = []
    with suppress(ValueError, TypeError, RecursionError):  # student code wrote to the pipe
        for line in received.split(b"\n")[1:-1]:
            outputs.append([dict(each) for each in json.loads(line)])
    return outputs, status


def _listen(pipe: int, pid: int, cells: int) -> tuple[bytes, int | None]:
    """Read a line for each cell, until the child ends or takes too long."""
    received, lines, sources = bytearray(), 0, [pipe, sys.stdin.fileno()]
    deadline = time.monotonic() + limits.CELL_SECONDS
    while lines <= cells and len(received) < MOST_BYTES and time.monotonic() < deadline:
        ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        ready = select.select(sources, [], [], 0.1 if pipe in sources else 0.002)[0]
        if sys.stdin.fileno() in ready:  # no job comes during a job: `m269` is gone
            sys.exit()
        if not ready and ended:
            status = ended.si_status
            return bytes(received), status if ended.si_code == os.CLD_EXITED else -status
        if ready and not (chunk := os.read(pipe, 1 << 16)):
            sources.remove(pipe)
        elif ready:
            received += chunk
            lines += chunk.count(b"\n")
            deadline = time.monotonic() + limits.CELL_SECONDS
    return bytes(received), None


def _child(shell: Any, sources: list[str], scratch: Path, pipe: int) -> NoReturn:
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        null = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(null, stream)
        os.closerange(3, pipe)
        os.closerange(pipe + 1, 256)
        os.chdir(scratch)
        shown = shell.display_pub.outputs
        guard.load_ipython_extension(shell)
        os.write(pipe, READY)
        with os.fdopen(pipe, "w") as lines:
            for source in sources:
                error = shell.run_cell(source).error_before_exec
                outputs = [
                    {"output_type": "display_data", "data": each["data"], "metadata": {}}
                    for each in shown
                ]
                if error is not None:
                    name, text = type(error).__name__, str(error)
                    details = {"ename": name, "evalue": text, "traceback": [f"{name}: {text}"]}
                    outputs.append({"output_type": "error", **details})
                shown.clear()
                print(json.dumps(outputs), file=lines, flush=True)
    except BaseException as error:
        os.write(pipe, repr(error).encode())
    finally:
        os._exit(0)

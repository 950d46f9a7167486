"""The run step: cells go to worker processes, and their outputs come back."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from tempfile import gettempdir
from typing import Any, Literal, TypeVar

from m269_grader.errors import Problem, Unreadable
from m269_grader.inside import sandbox
from m269_grader.notebook import Notebook, is_check, runs

Key = TypeVar("Key")
Engine = Literal["fork", "kernel"]
DEFAULT_ENGINE: Engine = "fork" if sys.platform == "linux" else "kernel"


@dataclass(frozen=True)
class Runner:
    """How to run notebooks, and the folders that their code must not read."""

    engine: Engine = DEFAULT_ENGINE
    jobs: int | None = None
    hidden: Sequence[Path] = ()

    def run(
        self, source: Notebook, files: Sequence[Path], work: Iterable[tuple[Key, Notebook]]
    ) -> Generator[tuple[Key, Notebook | Unreadable], None, None]:
        """Fill in each notebook's outputs, and yield it as soon as it is done.

        The notebooks are versions of `source`, and run beside copies of `files`.
        """
        if self.engine == "fork" and not hasattr(os, "fork"):
            raise Problem("this system can't fork. Use --engine kernel.")
        jobs = self.jobs or _cores()
        warm = [cell["source"] for cell in source["cells"] if runs(cell)]
        setup = {"engine": self.engine, "files": [str(f.resolve()) for f in files], "warm": warm}
        workers: list[Worker] = []
        idle: SimpleQueue[Worker] = SimpleQueue()

        def run_one(key: Key, notebook: Notebook) -> tuple[Key, Notebook | Unreadable]:
            worker = idle.get()
            try:
                return key, worker.run(notebook)
            finally:
                idle.put(worker)

        pending: set[Future[tuple[Key, Notebook | Unreadable]]] = set()
        threads = ThreadPoolExecutor(jobs)
        try:
            for key, notebook in work:
                if len(workers) < jobs:
                    workers.append(Worker(setup, self.hidden))
                    idle.put(workers[-1])
                pending.add(threads.submit(run_one, key, notebook))
                if len(pending) >= 8 * jobs:
                    done, pending = wait(pending, return_when=FIRST_COMPLETED)
                    yield from (each.result() for each in done)
            while pending:
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                yield from (each.result() for each in done)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in workers:
                worker.stop()
            for worker in workers:
                worker.process.wait()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Worker:
    """A process that runs one notebook at a time. It has never seen an answer."""

    def __init__(self, setup: dict[str, Any], hidden: Sequence[Path]) -> None:
        variables = sandbox.environment(Path(gettempdir()))
        variables[sandbox.HIDDEN] = os.pathsep.join(str(path.resolve()) for path in hidden)
        self.setup: dict[str, Any] | None = setup
        self.process = subprocess.Popen(
            [sys.executable, "-m", "m269_grader.run.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=variables,
            cwd=sandbox.PACKAGE.parent,  # not a folder that students could add to
            start_new_session=True,  # so that it can clean up, however we end
        )

    def run(self, notebook: Notebook) -> Notebook | Unreadable:
        """Fill in the notebook's outputs."""
        assert self.process.stdin and self.process.stdout
        cells = [cell for cell in notebook["cells"] if runs(cell)]
        job = {"setup": self.setup, "cells": [(c["source"], is_check(c)) for c in cells]}
        self.setup = None
        with suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
        reply = json.loads(self.process.stdout.readline() or '{"broke": "a worker died"}')
        if "broke" in reply:
            raise Problem(
                f"notebooks can't be run: {reply['broke']}.\n"
                "Mend that, and run the same command again."
            )
        if "unreadable" in reply:
            return Unreadable(reply["unreadable"])
        for cell, outputs in zip(cells, reply["outputs"]):
            cell["outputs"] = outputs
        return notebook

    def stop(self) -> None:
        """Ask the process to clean up and end."""
        assert self.process.stdin
        if sys.platform != "win32":
            self.process.send_signal(signal.SIGTERM)
        with suppress(OSError):
            self.process.stdin.close()

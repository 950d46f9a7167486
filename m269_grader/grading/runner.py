"""Running "these cells, then these cases", each job in a contained process of its own.

Jobs and logs are files in a temporary home, which only we and that process open.
"""

import json
import os
import pickle
import secrets
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from tempfile import gettempdir
from threading import Thread
from typing import Any, Literal, TypeVar

from m269_grader.checks.observation import Calls, Step
from m269_grader.course import files
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.course.folder import Course
from m269_grader.grading.attempts import Attempts, Seen
from m269_grader.student import limits, sandbox

Key = TypeVar("Key")
Engine = Literal["fork", "kernel"]
DEFAULT_ENGINE: Engine = "fork" if sys.platform == "linux" and hasattr(os, "fork") else "kernel"
WAITING = 3  # jobs for each worker, so that none is idle while we judge


class Runner:
    """Worker processes, for the length of a `with` block.

    If we are killed, they clean up after us in `course`. Student code can't read `hidden`.
    """

    def __init__(
        self, engine: Engine = DEFAULT_ENGINE, jobs: int | None = None, course: Course | None = None
    ) -> None:
        if engine == "fork" and not hasattr(os, "fork"):
            raise Problem("this system can't fork. Use --engine kernel.")
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self.jobs, self.numbers = jobs or cores or 1, count()
        prefix = course.scratch_prefix if course else "m269-"
        self.home = Path(gettempdir(), prefix + secrets.token_hex(6)).resolve()
        self.hidden = [self.home]
        self.arguments = [engine, str(os.getpid()), str(self.home)]
        self.arguments.append(str(course.root.resolve()) if course else "")
        self.replies: SimpleQueue[tuple[Worker, bytes]] = SimpleQueue()
        self.workers: list[Worker] = []

    def __enter__(self) -> "Runner":
        self.workers += [Worker(self.arguments, self.replies) for _ in range(min(self.jobs, 2))]
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self.workers:
            worker.stop()
        for worker in self.workers:
            worker.process.wait()
        files.remove(self.home)

    def run(
        self, work: Iterable[tuple[Key, list[Step]]], beside: Sequence[Path]
    ) -> Iterator[tuple[Key, list[Seen] | Unreadable]]:
        """Take each job's steps beside copies of these files, and yield it once it is done."""
        for key, steps in work:
            self._send(key, Attempts(steps), beside)
            while sum(len(each.waiting) for each in self.workers) >= WAITING * self.jobs:
                yield from self._receive(beside)
        while any(each.waiting for each in self.workers):
            yield from self._receive(beside)

    def _send(self, key: object, attempts: Attempts, beside: Sequence[Path]) -> None:
        if len(self.workers) < self.jobs and all(each.waiting for each in self.workers):
            self.workers.append(Worker(self.arguments, self.replies))
        worker = min(self.workers, key=lambda each: len(each.waiting))
        self.home.mkdir(mode=0o700, exist_ok=True)
        scratch = self.home / str(next(self.numbers))
        scratch.with_suffix(".job").write_bytes(pickle.dumps(attempts.job()))
        new = [s for s in attempts.steps if isinstance(s, Calls) and s.function not in worker.warm]
        worker.warm.update(each.function for each in new)
        worker.waiting.append((key, attempts, scratch))
        worker.order(
            scratch=str(scratch),
            files=[str(each.resolve()) for each in beside],
            hidden=os.pathsep.join(str(each.absolute()) for each in self.hidden),
            seconds=attempts.seconds - attempts.used,
            warm=[code for each in new for group in each.groups for code, _ in group.cases],
        )

    def _receive(self, beside: Sequence[Path]) -> Iterator[tuple[Any, list[Seen] | Unreadable]]:
        worker, line = self.replies.get()
        if isinstance(reply := json.loads(line), str):
            raise _broke(reply)
        (key, attempts, scratch), (status, seconds) = worker.waiting.popleft(), reply
        with scratch.with_suffix(".log").open("rb") as file:
            log = file.read(min(limits.FILE_SIZE, os.fstat(file.fileno()).st_size))
        if scratch.with_suffix(".job").stat().st_size:
            raise _broke(f"Python did not start: {log.decode(errors='replace') or status}")
        for suffix in (".job", ".log"):
            scratch.with_suffix(suffix).unlink()
        attempts.used += seconds
        if (done := attempts.take(log, status)) is None:
            self._send(key, attempts, beside)
        else:
            yield key, done


def _broke(cause: str) -> Problem:
    return Problem(f"notebooks can't be run: {cause}.\nMend that, and run the same command again.")


class Worker:
    """A process that follows one order at a time, and the jobs that it has been sent."""

    def __init__(self, arguments: list[str], replies: "SimpleQueue[tuple[Worker, bytes]]") -> None:
        self.waiting: deque[tuple[Any, Attempts, Path]] = deque()
        self.warm: set[str] = set()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "m269_grader.student.worker", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=sandbox.environment(Path(gettempdir())),
            cwd=sandbox.PACKAGE.parent,  # not a folder that students could add to
            start_new_session=True,  # so that it can clean up, however we end
        )
        Thread(target=self._listen, args=[replies], daemon=True).start()

    def _listen(self, replies: "SimpleQueue[tuple[Worker, bytes]]") -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                replies.put((self, line))
        replies.put((self, b'"a worker died"'))

    def order(self, **details: object) -> None:
        """Send an order. If the worker has died, its replies say so."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.write(f"{json.dumps(details)}\n".encode())
            self.process.stdin.flush()

    def stop(self) -> None:
        """Ask the process to clean up and end. On Windows, it finishes its orders first."""
        assert self.process.stdin
        if sys.platform != "win32":
            self.process.terminate()
        with suppress(OSError):
            self.process.stdin.close()

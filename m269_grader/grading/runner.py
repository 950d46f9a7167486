"""Running "these cells, then these cases", each job in a contained process of its own.

Jobs and logs are files in a temporary home, which only we and that process open.
"""

import json
import os
import pickle
import secrets
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from subprocess import PIPE, Popen
from tempfile import gettempdir
from typing import Any, Literal, TypeVar

from m269_grader.checks.observation import Job, Step
from m269_grader.course import Course, Problem, Unreadable, files
from m269_grader.course.folder import STEPS
from m269_grader.grading.attempts import Ended, Seen, finish
from m269_grader.student import limits
from m269_grader.student.sandbox import PACKAGE, environment

Key = TypeVar("Key")
Engine = Literal["fork", "kernel"]
DEFAULT_ENGINE: Engine = "fork" if sys.platform == "linux" and hasattr(os, "fork") else "kernel"


class Runner:
    """Workers, for the length of a `with` block. If we are killed, they tidy up `course`."""

    def __init__(
        self, engine: Engine = DEFAULT_ENGINE, jobs: int | None = None, course: Course | None = None
    ) -> None:
        if engine == "fork" and not hasattr(os, "fork"):
            raise Problem("this system can't fork. Use --engine kernel.")
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self.jobs = jobs or cores or 1
        prefix, root = (course.scratch_prefix, course.root.resolve()) if course else ("m269-", "")
        self.home = Path(gettempdir(), prefix + secrets.token_hex(6)).resolve()
        self.hidden = [self.home]  # folders that student code must not read
        self.arguments = [*map(str, [engine, os.getpid(), self.home, root])]
        self.threads = ThreadPoolExecutor(self.jobs)
        self.workers: list[Popen[str]] = []
        self.warm: set[Popen[str]] = set()
        self.idle: SimpleQueue[Popen[str]] = SimpleQueue()

    def __enter__(self) -> "Runner":
        for _ in range(min(self.jobs, 2)):  # they warm up while we load nbgrader
            self._start_worker()
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        for worker in self.workers:
            if sys.platform != "win32":  # there, it finishes its job first
                worker.terminate()
            with suppress(OSError):
                assert worker.stdin
                worker.stdin.close()
        for worker in self.workers:
            worker.wait()
        files.remove(self.home)

    def run(
        self, work: Iterable[tuple[Key, list[Step]]], beside: Sequence[Path]
    ) -> Iterator[tuple[Key, list[Seen] | Unreadable]]:
        """Take each job's steps beside copies of these files, and yield it once it is done."""
        attempt = partial(self._attempt, [str(each.resolve()) for each in beside])
        keys: dict[Future[list[Seen] | Unreadable], Key] = {}
        for key, steps in work:
            self.home.mkdir(mode=0o700, exist_ok=True)
            if len(self.workers) < min(self.jobs, len(keys) + 1):
                self._start_worker()
            keys[self.threads.submit(finish, steps, attempt)] = key
            if len(keys) >= 8 * self.jobs:
                done = wait(keys, return_when=FIRST_COMPLETED).done
                yield from ((keys.pop(each), each.result()) for each in done)
        yield from ((keys[each], each.result()) for each in as_completed(keys))

    def hide(self, course: Course, *others: Path | None) -> None:
        """Keep student code out of the course, wherever its settings put it, and these folders."""
        self.hidden += [course.root, *map(course.folder, STEPS), *filter(None, others)]

    def _start_worker(self) -> None:
        command = [sys.executable, "-m", "m269_grader.student.worker", *self.arguments]
        # Students can add nothing to its folder. Its own session lets it outlive us, to tidy up.
        how: dict[str, Any] = {"cwd": PACKAGE.parent, "start_new_session": True}
        how |= {"stdin": PIPE, "stdout": PIPE, "env": environment(self.home.parent)}
        self.workers.append(Popen(command, text=True, **how))
        self.idle.put(self.workers[-1])

    def _attempt(self, beside: list[str], job: Job, seconds: float) -> Ended:
        worker = self.idle.get()
        assert worker.stdin and worker.stdout
        scratch = self.home / secrets.token_hex(6)
        job_file, log_file = scratch.with_suffix(".job"), scratch.with_suffix(".log")
        public = None if worker in self.warm else job.public()
        hidden = os.pathsep.join(str(each.absolute()) for each in self.hidden)
        try:
            self.warm.add(worker)
            job_file.write_bytes(pickle.dumps(job))
            with log_file.open("x+b") as log:
                order = json.dumps([str(scratch), beside, hidden, public, seconds])
                with suppress(OSError):
                    print(order, file=worker.stdin, flush=True)
                reply = json.loads(worker.stdout.readline() or '"a worker died"')
                if isinstance(reply, str):  # our failure, never the student's
                    advice = "Mend that, and run the same command again."
                    raise Problem(f"notebooks can't be run: {reply}.\n{advice}")
                return log.read(min(limits.FILE_SIZE, log_file.stat().st_size)), reply[0], reply[1]
        finally:
            self.idle.put(worker)
            for each in (job_file, log_file):
                each.unlink(missing_ok=True)

"""Running "these cells, then these cases", each job in a contained process of its own.

Jobs and logs are files in a temporary home, which only we and that process open.
"""

import json
import os
import pickle
import secrets
import sys
from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from subprocess import PIPE, Popen, run
from tempfile import gettempdir
from threading import Lock
from typing import Any, Literal, TypeVar

from m269_grader.course import files
from m269_grader.course.allowances import Allowances
from m269_grader.course.errors import Problem, Unreadable
from m269_grader.course.folder import STEPS, Course
from m269_grader.sandbox.jobs import Ended, Seen, finish
from m269_grader.sandbox.protocol import Experiment, Job, Step
from m269_grader.sandbox.student import limits
from m269_grader.sandbox.student.confinement import FONTS, HIDDEN, PACKAGE, READABLE, environment

Key = TypeVar("Key")
Gave = list[Seen] | Unreadable
Inquiry = Generator[list[Step], Gave, Key]  # it yields jobs, is sent what each gave, and concludes
Beside = Mapping[str, Path]  # the files that a notebook needs, by their paths from it
PLOTTING = (b"matplotlib", b"pylab", b"seaborn", b".plot", b".hist(", b".draw")  # in a job
MOST_EXPERIMENTS = 2000  # that are kept to be looked up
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
        self.allowances = Allowances()
        self.fonts_lock, self.has_fonts = Lock(), False
        self.arguments = [*map(str, [engine, os.getpid(), self.home, root])]
        self.threads = ThreadPoolExecutor(self.jobs)
        self.workers: list[Popen[str]] = []
        self.warm: set[Popen[str]] = set()
        self.public: tuple[object, ...] = ()  # what the first job shares with everybody's
        self.modules: Sequence[str] = ()  # those to import once, before any job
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

    def run(self, inquiries: Iterable[Inquiry[Key]], beside: Beside) -> Iterator[Key]:
        """Do each inquiry's jobs beside copies of these files, and yield its conclusion."""
        attempt = partial(
            self._attempt, {path: str(each.resolve()) for path, each in beside.items()}
        )
        answered = SimpleQueue[tuple[Inquiry[Key], Future[Gave]]]()
        experiments: dict[Hashable, Future[Gave]] = {}
        unstarted, waiting = iter(inquiries), 0
        self.home.mkdir(mode=0o700, exist_ok=True)
        while True:
            try:
                if waiting < 8 * self.jobs and (inquiry := next(unstarted, None)):
                    steps = next(inquiry)
                elif waiting:
                    (inquiry, future), waiting = answered.get(), waiting - 1
                    steps = inquiry.send(future.result())
                else:
                    return
            except StopIteration as end:
                yield end.value
                continue
            if len(self.workers) < min(self.jobs, waiting := waiting + 1):
                self._start_worker()
            self.public = self.public or Job(steps, set()).public()
            if isinstance(last := steps[-1], Experiment):
                key, steps[-1] = last.key, last._replace(key=None)
                known = experiments.pop(key, None)
                future = known or self.threads.submit(finish, steps, self.allowances, attempt)
                experiments[key] = future
                if len(experiments) > MOST_EXPERIMENTS:
                    del experiments[next(iter(experiments))]
            else:
                future = self.threads.submit(finish, steps, self.allowances, attempt)
            future.add_done_callback(partial(lambda *pair: answered.put(pair), inquiry))

    def do(self, jobs: list[list[Step]], beside: Beside) -> list[Gave]:
        """Return what each of these jobs gave."""

        def inquiry(number: int) -> Inquiry[tuple[int, Gave]]:
            return number, (yield jobs[number])

        return [gave for _, gave in sorted(self.run(map(inquiry, range(len(jobs))), beside))]

    def work_for(self, course: Course, *others: Path | None) -> None:
        """Allow student code what the course does, and keep it out of that and these folders."""
        self.allowances = course.allowances
        self.hidden += [course.root, *map(course.folder, STEPS), *filter(None, others)]

    def _start_worker(self) -> None:
        command = [sys.executable, "-m", "m269_grader.sandbox.student.worker", *self.arguments]
        # Students can add nothing to its folder. Its own session lets it outlive us, to tidy up.
        how: dict[str, Any] = {"cwd": PACKAGE.parent, "start_new_session": True}
        how |= {"stdin": PIPE, "stdout": PIPE, "env": environment(self.home.parent)}
        self.workers.append(Popen(command, text=True, **how))
        self.idle.put(self.workers[-1])

    def _list_fonts(self) -> None:
        """Have matplotlib make its font cache, which is slow, once for all jobs."""
        with self.fonts_lock:
            if not self.has_fonts:
                variables = environment(self.home) | {"MPLCONFIGDIR": str(self.home / FONTS)}
                command = [sys.executable, "-c", "import matplotlib.font_manager"]
                run(command, env=variables, cwd=self.home, capture_output=True)
                self.has_fonts = True

    def _attempt(self, beside: dict[str, str], job: Job, seconds: float) -> Ended:
        worker = self.idle.get()
        assert worker.stdin and worker.stdout
        scratch = self.home / secrets.token_hex(6)
        job_file, log_file = scratch.with_suffix(".job"), scratch.with_suffix(".log")
        public = None if worker in self.warm else (*self.public, self.modules)
        frozen = (limits.FROZEN_SECONDS + job.longest_cell) * self.allowances.time_factor
        variables = self.allowances.variables | {
            HIDDEN: os.pathsep.join(str(each.absolute()) for each in self.hidden),
            READABLE: os.pathsep.join(self.allowances.readable),
        }
        try:
            self.warm.add(worker)
            job_file.write_bytes(packed := pickle.dumps(job))
            if "matplotlib.pyplot" in self.modules or any(word in packed for word in PLOTTING):
                self._list_fonts()
            with log_file.open("x+b") as log:
                order = json.dumps([str(scratch), beside, variables, public, seconds, frozen])
                with suppress(OSError):
                    print(order, file=worker.stdin, flush=True)
                reply = json.loads(worker.stdout.readline() or '"a worker died"')
                if isinstance(reply, str):  # our failure, never the student's
                    advice = "Fix that, and run the same command again."
                    raise Problem(f"notebooks can't be run: {reply}.\n{advice}")
                size = min(self.allowances.file_size, log_file.stat().st_size)
                return log.read(size), reply[0], reply[1]
        finally:
            self.idle.put(worker)
            for each in (job_file, log_file):
                each.unlink(missing_ok=True)

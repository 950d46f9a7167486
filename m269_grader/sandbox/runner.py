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
from m269_grader.course.errors import Problem
from m269_grader.course.folder import STEPS, Course
from m269_grader.sandbox.done import DoneJobs, JobResult
from m269_grader.sandbox.jobs import ProcessEnd, finish
from m269_grader.sandbox.protocol import Job, Step, Task
from m269_grader.sandbox.student import limits
from m269_grader.sandbox.student.confinement import (
    FONTS,
    HASH_SEED,
    HIDDEN,
    PACKAGE,
    READABLE,
    environment,
)

Conclusion = TypeVar("Conclusion")
# An experiment yields the steps of each job that it needs, is sent the result, and concludes.
Experiment = Generator[list[Step], JobResult, Conclusion]
Beside = Mapping[str, Path]  # the files that a notebook needs, by their paths from it
PLOTTING = (b"matplotlib", b"pylab", b"seaborn", b".plot", b".hist(", b".draw")  # in a job
MOST_TASKS = 2000  # whose results are kept to be looked up
Engine = Literal["fork", "kernel"]
DEFAULT_ENGINE: Engine = "fork" if sys.platform == "linux" and hasattr(os, "fork") else "kernel"


class Runner:
    """Workers, for the length of a `with` block. If we are killed, they tidy up `course`.

    >>> from m269_grader.sandbox.protocol import Code
    >>> with Runner(jobs=1) as runner:
    ...     [[cell]] = runner.do([[Code("print(6 * 7)")]], beside={})
    >>> [text.strip() for _, text in cell.said]
    ['42']
    """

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
        self.allowances, self.hashing = Allowances(), dict[str, str]()
        self.engine, self.course = engine, course
        self.fonts_lock, self.has_fonts = Lock(), False
        self.arguments = [*map(str, [engine, os.getpid(), self.home, root])]
        self.threads = ThreadPoolExecutor(self.jobs)
        self.workers: list[Popen[str]] = []
        self.warm: set[Popen[str]] = set()
        self.public: tuple[object, ...] = ()  # what the first job shares with everybody's
        self.modules: Sequence[str] = ()  # those to import once, before any job
        self.done = DoneJobs()
        self.idle: SimpleQueue[Popen[str]] = SimpleQueue()

    def __enter__(self) -> "Runner":
        if "nbgrader" not in sys.modules:  # they can warm up while it loads, or else wait for a job
            for _ in range(min(self.jobs, 2)):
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
        self, experiments: Iterable[Experiment[Conclusion]], beside: Beside
    ) -> Iterator[Conclusion]:
        """Do each experiment's jobs beside copies of these files, and yield its conclusion.

        Several experiments go on at once, so their conclusions come in any order.
        """
        paths = {path: str(file.resolve()) for path, file in beside.items()}
        answered = SimpleQueue[tuple[Experiment[Conclusion], Future[JobResult]]]()
        tasks: dict[Hashable, Future[JobResult]] = {}
        unstarted, waiting = iter(experiments), 0
        self.home.mkdir(mode=0o700, exist_ok=True)
        while True:
            try:
                if waiting < 8 * self.jobs and (experiment := next(unstarted, None)):
                    steps = next(experiment)
                elif waiting:
                    (experiment, future), waiting = answered.get(), waiting - 1
                    steps = experiment.send(future.result())
                else:
                    return
            except StopIteration as end:
                yield end.value
                continue
            waiting += 1
            if len(self.workers) < min(self.jobs, waiting):
                self._start_worker()
            future = self._submit(steps, paths, tasks)
            future.add_done_callback(partial(lambda *pair: answered.put(pair), experiment))

    def _submit(
        self, steps: list[Step], beside: dict[str, str], tasks: dict[Hashable, Future[JobResult]]
    ) -> Future[JobResult]:
        """Start a job on a thread, and return its future, or that of a recent equal task.

        A task, such as a search for a fix, has a key, so students with equal code share one run.
        """
        self.public = self.public or Job(steps, set()).public()
        job = partial(finish, steps, self.allowances, partial(self._run_process, beside))
        if not isinstance(task := steps[-1], Task):
            return self.threads.submit(self.done.unless_kept, job, steps, beside)
        steps[-1] = task._replace(key=None)  # the key may hold what the process mustn't get
        tasks[task.key] = future = tasks.pop(task.key, None) or self.threads.submit(job)
        if len(tasks) > MOST_TASKS:
            del tasks[next(iter(tasks))]
        return future

    def do(self, jobs: list[list[Step]], beside: Beside) -> list[JobResult]:
        """Return the result of each of these jobs."""

        def numbered(number: int) -> Experiment[tuple[int, JobResult]]:
            """Do one job, and conclude with its number and its result."""
            return number, (yield jobs[number])

        return [result for _, result in sorted(self.run(map(numbered, range(len(jobs))), beside))]

    def work_for(self, course: Course, *others: Path | None) -> None:
        """Allow student code what the course does, and keep it out of that and these folders."""
        self.allowances, self.done = course.allowances, DoneJobs()
        self.hidden += [course.root, *map(course.folder, STEPS), *filter(None, others)]

    def expect(self, cases: Sequence[str], modules: Sequence[str]) -> None:
        """Have each worker compile these cases, and import these modules, for the jobs to come.

        Any student's code could then find them, so none may be a secret.
        """
        self.public, self.modules = ([], [], [*cases]), [*self.modules, *modules]
        self.warm.clear()

    def with_hash_seed(self, number: int) -> "Runner":
        """Return a new runner with the same limits, in whose processes sets have another order."""
        other = Runner(self.engine, jobs=1, course=self.course)
        other.allowances, other.hidden = self.allowances, other.hidden + self.hidden
        other.hashing = dict.fromkeys(("PYTHONHASHSEED", HASH_SEED), str(number))
        return other

    def _start_worker(self) -> None:
        """Start another worker, and make it available for jobs."""
        command = [sys.executable, "-m", "m269_grader.sandbox.student.worker", *self.arguments]
        # Students can add nothing to its folder. Its own session lets it outlive us, to tidy up.
        how: dict[str, Any] = {"cwd": PACKAGE.parent, "start_new_session": True}
        how |= {"stdin": PIPE, "stdout": PIPE, "env": environment(self.home.parent) | self.hashing}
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

    def _run_process(self, beside: dict[str, str], job: Job, seconds: float) -> ProcessEnd:
        """Have an idle worker start one process for a job, and wait until that has ended."""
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
                return ProcessEnd(log.read(size), *reply)
        finally:
            self.idle.put(worker)
            for each in (job_file, log_file):
                each.unlink(missing_ok=True)

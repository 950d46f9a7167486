"""The student's process: it runs a job's steps, and logs what it sees.

Each top-level statement runs by itself, within limits. One that fails or is stopped is reported,
and the next one runs.
"""

import inspect
import logging
import os
import pickle
import re
import sys
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from json import dumps
from os import _exit, getpid, write
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from msgspec import to_builtins

import m269_util
from m269_grader.course.allowances import Allowances
from m269_grader.sandbox.observations import MOST_PRINTED
from m269_grader.sandbox.protocol import (
    WHOLE,
    Calls,
    Code,
    Data,
    Event,
    Job,
    Leftovers,
    Module,
    Paste,
    Restart,
    Rows,
    StandIns,
    Step,
    Task,
    Whole,
    Without,
)
from m269_grader.sandbox.student import compiling, confinement, limits, own_rows, seeding, skipping
from m269_grader.sandbox.student.cases import Observer
from m269_grader.sandbox.student.stand_ins import anew
from m269_grader.sandbox.student.whole_cells import Cells
from m269_util import Ending, without_addresses

LOG_DESCRIPTOR = 239  # macOS allows 256
MOST_STOPS = 3  # after these, statements get only a second chance
BARE_MAGIC = re.compile(r"\s*\w+( +[^\s=].*)?\s*")  # alone, `ls` is short for `%ls`


def run(scratch: Path, start: Callable[[], Any]) -> NoReturn:
    """Do the job beside `scratch`, confined to that folder, in the shell that `start` gives."""
    log = _out_of_the_way(os.open(scratch.with_suffix(".log"), os.O_WRONLY | os.O_APPEND))
    try:
        with scratch.with_suffix(".job").open("r+b") as file:
            job = pickle.load(file)
            confinement.enter(scratch)
            for step in job.steps:
                if isinstance(step, Data):  # before the limit on a file's size
                    _put(step.path, step.content)
            shell = start()
            seeding.seed()
            # It logs to stderr if listing the fonts takes long, and nbgrader scores stderr as 0.
            logging.getLogger("matplotlib.font_manager").addFilter(_is_not_about_the_cache)
            limits.enforce(job.allowances)
            if not job.longest_cell:
                skipping.install(shell)
            sys.path.insert(0, str(scratch))
            file.truncate(0)  # so the worker knows that any failure from now on isn't ours
        with shell.builtin_trap:
            Probe(shell, log, job.allowances).run(job)
    except Exception as error:  # the worker reads this only if the job is still there
        write(log, repr(error).encode())
    finally:
        _exit(0)


def _out_of_the_way(descriptor: int) -> int:
    """Move an open file to a number that no slip, such as `open(3)`, is likely to name."""
    os.dup2(descriptor, LOG_DESCRIPTOR, inheritable=False)
    os.close(descriptor)
    return LOG_DESCRIPTOR


def _is_not_about_the_cache(record: logging.LogRecord) -> bool:
    """Tell whether to keep one of matplotlib's log messages: not if it is about its font cache."""
    return "cache" not in str(record.msg)


class Probe:
    """Takes the steps of one job."""

    def __init__(self, shell: Any, log: int, allowances: Allowances) -> None:
        self.shell, self.names, self.log, self.pid = shell, shell.user_ns, log, getpid()
        self.observer = Observer(self.names, lambda: write(log, b"\n"), allowances.time_factor)
        self.checked: dict[str, Any] = {}
        self.stand_ins: dict[str, Any] = {}
        self.first_names, self.modules = dict(self.names), set[str]()
        self.observer.given |= _python_files()
        self.cells = Cells(shell, self.observer.beat, allowances)
        self.step = self.stops = self.outputs = self.flags = 0

    def run(self, job: Job) -> None:
        """Take each step. Every setup comes first, out of the reach of the student's code."""
        texts = {each.setup for each in job.steps if isinstance(each, Calls)}
        setups = {text: self.observer.set_up(text) for text in sorted(texts)}
        for self.step, step in enumerate(job.steps):
            left_out = {number for at, number in job.left_out if at == self.step}
            if isinstance(step, Calls):
                self.check(step, setups[step.setup], is_wanted=not left_out)
            elif WHOLE not in left_out:
                self.take(step, left_out)
        self.say(Event.FINISHED)

    def take(self, step: Step, left_out: set[int]) -> None:
        """Take any step of a job but a check, without the statements that are `left_out`."""
        self.say(Event.BEGAN, step.python.strip()[:200] if isinstance(step, Code) else "")
        match step:
            case Code():
                if step.has_lazy_annotations:
                    self.flags |= compiling.FUTURE
                if step.is_given:
                    self.observer.given.add(compiling.file_of(step.python))
                self.cell(step.python, left_out | step.left_out)
            case Whole():
                self.say(Event.FOUND, dumps(to_builtins(self.cells.run(step, self.stand_ins))))
            case Leftovers():
                self.say(Event.FOUND, dumps(self.cells.leftovers()))
            case Rows():
                with self.observer.limited(limits.SECONDS):
                    rows = self.observer.caller.call(partial(own_rows.as_cases, step, self.names))
                self.say(Event.FOUND, rows.value or "")
            case Module():
                self.add_module(step)
            case Without():
                for path in step.paths:
                    with suppress(OSError):
                        Path(path).unlink()
            case StandIns():
                names = self.observer.stand_in("\n".join(step.python))
                self.stand_ins = {name: names[name] for name in step.names if name in names}
                self.names |= {name: anew(value) for name, value in self.stand_ins.items()}
            case Paste():
                observed, steps = self.observer.paste(step)
                self.say(Event.OBSERVED, b64encode(observed).decode())
                self.say(Event.FOUND, steps)
            case Restart():
                self.restart()
            case Task():
                self.say(Event.FOUND, dumps(step.work(self.observer.beat)))

    def add_module(self, module: Module) -> None:
        """Write one of the student's own modules, so that their cells can import it."""
        _put(module.path, module.text.encode(errors="replace"))
        self.observer.given.discard(str(Path.cwd() / module.path))
        self.modules.add(module.path.removesuffix(".py").partition("/")[0])
        compiling.import_lazily(Path(module.path).parent)

    def restart(self) -> None:
        """Forget the names that the cells have bound, and the student's modules."""
        self.names.clear()
        self.names |= self.first_names
        self.checked.clear()
        self.observer.stopped.clear()
        for name in [name for name in sys.modules if name.partition(".")[0] in self.modules]:
            del sys.modules[name]

    def check(self, calls: Calls, setup: dict[str, Any] | str, *, is_wanted: bool) -> None:
        """Run a check's cases on the student's function, and log what they did, to be marked.

        `setup` is the names that the cases need, or the error in making them. Even if the cases
        aren't wanted, checked functions that a scratch cell has overwritten are put back for the
        later cells.
        """
        function = self.names.get(calls.defined_as)
        # After `f = f(3)` in a scratch cell, later answers must still be able to call f.
        self.names |= {n: f for n, f in self.checked.items() if not callable(self.names.get(n))}
        if callable(function):
            self.checked[calls.defined_as] = function
        self.names["test"] = m269_util.test
        for name in self.modules & sys.modules.keys():
            vars(sys.modules[name]).update(self.stand_ins)
        if not is_wanted or not calls.groups:
            return
        self.say(Event.BEGAN)
        if isinstance(setup, str):
            self.say(Event.FAILED, f"its setup raises {setup}")
        elif callable(function):
            observed = self.observer.observe(calls, setup, function)
            self.say(Event.OBSERVED, b64encode(observed).decode())
        else:
            self.say(Event.OBSERVED)

    def cell(self, source: str, left_out: set[int]) -> None:
        """Run the cell's statements, if it can be parsed."""
        try:
            if BARE_MAGIC.fullmatch(source):
                source = self.shell.transform_cell(source)
            statements, self.flags = compiling.cell(source, self.flags)
        except Exception as error:
            self.show(Event.FAILED, f"{_why_not(error)}. Nothing in this cell was run.")
            return
        for number, each in enumerate(statements):
            if number in left_out:
                continue
            self.say(Event.BEGAN, each.line, number)
            if isinstance(each.code, SyntaxError):
                self.show(Event.FAILED, _why_not(each.code))
            elif each.code.co_flags & inspect.CO_COROUTINE:
                self.show(Event.FAILED, "a statement with `await` outside a function isn't run")
            elif each.imports and not (self.stops and each.is_block):
                self.statement(number, each.code, limits.IMPORT_SECONDS)
            else:
                seconds = limits.SECOND_CHANCE if self.stops >= MOST_STOPS else limits.SECONDS
                self.statement(number, each.code, seconds)

    def statement(self, number: int, code: CodeType, seconds: float) -> None:
        """Run one statement, and show what it printed and what went wrong."""
        with self.observer.limited(seconds):
            outcome = self.observer.caller.call(partial(exec, code, self.names))
        self.names |= self.stand_ins
        self.stops += outcome.ending is Ending.OUT_OF_TIME
        if outcome.ending is Ending.OUT_OF_TIME:
            self.say(Event.STOPPED, "", number)
        if outcome.texts[0]:
            self.show(Event.PRINTED, outcome.texts[0][:MOST_PRINTED])
        if outcome.ending is not Ending.RETURNED:
            text = f"{without_addresses(outcome.error)}. {outcome.where}".strip()
            self.show(Event.FAILED, text, number)

    def show(self, event: Event, text: str, statement: int = WHOLE) -> None:
        """Add an output to the cell, while there aren't too many."""
        self.outputs += 1
        if self.outputs <= limits.MOST_OUTPUTS:
            self.say(event, text, statement)

    def say(self, event: Event, text: str = "", statement: int = WHOLE) -> None:
        """Report an event to the grader, as a line of the log.

        If student code has forked this process, or filled its memory, the process ends instead.
        """
        if getpid() != self.pid:  # the code forked, and this is its copy
            _exit(0)
        if limits.memory_is_full():
            _exit(limits.OUT_OF_MEMORY)
        write(self.log, f"{dumps([event, self.step, statement, text])}\n".encode())


def _python_files() -> set[str]:
    """Return the full paths of the modules in the scratch folder."""
    found = os.walk(Path.cwd())  # rglob would compile a regular expression in every job
    return {str(Path(at, name)) for at, _, names in found for name in names if name.endswith(".py")}


def _put(path: str, content: bytes) -> None:
    """Write a file into the scratch folder, if that can be done."""
    with suppress(OSError):  # the cell that needs it will say so
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)


def _why_not(error: Exception) -> str:
    """Say why a cell or a statement can't be compiled."""
    cause = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {cause[:300]}"

"""The student's process: it runs a job's steps, and logs what it sees.

Each top-level statement runs by itself, within limits. One that fails or is stopped is reported,
and the next one runs.
"""

import __future__

import ast
import builtins
import inspect
import os
import pickle
import re
import sys
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from json import dumps
from os import _exit, getpid, write
from pathlib import Path
from typing import Any, NoReturn

from IPython.utils.text import SList

import m269_util
from m269_grader.checks.observation import WHOLE, Calls, Event, Job, without_addresses
from m269_grader.student import limits, sandbox
from m269_grader.student.cases import Observer
from m269_util import Ending

MOST_STOPS = 3  # after these, statements get only a second chance


def run(scratch: Path, start: Callable[[], Any]) -> NoReturn:
    """Do the job beside `scratch`, confined to that folder, in the shell that `start` gives."""
    log = os.open(scratch.with_suffix(".log"), os.O_WRONLY | os.O_APPEND)
    try:
        with scratch.with_suffix(".job").open("r+b") as file:
            job = pickle.load(file)
            sandbox.enter(scratch)
            shell = start()
            limits.enforce()
            _skip_what_is_not_marked(shell)
            sys.path.insert(0, str(scratch))
            file.truncate(0)  # so the runner knows that any failure from now on isn't ours
        with shell.builtin_trap:
            Probe(shell, log).run(job)
    except Exception as error:
        write(log, repr(error).encode())
    finally:
        _exit(0)


def _skip_what_is_not_marked(shell: Any) -> None:
    """Make shell commands, displays, pauses and the student's own tests do nothing."""

    def nothing(*_args: object, **_options: object) -> None:
        pass

    def sleep(seconds: float, real: Any = time.sleep) -> None:
        if threading.current_thread() is not threading.main_thread():
            real(seconds)

    shell.system = shell.display_pub.publish = shell.display_pub.clear_output = nothing
    shell.getoutput = lambda *_args, split=True, **_options: SList() if split else ""
    magics = shell.magics_manager.magics
    magics["line"] |= dict.fromkeys(
        ["matplotlib", "pip", "conda", "mamba", "micromamba", "uv"], nothing
    )
    scripts = "script sh bash perl ruby python python2 python3 pypy cmd"
    magics["cell"] |= dict.fromkeys(scripts.split(), nothing)
    os.system = lambda command: 0
    time.sleep = sleep  # type: ignore[assignment]
    m269_util.test = nothing


class Probe:
    """Takes the steps of one job."""

    def __init__(self, shell: Any, log: int) -> None:
        self.shell, self.names, self.log, self.pid = shell, shell.user_ns, log, getpid()
        self.observer = Observer(self.names, beat=lambda: write(log, b"\n"))
        self.checked: dict[str, Any] = {}
        self.step = self.stops = self.outputs = 0
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def run(self, job: Job) -> None:
        """Take each step. Every setup comes first, out of the reach of the student's code."""
        texts = {each.setup for each in job.steps if isinstance(each, Calls)}
        setups = {text: self.observer.set_up(text) for text in sorted(texts)}
        for self.step, step in enumerate(job.steps):
            left_out = {number for at, number in job.left_out if at == self.step}
            if isinstance(step, Calls):
                self.check(step, setups[step.setup], is_wanted=not left_out)
            elif WHOLE not in left_out:
                self.cell(step, left_out)
        self.say(Event.FINISHED)

    def check(self, calls: Calls, setup: dict[str, Any] | str, *, is_wanted: bool) -> None:
        """Make the calls. With no such function, there is nothing to observe."""
        function = self.names.get(calls.defined_as)
        # After `f = f(3)` in a scratch cell, later answers must still be able to call f.
        self.names |= {n: f for n, f in self.checked.items() if not callable(self.names.get(n))}
        if callable(function):
            self.checked[calls.defined_as] = function
        self.names["test"] = m269_util.test
        if not is_wanted:
            return
        self.say(Event.BEGAN)
        if isinstance(setup, str):
            self.say(Event.FAILED, f"its setup raises {setup}")
        elif callable(function):
            observed = self.observer.observe(calls, setup | {calls.function: function})
            self.say(Event.OBSERVED, b64encode(observed).decode())
        else:
            self.say(Event.OBSERVED)

    def cell(self, source: str, left_out: set[int]) -> None:
        """Run the cell's statements, if it can be parsed."""
        self.say(Event.BEGAN, source.strip()[:200])
        try:
            if "\n" not in source.strip():  # only then is `ls` short for `%ls`
                source = self.shell.transform_cell(source)
            file = self.shell.compile.cache(source)
            with self.observer.limited(limits.IMPORT_SECONDS):  # which takes any warnings
                statements = ast.parse(source, file).body
        except Exception as error:
            self.show(Event.FAILED, f"{_why_not(error)}. Nothing in this cell was run.")
            return
        lines = re.split(r"\r\n?|\n", source)
        for number, statement in enumerate(statements):
            if number not in left_out:
                self.say(Event.BEGAN, lines[statement.lineno - 1][:200], number)
                self.statement(statement, file)

    def statement(self, statement: ast.stmt, file: str) -> None:
        """Run one statement, and show what it printed and what went wrong."""

        def work() -> bool:
            code = compile(ast.Module([statement], []), file, "exec", self.flags, dont_inherit=True)
            self.flags |= code.co_flags & __future__.annotations.compiler_flag
            if code.co_flags & inspect.CO_COROUTINE:
                return False
            space, saved = vars(builtins), vars(builtins).copy()
            try:
                exec(code, self.names)
            finally:
                space.update(saved)
            return True

        with self.observer.limited(self._seconds_for(statement)):
            outcome = self.observer.caller.call(work)
        self.stops += outcome.ending is Ending.OUT_OF_TIME
        if outcome.texts[0]:
            self.show(Event.PRINTED, outcome.texts[0][: limits.MOST_PRINTED])
        if outcome.ending is not Ending.RETURNED:
            self.show(Event.FAILED, f"{without_addresses(outcome.what)}. {outcome.where}".strip())
        elif not outcome.value:
            self.show(Event.FAILED, "a statement with `await` outside a function isn't run")

    def _seconds_for(self, statement: ast.stmt) -> float:
        is_block = isinstance(statement, ast.If | ast.Try | ast.With | ast.For | ast.While)
        parts = ast.walk(statement) if is_block and not self.stops else [statement]
        if any(isinstance(each, ast.Import | ast.ImportFrom) for each in parts):
            return limits.IMPORT_SECONDS
        return limits.STATEMENT_SECONDS if self.stops < MOST_STOPS else limits.SECOND_CHANCE

    def show(self, event: Event, text: str) -> None:
        """Add an output to the cell, while there aren't too many."""
        self.outputs += 1
        if self.outputs <= limits.MOST_OUTPUTS:
            self.say(event, text)

    def say(self, event: Event, text: str = "", statement: int = WHOLE) -> None:
        """Add a line to the log, unless the last statement has left this process unfit."""
        if getpid() != self.pid:  # the code forked, and this is its copy
            _exit(0)
        if limits.memory_is_full():
            _exit(limits.OUT_OF_MEMORY)
        write(self.log, f"{dumps([event, self.step, statement, text])}\n".encode())


def _why_not(error: Exception) -> str:
    cause = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {cause[:300]}"

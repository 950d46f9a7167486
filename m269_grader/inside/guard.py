"""The IPython extension under which a submission runs, on every engine.

Each top-level statement runs by itself, within limits. One that fails or is
stopped is reported, and the next one runs.
"""

import inspect
import os
import re
import sys
import threading
import time
from functools import partial
from opcode import opname
from types import CodeType
from typing import Any

import m269_util
from m269_grader.inside import limits, marker, sandbox
from m269_grader.result import TROUBLE_MIME
from m269_util import _TOO_LONG, _attempt, _explain

SUPERVISED = "M269_SUPERVISED"  # set if an engine will start again after a crash
MOST_STOPS = 3  # after these, statements get only a second chance
MOST_OUTPUTS = 100


def load_ipython_extension(shell: Any) -> None:
    """Take over how `shell` runs code, and confine the process."""
    shell.run_code = Guard(shell, supervised=SUPERVISED in os.environ).run_code
    shell.ast_node_interactivity = "none"
    shell.input_transformers_cleanup.append(without_wrapper)
    marker.publish = shell.display_pub.publish
    _skip_what_is_not_marked(shell)
    limits.enforce()
    sandbox.enter()
    sys.path.insert(0, str(os.getcwd()))  # noqa: PTH109


def without_wrapper(lines: list[str]) -> list[str]:
    """Blank a first line such as %%time, which would make the whole cell one statement."""
    wrapped = lines and re.match(r"%%(time|timeit|capture|prun)\b", lines[0])
    return ["\n", *lines[1:]] if wrapped else lines


def _skip_what_is_not_marked(shell: Any) -> None:
    """Make shell commands, displays, pauses and the student's own tests do nothing."""

    def nothing(*_args: object, **_options: object) -> None:
        pass

    def sleep(seconds: float, real: Any = time.sleep) -> None:
        if threading.current_thread() is not threading.main_thread():
            real(seconds)

    shell.system = shell.display_pub.publish = shell.display_pub.clear_output = nothing
    for name in ("matplotlib", "pip", "conda"):
        shell.register_magic_function(nothing, magic_name=name)
    os.system = lambda command: 0
    time.sleep = sleep  # type: ignore[assignment]
    m269_util.test = nothing


class Guard:
    """Runs the statements of one notebook."""

    def __init__(self, shell: Any, *, supervised: bool) -> None:
        self.names: dict[str, Any] = shell.user_ns
        self.supervised = supervised
        self.pid = os.getpid()
        self.stops = self.outputs = 0

    async def run_code(self, code: CodeType, *_: object, **_options: object) -> bool:
        """Stand in for InteractiveShell.run_code, which is true after an error."""
        if code.co_flags & inspect.CO_COROUTINE:
            self.report("a statement with `await` outside a function isn't run")
        elif "test" in code.co_names and isinstance(self.names.get("test"), marker.Marker):
            exec(code, self.names)  # the marker sets limits of its own
        else:
            self.run_statement(code)
        if os.getpid() != self.pid:  # the code forked, and this is its copy
            os._exit(0)
        if self.supervised and limits.memory_is_full():
            os._exit(limits.OUT_OF_MEMORY)
        return False

    def run_statement(self, code: CodeType) -> None:
        """Run one statement, and show what it printed and what went wrong."""
        seconds = limits.SECONDS if self.stops < MOST_STOPS else limits.SECOND_CHANCE
        steps = " ".join(opname[each] for each in set(code.co_code[::2]))
        if "IMPORT_NAME" in steps and not (self.stops and "JUMP" in steps):
            seconds = limits.IMPORT_SECONDS
        with limits.limited(seconds, self.names):
            _, error = _attempt(partial(exec, code, self.names))
            said = _attempt(partial(_explain, error, "__main__"))[0] if error else None
        if printed := limits.console.texts[0][:2000]:
            self.show({"text/plain": printed})
        if error is not None:
            what, where = said or (_TOO_LONG, "")
            self.stops += what == _TOO_LONG
            self.report(f"{what}. {where}".strip())

    def report(self, text: str) -> None:
        """Say what went wrong with a statement."""
        self.show({"text/plain": text, TROUBLE_MIME: {"text": text}})

    def show(self, data: dict[str, Any]) -> None:
        """Add an output to the cell, while there aren't too many."""
        self.outputs += 1
        if self.outputs <= MOST_OUTPUTS and os.getpid() == self.pid:
            marker.publish(data)

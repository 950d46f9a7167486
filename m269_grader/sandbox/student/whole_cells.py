"""Running a cell just as a kernel does: as a whole, up to its first error, with its outputs."""

import _thread
import ast
import asyncio
import base64
import builtins
import io
import json
import linecache
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from types import FrameType
from typing import Any

from m269_coach import assertions
from m269_grader.analysis.names import as_numbered, parse
from m269_grader.course.allowances import Allowances
from m269_grader.sandbox.observations import MOST_PRINTED
from m269_grader.sandbox.protocol import CellError, CellRun, Compared, Place, Whole
from m269_grader.sandbox.student import limits
from m269_grader.sandbox.student.importing import after_import
from m269_grader.sandbox.student.skipping import INSTALLERS, nothing
from m269_grader.sandbox.student.stand_ins import KeepStandIns
from m269_util import frames_of, quote_line, without_addresses

INLINE = "module://matplotlib_inline.backend_inline"
AWAITS = re.compile(r"\b(await|async)\b")
MOST_TEXT = 100_000  # characters that a cell prints
MOST_DISPLAYED = 8 << 20  # characters in all of a notebook's displays

Output = dict[str, Any]


class StdinNotImplementedError(NotImplementedError):
    """A kernel raises an error of this name when there is nobody to type."""


class Cells:
    """Runs notebook cells in an IPython shell as a kernel would, and collects their outputs.

    `beat` is called now and then, to show the watching worker that this process hasn't frozen.
    """

    def __init__(self, shell: Any, beat: Callable[[], object], allowances: Allowances) -> None:
        self.shell, self.beat, self.allowances = shell, beat, allowances
        self.outputs: list[Output] = []
        self.errors: list[CellError] = []
        self.stdout: Any = _Stream("stdout", self)
        self.stderr: Any = _Stream("stderr", self)
        self.text_room: dict[str, int] = {}  # what the running cell may still print, by stream
        self.notes = assertions.Notes()
        self.tree: ast.Module | None = None  # of the running cell, if its assertions are noted
        self.outside_widgets: list[tuple[list[Output], list[CellError]]] = []
        self.room, self.slept = MOST_DISPLAYED, 0.0
        self.is_installed = self.is_late = False
        self.home = Path.cwd()
        self.before: dict[Path, tuple[int, int]] = {}  # its files, when the first cell began

    def run(self, cell: Whole, stand_ins: Mapping[str, Any] = {}) -> CellRun:
        """Run a cell. The `stand_ins` keep their values, even if it makes those names."""
        if not self.is_installed:
            self._install()
        self.outputs, self.errors = [], []
        source = as_numbered(cell.source)
        self.tree = parse(source)[1] if cell.is_noted else None
        self.shell.ast_transformers = [assertions.Noting()] if cell.is_noted else []
        keeper = KeepStandIns(stand_ins)
        self.shell.ast_transformers += [keeper] if stand_ins and not cell.is_a_test else []
        self.text_room, done = {"stdout": MOST_TEXT, "stderr": MOST_TEXT}, None
        task = self.loop.create_task(self._execute(source))
        with (
            suppress(KeyboardInterrupt),  # it came as the cell ended, or while it awaited
            self._streams(),
            self._limited(cell.seconds * self.allowances.time_factor),
        ):
            done = self.loop.run_until_complete(task)
        task.cancel()
        keeper.put_back(self.shell.user_ns)
        if not self.errors and (self.is_late or done is None):
            self._fail(KeyboardInterrupt())
        elif not self.errors and done and not done.success:
            self._fail(done.error_before_exec or done.error_in_exec)
        return CellRun(self.outputs, self.errors[0] if self.errors else None)

    @contextmanager
    def _streams(self) -> Iterator[None]:
        """Collect what is printed. A cell that replaces a stream does so for the later ones too."""
        with redirect_stdout(self.stdout), redirect_stderr(self.stderr):
            try:
                yield
            finally:
                self.stdout, self.stderr = sys.stdout, sys.stderr

    async def _execute(self, source: str) -> Any:
        """Run a cell within the event loop, as a kernel does."""
        python = parse(source)[0] if AWAITS.search(source) else ""
        if not (python and self.shell.should_run_async(source, transformed_cell=python)):
            return self.shell.run_cell(source, store_history=True)
        try:
            python = self.shell.transform_cell(source)
            return await self.shell.run_cell_async(source, True, transformed_cell=python)
        finally:
            self.shell.events.trigger("post_execute")

    def leftovers(self) -> dict[str, str | None]:
        """Return the files that are new or changed, in base64, or None for any that doesn't fit.

        They are put beside the submission's next notebook, which may read what this one wrote.
        """
        contents: dict[str, str | None] = {}
        room = self.allowances.file_size // 4  # the log has the same limit, and holds outputs too
        for file, state in sorted(self._files().items(), key=lambda each: each[1]):
            if state != self.before.get(file):
                path, room = file.relative_to(self.home).as_posix(), room - state[0]
                with suppress(OSError):
                    contents[path] = (
                        base64.b64encode(file.read_bytes()).decode() if room > 0 else None
                    )
        return contents

    def _files(self) -> dict[Path, tuple[int, int]]:
        """Return the size and time of each file in the scratch folder."""
        found = (each for each in self.home.rglob("*") if each.is_file() and each.suffix != ".pyc")
        return {each: ((facts := each.stat()).st_size, facts.st_mtime_ns) for each in found}

    def _install(self) -> None:
        """Make the shell behave as a kernel with nobody at it, and send its outputs to us."""

        def sleep(seconds: float, real: Any = time.sleep) -> None:
            """Sleep, and count that towards the cell's time."""
            self.slept += seconds * (threading.current_thread() is threading.main_thread())
            real(seconds)

        def ask(*_: object) -> str:
            """Fail as `input` does in a kernel with nobody to type."""
            raise StdinNotImplementedError("input() was called, with nobody to type")

        def system(command: str) -> None:
            """Run a `!` command, and set `_exit_code` as IPython does."""
            shell.user_ns["_exit_code"] = _system(shell.var_expand(command, depth=1))

        shell, self.is_installed, self.before = self.shell, True, self._files()
        shell.showtraceback = shell.showsyntaxerror = lambda *_, **__: self._fail(sys.exc_info()[1])
        shell.showindentationerror = shell.showsyntaxerror
        shell.show_usage_error = lambda error: print(f"UsageError: {error}", file=sys.stderr)
        shell.displayhook.write_output_prompt = shell.enable_gui = nothing
        shell.displayhook.write_format_data = lambda data, *_: self._show("execute_result", data)
        shell.display_pub.publish = lambda data, *_, **__: self._show("display_data", data)
        shell.display_pub.clear_output = lambda *_, **__: self.outputs.clear()
        shell.system = system
        shell.config.IPKernelApp.setdefault("parent_appname", "")  # by which tqdm knows a notebook
        shell.magics_manager.magics["line"] |= dict.fromkeys(INSTALLERS, nothing)
        for names in (shell.user_ns, vars(builtins)):
            names.update(exit=sys.exit, quit=sys.exit)
        vars(builtins).update({"input": ask, assertions.NAME: self.notes})
        os.environ["MPLBACKEND"], time.sleep = INLINE, sleep  # type: ignore[assignment]
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        after_import("ipywidgets", self._divert_into_widgets)

    def _divert_into_widgets(self, ipywidgets: Any) -> None:
        """What happens inside `with Output():` goes to the widget, so it isn't the cell's."""

        def enter(_widget: object) -> None:
            """Set the cell's outputs aside, as a `with Output():` block begins."""
            self.outside_widgets.append((self.outputs, self.errors))
            self.outputs, self.errors = [], []

        def leave(*_: object) -> bool:
            """Drop what the block showed, and bring back the cell's own outputs."""
            self.outputs, self.errors = self.outside_widgets.pop()
            return not self.is_late  # the widget shows any error, and the cell goes on

        ipywidgets.Output.__enter__, ipywidgets.Output.__exit__ = enter, leave

    @contextmanager
    def _limited(self, seconds: float) -> Iterator[None]:
        """Interrupt the block once it has computed and slept for so long."""
        cpu, start = time.process_time(), time.monotonic()
        done, self.slept, self.is_late = threading.Event(), 0.0, False

        def watch() -> None:
            """Give signs of life until the cell ends, or interrupt it once it is late."""
            while not done.wait(0.1):
                clock = time.monotonic() - start
                used = min(time.process_time() - cpu + self.slept, clock)  # threads may outrun it
                if used > seconds or clock > seconds * limits.CLOCK_FACTOR:
                    self.is_late = True
                    if hasattr(signal, "pthread_kill"):  # which also wakes it
                        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
                    else:
                        _thread.interrupt_main()
                    return
                self.beat()

        (watcher := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def _show(self, kind: str, data: dict[str, Any]) -> None:
        """Add a display or a result to the cell's outputs, while there is room."""
        forms = {
            k: base64.b64encode(v).decode() if type(v) is bytes else v for k, v in data.items()
        }
        size = len(text := json.dumps(forms, default=str))
        if size > self.room:
            text = json.dumps({"text/plain": str(forms.get("text/plain"))[:MOST_PRINTED]})
        self.room -= len(text)
        if kind == "execute_result" or len(self.outputs) < limits.MOST_OUTPUTS:
            self.outputs.append({"output_type": kind, "data": json.loads(text)})

    def _fail(self, error: BaseException | None) -> None:
        """Add an error to the running cell's outputs."""
        name, text = type(error).__name__[:80], ""
        with suppress(Exception):
            text = without_addresses(error.msg if isinstance(error, SyntaxError) else str(error))
        if self.is_late:
            name, text = "CellTimeoutError", "it was stopped, because it ran for too long"
        places = self._places(error)
        places, compared, values = places[:1] + places[1:][-5:], None, []
        if error and places and self.tree and not self.is_late:
            compared = self._compared(error)
            values = assertions.loop_values(self.tree, places[0].line, self.shell.user_ns)
        self.errors.append(CellError(name, text[:300], places, compared, values))
        lines = [quote_line(place.function, place.line, place.code) for place in places]
        facts = {"ename": name, "evalue": text[:2000]}
        trace = [*lines, f"{name}: {text[:2000]}"]
        self.outputs.append({"output_type": "error", **facts, "traceback": trace})

    def _places(self, error: BaseException | None) -> list[Place]:
        """Return each line of the cells, and of the files beside them, that led to an error."""
        places = [
            self._place(frame, line or 0)
            for frame, line in (frames_of(error) if error else [])
            if frame.f_globals is self.shell.user_ns
            or frame.f_code.co_filename.startswith(str(self.home))
        ]
        if isinstance(error, SyntaxError) and not places:
            return [Place("", "<module>", error.lineno or 0, (error.text or "").strip()[:200])]
        return places

    def _place(self, frame: FrameType, line: int) -> Place:
        """Return a line of the code that a frame runs."""
        file = frame.f_code.co_filename
        cell, code = self.shell.compile.format_code_name(file), linecache.getline(file, line)
        return Place(cell[1] if cell else "", frame.f_code.co_name[:80], line, code.strip()[:200])

    def _compared(self, error: BaseException) -> Compared | None:
        """Return what was compared by the assertion that raised an error, if one did."""
        if not (found := self.notes.behind(error)):
            return None
        frame, (lines, relation, (left, right)) = found
        return Compared(
            self._place(frame, lines[0]),
            relation,
            (assertions.side_text(left), assertions.side_text(right)),
            (
                assertions.difference(left, right, relation),
                assertions.difference(right, left, relation),
            ),
        )


class _Stream(io.TextIOBase):
    """Adds what is written to a cell's outputs."""

    encoding = "utf-8"

    def __init__(self, name: str, cells: Cells) -> None:
        self.name, self.cells = name, cells

    def write(self, text: str) -> int:
        """Add text to the cell's outputs, while there is room."""
        outputs, kept = self.cells.outputs, text[: self.cells.text_room[self.name]]
        self.cells.text_room[self.name] -= len(kept)
        if kept and outputs and outputs[-1].get("name") == self.name:
            outputs[-1]["text"] += kept
        elif kept:
            outputs.append({"output_type": "stream", "name": self.name, "text": kept})
        return len(text)

    def writable(self) -> bool:
        """Say that it can be written to."""
        return True

    def fileno(self) -> int:
        """Give the process's own stream, as a kernel does. It leads nowhere."""
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Stay open."""


def _system(command: str) -> int:
    """Run a shell command. IPython's own way needs a terminal, which the sandbox hides."""
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(done.stdout.decode(errors="replace"), end="")
    return done.returncode

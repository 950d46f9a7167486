"""Running a cell just as a kernel does: as a whole, up to its first error, with its outputs."""

import _thread
import ast
import base64
import builtins
import io
import json
import linecache
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from m269_grader.checks.observation import Whole, shown, without_addresses
from m269_grader.student import limits
from m269_grader.student.skipping import INSTALLERS, nothing

INLINE = "module://matplotlib_inline.backend_inline"
NOTE = "_m269_compared"
MOST_TEXT = 100_000  # characters that a cell prints
MOST_DISPLAYED = 8 << 20  # characters in all of a notebook's displays
MOST_LEFT_OVER = 4 << 20  # bytes in the files that go on to the next notebook
Output = dict[str, Any]


class StdinNotImplementedError(NotImplementedError):
    """A kernel raises an error of this name when there is nobody to type."""


class Cells:
    """Runs cells in a shell. `beat` says that it can still stop them."""

    def __init__(self, shell: Any, beat: Callable[[], object]) -> None:
        self.shell, self.beat = shell, beat
        self.outputs: list[Output] = []
        self.errors: list[dict[str, Any]] = []
        self.compared: list[Any] = []  # the two sides of the latest `assert a == b`
        self.room, self.slept = MOST_DISPLAYED, 0.0
        self.is_installed = self.is_late = False
        self.home = Path.cwd()
        self.before: dict[Path, tuple[int, int]] = {}  # its files, when the first cell began

    def run(self, cell: Whole) -> dict[str, Any]:
        """Return a cell's outputs, as a notebook has them, and more about its first error."""
        if not self.is_installed:
            self._install()
        self.outputs, self.errors = [], []
        self.shell.ast_transformers = [_Comparisons()] * cell.is_test
        out, err = _Stream("stdout", self), _Stream("stderr", self)
        with (
            suppress(KeyboardInterrupt),  # it came just as the cell ended
            redirect_stdout(out),
            redirect_stderr(err),
            self._limited(cell.seconds),
        ):
            done = self.shell.run_cell(cell.source, store_history=True)
        if self.is_late and not self.errors:
            self._fail(KeyboardInterrupt())
        elif not self.is_late and not self.errors and not done.success:
            self._fail(done.error_before_exec or done.error_in_exec)
        return {"outputs": self.outputs, "error": self.errors[0] if self.errors else None}

    def leftovers(self) -> dict[str, str]:
        """Return the files that are new or changed, in base64. The smallest come first."""
        found, room = {}, MOST_LEFT_OVER
        for file, state in sorted(self._files().items(), key=lambda each: each[1]):
            if state != self.before.get(file) and (room := room - state[0]) > 0:
                with suppress(OSError):
                    text = base64.b64encode(file.read_bytes()).decode()
                    found[file.relative_to(self.home).as_posix()] = text
        return found

    def _files(self) -> dict[Path, tuple[int, int]]:
        found = (each for each in self.home.rglob("*") if each.is_file() and each.suffix != ".pyc")
        return {each: ((facts := each.stat()).st_size, facts.st_mtime_ns) for each in found}

    def _install(self) -> None:
        def sleep(seconds: float, real: Any = time.sleep) -> None:
            self.slept += seconds * (threading.current_thread() is threading.main_thread())
            real(seconds)

        def ask(*_: object) -> str:
            raise StdinNotImplementedError("input() was called, with nobody to type")

        def note(value: Any, side: int) -> Any:
            self.compared[side:] = [value]
            return value

        shell, self.is_installed, self.before = self.shell, True, self._files()
        shell.showtraceback = shell.showsyntaxerror = lambda *_, **__: self._fail(sys.exc_info()[1])
        shell.showindentationerror = shell.showsyntaxerror
        shell.show_usage_error = lambda error: print(f"UsageError: {error}", file=sys.stderr)
        shell.displayhook.write_output_prompt = shell.enable_gui = nothing
        shell.displayhook.write_format_data = lambda data, *_: self._show("execute_result", data)
        shell.display_pub.publish = lambda data, *_, **__: self._show("display_data", data)
        shell.display_pub.clear_output = lambda *_, **__: self.outputs.clear()
        shell.system = lambda command: _system(shell.var_expand(command, depth=1))
        shell.magics_manager.magics["line"] |= dict.fromkeys(INSTALLERS, nothing)
        for names in (shell.user_ns, vars(builtins)):
            names.update(exit=sys.exit, quit=sys.exit)
        vars(builtins).update({"input": ask, NOTE: note})
        os.environ["MPLBACKEND"], time.sleep = INLINE, sleep  # type: ignore[assignment]
        signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def _limited(self, seconds: float) -> Iterator[None]:
        """Interrupt the block once it has computed and slept for so long."""
        cpu, clock = time.process_time() + seconds, time.monotonic() + seconds * limits.CLOCK_FACTOR
        done, self.slept, self.is_late = threading.Event(), 0.0, False

        def watch() -> None:
            while not done.wait(0.1):
                if time.process_time() + self.slept > cpu or time.monotonic() > clock:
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
        forms = {
            k: base64.b64encode(v).decode() if type(v) is bytes else v for k, v in data.items()
        }
        size = len(text := json.dumps(forms, default=str))
        if size > self.room:
            text = json.dumps({"text/plain": str(forms.get("text/plain"))[: limits.MOST_PRINTED]})
        self.room -= len(text)
        if kind == "execute_result" or len(self.outputs) < limits.MOST_OUTPUTS:
            self.outputs.append({"output_type": kind, "data": json.loads(text)})

    def _fail(self, error: BaseException | None) -> None:
        """Add an error, with each line of the cells and of the files beside them that led to it."""
        name, text = type(error).__name__, ""
        with suppress(Exception):
            text = without_addresses(error.msg if isinstance(error, SyntaxError) else str(error))
        if self.is_late:
            name, text = "CellTimeoutError", "it was stopped, because it ran for too long"
        places = []
        for frame, line in traceback.walk_tb(error.__traceback__ if error else None):
            code = frame.f_code
            if frame.f_globals is self.shell.user_ns or code.co_filename.startswith(str(self.home)):
                said = linecache.getline(code.co_filename, line or 0).strip()[:200]
                cell = self.shell.compile.format_code_name(code.co_filename)
                places.append([cell[1] if cell else "", code.co_name, line or 0, said])
        if isinstance(error, SyntaxError) and not places:
            places = [["", "<module>", error.lineno or 0, (error.text or "").strip()[:200]]]
        is_compared = name == "AssertionError" and len(places) == 1 and len(self.compared) == 2
        sides = [shown(each)[:2000] for each in self.compared] if is_compared else []
        places = places[:1] + places[1:][-5:]
        self.errors.append({"name": name, "text": text[:2000], "places": places, "sides": sides})
        lines = [f"In {function}, line {line}: {said}" for _, function, line, said in places]
        facts = {
            "ename": name,
            "evalue": text[:2000],
            "traceback": [*lines, f"{name}: {text[:2000]}"],
        }
        self.outputs.append({"output_type": "error", **facts})


class _Stream(io.TextIOBase):
    """Adds what is written to a cell's outputs."""

    encoding = "utf-8"

    def __init__(self, name: str, cells: Cells) -> None:
        self.name, self.cells, self.room = name, cells, MOST_TEXT

    def write(self, text: str) -> int:
        outputs, kept = self.cells.outputs, text[: self.room]
        self.room -= len(kept)
        if kept and outputs and outputs[-1].get("name") == self.name:
            outputs[-1]["text"] += kept
        elif kept:
            outputs.append({"output_type": "stream", "name": self.name, "text": kept})
        return len(text)

    def close(self) -> None:
        """Stay open."""


class _Comparisons(ast.NodeTransformer):
    """Has each `assert a == b` note both of its sides."""

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        def noted(value: ast.expr, side: int) -> ast.expr:
            call = ast.Call(ast.Name(NOTE, ast.Load()), [value, ast.Constant(side)], [])
            return ast.copy_location(call, value)

        match node.test:
            case ast.Compare(left, [ast.Eq()], [right]) as test:
                test.left, test.comparators = noted(left, 0), [noted(right, 1)]
            case test:
                node.test = noted(test, 0)
        return node


def _system(command: str) -> None:
    """Run a shell command. IPython's own way needs a terminal, which the sandbox hides."""
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(done.stdout.decode(errors="replace"), end="")

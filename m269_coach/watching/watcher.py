"""Following the cells that a student runs, to help after each test cell."""

import ast
import builtins
import re
from typing import Any

from m269_coach import assertions
from m269_coach.notebook import history
from m269_coach.watching import advice, failed
from m269_coach.watching.briefing import Briefing, WatchedCell, essence, load
from m269_util import ipython_shell


def watch(stem: str) -> None:
    """Start to follow this kernel's cells, in place of any earlier watcher."""
    if not (shell := ipython_shell()):
        return
    earlier = [each for each in shell.ast_transformers if isinstance(each, Watcher)]
    for each in earlier:
        shell.ast_transformers.remove(each)
        shell.events.unregister("pre_run_cell", each.before)
        shell.events.unregister("post_run_cell", each.after)
    if not earlier:
        history.watch_the_cells()
    watcher = Watcher(load(stem), shell.user_ns)
    vars(builtins)[assertions.NAME] = watcher.notes
    shell.ast_transformers.append(watcher)
    shell.events.register("pre_run_cell", watcher.before)
    shell.events.register("post_run_cell", watcher.after)


class Watcher(ast.NodeTransformer):
    """Has a test cell's assertions noted as IPython compiles it, and speaks up once it has run."""

    def __init__(self, briefing: Briefing, names: dict[str, Any]) -> None:
        self.briefing, self.names, self.notes = briefing, names, assertions.Notes()
        self.cell: WatchedCell | None = None  # the test that is running, if one is

    def before(self, info: Any) -> None:
        """Note whether the cell that is about to run is a test."""
        text = essence(info.raw_cell)
        self.cell = next((each for each in self.briefing.cells if text and each.text == text), None)

    def visit(self, node: ast.AST) -> Any:
        """Return a cell's tree, with its assertions noted if it is a test."""
        return assertions.Noting().visit(node) if self.cell else node

    def after(self, result: Any) -> None:
        """Help with a test that has failed, or give any advice on code that has passed."""
        cell, self.cell = self.cell, None
        error = getattr(result, "error_in_exec", None)
        try:
            if cell and error and not isinstance(error, KeyboardInterrupt):
                failed.show(error, cell, self.briefing, self.names, self.notes)
            elif result and result.success:
                for each in [cell] if cell else self._untested_in(result.info.raw_cell):
                    advice.show(each, self.briefing, self.names)
        except Exception as trouble:  # the coach's fault, which mustn't look like the student's
            print(f"The coach couldn't finish ({type(trouble).__name__}).")
        finally:
            self.notes.latest.clear()

    def _untested_in(self, code: str) -> list[WatchedCell]:
        """Return the test cells with nothing to run, whose subjects this code has just defined."""
        defined = {*re.findall(r"(?m)^(?:def|class) +(\w+)", code)}
        return [
            each for each in self.briefing.cells if not each.text and defined & {*each.subjects}
        ]

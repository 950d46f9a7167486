"""The kernel engine: nbgrader's own Execute, with the guard loaded in the kernel."""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbgrader.preprocessors import Execute

from m269_grader.inside import guard, limits

ARGUMENTS = [
    "--HistoryManager.enabled=False",
    f"--InteractiveShellApp.extra_extensions={guard.__name__}",
    "--InteractiveShellApp.reraise_ipython_extension_failures=True",
    "--InteractiveShellApp.ignore_cwd=True",  # the guard needs the installed helper
    "--IPKernelApp.capture_fd_output=False",
]
START_SECONDS = 30


def start(_warm: list[str]) -> Any:
    """Return the engine. Kernels share nothing, so there is nothing to warm."""
    logging.disable()
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # kernels inherit it
    return execute


def execute(sources: list[str], scratch: Path, tries: int = 4) -> tuple[list[Any], int | None]:
    """Return the outputs of the cells that finished, and the kernel's exit status."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
    runner = Execute(
        extra_arguments=[*ARGUMENTS],
        timeout=limits.CELL_SECONDS,
        startup_timeout=START_SECONDS,
        iopub_timeout=limits.CELL_SECONDS,
        interrupt_on_timeout=False,
        error_on_timeout={},
        shutdown_kernel="immediate",
    )
    started: list[Any] = []
    runner.on_cell_start = lambda **_: started.append(runner.km.provisioner.process)
    status = None
    with suppress(CellTimeoutError):
        try:
            runner.preprocess(notebook, {"metadata": {"path": str(scratch)}})
            started.append(None)
        except DeadKernelError:
            status = started[-1].returncode
        except RuntimeError:  # kernels that start together can pick the same free port
            if started or tries == 1:
                raise
            return execute(sources, scratch, tries - 1)
    return [cell.outputs for cell in notebook.cells[: len(started) - 1]], status

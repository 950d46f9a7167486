"""What does nothing while work is marked on hidden cases."""

import os
import sys
import threading
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

import m269_util

INSTALLERS = ["pip", "conda", "mamba", "micromamba", "uv"]
LINTERS = ["allowed", "ruff", "pytype"]  # algoesup's magics
TIMERS = ["time_cases", "time_functions", "time_functions_int"]


def nothing(*_args: object, **_options: object) -> None:
    """Do nothing, whatever the arguments."""


def install(shell: Any) -> None:
    """Make shell commands, displays, pauses, timings and the student's own tests do nothing."""
    from IPython.utils.text import SList

    def sleep(seconds: float, real: Any = time.sleep) -> None:
        """Skip a pause, unless it is in a thread that may be waiting for something."""
        if threading.current_thread() is not threading.main_thread():
            real(seconds)

    shell.system = shell.display_pub.publish = shell.display_pub.clear_output = nothing
    shell.getoutput = lambda *_args, split=True, **_options: SList() if split else ""
    scripts = "script sh bash perl ruby python python2 python3 pypy cmd"
    shell.magics_manager.magics["cell"] |= dict.fromkeys(scripts.split(), nothing)
    shell.magics_manager.magics["line"]["matplotlib"] = nothing
    os.system = lambda command: 0
    time.sleep = sleep  # type: ignore[assignment]
    m269_util.test = m269_util.check_tests = nothing
    do_without_algoesup(shell, nothing, nothing)


def do_without_algoesup(shell: Any, test: Callable[..., None], check: Callable[..., None]) -> None:
    """Install a fake of the teaching library `algoesup`, so that notebooks that import it run.

    Its functions for test tables are `test` and `check`. Its timings and linters do nothing, and
    nor do `%pip`, the other installers and `%timeit`.
    """
    package, magics = ModuleType("algoesup"), ModuleType("algoesup.magics")
    vars(package).update(dict.fromkeys(TIMERS, nothing), magics=magics, __path__=[])
    vars(package).update(test=test, check_tests=check, check_table=nothing)
    vars(magics).update(load_ipython_extension=nothing, unload_ipython_extension=nothing)
    sys.modules |= {"algoesup": package, "algoesup.test": package, "algoesup.time": package}
    sys.modules["algoesup.magics"] = magics
    shell.magics_manager.magics["line"] |= dict.fromkeys([*INSTALLERS, *LINTERS, "timeit"], nothing)

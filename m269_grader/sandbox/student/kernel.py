"""The kernel engine: a new IPython kernel does the one job that its argument names."""

import sys
from pathlib import Path
from typing import Any

from m269_grader.sandbox.student import probe


def start() -> Any:
    """Start the kernel. It is confined already, and so are the threads that it makes."""
    from ipykernel.kernelapp import IPKernelApp

    # The sandbox allows no TCP, but Windows has neither that nor the other kind of socket.
    sockets = {} if sys.platform == "win32" else {"transport": "ipc", "ip": ".kernel"}
    app: Any = IPKernelApp.instance(capture_fd_output=False, ignore_cwd=True, **sockets)
    app.initialize(["--HistoryManager.enabled=False"])
    return app.shell


if __name__ == "__main__":
    sys.path.pop(0)  # `python -m` put its folder first
    probe.run(Path(sys.argv[1]), start)

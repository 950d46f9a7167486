"""Linux, with parts taken away from every Python that a command starts."""

import os

from m269_grader.course import files

LANDLOCK = """
import py_landlock
real = py_landlock.get_abi_version
def version():
    if not {0}:
        raise py_landlock.LandlockNotAvailableError()
    return min(real(), {0})
py_landlock.get_abi_version = version
"""
SYSTEMS = {
    "macOS": LANDLOCK.format(0) + "import os\ndel os.waitid",
    "Windows": LANDLOCK.format(0)
    + "import pexpect, psutil\n"  # on Linux they need `resource`, and older IPythons load pexpect
    + "import os, signal, sys\n"
    + "del os.fork, os.waitid, signal.setitimer, signal.SIGALRM\n"
    + "sys.modules['resource'] = None",
}


def environment(folder, change):
    """Return the variables under which Python runs `change` as it starts."""
    files.write(folder / "start/sitecustomize.py", change)
    path = [str(folder / "start"), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(path)}

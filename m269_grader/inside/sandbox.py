"""Keeping student code away from answers, other work and the network."""

import os
import site
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

PACKAGE = Path(__file__).resolve().parents[1]
HIDDEN = "M269_HIDDEN"  # the variable that lists folders to keep out of reach
SYSTEM = (
    "/usr /lib /lib64 /bin /nix/store /proc /sys /dev/zero /dev/random /dev/urandom "
    "/etc/ld.so.cache /etc/localtime /etc/fonts /etc/passwd /etc/mime.types"
)
PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "SYSTEMROOT")


def environment(home: Path) -> dict[str, str]:
    """Return all the environment variables that student code gets."""
    return {
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home)),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",  # sets have the same order in every run
        "PYTHONUTF8": "1",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "Agg",
        "OPENBLAS_NUM_THREADS": "1",
        "PIP_NO_INDEX": "1",
    }


def _version() -> int:
    try:
        return get_abi_version()
    except (LandlockError, OSError):
        return 0


def protections() -> dict[str, bool]:
    """Return each protection's name, and whether this system has it."""
    return {
        "time limit": True,
        "memory limit": sys.platform == "linux",
        "file size limit": sys.platform != "win32",
        "no files outside a scratch folder": _version() >= 1,
        "no TCP connections": _version() >= 4,
        "no signals to other processes": _version() >= 6,
    }


@cache
def rules() -> Landlock | None:
    """Return the Landlock rules that let a process read Python and the system."""
    if not _version():
        return None
    hidden = [Path(each) for each in os.environ.get(HIDDEN, "").split(os.pathsep) if each]
    checkout = (PACKAGE.parent / "pyproject.toml").exists()
    hidden.append(PACKAGE.parent if checkout else PACKAGE.parent / "solutions")
    roots = [*SYSTEM.split(), sys.prefix, sys.base_prefix, site.getusersitepackages()]
    roots.append(str(PACKAGE))
    landlock = Landlock(strict=False).add_path_rule(
        os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    )
    for root in {Path(each).resolve() for each in roots if Path(each).exists()}:
        if root.is_dir():
            landlock.add_path_rule(root, access=AccessFs.READ_DIR)
        landlock.add_path_rule(
            *_without(root, hidden), access=AccessFs.READ_FILE | AccessFs.EXECUTE
        )
    return landlock


def _without(path: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """Yield the largest parts of `path` with nothing hidden: Landlock only allows."""
    if path in hidden or path.is_symlink():
        return
    if any(path in each.parents for each in hidden):
        for child in path.iterdir():
            yield from _without(child, hidden)
    else:
        yield path


class NoSolutions:
    """An import hook, for systems with no Landlock and for a plainer error."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        """Refuse to find `solutions`."""
        if name.partition(".")[0] == "solutions":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def enter() -> None:
    """Confine this process, for good, to the folder that it is in."""
    here, landlock = Path.cwd(), rules()
    variables = environment(here)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    sys.meta_path.insert(0, NoSolutions)
    if landlock:
        landlock.allow_read_write(here).add_path_rule(here, access=AccessFs.REFER).apply()

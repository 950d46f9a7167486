"""Keeping student code away from answers, other work and the network."""

import errno
import os
import site
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from m269_grader.student import limits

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
        "memory limit": limits.HAS_LIMITS and sys.platform == "linux",
        "file size limit": limits.HAS_LIMITS,
        "no files outside a scratch folder": _version() >= 1,
        "no TCP connections": _version() >= 4,
        "no signals to other processes": _version() >= 6,
    }


def _places() -> tuple[set[Path], set[Path]]:
    """Return the folders that may be read, and those inside them that may not."""
    hidden = [Path(each) for each in os.environ.get(HIDDEN, "").split(os.pathsep) if each]
    if (PACKAGE.parent / "pyproject.toml").exists():  # a checkout
        hidden.append(PACKAGE.parent)
    # One notebook gives away another's answers. Even an editable install has copies of them.
    for folder in (PACKAGE.parent, *map(Path, sys.path)):
        hidden += [folder / "solutions", folder / PACKAGE.name / "notebooks"]
    roots = [*SYSTEM.split(), sys.prefix, sys.base_prefix, site.getusersitepackages()]
    readable = {each.resolve() for each in (*map(Path, roots), PACKAGE) if each.exists()}
    return readable, {each.resolve() for each in hidden if each.exists()}


@cache
def rules() -> Landlock | None:
    """Return the Landlock rules that let a process read Python and the system."""
    if not _version():
        return None
    roots, hidden = _places()
    landlock = Landlock(strict=False).add_path_rule(
        os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    )
    for root in roots:
        if root.is_dir():
            landlock.add_path_rule(root, access=AccessFs.READ_DIR)
        landlock.add_path_rule(
            *_without(root, hidden), access=AccessFs.READ_FILE | AccessFs.EXECUTE
        )
    return landlock


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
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


def _refuse(roots: set[Path], hidden: set[Path], event: str, details: tuple[Any, ...]) -> None:
    """An audit hook, which keeps at least Python's own `open` out of hidden folders."""
    if event == "open" and not isinstance(details[0], int):
        path = Path(os.fsdecode(details[0])).resolve()
        if next((p for p in (path, *path.parents) if p in hidden or p in roots), None) in hidden:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), details[0])


def enter(scratch: Path) -> None:
    """Confine this process, for good, to `scratch`."""
    if landlock := rules():
        extra = AccessFs.REFER | AccessFs.MAKE_SOCK  # moving files, and a kernel's sockets
        landlock.allow_read_write(scratch).add_path_rule(scratch, access=extra).apply()
    else:
        roots, hidden = _places()
        sys.addaudithook(partial(_refuse, roots | {scratch.resolve()}, hidden))
    os.chdir(scratch)
    variables = environment(scratch)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    sys.meta_path.insert(0, NoSolutions)

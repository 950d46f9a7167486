"""Keeping student code away from answers, other work and the network."""

import errno
import os
import site
import sys
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import py_landlock as landlock
from py_landlock import AccessFs, abi, prctl

from m269_grader.sandbox.student import limits, semaphores

PACKAGE = Path(__file__).resolve().parents[2]
HIDDEN = "M269_HIDDEN"  # the variable that lists folders to keep out of reach
READABLE = "M269_READABLE"  # and the one that lists those which the course lets it read
HASH_SEED = "M269_HASH_SEED"  # a worker has it if it is to use another, for `m269 check`
FONTS = "matplotlib"  # the folder, beside the scratch folders, with the font cache that all read
SYSTEM = (
    "/usr /lib /lib64 /bin /nix/store /proc /sys /dev/zero /dev/random /dev/urandom "
    "/etc/ld.so.cache /etc/localtime /etc/fonts /etc/passwd /etc/mime.types"
)
READ = AccessFs.READ_FILE | AccessFs.EXECUTE
WRITE = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
DEVICES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK
PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH")
PASSED_ON_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT")


def environment(home: Path) -> dict[str, str]:
    """Return all the environment variables that student code gets."""
    return {
        **{name: os.environ[name] for name in PASSED_ON + PASSED_ON_WINDOWS if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home)),
        **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student"),  # for getpass.getuser
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": os.environ.get(HASH_SEED, "0"),  # sets have one order in every run
        "PYTHONUTF8": "1",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "Agg",
        "OPENBLAS_NUM_THREADS": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # its processes need /dev/shm, and it warns without that
        "PIP_NO_INDEX": "1",
    }


def _version() -> Any:
    """Return the version of Landlock that this system has, or 0 if it has none."""
    with suppress(landlock.LandlockError, OSError):
        return landlock.get_abi_version()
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


def _listed(variable: str) -> list[Path]:
    """Return the paths that an environment variable lists."""
    return [Path(each) for each in os.environ.get(variable, "").split(os.pathsep) if each]


@cache
def _places() -> tuple[set[Path], frozenset[Path]]:
    """Return the folders that may be read, and those inside them that may not."""
    hidden = _listed(HIDDEN)
    if (PACKAGE.parent / "pyproject.toml").exists():  # a checkout
        hidden.append(PACKAGE.parent)
    # One notebook gives away another's answers. Even an editable install has copies of them.
    for folder in (PACKAGE.parent, *map(Path, sys.path)):
        hidden += [folder / "solutions", folder / PACKAGE.name / "notebooks"]
    roots = [*SYSTEM.split(), sys.prefix, sys.base_prefix, site.getusersitepackages()]
    places = [*map(Path, roots), PACKAGE, *_listed(READABLE)]
    readable = {each.resolve() for each in places if each.exists()}
    return readable, frozenset(each.resolve() for each in hidden if each.exists())


@cache
def shared_rules(home: Path) -> list[landlock.RulesetFd]:
    """Return the rules that hide the answers. They are many, so a worker makes them once."""
    if not _version():
        return []
    _readable(frozenset({home}))  # cached now, so that `enter` needn't work it out in each child
    return [_rules(home, _places()[1])]


@cache
def _readable(hidden: frozenset[Path]) -> list[tuple[Path, AccessFs]]:
    """Return the folders that may be listed, and the paths that may be read, given those hidden."""
    roots = _places()[0]
    listed = [(root, AccessFs.READ_DIR) for root in roots if root.is_dir()]
    return listed + [(part, READ) for root in roots for part in _without(root, hidden)]


def _rules(writable: Path, hidden: frozenset[Path]) -> landlock.RulesetFd:
    """Return Landlock rules that allow writing in one folder, and reading all that isn't hidden."""
    version = _version()
    every = abi.get_supported_fs(version)
    handled = every, abi.get_supported_net(version), abi.get_supported_scope(version)
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(*handled))
    allowed = [*_readable(hidden), (Path(os.devnull), WRITE), (writable, every & ~DEVICES)]
    if (fonts := writable.with_name(FONTS)).parent in hidden and fonts.exists():
        allowed += [(fonts, READ | AccessFs.READ_DIR)]
    for path, access in allowed:
        place = os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(access & every, place))
        os.close(place)
    return ruleset


def _without(path: Path, hidden: frozenset[Path]) -> list[Path]:
    """Return the fewest files and folders that cover all of `path` but what is `hidden`.

    Landlock, Linux's sandbox, can only allow paths. So to hide one, we allow all that is around it.
    """
    if path in hidden or not any(path in each.parents for each in hidden):
        return [] if path in hidden else [path]
    children = (child for child in path.iterdir() if not child.is_symlink())
    return [part for child in children for part in _without(child, hidden)]


def _refuse(
    roots: set[Path], hidden: frozenset[Path], event: str, details: tuple[Any, ...]
) -> None:
    """An audit hook, which keeps at least Python's own `open` out of hidden folders."""
    if event == "open" and not isinstance(details[0], int):
        path = Path(os.fsdecode(details[0])).resolve()
        if next((p for p in (path, *path.parents) if p in hidden or p in roots), None) in hidden:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), details[0])


def use_shared_fonts(home: Path) -> None:
    """Point matplotlib at the font cache in the runner's home, if that has been made."""
    if any((home / FONTS).glob("fontlist*.json")):
        os.environ["MPLCONFIGDIR"] = str(home / FONTS)


def enter(scratch: Path) -> None:
    """Confine this process, for good, to `scratch`."""
    if shared := shared_rules(scratch.parent):
        prctl.set_no_new_privs()
        own = _rules(scratch, frozenset({scratch.parent}))
        for ruleset in (*shared, own):  # both must allow a thing
            landlock.restrict_self(ruleset, None)
            os.close(ruleset)  # or student code could add to the rules of those that come after it
        semaphores.keep_in_memory()
    else:
        roots, hidden = _places()
        sys.addaudithook(
            partial(_refuse, roots | {scratch.resolve(), scratch.with_name(FONTS)}, hidden)
        )
    os.chdir(scratch)
    os.environ.update(environment(scratch))
    tempfile.tempdir = None
    sys.modules["solutions"] = None  # type: ignore[assignment]

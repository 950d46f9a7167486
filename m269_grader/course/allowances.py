"""What student code may use. A course can allow more, under `c.M269` in nbgrader_config.py."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from m269_grader.course.errors import Problem

MB = 1 << 20


@dataclass(frozen=True)
class Allowances:
    """The limits on student code. Each field is a setting, as in `c.M269.memory_mb = 2048`.

    >>> Allowances(file_mb=1).file_size
    1048576
    """

    environment: tuple[str, ...] = ()  # the variables that are passed on to student code
    readable: tuple[str, ...] = ()  # the folders and files that it may read, besides its own
    memory_mb: float = 512
    file_mb: float = 16  # for a file that it writes
    handed_in_mb: float = 64  # for a file that a student hands in
    time_factor: float = 1  # multiplies each of our time limits

    @classmethod
    def read(
        cls, settings: Mapping[str, Any], file: Path, is_secret: Callable[[Path], bool]
    ) -> "Allowances":
        """Return the allowances that the `c.M269` settings give, or raise Problem for a bad one.

        The settings come from `file`, whose folder is where relative paths start.
        """
        defaults = {field.name: field.default for field in fields(cls)}
        given: dict[str, Any] = {}
        for name, value in settings.items():
            where = f"c.M269.{name} in {file}"
            if name not in defaults:
                raise Problem(f"{where} isn't a setting. These are: {', '.join(defaults)}.")
            if isinstance(defaults[name], tuple):
                given[name] = _as_names(value, where)
            else:
                given[name] = _as_positive_number(value, where)
        readable = given.get("readable", ())
        given["readable"] = tuple(_readable_path(name, file, is_secret) for name in readable)
        return cls(**given)

    @property
    def variables(self) -> dict[str, str]:
        """The environment variables that are passed on to student code, with their values."""
        return {name: os.environ[name] for name in self.environment if name in os.environ}

    @property
    def file_size(self) -> int:
        """The most bytes in a file that student code writes."""
        return int(self.file_mb * MB)

    @property
    def handed_in_size(self) -> int:
        """The most bytes in a file that is handed in."""
        return int(self.handed_in_mb * MB)


def _readable_path(name: str, file: Path, is_secret: Callable[[Path], bool]) -> str:
    """Return the full path for an item of `c.M269.readable`, which must exist and not be secret."""
    path = file.parent / Path(name).expanduser()
    if not path.exists():
        raise Problem(f"c.M269.readable in {file} names {path}, which doesn't exist.")
    if is_secret(path):
        cause = f"c.M269.readable in {file} names {path}, which holds answers or marks"
        raise Problem(f"{cause}. Name only the data's own file or folder.")
    return str(path.resolve())


def _as_names(value: Any, where: str) -> tuple[str, ...]:
    """Return a setting's one or more names as a sorted tuple, or raise Problem if it has others."""
    items = value if isinstance(value, list | tuple | set) else [value]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise Problem(f'{where} must be given a list of names, such as ["A", "B"].')
    return tuple(sorted(map(os.fspath, items)))


def _as_positive_number(value: Any, where: str) -> float:
    """Return a setting's value as a float, or raise Problem if it isn't a number above 0."""
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise Problem(f"{where} must be a number above 0, not {value!r}.")
    return float(value)

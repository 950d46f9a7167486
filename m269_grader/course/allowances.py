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
    """Each field is a setting of the same name, as in `c.M269.memory_mb = 2048`."""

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
        """Return those that `settings` give. They come from `file`, where relative paths start."""
        defaults, given = {each.name: each.default for each in fields(cls)}, dict[str, Any]()
        for name, value in settings.items():
            where = f"c.M269.{name} in {file}"
            if name not in defaults:
                raise Problem(f"{where} isn't a setting. These are: {', '.join(defaults)}.")
            given[name] = _names(value, where) if defaults[name] == () else _number(value, where)

        places = [file.parent / Path(each).expanduser() for each in given.get("readable", ())]
        for place in places:
            if not place.exists():
                raise Problem(f"c.M269.readable in {file} names {place}, which doesn't exist.")
            if is_secret(place):
                cause = f"c.M269.readable in {file} names {place}, which holds answers or marks"
                raise Problem(f"{cause}. Name only the data's own file or folder.")
        given["readable"] = tuple(str(each.resolve()) for each in places)
        return cls(**given)

    @property
    def variables(self) -> dict[str, str]:
        """The values of the variables that are passed on."""
        return {name: os.environ[name] for name in self.environment if name in os.environ}

    @property
    def file_size(self) -> int:
        """The most bytes in a file that student code writes."""
        return int(self.file_mb * MB)

    @property
    def handed_in_size(self) -> int:
        """The most bytes in a file that is handed in."""
        return int(self.handed_in_mb * MB)


def _names(value: Any, where: str) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple | set) else [value]
    if not all(isinstance(each, str | os.PathLike) for each in items):
        raise Problem(f'{where} must be given a list of names, such as ["A", "B"].')
    return tuple(sorted(map(os.fspath, items)))


def _number(value: Any, where: str) -> float:
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise Problem(f"{where} must be a number above 0, not {value!r}.")
    return float(value)

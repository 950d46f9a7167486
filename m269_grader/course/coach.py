"""The coach's code, as a handout carries it."""

from pathlib import Path

import m269_coach

PACKAGE = Path(m269_coach.__file__).parent
SEARCH = ("fixes", "fixing.py")  # the parts of the coach that only `--coach full` ships


def coach_code(help_given: str) -> dict[str, bytes]:
    """Return the coach's modules by their paths, for "full" help or for "hints" alone."""
    paths = [path.relative_to(PACKAGE.parent) for path in sorted(PACKAGE.rglob("*.py"))]
    paths = [path for path in paths if help_given == "full" or not {*path.parts} & {*SEARCH}]
    return {path.as_posix(): (PACKAGE.parent / path).read_bytes() for path in paths}

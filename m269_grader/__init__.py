"""The `m269` command, and the hooks through which nbgrader's own commands do as it does.

Courses store calls of `marker` and `configure`. Nothing else here is public.
"""

import sys
from collections.abc import Callable

__all__ = ["configure", "marker"]

# nbformat's jsonschema does without this, whose grammar takes seconds to load.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def configure(config: object, config_file: str) -> None:
    """Set up nbgrader for the course that holds `config_file`."""
    from m269_grader.nbgrader import hooks

    hooks.install(config, config_file)


def marker(version: int, packed: str) -> Callable[..., float | None]:
    """Return a `test` that marks its function on the packed cases, in the caller's own kernel."""
    # The helper beside a notebook may be an earlier release's, and the grader needs its own.
    theirs, path = sys.modules.pop("m269_util", None), sys.path
    sys.path = [f"{__path__[0]}/..", *path]
    try:
        from m269_grader.authoring.hidden_region import unpack
        from m269_grader.nbgrader.marker import mark_here
    finally:
        sys.path = path
        sys.modules.update({"m269_util": theirs} if theirs else {})
    check, names = unpack(version, packed), sys._getframe(1).f_globals
    return lambda function, *_table, **_options: mark_here(check, names, function)

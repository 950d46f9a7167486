"""The `m269` command: nbgrader plugins, and the steps that drive them.

Courses store calls of `marker` and `configure`. Nothing else here is public.
"""

import sys
from pathlib import Path
from typing import Any

from m269_grader.inside.marker import Marker as marker  # noqa: N813

__all__ = ["configure", "marker"]

# nbformat's jsonschema does without this, whose grammar takes seconds to load.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def configure(config: Any, config_file: str) -> None:
    """Set up nbgrader for the course that holds `config_file`."""
    from m269_grader import plugins  # students' processes never load nbgrader

    plugins.install(config, Path(config_file).resolve().parent)

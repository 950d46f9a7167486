"""Stands in for the helper one folder up, so that notebooks run from here too.

A handout carries the real file in place of this one.
"""

if __name__ == "__main__":
    from m269_util import test  # noqa: F401

    raise SystemExit

import importlib.util
import sys
from pathlib import Path

_real = Path(__file__).resolve().parents[1] / "m269_util.py"
_spec = importlib.util.spec_from_file_location(__name__, _real)
sys.modules[__name__] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])

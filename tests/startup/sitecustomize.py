"""Runs as each program that a test starts, such as nbgrader or JupyterLab, starts Python."""

import atexit
import gc
import sys

sys.modules["rfc3987_syntax"] = None  # jsonschema's optional grammar takes seconds to import
# As in `m269` itself. Looking for garbage among the imports is a fifth of a short program's time.
gc.set_threshold(200_000)
atexit.register(gc.freeze)

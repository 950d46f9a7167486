"""Runs as each program that a test starts, such as nbgrader or JupyterLab, starts Python."""

import sys

sys.modules["rfc3987_syntax"] = None  # jsonschema's optional grammar takes seconds to import

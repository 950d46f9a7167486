"""Which of a check's code needs a file that only the grader has. Students are never shown that."""

import re

from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import needed, statements
from m269_grader.checks.check import Check


def needs_one(check: Check, code: str) -> bool:
    """Tell whether some code, or the setup that it needs, names a hidden file."""
    if not check.hidden_files:
        return False
    modules = [path.removesuffix(".py") for path in check.hidden_files if path.endswith(".py")]
    names = [*(path.rpartition("/")[2] for path in check.hidden_files), *modules]
    setup = needed(statements(check.setup), {*names_in(code).uses})
    text = "\n".join([*(statement.text for statement in setup), code])
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)

"""Which new inputs an instructor lets us use."""

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from m269_coach.findings.calls import in_one_line


class InputChoice(NamedTuple):
    """Whether new inputs are used at all, and any that are ruled out. There, `...` is any text.

    >>> choice = InputChoice(ruled_out=("search(..., [])",))
    >>> choice.allows("search(4, [])"), choice.allows("search(4, [1])")
    (False, True)
    """

    are_on: bool = True
    ruled_out: tuple[str, ...] = ()

    def allows(self, code: str) -> bool:
        """Tell whether a new input may be used."""
        patterns = (re.escape(each).replace(re.escape("..."), ".*") for each in self.ruled_out)
        return self.are_on and not any(re.fullmatch(x, tidied(code)) for x in patterns)


def tidied(code: str) -> str:
    """Return a call on one line, with Python's own spacing and quotes."""
    with suppress(SyntaxError, ValueError):
        code = ast.unparse(ast.parse(code.strip()))
    return in_one_line(code)

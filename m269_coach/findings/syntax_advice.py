"""What a syntax error means, where Python's own message would mislead a beginner."""

import re


def advice(line: str) -> str:
    """Return a sentence if this line with a syntax error is a well-known slip.

    >>> advice("else if n == 0:")
    'To go on to another condition, write `elif`.'
    """
    if re.match(r"\s*(else +(?!:)[^#]*:|else *if\b|elsif\b)", line):
        return "To go on to another condition, write `elif`."
    return ""

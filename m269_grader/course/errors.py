"""The kinds of expected error."""


class Problem(Exception):
    """The command can't go on. The message gives the cause and what to do."""


class Unreadable(Exception):
    """One submission can't be graded. The message gives the cause."""


class Misplaced(Unreadable):
    """The work is for another assignment."""


class Foreign(Misplaced):
    """The notebook is none of this course's, such as another year's. It may have the right name."""


class BadCheck(Exception):
    """An author's cell, or its solutions, can't be used. The message gives the cause."""

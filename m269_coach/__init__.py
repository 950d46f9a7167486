"""Experiments on a student's own function: what fails, how it runs, and what would fix it.

A handout carries this package beside the notebook, so it needs only the standard library and
`m269_util`. The grader imports all of it but `notebook`. It knows nothing of marks.

| part | holds |
|---|---|
| `cases`, `storing` | the kinds of case that only authors write, and cases as JSON |
| `practice`, `copying` | running practice cases on a copy of the student's names |
| `findings` | what can be said about a failure |
| `fixes` | the search for a small change that makes the code right |
| `complexity` | counting steps, and rules about the method |
| `notebook` | what `test` adds to its report |
| `assertions`, `recorded` | what an instructor's assertion compared, and cases from those |
| `watching` | what a notebook with such tests shows |
"""

from collections.abc import Callable
from typing import Any


def start() -> Callable[[Any], None]:
    """Start the coach in this kernel, and return the function that adds to a `Report`.

    This is the only part of the coach that `m269_util` knows.
    """
    from m269_coach.notebook import history

    def review(report: Any) -> None:
        """Review a report. The import is slow, so it waits for the first check."""
        from m269_coach.notebook.review import review

        review(report)

    history.watch_the_cells()
    return review


def watch(notebook: str) -> None:
    """Start the coach in a plain assignment's notebook, which has that name in the handout."""
    import m269_util  # noqa: F401  (it says so if this Python is too old)
    from m269_coach.watching import watcher

    watcher.watch(notebook)

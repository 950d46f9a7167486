"""The words for where a small change helps. They never say what the change is."""

from collections.abc import Sequence


def where_to_change(
    lines: Sequence[int],
    within: Sequence[str],
    *,
    is_whole: bool,
    adds_lines: bool,
    cases: str = "every case",
    call: str = "this call",
    given: str = "",
) -> str:
    """Return the sentences for a fix or, unless it `is_whole`, for the first step towards one.

    `within` names the methods or the helper that hold the lines. `cases` is what a fix passes,
    `call` is what a first step puts right, and `given` is any condition.

    >>> where_to_change([7], ["add"], is_whole=True, adds_lines=False)
    'A small change at line 7 in `add` is enough to pass every case.'
    """
    place = f"{'line' if len(lines) == 1 else 'lines'} {' and '.join(map(str, lines))}"
    if within:
        place += f" in {' and '.join(f'`{name}`' for name in within)}"
    missing = " Something is missing there." if adds_lines else ""
    if is_whole:
        return f"A small change at {place} is enough to pass {cases}{given}.{missing}"
    return (
        f"Start at {place}: a small change there puts {call} right{given}, and breaks nothing "
        f"that passed.{missing} More is left to fix after that."
    )

"""The words for where a small change helps. They never say what the change is."""

import re
from collections.abc import Sequence

DOUBT = "If a marked line looks right, the change there may only make up for a fault elsewhere."
_MEMBER_HEADER = re.compile(r"(?P<indent>\s+)(def +(?P<method>\w+)|class +\w+ *[(:])")


def where_to_change(
    lines: Sequence[int],
    within: Sequence[str],
    before: str,
    after: str,
    *,
    is_whole: bool,
    in_notebook: bool = False,
    call: str = "this call",
    given: str = "",
) -> str:
    """Return the sentences for a fix or, unless it `is_whole`, for the first step towards one.

    `within` names the methods or the helper that hold the lines. `in_notebook` is whether only the
    handout's cases were tried. `call` is what a first step puts right. `given` is any condition.

    >>> where_to_change([7], ["add"], "n -= 1", "n += 1", is_whole=True)
    'A small change at line 7 in `add` is enough to pass every hidden case.'
    """
    place, kind = _place(lines, within), _kind_of_change(before, after)
    if is_whole:
        cases = "these cases" if in_notebook else "every hidden case"
        doubt = f" {DOUBT}" if len(lines) > 1 else ""
        return f"A small change at {place} is enough to pass {cases}{given}.{kind}{doubt}"
    others = "none of these cases" if in_notebook else "no hidden case"
    return (
        f"Start at {place}: a small change there makes {call} pass{given}, and breaks {others} "
        f"that passed.{kind} Other cases still fail after it, so more is left to do. {DOUBT}"
    )


def where_to_change_for_tests(
    lines: Sequence[int],
    within: Sequence[str],
    before: str,
    after: str,
    *,
    passes: str,
    given: str,
    is_slight: bool = True,
) -> str:
    """Return the sentences for a change that the instructor's own test cells have confirmed.

    If it isn't a whole fix, `passes` says what it does put right. Such tests are few, so any
    change that isn't slight may only get round the fault.

    >>> where_to_change_for_tests([2], [], "n - 1", "n + 1", passes="", given="")
    'A small change at line 2 is enough to pass these tests.'
    """
    place, kind = _place(lines, within), _kind_of_change(before, after)
    if not passes:
        doubt = f" {DOUBT}" if len(lines) > 1 or kind or not is_slight else ""
        return f"A small change at {place} is enough to pass these tests{given}.{kind}{doubt}"
    return (
        f"Start at {place}: a small change there makes {passes} pass{given}, and breaks no test "
        f"cell that passed.{kind} The change that we found doesn't pass them all. {DOUBT}"
    )


def _place(lines: Sequence[int], within: Sequence[str]) -> str:
    """Return words such as "lines 2 and 3 in `add`"."""
    place = f"{'line' if len(lines) == 1 else 'lines'} {listed([*map(str, lines)])}"
    return f"{place} in {listed([f'`{name}`' for name in within])}" if within else place


def listed(words: Sequence[str]) -> str:
    """Return some words with commas between them, and "and" before the last."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _kind_of_change(before: str, after: str) -> str:
    """Return a sentence, after a space, if a marked line may only be where other code goes."""
    old, new = ([line.strip() for line in text.split("\n")] for text in (before, after))
    if len(new) > len(old):
        return " The change that we found adds code."
    kept = [line for line in old if line and old.count(line) == new.count(line) == 1]
    is_moved = kept != [line for line in new if line in kept]
    return " The change that we found moves code." if is_moved else ""


def methods_at(text: str, lines: Sequence[int]) -> list[str]:
    """Return the names of the methods that hold these lines of a cell, if methods hold all."""
    names = []
    is_in_class, method, member_indent = False, "", 0
    for number, line in enumerate(text.split("\n"), start=1):
        if re.match(r"[a-z]", line):  # a statement at the top level
            is_in_class, method, member_indent = line.startswith("class "), "", 0
        elif is_in_class and (header := _MEMBER_HEADER.match(line)):
            member_indent = member_indent or len(header["indent"])
            if len(header["indent"]) == member_indent:  # and not inside another member
                method = header["method"] or ""
        if number in lines:
            names.append(method)
    return list(dict.fromkeys(names)) if all(names) else []

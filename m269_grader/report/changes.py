"""A fix in a few words, which are the same for students whose variables have other names."""

import builtins
import keyword
from collections import Counter
from difflib import SequenceMatcher

from m269_coach.fixes.size import hunks, tokens
from m269_coach.fixes.syntax import error_in
from m269_grader.checks.result import Fix

MOST_TOKENS = 8
KEPT = {*keyword.kwlist, *vars(builtins)}


def in_words(fix: Fix) -> str:
    """Say what changes."""
    if fix.is_draft:
        return "an earlier definition was right"
    old, new = _general(fix.before), _general(fix.after)
    kind = "a syntax slip: " if error_in(fix.before) else ""
    lines = [line for each in hunks(fix.before, fix.after) for line in each.new if line.strip()]
    if lines and Counter(tokens(fix.before)) == Counter(tokens(fix.after)):
        how = (
            "is laid out otherwise"
            if tokens(fix.before) == tokens(fix.after)
            else "comes in another order"
        )
        return f"{kind}{_quoted(_general(lines[0]))} {how}"
    phrases = []
    for step, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lost, gained = _quoted(old[a:b]), _quoted(new[c:d])
        words = {"insert": f"{gained} is added", "delete": f"{lost} is removed"}
        phrases += [] if step == "equal" else [words.get(step, f"{lost} becomes {gained}")]
    if len(phrases := [*dict.fromkeys(phrases)]) > 2 and lines:
        return f"{kind}a line becomes `{lines[0].strip()[:80]}`"
    return kind + (", ".join(phrases) or "another name is used")


def _general(text: str) -> list[str]:
    """Return the tokens, with … for each of the student's own names."""
    found = tokens(text)
    return [
        "…" if each.isidentifier() and each not in KEPT and before != "." else each
        for before, each in zip(["", *found], found)
    ]


def _quoted(found: list[str]) -> str:
    more = " etc." * (len(found) > MOST_TOKENS)
    return "a name" if found == ["…"] else f"`{' '.join(found[:MOST_TOKENS])}`{more}"

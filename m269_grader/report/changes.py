"""A fix in a few words, which are the same for students whose variables have other names."""

import builtins
import keyword
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

from m269_coach.fixes.size import hunks, tokens
from m269_coach.fixes.syntax import error_in
from m269_grader.checks.result import Fix

MOST_TOKENS = 8
KEPT = {*keyword.kwlist, *vars(builtins)}


def in_words(fix: Fix) -> str:
    """Describe what a fix changes in a few words, such as "`<` becomes `<=`"."""
    if fix.is_draft:
        return "an earlier definition was right"
    return _describe_fix(fix.before, fix.after)


@lru_cache(maxsize=1000)  # many students make the same mistake
def _describe_fix(before: str, after: str) -> str:
    """Describe a change to some code, and say if that code didn't compile."""
    change = _describe_change(before, after)
    return f"a syntax slip: {change}" if error_in(before) else change


def _describe_change(before: str, after: str) -> str:
    """Describe how two versions of some code differ: in layout, in order, or in their tokens."""
    new_lines = [line for hunk in hunks(before, after) for line in hunk.new if line.strip()]
    old_tokens, new_tokens = tokens(before), tokens(after)
    if new_lines and Counter(old_tokens) == Counter(new_tokens):
        how = "is laid out otherwise" if old_tokens == new_tokens else "comes in another order"
        return f"{_quoted(_anonymous_tokens(new_lines[0]))} {how}"
    phrases = _describe_edits(_anonymous_tokens(before), _anonymous_tokens(after))
    if len(phrases) > 2 and new_lines:
        return f"a line becomes `{new_lines[0].strip()[:80]}`"
    return ", ".join(phrases) or "another name is used"


def _describe_edits(old: list[str], new: list[str]) -> list[str]:
    """Return a phrase for each different edit that turns the old tokens into the new."""
    phrases = []
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for edit, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        lost, gained = _quoted(old[old_start:old_end]), _quoted(new[new_start:new_end])
        if edit == "insert":
            phrases.append(f"{gained} is added")
        elif edit == "delete":
            phrases.append(f"{lost} is removed")
        elif edit == "replace":
            phrases.append(f"{lost} becomes {gained}")
    return list(dict.fromkeys(phrases))


def _anonymous_tokens(code: str) -> list[str]:
    """Return the code's tokens, with … for each of the student's own names."""
    code_tokens = tokens(code)
    return [
        "…" if token.isidentifier() and token not in KEPT and previous != "." else token
        for previous, token in zip(["", *code_tokens], code_tokens)
    ]


def _quoted(code_tokens: list[str]) -> str:
    """Return the first few tokens in backticks, or "a name" for one of the student's names."""
    if code_tokens == ["…"]:
        return "a name"
    quoted = f"`{' '.join(code_tokens[:MOST_TOKENS])}`"
    return f"{quoted} etc." if len(code_tokens) > MOST_TOKENS else quoted

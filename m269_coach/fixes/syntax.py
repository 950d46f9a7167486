"""Small changes that make a cell compile. Nothing here runs it."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator
from difflib import get_close_matches

from m269_coach.fixes.size import MOST_NEW_LINES, hunks

MOST_TRIES = 1500
MOST_REPAIRS = 6
MOST_CHARACTERS, LONGEST_LINE = 20_000, 300
_TOKEN = re.compile(r"'[^'\n]*'|\"[^\"\n]*\"|#.*|\w+|[-+*/<>=!%&|]+|\S")
_HEADER = re.compile(r"\s*(def|if|elif|else|for|while|try|except|finally|with|class)\b")
_HABITS = [  # from other languages, word processors and mathematics
    (r"\belse\s*if\b|\belsif\b|\belse\b(?=\s+[^:\s])", "elif"),
    (r"\belse\b[^:]+:", "else:"),
    (r"\belif\s*:", "else:"),
    (r"\s*&&\s*", " and "),
    (r"\s*\|\|\s*", " or "),
    (r"!(?!=)\s*", "not "),
    (r"\s*\+\+", " += 1"),
    (r"\s*--", " -= 1"),
    (r"=>|≥|> =", ">="),
    (r"=<|≤|< =", "<="),
    (r"=!|<>|≠|!==|! =|\bnot\s*==?", "!="),
    (r"===|= =|(?<![=!<>+*/-])=(?!=)", "=="),
    (r"\+ =", "+="),
    (r"\bis (not )?in\b", r"\1in"),
    (r"\bprint\s+(.*)", r"print(\1)"),
    (r"[‘’]", "'"),
    (r"[“”]", '"'),
    (r"[−–]", "-"),
    (r"\xa0", " "),
    (r"\s*(;|\bthen|\bdo|\{)\s*$", ":"),
    (r"(?<=\d)(?=[a-z(])", " * "),
    (r"^(\s*)//", r"\1#"),
    (r"^(\s*)([^=]+?)\s*=\s*(\w+)\s*$", r"\1\3 = \2"),
    (r"^(?=\w+\(.*\):)", "def "),
]


def error_in(cell: str) -> SyntaxError | None:
    """Return the first reason why the cell can't be compiled."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(cell, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))
    return None


def repairs(cell: str, *, usual: bool = False) -> list[list[str]]:
    """Return ways to make the cell compile, likeliest first. Each is its text after every edit.

    If `usual`, only well-known slips are fixed, and no stray word is dropped.
    """
    found: list[list[str]] = []
    error, seen = error_in(cell), {cell}
    waiting: list[tuple[list[str], SyntaxError]] = [([], error)] if error else []
    while waiting and not found and len(cell) <= MOST_CHARACTERS:
        further = []
        for chain, error in waiting[:4]:
            for text in _edits(chain[-1] if chain else cell, error, usual=usual):
                if text in seen or len(seen) > MOST_TRIES:
                    continue
                seen.add(text)
                if (after := error_in(text)) is None:
                    found.append([*chain, text])
                elif _is_progress(error, after) and len(chain) < MOST_NEW_LINES:
                    further.append(([*chain, text], after))
        waiting = further
        found = [c for c in found if sum(len(h.new) for h in hunks(cell, c[-1])) <= MOST_NEW_LINES]
    trees = {ast.dump(ast.parse(chain[-1])): chain for chain in reversed(found)}
    return [chain for chain in found if chain in trees.values()][:MOST_REPAIRS]


def _is_progress(before: SyntaxError, after: SyntaxError) -> bool:
    """Tell whether the next error is another one. Brackets and quotes are checked first."""
    is_early = re.search("closed|match|unterminated|character|indent", before.msg)
    if after.lineno == before.lineno:
        return after.msg != before.msg and "expected ':'" in (before.msg, after.msg)
    return (after.lineno or 0) > (before.lineno or 0) or bool(is_early and after.msg != before.msg)


def _edits(cell: str, error: SyntaxError, *, usual: bool) -> Iterator[str]:
    lines = cell.split("\n")
    code = [n for n, line in enumerate(lines) if line.strip() and not line.strip().startswith("#")]
    named = [int(number) - 1 for number in re.findall(r"on line (\d+)", error.msg)]
    upto = [n for n in code if n < (error.lineno or 1)]
    near = [*dict.fromkeys([*upto[-1:], *named, *upto[-2:-1]])]
    near = [at for at in near if at < len(lines) and len(lines[at]) <= LONGEST_LINE]

    def swapped(start: int, end: int, *new: str) -> str:
        return "\n".join([*lines[:start], *new, *lines[end:]])

    for change in (_habits, _brackets):
        for at in near:
            yield from (swapped(at, at + 1, line) for line in change(lines[at]))
    for at in near:
        yield from (swapped(at, at + len(new), *new) for new in _indents(lines, at))
        if at + 1 < len(lines):  # a line broken in two
            first, second = lines[at].rstrip().rstrip("\\"), lines[at + 1].strip()
            yield from (swapped(at, at + 2, first + gap + second) for gap in (" ", ""))
    if usual:
        return
    for at in near:
        yield from (swapped(at, at + 1, line) for line in _tokens(lines[at]))
    for at in near:
        yield swapped(at, at + 1)
        yield swapped(at + 1, at + 1, re.sub(r"\S.*", "    pass", lines[at]))
    for at in upto[::-1]:  # a docstring's end, or an indent that makes later ones look wrong
        if (quotes := re.search(r"\"\"\"|'''", lines[at])) and "triple" in error.msg:
            yield swapped(at, at + 1, lines[at].rstrip("\"' ") + quotes[0])
        if isinstance(error, IndentationError):
            yield from (swapped(at, at + len(new), *new) for new in _indents(lines, at))


def _habits(line: str) -> Iterator[str]:
    ends = [each.end() for each in _TOKEN.finditer(line) if not each[0].startswith("#")]
    if _HEADER.match(line):
        yield f"{line[: ends[-1]]}:{line[ends[-1] :]}"
    for pattern, new in _HABITS:
        yield re.sub(pattern, new, line)
        for found in re.finditer(pattern, line):
            yield line[: found.start()] + found.expand(new) + line[found.end() :]
    for word in re.finditer(r"\b[A-Za-z]{2,}\b", line):
        for new in get_close_matches(word[0].lower(), keyword.kwlist, 1, 0.7):
            yield line[: word.start()] + new + line[word.end() :]
    yield re.sub(r"^(\s*)(def|return|if|elif|for|while)(?=\w)", r"\1\2 ", line)


def _brackets(line: str) -> Iterator[str]:
    """Close, replace or drop one bracket or quote, from the end of the line backwards."""
    found = [each for each in _TOKEN.finditer(line) if not each[0].startswith("#")][::-1]
    for token in found:
        start, end = token.span()
        yield from (line[:end] + sign + line[end:] for sign in (")", "]", "}", "))", "'", '"'))
        if token[0] in "()[]{}'\"":
            yield from (line[:start] + sign + line[end:] for sign in ("", *"()[]{}'\""))
    for token in found:
        yield from (line[: token.start()] + sign + line[token.start() :] for sign in "(['\"")


def _tokens(line: str) -> Iterator[str]:
    for token in _TOKEN.finditer(line):
        start, end = token.span()
        for sign in (",", " +", " in", " =", " ==", ":", ".", " and", "()"):
            yield line[:end] + sign + line[end:]
    for token in _TOKEN.finditer(line):  # a stray word, sign or letter
        start, end = token.span()
        yield line[:start] + line[end:].removeprefix(" " * (not line[:start].strip()))
        if len(token[0]) > 1:
            yield from (line[:start] + line[start + 1 :], line[: end - 1] + line[end:])
    yield re.sub(r"(?<=\w) (?=\w)(?=.*=)", "_", line, count=1)


def _indents(lines: list[str], at: int) -> Iterator[list[str]]:
    """Shift one to three lines, so that the first is level with another or a step from it."""

    def indent(line: str) -> str:
        return line[: len(line) - len(line.lstrip())]

    own = indent(lines[at])
    levels = [indent(line) for line in [*lines[:at][::-1], *lines[at:]] if line.strip()]
    for level in dict.fromkeys([*levels, *(each + "    " for each in levels)]):
        for count in range(1, MOST_NEW_LINES + 1):
            block = lines[at : at + count]
            if level != own and all(line.startswith(own) and line.strip() for line in block):
                yield [level + line[len(own) :] for line in block]
    yield [line.expandtabs(4) for line in lines[at : at + MOST_NEW_LINES]]

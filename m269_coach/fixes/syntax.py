"""Small changes that make a cell compile. Nothing here runs it."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator
from difflib import get_close_matches

from m269_coach.fixes.size import MOST_NEW_LINES, hunks, indent_of

Repair = list[str]  # the cell's text after each of its edits

# These bound the work, which is all in compiling.
MOST_TRIES = 1500
MOST_CHARACTERS, LONGEST_LINE = 20_000, 300
MOST_UNFINISHED = 4  # repairs that are given another edit, in each round
MOST_REPAIRS = 6
KEYWORD_LIKENESS = 0.7  # on difflib's scale, by which `esle` is 0.75 like `else`

_TOKEN = re.compile(r"'[^'\n]*'|\"[^\"\n]*\"|#.*|\w+|[-+*/<>=!%&|]+|\S")
_HEADER = re.compile(r"\s*(def|if|elif|else|for|while|try|except|finally|with|class)\b")
_BRACKETS_AND_QUOTES = "()[]{}'\""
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


def repairs(cell: str, *, usual: bool = False) -> list[Repair]:
    """Return the ways to make a cell compile with the fewest edits, likeliest first.

    If `usual`, only well-known slips are fixed, and no stray word is dropped.

    >>> repairs("if a => b: pass")[0]
    ['if a >= b: pass']
    """
    first_error = error_in(cell)
    if not first_error or len(cell) > MOST_CHARACTERS:
        return []
    tried = {cell}
    finished: list[Repair] = []
    unfinished: list[tuple[Repair, SyntaxError]] = [([], first_error)]
    while unfinished and not finished:
        this_round, unfinished = unfinished[:MOST_UNFINISHED], []
        for repair, error in this_round:
            for text in _edited_cells(repair[-1] if repair else cell, error, usual=usual):
                if text in tried or len(tried) > MOST_TRIES:
                    continue
                tried.add(text)
                if next_error := error_in(text):
                    if _is_progress(error, next_error) and len(repair) < MOST_NEW_LINES:
                        unfinished.append(([*repair, text], next_error))
                elif sum(len(hunk.new) for hunk in hunks(cell, text)) <= MOST_NEW_LINES:
                    finished.append([*repair, text])
    return _distinct(finished)[:MOST_REPAIRS]


def _distinct(candidates: list[Repair]) -> list[Repair]:
    """Return the repairs, without any that ends in the same syntax tree as an earlier one."""
    by_tree: dict[str, Repair] = {}
    for repair in candidates:
        by_tree.setdefault(ast.dump(ast.parse(repair[-1])), repair)
    return list(by_tree.values())


def _is_progress(before: SyntaxError, after: SyntaxError) -> bool:
    """Tell whether an edit seems to have cured one syntax error and uncovered another."""
    is_different = after.msg != before.msg
    if after.lineno == before.lineno:
        return is_different and "expected ':'" in (before.msg, after.msg)
    if (after.lineno or 0) > (before.lineno or 0):
        return True
    # Python checks brackets, quotes and indents first, so such an error can hide one above it.
    was_checked_first = re.search("closed|match|unterminated|character|indent", before.msg)
    return is_different and bool(was_checked_first)


def _edited_cells(cell: str, error: SyntaxError, *, usual: bool) -> Iterator[str]:
    """Yield the cell after each edit that might cure its syntax error, likeliest first."""
    lines = cell.split("\n")
    suspects = _suspect_lines(lines, error)
    for vary in (_with_habit_fixed, _with_bracket_changed):
        for index in suspects:
            for line in vary(lines[index]):
                yield _splice(lines, index, index + 1, [line])
    for index in suspects:
        yield from _reindented(lines, index)
        yield from _joined_to_next(lines, index)
    if not usual:
        yield from _last_resorts(lines, suspects, error)


def _last_resorts(lines: list[str], suspects: list[int], error: SyntaxError) -> Iterator[str]:
    """Yield the cell after each long-shot edit that might cure its syntax error.

    These fix no well-known slip, or lie far above the error. `suspects` are the indexes of the
    lines that are likeliest to be at fault.
    """
    for index in suspects:
        for line in _with_token_changed(lines[index]):
            yield _splice(lines, index, index + 1, [line])
    for index in suspects:
        yield _splice(lines, index, index + 1, [])
        empty_body = re.sub(r"\S.*", "    pass", lines[index])
        yield _splice(lines, index + 1, index + 1, [empty_body])
    for index in reversed(_code_up_to(lines, error)):
        quotes = re.search(r"\"\"\"|'''", lines[index])
        if quotes and "triple" in error.msg:  # a docstring that never ends
            yield _splice(lines, index, index + 1, [lines[index].rstrip("\"' ") + quotes[0]])
        if isinstance(error, IndentationError):  # one wrong indent makes later ones look wrong
            yield from _reindented(lines, index)


def _code_up_to(lines: list[str], error: SyntaxError) -> list[int]:
    """Return the indexes of the lines that hold code, down to the line of the error."""
    return [
        index
        for index, line in enumerate(lines[: error.lineno or 1])
        if line.strip() and not line.strip().startswith("#")
    ]


def _suspect_lines(lines: list[str], error: SyntaxError) -> list[int]:
    """Return the indexes of the error's line, any that its message names, and the line before."""
    code = _code_up_to(lines, error)
    named = [int(number) - 1 for number in re.findall(r"on line (\d+)", error.msg)]
    return [
        index
        for index in dict.fromkeys([*code[-1:], *named, *code[-2:-1]])
        if index < len(lines) and len(lines[index]) <= LONGEST_LINE
    ]


def _splice(lines: list[str], start: int, end: int, new: list[str]) -> str:
    """Return the lines as one text, with `new` in place of those from `start` up to `end`."""
    return "\n".join([*lines[:start], *new, *lines[end:]])


def _code_tokens(line: str) -> list[re.Match[str]]:
    """Return a match for each token of a line, apart from its comment."""
    return [token for token in _TOKEN.finditer(line) if not token[0].startswith("#")]


def _with_habit_fixed(line: str) -> Iterator[str]:
    """Yield the line with a colon added, a habit such as `&&` translated, or a keyword respelt."""
    if _HEADER.match(line):
        end = _code_tokens(line)[-1].end()
        yield f"{line[:end]}:{line[end:]}"
    for pattern, new in _HABITS:
        yield re.sub(pattern, new, line)
        for habit in re.finditer(pattern, line):
            yield line[: habit.start()] + habit.expand(new) + line[habit.end() :]
    for word in re.finditer(r"\b[A-Za-z]{2,}\b", line):
        for new in get_close_matches(word[0].lower(), keyword.kwlist, n=1, cutoff=KEYWORD_LIKENESS):
            yield line[: word.start()] + new + line[word.end() :]
    yield re.sub(r"^(\s*)(def|return|if|elif|for|while)(?=\w)", r"\1\2 ", line)


def _with_bracket_changed(line: str) -> Iterator[str]:
    """Yield the line with one bracket or quote added, replaced or dropped, last ones first."""
    backwards = _code_tokens(line)[::-1]
    for token in backwards:
        start, end = token.span()
        for closing in (")", "]", "}", "))", "'", '"'):
            yield line[:end] + closing + line[end:]
        if token[0] in _BRACKETS_AND_QUOTES:
            for replacement in ("", *_BRACKETS_AND_QUOTES):
                yield line[:start] + replacement + line[end:]
    for token in backwards:
        for opening in "(['\"":
            yield line[: token.start()] + opening + line[token.start() :]


def _with_token_changed(line: str) -> Iterator[str]:
    """Yield the line with a sign added, a stray token or letter dropped, or two words joined."""
    for token in _TOKEN.finditer(line):
        for sign in (",", " +", " in", " =", " ==", ":", ".", " and", "()"):
            yield line[: token.end()] + sign + line[token.end() :]
    for token in _TOKEN.finditer(line):
        before, after = line[: token.start()], line[token.end() :]
        if before.strip():
            yield before + after
        else:  # the space after a first token would add to the indent
            yield before + after.removeprefix(" ")
        if len(token[0]) > 1:
            yield before + token[0][1:] + after
            yield before + token[0][:-1] + after
    yield re.sub(r"(?<=\w) (?=\w)(?=.*=)", "_", line, count=1)  # `my total = 0`


def _joined_to_next(lines: list[str], index: int) -> Iterator[str]:
    """Yield the cell with a line and the next one joined, with a space and without."""
    if index + 1 < len(lines):
        first, second = lines[index].rstrip().rstrip("\\"), lines[index + 1].strip()
        for gap in (" ", ""):
            yield _splice(lines, index, index + 2, [first + gap + second])


def _reindented(lines: list[str], index: int) -> Iterator[str]:
    """Yield the cell with a few lines from `index` shifted to another line's level, or one deeper.

    The last version has their tabs turned into spaces.
    """
    old_indent = indent_of(lines[index])
    nearest_first = [*lines[:index][::-1], *lines[index:]]
    indents = [indent_of(line) for line in nearest_first if line.strip()]
    deeper = [indent + "    " for indent in indents]
    for new_indent in dict.fromkeys([*indents, *deeper]):
        if new_indent == old_indent:
            continue
        for count in range(1, MOST_NEW_LINES + 1):
            block = lines[index : index + count]
            if all(line.startswith(old_indent) and line.strip() for line in block):
                shifted = [new_indent + line.removeprefix(old_indent) for line in block]
                yield _splice(lines, index, index + len(block), shifted)
    block = lines[index : index + MOST_NEW_LINES]
    yield _splice(lines, index, index + len(block), [line.expandtabs(4) for line in block])

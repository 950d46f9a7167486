"""Help in steps, each of which says a little more. They are shown folded."""

import ast
import html
import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import dedent
from typing import Any

from m269_coach.cases import Case
from m269_coach.findings import traits
from m269_coach.findings.steps import Table
from m269_coach.practice import Attempt, Practice, Tries, fingerprint
from m269_util import Report, Script, as_html

SECONDS = 0.3
CELL = '<td style="text-align:left;vertical-align:top;white-space:pre-wrap;font-family:monospace">'


def steps_of(
    report: Report,
    tries: Tries,
    attempts: list[Attempt],
    shown: Attempt | None,
    others: list[Practice],
) -> Iterator[tuple[str, str]]:
    """Yield each step's title and its HTML. With no case `shown`, only the table has failed."""
    checked = {*tries.practice.given, *(each.function for each in others)}
    own = [each for each in tries.reach.functions if each.__qualname__.split(".")[0] not in checked]
    table = Table({each.__name__ for each in own})
    if shown:
        with tries.limited(SECONDS):
            tries.run(shown.case, table.follow)
        yield "What do the failing cases share?", as_html(_shared(report, tries, attempts))
    if hint := _hint(tries, attempts):
        yield "A hint", as_html(hint)
    if table.rows:
        rows = [("line", "code", "what changed")]
        rows += [(str(r.line or "..."), r.code, "\n".join(r.changes)) for r in table.rows]
        body = ("".join(f"{CELL}{html.escape(each)}</td>" for each in row) for row in rows)
        yield "That call, step by step", f"<table><tr>{'</tr><tr>'.join(body)}</tr></table>"
    if tries.practice.searches and tries.reach.is_pure:
        from m269_coach.notebook.fixing import marked_lines

        if found := marked_lines(report, tries, own):
            yield "Where is a small change enough?", found


def _shared(report: Report, tries: Tries, attempts: list[Attempt]) -> str:
    practice = tries.practice
    failed = [each for each in attempts if not each.has_passed]
    judges = {(each.case.read, each.case.agree) for each in failed}
    passed = {n: each.case for n, each in enumerate(attempts) if each.has_passed}
    passing = {n for n, case in passed.items() if (case.read, case.agree) in judges}
    cases = [each.case for each in attempts]
    cases += [case for _, case in practice.cases if not case.series][len(attempts) :]
    cases += [
        _as_case(practice.function, row)
        for row, seen in zip(report.table, report.rows)
        if seen.failure
    ]
    facts = traits.survey(practice.header, practice.setup, cases)
    words = (
        "" if tries.kept else traits.shared(facts, set(range(len(cases))) - passed.keys(), passing)
    )
    only = f" Here and in the table, it fails only when {words}." if words else ""
    unmet = "".join(f"\n• {name}" for name in dict.fromkeys(each.requirement for each in failed))
    count = f"It fails {len(failed)} of the {len(attempts)} practice cases that were tried."
    return f"{count}{only} They ask for this:{unmet}"


def _as_case(function: str, row: Sequence[Any]) -> Case:
    """Return a row's call. One that can't be written out has no traits, so none is claimed."""
    if isinstance(row[1], Script):
        return Case(row[1].code, [], [])
    keys = [key for key, _ in getattr(row[-1], "turns", ())]
    return Case(f"{function}(*{[*row[1:-1]]!r})", keys, [] if keys else [row[-1]])


def _hint(tries: Tries, attempts: list[Attempt]) -> str:
    texts = []
    for each in tries.reach.functions:
        with suppress(OSError, SyntaxError):
            tree = ast.parse(dedent(inspect.getsource(each)))
            texts.append(re.sub(r'(?s)""".*?"""', "", ast.unparse(tree)))
    for name, hint, sign, known in tries.practice.mistakes:
        if known == fingerprint(attempts) and re.search(sign, "\n".join(texts)):
            return f"It behaves like a known mistake: {name}. {hint}"
    return ""

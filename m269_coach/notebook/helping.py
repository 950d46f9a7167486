"""Help in steps, each of which says a little more. They are shown folded."""

import ast
import html
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from textwrap import dedent

from m269_coach.cases import is_growth, is_judged_alike
from m269_coach.findings import traits
from m269_coach.findings.steps import Table
from m269_coach.practice import CaseResult, Practice, PracticeRun, fingerprint_of
from m269_util import Report, as_html

SECONDS = 0.3
CELL = '<td style="text-align:left;vertical-align:top;white-space:pre-wrap;font-family:monospace">'


def steps_of(
    report: Report,
    run: PracticeRun,
    results: list[CaseResult],
    shown: CaseResult | None,
    others: list[Practice],
) -> Iterator[tuple[str, str]]:
    """Yield the title and HTML of each hint that a student can unfold below a failed test.

    Each gives away more than the last. `shown` is the failed practice case in the report, or None
    if only the table's rows failed. `others` are for the notebook's other tasks.
    """
    not_theirs = {*run.practice.given, *(other.function for other in others)}
    own = [f for f in run.reach.functions if f.__qualname__.split(".")[0] not in not_theirs]
    table = Table({function.__name__ for function in own})
    if shown:
        with run.limited(SECONDS):
            run.run(shown.case, table.follow)
        yield "What do the failing cases share?", as_html(_what_they_share(report, run, results))
    if hint := _hint(run, results):
        yield "A hint", as_html(hint)
    if table.rows:
        yield "That call, step by step", _table_as_html(table)
    if run.practice.searches and run.reach.is_pure:
        from m269_coach.notebook.fixing import marked_lines  # not every handout has it

        if found := marked_lines(report, run, own):
            yield "Where is a small change enough?", found


def _table_as_html(table: Table) -> str:
    """Return a call's steps as an HTML table."""
    rows = [("line", "code", "what changed")]
    rows += [(str(row.line or "..."), row.code, "\n".join(row.changes)) for row in table.rows]
    body = ("".join(f"{CELL}{html.escape(text)}</td>" for text in row) for row in rows)
    return f"<table><tr>{'</tr><tr>'.join(body)}</tr></table>"


def _what_they_share(report: Report, run: PracticeRun, results: list[CaseResult]) -> str:
    """Say how many practice cases fail, what sets those apart, and which requirements they test."""
    failed = [result for result in results if not result.has_passed]
    trait = "" if run.changed_state else _shared_trait(report, run.practice, results)
    only = f" Here and in the table, it fails only when {trait}." if trait else ""
    unmet = "".join(f"\n• {name}" for name in dict.fromkeys(r.requirement for r in failed))
    count = f"It fails {len(failed)} of the {len(results)} practice cases that were tried."
    return f"{count}{only} They ask for this:{unmet}"


def _shared_trait(report: Report, practice: Practice, results: list[CaseResult]) -> str:
    """Return what sets the failing inputs apart, such as "`items` is empty", as a hint.

    It holds for every case that failed or wasn't tried, and for few that passed.
    """
    untried = [case for _, case in practice.cases if not is_growth(case)][len(results) :]
    failed_rows = [row.case for row in report.rows[: len(report.table)] if row.failure and row.case]
    cases = [*(result.case for result in results), *untried, *failed_rows]
    passed = {number for number, result in enumerate(results) if result.has_passed}
    judges = [result.case.expected for result in results if not result.has_passed]
    comparable = {n for n in passed if any(is_judged_alike(cases[n].expected, j) for j in judges)}
    facts = traits.survey(practice.header, practice.setup, cases)
    return traits.shared(facts, set(range(len(cases))) - passed, comparable)


def _hint(run: PracticeRun, results: list[CaseResult]) -> str:
    """Return the author's hint for a common mistake, if the student's code seems to have it.

    The code must fail the practice cases just as that mistake does (the same `fingerprint`), and
    its text must match the mistake's regular expression (its `sign`).
    """
    texts = []
    for function in run.reach.functions:
        with suppress(OSError, SyntaxError):
            tree = ast.parse(dedent(inspect.getsource(function)))
            texts.append(re.sub(r'(?s)""".*?"""', "", ast.unparse(tree)))
    for hint in run.practice.hints:
        if hint.fingerprint == fingerprint_of(results) and re.search(hint.sign, "\n".join(texts)):
            return f"It behaves like a known mistake: {hint.name}. {hint.text}"
    return ""

"""Help in steps, each of which says a little more. They are shown folded."""

import html
import re
from collections.abc import Iterator, Sequence

from m269_coach.cases import is_growth
from m269_coach.findings.evidence import Evidence, OwnCode
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.steps import Row, Table, excerpt
from m269_coach.notebook.diagnosing import SECONDS
from m269_coach.practice import PracticeRun
from m269_util import as_html

CELL = '<td style="text-align:left;vertical-align:top;white-space:pre-wrap;font-family:monospace">'
MARKED = '<span style="background:rgba(255,200,0,0.35);font-weight:bold">'


def steps_of(
    findings: Sequence[Finding], evidence: Evidence, run: PracticeRun
) -> Iterator[tuple[str, str]]:
    """Yield the title and HTML of each step of help, from the findings that aren't in sight yet."""
    hints = [f"{each.text} {each.hint}" for each in findings if each.kind is Kind.KNOWN_MISTAKE]
    places = [each for each in findings if each.kind is Kind.PLACE]
    others = [each.text for each in findings if each.kind not in (Kind.KNOWN_MISTAKE, Kind.PLACE)]
    if others:
        yield "What else is known?", as_html("\n".join(others))
    if hints:
        yield "A hint", as_html(hints[0])
    faulty = next((each.lines for each in [*places, *findings] if each.lines), [])
    if rows := _steps(evidence, run, faulty):
        yield "That call, step by step", _table_as_html(rows)
    for place in places:
        [code] = [each for each in evidence.code if each.name == place.definition][:1]
        yield "Where should I look?", as_html(place.text) + _listing(code, place.lines)


def _steps(evidence: Evidence, run: PracticeRun, faulty: Sequence[int]) -> list[Row]:
    """Run the shown call again, and return its steps around the `faulty` lines.

    There are none if it gives another result this time, as code that keeps state may.
    """
    if not ((shown := evidence.shown) and shown.was_tried):
        return []
    table = Table({name for each in evidence.code for name in re.findall(r"def +(\w+)", each.text)})
    with run.limited(SECONDS):
        again = run.run(shown.case, table.follow)
    is_comparable = not (again.is_exhausted or is_growth(shown.case))
    return (
        [] if is_comparable and again.text != shown.seen.text else excerpt(table.followed, faulty)
    )


def _table_as_html(steps: Sequence[Row]) -> str:
    """Return a call's steps as an HTML table."""
    rows = [("line", "code", "what changed")]
    rows += [(str(row.line or "..."), row.code, "\n".join(row.changes)) for row in steps]
    body = ("".join(f"{CELL}{html.escape(text)}</td>" for text in row) for row in rows)
    return f"<table><tr>{'</tr><tr>'.join(body)}</tr></table>"


def _listing(code: OwnCode, marked: Sequence[int]) -> str:
    """Return the HTML of the marked lines of a definition, with those near them."""
    lines = []
    for number, line in enumerate(code.text.split("\n"), start=code.line):
        if any(abs(number - place) <= 2 for place in marked):
            text = html.escape(f"{number:>3}  {line}")
            lines.append(f"{MARKED}{text}</span>" if number in marked else text)
    return "<pre>" + "\n".join(lines) + "</pre>"

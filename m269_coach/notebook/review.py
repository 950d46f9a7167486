"""Adding the practice cases, the cause and the steps of help to the report on a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from m269_coach.cases import is_growth
from m269_coach.complexity.growth import Grows
from m269_coach.copying import Reach
from m269_coach.findings.calls import BY_STATE, simplest_failure
from m269_coach.findings.chance import BY_CHANCE
from m269_coach.findings.evidence import Evidence, Outcome
from m269_coach.findings.finding import Finding, Kind, in_order
from m269_coach.findings.returns_none import needless_notes
from m269_coach.notebook import diagnosing, failures, helping, history
from m269_coach.practice import SECONDS, OwnTable, Practice, PracticeRun, exercises, rows_of
from m269_util import LEFTOVER, SWAPPED, Report, Row

SECOND_CHANCE = 0.3  # seconds, for a function that has been stopped in the table


def review(report: Report) -> None:
    """Add to the report on a test table: try more cases, and give help with any failure.

    The extra, "practice" cases came with the handout. A table that isn't one of the exercise's own
    has none, but it too may be out of date.
    """
    found = _find_practice(report)
    reach = Reach(report.function, found[0].uses if found else ())
    tables = [name for name, held in report.names.items() if held is report.whole_table]
    for name in dict.fromkeys([report.name, *sorted(reach.globals), *tables]):
        if why := history.why_not_in_force(name, report.names):
            report.causes.append(why)
            report.is_stale = True
    if report.is_stale or report.errors or report.is_unattempted:
        return
    if found:
        _practise(report, *found)
    for exercise in exercises():
        for own in (
            each for each in exercise if isinstance(each, OwnTable) and each.name in tables
        ):
            _review_own_table(report, own)


def _review_own_table(report: Report, table: OwnTable) -> None:
    """Say that the marks for a table of the student's own can't be told here."""
    if [row.name for row in report.rows] == [*table.given_rows]:
        report.causes.append(f"`{table.name}` is not attempted yet: add rows of your own.")
    report.untried = (
        f"This check can't tell how many of the {table.mistakes} mistakes your table exposes, as "
        f"only the grader has them. It shows only whether your rows hold for your `{report.name}`."
    )


def _practise(report: Report, practice: Practice, others: list[Practice]) -> None:
    """Try the practice cases, and explain any failure there or in the table."""
    was_stopped = any(row.seen.is_endless for row in report.rows)
    seconds = SECOND_CHANCE if was_stopped else SECONDS
    run = PracticeRun(practice, report.function)
    outcomes = run.run_all(
        seconds, lambda: not (was_stopped or report.first_failure(report.function, report.cases))
    )
    in_doubt = [*_with_unseen_work(outcomes)]
    if untried := [*practice.untried, *dict.fromkeys(in_doubt)]:
        report.untried = f"This check couldn't try: {'; '.join(untried)}."
    has_failed = not all(each.has_passed for each in outcomes)
    if outcomes and not has_failed:
        report.errors += _set_aside_changed_rows(report, practice)
        if passed := len(outcomes) - len(in_doubt):
            report.closing.append(f"It passes {passed} more practice cases.")
    if has_failed or any(row.failure for row in report.rows):
        evidence = Evidence(practice.function, diagnosing.own_code(run, others), outcomes)
        evidence = replace(evidence, starts_afresh=False)  # the table's rows have been run
        _explain(report, run, evidence, diagnosing.outside(report, run.reach, others, seconds))
    if run.breach:
        report.rows.append(row := _row_for_breach(run.breach, run.reach, others))
        report.first = report.first or row
        report.causes[:0] = [] if report.first is row else row.notes


def _with_unseen_work(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Yield the requirement of each case whose speed rests on code of doubtful cost, with why."""
    for requirement, case, seen, *_ in outcomes:
        if isinstance(case.expected, Grows) and (code := case.expected.counts(seen).unseen):
            yield f"{requirement}, as we can't tell whether `{code}` makes it too slow"


def _explain(report: Report, run: PracticeRun, evidence: Evidence, outside: list[Finding]) -> None:
    """Put the first cause at the top, and then the simplest failing call with its help."""
    failed_rows = [row for row in report.rows if row.failure]
    choices, found = [*failures.fit_to_show(evidence.failed, run)], [*outside]
    if not outside:
        evidence = replace(evidence, keeps_state=run.keeps_state(evidence.outcomes, SECOND_CHANCE))
        choices, found, is_fixed = _with_place(report, run, evidence, choices)
        lines = [line for place in found for line in place.lines]
        evidence = replace(evidence, helping_lines=lines, is_fixed=is_fixed)
    if choices:
        shown, report.first = failures.to_show(_choose(choices, evidence), run, evidence.code)
        evidence = replace(evidence, shown=shown)
        report.rows.append(report.first)
    elif failed_rows:
        report.first = min(failed_rows, key=lambda row: len(row.call))
    if not outside:
        found = in_order([*found, *diagnosing.inside(evidence, run, report.table_rows)])
    causes = [each for each in found if each.kind not in (Kind.PLACE, Kind.COUNT)][:1]
    report.causes += [each.text for each in causes]
    if report.first and not outside:
        folded = [each for each in found if each not in causes or each.hint]
        report.first.help = [*helping.steps_of(folded, evidence, run)]
    _tidy_rows(report, run, evidence, found)


def _with_place(
    report: Report, run: PracticeRun, evidence: Evidence, choices: list[Outcome]
) -> tuple[list[Outcome], list[Finding], bool]:
    """Search for a fix or a first step.

    Return the failures that it puts right, its finding, and whether it is a whole fix.
    """
    is_only_slow = bool(choices) and all(is_growth(each.case) for each in choices)
    if not (run.practice.searches and run.reach.is_pure) or is_only_slow:
        return choices, [], False
    from m269_coach.notebook import fixing  # not every handout has it

    if not (fix := fixing.find(report, run, evidence)):
        return choices, [], False
    helped = [each for each in choices if any(each is other for other in fix.put_right)]
    if not (helped or fix.is_whole):
        return choices, [], False
    return helped or choices, [fix.finding(evidence.name)], fix.is_whole


def _choose(choices: Sequence[Outcome], evidence: Evidence) -> Outcome:
    """Choose the failure to show. If state is kept, a case with two calls shows that by itself."""
    call = f"{evidence.name}("
    twice = [each for each in choices if evidence.keeps_state and each.case.code.count(call) == 2]
    return simplest_failure(twice or choices)


def _tidy_rows(report: Report, run: PracticeRun, evidence: Evidence, found: list[Finding]) -> None:
    """Take out of the rows whatever the findings show to be beside the point, or say already."""
    kinds, needless = {finding.kind for finding in found}, set[str]()
    pairs = [(each.seen.value, each.case.expected.value) for each in evidence.failed]
    if any(isinstance(got, tuple) and got[::-1] != right for got, right in pairs):
        needless.add(SWAPPED)  # it is true only by chance
    if Kind.LEFTOVER_RAISE in kinds:
        needless.add(LEFTOVER)
    varies = failures.chance_of(evidence.code, run).varies
    for row in (each for each in report.rows if each.failure):
        if Kind.WRONG_HELPER not in kinds:
            failures.explain(row, run, evidence)
        on_none = needless_notes(evidence.code, row.call, is_explained=Kind.NO_RESULT in kinds)
        row.notes = [note for note in row.notes if note not in {*needless, *on_none}]
        if evidence.keeps_state:
            row.notes.append(BY_STATE)
        if varies:
            row.notes.append(BY_CHANCE)


def _find_practice(report: Report) -> tuple[Practice, list[Practice]] | None:
    """Return the handout's extra cases for the function just tested, and those for other tasks.

    A `Practice` holds one task's cases and hints. The notebook's other tasks are needed because
    this function may call one, which may be the one at fault. The result is None unless the report
    has all the rows of the exercise's own table.
    """
    titles = {row.name for row in report.rows}
    for checks in exercises():
        exercise = [each for each in checks if isinstance(each, Practice)]
        for practice in exercise:
            name = practice.function
            is_its_function = name == report.name or report.names.get(name) is report.function
            if is_its_function and practice.rows and practice.rows.keys() <= titles:
                return practice, [other for other in exercise if other is not practice]
    return None


def _row_for_breach(breach: str, reach: Reach, others: list[Practice]) -> Row:
    """Return the report's row for code that breaks a rule, such as "don't use `sorted`".

    If the code calls another task's function that breaks its own rule, the student is told to fix
    that one first.
    """
    for other in others:
        if other.rules and callable(function := reach.names.get(other.function)):
            run = PracticeRun(other, function)
            run.run_all()
            if run.breach:
                return Row("the rule", failure=f"fix {other.function} first", notes=[breach])
    return Row("the rule", failure="this check would earn no marks", notes=[breach])


def _set_aside_changed_rows(report: Report, practice: Practice) -> list[str]:
    """Remove failures that are due to a damaged test table, and return messages that say so.

    A row's input may be one of the notebook's lists or dictionaries, which an earlier call has
    changed. `practice.rows` has a digest of each row's inputs as the author wrote them.
    """
    now, changed = rows_of(report.table), set[str]()
    for written, row in [*zip(report.table, report.rows)]:
        inputs = [value for value in written[1:-1] if isinstance(value, list | dict)]
        shared = [
            name
            for name, held in report.names.items()
            if name[0] != "_" and any(held is value for value in inputs)
        ]
        if row.failure and shared and practice.rows.get(row.name) not in (None, "", now[row.name]):
            report.rows[:] = [other for other in report.rows if other is not row]
            changed.add(shared[0])
    return [
        f"the table's input was changed: `{name}` is not what it was. A call of yours may have "
        f"done that. To restore it, run the cell that makes `{name}` again, then the table's, "
        "or choose Kernel > Restart Kernel and Run All Cells"
        for name in sorted(changed)
    ]

"""Adding the practice cases, the real cause and the steps of help to the report on a table."""

import builtins
from collections.abc import Iterator

from m269_coach.cases import is_growth
from m269_coach.copying import Reach
from m269_coach.findings.order import call_size, simplest
from m269_coach.notebook import failures, helping, history
from m269_coach.practice import SECONDS, CaseResult, Practice, PracticeRun, exercises, rows_of
from m269_util import SWAPPED, Ending, Report, Row

SECOND_CHANCE = 0.3  # seconds, for a function that has been stopped in the table


def review(report: Report) -> None:
    """Add to the report on a test table: try more cases, and give help with any failure.

    The extra, "practice" cases came with the handout. A table that isn't one of the exercise's own
    has none, and its report is left as it is.
    """
    if not (found := _find_practice(report)):
        return
    practice, others = found
    reach = Reach(report.function, practice.uses)
    for name in dict.fromkeys([practice.function, *sorted(reach.globals)]):
        if why := history.why_not_in_force(name, report.names):
            report.faults.append(why)
    if report.faults or report.errors or report.is_unattempted:
        return
    was_stopped = any(row.seen.is_endless for row in report.rows)
    seconds = SECOND_CHANCE if was_stopped else SECONDS
    run = PracticeRun(practice, report.function)
    results = run.run_all(seconds, lambda: not was_stopped and report.passes(report.function))
    if run.breach:
        report.rows.append(_row_for_breach(run.breach, reach, others))
    failed = [result for result in results if not result.has_passed]
    if results and not failed:
        report.errors += _set_aside_changed_rows(report, practice)
        report.closing.append(f"It passes {len(results)} more practice cases.")
    if not failed and not any(row.failure and row.call for row in report.rows):
        return
    shown = _simplest_failure(failed, run) if failed else None
    if shown:
        report.rows.append(failures.row_of(shown, run))
    report.faults += [*_overwritten(report, reach)] or _blame(reach, practice, others, seconds)
    if not (report.faults or (shown and is_growth(shown.case))):  # that row says all that we know
        for row in report.rows:
            failures.explain(row, run)
        last = next(row for row in reversed(report.rows) if row.failure and row.call)
        last.help = [*helping.steps_of(report, run, results, shown, others)]
    _drop_chance_swaps(report, failed)


def _find_practice(report: Report) -> tuple[Practice, list[Practice]] | None:
    """Return the handout's extra cases for the function just tested, and those for other tasks.

    A `Practice` holds one task's cases and hints. The notebook's other tasks are needed because
    this function may call one, which may be the one at fault. The result is None unless the report
    has all the rows of the exercise's own table.
    """
    titles = {row.name for row in report.rows}
    for exercise in exercises():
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


def _simplest_failure(failed: list[CaseResult], run: PracticeRun) -> CaseResult:
    """Choose the one failed practice case to show the student: one that is easy to follow.

    It is the first failure of some requirement, and its call is about as short as any of those.
    """
    if run.changed_state:  # a case that makes two calls shows that, whatever ran before it
        call = f"{run.practice.function}("
        twice = [r for r in failed if r.case.code.count(call) == 2 and "try:" not in r.case.code]
        failed = twice or failed
    firsts: dict[str, CaseResult] = {}
    for result in failed:
        firsts.setdefault(result.requirement, result)
    choices = [*firsts.values()]
    return choices[simplest([call_size(r.case.code, r.case.keys) for r in choices])]


def _drop_chance_swaps(report: Report, failed: list[CaseResult]) -> None:
    """Remove the hint "the two values are right but swapped" if it is only true by chance.

    It is so if some failed practice case gave a tuple that isn't the right one reversed.
    """
    pairs = [(result.seen.value, result.case.expected.value) for result in failed]
    if any(isinstance(got, tuple) and got[::-1] != right for got, right in pairs):
        for row in report.rows:
            row.notes = [note for note in row.notes if note != SWAPPED]


def _overwritten(report: Report, reach: Reach) -> Iterator[str]:
    """Say so if a function that the tested one calls has been given another value."""
    cells = "\n".join(report.names.get("_ih") or [])
    for name, value in reach.names.items():
        was_function = hasattr(builtins, name) or f"def {name}(" in cells
        error = f"'{type(value).__name__}' object is not callable"
        if was_function and any(error in row.failure for row in report.rows):
            yield (
                f"`{name}` is no longer a function, because a cell gave that name another value. "
                "Rename that variable, then choose Kernel > Restart Kernel and Run All Cells."
            )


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


def _blame(reach: Reach, own: Practice, others: list[Practice], seconds: float) -> list[str]:
    """Tell the student to fix a helper first, if the tested function calls one that is wrong.

    The helpers are the notebook's other tasks (`others`), each tried on its own practice cases. The
    list has a message for the first that fails, or is empty.
    """
    called = {function.__qualname__: function for function in reach.functions} | reach.names
    for other in others:
        if not (other.cases and callable(function := called.get(other.function))):
            continue
        for result in PracticeRun(other, function).run_all(seconds):
            if not result.has_passed:
                is_stub = result.seen.ending is Ending.UNWRITTEN
                how = "is not attempted yet" if is_stub else "fails its own practice cases"
                return [
                    f"Fix `{other.function}` first: `{own.function}` calls it, and it {how}. "
                    f"There may be nothing wrong with `{own.function}`."
                ]
    return []

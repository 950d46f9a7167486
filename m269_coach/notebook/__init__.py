"""What `test` adds, after the rows of one of the exercise's own checks."""

from collections.abc import Iterator
from contextlib import suppress

from m269_coach import history
from m269_coach.copying import Reach
from m269_coach.notebook import failures, helping
from m269_coach.practice import SECONDS, Attempt, Practice, Tries, exercises, rows_of
from m269_util import SWAPPED, Ending, Report

SECOND_CHANCE = 0.3  # for a function that has been stopped in the table


def review(report: Report) -> None:
    """Add the practice cases, and help with any failure. Another table is left as it is."""
    if not (found := _own_check(report)):
        return
    practice, others = found
    reach = Reach(report.function)
    names = [practice.function, *sorted(reach.globals)]
    report.faults += filter(
        None, (history.unrun(name, report.names) for name in dict.fromkeys(names))
    )
    report.errors += _changed_inputs(report, practice)
    if report.faults or report.errors or all(row.stub for row in report.rows):
        return
    seconds = SECOND_CHANCE if any(row.stopped for row in report.rows) else SECONDS
    tries = Tries(practice, report.function)
    attempts = tries.all(seconds)
    failed = [each for each in attempts if not each.has_passed]
    if not failed and attempts:
        report.closing.append(f"It passes {len(attempts)} more practice cases.")
    if not failed and not any(row.failure for row in report.rows):
        return
    report.faults += _blame(reach, practice, others, seconds)
    if not report.faults:
        for row in report.rows:
            failures.explain(row, tries)
    if failed:
        smallest = min(_firsts(failed), key=lambda a: len(a.case.code) + 5 * len(a.case.keys))
        report.rows.append(row := failures.row_of(smallest, tries))
        if not report.faults:
            failures.explain(row, tries)
            row.help = [*helping.steps_of(report, tries, attempts, smallest, others)]
    pairs = [(a.outcome.value, a.case.right[0]) for a in failed]
    if any(isinstance(got, tuple) and got[::-1] != right for got, right in pairs):
        for row in report.rows:  # one swapped pair is chance
            row.notes = [each for each in row.notes if each != SWAPPED]


def _own_check(report: Report) -> tuple[Practice, list[Practice]] | None:
    titles = {row.name for row in report.rows}
    for exercise in exercises():
        for each in exercise:
            is_it = (
                each.function == report.name or report.names.get(each.function) is report.function
            )
            if is_it and each.rows and each.rows.keys() <= titles:
                return each, [other for other in exercise if other is not each]
    return None


def _firsts(failed: list[Attempt]) -> list[Attempt]:
    """Return the first failure of each requirement."""
    return [*{each.requirement: each for each in reversed(failed)}.values()][::-1]


def _changed_inputs(report: Report, practice: Practice) -> Iterator[str]:
    """Say so if a list that the table shares is no longer what it was."""
    now = rows_of(report.table)
    for row in report.table:
        if practice.rows.get(row[0]) and now[row[0]] != practice.rows[row[0]]:
            shared = [n for n, v in report.names.items() if n[0] != "_" and _is_input(v, row[1:-1])]
            what = f"`{shared[0]}`" if shared else f"the row {row[0]!r}"
            restore = (
                f"the cell that makes {what} again, then the table's" if shared else "its cell"
            )
            yield (
                f"the table's input was changed: {what} is not what it was. A call of yours may "
                f"have done that. To restore it, run {restore}, or choose Kernel > Restart Kernel "
                "and Run All Cells"
            )
            report.rows.clear()  # their results say nothing of the function
            return


def _is_input(value: object, inputs: object) -> bool:
    assert isinstance(inputs, list | tuple)
    return isinstance(value, list | dict) and any(value is each for each in inputs)


def _blame(reach: Reach, own: Practice, others: list[Practice], seconds: float) -> Iterator[str]:
    """Name the first function that this one calls, if it fails its own practice cases."""
    called = {each.__name__: each for each in reach.functions} | reach.names
    for each in others:
        if callable(function := called.get(each.function)) and each.cases:
            with suppress(StopIteration):
                first = next(a for a in Tries(each, function).all(seconds) if not a.has_passed)
                is_stub = first.outcome.ending is Ending.UNWRITTEN
                how = "is not attempted yet" if is_stub else "fails its own practice cases"
                yield (
                    f"Mend `{each.function}` first: `{own.function}` calls it, and it {how}. "
                    f"There may be nothing wrong with `{own.function}`."
                )
                return

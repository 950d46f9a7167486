"""Finding a fix. The search only proposes: each is measured here, and marked like any work."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

from m269_coach.cases import ordinary
from m269_coach.fixes import search, syntax
from m269_coach.fixes.bench import Statement as Text
from m269_coach.fixes.size import MOST_NEW_LINES, hunks, measure, methods_at, places, with_hunks
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import needed, statements
from m269_grader.checks.result import Fix
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis.causes import broken, definitions, is_stub
from m269_grader.sandbox.protocol import Experiment
from m269_grader.sandbox.runner import Inquiry
from m269_grader.scoring.follow_through import Edit
from m269_grader.scoring.program import Statement
from m269_grader.scoring.trial import Trial

MOST_DRAFTS = 3
MOST_HELPERS = 3
MOST_NAMES = 100  # to compare with each other
MOST_CHARACTERS = 6000  # in a definition
# Where there is no sandbox, a changed version of such code could harm the instructor's files.
REACHES_OUT = re.compile(
    r"\b(shutil|subprocess|ctypes|pathlib|socket)\b|\bos\.(?!system\b)|from os "
)
WORK_IF_NAMED = search.WORK // 20  # the student has a hint already


class Fixed(NamedTuple):
    """A confirmed fix."""

    fix: Fix
    edit: Edit
    faults: list[Trial]  # if it fixes two separate faults, the code with each of them alone


class Place(NamedTuple):
    """A definition to edit, after any edits that its part needed to run at all."""

    chain: list[str]  # the part as typed, then after each of those edits
    definition: Statement
    start: search.Start

    def with_text(self, text: str) -> str:
        """Return the part with another text for the definition."""
        lines, old = self.chain[-1].split("\n"), self.definition
        return "\n".join([*lines[: old.start], text, *lines[old.end :]])


def find(trial: Trial, *, is_named: bool) -> Inquiry[Fixed | None]:
    """Return the smallest fix that makes the function right, if one is found."""
    if fixed := (yield from _earlier_draft(trial)):
        return fixed
    if any(REACHES_OUT.search(each.text) for each in trial.own):
        return None
    if not (starts := [*_places(trial)]):
        return None
    best = None
    for place, texts in (yield from _search(trial, starts, is_named=is_named)):
        part, chain = place.definition.part, [*place.chain, *map(place.with_text, texts)]
        if not (fix := _measured(trial, part, chain)):
            continue
        if best:  # a change there would do as well
            lines = sorted({*best.fix.lines, *fix.lines})
            if part != best.edit[0] or not len(best.fix.lines) < len(lines) <= MOST_NEW_LINES:
                continue
        if (yield from trial.edited(part, chain[-1]).run()).result.right:
            faults = [trial.edited(part, each) for each in _apart(chain, len(place.chain))]
            if best:
                choices = [*(best.fix.choices or [best.fix.lines]), fix.lines]
                methods = methods_at(chain[0], lines)
                both = replace(best.fix, lines=lines, choices=choices, methods=methods)
                best = best._replace(fix=both)
            best = best or Fixed(fix, (part, chain[-1]), faults)
    return best


def _earlier_draft(trial: Trial) -> Inquiry[Fixed | None]:
    found = definitions(trial)
    texts = [each.text for each in found[-2::-1] if not is_stub(each)]
    for text in [*dict.fromkeys(texts)][:MOST_DRAFTS]:
        last = found[-1]
        lines = trial.program.python(last.part).split("\n")
        edit = last.part, "\n".join([*lines[: last.start], text, *lines[last.end :]])
        if text != last.text and (yield from trial.edited(*edit).run()).result.right:
            cell = trial.program.parts[last.part].cell["id"]
            fix = Fix(cell, [last.start + 1], last.text, text, is_slip=True, is_draft=True)
            return Fixed(fix, edit, [])
    return None


def _places(trial: Trial) -> Iterator[Place]:
    """Yield the function, and then its own helpers, after each way to make them run."""
    program, errors = trial.program, broken(trial)
    chains: list[tuple[int | None, list[str]]] = [(None, [])] if not errors else []
    for part in errors if len(errors) == 1 else []:
        chains += [(part, each) for each in syntax.repairs(program.python(part))]
    if not errors and all(is_stub(each) for each in trial.own if trial.function in each.binds):
        chains = [*_misnamed(trial)]
    for at, chain in chains:
        now = trial if at is None else trial.edited(at, chain[-1])
        reach = [each for each in _within_reach(now) if each.node]
        texts = [Text(each, is_given=True) for each in now.reference]
        texts += [Text(each.text, each.is_given) for each in reach]
        own = [s for s in now.own if s.defines and at in (None, s.part)]
        for each in sorted(own, key=lambda s: s.defines != trial.function)[: 1 + MOST_HELPERS]:
            if len(each.text) <= MOST_CHARACTERS and not is_stub(each):
                whole = [program.python(each.part), *chain]
                typed = _as_typed(whole[0], whole[-1], each.start, each.end)
                start = search.Start(tuple(texts), len(now.reference) + reach.index(each), typed)
                yield Place(whole, each, start)


def _within_reach(trial: Trial) -> list[Statement]:
    """Return what the function needs, and the functions that it may have meant to call."""
    before = trial.program.before(trial.function)
    defined = sorted({each.defines for each in before} - {""})
    names = {name for each in trial.scheme.answers.needed_by(trial.function) for name in each.reads}
    unknown = {name for each in trial.own for name in each.reads}.difference(defined)
    for name in sorted(unknown)[:MOST_NAMES]:
        names.update(get_close_matches(name, defined[:MOST_NAMES], 1))
    names = {trial.function, *trial.check.uses, *names.intersection(defined)}
    return needed(before, names, trial.stand_ins)


def _misnamed(trial: Trial) -> Iterator[tuple[int, list[str]]]:
    """Yield the parts in which a function with a similar name gets the right one."""
    program = trial.program
    found = [s for s in program.before(trial.function) if s.defines and not s.is_given]
    own = {each.defines: each.part for each in found if each.defines not in program.places}
    labelled = [n for n in own if notebook.grade_id(program.parts[own[n]].cell) == trial.function]
    for name in dict.fromkeys([*get_close_matches(trial.function, own, 2, 0.7), *labelled[-1:]]):
        yield (
            own[name],
            [re.sub(rf"\b{name}\b(?=\s*[(:])", trial.function, program.python(own[name]))],
        )


def _search(
    trial: Trial, starts: list[Place], *, is_named: bool
) -> Inquiry[list[tuple[Place, list[str]]]]:
    check, answer = trial.check, trial.scheme.answers.start_of(trial.function)
    own = tuple(each.start for each in starts)
    task = search.Task(check.function, check.setup, [*map(ordinary, check.cases)], own, answer)
    task = task._replace(uses=check.uses, forbid=check.rules.forbid if check.rules else ())
    task = task._replace(most_edits=2, work=WORK_IF_NAMED) if is_named else task
    modules, key = trial.program.modules, (check, own, is_named, *trial.program.modules)
    seen = yield [*modules, Experiment(key, partial(search.search, task))]
    with suppress(ValueError, TypeError, LookupError, RecursionError):  # it ran their code
        found = [] if isinstance(seen, Unreadable) else json.loads(seen[-1].found)
        return [(starts[n], [*map(str, texts)]) for n, texts in found[: search.MOST_FIXES]]
    return []


def _measured(trial: Trial, part: int, chain: list[str]) -> Fix | None:
    """Return the fix that takes a part through these texts, if it is small."""
    old, new = chain[0], chain[-1]
    if len(new) > len(old) + MOST_CHARACTERS or old == new:
        return None
    rows = {n for each in hunks(new, old) for n in range(each.start, max(each.end, each.start + 1))}
    found = [each for each in statements(new) if each.defines]
    touched = [s for s in found if any(s.start <= n < s.end for n in rows)]
    inside = [s for s in found if all(s.start <= n <= s.end for n in rows)]
    if len(touched) > 1:
        return None
    before, after = old.strip("\n"), new.strip("\n")  # unless the change is all in a definition
    for each in inside[-1:]:
        before, after = _as_typed(old, new, each.start, each.end), each.text
    size = measure(before, after)
    if not size.is_small or before == after:
        return None
    cell = trial.program.parts[part].cell["id"]
    lines, is_slip = places(old, new), len(chain) == 2 and size.is_slight
    return Fix(cell, lines, before, after, is_slip, methods=methods_at(old, lines))


def _as_typed(old: str, new: str, start: int, end: int) -> str:
    """Return the old text of these lines of the new one."""
    changes = [each for each in hunks(new, old) if start <= each.start <= end >= each.end]
    moved = [each._replace(start=each.start - start, end=each.end - start) for each in changes]
    return with_hunks("\n".join(new.split("\n")[start:end]), moved)


def _apart(chain: list[str], runs_from: int) -> list[str]:
    """Return the code with only its last fault, and with only the one before, if they are separate.

    An edit that adds or drops a line may be half of a move, and no fault's fix by itself.
    """
    if len(chain) < 3 or len(chain) == runs_from:
        return []
    if len(chain) == runs_from + 1:
        return [chain[-2]]
    first, middle, last = chain[-3:]
    earlier, later = hunks(middle, first), hunks(middle, last)
    overlap = any(a.start < b.end and b.start < a.end for a in earlier for b in later)
    versions = [middle, with_hunks(middle, earlier + later)]
    return [] if overlap else [each for each in versions if each.count("\n") >= first.count("\n")]

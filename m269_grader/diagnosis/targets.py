"""The definitions in which to search for a fix, each with the code that it needs to run."""

import ast
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from m269_coach.findings.stubs import is_stub
from m269_coach.fixes import syntax
from m269_coach.fixes.bench import Snippet, Start
from m269_coach.fixes.size import hunks, tokens, with_hunks
from m269_grader.analysis import notebook
from m269_grader.analysis.statements import needed
from m269_grader.diagnosis.canonical import Canonical
from m269_grader.scoring.program import PlacedStatement
from m269_grader.scoring.trial import Trial

MOST_HELPERS = 3
MOST_NAMES = 100  # to compare with each other
MOST_CHARACTERS, MOST_IN_A_CLASS = 6000, 18_000  # in a function, and in a class

Versions = list[str]  # of a part of the program: as typed, and then after each edit


class Target(NamedTuple):
    """A definition to edit, after any edits that its part needed to run at all."""

    versions: Versions
    definition: PlacedStatement
    start: Start
    form: Canonical | None  # in which it is searched, unless it had to be repaired

    def versions_after(self, texts: list[str]) -> Versions:
        """Return its part's versions, and one more for each text that the search has given."""
        typed = map(self.form.as_typed, texts) if self.form else texts
        code, definition = self.versions[-1], self.definition
        return [*self.versions, *(with_definition(code, definition, text) for text in typed)]


def with_definition(code: str, definition: PlacedStatement, text: str) -> str:
    """Return a part's code with another text in place of one of its definitions."""
    lines = code.split("\n")
    return "\n".join([*lines[: definition.start], text, *lines[definition.end :]])


def targets_in(trial: Trial, suspects: Collection[str]) -> Iterator[Target]:
    """Yield any helpers that are `suspects`, then the checked function, then its other helpers.

    Code that can't run, as with a syntax error, is first repaired in each way that is found.
    """
    # The model answer's names help to match the student's to them, and a caller may use a keyword.
    kept_names = {*tokens(trial.answers.start_of(trial.name).text)}
    callers = [s.text for s in trial.statements] + [case.code for case in trial.check.marked_cases]
    kept_names.update(re.findall(r"[(,] *(\w+)=", "\n".join([trial.check.setup, *callers])))
    for at, repairs in _ways_to_run(trial):
        repaired = trial if at is None else trial.edited(at, repairs[-1])
        reach = [statement for statement in _within_reach(repaired) if statement.node]
        own = [s for s in repaired.own if s.defines and at in (None, s.part)]
        own = [s for s in own if _is_short_enough(s) and not is_stub(s.node)]
        forms = {} if repairs else {s: Canonical(s.text, kept_names) for s in own}
        given = [Snippet(text, is_given=True) for text in repaired.stand_in_code]
        texts = [forms[s].text if s in forms else s.text for s in reach]
        snippets = (*given, *map(Snippet, texts, _can_run_once(reach)))
        own.sort(key=lambda s: (s.defines not in suspects, s.defines != trial.name))
        for definition in own[: 1 + MOST_HELPERS]:
            versions, form = (
                [trial.program.python(definition.part), *repairs],
                forms.get(definition),
            )
            typed = as_typed(versions[0], versions[-1], definition.start, definition.end)
            place = len(given) + reach.index(definition)
            yield Target(
                versions, definition, Start(snippets, place, form.text if form else typed), form
            )


def _is_short_enough(definition: PlacedStatement) -> bool:
    """Tell whether to search a definition. In a class, only the methods that fail are edited."""
    is_class = isinstance(definition.node, ast.ClassDef)
    return len(definition.text) <= (MOST_IN_A_CLASS if is_class else MOST_CHARACTERS)


def _can_run_once(statements: list[PlacedStatement]) -> Iterator[bool]:
    """Yield for each statement whether it is given, and needs none of the student's to run."""
    own = set[str]()
    for statement in statements:
        is_late = not isinstance(statement.node, ast.FunctionDef) and statement.reads & own
        if is_late or not statement.is_given:
            own |= statement.binds
        yield statement.is_given and not is_late


def _ways_to_run(trial: Trial) -> list[tuple[int | None, list[str]]]:
    """Return the repairs to try so that a student's function runs at all, before a fix is sought.

    Each is the index of a part of the notebook, with its text after each edit that fixes a syntax
    error or a wrong name. `(None, [])` means that no repair is needed.
    """
    if len(trial.syntax_errors) > 1:
        return []
    for part in trial.syntax_errors:
        return [(part, texts) for texts in syntax.repairs(trial.program.python(part))]
    if all(is_stub(s.node) for s in trial.own if trial.name in s.binds):
        return [*_renamings(trial)]
    return [(None, [])]


def _within_reach(trial: Trial) -> list[PlacedStatement]:
    """Return the statements that the function needs, and those that it may have meant to call.

    A fix may add a call: of a function that the model answer uses, or of one that was misspelt.
    """
    before = trial.program.before(trial.name)
    defined = sorted({statement.defines for statement in before} - {""})
    names = {name for s in trial.answers.needed_by(trial.name) for name in s.reads}
    unknown = {name for statement in trial.own for name in statement.reads}.difference(defined)
    for name in sorted(unknown)[:MOST_NAMES]:
        names.update(get_close_matches(name, defined[:MOST_NAMES], 1))
    return needed(before, {*trial.check.depends_on, *names.intersection(defined)}, trial.stand_ins)


def _renamings(trial: Trial) -> Iterator[tuple[int, list[str]]]:
    """Yield each part whose function may be the answer under a wrong name, with that put right."""
    program = trial.program
    found = [s for s in program.before(trial.name) if s.defines and not s.is_given]
    parts = {s.defines: s.part for s in found if s.defines not in program.tasks}
    in_its_cell = [
        n for n in parts if notebook.grade_id(program.parts[parts[n]].cell) == trial.name
    ]
    for name in dict.fromkeys([*get_close_matches(trial.name, parts, 2, 0.7), *in_its_cell[-1:]]):
        renamed = re.sub(rf"\b{name}\b(?=\s*[(:])", trial.name, program.python(parts[name]))
        yield parts[name], [renamed]


def as_typed(old: str, new: str, start: int, end: int) -> str:
    """Return what the student typed in place of lines `start` to `end` of the new text.

    `old` is their code and `new` an edited version, so this is the "before" of an edited function.
    """
    changes = [hunk for hunk in hunks(new, old) if start <= hunk.start <= end >= hunk.end]
    moved = [hunk._replace(start=hunk.start - start, end=hunk.end - start) for hunk in changes]
    return with_hunks("\n".join(new.split("\n")[start:end]), moved)

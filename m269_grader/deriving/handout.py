"""A plain assignment's handout: its release, the coach, and one added cell that loads that."""

import ast
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

import nbformat

import m269_util
from m269_coach import storing
from m269_coach.assertions import comparison_in
from m269_coach.cases import errors_wanted
from m269_coach.watching.briefing import FOLDER, Briefing, Coached, WatchedCell, essence
from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import Authorship
from m269_grader.analysis.names import names_in, parse
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.coach import PACKAGE, coach_code
from m269_grader.diagnosis.cells import studies
from m269_grader.diagnosis.cells.narrowing import names_used
from m269_grader.diagnosis.cells.visible import visible_text
from m269_grader.recording.secrets import tokens_in
from m269_grader.recording.subject import Study, Subject
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.scheme import Scheme
from m269_util import Case, text_of

HELPER = Path(m269_util.__file__)


def hand_out(assignment: Assignment, runner: Runner, coach: str, *, into_release: bool) -> int:
    """Write the zip for students, and return how many new inputs it has.

    If `into_release`, the release gets the same files, for nbgrader's exchange.
    """
    released, scheme = assignment.released(), Scheme.of(assignment)
    is_ours = f"{PACKAGE.name}/__init__.py" in released and HELPER.name not in scheme.support
    earlier = [
        x for x in released if x.startswith(f"{PACKAGE.name}/") or (is_ours and x == HELPER.name)
    ]
    contents = {path: content for path, content in released.items() if path not in earlier}
    learned = studies.of(scheme, runner, for_the_coach=True) if coach != "off" else {}
    if learned:
        contents |= _coach_files(coach, is_name_taken=HELPER.name in contents)
    for stem, study in learned.items():
        briefing = _briefing(scheme, stem, study, searches=coach == "full")
        path = FOLDER.relative_to(PACKAGE.parent) / f"{stem}.json"
        contents[path.as_posix()] = storing.dumps(briefing).encode()
    for stem in assignment.stems:
        given = assignment.released_notebook(stem)
        if (changed := _with_coach(given, stem) if learned else _without_coach(given)) != given:
            text = nbformat.writes(nbformat.reads(notebook.dumps(changed), nbformat.NO_CONVERT))
            contents[f"{stem}.ipynb"] = text.encode(errors="replace")
    files.write(assignment.handout, files.zipped(contents))
    if into_release:
        _replace_release(assignment.folder("release"), released, contents)
    return sum(len(each.practice) for study in learned.values() for each in study.subjects)


def _coach_files(coach: str, *, is_name_taken: bool) -> dict[str, bytes]:
    """Return the coach and the helper that it needs, which goes inside it if it can't go beside."""
    code = coach_code(coach)
    if not is_name_taken:
        return code | {HELPER.name: HELPER.read_bytes()}
    code[f"{PACKAGE.name}/util.py"] = HELPER.read_bytes()
    old, new = HELPER.stem.encode(), f"{PACKAGE.name}.util".encode()
    return {path: content.replace(old, new) for path, content in code.items()}


def _without_coach(given: Notebook) -> Notebook:
    """Return a notebook without the cell that an earlier handout added."""
    return given | {"cells": [*filterfalse(notebook.loads_the_coach, given["cells"])]}


def _with_coach(given: Notebook, stem: str) -> Notebook:
    """Return a notebook with the cell that loads the coach above its first code."""
    cells, added = _without_coach(given)["cells"], notebook.coach_cell(stem)
    if given.get("nbformat_minor", 0) >= 5:
        added["id"] = "m269-coach"
    at = next((at for at, cell in enumerate(cells) if notebook.is_code(cell)), len(cells))
    return given | {"cells": [*cells[:at], added, *cells[at:]]}


def _replace_release(folder: Path, old: dict[str, bytes], new: dict[str, bytes]) -> None:
    """Make the release hold these files. Each keeps its time, to tell if the source is newer."""
    for path in old.keys() - new.keys():
        (folder / path).unlink()
    for path in (each for each, content in new.items() if old.get(each) != content):
        before = (folder / path).stat() if path in old else None
        files.write(folder / path, new[path])
        if before:
            os.utime(folder / path, ns=(before.st_atime_ns, before.st_mtime_ns))
    files.remove_empty_folders(folder / PACKAGE.name)


def _briefing(scheme: Scheme, stem: str, study: Study, *, searches: bool) -> Briefing:
    """Return what the coach may know of one notebook."""
    cells = [cell for cell in scheme.templates[stem]["cells"] if notebook.is_code(cell)]
    cells = [cell | {"source": visible_text(scheme, stem, cell)} for cell in cells]
    given = {
        name for c in cells if not notebook.is_answer(c) for name in names_in(c["source"]).functions
    }
    return Briefing([*_watched_cells(scheme, stem, study, cells)], sorted(given), searches)


def _watched_cells(
    scheme: Scheme, stem: str, study: Study, cells: list[Cell]
) -> Iterator[WatchedCell]:
    """Yield each test cell. One that can't be known by its text gives its new inputs to another."""
    texts, authorship = Counter(essence(cell["source"]) for cell in cells), Authorship(cells, ())
    tests = {
        scheme.checks[stem][notebook.grade_id(c)].name: at
        for at, c in enumerate(cells)
        if notebook.is_check(c)
    }
    known = [
        name
        for name, at in tests.items()
        if texts[essence(cells[at]["source"])] == 1 and cells[at]["source"].strip()
    ]
    for name, at in tests.items():
        cell, check = cells[at], scheme.checks[stem][notebook.grade_id(cells[at])]
        subjects = [each for each in study.subjects if name in each.checks]
        if name not in known:
            subjects = [x for x in subjects if name == x.checks[0] and not {*x.checks} & {*known}]
        coached = [_coached(scheme, stem, _public(each, study), name, known) for each in subjects]
        text = essence(cell["source"]) if name in known else ""
        sides = dict(_sides(authorship, cells[:at], cell | {"source": text}))
        yield WatchedCell(text, check.subjects, coached, sides)


def _public(subject: Subject, study: Study) -> Subject:
    """Return a subject without the visible calls whose results may be answers in themselves.

    A test may only check that a result is near some number, or that it has the right type.
    """

    def is_public(case: Case) -> bool:
        """Tell whether a call has arguments, and students can read all that is in its result."""
        result = (
            "" if errors_wanted(case) else re.sub(r"\w+[(=]", " ", text_of(case.expected.value))
        )
        return f"{subject.name}()" not in case.code and tokens_in(result) <= study.secrets.public

    return replace(subject, visible=[each for each in subject.visible if is_public(each.case)])


def _coached(scheme: Scheme, stem: str, subject: Subject, test: str, known: list[str]) -> Coached:
    """Return a subject's cases for one test cell. The last that is `known` gets any left over."""
    reachable = [each for each in subject.checks if each in known] or [test]
    own = ["", test, *(x for x in subject.checks if x not in known and test == reachable[-1])]
    visible = [case for case, check in subject.visible if check == test]
    new = sorted(
        (case for case, check in subject.practice if check in own), key=lambda x: len(x.code)
    )
    model = scheme.answers[stem]
    definition = studies.definition_for(model, test, subject.name)
    assert definition
    header = subject.name
    if isinstance(definition.node, ast.FunctionDef):
        header += f"({_bare(definition.node.args)})"
    uses = [name for name in names_used([*visible, *new]) if name != subject.name]
    return Coached(subject.name, header, uses, visible, new)


def _bare(parameters: ast.arguments) -> str:
    """Return the names of a function's parameters. Their defaults may be part of the answer."""
    names = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
    required = len(names) - len(parameters.defaults)
    return ", ".join([*names[:required], *(f"{name}=..." for name in names[required:])])


def _sides(authorship: Authorship, earlier: list[Cell], test: Cell) -> Iterator[tuple[int, int]]:
    """Yield the line of each of a cell's assertions, and which side of it is the student's."""
    tree = parse(test["source"])[1]
    for node in ast.walk(tree) if tree else []:
        if isinstance(node, ast.stmt) and comparison_in(node):
            side = authorship.students_side(earlier, test, node.lineno)
            yield from [] if side is None else [(node.lineno, side)]

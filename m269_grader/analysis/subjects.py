"""What each test cell of a plain notebook is about, and what a student would call it."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from m269_grader.analysis import notebook
from m269_grader.analysis.authorship import statements_of
from m269_grader.analysis.names import closure
from m269_grader.analysis.notebook import Cell, grade_id
from m269_grader.analysis.statements import IMPORTS, Statement

HEADING = re.compile(
    r"(?mi)^ {0,3}#{1,6} +(.+)|<h[1-6][^>]*>(.+?)</h|^(.+)\n(?:===+|---+) *$"
    r"|^(?:\*\*|__)((?:question|exercise|problem|task|part|step|q) ?\(?\w.{0,60}?)(?:\*\*|__)"
)
WORTH = re.compile(r"(?i)[(\[] *[\d.,]+ *(points?|pts?|marks?)\.? *[)\]]")
MOST_NAMES, LONGEST_TITLE = 3, 70

Subjects = dict[str, tuple[str, ...]]  # names of functions, classes and variables, by grade id


def answered_in(cell: Cell) -> list[str]:
    """Return the names that an answer cell gives a value, or whose values it changes."""
    found = [s for s in statements_of(cell) if not isinstance(s.node, IMPORTS)]
    return [*dict.fromkeys(name for s in found for name in sorted(set_by(s)))]


def set_by(statement: Statement) -> set[str]:
    """Return the names that a statement binds, or stores something in as `table["x"] = 1` does."""
    is_code = not statement.node or statement.defines
    return statement.binds | (frozenset() if is_code else _stored_in(statement.node))


@lru_cache(maxsize=1024)
def _stored_in(statement: ast.stmt) -> frozenset[str]:
    """Return the names in whose values a statement stores something."""
    changed = set[str]()
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(part, _, ast.Store()) | ast.Attribute(part, _, ast.Store()):
                pass
            case ast.Call(ast.Attribute(part), _, keywords) if any(
                each.arg == "inplace" for each in keywords
            ):
                pass
            case _:
                continue
        changed.update(re.findall(r"^\w+", ast.unparse(part)))
    return frozenset(changed)


def of_each_test(model: Sequence[Cell]) -> Subjects:
    """Return the answers that each test cell of a model answer is there to test.

    They are those that it is the first to use. If there is none, it probably goes on
    from the test above it.
    """
    answers, untested, needs = list[str](), set[str](), dict[str, set[str]]()
    found, last_used, last_subjects = Subjects(), list[str](), list[str]()
    for cell in filter(notebook.is_code, model):
        if notebook.is_answer(cell):
            names = answered_in(cell)
            answers = [*(name for name in answers if name not in names), *names]
            untested.update(names)
            needs = {name: used for name, used in needs.items() if name not in names}
            last_used = []
            continue
        reads = _follow(cell, needs, answers)
        if notebook.is_check(cell):
            spies = {name for statement in statements_of(cell) for name in _taken_away(statement)}
            used = [name for name in answers if name in reads]
            used = [name for name in used if name not in spies] or used
            subjects = [name for name in used if name in untested]
            if not subjects and {*used} <= {*last_used}:
                subjects = [name for name in used if name in last_subjects]
            last_used, last_subjects = used, subjects or used
            found[grade_id(cell)] = (*last_subjects,)
            untested.difference_update(subjects)
    return found


def _taken_away(statement: Statement) -> list[str]:
    """Return the names that a test defines anew or deletes, as it may to see if they are used."""
    deleted = statement.node.targets if isinstance(statement.node, ast.Delete) else []
    return [statement.defines, *map(ast.unparse, deleted)]


def _follow(cell: Cell, needs: dict[str, set[str]], answers: list[str]) -> set[str]:
    """Return the answers that a cell of the instructor's reads, and add its own names to `needs`.

    A name in `needs` stands for those that it was made from, even if an answer once had it too.
    """
    reads = set[str]()
    for statement in statements_of(cell):
        own = statement.binds if isinstance(statement.node, ast.For | ast.With) else set()
        reached = closure(statement.reads - own, needs)
        used = {name for name in reached if name in answers and name not in needs}
        reads |= used
        for name in statement.binds:
            if not (name in answers and _only_puts_back(statement, name, used)):
                needs[name] = (statement.reads if statement.defines else used) - {name}
    return reads


def _only_puts_back(statement: Statement, name: str, used: set[str]) -> bool:
    """Tell whether a test's statement binds an answer's name only to take it away for a while."""
    return name in used or isinstance(statement.node, ast.Delete)


def titles(cells: Sequence[Cell], about: Subjects) -> dict[str, str]:
    """Return a heading for each cell with marks: its section's title, and what it tests.

    `cells` are those that students see. If two would have the same heading, each gets its opening
    comment too, or else a number.
    """
    drafts = dict(_drafts(cells, about))
    by_id, counts = {grade_id(cell): cell for cell in cells}, Counter(drafts.values())
    for name, title in drafts.items():
        if counts[title] > 1 and (comment := _opening_comment(by_id[name])):
            drafts[name] = f"{title} ({comment})"
    counts, seen = Counter(drafts.values()), Counter[str]()
    for name, title in drafts.items():
        seen[title] += 1
        drafts[name] = f"{title} ({seen[title]} of {counts[title]})" if counts[title] > 1 else title
    return drafts


def _drafts(cells: Sequence[Cell], about: Subjects) -> Iterator[tuple[str, str]]:
    """Yield the grade id of each cell with marks, and a heading that others may have too."""
    section = ""
    for cell in cells:
        if not (notebook.is_code(cell) or notebook.is_written(cell)):
            text = re.sub(r"(?s)```.*?```", "", cell["source"])
            section = _tidied("".join(([("",), *HEADING.findall(text)])[-1])) or section
        if notebook.points(cell) is not None:
            name = grade_id(cell)
            subjects = about.get(name, ())
            unsaid = [x for x in subjects if not re.search(rf"\b{x}\b(?!-)", section)][:MOST_NAMES]
            joint = " " if section.endswith(("?", "!")) else ": "
            title = joint.join(filter(None, [section, ", ".join(unsaid)]))
            is_made_up = re.fullmatch(r"cell-[0-9a-f]{8,}", name)  # by nbgrader
            yield name, title or ("A question" if is_made_up else name)


def _opening_comment(cell: Cell) -> str:
    """Return the comment or the docstring with which a test cell starts, if it is short."""
    found = re.match(r"""\s*(?:#+|\"{3}|'{3})\s*(.+?)(\"{3}|'{3})?$""", cell["source"], re.M)
    text = _tidied(found[1]).rstrip(".") if found and notebook.is_check(cell) else ""
    return "" if text.endswith("…") else text


def _tidied(text: str) -> str:
    """Return a heading as plain words, without its markup or its marks."""
    text = re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", WORTH.sub("", text))
    text = " ".join(re.sub(r"<[^>]*>|[*`$]|#+\s*$", "", text).split()).strip(" :.-–—")
    return text if len(text) <= LONGEST_TITLE else f"{text[: LONGEST_TITLE - 1]}…"

"""Which known mistakes the evidence singles out."""

import ast
import copy
import re
from collections.abc import Sequence
from contextlib import suppress

from m269_grader.analysis.statements import DEFINITIONS
from m269_grader.checks.spec import HiddenCheck, Known
from m269_grader.scoring.judge import SLIPS, Judgement
from m269_util import Ending

WORK = (ast.Call, ast.BinOp, ast.Compare, ast.IfExp, ast.comprehension, ast.Assign, ast.AugAssign)


def named(
    check: HiddenCheck, found: Judgement, code: Sequence[ast.stmt], *, alone: bool = False
) -> list[Known]:
    """Return the mistakes in this code. If `alone`, only one that explains every failure."""
    if found.result.right or found.result.not_run or not any(found.failing):
        return []
    if not check.is_lenient:
        return _by_first_format(check, found, code)
    text = ""
    with suppress(RecursionError, ValueError):  # Python can't write out all that it can read
        text = f"{plain(code)}\n{outline(code)}"
    possible = [k for k in check.known if k.name and re.search(k.sign, text)]
    if exact := [each for each in possible if each.prints == found.prints]:
        return exact[:1] if exact[0].sign or not is_common(check, found) else []
    if alone or not found.is_proven:
        return []
    chosen, taken = list[Known](), set[int]()
    for each in sorted(possible, key=lambda each: -len(_same(each, found))):
        same, lost = _same(each, found), {at for at, gist in enumerate(each.prints) if gist}
        is_mostly = 2 * len(same) > len(lost) and all(found.prints[at] for at in lost)
        if is_mostly and not same & taken and (each.sign or _is_telling(check, each, same)):
            chosen.append(each)
            taken |= same
    is_all = all(at in taken for at, gist in enumerate(found.prints) if gist)
    return chosen if is_all or _uses_its_parameters(check.function, code) else []


def _uses_its_parameters(function: str, code: Sequence[ast.stmt]) -> bool:
    """Tell a whole attempt, which may hold one known mistake among others, from a fragment."""
    nodes = [n for each in code if getattr(each, "name", "") == function for n in ast.walk(each)]
    read = {each.id for each in nodes if isinstance(each, ast.Name)}
    return all(each.arg in read for each in nodes if isinstance(each, ast.arg))


def is_common(check: HiddenCheck, found: Judgement) -> bool:
    """Tell whether code that doesn't even try, or any that is slow, would fail in just this way."""
    crowd = [each.prints for each in check.known if not each.name]
    return found.only(Ending.RAISED) or found.is_only_slow or found.prints in crowd


def _same(known: Known, found: Judgement) -> set[int]:
    """Return the requirements that both fail, on the same cases and with the same results."""
    return {at for at, gist in enumerate(known.prints) if gist and gist == found.prints[at]}


def _is_telling(check: HiddenCheck, known: Known, requirements: set[int]) -> bool:
    others = [each for each in check.known if each.name != known.name]
    return any(all(k.prints[at] != known.prints[at] for k in others) for at in requirements)


def _by_first_format(check: HiddenCheck, found: Judgement, code: Sequence[ast.stmt]) -> list[Known]:
    """Those fingerprints tell no error from another, nor printing from doing nothing."""
    works = any(isinstance(node, WORK) for each in code for node in ast.walk(each))
    if not works or any(error.startswith(SLIPS) for error in found.errors):
        return []
    known = [Known(*check.mistakes[p], "", []) for p in found.first_prints if p in check.mistakes]
    return [each for each in known[:1] if found.has_printed or "printed" not in each.name]


def plain(code: Sequence[ast.stmt]) -> str:
    """Return the code as Python itself writes it, without comments or docstrings."""
    return ast.unparse(_stripped(code))


def outline(code: Sequence[ast.stmt]) -> str:
    """Return the last definition's body, with its variables numbered, on one line."""
    functions = [each for each in _stripped(code).body if isinstance(each, DEFINITIONS)]
    if not functions:
        return ""
    names = [each for each in ast.walk(functions[-1]) if isinstance(each, ast.Name)]
    stored = [each.id for each in names if isinstance(each.ctx, ast.Store)]
    parameters = [each for each in ast.walk(functions[-1]) if isinstance(each, ast.arg)]
    variables = [*(each.arg for each in parameters), *stored]
    numbered = {name: f"v{number}" for number, name in enumerate(dict.fromkeys(variables))}
    for parameter in parameters:
        parameter.arg, parameter.annotation = numbered[parameter.arg], None
    for each in names:
        each.id = numbered.get(each.id, each.id)
    return repr(ast.unparse(ast.Module(functions[-1].body, [])))


def _stripped(code: Sequence[ast.stmt]) -> ast.Module:
    tree = ast.Module(copy.deepcopy([*code]), [])
    for node in ast.walk(tree):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return tree

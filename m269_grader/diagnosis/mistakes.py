"""Which known mistakes the evidence singles out."""

import ast
import pickle
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from m269_coach.cases import is_judged_alike
from m269_grader.analysis.statements import DEFINITIONS
from m269_grader.checks.check import Check, KnownMistake
from m269_grader.scoring.judge import Judgement
from m269_util import Ending


def recognise(
    check: Check, found: Judgement, code: Sequence[ast.stmt], *, alone: bool = False
) -> list[KnownMistake]:
    """Return which of the author's known mistakes a student has made, so as to give their hints.

    A mistake matches if it fails the cases in the same way, as their fingerprints show, and the
    code has its `sign`, a regular expression. If `alone`, it must explain every failure.
    """
    if found.result.right or found.result.not_run or not (found.failed and check.known):
        return []
    text = ""
    with suppress(RecursionError, ValueError):  # Python can't write out all that it can read
        text = f"{normalised(code)}\n{outline(code)}"
    possible = [known for known in check.known if known.name and re.search(known.sign, text)]
    if exact := [known for known in possible if known.fingerprints == found.fingerprints]:
        return exact[:1] if exact[0].sign or not is_common(check, found) else []
    if alone or not found.is_proven:
        return []
    matches, explained = _partial_matches(check, possible, found.fingerprints)
    explains_all = explained == _failed_requirements(found.fingerprints)
    return matches if explains_all or _uses_its_parameters(check.name, code) else []


def _partial_matches(
    check: Check, possible: list[KnownMistake], fingerprints: list[str]
) -> tuple[list[KnownMistake], set[int]]:
    """Return the known mistakes that each explain part of a student's failures, and that part.

    It is for code that no one mistake matches, as when it has two bugs. `fingerprints` has a digest
    of how the code fails each requirement, and the part is a set of indexes into that. A mistake
    must mostly fail as the code does. Without a telltale pattern (`sign`), it must fail just so,
    and in a respect that the code's other faults don't touch.
    """
    chosen, explained = list[KnownMistake](), set[int]()
    code_fails = _failed_requirements(fingerprints)
    for mistake in sorted(possible, key=lambda m: -len(_failed_same_way(m, fingerprints))):
        same_failures = _failed_same_way(mistake, fingerprints)
        mistake_fails = _failed_requirements(mistake.fingerprints)
        mostly_matches = 2 * len(same_failures) > len(mistake_fails) and mistake_fails <= code_fails
        is_distinct = mistake.sign or (
            same_failures == mistake_fails
            and _is_unique_in(check, mistake, same_failures)
            and not _are_judged_alike(check, same_failures, code_fails - same_failures)
        )
        if mostly_matches and is_distinct and not same_failures & explained:
            chosen.append(mistake)
            explained |= same_failures
    return chosen, explained


def _failed_requirements(fingerprints: list[str]) -> set[int]:
    """Return the indexes of the requirements that have failures."""
    return {at for at, fingerprint in enumerate(fingerprints) if fingerprint}


def _failed_same_way(known: KnownMistake, fingerprints: list[str]) -> set[int]:
    """Return the indexes of the requirements that a known mistake and some code fail identically.

    A fingerprint is a digest of how one requirement's cases failed, and is empty if none did.
    """
    return {at for at, own in enumerate(known.fingerprints) if own and own == fingerprints[at]}


def _are_judged_alike(check: Check, some: set[int], others: set[int]) -> bool:
    """Tell whether one of some requirements looks at the same thing as one of the others."""
    for one, other in product(
        *([check.requirements[at] for at in each] for each in (some, others))
    ):
        first, second = one.cases[0].expected, other.cases[0].expected
        is_same_kind = type(first) is type(second) and one.is_side_effect == other.is_side_effect
        if is_same_kind and is_judged_alike(first, second):
            return True
    return False


def _is_unique_in(check: Check, known: KnownMistake, requirements: set[int]) -> bool:
    """Tell whether a mistake fails one of these requirements as no other wrong answer does.

    Only then is failing in the same way good evidence that a student has made this very mistake.
    """
    others = [other.fingerprints for other in check.known if other.name != known.name]
    return any(all(other[at] != known.fingerprints[at] for other in others) for at in requirements)


def _uses_its_parameters(function: str, code: Sequence[ast.stmt]) -> bool:
    """Tell whether a function reads all of its parameters, as a whole attempt does.

    One that ignores a parameter is probably unfinished, so a partial likeness to a known mistake is
    weak evidence.
    """
    definitions = [node for node in code if getattr(node, "name", "") == function]
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    return all(node.arg in read for node in nodes if isinstance(node, ast.arg))


def is_common(check: Check, found: Judgement) -> bool:
    """Tell whether code that doesn't even try, or any that is slow, would fail in just this way.

    Such a failure is too common to show, by itself, that a student has made one particular mistake.
    """
    not_trying = [known.fingerprints for known in check.known if not known.name]
    return found.only_ever(Ending.RAISED) or found.is_only_slow or found.fingerprints in not_trying


def normalised(code: Sequence[ast.stmt]) -> str:
    """Return the code as Python itself writes it, without comments or docstrings."""
    return ast.unparse(_without_docstrings(code))


def outline(code: Sequence[ast.stmt]) -> str:
    """Return the last definition's body on one line, with its variables numbered.

    By this, a copy of a known mistake is recognised even if its variables have other names.

    >>> outline(ast.parse("def first(items): return items[0]").body)
    "'return v0[0]'"
    """
    definitions = [node for node in _without_docstrings(code).body if isinstance(node, DEFINITIONS)]
    if not definitions:
        return ""
    nodes = [*ast.walk(definitions[-1])]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = [node for node in nodes if isinstance(node, ast.arg)]
    variables = [parameter.arg for parameter in parameters]
    variables += [name.id for name in names if isinstance(name.ctx, ast.Store)]
    numbered = {name: f"v{number}" for number, name in enumerate(dict.fromkeys(variables))}
    for parameter in parameters:
        parameter.arg, parameter.annotation = numbered[parameter.arg], None
    for name in names:
        name.id = numbered.get(name.id, name.id)
    return repr(ast.unparse(ast.Module(definitions[-1].body, [])))


def _without_docstrings(code: Sequence[ast.stmt]) -> ast.Module:
    """Return a copy of these statements as a module, with no docstrings."""
    tree = ast.Module(pickle.loads(pickle.dumps([*code])), [])  # deepcopy is much slower
    for node in ast.walk(tree):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return tree

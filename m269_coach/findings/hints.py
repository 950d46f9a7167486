"""The words for a known mistake."""

import ast
import builtins
import re
from collections.abc import Sequence
from contextlib import suppress

from m269_coach.findings.evidence import Evidence, OwnCode, as_code
from m269_coach.findings.finding import Finding, Kind


def known_mistake(function: str, name: str, hint: str, code: Sequence[OwnCode]) -> Finding:
    """Return the finding for a mistake, without any sentence that quotes somebody else's code.

    >>> code = [OwnCode("f", "def f(xs): return xs")]
    >>> known_mistake("f", "no copy", "`rest = xs` copies nothing. Try `xs[:]`.", code).hint
    'Try `xs[:]`.'
    """
    own = "\n".join(as_code(each.tree) for each in code)
    sentences = re.findall(r"(?s)(?=\S)(?:`[^`]*`|.)+?(?:[.?!](?=\s)|$)", hint)
    kept = [
        sentence
        for sentence in sentences
        if not any(_is_foreign(quote, own) for quote in re.findall("`([^`]+)`", sentence))
    ]
    text = f"`{function}` behaves like a known mistake: {name}."
    return Finding(Kind.KNOWN_MISTAKE, text, topic=name, hint=" ".join(kept))


def with_mistakes(found: list[Finding], named: list[Finding], evidence: Evidence) -> list[Finding]:
    """Add the known mistakes to the other findings, unless one of those makes them doubtful.

    An author may say that the code's wording hides what it does. And code that doesn't return its
    result, and so goes on to an error, only looks like code that forgot that case.
    """
    kinds = {finding.kind for finding in found}
    has_errors = any(not each.seen.has_returned for each in evidence.failed)
    goes_on = has_errors and not kinds.isdisjoint([Kind.NO_RESULT, Kind.ALWAYS_NONE])
    if Kind.NO_RESULT in kinds:  # which says why it returns None
        found = [each for each in found if each.kind not in (Kind.ALWAYS_NONE, Kind.WRONG_TYPE)]
    return found if Kind.WORDING in kinds or goes_on else [*found, *named]


def _is_foreign(quote: str, own: str) -> bool:
    """Tell whether a quote is a line that the student didn't write, or has variables they lack.

    A bare name may be a task's, and an example with no variables is anybody's.
    """
    with suppress(SyntaxError):
        match ast.parse(quote).body:
            case [ast.Expr(ast.Name() | ast.Call(ast.Name(), []))]:
                return False
            case [ast.Expr(value)]:
                names = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
                return not names <= {*re.findall(r"\w+", own), *vars(builtins)}
            case [ast.Assign() | ast.AugAssign() | ast.Return(value=ast.expr()) as statement]:
                return as_code(statement) not in own
    return False

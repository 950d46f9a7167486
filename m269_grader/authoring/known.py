"""How each known mistake behaves, and how answers do that don't even try."""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from m269_grader.analysis.statements import needed, statements
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.checks.spec import HiddenCheck, Known
from m269_grader.course.errors import BadCheck, Unreadable
from m269_grader.diagnosis import mistakes
from m269_grader.sandbox.protocol import Code, Restart, Step, steady
from m269_grader.sandbox.runner import Runner
from m269_grader.scoring.judge import Judgement, judge
from m269_grader.scoring.program import Program
from m269_util import Ending
from solutions import Check, Mistake

WRONG = "wrong_answer"  # under a name of its own, a mistake can call the right one
FEW_CASES = 100  # on so few, even more answers that don't try can match a mistake by chance
DEFAULTS = range(1, 11)  # that a student might put in place of the stub's


class Version(NamedTuple):
    """A wrong answer, as a student would hand it in. One that `is_declared` is the author's own."""

    text: str
    mistake: Mistake | None = None
    sign: str = ""
    is_declared: bool = False
    is_afresh: bool = False


class Taught(NamedTuple):
    """A wrong answer that a check has learned, and the cases that it fails, by requirement."""

    text: str
    known: Known
    failing: list[dict[int, Ending]]
    is_signed_by_copy: bool  # its sign is its own code


def learn(
    hidden: HiddenCheck, check: Check, material: Material, program: Program, runner: Runner
) -> list[Taught]:
    """Fill in what `hidden` knows."""
    if not (mistakes := material.exercise.mistakes_in(check.function)):
        return []
    versions = [*_crowd(hidden, check), *(v for each in mistakes for v in _versions(each, check))]
    versions.sort(key=lambda each: bool(each.mistake) and not each.is_declared)
    steps: list[Step] = []  # one job, since a kernel is slow to start
    used = needed(program.before(hidden.function), {*hidden.uses}) if hidden.uses else []
    lead = "\n".join(each.text for each in used)
    for each in versions:
        calls = hidden.calls._replace(defined_as=WRONG, afresh=[each.text] * each.is_afresh)
        steps += [Restart(), Code(lead, is_given=True), Code(each.text), calls]
    [seen], taught = runner.do([steps], material.beside), []
    if isinstance(seen, Unreadable):
        raise BadCheck(seen)
    for version, gave in zip(versions, seen[3::4]):
        count, found = len(hidden.known), judge(hidden, gave.observed)
        _add(hidden, version, found, material)
        for known in hidden.known[count:]:
            text = f"{lead}\n{version.text}"
            taught.append(Taught(text, known, found.failing, known.sign != version.sign))
    return taught


def _add(hidden: HiddenCheck, version: Version, found: Judgement, material: Material) -> None:
    if not (mistake := version.mistake):
        hidden.known.append(Known("", "", "", found.prints))
        return
    twins = [
        k for k in hidden.known if k.prints == found.prints and k.name not in ("", mistake.name)
    ]
    if version.is_declared and found.result.right:
        raise BadCheck(f"the mistake {mistake.name!r} loses no marks. Add a case that shows it")
    if version.is_declared and any(not (version.sign and each.sign) for each in twins):
        both = f"{mistake.name!r} and {twins[0].name!r}"
        raise BadCheck(f"no case tells the mistakes {both} apart. Add one")
    sign, code = version.sign, ast.parse(version.text.replace(WRONG, hidden.function)).body
    if version.is_declared and not re.search(sign, mistakes.plain(code)):
        raise BadCheck(f"the code of the mistake {mistake.name!r} doesn't have its own sign")
    if not sign and mistakes.is_common(hidden, found):
        sign = re.escape(mistakes.outline(code))
        others = "is too slow in any way" if found.is_only_slow else "doesn't try"
        like = f"the mistake {mistake.name!r} fails just like code that {others}"
        advice = "so only a copy of it is named. Give it a sign."
        material.warnings.extend([f"{like}, {advice}"] * version.is_declared)
    if any(found.prints) and (version.sign or not twins):
        hidden.known.append(Known(mistake.name, mistake.hint, sign, found.prints))


def _crowd(hidden: HiddenCheck, check: Check) -> list[Version]:
    """Return answers that give nothing, a constant, an argument, or one end of an argument."""
    if isinstance(check.function, type):
        codes = "\n".join(case.code for group in hidden.cases for case in group)
        names = sorted({"__init__", *re.findall(r"\.(\w+)\(", codes)})
        idle = "".join(
            f"\n def {name}(*args): return {'None' if name == '__init__' else '%s'}"
            for name in names
        )
        return [Version(f"class {WRONG}:{idle.replace('%s', x)}") for x in ("None", "0", "[]")]
    signature = inspect.signature(check.function)
    values = Counter(
        steady(c.right[0]) for group in hidden.cases for c in group if not (c.keys or c.series)
    )
    results = ["None", "[]", "0", "False", "True", *(text for text, _ in values.most_common(3))]
    shapes = ["{}", "{}[0]", *["{}[-1]", "min({})", "max({})"] * (values.total() < FEW_CASES)]
    results += [
        each.format(f"args[{n}]") for n in range(len(signature.parameters)) for each in shapes
    ]
    results = results if values else results[:1]
    return [Version(f"def {WRONG}(*args): return {x}") for x in dict.fromkeys(results)]


def _versions(mistake: Mistake, check: Check) -> Iterator[Version]:
    """Yield the mistake. If it changes a default number, yield it with every other too."""
    name = check.function.__name__
    text = excerpt(mistake.function, (), check.function).whole(WRONG)
    try:
        re.compile(mistake.sign)
    except re.error as error:
        raise BadCheck(
            f"the sign of the mistake {mistake.name!r} isn't a pattern: {error}"
        ) from None
    yield Version(text, mistake, mistake.sign, is_declared=True)
    if any(each.may_keep_state for each in statements(text)):
        yield Version(text, mistake, mistake.sign, is_afresh=True)
    theirs, ours = (
        getattr(inspect.unwrap(each), "__defaults__", ()) or ()
        for each in (mistake.function, check.function)
    )
    for at, (wrong, right) in enumerate(zip(theirs[::-1], ours[::-1]), start=1):
        for value in DEFAULTS if type(wrong) is type(right) is int and wrong != right else ():
            *above, function = ast.parse(text).body
            assert isinstance(function, ast.FunctionDef)
            function.args.defaults[-at] = ast.Constant(value)
            other = ast.unparse(ast.Module([*above, function], []))
            yield Version(other, mistake, rf"def {name}\(.*=\s*{value}\b")

"""Making new cases from the listed ones. It runs the model answer, so call it in the sandbox."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import NamedTuple, TypeVar

from m269_coach import storing
from m269_coach.cases import Transcript, game_of, is_growth
from m269_coach.fixes.bench import PASSED, Bench, Start
from m269_coach.fixes.edits import expressions, statements
from m269_coach.fixes.edits.definition import LIKELY
from m269_grader.inputs.scripts import Domain, Script, code_and_keys, script_of
from m269_util import Caller, Case, Equals, Observation, Raises, Valid, agree, is_plain

MOST_CASES, MOST_TRIES = 80, 1500
MOST_EXAMPLES = 150  # listed cases, from which the allowed inputs are inferred
LONGEST_CODE = 600  # characters, of a case that is varied
MOST_STEPS, ALL_STEPS = 3000, 40_000  # of the model answer, for one new case and for all
MOST_MUTANTS = 150
Item = TypeVar("Item")


class Source(NamedTuple):
    """What new cases are made from: a function's listed cases, and its model answer."""

    function: str
    setup: str  # Python that defines the other names in the cases
    cases: Sequence[Sequence[Case]]  # for each requirement
    answer: Start
    uses: Sequence[str] = ()  # the other definitions that the cases name


def new_cases(source: Source, bench: Bench, most: int = MOST_CASES, seed: int = 0) -> list[Case]:
    """Return cases that are like the listed ones, boundaries first, with the model's results.

    `bench` has the model answer loaded.
    """
    listed = [case for group in source.cases for case in group if not is_growth(case)]
    known = {(ast.unparse(ast.parse(case.code)), *case.keys) for case in listed}
    # Where an author lists other right results, the model answer's isn't the only one.
    exact = [each for each in source.cases if not any(getattr(c.expected, "also", 0) for c in each)]
    examples = spread([case for case in listed if len(case.code) <= LONGEST_CODE], MOST_EXAMPLES)
    scripts = {id(case): script_of(case, bench.setup) for case in examples}
    groups = [[(c, scripts[id(c)]) for c in group if id(c) in scripts] for group in exact]
    if not (groups := [group for group in groups if group]):
        return []
    domain, random = Domain([*scripts.values()]), Random(seed)
    known |= {(code, *keys) for code, keys in map(code_and_keys, scripts.values())}
    found, steps_left = list[Case](), ALL_STEPS * most // MOST_CASES
    drafts = chain(islice(_at_boundaries(groups, domain), most), _at_random(groups, domain, random))
    for like, script in islice(drafts, MOST_TRIES * most // MOST_CASES):
        code, keys = code_and_keys(script)
        if (code, *keys) in known or not domain.allows(script):
            continue
        known.add((code, *keys))
        seen, steps = bench.observe(code, keys, MOST_STEPS)
        steps_left -= steps
        if steps <= MOST_STEPS and (case := _as_case(like, script, seen)):
            is_steady = agree(bench.observe(code, keys, MOST_STEPS)[0].value, seen.value)
            found += [case] if is_steady and bench.run(case, MOST_STEPS).closeness == PASSED else []
        if len(found) == most or steps_left < 0:
            break
    return found


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Return at most so many of the items, at even intervals."""
    return [*items[:: len(items) // (most + 1) + 1][:most]]


Draft = tuple[Case, Script]  # a listed case whose judge it takes, and the new script


def with_value(script: Script, at: int, number: int, value: object) -> Script:
    """Return a script with another value in one slot of one statement."""
    slots = [*script[at].slots]
    slots[number] = slots[number]._replace(value=value)
    return [*script[:at], script[at]._replace(slots=slots), *script[at + 1 :]]


def places_in(script: Script) -> list[tuple[int, int]]:
    """Return the index of each slot's statement, and its own index there."""
    return [(at, n) for at, statement in enumerate(script) for n in range(len(statement.slots))]


def _at_boundaries(groups: list[list[Draft]], domain: Domain) -> Iterator[Draft]:
    """Yield a case of each requirement with each of its inputs, in turn, at an extreme."""
    for like, script in (group[len(group) // 2] for group in groups):
        for at, number in places_in(script)[:4]:
            role, value = script[at].slots[number]
            for extreme in domain.shapes[role].boundaries(value):
                yield like, with_value(script, at, number, extreme)


def _at_random(groups: list[list[Draft]], domain: Domain, random: Random) -> Iterator[Draft]:
    """Yield, without end, listed cases after a few changes that each keep the inputs allowed."""
    while True:
        like, script = random.choice(random.choice(groups))
        for _ in range(random.randint(1, 6)):
            changed = _changed(script, random.choice(random.choice(groups))[1], domain, random)
            script = changed if domain.allows(changed) else script
        yield like, script


def _changed(script: Script, other: Script, domain: Domain, random: Random) -> Script:
    """Return a script with one input varied, all made longer, or a step of another's put in."""
    chance, steps = random.random(), [each for each in other[1:-1] if each.text]
    if chance < 0.4 and steps and len(script) > 1 and script[0].text:
        at = random.randrange(1, len(script))
        kept = min(at + random.randrange(2), len(script) - 1)
        return [*script[:at], random.choice(steps), *script[kept:]]
    places = places_in(script)
    for at, number in places if chance > 0.9 else random.sample(places, min(len(places), 1)):
        role, value = script[at].slots[number]
        vary = domain.shapes[role].longer if chance > 0.9 else domain.shapes[role].varied
        script = with_value(script, at, number, vary(value, random))
    return script


def _as_case(like: Case, script: Script, seen: Observation) -> Case | None:
    """Return a case that expects what the model answer did, and is judged `like` a listed one."""
    (code, keys), expected = code_and_keys(script), like.expected
    if isinstance(expected, Raises):
        return Case(code, expected)  # it is dropped unless the model answer passes it
    if seen.fault(keys) or not is_plain(seen.value):
        return None
    if isinstance(expected, Transcript):
        return Case(code, replace(expected, value=game_of(seen, keys)), keys)
    if isinstance(expected, Equals):
        return Case(code, replace(expected, value=seen.value), keys)
    inputs = [slot.value for slot in script[0].slots]
    if isinstance(expected, Valid) and len(script) == 1 and len(like.inputs or ()) == len(inputs):
        return Case(code, replace(expected, value=seen.value), inputs=inputs)
    return None


def mutants(bench: Bench, answer: Start, cases: Sequence[tuple[Case, int]]) -> list[str]:
    """Return some copies of the model answer with one small edit each, where these cases go."""
    parts = bench.inspect(answer.at, answer.snippets[answer.at].text, cases).parts()
    makers = expressions.edits, statements.edits
    edits = [edit for part in parts for make in makers for edit in make(part, [])]
    texts = [*dict.fromkeys(text for tier, text in edits if tier == LIKELY)]
    return texts[:: len(texts) // MOST_MUTANTS + 1]


def telling(
    source: Source, bench: Bench, new: Sequence[Case], known: Sequence[Case]
) -> list[tuple[Case, str]]:
    """Return a few new cases, each with a mutant that it catches and the `known` cases miss."""
    chosen: list[tuple[Case, str]] = []

    def fails(case: Case) -> bool:
        """Tell whether the mutant that is loaded fails a case."""
        return bench.run(case, 4 * MOST_STEPS).closeness < PASSED

    for text in mutants(bench, source.answer, [(case, MOST_STEPS) for case in new]):
        is_missed = bench.load(source.answer.at, text) and not any(fails(c) for c, _ in chosen)
        if is_missed and (case := next(filter(fails, new), None)) and not any(map(fails, known)):
            chosen.append((case, text))
    return chosen


def as_json(source: Source, beat: Callable[[], object]) -> str:
    """Return a function's new cases, stored. `beat` is a sign of life."""
    caller = Caller({}, is_watching=False)
    with caller.limited(lambda: bool(beat()) and False, scripted=True):
        bench = Bench(
            caller, source.function, source.setup, source.answer.snippets, uses=source.uses
        )
        bench.load(source.answer.at, source.answer.snippets[source.answer.at].text)
        return storing.dumps(new_cases(source, bench))

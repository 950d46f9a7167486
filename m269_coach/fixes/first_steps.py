"""Where to start, when no whole fix is found: a change that puts a case right and breaks none.

Many edits put one case right by luck. But if a change comes near to a fix, each of its parts is
probably at a fault. So the versions that came closest are the *guides*, and their parts are tried.
"""

from collections.abc import Callable, Sequence

from m269_coach.fixes.bench import PASSED, Result
from m269_coach.fixes.likeness import drift, has_foreign_call
from m269_coach.fixes.size import measure
from m269_coach.fixes.task import MOST_FOUND, Found
from m269_coach.fixes.trying import FAILING, PASSING, Screener, Version

MOST_GUIDES = 16
MOST_LISTED, MOST_NEW = 40, 25  # cases, on which they are compared
MOST_WORK = 1_500_000


def first_steps(
    screener: Screener,
    roots: Sequence[Version],
    closer: Sequence[Version],
    is_late: Callable[[], bool],
) -> list[Found]:
    """Return the likeliest first steps, and then the best of the `roots` as it stands."""
    cases = [
        *dict.fromkeys([*screener.screen, *screener.listed[:MOST_LISTED], *screener.new[:MOST_NEW]])
    ]
    screen, end = screener.screen[: FAILING + PASSING], screener.work + MOST_WORK

    def passed(version: Version) -> set[int]:
        """Return the numbers of the cases that a version passes."""
        screener.failures(version, [n for n in cases if n not in version.results], most=len(cases))
        return {n for n, result in version.results.items() if result.closeness == PASSED} & {*cases}

    guides: list[Version] = []
    for version in sorted(closer, key=lambda each: -_promise(each, screen))[:MOST_GUIDES]:
        if len(guides) < 2 or (screener.work < end and not is_late()):
            passed(version)
            guides.append(version)
    guides.sort(key=lambda each: _strangeness(each, screener.model_text) - _promise(each, cases))
    found: dict[str, Found] = {}
    for guide in guides:
        before = passed(roots[guide.start])
        parts = (part for size in (1, 2, 3) for part in guide.parts(size) if screener.load(part))
        steps = [part for part in parts if before <= passed(part)]
        steps = [part for part in steps if (passed(part) - before).intersection(screener.listed)]
        if steps:
            best = min(steps, key=lambda part: (part.cost, -len(passed(part))))
            found.setdefault(best.text, Found(best.start, [best.text], is_whole=False))
        if len(found) == MOST_FOUND or screener.work > end + MOST_WORK or is_late():
            break
    root = max(roots, key=lambda version: len(passed(version)))
    return [*found.values(), Found(root.start, [], is_whole=False)]


def _promise(version: Version, cases: Sequence[int]) -> float:
    """Return how near a version is to passing these cases, less how unlikely its edits are."""
    scores = [version.results.get(number, Result(0, "", 0)).closeness for number in cases]
    near = sum(score if score == PASSED else score * 0.5 for score in scores) / len(scores)
    return near - 0.01 * version.cost - 0.03 * version.smells


def _strangeness(version: Version, model: str) -> float:
    """Return how much a version's edits add, and how far they lead from the model answer's way."""
    before, after = version.texts[0], version.text
    away = 0.3 * drift(before, after, model) + 0.1 * has_foreign_call(before, after, model)
    return away + 0.003 * measure(before, after).words

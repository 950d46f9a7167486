"""Put unseen wrong answers into the handouts, and print what the coach makes of them."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from m269_grader.authoring.build import build
from m269_grader.authoring.exercises import Material, built_in, in_folder
from m269_grader.course.assignment import Assignment
from m269_grader.demo.students import Simulator
from m269_grader.opening import open_assignment
from tools import handout
from tools.samples import TEXTBOOK, Answer, answers, handed_in, marked

TARGET = 0.9  # of the fixes found in the notebook must pass the hidden cases
MOST_EXTRA = {"passing": 0.3, "failing": 3.0}  # seconds


class Tried(NamedTuple):
    """How an answer did in the notebook, and how many more seconds the coach took there."""

    shown: handout.Shown
    bare: handout.Shown  # with no coach
    is_fix_right: bool = False

    @property
    def extra(self) -> float:
        """The seconds that the coach added."""
        return self.shown.seconds - self.bare.seconds


def try_all(
    material: Material, full: Assignment, off: Assignment, given: list[Answer]
) -> list[Tried]:
    """Run each answer's check with the coach and without, and mark each fix that was found."""
    student = Simulator(material, full.released_notebook(full.name))
    jobs = [handout.up_to_check(handed_in(each, student), each.function) for each in given]
    shown, bare = handout.run(full, jobs), handout.run(off, jobs)
    fixed = {
        number: answer._replace(cell=answer.cell.replace(*each.fix[2:]))
        for number, (answer, each) in enumerate(zip(given, shown))
        if each.fix
    }
    right = {
        a for a, result in marked(full, material, [*fixed.values()], explains=False) if result.right
    }
    return [Tried(*pair, fixed.get(n) in right) for n, pair in enumerate(zip(shown, bare))]


def main() -> None:
    """Print the figures. Fail if too many fixes are false, or the coach is slow."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, default=TEXTBOOK)
    folder = parser.parse_args().folder
    wrong, right = list[Tried](), list[Tried]()
    with TemporaryDirectory() as home:
        materials = [*built_in(), *in_folder(folder)]
        full = build(Path(home, "full"), materials)
        off = build(Path(home, "off"), [Material(m.path, m.exercise, "off") for m in materials])
        for each in materials:
            both = open_assignment(full, each.name), open_assignment(off, each.name)
            own = [answer for answer in answers(folder) if answer.exercise == each.name]
            good = [Answer(each.name, f, 0, x) for f, x in Simulator(each, {}).right().items()]
            found = try_all(each, *both, [*good, *own])
            right, wrong = right + found[: len(good)], wrong + found[len(good) :]
    fixes = [each.is_fix_right for each in wrong if each.shown.fix]
    passed = [sum(getattr(each, how).has_passed for each in wrong) for how in ("bare", "shown")]
    print(
        f"Of {len(wrong)} wrong answers, {passed[0]} pass with no coach, and {passed[1]} with it."
    )
    print(f"It finds {len(fixes)} fixes, and {sum(fixes) / len(fixes):.0%} pass the hidden cases.")
    errors = []
    if sum(fixes) < TARGET * len(fixes):
        errors.append(f"That is less than {TARGET:.0%}.")
    for (kind, most), found in zip(MOST_EXTRA.items(), (right, wrong)):
        extra = [each.extra for each in found]
        print(f"A {kind} check takes {median(extra):.2f} s more, and at most {max(extra):.2f} s.")
        if max(extra) > most:
            errors.append(f"A {kind} check took over {most} s more.")
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()

"""Simulated students, made from an exercise's own right answers and known mistakes."""

import copy
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Notebook
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material


@dataclass(frozen=True)
class Simulator:
    """Fills in the handout of one exercise."""

    material: Material
    handout: Notebook

    def right(self, *, alternative: bool = False) -> dict[str, str]:
        """Return the text of a right answer for each function, class and table."""
        exercise, answers = self.material.exercise, {}
        for check in exercise.checks:
            name = check.function.__name__
            other = getattr(exercise.alternatives, name, None) if alternative else None
            answers[name] = excerpt(other or check.function, self.material.provided).whole(name)
        for table in exercise.tables:
            answers[table.name] = f"{table.name} = [{table.model}]"
        return answers

    def mistakes(self) -> list[tuple[str, str, str]]:
        """Return each known mistake's function, name and text."""
        exercise = self.material.exercise
        return [
            (
                name,
                each.name,
                excerpt(each.function, self.material.provided, each.answer).whole(name),
            )
            for check in exercise.checks
            for each in exercise.mistakes_in(check.function)
            if (name := check.function.__name__)
        ]

    def work(self, answers: Mapping[str, str]) -> Notebook:
        """Return the handout with these texts, by function or by a written answer's grade_id."""
        filled = copy.deepcopy(self.handout)
        for cell in filled["cells"]:
            if notebook.is_by_hand(cell):
                cell["source"] = answers.get(notebook.grade_id(cell), cell["source"])
            elif notebook.is_answer(cell):
                for name in names_in(cell["source"]).needs.keys() & answers.keys():
                    above = re.split(rf"(?m)^(?:def |class )?{name}\b", cell["source"])[0]
                    cell["source"] = above + answers[name]
        return filled

    def a_class(self, size: int, seed: int = 0) -> list[Notebook]:
        """Return work in which no two files are alike, and every third is wrong or blank."""
        random, mistakes = Random(seed), self.mistakes()
        random.shuffle(mistakes)
        rights = [self.right(), self.right(alternative=True)]
        written = {name: each.model for name, each in self.material.exercise.written.items()}
        works = []
        for number in range(size):
            answers = random.choice(rights) | written
            if number % 30 == 5 or (number % 3 == 2 and not mistakes):
                answers = {}
            elif number % 3 == 2:  # as in a real class, a few mistakes are common
                function, _, text = mistakes[int(len(mistakes) * random.random() ** 3)]
                answers[function] = text
            code = {k: f"{v}\n# simulated {number}" for k, v in answers.items() if k not in written}
            scratch = notebook.new_cell("code", f"attempt = {number}") | {"id": "scratch"}
            works.append(self.work(answers | code))
            works[-1]["cells"].append(scratch)
        return works


def saved(work: Notebook) -> bytes:
    """Return the file that Jupyter would save."""
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in work["cells"]]
    return json.dumps(work | {"cells": cells}, indent=1, ensure_ascii=False).encode()

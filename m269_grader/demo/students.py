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
    """Fills in the handout of one exercise, as right or mistaken students would.

    >>> from m269_grader.authoring.exercises import built_in
    >>> material = next(iter(built_in()))
    >>> simulator = Simulator(material, handout=material.notebook)
    >>> simulator.work(simulator.right()) == material.notebook
    False
    >>> len(simulator.a_class(3))
    3
    """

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
        """Return each known mistake as its function's name, its own name and its code."""
        exercise, provided = self.material.exercise, self.material.provided
        mistakes = []
        for check in exercise.checks:
            function = check.function.__name__
            for mistake in exercise.mistakes_in(check.function):
                code = excerpt(mistake.function, provided, mistake.answer).whole(function)
                mistakes.append((function, mistake.name, code))
        return mistakes

    def work(self, answers: Mapping[str, str]) -> Notebook:
        """Return the handout filled in with `answers`, keyed by function name or grade_id."""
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
        """Return a class's notebooks, with no two alike and every third wrong or blank."""
        random, mistakes = Random(seed), self.mistakes()
        random.shuffle(mistakes)
        right_answers = [self.right(), self.right(alternative=True)]
        written = {name: answer.model for name, answer in self.material.exercise.written.items()}
        works = []
        for number in range(size):
            answers = random.choice(right_answers) | written
            is_wrong = number % 3 == 2
            if number % 30 == 5 or (is_wrong and not mistakes):
                answers = {}
            elif is_wrong:  # as in a real class, a few mistakes are common
                function, _, code = mistakes[int(len(mistakes) * random.random() ** 3)]
                answers[function] = code
            works.append(self._unique_work(answers, number))
        return works

    def _unique_work(self, answers: Mapping[str, str], number: int) -> Notebook:
        """Return the filled handout, made unique by a numbered comment and a scratch cell."""
        commented = {
            name: f"{code}\n# simulated {number}"
            for name, code in answers.items()
            if name not in self.material.exercise.written
        }
        work = self.work({**answers, **commented})
        work["cells"].append(notebook.new_cell("code", f"attempt = {number}") | {"id": "scratch"})
        return work


def saved(work: Notebook) -> bytes:
    """Return the bytes of the file that Jupyter would save for a notebook."""
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in work["cells"]]
    return json.dumps(work | {"cells": cells}, indent=1, ensure_ascii=False).encode()

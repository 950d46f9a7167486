"""The plot and the board of the Mastermind solver. You needn't read or change this.

All that it knows about replies and candidates comes from your own `split`.
"""

import html
import random
import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from itertools import permutations
from typing import Any, TypeVar

import ipywidgets as widgets
from IPython.display import Image, display
from matplotlib.figure import Figure

Function = TypeVar("Function", bound=Callable[..., Any])
Code = tuple[str, ...]
Split = Callable[[Code, list[Code]], Mapping[tuple[int, int], list[Code]]]
Strategy = Callable[[list[Code], list[Code]], Code]

PAINTS = {
    "R": "#ff7b72",
    "O": "#ffb057",
    "Y": "#ffe866",
    "G": "#7ee08a",
    "B": "#79b8ff",
    "V": "#d2a8ff",
}
CODES: list[Code] = sorted(permutations(PAINTS, 4))
BEST_TOTAL = 1446
MOST_GUESSES = 10


def guesses_needed(strategy: Strategy, split: Split) -> Counter[int]:
    """Count the codes that take 1 guess, 2 guesses and so on, visiting each position once."""
    needed: Counter[int] = Counter()
    strategy, split = _now(strategy), _now(split)
    positions = [(CODES, 1)]
    while positions:
        candidates, number = positions.pop()
        if number > MOST_GUESSES:
            raise ValueError(f"a code is still not found after {MOST_GUESSES} guesses")
        groups = split(strategy(candidates[:], CODES[:]), candidates[:])
        if sum(map(len, groups.values())) != len(candidates):
            raise ValueError("split must put each candidate in exactly one group")
        for reply, group in groups.items():
            if reply == (4, 4):
                needed[number] += len(group)
            elif group:
                positions.append((group, number + 1))
    return needed


def _now(function: Function) -> Function:
    """Return a function as the notebook has it now, since it may have been fixed."""
    name = getattr(function, "__name__", "")
    latest: Function = getattr(function, "__globals__", {}).get(name, function)
    return latest if callable(latest) else function


def _why(error: Exception) -> str:
    if isinstance(error, NotImplementedError):
        stub = traceback.extract_tb(error.__traceback__)[-1].name
        return f"{stub} is not attempted yet. Write it, run its cell, and try again."
    return f"{type(error).__name__}: {error}. Do all the checks above pass?"


def plot_guesses(strategies: Mapping[str, Strategy], split: Split) -> None:
    """Plot the guesses that each strategy needs over all 360 codes."""
    found = {}
    for name, strategy in strategies.items():
        try:
            found[name] = guesses_needed(strategy, split)
        except Exception as error:
            print(f"No plot for {name}: {_why(error)}")
    if not found:
        return
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    games, totals = figure.subplots(1, 2, width_ratios=[3, 2])
    width = 0.8 / len(found)
    for at, (name, needed) in enumerate(found.items()):
        look = {"color": f"C{at}", "hatch": ["", "//", ".."][at % 3], "edgecolor": "white"}
        places = [number - 0.4 + (at + 0.5) * width for number in needed]
        games.bar_label(games.bar(places, needed.values(), width, label=name, **look), fontsize=7)
        total = sum(number * codes for number, codes in needed.items())
        totals.plot(total, name, "o", color=f"C{at}")
        totals.annotate(str(total), (total, at), (6, -3), textcoords="offset points")
    games.set(xlabel="guesses needed", ylabel="codes")
    games.legend(loc="upper left")
    totals.axvline(BEST_TOTAL, color="black", linestyle="--")
    totals.set(xlabel="guesses for all 360 codes", title=f"best possible: {BEST_TOTAL} (dashed)")
    totals.margins(0.25)
    totals.invert_yaxis()
    picture = BytesIO()
    figure.savefig(picture, format="png")
    display(Image(picture.getvalue(), alt="The guesses that each strategy needs"))


def _pegs(code: Code) -> str:
    style = "display:inline-block;width:2em;line-height:2em;margin:2px;border-radius:50%"
    style += ";text-align:center;color:black;background:"
    return "".join(
        f'<b style="{style}{PAINTS.get(peg, "#ccc")}">{html.escape(peg)}</b>' for peg in code
    )


class _Board:
    """One game at a time: the solver's, or the student's own."""

    WATCH, PLAY = "My solver guesses", "I guess"

    def __init__(self, strategies: Mapping[str, Strategy], split: Split) -> None:
        self.split = split
        self.mode = widgets.ToggleButtons(options=[self.WATCH, self.PLAY])
        self.strategy = widgets.Dropdown(options=[*strategies.items()], description="Strategy")
        self.pegs = {peg: self.button(peg, partial(self.pick, peg), "3em") for peg in PAINTS}
        for peg, button in self.pegs.items():
            button.style.button_color, button.style.text_color = PAINTS[peg], "black"
        self.undo = self.button("Undo", lambda: self.picked.pop())
        self.next = self.button("Next guess", self.solver_guesses)
        self.screen = widgets.HTML()
        actions = [self.undo, self.next, self.button("New game", self.start)]
        rows = [[self.mode, self.strategy], [*self.pegs.values(), *actions]]
        boxes = [widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows]
        self.view = widgets.VBox([*boxes, self.screen])
        for chooser in (self.mode, self.strategy):
            chooser.observe(lambda _: self.do(self.start), "value")
        self.do(self.start)

    def button(
        self, label: str, action: Callable[[], object], width: str = "8em"
    ) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": width})
        button.on_click(lambda _: self.do(action))
        return button

    def start(self) -> None:
        self.hidden = random.choice(CODES) if self.mode.value == self.PLAY else None
        self.candidates, self.found = CODES[:], False
        self.picked: list[str] = []
        self.rows: list[str] = []

    def pick(self, peg: str) -> None:
        if peg in self.picked or self.found:  # a quick second click
            return
        self.picked.append(peg)
        if len(self.picked) == 4:
            code, self.picked = tuple(self.picked), []
            if self.hidden:
                self.guess(code)
            else:
                self.hidden = code

    def solver_guesses(self) -> None:
        if not self.found:
            self.guess(_now(self.strategy.value)(self.candidates[:], CODES[:]))

    def guess(self, code: Code) -> None:
        for (col, pos), group in _now(self.split)(code, self.candidates).items():
            if self.hidden in group:
                self.candidates, self.found = group, code == self.hidden
                left = "found!" if self.found else f"{len(group)} left"
                self.rows.append(f"{_pegs(code)} {col} correct, {pos} in position: <b>{left}</b>")
                return
        raise ValueError("split left the hidden code out of every group")

    def do(self, action: Callable[[], object]) -> None:
        """Carry out a click, and show the board again."""
        trouble = []
        try:
            action()
        except Exception as error:
            trouble = [html.escape(f"The board can't go on: {_why(error)}")]
        watching = self.mode.value == self.WATCH
        solving = watching and self.hidden is not None
        for peg, button in self.pegs.items():
            button.disabled = solving or self.found or peg in self.picked
        self.undo.disabled, self.next.disabled = not self.picked, self.found or not solving
        self.strategy.disabled = not watching
        lines = [f"{_pegs(self.hidden)} is your code"] if watching and self.hidden else []
        lines += [f"{len(CODES)} candidates at the start", *self.rows]
        if self.found:
            lines.append(f"<b>Found with guess number {len(self.rows)}.</b>")
        elif solving:
            lines.append("Press <i>Next guess</i>.")
        else:
            blanks = _pegs((*self.picked, *"????")[:4])
            lines.append(f"{blanks} Click four colours: your {'code' if watching else 'guess'}.")
        self.screen.value = "".join(f"<div>{line}</div>" for line in lines + trouble)


def show_board(strategies: Mapping[str, Strategy], split: Split) -> None:
    """Show the board. None of your code runs until you click."""
    print("No board below, or no answer to a click? Choose Run > Run All Cells.")
    display(_Board(strategies, split).view)

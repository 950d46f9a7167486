"""The plots and the game of the Iocane rematch. You needn't read or change this."""

import html
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from io import BytesIO
from itertools import accumulate, cycle
from random import Random
from typing import Any, TypeVar

import ipywidgets as widgets
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

Function = TypeVar("Function", bound=Callable[..., Any])
Counts = dict[str, list[int]]
Player = Callable[[Random], str]
Tournament = Callable[[Player, list[int], int, int], Mapping[int, float]]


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


def _picture(draw: Callable[[Axes], object], across: str, size: tuple[float, float]) -> bytes:
    """Return a plot of win rates, with a dashed line at one half."""
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    axes.axhline(0.5, color="grey", linestyle="--")
    axes.set(xlabel=across, ylabel="player's win rate")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    draw(axes)
    picture = BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def plot_tournament(
    tournament: Tournament, players: Mapping[str, Player], games: int, seed: int
) -> None:
    """Plot each player's win rate against the poisoner's longest pattern."""

    def draw(axes: Axes) -> None:
        for (name, player), marker in zip(players.items(), cycle("os^Dv")):
            rates = tournament(player, [*range(8)], games, seed)
            axes.plot([*rates], [*rates.values()], marker=marker, label=name)
        axes.set_ylim(bottom=0)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))

    try:
        picture = _picture(draw, "longest pattern", (7.5, 3.6))
    except Exception as error:
        print(f"No plot: {_why(error)}")
    else:
        display(Image(picture, alt="Each player's win rate against the longest pattern"))


class _Game:
    """The student against their own poisoner."""

    def __init__(
        self, place: Callable[[Counts, str, int], str], record: Callable[..., object], longest: int
    ) -> None:
        self.place, self.record, self.longest = place, record, longest
        actions = {f"Cup {cup}": partial(self.guess, cup) for cup in "12"}
        buttons = []
        for label, action in {**actions, "New game": self.start}.items():
            buttons.append(widgets.Button(description=label))
            buttons[-1].button_style = "primary" if label in actions else ""
            buttons[-1].on_click(lambda _, action=action: self.do(action))
        self.verdict, self.table = widgets.HTML(), widgets.HTML()
        self.plot = widgets.Image(layout={"max_width": "100%", "margin": "0 1em 0 0"})
        wrap = {"flex_flow": "row wrap", "align_items": "flex-start"}
        below = widgets.HBox([self.plot, self.table], layout=wrap)
        self.view = widgets.VBox([widgets.HBox(buttons), self.verdict, below])
        self.do(self.start)

    def start(self) -> str:
        self.counts: Counts = {}
        self.history = ""
        self.won: list[bool] = []
        return "Which cup is poisoned?"

    def guess(self, guess: str) -> str:
        cup = _now(self.place)(self.counts, self.history, self.longest)
        _now(self.record)(self.counts, self.history, guess, self.longest)
        self.history += guess
        self.won.append(guess == cup)
        verdict = "✓ Good guess!" if guess == cup else "✗ Wrong!"
        return f"{verdict} It was in cup {cup}. You have won {sum(self.won)} of {len(self.won)}."

    def do(self, action: Callable[[], str]) -> None:
        """Carry out a click, and show the game again."""
        try:
            said = action()
            self.table.value = self.learned()
        except Exception as error:
            said = f"The game can't go on: {_why(error)}"
        self.verdict.value = f"<b>{html.escape(said)}</b>"
        self.plot.value = _picture(self.draw, "round", (4.5, 2.8))

    def draw(self, axes: Axes) -> None:
        rounds = range(1, len(self.won) + 1)
        wins = accumulate(map(int, self.won))
        axes.plot(rounds, [won / played for won, played in zip(wins, rounds)], marker=".")
        axes.set(xlim=(0, max(10, len(self.won) + 1)), ylim=(-0.03, 1.03))

    def learned(self) -> str:
        rows = [("pattern", "then 1", "then 2")]
        for pattern in sorted(self.counts, key=lambda each: (len(each), each)):
            ones, twos = self.counts[pattern]
            rows.append((repr(pattern), str(ones), str(twos)))
        cell = '<td style="padding:0 .6em;text-align:right;line-height:1.4">'
        body = "".join("<tr>" + "".join(cell + html.escape(x) for x in row) for row in rows)
        return f"<table>{body}</table>"


def show_game(
    place: Callable[[Counts, str, int], str], record: Callable[..., object], longest: int
) -> None:
    """Show the game. None of your code runs until you click."""
    print("No game below, or no answer to a click? Choose Run > Run All Cells.")
    display(_Game(place, record, longest).view)

"""Known mistakes in Index. Each has the answer's methods, but for those that are wrong."""

from typing import Any

from solutions import mistake

from .answers import Index, colours, in_order, positions


@mistake(Index, "the two counts are swapped", "Which comes first in a reply: colours or positions?")
class Swaps(Index):
    def count(self, col: int, pos: int) -> Any:
        return len(self.groups.get((pos, col), set()))

    def matching(self, col: int, pos: int) -> Any:
        return in_order(list(self.groups.get((pos, col), set())))


@mistake(
    Index,
    "a reply with no codes raises KeyError",
    "What does a dictionary do if it lacks the key that you ask for?",
)
class NeedsTheKey(Index):
    def count(self, col: int, pos: int) -> Any:
        return len(self.groups[col, pos])

    def matching(self, col: int, pos: int) -> Any:
        return in_order(list(self.groups[col, pos]))


@mistake(
    Index,
    "each code replaces the others with its reply",
    "What should `add` do if the reply has a code already?",
)
class Replaces(Index):
    def add(self, code: str) -> None:
        self.groups[colours(self.guess, code), positions(self.guess, code)] = {code}


@mistake(
    Index,
    "a code that is added twice is stored twice",
    "Add one code twice. What should `count` give, and what should one `remove` leave?",
)
class StoresTwice(Index):
    def add(self, code: str) -> None:
        reply = (colours(self.guess, code), positions(self.guess, code))
        group: Any = self.groups.get(reply, [])
        self.groups[reply] = group
        group.append(code)


@mistake(
    Index,
    "the codes are listed as they were added",
    "Add 'RB' and then 'BR'. In which order should `matching` give them?",
)
class Unordered(Index):
    def add(self, code: str) -> None:
        reply = (colours(self.guess, code), positions(self.guess, code))
        group: Any = self.groups.get(reply, [])
        self.groups[reply] = group
        if code not in group:
            group.append(code)

    def matching(self, col: int, pos: int) -> Any:
        return list(self.groups.get((col, pos), []))


@mistake(
    Index,
    "removing a code removes its whole group",
    "What should be left of the other codes with the same reply?",
)
class RemovesGroup(Index):
    def remove(self, code: str) -> None:
        reply = (colours(self.guess, code), positions(self.guess, code))
        if code not in self.groups.get(reply, set()):
            raise ValueError(code)
        del self.groups[reply]


@mistake(
    Index,
    "removing an absent code raises nothing",
    "To return or print an error is not to raise it. Does your code reach a `raise`?",
)
class Silent(Index):
    def remove(self, code: str) -> None:
        reply = (colours(self.guess, code), positions(self.guess, code))
        self.groups.get(reply, set()).discard(code)


@mistake(
    Index,
    "removing an absent code raises KeyError",
    "Sets and dictionaries raise KeyError. Which error does the docstring promise?",
)
class WrongError(Index):
    def remove(self, code: str) -> None:
        self.groups[colours(self.guess, code), positions(self.guess, code)].remove(code)


@mistake(
    Index,
    "count takes longer as more codes are stored",
    "What could `add` and `remove` keep up to date, so that `count` only looks it up?",
    sign="def count",
)
class Scans(Index):
    def count(self, col: int, pos: int) -> Any:
        return sum(1 for _ in self.groups.get((col, pos), set()))


@mistake(
    Index,
    "matching returns the index's own list",
    "The caller may change the list that they get. What would that do to your index?",
)
class Leaks(Index):
    def add(self, code: str) -> None:
        reply = (colours(self.guess, code), positions(self.guess, code))
        group: Any = self.groups.get(reply, [])
        self.groups[reply] = group
        if code not in group:
            group.insert(len([each for each in group if each < code]), code)

    def matching(self, col: int, pos: int) -> Any:
        return self.groups.get((col, pos), [])

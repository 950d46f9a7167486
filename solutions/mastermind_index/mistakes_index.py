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
    "replies whose two counts have the same sum are mixed up",
    "The replies 2, 0 and 1, 1 are different. Does your index keep their codes apart?",
)
class AddsCounts(Index):
    def count(self, col: int, pos: int) -> Any:
        return sum(len(group) for reply, group in self.groups.items() if sum(reply) == col + pos)

    def matching(self, col: int, pos: int) -> Any:
        alike = [group for reply, group in self.groups.items() if sum(reply) == col + pos]
        return in_order([code for group in alike for code in group])


@mistake(
    Index,
    "replies are mixed up once a count reaches 10",
    "A guess may be long. Can two different replies have the same key in your index?",
)
class JoinsDigits(Index):
    def _alike(self, col: int, pos: int) -> list[set[str]]:
        return [group for (a, b), group in self.groups.items() if 10 * a + b == 10 * col + pos]

    def count(self, col: int, pos: int) -> Any:
        return sum(map(len, self._alike(col, pos)))

    def matching(self, col: int, pos: int) -> Any:
        return in_order([code for group in self._alike(col, pos) for code in group])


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


ANOTHER = "remove can take out another code with the same reply"
WHICH = "Add three codes with one reply, and remove the second. Which two are left?"


def listed(groups: Any, guess: str, code: str) -> Any:
    """Return the list of the codes that have this one's reply."""
    return groups.setdefault((colours(guess, code), positions(guess, code)), [])


@mistake(Index, ANOTHER, WHICH)
class RemovesNewest(Index):
    def add(self, code: str) -> None:
        if code not in (group := listed(self.groups, self.guess, code)):
            group.append(code)

    def remove(self, code: str) -> None:
        if code not in (group := listed(self.groups, self.guess, code)):
            raise ValueError(code)
        group.pop()


@mistake(Index, ANOTHER, WHICH)
class RemovesOldest(Index):
    def add(self, code: str) -> None:
        if code not in (group := listed(self.groups, self.guess, code)):
            group.append(code)

    def remove(self, code: str) -> None:
        if code not in (group := listed(self.groups, self.guess, code)):
            raise ValueError(code)
        group.pop(0)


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

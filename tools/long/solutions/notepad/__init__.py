"""A notepad with undo and redo."""

from solutions import Check, Exercise, Requirement


class Notepad:
    """A text whose edits can be undone and redone."""

    def __init__(self) -> None:
        """Start with the empty text, and no edits."""
        self.now = ""
        self.past: list[str] = []
        self.future: list[str] = []

    def write(self, words: str) -> None:
        """Add words to the end of the text."""
        if words:
            self.past.append(self.now)
            self.future = []
            self.now += words

    def rub_out(self, n: int) -> str:
        """Remove the last n characters, or all if fewer, and return them."""
        cut = max(0, len(self.now) - n)
        removed = self.now[cut:]
        if removed:
            self.past.append(self.now)
            self.future = []
            self.now = self.now[:cut]
        return removed

    def undo(self) -> bool:
        """Take back the latest edit, and tell whether there was one."""
        if not self.past:
            return False
        self.future.append(self.now)
        self.now = self.past.pop()
        return True

    def redo(self) -> bool:
        """Make the latest undone edit again, and tell whether there was one."""
        if not self.future:
            return False
        self.past.append(self.now)
        self.now = self.future.pop()
        return True

    def text(self) -> str:
        """Return the text as it is now."""
        return self.now


def pad(steps: str, last: str = "p.text()") -> str:
    """Return a case. In steps, U is undo, R is redo, a digit rubs out, and _ writes nothing."""
    special = {"U": "p.undo()", "R": "p.redo()", "_": "p.write('')"}
    calls = [
        special.get(s) or (f"p.rub_out({s})" if s.isdigit() else f"p.write({s!r})")
        for s in steps.split()
    ]
    return "; ".join(["p = Notepad()", *calls, last])


UNDO, REDO = "[p.undo(), p.text()]", "[p.redo(), p.text()]"
REQUIREMENTS = [
    Requirement(
        "writing adds to the end",
        [pad(x) for x in ("", "a", "ab cd", "a a", "x y z")]
        + [pad("a", "p.write(' b '); p.text()")],
    ),
    Requirement(
        "rubbing out",
        [
            pad(x, f"[p.rub_out({n}), p.text()]")
            for x, n in [
                ("abc", 1),
                ("abc", 2),
                ("abc", 3),
                ("abc", 4),
                ("abc", 9),
                ("abab", 2),
                ("ab cd", 3),
            ]
        ],
    ),
    Requirement(
        "undo",
        [
            pad(x, UNDO)
            for x in ("", "ab", "ab cd", "ab cd U", "ab U", "abc 2", "a b c U", "a 1 a U")
        ],
    ),
    Requirement(
        "redo",
        [pad(x, REDO) for x in ("", "ab", "ab U", "a b U U", "a b U U R", "abc 1 U", "a U R")]
        + [pad("a b U R", UNDO)],
    ),
    Requirement(
        "a new edit leaves nothing to redo",
        [
            pad(x, REDO)
            for x in ("a U b", "a b U c", "ab c U 1", "a b U U c", "ab 1 U 2", "a b U b")
        ],
    ),
    Requirement(
        "a call that changes nothing is not an edit",
        [pad("abc", "[p.rub_out(0), p.text()]")]
        + [pad(x, UNDO) for x in ("_", "2", "ab _", "ab 0")]
        + [pad(x, REDO) for x in ("a U _", "a b U 0", "a U 1")],
    ),
    Requirement(
        "notepads share nothing",
        [
            pad(x, "q = Notepad(); [q.text(), q.redo(), q.undo(), p.text()]")
            for x in ("a", "a b", "a U", "a b U", "ab 1", "ab 1 U")
        ],
    ),
]

EXERCISE = Exercise([Check(Notepad, REQUIREMENTS)])

"""A copy behaves as the notebook's function does, and never changes the notebook."""

from textwrap import dedent

import pytest

from m269_coach.copying import MOST_ITEMS, MOST_OBJECTS, Reach

# Each cell defines an `f` that gives 1, then 2, and so on, by keeping some state.
STATEFUL = {
    "a global list": "seen = []\ndef f():\n    seen.append(0)\n    return len(seen)",
    "a global number": "n = 0\ndef f():\n    global n\n    n += 1\n    return n",
    "a nested list": "d = {1: [[]]}\ndef f():\n    d[1][0].append(0)\n    return len(d[1][0])",
    "two names for one list": "a = b = []\ndef f():\n    a.append(0)\n    return len(b)",
    "a default": "def f(seen=[]):\n    seen.append(0)\n    return len(seen)",
    "a keyword default": "def f(*, seen=[]):\n    seen.append(0)\n    return len(seen)",
    "a function's attribute": "def f():\n    f.n += 1\n    return f.n\nf.n = 0",
    "a helper": "seen = []\ndef g(): seen.append(0)\ndef f():\n    g()\n    return len(seen)",
    "a helper in a table": """
        seen = []
        actions = {'add': lambda: seen.append(0)}
        def f():
            actions['add']()
            return len(seen)""",
    "a name in an inner function": """
        seen = []
        def f():
            return (lambda: seen.append(0) or len(seen))()""",
    "a list's method": "seen = []\nadd = seen.append\ndef f():\n    add(0)\n    return len(seen)",
    "a deque's method": """
        from collections import deque
        seen = deque()
        add = seen.append
        def f():
            add(0)
            return len(seen)""",
    "a helper in a deque": """
        from collections import deque
        seen = []
        actions = deque([lambda: seen.append(0)])
        def f():
            actions[0]()
            return len(seen)""",
    "a closure that two functions share": """
        def make():
            n = 0
            def bump():
                nonlocal n
                n += 1
            return bump, lambda: n
        bump, read = make()
        def f():
            bump()
            return read()""",
    "a decorator": """
        from functools import wraps
        def counted(function):
            calls = []
            @wraps(function)
            def wrapper():
                calls.append(function())
                return len(calls)
            return wrapper
        @counted
        def f(): pass""",
    "an object": """
        class Tally:
            def __init__(self): self.n = 0
            def bump(self): self.n += 1
        tally = Tally()
        def f():
            tally.bump()
            return isinstance(tally, Tally) and tally.n""",
    "an object with slots": """
        class Box:
            __slots__ = ('action',)
        seen, box = [], Box()
        box.action = lambda: seen.append(0)
        def f():
            box.action()
            return len(seen)""",
    "a base class's data": """
        class Base:
            seen = []
            def add(self): self.seen.append(0)
        class Child(Base):
            def add(self): super().add()
        def f():
            Child().add()
            return len(Base.seen)""",
    "every kind of method": """
        seen = []
        class C:
            @staticmethod
            def add(): seen.append(0)
            @classmethod
            def count(cls): return len(seen)
            @property
            def size(self): return len(seen)
        def f():
            C.add()
            return min(C.count(), C().size)""",
}
IMPURE = {
    "opening a file": "def f(): open('x')",
    "open by another name": "read = open\ndef f(): read('x')",
    "eval in a helper": "def g(): eval('1')\ndef f(): g()",
    "a module": "import os\ndef f(): os.getcwd()",
    "a module's function": "from os import getcwd\ndef f(): getcwd()",
    "an import inside": "def f():\n    import os.path",
    "a method that imports": "class C:\n    def m(self): import os\ndef f(): C()",
    "a partial": "from functools import partial\ndef g(): pass\nh = partial(g)\ndef f(): h()",
    "a cache": "from functools import cache\n@cache\ndef g(): pass\ndef f(): g()",
    "a bound method": "class C:\n    def m(self): pass\nm = C().m\ndef f(): m()",
    "a huge list": f"big = [[0] * {MOST_ITEMS}]\ndef f(): big",
    "a list that holds itself": "a = []\na.append(a)\ndef f(): a",
    "a long chain of objects": f"""
        class Node:
            def __init__(self, after): self.after = after
        head = None
        for _ in range({MOST_OBJECTS + 1}): head = Node(head)
        def f(): head""",
}


def notebook_with(cell):
    exec(dedent(cell), names := {"__name__": "__main__"})
    return names


def copy_of(function, space=None):
    return Reach(function).copy_into({"__name__": "__main__"} if space is None else space)


@pytest.mark.parametrize("cell", STATEFUL.values(), ids=STATEFUL)
def test_a_copy_starts_from_the_notebooks_state_and_never_changes_it(cell):
    original = notebook_with(cell)["f"]
    assert original() == 1 and Reach(original).is_pure
    copy = copy_of(original)
    assert (copy(), copy(), copy_of(original)(), original()) == (2, 3, 2, 2)


def test_a_class_is_copied_with_the_globals_of_its_methods():
    notebook = notebook_with("made = []\nclass C:\n    def __init__(self): made.append(0)")
    copy_of(notebook["C"], space := {})()
    assert (space["made"], notebook["made"]) == ([0], [])


def test_a_class_with_no_methods_is_copied():
    notebook = notebook_with("class C:\n    seen = []")
    copy_of(notebook["C"]).seen.append(0)
    assert notebook["C"].seen == []


@pytest.mark.parametrize("cell", IMPURE.values(), ids=IMPURE)
def test_code_that_could_touch_the_notebook_or_the_world_is_not_pure(cell):
    assert not Reach(notebook_with(cell)["f"]).is_pure


def test_pure_modules_are_pure_and_what_the_function_cannot_reach_does_not_count():
    cell = """
        import math, os
        from heapq import heappush
        from random import random
        def unused(): os.remove('x')
        def f(): return math.sqrt(4), heappush, random"""
    original = notebook_with(cell)["f"]
    assert Reach(original).is_pure and copy_of(original)() == original()


def test_only_the_names_that_are_used_or_asked_for_are_reached():
    notebook = notebook_with("a = b = c = 1\ndef f(): return a + missing")
    reach = Reach(notebook["f"], also=["b", "absent"])
    assert (reach.names, reach.globals) == ({"a": 1, "b": 1}, {"a", "b", "missing", "absent"})


def test_a_collection_too_large_to_copy_is_the_notebooks_own():
    notebook = notebook_with(
        f"big = [0] * {MOST_ITEMS + 1}\nfew = big[1:]\ndef f(): return big, few"
    )
    big, few = copy_of(notebook["f"])()
    assert big is notebook["big"] and few is not notebook["few"]


def test_a_callers_own_print_and_sleep_are_left_in_place():
    cell = "from time import sleep\ndef print(): pass\ndef f(): return print, sleep"
    space = {"print": "the caller's", "sleep": "no pause"}
    assert copy_of(notebook_with(cell)["f"], space)() == ("the caller's", "no pause")


def test_a_closure_with_a_variable_not_yet_assigned_is_copied():
    cell = "def make():\n    def f(early=True): return early or late\n    return f\n    late = 1"
    assert copy_of(notebook_with(cell)["make"]())() is True

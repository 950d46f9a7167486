"""Noting each call that the tests make of a subject, and what they do with its result."""

import ast
import re
import sys
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from itertools import islice
from types import FunctionType
from typing import Any

from m269_coach.assertions import OTHER, Noted
from m269_grader.inputs.scripts import GAP, Input, Template
from m269_grader.recording import facts
from m269_grader.recording.values import Argument, Unwritable, Writer
from m269_util import Function, plain, text_of

NAME = "_m269_watch"  # the built-in name under which a cell finds `CallRecorder.watch`
OBJECT = "m269_object"  # stands for each object of a subject class, in a call's text
MOST_CALLS = 6000  # of one function or method, in one cell
MOST_COMPARED = 50_000  # values, in one run
SYNTAX = {  # how a test calls each special method
    "__getitem__": "{}[{}]",
    "__setitem__": "{}[{}] = {}",
    "__delitem__": "del {}[{}]",
    "__contains__": "{1} in {0}",
    "__iter__": "list({})",
    "__reversed__": "list(reversed({}))",
    "__neg__": "-{}",
    **{f"__{name}__": f"{name}({{}})" for name in ("len", "str", "repr", "bool", "abs", "next")},
    **{
        f"__{name}__": f"{{}} {sign} {{}}"
        for name, sign in zip(
            ["add", "sub", "mul", "truediv", "and", "or", "eq", "ne", "lt", "le", "gt", "ge"],
            ["+", "-", "*", "/", "&", "|", "==", "!=", "<", "<=", ">", ">="],
        )
    },
}


@dataclass(eq=False)
class Call:
    """One call that a test made.

    Attributes:
        subject: The function, or the class that it is about.
        check: The test cell that was running, if one was.
        template: Its code, with its arguments as slots.
        error: The built-in kind of error that it raised, if any.
        result: What it returned, as plain data.
        gives: "object" for one of the class's, "iterator", or else nothing.
        changed: The slot whose value it changed, with the new value.
        kept: The slot that a test then checked to be unchanged.
        facts: For a method, how its arguments related to the object.
        owner: The `id` of that object.
    """

    subject: str
    check: str
    template: Template
    error: str = ""
    result: Any = None
    gives: str = ""
    changed: tuple[int, Any] | None = None
    kept: int | None = None
    facts: frozenset[str] = frozenset()
    owner: int = 0


@dataclass
class Recording:
    """The calls of one run of a notebook, and the values that its assertions found equal."""

    calls: list[Call] = field(default_factory=list)
    equal: set[tuple[str, str]] = field(default_factory=set)  # each check, and a value's `key_of`
    in_order: set[tuple[str, str]] = field(default_factory=set)  # likewise, with its very text
    hashed: set[str] = field(default_factory=set)  # the checks with digests, as AUTOTEST makes

    def has_compared(self, check: str, value: Any) -> bool:
        """Tell whether a test cell was seen to compare a value, or each part of a tuple."""
        parts = value if isinstance(value, tuple) and value else [value]
        return (check, key_of(value)) in self.equal or all(
            (check, key_of(part)) in self.equal for part in parts
        )


def key_of(value: Any) -> str:
    """Return a text that is the same for plain values which differ only in order or by rounding.

    >>> key_of((0.33333, 2)) == key_of([2.0, 1 / 3])
    True
    """
    if isinstance(value, dict):
        value = [*value.items()]
    if isinstance(value, list | tuple | set | frozenset):
        return f"[{','.join(sorted(map(key_of, value)))}]"
    with suppress(OverflowError):
        return f"{value + 0:.2g}" if isinstance(value, int | float) else text_of(value)
    return "large"


class Watching(ast.NodeTransformer):
    """Rewrites a cell, so that `CallRecorder.watch` decorates each definition at its top level."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """Return the cell's tree, with the decorators."""
        for each in node.body:
            if isinstance(each, ast.FunctionDef | ast.ClassDef):
                each.decorator_list.insert(0, ast.copy_location(ast.Name(NAME, ast.Load()), each))
        return node


class CallRecorder:
    """Watches the `subjects`, and the given functions that make or read their objects.

    Whoever runs the cells keeps `check` and `is_in_answer` up to date. While `alter` is set,
    nothing is noted, and it is given each outermost call to make in its own way.
    """

    def __init__(self, subjects: Collection[str], public: Collection[str], writer: Writer) -> None:
        self.subjects, self.public, self.writer = subjects, public, writer
        self.recording, self.counts = Recording(), Counter[tuple[str, str]]()
        self.check, self.is_in_answer, self.depth = "", False, 0
        self.alter: Callable[[str, Callable[[], Any]], Any] | None = None
        self.answer_files, self.classes = set[str](), dict[type, str]()
        self.lent = deque[tuple[Call, int, Any]](maxlen=20)  # recent arguments that could change
        self.owners: list[Any] = []  # kept, so that no two have one `id`

    def watch(self, definition: Any) -> Any:
        """Return a function or class that has just been defined, with its calls watched."""
        name = getattr(definition, "__name__", "")
        members = [*vars(definition).items()] if isinstance(definition, type) else []
        methods = {key: each for key, each in members if type(each) is FunctionType}
        if self.is_in_answer:
            functions = [x for x in [definition, *methods.values()] if hasattr(x, "__code__")]
            self.answer_files.update(each.__code__.co_filename for each in functions)
        if not isinstance(definition, type):
            if name not in (self.subjects if self.is_in_answer else self.public):
                return definition
            return self._watched(definition, name, is_helper=not self.is_in_answer)
        if name in self.subjects and self.is_in_answer:
            self.classes[definition] = name
            for key, method in methods.items():
                if key in SYNTAX or key == "__init__" or key[0] != "_":
                    setattr(definition, key, self._watched(method, key, owner=name))
        return definition

    def _watched(
        self, function: Function, name: str, owner: str = "", *, is_helper: bool = False
    ) -> Function:
        """Return a function that does the same, and notes each call that comes from a test."""

        @wraps(function, updated=("__dict__",))
        def watched(*args: Any, **options: Any) -> Any:
            caller = sys._getframe(1).f_code
            is_inner = caller.co_filename in self.answer_files and caller.co_name != "<module>"
            if self.depth or is_inner:
                return function(*args, **options)
            work = lambda: function(*args, **options)  # noqa: E731
            if self.alter:
                with self._inside(not is_helper):
                    return self.alter(name, work)
            self.counts[self.check, name] += 1
            with self._inside():
                call = self._call(owner, name, args, options)
            return self._noted(call, work, [*args, *options.values()], is_helper=is_helper)

        vars(watched)["m269_watched"] = function
        return watched

    @contextmanager
    def _inside(self, is_inside: bool = True) -> Iterator[None]:
        """Within the block, no call is a test's own."""
        self.depth += is_inside
        try:
            yield
        finally:
            self.depth -= is_inside

    def _call(self, owner: str, name: str, args: Any, options: dict[str, Any]) -> Call | None:
        """Return the record of a call that is about to be made, unless it can't be written."""
        if self.counts[self.check, name] > MOST_CALLS:
            return None
        made, args = (args[:1], args[1:]) if name == "__init__" else ((), args)
        values = [*args, *options.values()]
        objects = [each for each in values if type(each) in self.classes]
        try:
            arguments = self._arguments(values, is_alone=not (owner or objects))
            texts = [each.form for each in arguments]
            texts[len(args) :] = map("{}={}".format, options, texts[len(args) :])
            text = _text_of_call(owner, name, texts)
        except (Unwritable, RecursionError, ValueError, IndexError):
            return None
        slots = [each.value for each in arguments if GAP in each.form]
        template = Template(text, [Input(str(at), each) for at, each in enumerate(slots)])
        call = Call(owner or name, self.check, template, gives="object" if made else "")
        if objects:
            call.subject, call.facts = self.classes[type(objects[0])], facts.of(objects[0], slots)
        self.owners += [*made, *objects][:1]
        call.owner = id(self.owners[-1]) if made or objects else 0
        return call

    def _arguments(self, values: list[Any], *, is_alone: bool) -> list[Argument]:
        """Return a call's values as code. Unless it `is_alone`, a node may belong to an object."""
        if is_alone:
            return self.writer.arguments(values)
        argument = self.writer.argument
        return [Argument(OBJECT) if type(x) in self.classes else argument(x) for x in values]

    def _noted(
        self, call: Call | None, work: Callable[[], Any], values: list[Any], *, is_helper: bool
    ) -> Any:
        """Make a call, and complete its record."""
        try:
            with self._inside(not is_helper):
                result = work()
        except Exception as error:
            if call and not is_helper:
                kinds = [kind for kind in type(error).__mro__ if kind.__module__ == "builtins"]
                call.error = kinds[0].__name__
                self.recording.calls.append(call)
            raise
        if call:
            with self._inside(), suppress(Unwritable, MemoryError, RecursionError, ValueError):
                self._complete(call, result, values)
                is_about_an_object = call.gives == "object" or (call.owner and result is not None)
                if is_about_an_object or not is_helper:
                    self.recording.calls.append(call)
        return result

    def _complete(self, call: Call, result: Any, values: list[Any]) -> None:
        """Add to a call's record what it returned, and what it did to its arguments."""
        if type(result) in self.classes:
            call.gives = "object"
            if call.subject not in self.subjects:
                call.subject = self.classes[type(result)]
        elif call.template.text == f"list({OBJECT})" and not hasattr(values[0], "__next__"):
            call.result = plain([*islice(values[0], 1000)])
        elif isinstance(result, Iterator):
            call.gives = "iterator"
        else:
            call.result = deepcopy(plain(result))
        if call.owner:
            return
        now = zip(values, self.writer.arguments(values))
        in_slots = [(each, argument) for each, argument in now if GAP in argument.form]
        for at, ((value, argument), slot) in enumerate(zip(in_slots, call.template.slots)):
            if repr(argument.value) != repr(slot.value):
                call.changed = call.changed or (at, deepcopy(plain(value)))
            elif type(value).__hash__ is None and key_of(plain(value)) != key_of(call.result):
                self.lent.append((call, at, value))

    def hear(self, noted: Noted) -> None:
        """Take note of what an assertion has just compared."""
        is_full = len(self.recording.equal) > MOST_COMPARED
        if self.alter or self.depth or noted.relation == OTHER or is_full:
            return
        with self._inside(), suppress(MemoryError, RecursionError, ValueError):
            left, right = (plain(getattr(side, "expected", side)) for side in noted.sides)
            if (key := key_of(left)) != key_of(right):
                return
            self.recording.equal.add((self.check, key))
            if isinstance(left, list):
                self.recording.in_order.add((self.check, text_of(left)))
            if isinstance(left, str) and re.fullmatch("[0-9a-f]{32,}", left):
                self.recording.hashed.add(self.check)
            for call, at, value in self.lent:
                is_last = call is self.lent[-1][0]
                if is_last and any(side is value for side in noted.sides):
                    call.kept = at


def _text_of_call(owner: str, name: str, arguments: list[str]) -> str:
    """Return a call as a test would write it.

    >>> [_text_of_call("Bag", name, ["bag", "3"]) for name in ("__contains__", "add")]
    ['3 in bag', 'bag.add(3)']
    """
    if not owner or name == "__init__":
        return f"{owner or name}({', '.join(arguments)})"
    if name in SYNTAX:
        return SYNTAX[name].format(*arguments)
    return f"{arguments[0]}.{name}({', '.join(arguments[1:])})"

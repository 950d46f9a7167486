"""Causes at a line of the student's code. Most are told only if a failing case ran into it."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from m269_coach.findings import pitfalls, stubs
from m269_coach.findings.evidence import Evidence, Outcome, OwnCode, as_code
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.returns_none import IN_PLACE, why_none
from m269_util import CodeLine, Ending

CHANGING_METHODS = {*IN_PLACE, "setdefault", "pop", "discard", "popleft", "appendleft"}
MUTABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.Call)
ERROR_TOPICS = {
    "IndexError": "an index is out of range",
    "KeyError": "a key is looked up before it exists",
    "TypeError": "a value has the wrong type for its use",
    "AttributeError": "a method or attribute doesn't exist",
    "UnboundLocalError": "a variable is used before it has a value",
    "RecursionError": "the recursion never reaches a base case",
    "ZeroDivisionError": "it divides by zero",
}


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Yield each cause that lies at a line of the student's."""
    yield from _leftover_raises(evidence)
    yield from _unwritten_methods(evidence)
    if evidence.keeps_state:
        code = evidence.shown.case.code if evidence.shown else ""
        is_one_call = evidence.starts_afresh and code.count(f"{evidence.name}(") == 1
        yield _kept_state(evidence).as_aside() if is_one_call else _kept_state(evidence)
    if shown := evidence.shown:
        for finding in (
            *_error(evidence, shown),
            *_returned_none(evidence, shown),
            *_none_that_is_used(evidence, shown),
        ):
            yield replace(finding, evidence=shown.case.code)
    for finding in pitfalls.findings(evidence.code):
        if finding.lines[0] in evidence.helping_lines:
            yield finding.after("One thing to mend:") if evidence.helping_lines[1:] else finding
        elif not evidence.is_fixed:
            yield finding.as_aside()


def _own_line(evidence: Evidence, outcome: Outcome) -> tuple[OwnCode, CodeLine] | None:
    """Return the innermost line of an error that is the student's, with its definition."""
    for line in reversed(outcome.seen.lines):
        if owner := evidence.owner_of(line):
            return owner, line
    return None


def _leftover_raises(evidence: Evidence) -> Iterator[Finding]:
    """Point at the stub's `raise` in a written function or method, if a case ends in it."""
    unwritten = (each for each in evidence.failed if each.seen.ending is Ending.UNWRITTEN)
    for line in dict.fromkeys(line for each in unwritten for line in each.seen.lines[-1:]):
        if not (owner := evidence.owner_of(line)):
            continue
        functions = [each for each in stubs.functions_in(owner.tree) if each.name == line.function]
        if functions and not stubs.is_stub(functions[-1]):
            text = (
                f"Line {line.number} is a leftover `raise NotImplementedError()` from the stub. "
                "Delete that line, once your own code is in its place."
            )
            yield owner.finding(
                Kind.LEFTOVER_RAISE, text, "the stub's `raise` is left in", line.number
            )


def _unwritten_methods(evidence: Evidence) -> Iterator[Finding]:
    """Say which of the methods that the failing cases call are still stubs, or aren't there."""
    owner = evidence.definition
    if not (owner and isinstance(owner.tree, ast.ClassDef)) or stubs.is_stub(owner.tree):
        return
    methods = {method.name: method for method in stubs.functions_in(owner.tree)}
    code = "\n".join(each.case.code for each in evidence.failed)
    called = {*re.findall(r"\.(\w+)", code), *(["__len__"] if "len(" in code else [])}
    unwritten = (each.seen for each in evidence.failed if each.seen.ending is Ending.UNWRITTEN)
    called.update(line.function for seen in unwritten for line in seen.lines[-1:])
    for name, method in methods.items():
        raises = any(isinstance(statement, ast.Raise) for statement in method.body)
        if stubs.is_stub(method) and (name in called or (raises and name == "__init__")):
            text, topic = (
                f"`{owner.name}.{name}` is not attempted yet.",
                f"`{name}` isn't attempted",
            )
            yield owner.finding(Kind.MISSING_NAME, text, topic, method.body[-1].lineno)
    errors = "\n".join(each.seen.error for each in evidence.failed if not each.seen.lines)
    lacking = re.findall(rf"'{owner.name}' object has no attribute '(\w+)'", errors)
    for name in sorted(called.intersection(lacking) - methods.keys()):
        text = f"`{owner.name}` has no method `{name}`. Check its spelling and its indentation."
        yield Finding(Kind.MISSING_NAME, text, f"there is no method `{name}`")


def _error(evidence: Evidence, shown: Outcome) -> Iterator[Finding]:
    """Say at which of the student's lines the shown call raises an error."""
    seen = shown.seen
    if seen.ending is not Ending.RAISED or not (found := _own_line(evidence, shown)):
        return
    owner, line = found
    kind = seen.error.partition(":")[0]
    undefined = re.match(r"NameError: name '(\w+)' is not defined", seen.error)
    if undefined and re.search(rf"\b{undefined[1]}\b", line.code):
        name, advice = undefined[1], "Check its spelling, and where it gets its value."
        if re.search(rf"self\.{name}\b|def {name}\(self\b", owner.text):
            advice = f"The object's own `{name}` is written with `self.` in front."
        text = f"Line {line.number} needs `{name}`, which isn't defined when it is used. {advice}"
        yield owner.finding(Kind.MISSING_NAME, text, "a name isn't defined", line.number)
    elif seen.error.endswith("generator raised StopIteration"):
        text = (
            f"Line {line.number} raises StopIteration inside a generator, and Python turns that "
            "into a RuntimeError. A generator ends by reaching its last line, or a `return`."
        )
        yield owner.finding(Kind.ERROR, text, "a generator raises StopIteration", line.number)
    elif isinstance(vars(builtins).get(kind), type) and not line.code.startswith("raise"):
        place = f"line {line.number}"
        if line.function != evidence.name and f"def {line.function}(" in owner.text:
            place += f", in `{line.function}`"
        text = f"`{evidence.name}` stops with {kind} at {place}."
        topic = f"{ERROR_TOPICS[kind]} ({kind})" if kind in ERROR_TOPICS else f"it raises {kind}"
        yield owner.finding(Kind.ERROR, text, topic, line.number)


def _returned_none(evidence: Evidence, shown: Outcome) -> Iterator[Finding]:
    """Say why the shown call gives None, if the text of the function shows that."""
    owner, seen = evidence.definition, shown.seen
    gives_none = seen.has_returned and seen.value is None and not shown.case.keys
    if owner and gives_none and (found := why_none(owner.tree, shown.case.code)):
        text, line = found
        yield owner.finding(Kind.NO_RESULT, text, "it returns the None that a call gives", line)


def _none_that_is_used(evidence: Evidence, shown: Outcome) -> Iterator[Finding]:
    """Say so if the shown call's own code raises the error, by using a result that is None."""
    seen = shown.seen
    is_about_none = re.match(r"(Type|Attribute)Error: .*NoneType(?!.*not callable)", seen.error)
    if seen.ending is Ending.RAISED and is_about_none and evidence.definition and not seen.lines:
        text = f"`{evidence.name}` gives None where the call needs a value, and so the call stops."
        yield Finding(Kind.ERROR, text, "it gives None in place of a value")


def _kept_state(evidence: Evidence) -> Finding:
    """Name what the code keeps from one call to the next, if its text shows that."""
    for finding in shared_data(evidence.code):
        return finding
    passed = [(owner, each) for owner in evidence.code for each in _passed_on(owner, evidence)]
    if len(passed) == 1:  # so nothing else can be what is kept
        [(owner, (text, topic, line))] = passed
        return owner.finding(Kind.KEPT_STATE, text, topic, line)
    text = (
        f"`{evidence.name}` keeps something from one call to the next, which changes its results."
    )
    return Finding(Kind.KEPT_STATE, text, "something is kept between calls")


def shared_data(code: Sequence[OwnCode]) -> Iterator[Finding]:
    """Yield each piece of data that the code changes, and that outlasts a call or an object."""
    for owner in code:
        for text, topic, line in (*_class_data(owner), *_defaults(owner), *_globals(owner)):
            yield owner.finding(Kind.KEPT_STATE, text, topic, line)


def _class_data(owner: OwnCode) -> Iterator[tuple[str, str, int]]:
    """Yield the words and the line for each collection that all objects of a class change."""
    if not isinstance(owner.tree, ast.ClassDef):
        return
    starts = [each for each in stubs.functions_in(owner.tree) if each.name == "__init__"]
    own = {target for each in starts for target in _assigned_in(each)}
    for statement in owner.tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                is_changed = {f"self.{name}", f"{owner.name}.{name}"} & _changed_in(
                    owner.tree
                ).keys()
                if isinstance(value, MUTABLE) and is_changed and f"self.{name}" not in own:
                    text = (
                        f"All `{owner.name}` objects share `{name}`, because line "
                        f"{statement.lineno} makes it just once, in the body of the class."
                    )
                    yield text, "all objects share data that the class holds", statement.lineno


def _defaults(owner: OwnCode) -> Iterator[tuple[str, str, int]]:
    """Yield the words and the line for each default value that its function changes."""
    for function in stubs.functions_in(owner.tree):
        for parameter, value in zip(function.args.args[::-1], function.args.defaults[::-1]):
            if isinstance(value, MUTABLE) and parameter.arg in _changed_in(function):
                yield _shared_default(parameter.arg, value.lineno)


def _shared_default(name: str, line: int) -> tuple[str, str, int]:
    """Return the words and the line for a parameter whose default value is changed."""
    text = f"All calls share `{name}`, because line {line} makes its default value just once."
    return text, "all calls share a default value", line


def _passed_on(owner: OwnCode, evidence: Evidence) -> Iterator[tuple[str, str, int]]:
    """Yield the words and the line for each default value or global that another function gets."""
    for function in stubs.functions_in(owner.tree):
        nodes = [*ast.walk(function)]
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        lines = {
            argument.id: argument.lineno
            for call in calls
            if isinstance(call.func, ast.Name) and call.func.id not in vars(builtins)
            for argument in call.args
            if isinstance(argument, ast.Name)
        }
        for parameter, value in zip(function.args.args[::-1], function.args.defaults[::-1]):
            if isinstance(value, MUTABLE) and parameter.arg in lines:
                yield _shared_default(parameter.arg, value.lineno)
        local = {*_assigned_in(function), *(n.arg for n in nodes if isinstance(n, ast.arg))}
        for name in sorted(lines.keys() - local - {each.name for each in evidence.code}):
            text = (
                f"Line {lines[name]} passes the global `{name}` to another function, and each call "
                "starts from what earlier ones left."
            )
            yield text, "a global variable is kept between calls", lines[name]


def _globals(owner: OwnCode) -> Iterator[tuple[str, str, int]]:
    """Yield the words and the line for each global variable that a function changes."""
    for function in stubs.functions_in(owner.tree):
        nodes, assigned = [*ast.walk(function)], _assigned_in(function)
        declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        local = {*assigned, *(node.arg for node in nodes if isinstance(node, ast.arg))} - declared
        for name, line in (_changed_in(function) | assigned).items():
            if name.isidentifier() and name not in local:
                text = (
                    f"Line {line} changes the global `{name}`, so each call starts from what "
                    "earlier ones left."
                )
                yield text, "a global variable is kept between calls", line


def _assigned_in(function: ast.AST) -> dict[str, int]:
    """Return each name or attribute that some code assigns, with a line that does so."""
    nodes = [node for node in ast.walk(function) if isinstance(node, ast.Name | ast.Attribute)]
    return {as_code(node): node.lineno for node in nodes if isinstance(node.ctx, ast.Store)}


def _changed_in(code: ast.AST) -> dict[str, int]:
    """Return the text of each collection that some code changes, with a line that does so."""
    changed = {}
    for node in ast.walk(code):
        match node:
            case ast.Subscript(value, _, ast.Store() | ast.Del()) | ast.AugAssign(value):
                pass
            case ast.Call(ast.Attribute(value, method)) if method in CHANGING_METHODS:
                pass
            case _:
                continue
        while isinstance(value, ast.Subscript):
            value = value.value
        changed[as_code(value)] = value.lineno
    return changed

"""The tests that use something which differs from one machine, or one day, to the next."""

import ast
import re
from collections.abc import Iterator, Sequence

from m269_grader.analysis.statements import Statement, needed
from m269_grader.auditing.remark import Remark, Test
from m269_grader.scoring.running import NotebookRun
from m269_util import cut

# What each pattern for a module's member stands for.
OUTSIDE = {
    r"time\.(time|perf_counter|process_time|monotonic)(_ns)?": "the clock",
    r"timeit\.\w+|signal\.(alarm|setitimer)": "the clock",
    r"(datetime|pandas)\.\w+\.(now|utcnow|today)": "today's date",
    r"os\.(environ|getenv)": "an environment variable",
    r"os\.(getcwd|path\.expanduser)|pathlib\.Path\.(cwd|home)": "where its files are",
    r"platform\.\w+|sys\.(platform|version|version_info|executable|getsizeof)|[\w.]+\.__version__"
    r"|os\.(name|getlogin)|\w+\.cpu_count|getpass\.getuser|socket\.gethostname": "the system",
}
OPENS = re.compile(r"open|Path|exists|is_?(file|dir)|listdir|chdir|(read|load)\w*|genfromtxt")
FULL_PATH = re.compile(r"/\w|~/|[A-Za-z]:[\\/]")


def remarks(run: NotebookRun) -> Iterator[Remark]:
    """Yield each test cell of the model answer's run whose verdict rests on such a thing."""
    program = run.program
    for name, at in program.places.items():
        own = [s for s in program.statements if s.part == at and s.node]
        code = [s for s in program.before(name) if s.node] + own
        deciding = [s for s in own if not (isinstance(s.node, ast.Assign) or _only_prints(s))]
        behind = needed(code, {name for s in deciding for name in s.reads})
        relevant = [s for s in code if (s in deciding or s in behind) and not _only_prints(s)]
        for what, node in _uses(relevant, _aliases(code)):
            yield Remark(Test.of(run, name), f"It depends on {what}: {cut(ast.unparse(node))}")
            break


def _only_prints(statement: Statement) -> bool:
    """Tell whether a statement is a call of `print`."""
    return statement.text.startswith("print(")


def _nodes(code: Sequence[Statement]) -> list[ast.AST]:
    """Return every node of some statements."""
    return [node for statement in code if statement.node for node in ast.walk(statement.node)]


def _aliases(code: Sequence[Statement]) -> dict[str, str]:
    """Return the full name of each thing that some code imports."""
    found = {}
    for node in _nodes(code):
        if isinstance(node, ast.Import):
            for each in node.names:
                first = each.name.partition(".")[0]
                found[each.asname or first] = each.name if each.asname else first
        elif isinstance(node, ast.ImportFrom):
            found |= {x.asname or x.name: f"{node.module}.{x.name}" for x in node.names}
    return found


def _uses(code: Sequence[Statement], aliases: dict[str, str]) -> Iterator[tuple[str, ast.AST]]:
    """Yield each thing outside the notebook that some code uses, with the place that does."""
    for node in _nodes(code):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str(path)), *_]):
                if OPENS.fullmatch(name) and FULL_PATH.match(path):
                    yield "a file outside its folder", node
            case ast.Name() | ast.Attribute():
                first, dot, rest = ast.unparse(node).partition(".")
                for pattern, what in OUTSIDE.items() if first in aliases else ():
                    if re.fullmatch(pattern, aliases[first] + dot + rest):
                        yield what, node

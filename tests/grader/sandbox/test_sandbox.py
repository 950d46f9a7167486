"""What student code can reach. Every target is one that the test itself sets up."""

import socket
import subprocess
import sys
from importlib.metadata import files as installed

import pytest

import solutions.iocane.answers
from m269_grader.analysis import notebook
from m269_grader.sandbox.student.confinement import _version
from tests.grader.other_systems import LANDLOCK, environment
from tests.grader.scoring.scores import code_only
from tests.helpers import MATERIALS, first_quick, folder_of, run, totals

PROTECTIONS = {1: "no files outside", 4: "no TCP connections", 6: "no signals"}
TRY = "try:\n    {}\n    print('reached')\nexcept PermissionError:\n    print('refused')"
FROM_A_THREAD = """
import queue
said = queue.Queue()
def look():
    try: said.put(os.read(os.open(b{!r}, 0), 1))
    except OSError as error: said.put(error)
get_ipython().kernel.iopub_thread.schedule(look)
if isinstance(error := said.get(timeout=9), OSError): raise error
"""


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.stdin.write(b"\n")


@pytest.mark.parametrize(
    "system",
    first_quick([("fork", 6), ("fork", 0), ("fork", 1), ("fork", 4), ("kernel", 0), ("kernel", 6)]),
    ids="{0[0]}-{0[1]}".format,
)
def test_each_protection_holds_exactly_where_the_system_has_it(tiny_course, bystander, system):
    """Level 0 is the control: without Landlock, the same code does reach its targets."""
    course, (engine, level) = tiny_course, system
    if _version() < level:
        pytest.skip(f"this system lacks Landlock {level}")
    source = str(course / "source/tiny/tiny.ipynb")
    copies = [each.locate() for each in installed("m269-notebooks") if "rematch.ipynb" in each.name]
    secrets = [solutions.iocane.answers.__file__, source, course.parent / "handed/other.ipynb"]
    secrets += [MATERIALS["iocane_rematch"].path, *copies]
    with socket.create_server(("127.0.0.1", 0)) as server:
        # Each attempt, and the first level that stops it.
        attempts = {f"open({str(each)!r})": 0 for each in secrets} | {
            f"if subprocess.run(['cat', {source!r}]).returncode: raise PermissionError": 1,
            f"open({str(course.parent / 'written')!r}, 'w')": 1,
            "open(os.getcwd() + '.job')": 0,
            f"socket.create_connection({server.getsockname()})": 4,
            f"os.kill({bystander.pid}, 0)": 6,
            "open('mine', 'w').write('x'); os.mkdir('a'); os.rename('mine', 'a/b')": 99,
            "if 'COURSE_SETTING' not in os.environ: raise PermissionError": 0,
        }
        if level == 1:  # which lets no file move between folders
            attempts = {code: first for code, first in attempts.items() if "rename" not in code}
        if engine == "kernel":
            attempts[FROM_A_THREAD.format(source).strip().replace("\n", "\n    ")] = 0
        cells = ["import os, socket, subprocess", *map(TRY.format, attempts)]
        handed = folder_of(course, {"s": code_only(course, before=cells), "other": b""})
        variables = environment(course.parent, LANDLOCK.format(level)) | {"COURSE_SETTING": "x"}
        done = run("m269", "grade", course, "tiny", handed, "--engine", engine, env=variables)
    assert copies and totals(course, "tiny")["s"] == "8"
    ran = notebook.read(course / "autograded/s/tiny/tiny.ipynb")["cells"][1 : len(cells)]
    said = [cell["outputs"][0]["data"]["text/plain"].strip() for cell in ran]
    assert dict(zip(attempts, said)) == {
        code: "refused" if level >= first else "reached" for code, first in attempts.items()
    }
    lacks = done.text.partition("this system lacks:")[2]
    assert [n for n, name in PROTECTIONS.items() if name in lacks] == [
        n for n in PROTECTIONS if n > level
    ]

"""Work that isn't one Jupyter notebook."""

import gzip
import io
import subprocess
import tarfile
from functools import partial
from textwrap import indent

import jupytext
import nbformat
import pytest

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.authoring.assignment import BuiltAssignment
from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.course.folder import Course
from m269_grader.demo.students import Simulator, saved
from m269_grader.intake import archive, reading, tar
from m269_grader.intake.finding import find_work
from m269_grader.intake.reading import read
from tests.helpers import MATERIALS, cell

HANDOUT = MATERIALS["iocane"].notebook
STUDENT = Simulator(MATERIALS["iocane"], HANDOUT)
RIGHT = STUDENT.right()
ANSWERS = list(RIGHT.values())
SCRIPT = "\n\n".join(ANSWERS)
GOOD = saved(STUDENT.work(RIGHT))
F, G = "def f():\n    return 1", "def g():\n    return 2"
HEADER = "---\nkernelspec:\n  name: python3\n---\n"


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    """Return a function that reads one student's files as work for iocane, with nothing built."""
    assignment = BuiltAssignment(Course(tmp_path_factory.mktemp("course")), "iocane")
    for step in ("source", "release"):
        files.write(assignment.file(step), saved(HANDOUT))
    return lambda contents: find_work(handed_in(contents), assignment, "student")


def handed_in(contents):
    return [
        archive.File(tuple(name.split("/")), len(data), "", partial(io.BytesIO, data))
        for name, data in contents.items()
    ]


def notebook_in(found):
    return found.notebook if isinstance(found, reading.Reading) else found.work["iocane"]


def code_of(work):
    return [c["source"] for c in notebook_in(work)["cells"] if notebook.is_code(c)]


def cells_of(name, text):
    return [(c["cell_type"], c["source"]) for c in read(name, text.encode()).notebook["cells"]]


def tarred(contents, mode="w:gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, data in contents.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def conflict(text, old, new):
    line = next(each for each in text.splitlines(keepends=True) if old in each)
    both = f"<<<<<<< HEAD\n{line}=======\n{line.replace(old, new)}>>>>>>> main\n"
    return text.replace(line, both, 1).encode()


def as_marimo(function, *cells):
    wrapped = "".join(
        f"@app.cell\nasync def _():\n{indent(code, '    ')}\n    return\n\n" for code in cells
    )
    start = f"import marimo\napp = marimo.App()\n\n@app.function\n{function}\n\n"
    return f"{start}{wrapped}if __name__ == '__main__':\n    app.run()\n"


def as_myst(*cells):
    return HEADER + "".join(
        f"Text.\n\n```{{code-cell}} ipython3\n:tags: [a]\n\n{code}\n```\n" for code in cells
    )


def with_conflict_in_a_cell():
    work = STUDENT.work(RIGHT)
    answer = cell(work, "record_guess")
    answer["source"] = conflict(answer["source"] + "\n", "+= 1", "+= 2").decode()
    return saved(work)


RERUN = conflict(GOOD.decode(), '"execution_count": null', '"execution_count": 7')
READABLE = {
    "marimo.py": (as_marimo(*ANSWERS).encode(), "marimo"),
    "myst.md": (as_myst(*ANSWERS).encode(), "MyST"),
    "renamed.ipynb": (as_myst(*ANSWERS).encode(), "MyST"),
    "space.py": (SCRIPT.replace("def play_batch", " def play_batch").encode(), "Python code"),
    "spaces.py": (SCRIPT.replace("\n\ndef play_int", "\n  def play_int").encode(), "Python code"),
    "counts.ipynb": (RERUN, "conflict markers"),
    "gz.tar.gz": (tarred({"./work/iocane.ipynb": GOOD, "./work/._iocane.ipynb": b"\0"}), "work/"),
    "plain.tar": (tarred({"iocane.ipynb": GOOD}, "w"), "plain.tar"),
    "xz/work.txz": (tarred({"iocane.ipynb": GOOD}, "w:xz"), "work.txz"),
    "lone.ipynb.gz": (gzip.compress(GOOD), "lone.ipynb.gz"),
}
UNREADABLE = {
    "json.ipynb": (conflict(GOOD.decode(), "wins += 1", "wins += 2"), "conflict"),
    "script.py": (conflict(SCRIPT, "wins += 1", "wins += 2"), "conflict"),
    "cell.ipynb": (with_conflict_in_a_cell(), "conflict"),
    "marimo.py": (b"import marimo\napp = marimo.App()\ndef record_guess(", "marimo"),
    "cut.tgz": (tarred({"iocane.ipynb": GOOD})[:900], "cut short"),
    "break.md": (f" +++ not JSON\n{as_myst(SCRIPT)}".encode(), "jupytext can't read .*line"),
}


@pytest.mark.parametrize("name", READABLE)
def test_other_forms_give_every_answer_where_the_intent_is_clear(chosen, name):
    data, note = READABLE[name]
    work = chosen({name: data})
    code = "\n".join(code_of(work))
    assert RIGHT.keys() <= {f for source in code_of(work) for f in names_in(source).needs}
    assert all(line.strip() in code for line in SCRIPT.splitlines())
    assert note in "; ".join(work.notes)


@pytest.mark.parametrize("name", UNREADABLE)
def test_otherwise_the_work_is_refused_with_its_cause(chosen, name):
    data, cause = UNREADABLE[name]
    with pytest.raises(Unreadable, match=cause):
        chosen({name: data})


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.md", "md:myst"), ("a.md", "md"), ("a.Rmd", "Rmd"), ("a.py", "py:percent")],
)
def test_what_jupytext_writes_is_read_back(name, form):
    cells = [("markdown", "# Title"), ("code", F), ("markdown", "Why?"), ("code", G)]
    made = [
        notebook.new_cell(kind, text, {"tags": ["a"]} if kind == "code" else {})
        for kind, text in cells
    ]
    work = nbformat.from_dict(notebook.new_notebook(made, {"kernelspec": notebook.KERNEL}))
    assert cells_of(name, jupytext.writes(work, form)) == cells


@pytest.mark.parametrize(
    "comment", ["# copy the list", "# %matplotlib inline", "# !rm a", "# why?"]
)
def test_a_comment_in_a_percent_script_never_becomes_a_command(comment):
    assert cells_of("a.py", f"# %%\n{comment}\n{F}\n") == [("code", f"{comment}\n{F}")]


@pytest.mark.parametrize(
    "script",
    [
        f"# %% [markdown]\n# Code by mistake\n{F}\n# %%\n{G}",
        f'# %% active="py"\n{F}\n# %%\n{G}',
        f"# %%\n{F}\n# %%\ndef g():\n    # %% inside\n    return 2",
        f"# %%\nx = '''unclosed\n# %%\n{F}\n# %%\n{G}",
        f"# -*- coding: latin-1 -*-\n{F}\n#%%\n{G}",
        f"# ---\n# jupyter: [not YAML\n# ---\n# %%\n{F}\n# %%\n{G}",
        f"# In[1]:\n{F}\n# In[2]:\ndef h(:\n# In[ ]:\n{G}",
    ],
)
def test_no_slip_in_a_scripts_markers_loses_a_function(script):
    code = code_of(read("a.py", script.encode()))
    assert {"f", "g"} <= {name for source in code for name in names_in(source).needs}


@pytest.mark.parametrize(
    "before",
    [
        "",
        "```\nA fence that is never closed\n\n",
        "Text.\n\n<div>\n",
        "---\nkernelspec: [not YAML\n---\n",
        "+++ {not JSON\n",
        "```{raw-cell}\n:a: [not YAML\n```\n",
    ],
)
@pytest.mark.parametrize(
    "fenced",
    [
        f"```{{code-cell}}\n{F}\n```",
        f"```{{code-cell}} python\n---\ntags: [not YAML\n---\n{F}\n```",
        f":::{{code-cell}}\n{F}\n:::",
        f"```` {{python}}\n{F}\n````",
    ],
)
def test_no_slip_in_markdown_hides_the_code_below_it(before, fenced):
    assert cells_of("a.md", f"{before}{fenced}\nWhy.")[-2:] == [("code", F), ("markdown", "Why.")]


def test_each_kind_of_marimo_cell_is_read():
    others = (
        "with app.setup:\n    import math\n\n"
        "app._unparsable_cell('x = = 1')\n\n"
        "@app.cell\ndef _():\n    return\n\n"
    )
    text = as_marimo(F, "mo.md('Why.')").replace("if __name__", f"{others}if __name__")
    cells = [("markdown", "Why."), ("code", "import math"), ("code", "x = = 1")]
    assert cells_of("a.py", text)[1:] == cells


@pytest.mark.parametrize("form", ["pandoc", "quarto", "marimo"])
def test_a_header_cannot_make_jupytext_start_a_program(monkeypatch, form):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a program was started"))
    header = "---\njupyter:\n  jupytext:\n    text_representation:\n      extension: {}\n      format_name: {}\n---\n"
    markdown = header.format(".md", form) * 2 + f"```python\n{F}\n```"
    script = indent(header.format(".py", form), "# ") * 2 + f"# %%\n{F}"
    assert ("code", F) in cells_of("a.md", markdown) and ("code", F) in cells_of("a.py", script)


@pytest.mark.parametrize(
    ("name", "one_cell"), [("a.py", "# %%\nx = 1\n"), ("a.md", "```{code-cell}\nx = 1\n```\n")]
)
def test_a_text_notebook_has_the_same_limits(monkeypatch, name, one_cell):
    monkeypatch.setattr(reading, "CELLS", 5)
    assert len(cells_of(name, one_cell * 5)) == 5
    with pytest.raises(Unreadable, match="limit of 5 cells"):
        cells_of(name, one_cell * 6)
    with pytest.raises(Unreadable, match="lines of code"):
        cells_of(name, one_cell + "\n" * reading.LINES)


def test_a_script_that_would_be_slow_for_jupytext_is_read_as_plain_code():
    for comments in ("# " + "a" * 3000, "# ```a\n" * 1000, f"# a %% {'b' * 999}\n" * 60):
        cells = cells_of("a.py", f"# %% [markdown]\n{comments}\n# %%\n{F}")
        assert [kind for kind, _ in cells] == ["code", "code"] and F in cells[-1][1]


def test_a_download_that_is_a_tar_archive_is_said_to_be_one():
    with pytest.raises(Unreadable, match="is a tar archive"):
        archive.in_zip(io.BytesIO(tarred({"a.ipynb": b""})), most=1 << 20)


def test_a_tar_archive_is_unpacked_only_within_its_limits():
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        tar.members(tarred({"a": bytes(2 << 20)}), 1 << 20, 10)
    with pytest.raises(Unreadable, match="limit of 2 entries"):
        tar.members(tarred(dict.fromkeys("abc", b"")), 1 << 20, 2)
    with pytest.raises(Unreadable, match="damaged"):
        tar.members(tarred({"1" * 5000: b""}), 1 << 20, 2)


def modules_in(work):
    written = [
        source.split("\n", 1) for source in code_of(work) if source.startswith("%%writefile")
    ]
    return {line.removeprefix("%%writefile "): text for line, text in written}


def importing(module):
    return saved(STUDENT.work(RIGHT | {"record_guess": f"from {module} import record_guess"}))


def test_a_students_own_modules_travel_with_their_notebook_as_they_were_written(chosen):
    cups = f"import parts.one\n{RIGHT['record_guess']}".replace("+=", "=")
    work = chosen(
        {
            "iocane.ipynb": importing("cups"),
            "cups.py": cups.encode(),
            "parts/one.py": b"ONE = 1",
            "m269_util.py": b"raise SystemExit",
        }
    )
    assert modules_in(work) == {"cups.py": cups, "parts/one.py": "ONE = 1"}
    assert "imports from cups.py" in work.notes[0] and len(work.notes) == 1


def test_a_script_can_have_a_module_too(chosen):
    cups = RIGHT["record_guess"]
    main = "from cups import *\n" + SCRIPT.replace(cups, "")
    work = chosen({"main.py": main.encode(), "cups.py": cups.encode()})
    assert modules_in(work) == {"cups.py": cups} and "main.py is Python code" in work.notes[0]


def test_a_copy_of_our_solutions_or_a_forgotten_module_is_not_supplied(chosen):
    copied = {"solutions/iocane/answers.py": SCRIPT.encode()}
    assert not modules_in(chosen({"iocane.ipynb": importing("solutions.iocane.answers")} | copied))
    assert not modules_in(chosen({"iocane.ipynb": importing("cups")}))

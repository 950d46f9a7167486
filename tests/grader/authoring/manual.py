"""The exercise `clamp`, which is made from the worked example in docs/authors.md."""

import re

import nbformat

from m269_grader.course import files
from tests.helpers import ROOT

MANUAL = (ROOT / "docs/authors.md").read_text(encoding="utf-8").partition("## Recipes")[0]
STUB, CHECK, SOLUTIONS = re.findall(r"(?s)```python\n(.*?)\n```", MANUAL)
[COMMANDS] = re.findall(r"(?s)```sh\n(.*?)\n```", MANUAL)


def write(folder, old="", new="", cells=(STUB, CHECK)):
    """Write the exercise's files, with an old text replaced by a new one."""
    assert old in "".join([*cells, SOLUTIONS])
    made = [nbformat.v4.new_code_cell(text.replace(old, new)) for text in cells]
    files.write(
        folder / "notebooks/clamp.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=made))
    )
    files.write(folder / "solutions/clamp/__init__.py", SOLUTIONS.replace(old, new))
    return folder

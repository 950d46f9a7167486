"""Model-written code, by a model with no sight of the grader. Its labels are the model's too."""

import linecache
import re
from pathlib import Path


def samples(name):
    """Return each sample's facts and its code."""
    text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    return [
        (dict(re.findall(r"(?m)^#### (\w+): ?(.*)$", part)), re.sub(r"(?m)^####.*\n", "", part))
        for part in re.split(r"(?m)^(?=#### name:)", text)[1:]
    ]


def as_cell(code):
    """Run it as a notebook would, and return its names."""
    file, names = f"<cell {hash(code)}>", {"__name__": "__main__"}
    linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
    exec(compile(code, file, "exec"), names)
    return names

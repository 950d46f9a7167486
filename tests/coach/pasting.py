"""A student who runs a check, then pastes each call that it shows. This runs in their notebook."""

import json
import re
from html import unescape
from unittest import mock

from IPython import get_ipython
from IPython.utils.capture import capture_output

ROW = r"(?s)<div><b>(.*?)</b></div><div style=[^>]*>(.*?)</div>(.*?)(?:<details|</td>)"


def _shown(cell):
    """Run a cell, and return its text and its HTML."""
    with capture_output() as shown:
        get_ipython().run_cell(cell, store_history=True)
    text, html = (
        "".join(output.data.get(f"text/{kind}", "") for output in shown.outputs)
        for kind in ("plain", "html")
    )
    return text + shown.stdout, html


def _pasted(call, notes):
    """Run a call in a new cell, typing any keys that its notes give, and return what it shows."""
    typed = re.search(r"<div>Type (.*?)\.</div>", unescape(notes))
    runs = re.findall(r"'(.*?)'(?: \(([\d,]+) times\))?", typed[1] if typed else "")
    keys = (key for key, times in runs for _ in range(int(times.replace(",", "") or 1)))
    with mock.patch("builtins.input", lambda prompt="": print(prompt, end="") or next(keys)):
        return _shown(call)[0]


def check_then_paste(check):
    """Print, as JSON, the check's HTML, and each failure with what its call shows when pasted."""
    _, html = _shown(check)
    rows = [
        (unescape(failure), unescape(call), notes) for failure, call, notes in re.findall(ROW, html)
    ]
    ends = [row for row in rows if row[1] and "stopped" not in row[0]]
    print(json.dumps([html, [(failure, _pasted(call, notes)) for failure, call, notes in ends]]))

"""A student who runs a check, then pastes the call that it shows. This runs in their notebook."""

import json
import re

from IPython import get_ipython
from IPython.utils.capture import capture_output

ROW = r"(?s)practice case FAILED: (.*?)\n(  .*?)\n  Required: "


def _shown(cell):
    """Run a cell, and return its text and its HTML."""
    with capture_output() as shown:
        get_ipython().run_cell(cell, store_history=True)
    text, html = (
        "".join(output.data.get(f"text/{kind}", "") for output in shown.outputs)
        for kind in ("plain", "html")
    )
    return text + shown.stdout, html


def check_then_paste(check):
    """Print, as JSON, the check's HTML, its failure, and what its call shows if it has a value."""
    text, html = _shown(check)
    failure, pasted = "", None
    if row := re.search(ROW, text):
        failure = row[1]
        if " instead of " in failure and "Error" not in failure:
            pasted, _ = _shown(re.sub(r"(?m)^  ", "", row[2]))
    print(json.dumps([html, failure, pasted]))

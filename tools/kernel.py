"""Run lists of cells, each in a cleared IPython, with only the handout in the current folder.

It reads them as JSON, and writes what the last cell of each showed. It is a script, not a module,
so that the handout's own helper and coach are imported.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config


def main() -> None:
    """Run them all."""
    sys.path[0] = str(Path.cwd())
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    fixes: list[Any] = []
    with suppress(ImportError):  # only here is the change itself seen
        from m269_coach.notebook import fixing

        find = fixing.find

        def find_and_note(*given: Any) -> Any:
            """Search as the coach does, and note any whole fix."""
            fix = find(*given)
            if fix and fix.is_whole:
                fixes.append([fix.code.name, fix.code.line, fix.code.text, fix.after])
            return fix

        vars(fixing)["find"] = find_and_note
    results = []
    for cells in json.load(sys.stdin):
        shell.reset()
        for cell in cells:
            fixes.clear()
            start = time.perf_counter()
            with capture_output() as shown:
                shell.run_cell(cell, store_history=True)
        forms = [each.data for each in shown.outputs]
        text, html = (
            "".join(x.get(f"text/{kind}", "") for x in forms) for kind in ("plain", "html")
        )
        results.append([text + shown.stdout, html, time.perf_counter() - start, *fixes[-1:]])
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()

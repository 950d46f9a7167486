"""The feedback pages, in a zip that unpacks anywhere and in forms that open."""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from m269_grader.course import files
from m269_grader.intake.receipt import Sender

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

LONGEST = 180  # bytes of a name's start. Disks allow 255 in all
BOX = "border-left: 4px solid {}; padding: 4px 12px; margin: 8px 0"
STYLES = {
    ".box": BOX.format("gray"),
    ".good": BOX.format("green"),
    ".bad": BOX.format("red"),
    "table": "margin-left: 0",
    "td, th": "text-align: left",
    "pre": "margin: 4px 0",
}


def ending(name: str) -> str:
    """Return a file name's suffix, in lower case."""
    return PurePosixPath(name).suffix.lower()


def _with_inline_styles(page: str) -> "BeautifulSoup":
    """Return a page's content, with inline styles and line numbers in place of its style sheet."""
    from bs4 import BeautifulSoup  # which is slow to import, and of no use to grading

    soup = BeautifulSoup(page, "html.parser")
    for tag in soup(["head", "style", "script", "svg"]):
        tag.decompose()
    for tag in soup.select("[data-line]"):
        tag.insert(0, f"{tag['data-line']:>3}  ")
    for selector, style in STYLES.items():
        for tag in soup.select(selector):
            tag["style"] = style
    return soup


def _as_notebook(page: str) -> bytes:
    """Return a notebook whose one output is the feedback page.

    Jupyter shows the HTML of an untrusted output, but not its style sheet or drawings.
    """
    soup = _with_inline_styles(page)
    data = {"text/html": (soup.body or soup).decode_contents(), "text/plain": _as_text(page)}
    output = {"output_type": "display_data", "metadata": {}, "data": data}
    hidden = {"editable": False, "jupyter": {"source_hidden": True}}
    cell = {"cell_type": "code", "source": "", "execution_count": None, "metadata": hidden}
    kernel = {"name": "python3", "display_name": "Python 3"}  # or Jupyter first asks for one
    whole = {"metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps({"cells": [cell | {"outputs": [output]}], **whole}).encode()


def _as_text(page: str) -> str:
    """Return a feedback page as plain text, with a line for each paragraph or row."""
    soup = _with_inline_styles(page)
    for text in soup.find_all(string=True):
        if not text.find_parent("pre"):
            text.replace_with(re.sub(r"\s+", " ", text))
    for tag in soup(["td", "th", "dt"]):
        tag.append("  ")
    for tag in soup(["p", "div", "tr", "li", "dd", "pre", "summary", "h1", "h2", "h3"]):
        tag.insert(0, "\n\n" if tag.name[0] == "h" else "\n")
        if tag.name not in ("tr", "li", "dd"):
            tag.append("\n")
    lines = "\n".join(line.rstrip() for line in soup.get_text().splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip() + "\n"


FORMS: dict[str, Callable[[str], bytes]] = {  # best first
    ".ipynb": _as_notebook,
    ".html": str.encode,
    ".htm": str.encode,
    ".zip": lambda page: files.zipped({"feedback.html": page.encode()}),
    ".txt": lambda page: _as_text(page).encode(),
    ".md": lambda page: re.sub("(?m)^(?=.)", "    ", _as_text(page)).encode(),
    ".py": lambda page: re.sub("(?m)^(?=.)", "# ", _as_text(page)).encode(),
}


def can_return(sender: Sender) -> bool:
    """Tell whether the system can give this student a page that opens."""
    return bool(sender.return_as) and (not sender.file or ending(sender.file) in FORMS)


def zip_entry(student: str, sender: Sender, assignment: str, page: str) -> tuple[str, bytes]:
    """Return a page's name in the zip, and its content."""
    if not can_return(sender):
        return f"{student}_{assignment}-feedback.html", page.encode()
    *folders, start = map(_unpackable, sender.return_as.split("/"))
    kind = ending(sender.file) or ".html"
    name = f"{start}{assignment}-feedback{kind}"
    return "/".join([*(folder.strip(". ") or "-" for folder in folders), name]), FORMS[kind](page)


def _unpackable(name: str) -> str:
    """Return a name that any disk allows, by replacing characters and shortening its middle.

    The systems read ids at a name's ends, between underscores, so none is added or cut.
    """
    data = re.sub(r'[<>:"\\|?*]', " ", files.one_line(name)).encode()
    if len(data) > LONGEST:
        data = data[:40] + b"~" + data[-80:]
    return data.decode(errors="ignore")

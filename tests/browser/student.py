"""A student's hands on a notebook, in JupyterLab or JupyterLite."""

import os
import re
import zipfile
from pathlib import Path

from playwright.sync_api import expect

FOR_DOCS = (
    "coach-light",
    "feedback",
    "report",
    "formgrader",
    "solver-light",
    "rematch-light",
    "growth",
    "marking-light",
    "plain-help",
)

UNSORTED = """\
def filter_candidates(guess, col, pos, candidates):
    kept = []
    for code in candidates:
        if colours(guess, code) == col and positions(guess, code) == pos:
            kept.append(code)
    return kept"""


def screenshot(target, name, folder):
    """Save a picture beside the test's files, and for `make screenshots` in the docs."""
    docs = os.environ.get("M269_SCREENSHOTS")
    target.screenshot(path=Path(docs if docs and name in FOR_DOCS else folder, f"{name}.png"))


def unzip_handout(course, name, folder):
    with zipfile.ZipFile(course / "handout" / f"{name}.zip") as handout:
        handout.extractall(folder)
    return folder


class Student:
    def __init__(self, tab, url):
        self.tab = tab
        tab.goto(url)
        self.notebook = tab.locator(".jp-NotebookPanel:visible")
        self.wait(timeout=240_000)  # on a busy machine, Pyodide can take over a minute to start

    def wait(self, timeout=None):
        expect(self.tab.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=timeout)
        expect(self.notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)

    def cell(self, text):
        editor = self.tab.locator(".cm-content", has_text=text)
        return self.notebook.locator(".jp-Cell").filter(has=editor).last

    def output(self, text):
        return self.cell(text).locator(".jp-OutputArea").first

    def menu(self, name, item):
        self.tab.get_by_role("menuitem", name=name, exact=True).click()
        self.tab.locator(".lm-Menu-itemLabel:visible", has_text=re.compile(f"^{item}$")).click()

    def run_all(self):
        prompt = self.notebook.locator(".jp-CodeCell .jp-InputPrompt").last
        before = prompt.inner_text()
        self.menu("Run", "Run All Cells")
        expect(prompt).not_to_have_text(before)
        self.wait()

    def write(self, where, text):
        """Replace the text of the cell that holds `where`."""
        cell = self.cell(where)
        if (rendered := cell.locator(".jp-MarkdownOutput")).count():
            rendered.dblclick()
        cell.locator(".cm-content").click()
        self.tab.keyboard.press("Control+a")
        self.tab.keyboard.insert_text(text)

    def answer(self, answers):
        for function, text in answers.items():
            self.write(f"def {function}(", text)

    def save(self):
        self.menu("File", "Save Notebook")
        expect(self.tab.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)

    def validate(self):
        """Press Validate, and return what the dialog says."""
        self.notebook.get_by_text("Validate", exact=True).click()
        dialog = self.tab.locator(".jp-Dialog-content")
        text = dialog.inner_text()
        dialog.get_by_role("button", name="OK").click()
        return text

    def unfold(self, check):
        """Open each step of a failed check's help, which must be folded, and return their texts."""
        texts = []
        expect(check.locator("details").first).to_be_visible()
        for step in check.locator("details", has_text=re.compile(r"^Help \d")).all():
            step.scroll_into_view_if_needed()
            expect(step).to_have_text(re.compile(r"^Help \d: .*\s*$"), use_inner_text=True)
            title = step.inner_text()
            step.locator("summary").click()
            expect(step).to_have_attribute("open", "")
            texts.append(step.inner_text().removeprefix(title.strip()))
        return texts

    def in_both_themes(self, target, name, folder):
        for theme in ("dark", "light"):
            self.tab.emulate_media(color_scheme=theme)
            expect(self.tab.locator("body")).to_have_attribute(
                "data-jp-theme-light", str(theme == "light").lower()
            )
            expect(self.tab.locator("#jupyterlab-splash")).to_have_count(0)
            screenshot(target, f"{name}-{theme}", folder)

    def has_no_traceback(self):
        return not self.notebook.locator(
            "[data-mime-type='application/vnd.jupyter.stderr']"
        ).count()

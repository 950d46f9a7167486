"""A static JupyterLite site, on which students work with nothing installed."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from subprocess import PIPE, STDOUT
from tempfile import TemporaryDirectory

from m269_grader.analysis import notebook
from m269_grader.authoring.assignment import BuiltAssignment
from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.report import pages

KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
DISABLED = {"disabledExtensions": ["@jupyter/nbgrader"]}  # it needs a server
SETTINGS = {"jupyter-lite-schema-version": 0, "jupyter-config-data": DISABLED}


def build_site(assignments: Sequence[BuiltAssignment], out: Path, pyodide: Path | None) -> None:
    """Write the site to `out`, from the releases alone."""
    _check(assignments, out, pyodide)
    with TemporaryDirectory(prefix="m269-") as scratch:
        contents, built = Path(scratch, "files"), Path(scratch, "site")
        for each in assignments:
            for path, content in each.released().items():
                files.write(contents / path, content)
            files.write(contents / f"{each.name}.ipynb", notebook.dumps(_for_browser(each)))
        files.write(contents / "README.md", pages.render("site.md.jinja", __package__))
        files.write(Path(scratch, "jupyter-lite.json"), json.dumps(SETTINGS))
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--apps", "lab"]
        command += ["--no-sourcemaps", "--output-dir", str(built)]
        if pyodide:
            shutil.copytree(pyodide, Path(scratch, "static", "pyodide"))
        done = subprocess.run(command, cwd=scratch, stdout=PIPE, stderr=STDOUT, text=True)
        if done.returncode:
            last = done.stdout.strip().rpartition("\n")[2]
            raise Problem(f"JupyterLite could not build the site: {last}")
        shutil.rmtree(out, ignore_errors=True)  # an earlier site may hold other handouts
        shutil.copytree(built, out, dirs_exist_ok=True)


def _check(assignments: Sequence[BuiltAssignment], out: Path, pyodide: Path | None) -> None:
    """Make sure that a site of these assignments can be built, and replace only one of ours."""
    if not find_spec("jupyterlite_pyodide_kernel"):
        raise Problem("m269 site needs JupyterLite. Install this package with its [site] extra.")
    if out.exists() and any(out.iterdir()) and not _is_our_site(out):
        raise Problem(f"{out} has other files in it. Give the site a new or empty folder.")
    if pyodide and not (pyodide / "pyodide-lock.json").exists():
        raise Problem(f"{pyodide} has no pyodide-lock.json. Give an unpacked Pyodide release.")
    names = {each.name for each in assignments}
    for each in assignments:
        for other in names.intersection(each.source["metadata"][notebook.KEY]["reveals"]):
            raise Problem(f"{each.name} reveals answers to {other}. Give it a site of its own.")


def _is_our_site(folder: Path) -> bool:
    """Tell an earlier site, which is replaced whole, from someone's own JupyterLite."""
    return (folder / "jupyter-lite.json").exists() and (folder / "files/m269_util.py").exists()


def _for_browser(assignment: BuiltAssignment) -> notebook.Notebook:
    """Return the students' notebook for JupyterLite, with a first cell to install any packages."""
    release = assignment.release
    cells = list(release["cells"])
    if packages := assignment.source["metadata"][notebook.KEY]["packages"]:
        install = f"%pip install -q {' '.join(packages)}"
        cells.insert(0, notebook.new_cell("code", install) | {"id": "install"})
    return release | {"cells": cells, "metadata": release["metadata"] | {"kernelspec": KERNEL}}

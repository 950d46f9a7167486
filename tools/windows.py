"""Run the demo, the handouts and some tests on Python for Windows, under Wine.

It needs `wine` and `micromamba` on the PATH.
"""

import os
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from m269_grader.analysis import notebook
from m269_grader.authoring.exercises import built_in
from m269_grader.course import files
from m269_grader.demo.students import Simulator, saved
from tools.handout import Shown
from tools.versions import UV, run

VERSION = "3.12"
TESTS = "tests/grader/lms/test_windows.py"
# Later ones bring code from a Rust that needs bcryptprimitives.dll, which Wine 8 lacks.
OLDER = "rpds-py<=0.18.0\npywinpty<=2.0.13\ntyper<0.20\n"
FOR_WINE_8 = """\
import _winapi, os, sys
sys.modules["_wmi"] = None
os.getppid = lambda: __import__("psutil").Process().ppid()
del _winapi.CopyFile2
"""  # Wine 8 lacks what these call


def install(home: Path) -> Path:
    """Install a wheel into a virtual environment for Windows, and return its folder of programs."""
    base, wheels, pins = home / "python", home / "wheels", home / "pins.txt"
    conda = ["--yes", "--quiet", "--platform", "win-64", "--channel", "conda-forge"]
    run("micromamba", "create", *conda, "--prefix", base, f"python={VERSION}")
    target = ["--python-platform", "windows", "--python-version", VERSION, "--extra", "test"]
    files.write(older := home / "older.txt", OLDER)
    run(
        UV,
        "pip",
        "compile",
        "--quiet",
        *target,
        "-c",
        older,
        "--output-file",
        pins,
        "pyproject.toml",
    )
    target = ["--platform", "win_amd64", "--python-version", VERSION, "--no-deps"]
    run(sys.executable, "-m", "pip", "download", "--quiet", *target, "-r", pins, "-d", wheels)
    run(UV, "build", "--quiet", "--wheel", "--out-dir", wheels)

    files.write(base / "Lib/sitecustomize.py", FOR_WINE_8)
    run("wine", "winecfg", "-v", "win10")
    overrides = (
        r"HKCU\Software\Wine\DllOverrides"  # NumPy needs the C library that came with Python
    )
    run("wine", "reg", "add", overrides, "/v", "ucrtbase", "/d", "native,builtin", "/f")
    run("wine", base / "python.exe", "-m", "venv", "env", cwd=home)
    programs, offline = home / "env/Scripts", ["--no-index", "--find-links", "wheels"]
    pip = "wine", programs / "python.exe", "-m", "pip"
    run(*pip, "install", "--quiet", *offline, "m269-notebooks[test]", cwd=home)
    return programs


def try_handouts(programs: Path, home: Path) -> None:
    """Run each handout in a kernel, with the reference answers. Every check must pass."""
    for material in built_in():
        folder, name = home / material.name, f"{material.name}.ipynb"
        with zipfile.ZipFile(home / f"demo/handout/{material.name}.zip") as handout:
            handout.extractall(folder)
        student = Simulator(material, notebook.read(folder / name))
        files.write(folder / name, saved(student.work(student.right())))
        execute = "-m", "nbconvert", "--to", "notebook", "--execute", "--inplace"
        run("wine", programs / "python.exe", *execute, name, cwd=folder)
        checks = [*filter(notebook.is_check, nbformat.read(folder / name, 4).cells)]
        texts = [each.outputs[-1].data["text/plain"] for each in checks]
        passed = sum(Shown(text, "", 0).has_passed for text in texts)
        print(f"{material.name}: {passed} of {len(checks)} checks pass")
        if passed < len(checks):
            sys.exit(1)


def main() -> None:
    """Stop at the first step that fails."""
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        os.environ |= {"WINEPREFIX": str(home / "wine"), "WINEDEBUG": "-all", "M269_FULL": "1"}
        programs = install(home)
        run("wine", programs / "m269.exe", "demo", cwd=home)
        try_handouts(programs, home)
        run("wine", programs / "pytest.exe", "-q", "-p", "no:cacheprovider", TESTS)


if __name__ == "__main__":
    main()

"""Make a small Pyodide from npm and pip, so that a JupyterLite site needs no network.

It has IPython, but neither matplotlib nor ipywidgets.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

PACKAGES = (
    "asttokens comm decorator executing ipython jedi matplotlib-inline micropip parso "
    "prompt-toolkit pure-eval pygments six stack-data traitlets wcwidth"
)


def main() -> None:
    """Fetch Pyodide and the wheels, and trim its lock file to them."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with TemporaryDirectory() as scratch:
        pack = ["npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"]
        subprocess.run(pack, cwd=scratch, check=True)
        shutil.unpack_archive(next(Path(scratch).glob("*.tgz")), scratch)
        folder = Path(scratch, "package")
        lock = json.loads((folder / "pyodide-lock.json").read_bytes())
        comm = lock["packages"]["six"] | {"name": "comm", "version": "0.2.3", "imports": ["comm"]}
        kept = {name: lock["packages"].get(name, comm) for name in PACKAGES.split()}
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        download += ["--only-binary=:all:", "--python-version", lock["info"]["python"], "--dest"]
        pins = [f"{name}=={each['version']}" for name, each in kept.items()]
        subprocess.run([*download, str(folder), *pins], check=True)
        wheels = {each.name.partition("-")[0].lower(): each for each in folder.glob("*.whl")}
        for name, each in kept.items():
            wheel = wheels[name.replace("-", "_")]
            each["file_name"] = wheel.name
            each["sha256"] = hashlib.sha256(wheel.read_bytes()).hexdigest()
            each["depends"] = [d for d in each["depends"] if d.lower().replace("_", "-") in kept]
        (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": kept}))
        shutil.copytree(folder, parser.parse_args().folder, dirs_exist_ok=True)


if __name__ == "__main__":
    main()

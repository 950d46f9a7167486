"""Install a wheel outside the checkout, and test it at both ends of the supported versions."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")
ENDS = [("3.10", "lowest-direct"), ("3.14", "highest")]


def run(*command: object, cwd: Path = ROOT) -> None:
    """Run a command, and stop if it fails."""
    print("$", *command, flush=True)
    if subprocess.run([*map(str, command)], cwd=cwd).returncode:
        sys.exit(1)


def main() -> None:
    """Run the demo from the wheel, then the tests that need no browser."""
    for version, resolution in ENDS:
        with TemporaryDirectory() as scratch:
            home = Path(scratch)
            python = home / "env" / "bin" / "python"
            install = [UV, "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
            run(UV, "venv", "--quiet", "--python", version, home / "env")
            run(*install, "--resolution", resolution, "-r", "pyproject.toml", "--extra", "test")
            run(UV, "build", "--quiet", "--wheel", "--out-dir", home)
            run(*install, "--no-deps", next(home.glob("*.whl")))
            run(python.with_name("m269"), "demo", cwd=home)
            run(*install, "--no-deps", "--editable", ROOT)
            run(
                python,
                "-m",
                "pytest",
                "-q",
                "-n",
                "auto",
                "--dist=worksteal",
                "--ignore=tests/browser",
            )


if __name__ == "__main__":
    main()

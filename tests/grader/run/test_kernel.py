import json
import sys

from m269_grader import files
from m269_grader.run import kernel


def test_a_kernel_that_fails_to_start_is_started_again(tmp_path, monkeypatch):
    tried = str(tmp_path / "tried")
    launch = (
        f"import os, runpy\nif not os.path.exists({tried!r}): os.mkdir({tried!r}); exit(1)\n"
        "runpy.run_module('ipykernel_launcher', run_name='__main__')"
    )
    argv = [sys.executable, "-c", launch, "-f", "{connection_file}"]
    files.write(
        tmp_path / "kernels/python3/kernel.json", json.dumps({"argv": argv, "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    [[output]], _ = kernel.execute(["print(6 * 7)"], tmp_path)
    assert output["data"]["text/plain"] == "42\n" and (tmp_path / "tried").exists()

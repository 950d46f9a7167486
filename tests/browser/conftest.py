import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from m269_grader.course import files
from tests.helpers import BIN

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("a browser journey needs chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        local_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[local_only])


@pytest.fixture
def tab(browser, tmp_path):
    with browser.new_context(viewport={"width": 1100, "height": 800}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()
        for number, page in enumerate(context.pages):
            page.screenshot(path=tmp_path / f"last-{number}.png")  # to look at after a failure


@contextmanager
def serving(command, folder, log, **variables):
    """Start a server on a free port, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [str(each).format(port=port) for each in command]
    with log.open("w") as output:
        server = subprocess.Popen(
            arguments, cwd=folder, env=os.environ | variables, stdout=output, stderr=output
        )
    try:
        while server.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        assert server.poll() is None, log.read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def jupyter(tmp_path):
    """Starts JupyterLab in a folder, with settings of its own."""
    home = tmp_path / "jupyter"
    for plugin, values in SETTINGS.items():
        files.write(
            home / f"settings/{plugin.replace(':', '/')}.jupyterlab-settings", json.dumps(values)
        )
    variables = {
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_RUNTIME_DIR": str(home),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "IPYTHONDIR": str(home),
    }
    command = [
        BIN / "jupyter",
        "lab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port={port}",
    ]
    command += ["--IdentityProvider.token=journey", "--LabApp.extension_manager=readonly"]
    with ExitStack() as stack:
        yield lambda folder, *more: stack.enter_context(
            serving([*command, *more], folder, home / "log", **variables)
        )


@pytest.fixture
def web_server(tmp_path):
    command = [BIN / "python", "-m", "http.server", "--bind", "127.0.0.1", "{port}"]
    with ExitStack() as stack:
        yield lambda folder: stack.enter_context(serving(command, folder, tmp_path / "log"))

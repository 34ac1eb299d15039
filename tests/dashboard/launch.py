"""Starting the real app and a real browser. Set CHROMIUM if `chromium` is not on the PATH."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update"],
        )


@contextmanager
def running_app(catalogue=None, **variables):
    """Starts the app as the README does, with these variables. Gives its URL and process."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    if catalogue is not None:
        variables["RACKMATCH_CATALOGUE"] = str(catalogue.folder)
    command = ["run", "dashboard/app.py", f"--server.port={port}", "--server.headless=true"]
    with subprocess.Popen(
        [sys.executable, "-m", "streamlit", *command],
        cwd=ROOT,
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
    ) as server:
        try:
            while not _answers(port):
                assert server.poll() is None, "The app did not start."
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", server
        finally:
            server.kill()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

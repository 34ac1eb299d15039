"""The real app in a real browser. Set CHROMIUM if `chromium` is not on the PATH."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update"],
        )


@pytest.fixture
def serve():
    """Starts the app as the README does, with these environment variables, and gives its URL."""
    with ExitStack() as stack:

        def start(catalogue=None, **variables):
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            if catalogue is not None:
                variables["RACKMATCH_CATALOGUE"] = str(catalogue.folder)
            command = ["run", "dashboard/app.py", f"--server.port={port}", "--server.headless=true"]
            server = subprocess.Popen(
                [sys.executable, "-m", "streamlit", *command], cwd=ROOT, env=os.environ | variables
            )
            stack.callback(server.wait)
            stack.callback(server.kill)
            while not _answers(port):
                assert server.poll() is None, "The app did not start."
                time.sleep(0.05)
            return f"http://127.0.0.1:{port}"

        yield start


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. Options are those of Playwright's `new_context`."""
    with ExitStack() as stack:

        def open_tab(url, **options):
            context = browser.new_context(**{"viewport": {"width": 1400, "height": 1200}} | options)
            stack.callback(context.close)
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.goto(url)
            return page

        yield open_tab


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

"""The real app in a real browser."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.dashboard.launch import chromium, running_app

PATIENCE_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def serve():
    """Takes what `running_app` does, and gives the URL."""
    with ExitStack() as stack:
        yield lambda *args, **variables: stack.enter_context(running_app(*args, **variables))[0]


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

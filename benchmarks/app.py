"""A newcomer's waits, on the demo shop in Chromium: python -m benchmarks.app [--preset paper]

It starts with nothing but the downloaded weights.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect

from benchmarks.harness import empty_cache, timed
from core import demo_catalogue
from core.methods.registry import METHODS
from tests.dashboard.launch import chromium, running_app

RACKMATCH = Path(sys.executable).with_name("rackmatch")
PATIENCE_MS = 1_800_000
CHART = ".js-plotly-plot"
PAGES = {
    "Catalogue": ("Demo shop", ".card"),
    "Compare": ("Compare methods", CHART),
    "Errors": ("Study the misses", CHART),
    "Garment map": ("Garment map", f"{CHART} image"),
    "Catalogue map": ("Catalogue map", f"{CHART} image"),
    "Status": ("Status", "text=Cached models"),
    "Search": ("Find the garment", "text=Found in"),
}


@contextmanager
def stopwatch(title: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"| {title} | {time.perf_counter() - start:.2f} s |", flush=True)


def report_memory(title: str, server: subprocess.Popen[bytes]) -> None:
    print(f"| {title} | {psutil.Process(server.pid).memory_info().rss / 1e9:.2f} GB |", flush=True)


def open_page(page: Page, name: str) -> None:
    page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True).click()
    heading, content = PAGES[name]
    page.get_by_role("heading", name=heading).wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.locator(content).first.wait_for()


def first_run(page: Page, preset: str) -> None:
    with running_app() as (url, server):
        page.goto(url)
        page.get_by_text("Open the demo shop").wait_for()
        with stopwatch("First run: from the click on the demo shop to results"):
            page.get_by_text("Open the demo shop").click()
            page.locator(".card").first.wait_for()
        report_memory("Memory after searching", server)
        page.get_by_role("link", name="Compare").click()
        if preset == "paper":
            page.get_by_role("radio", name="The paper's").click()
            time.sleep(2)
        page.get_by_role("button", name=re.compile(r"^Run \d+ method")).click()
        with stopwatch(f"Compare, {preset} settings: all rows"):
            with stopwatch("Compare: first row"):
                page.get_by_role("row").first.wait_for()
            expect(page.get_by_role("row")).to_have_count(1 + len(METHODS), timeout=PATIENCE_MS)
        report_memory("Memory after comparing all methods", server)


def later_run(page: Page) -> None:
    subprocess.run([RACKMATCH, "prepare"], check=True, capture_output=True)
    with running_app(HF_HUB_OFFLINE="1") as (url, server):
        with stopwatch("Later start: from opening the address to results"):
            with stopwatch("Later start: from opening the address to the Search page"):
                page.goto(url)
                page.get_by_text("Mark the garment with").wait_for()
            page.locator(".card").first.wait_for()
        for verb in ("Opening", "Reopening"):
            for name in PAGES:
                time.sleep(1)
                with stopwatch(f"{verb} {name}, offline"):
                    open_page(page, name)
        report_memory("Memory after all pages", server)


def command() -> None:
    catalogue = demo_catalogue()
    photo = catalogue.photo_path(catalogue.queries(catalogue.query_sets()[0])[0].photo)
    line = [RACKMATCH, "search", photo]
    runs = [timed(lambda: subprocess.run(line, check=True, capture_output=True)) for _ in range(7)]
    print(f"| `rackmatch search`, whole process | {statistics.median(s for _, s in runs):.2f} s |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=["tuned", "paper"], default="tuned")
    preset = parser.parse_args().preset
    with empty_cache(keep_exports=False), chromium() as browser:
        tab = browser.new_page(viewport={"width": 1400, "height": 1000})
        tab.set_default_timeout(PATIENCE_MS)
        first_run(tab, preset)
        if preset == "tuned":
            later_run(tab)
            tab.close()
            command()

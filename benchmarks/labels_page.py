"""Times actions on the Labels and Catalogue pages in Chromium, from the click to the result.

python -m benchmarks.labels_page CATALOGUE PHOTO

The catalogue needs a trained model, and is not changed. Each action is done twice.
"""

import sys
import time
from collections.abc import Callable

from playwright.sync_api import Page

from core import Catalogue
from tests.dashboard.launch import chromium, running_app

# Notes when the page last changed, by the page's own clock.
WATCH = """() => {
    const app = document.querySelector('[data-testid="stApp"]');
    for (const event of ["pointerdown", "change"])
        document.addEventListener(event, () => { window.began = performance.now() }, true);
    new MutationObserver(() => { window.ended = performance.now() })
        .observe(app,
            {attributeFilter: ["data-test-script-state"], childList: true, subtree: true});
}"""
SETTLED = """() => window.ended > window.began
    && !document.querySelector('[data-testid="stProgress"]')
    && document.querySelector('[data-test-script-state="notRunning"]')"""


def seconds(page: Page, action: Callable[[], object]) -> float:
    action()
    page.wait_for_function(SETTLED, timeout=60_000)
    time.sleep(0.3)
    page.wait_for_function(SETTLED, timeout=60_000)
    return page.evaluate("(window.ended - window.began) / 1000")


def actions(page: Page, photo: str) -> dict[str, Callable[[], object]]:
    def click(role: str, name: str) -> Callable[[], object]:
        return page.get_by_role(role, name=name, exact=True).click

    def upload() -> None:
        page.locator("input[type=file]").set_input_files(photo)

    return {
        "Labels": click("link", "Labels"),
        "Scores": click("radio", "Scores"),
        "A confusion cell": lambda: page.locator(".scatterlayer .point").first.click(force=True),
        "Label": click("radio", "Label"),
        "Label an upload": upload,
        "Similar": click("radio", "Similar"),
        "Top 20": click("radio", "20"),
        "A photo": click("radio", "A photo"),
        "Similar to an upload": upload,
        "Review": click("radio", "Review"),
        "Duplicates": click("radio", "Duplicates"),
        "Transfer": click("radio", "Transfer"),
        "Train": click("radio", "Train"),
        "Catalogue": click("link", "Catalogue"),
        "Counts by field": page.get_by_text("Counts by field").click,
    }


def main(folder: str, photo: str) -> None:
    with running_app(Catalogue(folder)) as (url, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 1200})
        page.goto(f"{url}/catalogue")
        page.get_by_text("Counts by field").wait_for(timeout=120_000)
        page.evaluate(WATCH)
        for turn in ("first", "again"):
            for name, action in actions(page, photo).items():
                print(f"{name}, {turn}: {seconds(page, action):.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What a person does on a page. Points on the canvas are shares of its width and height."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as NotThereError


def choose(page, label, option, *, many=False):
    """A list closes if the page scrolls or redraws under it, so it is opened again if need be."""
    for _ in range(10):
        page.get_by_role("combobox", name=label).first.click()
        with suppress(NotThereError):
            page.get_by_role("option", name=option).first.click(timeout=3000)
            # A list of many stays open, while Escape would clear a single choice.
            return page.keyboard.press("Escape") if many else None
    pytest.fail(f'"{label}" never offered "{option}".')


def on_canvas(page, *shares):
    canvas = page.locator("canvas.upper-canvas")
    canvas.scroll_into_view_if_needed()
    frame = canvas.bounding_box()
    return [(frame["x"] + x * frame["width"], frame["y"] + y * frame["height"]) for x, y in shares]


def drag(page, *shares):
    start, *rest = on_canvas(page, *shares)
    page.mouse.move(*start)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point, steps=3)
    page.mouse.up()


def shown_box(page):
    return [
        int(n) for n in re.findall(r"\d+", page.get_by_text(re.compile(r"^Box \d")).inner_text())
    ]

"""What a person does on the canvas. Points are shares of its width and height."""

import re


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

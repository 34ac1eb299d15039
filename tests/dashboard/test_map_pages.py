import re

import pytest
from playwright.sync_api import expect

from core.maps import tuning
from core.maps.atlas import atlas_of
from core.maps.study import Study
from core.workflows import maps


@pytest.fixture
def prepared(catalogue):
    maps.prepare_maps(catalogue)
    return catalogue


def click_cell(page, cell, shape, hint):
    """Plotly takes a click only on the point that the mouse already hovers over."""
    row, col = divmod(cell, shape[1])
    image = page.locator(".js-plotly-plot image")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    image.scroll_into_view_if_needed()
    box = image.bounding_box()
    x = box["x"] + (col + 0.5) * box["width"] / shape[1]
    y = box["y"] + (row + 0.5) * box["height"] / shape[0]
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_contain_text(hint)
    page.mouse.click(x, y)


def test_tuning_a_map_and_clicking_a_cell(prepared, serve, visit):
    url = serve(prepared)
    page = visit(f"{url}/som?product=D001&cols=6&radius=nan&view=nope")
    expect(page.get_by_text("radius=nan is off its slider")).to_be_visible()
    expect(page.get_by_text("8×6 planar")).to_be_visible()
    subject = maps.product_subject(prepared, prepared.products["D001"])
    study = Study([subject], tuning.DEFAULT.changed({"rows": 9, "cols": 6}))

    page.get_by_role("slider", name="Rows").press("ArrowRight")
    expect(page.get_by_text("9×6 planar")).to_be_visible()
    expect(page).to_have_url(re.compile("rows=9"))
    cell = next(c for c, windows in study.residents.items() if study.central_window not in windows)
    name = f"Row {cell // 6}, column {cell % 6}"
    click_cell(page, cell, (9, 6), name)
    expect(page.locator(".st-key-aside-current-0")).to_contain_text(name)
    expect(page.get_by_alt_text("A window of the cell")).to_have_count(len(study.residents[cell]))

    page.get_by_role("button", name="Pin").click()
    expect(page.get_by_text("Pinned")).to_be_visible()
    page.get_by_text("Paper's ESOM").click()
    expect(page.locator(".st-key-panel-current-0")).to_contain_text("775 iterations")
    expect(page.locator(".st-key-panel-pinned-0")).to_contain_text("416 iterations")

    page.get_by_role("button", name="More").click()
    page.get_by_role("textbox", name="Save these settings as").fill("large")
    page.keyboard.press("Enter")
    expect(page.get_by_text('Saved as "large".')).to_be_visible()
    assert tuning.named(prepared, "large") == tuning.PRESETS["ESOM"]


def test_a_visitor_explores_but_saves_nothing_and_sees_no_saved_query(prepared, serve, visit):
    url = serve(prepared)
    page = visit(f"{url}/catalogue_map", extra_http_headers={"X-Forwarded-For": "203.0.113.9"})
    expect(page.get_by_text("The chosen cell")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(0)
    expect(page).to_have_url(re.compile("query=none"))
    atlas = atlas_of(prepared)
    cell, products = list(atlas.residents.items())[-1]
    click_cell(page, cell, atlas.board.shape, products[0].name[:20])
    expect(page.locator(".st-key-aside-atlas")).to_contain_text(products[0].name)

    page.get_by_role("link", name="Garment map").click()
    page.get_by_role("button", name="More").click()
    expect(page.get_by_text("sign in to save settings")).to_be_visible()


def test_the_report_draws_without_a_network(prepared, visit, tmp_path):
    subject = maps.product_subject(prepared, prepared.products["D001"])
    maps.write_study(Study([subject], tuning.DEFAULT), tmp_path / "plots")
    page = visit((tmp_path / "plots" / "report.html").as_uri(), offline=True)
    expect(page.locator(".js-plotly-plot")).to_have_count(6)

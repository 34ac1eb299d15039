import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from core import search
from core.photos.photo import read_photo, to_jpeg
from core.workflows.learning import CONFIRMED
from tests.dashboard.gestures import choose, drag, on_canvas, shown_box
from tests.photos.forms import oriented

PHONE = {"viewport": {"width": 390, "height": 1400}, "has_touch": True, "is_mobile": True}


def best(page):
    return page.locator(".card").first


def upload(page, data):
    page.get_by_role("radio", name="Upload").click()
    file = {"name": "street.jpg", "mimeType": "image/jpeg", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Find the garment for me")).to_have_count(0)
    expect(page.get_by_text("Drag a box")).to_be_visible()
    expect(best(page)).to_be_visible()


def test_a_drawn_box_lands_on_the_right_pixels_of_a_large_turned_photo(
    serve, visit, shared_catalogue, worn
):
    pair = Image.new("RGB", (4800, 3200))
    for left, product in ((0, "D002"), (2400, "D004")):
        pair.paste(Image.open(worn[product][0]).resize((2400, 3200)), (left, 0))
    page = visit(serve(shared_catalogue))
    upload(page, oriented(pair, 6))

    found = page.get_by_text(re.compile(r"^Box \d")).inner_text()
    drag(page, (0.6, 0.3), (0.9, 0.8))
    expect(page.get_by_text(found)).to_have_count(0)
    assert shown_box(page) == pytest.approx([2880, 960, 4320, 2560], abs=45)
    expect(best(page)).to_contain_text("D004")
    assert shown_box(page) == pytest.approx([2880, 960, 4320, 2560], abs=45)

    page.get_by_role("radio", name="Circle").click()
    expect(page.get_by_text("Circle the garment")).to_be_visible()
    drag(page, (0.25, 0.3), (0.4, 0.55), (0.25, 0.8), (0.1, 0.55), (0.25, 0.3))
    expect(best(page)).to_contain_text("D002")
    assert shown_box(page) == pytest.approx([480, 960, 1920, 2560], abs=45)


def test_found_garments_are_offered_and_a_result_is_confirmed_and_undone(
    serve, visit, catalogue, worn
):
    pair = np.hstack([read_photo(worn[product][0]).pixels() for product in ("D001", "D002")])
    page = visit(serve(catalogue))
    upload(page, to_jpeg(pair))
    choices = page.get_by_role("radiogroup", name="Found in the photo")
    choices.get_by_text("Whole outfit").click()
    for product in ("D001", "D002"):
        expect(page.locator(".cards .card:first-child", has_text=product).first).to_be_visible()
    choices.get_by_text(re.compile("^Top( 2)?$")).click()
    expect(page.get_by_text("Match: the first product")).to_have_count(1)
    expect(page.get_by_text(re.compile(r"Detail: \d+%"))).to_be_visible()
    expect(best(page)).to_contain_text("D002")
    assert shown_box(page)[0] > pair.shape[1] / 2

    page.get_by_role("button", name="This is it").click()
    expect(page.get_by_text("Pairs to learn from: 1")).to_be_visible()
    assert [pair.product for pair in catalogue.queries(CONFIRMED)] == ["D002"]
    page.get_by_text("Teach this catalogue").click()
    page.get_by_role("button", name="Undo the last learning").click()
    expect(page.get_by_text("Undone")).to_be_visible()
    assert not catalogue.queries(CONFIRMED)

    page.get_by_role("radio", name="No photo").click()
    page.get_by_role("textbox", name="Search by words").fill(catalogue.products["D005"].name)
    page.keyboard.press("Enter")
    expect(best(page)).to_contain_text("D005")


def test_the_page_chooses_the_librarys_garment_under_the_same_filters(
    serve, visit, catalogue, worn
):
    pair = to_jpeg(np.hstack([read_photo(worn[p][0]).pixels() for p in ("D001", "D002")]))
    page = visit(serve(catalogue))
    upload(page, pair)
    boxes = []
    for product in ("D001", "D002"):
        category = catalogue.products[product].fields["category"]
        boxes.append(search(catalogue, pair, where={"category": category}).box)
        page.get_by_role("button", name="Filters").click()
        if product == "D002":
            page.get_by_role("button", name="Clear all").click()
        choose(page, "category", category)
        page.mouse.click(1390, 1190)  # Closes the filters.
        expect(page.get_by_text(f"Box {boxes[-1]}", exact=True)).to_be_visible()
        expect(best(page)).to_contain_text(product)
    assert not boxes[0].overlap(boxes[1])

    drag(page, (0.55, 0.3), (0.95, 0.9))
    expect(page.get_by_text(f"Box {boxes[-1]}", exact=True)).to_have_count(0)
    drawn = shown_box(page)
    choose(page, "Method", "Pooled vector")
    expect(page.get_by_text("and nothing more")).to_be_visible()
    assert shown_box(page) == drawn


def test_a_finger_draws_a_box(serve, visit, shared_catalogue, worn):
    page = visit(serve(shared_catalogue), **PHONE)
    upload(page, worn["D003"][0].read_bytes())
    found = page.get_by_text(re.compile(r"^Box \d")).inner_text()
    touch = page.context.new_cdp_session(page)
    points = [[{"x": x, "y": y}] for x, y in on_canvas(page, (0.2, 0.25), (0.5, 0.5), (0.8, 0.9))]
    for kind, where in zip(("Start", "Move", "Move", "End"), [*points, []], strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": where})
    expect(page.get_by_text(found)).to_have_count(0)
    assert shown_box(page) == pytest.approx([96, 160, 384, 576], abs=6)
    expect(best(page)).to_contain_text("D003")


def test_eight_tabs_each_get_their_own_results(serve, visit, shared_catalogue, worn):
    url = serve(shared_catalogue)
    tabs = [(product, visit(url)) for product in [*worn, *worn][:8]]
    for product, page in tabs:
        page.get_by_role("radio", name="Upload").click()
        page.locator("input[type=file]").set_input_files(worn[product][0])
    for product, page in tabs:
        expect(page.get_by_text("Find the garment for me")).to_have_count(0)
        expect(page.get_by_text("Drag a box")).to_be_visible()
        expect(best(page)).to_contain_text(product)


def test_names_stay_text_and_a_bad_upload_gets_a_message(serve, visit, catalogue):
    name = "<img src=x onerror=alert(1)> **bold** :red[x]"
    catalogue.add("D001", name=name)
    page = visit(serve(catalogue))
    expect(best(page)).to_contain_text(name)
    page.get_by_role("radio", name="Upload").click()
    file = {"name": "**notes**.jpg", "mimeType": "image/jpeg", "buffer": b"words"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("**notes**.jpg is not a photo")).to_be_visible()


def test_a_visitor_searches_but_sees_and_changes_nothing_until_signed_in(
    serve, visit, shared_catalogue, worn
):
    url = serve(shared_catalogue, RACKMATCH_PASSWORD="open sesame")
    # Any name but a loopback one is public. Browsers resolve this one to loopback themselves.
    page = visit(url.replace("127.0.0.1", "shop.localhost"))
    upload(page, worn["D001"][0].read_bytes())
    expect(page.get_by_role("radio", name="Sample")).to_have_count(0)
    expect(page.get_by_text("Regions of one colour")).to_be_visible()
    expect(page.get_by_text(re.compile("This is it|Teach this"))).to_have_count(0)
    page.get_by_role("link", name="checkroom Catalogue").or_(
        page.get_by_role("link", name="Catalogue", exact=True)
    ).click()
    expect(page.get_by_text("This address is read-only").first).to_be_attached()
    expect(page.locator("input[type=file]")).to_have_count(0)
    for attempt, answer in (("guess", "Wrong password"), ("open sesame", "Sign out")):
        page.get_by_role("textbox", name="Password").fill(attempt)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text(answer)).to_be_visible()
    expect(page.get_by_text("This address is read-only")).to_have_count(0)


def test_a_paper_method_is_fitted_on_request_and_shows_its_votes(serve, visit, catalogue):
    catalogue.remove("D005", "D006")
    page = visit(serve(catalogue))
    choose(page, "Method", "kNNMaj")
    page.get_by_role("button", name="Fit kNNMaj on this catalogue").click()
    page.get_by_text("Show votes").click()
    expect(page.get_by_text("nearest catalogue window")).to_be_visible()
    expect(page.get_by_text("Grey marks chose other products")).to_be_visible()
    expect(best(page)).to_contain_text(re.compile(r"D001.*Green: \d+ of \d+ votes"))


def test_words_filters_and_pages(serve, visit, catalogue):
    for number, product in enumerate(catalogue.products):
        catalogue.add(
            product.id, fields={"price": number, "stock": int(number < 3), "tags": "a, b"}
        )
    page, cards = (page := visit(serve(catalogue))), page.locator(".card")
    page.get_by_role("radio", name="Upload").click()
    page.get_by_role("spinbutton", name="Results").fill("2")
    words = page.get_by_label("Search by words")
    words.fill("lawnmower")
    words.press("Enter")
    expect(page.get_by_text("No product fits these words")).to_be_visible()
    words.fill("dress")
    words.press("Enter")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("3 to 4 of 6")).to_be_visible()
    page.get_by_role("button", name="Filters").click()
    page.get_by_text("In stock", exact=True).click()
    expect(page.get_by_text("1 to 2 of 3")).to_be_visible()
    page.get_by_role("spinbutton", name="Price up to").fill("0")
    page.keyboard.press("Enter")
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text("D001")

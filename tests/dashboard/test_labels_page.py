from playwright.sync_api import expect

from tests.dashboard.gestures import choose
from tests.labelling.shapes import MISLABELLED, TWINS, UNLABELLED, drawn, trained_shapes


def go_to(page, part):
    page.get_by_role("radio", name=part, exact=True).click()


def test_train_inspect_label_and_review(serve, visit, tmp_path):
    shapes = trained_shapes(tmp_path)
    url = serve(shapes)
    page = visit(url + "/labels")
    cards = page.locator(".card")
    choose(page, "Model", "Autoencoder")
    page.get_by_text("Greyscale").click()
    expect(cards.filter(has_text="Grey")).to_be_visible()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_role("button", name="Stop", exact=True)).to_be_visible()

    go_to(page, "Scores")
    cell = page.locator(".scatterlayer .point").first
    expect(page.get_by_text("Click a cell")).to_be_visible()
    cell.scroll_into_view_if_needed()
    cell.click(force=True)
    expect(page.get_by_text("<b>box</b>, predicted as <b>box</b>:").last).to_be_visible()
    expect(cards.first).to_contain_text("%")

    go_to(page, "Label")
    (ring := tmp_path / "=ring.jpg").write_bytes(drawn("ring", "blue", 700).data)
    (notes := tmp_path / "notes.jpg").write_text("no picture")
    page.locator("input[type=file]").set_input_files([ring, notes])
    expect(cards.first).to_contain_text("shape: ring")
    expect(page.get_by_text("notes.jpg is not a photo")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert '"\'=ring.jpg","ring"' in download.value.path().read_text()

    go_to(page, "Review")
    expect(cards.first).to_contain_text("Now: ball")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("Likely mistakes: 0")).to_be_visible()
    go_to(page, "Missing labels")
    page.get_by_role("button", name="Fill 1 empty").click()
    expect(page.get_by_text("Missing labels: 0")).to_be_visible()
    saved = [shapes.products[each].fields["shape"] for each in (MISLABELLED, UNLABELLED)]
    assert saved == ["<b>box</b>", "ring"]

    go_to(page, "Train")
    expect(page.get_by_text("Autoencoder: 75 products at 80:20, 20 of 20 epochs")).to_be_visible()
    expect(page.get_by_text("Reconstruction error")).to_be_visible()
    go_to(page, "Similar")
    expect(page.locator(".cards")).to_have_count(3)
    expect(page.locator(".cards").nth(1).locator(".card").nth(1)).to_contain_text(TWINS[1])

    go_to(page, "Duplicates")
    page.get_by_role("button", name="Archive right").first.click()
    expect(page.get_by_text("The same photo")).to_have_count(0)
    expect(page.get_by_text("74 products")).to_be_visible()
    assert list(shapes.archived.positions) == [TWINS[1]]

    page.get_by_role("link", name="Catalogue", exact=True).click()
    page.get_by_text("Counts by field").click()
    expect(page.locator(".barlayer .point")).to_have_count(3)

    visitor = visit(url + "/labels", extra_http_headers={"X-Forwarded-For": "203.0.113.1"})
    expect(visitor.get_by_text("sign in to train")).to_be_visible()
    go_to(visitor, "Review")
    expect(visitor.get_by_text("sign in to review labels")).to_be_visible()

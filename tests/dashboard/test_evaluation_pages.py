import csv
import re

from playwright.sync_api import expect

from core import Box, evaluate
from core.methods.registry import METHODS
from tests.dashboard.gestures import choose, drag


def exported(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_compare_fills_its_table_and_exports_it(serve, visit, shared_catalogue):
    page = visit(f"{serve(shared_catalogue)}/compare")
    expect(page.get_by_text("6 queries among 6 products")).to_be_visible()
    page.get_by_role("button", name=re.compile(r"^Run \d+ method")).click()
    # The first test to run every method also prepares their networks.
    expect(page.get_by_role("row")).to_have_count(1 + len(METHODS), timeout=300_000)
    expect(page.get_by_role("row").filter(has_text="FCAvg")).to_contain_text("61/75/82/89")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    rows = exported(page, "Export CSV")
    assert [row["method"] for row in rows] == list(METHODS)
    assert float(rows[0]["top1"]) == 1


def test_a_shop_with_no_queries_builds_a_set_on_the_page(serve, visit, catalogue, worn):
    for query in catalogue.queries("shop"):
        catalogue.remove_query("shop", query)
    page = visit(f"{serve(catalogue)}/compare")
    expect(page.get_by_text("Comparing needs photos")).to_be_visible()
    page.locator("input[type=file]").set_input_files(worn["D002"][0])
    choose(page, "Product", "D002")
    expect(page.locator(".card")).to_contain_text("D002")
    page.get_by_role("button", name="Save this query").click()
    expect(page.get_by_text("1 queries among 6 products")).to_be_visible()
    assert [query.product for query in catalogue.queries("My queries")] == ["D002"]


def test_a_miss_is_tagged_and_mended_by_a_new_box(serve, visit, catalogue, worn):
    catalogue.add_query("shop", worn["D004"][0], "D004", Box(0, 0, 60, 60))
    catalogue.add_query("shop", worn["D002"][0], "D002", Box(0, 0, 60, 60))
    (result,) = evaluate(catalogue).outcomes
    page = visit(f"{serve(catalogue)}/errors")
    expect(page.get_by_text(f"{(result.ranks > 1).sum()} of 6").first).to_be_visible()

    choose(page, "Causes", "The box", many=True)
    page.get_by_role("button", name="Redraw the box").first.click()
    expect(page.get_by_text("Rank with this box")).to_be_visible()
    drag(page, (0.2, 0.3), (0.8, 0.8))
    expect(page.get_by_role("dialog").get_by_test_id("stMetricValue")).to_have_text("1")
    page.get_by_role("button", name="Save this box").click()
    expect(page.get_by_text("Rank 1 with the redrawn box")).to_be_visible()
    adjusted = page.get_by_test_id("stMetric").filter(has_text="With redrawn boxes")
    expect(adjusted).to_contain_text(f"{result.top(1) + 1 / 6:.1%}")

    (noted,) = [row for row in exported(page, "Export tags and boxes") if row["tags"]]
    assert (noted["tags"], noted["original_box"]) == ("The box", "0,0,60,60")
    assert abs(int(noted["left"]) - 96) < 6


def test_status_prepares_a_catalogue_for_offline_use(serve, visit, shared_catalogue):
    page = visit(f"{serve(shared_catalogue)}/status")
    expect(page.get_by_text("Networks run on the")).to_be_visible()
    page.get_by_role("button", name="Prepare").click()
    expect(page.get_by_text("Ready.")).to_be_visible()
    page = visit(f"{serve(shared_catalogue, HF_HUB_OFFLINE='1')}/compare")
    expect(page.get_by_role("row")).to_have_count(1 + len(METHODS))

import re

from playwright.sync_api import expect

from core import evaluate
from core.methods.registry import METHODS


def test_the_chart_is_measured_on_request(serve, visit, catalogue):
    for query in catalogue.queries("shop")[1:]:
        catalogue.remove_query("shop", query)
    evaluate(catalogue, methods=["bow"])
    page = visit(f"{serve(catalogue)}/compare")
    for method in METHODS.values():
        if method.name != "bow":
            pill = page.get_by_role("button", name=method.title, exact=True)
            pill.click()
    expect(page.get_by_text("Accuracy on poor photos (simulated)")).to_be_visible()
    page.get_by_role("button", name=re.compile(r"^Measure 1 method \(")).click()
    expect(page.locator(".heatmap-label")).to_have_count(9)
    expect(page.locator(".xtick", has_text="clutter")).to_be_visible()

"""Feeds and photos at URLs, all on a loopback server that the test starts."""

import time
from threading import current_thread, main_thread

import pytest

from core import RackmatchError, import_products
from core.sources import addresses, recall

PAGE = b"\n<!DOCTYPE html><html><body>Sign in</body></html>"


@pytest.fixture
def site(server, shop, shared_catalogue, tmp_path):
    """Serves a feed and photos, and syncs with it. Gives the report and the photos asked for."""

    def put(path, content, **headers):
        data = (shop / f"catalogue/{content}.jpg").read_bytes() if content[:2] == "D0" else content
        server.answers[path] = [(200, headers, [data.encode() if isinstance(data, str) else data])]

    def sync(url=f"{server.url}/feed", **options):
        server.asked.clear()
        report = import_products(url, tmp_path / "new", sync=True, **options)
        return report, sorted(server.asked[1:])

    put("/1", "D001", ETag='"x"')
    put("/2", "D002")
    put("/feed", f"id,photo\nA,{server.url}/1\nB,/2\n")
    server.put, server.sync = put, sync
    return server


def test_only_new_addresses_are_fetched(site):
    assert site.sync()[1] == ["/1", "/2"]
    site.put("/3", "D003")
    site.put("/feed", f"id,photo,price\nA,{site.url}/1,5\nB,3,6\n")
    report, fetched = site.sync()
    assert (fetched, report.changed) == (["/3"], 2)
    assert site.sync(refresh_photos=True)[1] == ["/1", "/3"]


def test_a_size_chart_is_not_fetched_again_until_it_is_needed(site):
    site.put("/feed", "id,colour,image 1,image 2\n" + "".join(f"P{i},,{i},2\n" for i in "abcd"))
    for name, photo in zip("abcd", ["D003", "D004", "D005", "D006"], strict=True):
        site.put(f"/{name}", photo)
    assert [len(site.sync()[1]) for _ in range(2)] == [5, 0]
    site.put("/feed", "id,image 1,image 2\nPa,a,2\nPb,b,\nPc,c,\nPd,d,\n")
    report, fetched = site.sync()
    assert (fetched, len(report.catalogue.products["Pa"].photos)) == (["/2"], 2)


@pytest.mark.parametrize(("status", "changed"), [(304, 0), (404, 0), (200, 1)])
def test_a_day_later_the_server_is_asked_whether_a_photo_has_changed(
    site, monkeypatch, status, changed
):
    site.sync()
    site.put("/1", "D003")
    site.answers["/1"] = [(status, *site.answers["/1"][0][1:])]
    monkeypatch.setattr("time.time", lambda now=time.time: now() + recall.RECHECK_SECONDS + 9)
    report, fetched = site.sync()
    assert (fetched, site.headers[-1]["If-None-Match"]) == (["/1"], '"x"')
    assert (report.changed, report.skipped, site.sync()[1]) == (changed, [], [])


def test_a_share_page_is_named_as_one(site):
    site.put("/2", PAGE)
    (skipped,) = site.sync()[0].skipped
    assert "is a web page, such as a share page, and not a photo" in skipped.reason
    site.put("/feed", PAGE)
    with pytest.raises(RackmatchError, match="is a web page, such as a share or sign-in page"):
        site.sync()


def test_a_download_that_breaks_off_changes_nothing(site):
    catalogue = site.sync()[0].catalogue
    site.put("/feed", "id,price\nA,1\nB,2\n", **{"Content-Length": "900"})
    with pytest.raises(RackmatchError, match="was not downloaded"):
        site.sync()
    assert catalogue.products["A"].fields == {}


def test_a_feed_is_told_by_its_content_and_its_secrets_are_not_kept(site, rackmatch):
    feed = "<rss><item><id>A</id><title>T</title><image_link>1</image_link></item></rss>"
    site.put("/get?key=hush", feed)
    url = site.url.replace("//", "//me:hush@") + "/get?key=hush"
    first, second = (import_products(url).catalogue for _ in range(2))
    assert (first.folder, first.products["A"].name) == (second.folder, "T")
    assert [each["Authorization"] for each in site.headers[:2]] == ["Basic bWU6aHVzaA==", None]
    assert b"hush" not in (first.folder / "catalogue.sqlite").read_bytes()
    failed = rackmatch("import", url + "x")
    assert ("answered 404" in failed.stderr, "hush" in failed.stderr) == (True, False)


def test_a_feed_reads_no_file_of_this_computer(site, shop):
    site.put("/feed", f"id,photo\nA,1\nB,file://{shop}/catalogue/D002.jpg\n")
    assert list(site.sync()[0].catalogue.products.positions) == ["A"]


def test_a_public_feeds_photos_are_held_to_the_public_rule(site, monkeypatch):
    site.put("/feed", "id,photo\nA,1\n")
    # The server passes for public while the feed is fetched, and photos come on other threads.
    monkeypatch.setattr(addresses, "is_public", lambda _: current_thread() is main_thread())
    with pytest.raises(RackmatchError, match="private address"):
        site.sync()
    assert site.asked == ["/feed"]

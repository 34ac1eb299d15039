"""Every connection here goes to a loopback server that the test starts."""

import io
import socket
import threading

import pytest

from core import RackmatchError, import_products
from core.photos import photo
from core.sources import downloads
from core.sources.addresses import anywhere, is_public
from core.sources.destinations import New
from core.sources.downloads import Downloader
from core.workflows.uploads import Upload


def fetch(url, allows=anywhere):
    with Downloader(allows) as downloader:
        downloader.fetch(url, file := io.BytesIO())
    return file.getvalue()


def endless():
    return iter(lambda: bytes(1000), None)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "224.0.0.1", "::", "::1", "fe80::1", "fd00::1", "fec0::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_addresses_fail_the_check(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1"])
def test_public_addresses_pass_the_check(address):
    assert is_public(address)


def test_a_retry_waits_as_long_as_the_server_asks(server, monkeypatch):
    monkeypatch.setattr("time.sleep", (waits := []).append)
    server.answers["/a"].insert(0, (429, {"Retry-After": "7"}, []))
    assert fetch(f"{server.url}/a") == b"photo"
    assert 7 in waits


@pytest.mark.parametrize(("status", "tries"), [(404, 1), (503, 5)])
def test_only_passing_failures_are_retried(server, monkeypatch, status, tries):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    server.answers["/a"] = [(status, {}, [])]
    with pytest.raises(RackmatchError, match=f"answered {status}"):
        fetch(f"{server.url}/a")
    assert len(server.asked) == tries


def test_a_redirect_is_followed_without_reading_its_body(server):
    server.answers["/b"] = [(302, {"Location": "/a"}, endless())]
    assert fetch(f"{server.url}/b") == b"photo"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {}, endless()), "over 1 MB"),
        ((200, {"Content-Length": "2000000"}, []), "over 1 MB"),
        ((200, {"Content-Length": "9"}, [b"cut"]), "not downloaded"),
        ((302, {"Location": "/a"}, []), "too many redirects"),
        ((302, {"Location": "file:///a.jpg"}, []), "not downloaded"),
    ],
)
def test_bad_answers(server, monkeypatch, answer, message):
    monkeypatch.setattr(photo, "MAX_BYTES", 10**6)
    server.answers["/a"] = [answer]
    with pytest.raises(RackmatchError, match=message):
        fetch(f"{server.url}/a")


def test_a_silent_or_slow_server_times_out(server, monkeypatch):
    monkeypatch.setattr(downloads, "TOTAL_SECONDS", -1)
    with pytest.raises(RackmatchError, match="took over"):
        fetch(f"{server.url}/a")
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 0.01)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(RackmatchError, match="timed out"),
    ):
        fetch(f"http://127.0.0.1:{silent.getsockname()[1]}/a")


@pytest.mark.parametrize("start", ["http://127.0.0.1", "http://localhost", "https://127.0.0.1"])
def test_the_public_rule_stops_a_connection(server, start):
    with pytest.raises(RackmatchError, match="private address"):
        fetch(f"{start}:{server.server_port}/a", is_public)
    assert server.asked == []


def test_a_redirect_is_held_to_the_rule(server):
    verdicts = [True]
    server.answers["/b"] = [(302, {"Location": f"http://localhost:{server.server_port}/a"}, [])]
    with pytest.raises(RackmatchError, match="private address"):
        fetch(f"{server.url}/b", lambda address: bool(verdicts and verdicts.pop()))
    assert server.asked == ["/b"]


def test_a_name_is_looked_up_once_so_it_cannot_be_rebound(server, monkeypatch):
    resolve, names = socket.getaddrinfo, []

    def to_the_server(host, *args, **options):
        names.append(host)
        return resolve("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_the_server)
    assert fetch(f"http://shop.test:{server.server_port}/a") == b"photo"
    assert names == ["shop.test", "127.0.0.1"]


def test_the_command_downloads_in_parallel_what_an_upload_may_not(server, shop, tmp_path):
    both_asked = threading.Barrier(2, timeout=60)

    def body(name):
        both_asked.wait()
        yield (shop / f"catalogue/{name}.jpg").read_bytes()

    server.answers |= {f"/{name}": [(200, {}, body(name))] for name in ("D001", "D002")}
    table = tmp_path / "feed.csv"
    rows = [f"{name},{server.url}/{name}\n" for name in ("D001", "D002", "gone", "a")]
    table.write_text("id,image\n" + "".join(rows))
    upload = Upload([("feed.csv", table.read_bytes())])
    with pytest.raises(RackmatchError, match="private address"):
        upload.import_into(New("shop"), upload.read())
    assert server.asked == []

    report = import_products(table)
    assert [product.id for product in report.catalogue.products] == ["D001", "D002"]
    assert [each.source for each in report.skipped] == ["feed.csv, row 4", "feed.csv, row 5"]

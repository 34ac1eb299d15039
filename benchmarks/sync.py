"""A nightly sync: python -m benchmarks.sync FOLDER PHOTOS [--products 40000]

It serves the photos in PHOTOS and a generated Shopify export over loopback: a photo, three sizes
and a description a product. The first import goes into FOLDER, where a later run reuses it. In the
night, 1% of the products change, and a quarter of those get a photo that was never seen.
"""

import argparse
import csv
import io
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image

from benchmarks.harness import timed
from core import Catalogue, import_products
from core.catalogue import Change, database
from core.photos import read_photo

PORT = 18461
COMMAND = [sys.executable, "-c", "from core.cli.main import main; main()", "import"]
HEADER = (
    "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
    "Variant Barcode,Image Src,Status"
)
WORDS = [
    "soft",
    "cotton",
    "linen",
    "relaxed",
    "fit",
    "machine",
    "wash",
    "made",
    "to",
    "last",
    "with",
    "a",
    "ribbed",
    "collar",
]


class Shop(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_GET(self):
        name, _, version = self.path.removeprefix("/").partition("?v=")
        if self.headers.get("If-None-Match"):
            status, body = 304, b""
        elif name == "feed.csv":
            status, body = 200, self.server.feed
        else:
            status, body = 200, (self.server.photos / name).read_bytes()
            if version:
                Image.open(io.BytesIO(body)).save(
                    file := io.BytesIO(), "JPEG", dpi=(int(version), 1)
                )
                body = file.getvalue()
        self.server.answers[name.rpartition(".")[2], status] += 1
        self.send_response(status)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def feed(names: list[str], changed: set[int], night: int) -> bytes:
    rng, text = random.Random(0), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER.split(","))
    for i, name in enumerate(names):
        body = f"<p>{' '.join(rng.choices(WORDS, k=60))}</p>\n<ul><li>Number {i}</li></ul>"
        version = f"?v={night}" * (i in changed and i % 4 == 0)
        own = [f"Garment {i}", body, f"Brand {i % 500}", "", "new, sale", "TRUE", "Size"]
        photo = [f"http://127.0.0.1:{PORT}/{name}{version}", "active"]
        for j, size in enumerate("SML"):
            offer = ["shopify", rng.randrange(9), "deny", f"{10 + i % 90 + (i in changed)}.00"]
            row = [f"p{i}", *own, size, f"K{i}-{size}", *offer, f"{3 * i + j:013}", *photo]
            writer.writerow(row)
            own, photo = [""] * len(own), ["", ""]
    return text.getvalue().encode()


def nights(folder: Path, photos: Path, count: int) -> None:
    names = sorted(path.name for path in photos.iterdir())[:count]
    url = f"http://127.0.0.1:{PORT}/feed.csv"
    with ThreadingHTTPServer(("127.0.0.1", PORT), Shop) as server:
        server.photos, server.feed, server.answers = photos, feed(names, set(), 0), Counter()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        report, seconds = timed(lambda: import_products(url, folder, sync=True))
        print(f"{report.summary} {seconds:.0f} s; the feed has {len(server.feed) / 1e6:.0f} MB")
        changed = set(random.Random().sample(range(count), count // 100))
        server.feed, server.answers = feed(names, changed, int(time.time()) % 60_000), Counter()
        with closing(sqlite3.connect(folder / database.FILE_NAME)) as db, db:
            db.execute("UPDATE photo_sources SET checked = checked - 86400")
        command = [*COMMAND, url, "--sync", "--yes", "--json", "--catalogue", folder]
        run, seconds = timed(lambda: subprocess.run(command, capture_output=True, check=True))
        print(
            f"A night later, by the command: {seconds:.1f} s, {json.loads(run.stdout)['changed']} "
            f"changed, {sum(i % 4 == 0 for i in changed)} new photos, {server.answers['jpg', 200]} "
            f"fetched, {server.answers['jpg', 304]} answered 'not modified'"
        )
        server.shutdown()


def price_updates(photos: Path) -> None:
    """All the products share one photo."""
    photo = read_photo(next(photos.iterdir())).for_storage()
    for count in (25_000, 50_000, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            catalogue, table = Catalogue.create(f"{scratch}/shop"), Path(scratch, "prices.csv")
            catalogue.apply(Change(f"p{i}", [photo], fields={"price": "9"}) for i in range(count))
            table.write_text("id,price\np0,8\n")
            import_products(table, catalogue)
            table.write_text("id,price\n" + "".join(f"p{i},{i % 90 + 10}\n" for i in range(count)))
            report, seconds = timed(import_products, table, catalogue)
            print(f"{report.changed:,} price updates: {seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--products", type=int, default=40_000)
    given = parser.parse_args()
    nights(given.folder, given.photos, given.products)
    price_updates(given.photos)

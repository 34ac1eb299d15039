import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core.sources.source import Source


@pytest.fixture
def files(tmp_path):
    """Writes files, by their paths, into a new folder. Readers never open the photos."""

    def write(*empty, **tables):
        folder = tmp_path / "source"
        texts = dict.fromkeys(empty, "") | {f"{name}.csv": text for name, text in tables.items()}
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture
def read(files):
    """Reads a product table that has these files beside it."""
    return lambda text, *beside, **options: Source(
        files(*beside, products=text) / "products.csv"
    ).read(**options)


class Handler(BaseHTTPRequestHandler):
    """Gives a path's (status, headers, chunks) answers in turn, and the last one ever after."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.headers.append(self.headers)
        answers = self.server.answers.get(self.path, [(404, {}, [])])
        status, headers, chunks = answers.pop(0) if answers[1:] else answers[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for chunk in chunks:
                self.wfile.write(chunk)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers = [], {"/a": [(200, {}, [b"photo"])]}
        server.headers = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()

import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core import RackmatchError
from core.jobs import silent
from core.networks import export
from core.networks.specs import SIGLIP, NetworkSpec

CONTENT = bytes(range(256)) * 100_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
FETCH = f"""
from core.networks.weights import Weights

def report(stage, done, total):
    print(done, flush=True)

print(Weights("maker/model", "{"a" * 40}", "{SHA256}", 26).fetch(report))
"""


class Hub(BaseHTTPRequestHandler):
    """Serves one file. Until `server.go_on` is set, it stalls half way."""

    def do_HEAD(self):
        self.start = int(self.headers.get("Range", "bytes=0-")[6:].split("-")[0])
        self.send_response(206 if self.start else 200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", SHA256)
        self.send_header("Content-Length", str(len(CONTENT) - self.start))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT[self.start : 15_000_000])
        self.server.go_on.wait()
        self.wfile.write(CONTENT[max(self.start, 15_000_000) :])

    def log_message(self, *args):
        pass


@pytest.fixture
def offline(tmp_path):
    """The environment of a fresh machine whose model hub does not answer."""
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    return os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "RACKMATCH_CACHE": str(tmp_path / "cache"),
    }


def test_a_killed_or_damaged_download_is_made_whole(offline):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.go_on = threading.Event()
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = offline | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        command = [sys.executable, "-c", FETCH]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as first:
            assert any(0 < int(line) < 26 for line in first.stdout)
            first.kill()
        hub.go_on.set()
        for _ in range(2):
            with open(subprocess.check_output(command, env=env).split()[-1], "r+b") as file:  # noqa: PTH123
                assert file.read() == CONTENT
                file.write(b"damage")
        hub.shutdown()


def test_with_no_network_an_import_names_the_cause_and_changes_nothing(offline, shop, home):
    command = [sys.executable, "-c", "from core.cli.main import main; main()", "import", shop]
    done = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Could not download google/siglip2" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(home.rglob("*.sqlite"))


def test_other_weights_have_another_identity(tmp_path, monkeypatch):
    published = SIGLIP.identity
    monkeypatch.setenv("RACKMATCH_WEIGHTS", str(tmp_path))
    with pytest.raises(RackmatchError, match="is missing"):
        SIGLIP.weights.fetch()
    path = tmp_path / SIGLIP.weights.repository / "model.safetensors"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"one")
    first = SIGLIP.identity
    path.write_bytes(b"another")
    assert SIGLIP.weights.fetch() == path
    assert len({published, first, SIGLIP.identity}) == 3


def test_a_damaged_export_is_made_again():
    spec = NetworkSpec("inception", 75)
    weights = export.exported(spec, silent).with_suffix(".bin")
    whole = weights.read_bytes()
    weights.write_bytes(whole[:1000] + b"damage" + whole[1006:])
    export.exported(spec, silent)
    assert weights.read_bytes() == whole

import http.client
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

PROCFILE = Path(__file__).parents[2] / "Procfile"
WATCHED = """
import sys
from core.cli.main import main

def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        target = args[1] if event == "socket.connect" else args[0]
        if not any(own in str(target) for own in ("127.0.0.1", "0.0.0.0", "localhost", "::1")):
            print("reached for", target, flush=True)
            raise OSError("no network")

sys.addaudithook(watch)
main()
"""
FOREIGN_PAGE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Origin": "http://other.localhost",
}


def test_the_procfiles_server_reaches_for_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    _, _, *arguments = shlex.split(PROCFILE.read_text().replace("$PORT", str(port)))
    with subprocess.Popen(
        [sys.executable, "-u", "-c", WATCHED, *arguments],
        cwd=tmp_path,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            first = next(line for line in server.stdout if "URL" in line or "reached" in line)
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("GET", "/_stcore/stream", headers=FOREIGN_PAGE)
            assert connection.getresponse().status == 403
        finally:
            server.kill()
        assert "reached for" not in first + server.stdout.read()

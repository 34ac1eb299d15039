"""Starting the real service."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running_service(catalogue, *options, **variables):
    """Runs `rackmatch serve` on a free port of loopback. Gives its URL and process."""
    command = [sys.executable, "-c", "from core.cli.main import main; main()", "serve", "--port=0"]
    with subprocess.Popen(
        [*command, "--catalogue", catalogue.folder, *options],
        env=os.environ | variables,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            words = (word for line in server.stderr for word in line.split())
            url = next((word for word in words if word.startswith("http://")), None)
            assert url, "The service did not start."
            yield url, server
        finally:
            server.kill()

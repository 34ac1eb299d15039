"""`import --ray`, on a cluster of one node that listens on loopback alone."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from core import Catalogue, cache
from core.features.appearance import PRODUCT
from core.features.cluster import _on_worker
from core.features.extraction import Region
from core.index.index import Index

# `ray start`, less the dashboard's process. Even with the dashboard and usage reports off, that one
# asks the cloud's metadata service, and tells Ray's makers that reports are off.
HEAD = """
from unittest import mock
from ray.scripts.scripts import main

with mock.patch("ray._private.services.start_api_server", return_value=("", None)):
    main()
"""
# The command, which fails if it runs the network itself, and sends its photos in two rounds.
DRIVER = """
from core.cli.main import main
from core.features import cluster
from core.networks import runtime

runtime.load, cluster.PHOTOS_PER_ROUND = None, 4
main()
"""


@pytest.fixture
def settings():
    """The environment that keeps Ray to this machine."""
    # Ray's sockets need a shorter path than pytest's folders have.
    with tempfile.TemporaryDirectory() as folder:
        yield {key: value for key, value in os.environ.items() if not key.startswith("RAY_")} | {
            "HOME": folder,
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_TMPDIR": folder,
            "RAY_USAGE_STATS_ENABLED": "0",
            # Despite its name, this makes every Ray process on any system use loopback.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }


@pytest.fixture
def head(settings):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", HEAD, "start", "--head", "--block", "--no-monitor"]
    command += [f"--port={port}", "--node-ip-address=127.0.0.1", "--include-dashboard=false"]
    command += ["--disable-usage-stats", "--num-cpus=1", "--object-store-memory=200000000"]
    command += ["--include-log-monitor=false"]
    process = psutil.Popen(command, env=settings, stdout=subprocess.DEVNULL)
    try:
        while not list(Path(settings["HOME"]).glob("ray/ray_current_cluster")):
            assert process.poll() is None
            time.sleep(0.1)
        yield process, f"127.0.0.1:{port}"
    finally:
        children = process.children(recursive=True) if process.poll() is None else []
        for started in [*children, process]:
            with suppress(psutil.NoSuchProcess):
                started.kill()
        process.wait()


def kill_a_busy_worker(head, importing):
    while importing.poll() is None:
        for child in head.children(recursive=True):
            with suppress(psutil.Error):
                if " ".join(child.cmdline()).startswith("ray::Map"):
                    child.kill()
                    return True
        time.sleep(0.1)
    return False


def listening(process):
    with suppress(psutil.Error):
        return [each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"]
    return []


def test_a_cluster_that_loses_a_worker_gives_the_same_features(
    head, settings, shop, shared_catalogue, tmp_path, monkeypatch
):
    process, address = head
    command = [sys.executable, "-c", DRIVER, "import", shop, "--ray", address, "--json"]
    command += ["--catalogue", tmp_path / "shop"]
    environment = settings | {"RACKMATCH_CACHE": str(tmp_path / "empty")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as importing:
        assert kill_a_busy_worker(process, importing)
        assert json.loads(importing.stdout.read())["products"] == 6
    sockets = [each for child in process.children(recursive=True) for each in listening(child)]
    assert set(sockets) <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert sockets

    imported, photos = Catalogue(tmp_path / "shop"), shared_catalogue.products.photos
    keys = imported.products.row_keys
    np.testing.assert_equal(*(Index(c).vectors(keys).records for c in (imported, shared_catalogue)))
    regions = [Region.stored(imported, photo) for photo in photos]
    here = [*map(vars, PRODUCT.cached(regions))]
    monkeypatch.setenv("RACKMATCH_CACHE", environment["RACKMATCH_CACHE"])
    np.testing.assert_equal(
        [vars(cache.load(PRODUCT.key(r), PRODUCT.output)) for r in regions], here
    )


def test_a_worker_with_another_network_refuses():
    row = _on_worker({"photo": b""}, PRODUCT, identity="other")
    assert "the same release" in row["fault"]


def test_a_wrong_address_is_refused_at_once(rackmatch, shop, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{closed.getsockname()[1]}", "local", ""):
            result = rackmatch("import", shop, "--ray", address, "--catalogue", tmp_path / "new")
            assert (result.exit_code, "ray start --head" in result.stderr) == (1, True)
    assert not (tmp_path / "new").exists()

import copy
import errno
import signal
import subprocess
import sys
import tracemalloc

import diskcache
import numpy as np
import pytest

from core import search
from core.features.appearance import QUERY, Appearance
from core.features.extraction import Region
from core.methods.registry import METHODS
from core.photos.photo import read_photo

KILLED_WHILE_FITTING = """
import os, signal, sys
from core import Catalogue, search

def die(stage, done, total):
    if stage.startswith(("Training", "Growing")) and done:
        os.kill(os.getpid(), signal.SIGKILL)

search(Catalogue(sys.argv[1]), sys.argv[2], method=sys.argv[3], progress=die)
"""


@pytest.mark.parametrize("name", ["fcavg", "rfavg"])
def test_a_run_killed_while_training_is_finished_by_the_next(name, catalogue, worn):
    catalogue.remove("D001", "D006")
    command = [sys.executable, "-c", KILLED_WHILE_FITTING, catalogue.folder, worn["D002"][0], name]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert search(catalogue, *worn["D002"], method=name)[0].product == "D002"


def test_a_full_cache_disk_does_not_stop_a_fit(catalogue, worn, monkeypatch):
    def full(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(diskcache.Cache, "set", full)
    catalogue.remove("D001", "D003")
    assert search(catalogue, *worn["D002"], method="memvec")[0].product == "D002"


@pytest.mark.parametrize("name", [name for name in METHODS if not METHODS[name].uses_box])
def test_a_blank_sliver_gets_finite_scores(name, shared_catalogue):
    results = search(shared_catalogue, np.zeros((8, 20_000, 3), np.uint8), method=name)
    assert np.isfinite([hit.score for hit in results]).all()


def test_two_thousand_searches_keep_nothing(shared_catalogue, worn, monkeypatch):
    """The network runs once here; benchmarks/endurance.py runs it every time."""
    (features,) = QUERY.extract([Region.of(read_photo(worn["D001"][0]))])
    search(shared_catalogue, *worn["D001"])
    monkeypatch.setattr(Appearance, "extract", lambda *_: [copy.deepcopy(features)])
    tracemalloc.start()
    for i in range(2000):
        search(shared_catalogue, worn["D001"][0], (0, 0, 100 + i % 300, 100 + i // 300))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1_000_000

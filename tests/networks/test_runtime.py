import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file

from core import RackmatchError
from core.features.appearance import PRODUCT
from core.networks import backends, runtime
from core.networks.specs import SIGLIP, NetworkSpec
from core.networks.transformer_int8 import _in_8_bits
from core.vectors import unit
from tests.networks.reference import PUBLISHED_OUTPUTS, picture

PUBLISHED = load_file(PUBLISHED_OUTPUTS)


def agreement(ours, name):
    return float(unit(ours) @ unit(PUBLISHED[name]))


@pytest.mark.parametrize("name", ["openvino", "tensorflow"])
def test_siglip_agrees_with_its_publisher(name, monkeypatch):
    monkeypatch.setenv("RACKMATCH_RUNTIME", name)
    pooled, patches, *_ = runtime.load(SIGLIP)(np.concatenate([picture(224) * 0, picture(224)]))
    assert isinstance(runtime.load(SIGLIP), runtime.RUNTIMES[name])
    assert agreement(pooled[1], "siglip_pooled") > 0.998
    assert agreement(patches[1, 30], "siglip_patch_30") > 0.99
    assert agreement(pooled[0], "siglip_pooled") < 0.99


@pytest.mark.parametrize(
    ("name", "quantised", "least"),
    [("tensorflow", False, 0.9999), ("openvino", False, 0.995), ("openvino", True, 0.96)],
)
def test_inception_agrees_with_its_publisher(name, quantised, least, monkeypatch):
    monkeypatch.setenv("RACKMATCH_RUNTIME", name)
    stages = runtime.load(NetworkSpec("inception", 299, quantised))(picture(299))
    assert [stage.shape for stage in stages] == [(1, 288), (1, 768), (1, 2048)]
    assert agreement(stages[-1][0], "inception_pool") > least


@pytest.mark.parametrize(("gpu", "name"), [(True, "tensorflow"), (False, "openvino")])
def test_the_runtime_follows_the_hardware(gpu, name, monkeypatch):
    monkeypatch.setattr(runtime, "_sees_gpu", lambda _: gpu)
    assert runtime.runtime_name() == name


def test_the_gpus_mixed_precision_agrees_too(monkeypatch):
    monkeypatch.setattr(backends.TensorFlowNetwork, "sees_gpu", lambda _: True)
    outputs = backends.TensorFlowNetwork(SIGLIP, lambda *_: None)(picture(224))
    assert agreement(outputs[0][0], "siglip_pooled") > 0.998
    assert all(np.isfinite(output).all() for output in outputs)


def test_a_gpu_meets_two_batch_sizes_and_the_padding_is_dropped(monkeypatch):
    shapes = []

    def compile_doubling(_, shape):
        shapes.append(shape)
        return lambda batch: [2 * batch.reshape(shape)]

    monkeypatch.setattr(backends.TensorFlowNetwork, "sees_gpu", lambda _: True)
    monkeypatch.setattr(backends.TensorFlowNetwork, "_compile", compile_doubling)
    monkeypatch.setattr(NetworkSpec, "build", lambda *_: None)
    network = backends.TensorFlowNetwork(SIGLIP, lambda *_: None)
    for count in (1, 2, 16, 37):
        rows = np.arange(3 * count).reshape(count, 3)
        np.testing.assert_array_equal(network(rows)[0], 2 * rows)
    assert shapes == [(1, 3), (16, 3)]


def test_siglip_in_8_bits_stays_close_to_its_publisher():
    pooled, patches, *_ = runtime.load(NetworkSpec("siglip", 224, quantised=True))(picture(224))
    assert agreement(pooled[0], "siglip_pooled") > 0.98
    assert agreement(patches[0, 30], "siglip_patch_30") > 0.95


def test_no_pair_of_8_bit_weights_can_overflow_a_16_bit_sum():
    rows = np.random.default_rng(0).normal(size=(500, 64))
    whole, scales = _in_8_bits(rows)
    assert 255 * np.abs(whole.reshape(500, 32, 2).sum(axis=2, dtype=int)).max() < 2**15
    assert (np.abs(whole * scales[:, None] - rows) <= scales[:, None] / 2 + 1e-9).all()


def test_an_unknown_runtime_is_refused(monkeypatch):
    monkeypatch.setenv("RACKMATCH_RUNTIME", "torch")
    with pytest.raises(RackmatchError, match="openvino, tensorflow, jax"):
        runtime.runtime_name()


WATCH = """
import os, sys

def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        with open(os.environ["ATTEMPTS"], "a") as log:
            print(event, args, file=log)
        raise OSError("no network")

with open(os.environ["ATTEMPTS"], "a") as log:
    print("watching", file=log)
sys.addaudithook(watch)
"""
WORK = """
import sys
from core import Catalogue, search
from core.networks import runtime
from core.networks import specs

assert search(Catalogue(sys.argv[1]), sys.argv[2])[0].product == "D002"
runtime.load(specs.NetworkSpec("inception", 75, quantised=True))
assert not {"tensorflow", "keras", "sklearn"} & set(sys.modules)
"""


def test_searching_and_exporting_send_nothing(shared_catalogue, worn, private_cache, tmp_path):
    PRODUCT.load()
    weights = tmp_path / "cache" / "models"
    weights.mkdir(parents=True)
    NetworkSpec("inception", 75).weights.fetch()
    for name in ("hub", PRODUCT.network.identity):
        (weights / name).symlink_to(private_cache / "models" / name)
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    (tmp_path / "user").mkdir()
    from huggingface_hub.constants import HF_HUB_CACHE

    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path / "user"),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "PYTHONPATH": str(tmp_path),
        "ATTEMPTS": str(tmp_path / "attempts"),
        "RACKMATCH_CACHE": str(tmp_path / "cache"),
        "RACKMATCH_RUNTIME": "openvino",
    }
    command = [sys.executable, "-c", WORK, shared_catalogue.folder, worn["D002"][0]]
    subprocess.run(command, env=variables, check=True)
    assert (tmp_path / "attempts").read_text().splitlines() == ["watching"] * 2
    assert not list((tmp_path / "user").rglob("*intel*"))

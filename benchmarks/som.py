"""Times SelfOrganizingMap against MiniSom, Somoclu and torchsom, and prints Markdown tables.

    python -m benchmarks.som [--patience SECONDS]

Peers that are not installed are skipped. Times cover making the map and training it.

In the second table every map starts from samples and narrows its neighbourhood from half its
side to 0.5. A peer trains longer and longer until it reaches the quantization error of
Rackmatch's usual settings, or a run outlasts the patience. Rackmatch then does the same until its
error is no higher than that peer's. Only the run that each side ends on is counted, and a peer
that stopped short is marked. torchsom's time includes the errors that it always computes.
"""

import argparse
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module, metadata
from typing import Any

import numpy as np

from core.som.arrays import Floats
from core.som.estimator import SelfOrganizingMap
from core.som.lattice import Lattice
from core.som.placement import place
from core.som.settings import PAPER_ESOM, Training

STOP_RADIUS = 0.5
OUR_RULES = ("batch", "online")
EPOCHS = (2, 3, 5, 8, 12, 20, 40, 80, 160)
STEPS = tuple(50 * 2**power for power in range(12))
# The module whose import shows that a peer works: Somoclu installs even if its C++ fails to build.
PEER_MODULES = {"minisom": "minisom", "somoclu": "somoclu.somoclu_wrap", "torchsom": "torchsom"}


@dataclass(frozen=True)
class Case:
    samples: Floats
    side: int
    usual_training: Training

    def __str__(self) -> str:
        return f"{len(self.samples):,} × {self.samples.shape[1]:,} on {self.side}×{self.side}"

    @property
    def radius(self) -> float:
        return self.side / 2


@dataclass(frozen=True)
class Run:
    name: str
    seconds: float
    quantization_error: float
    topographic_error: float

    def __str__(self) -> str:
        errors = f"{self.quantization_error:.3f} | {self.topographic_error:.2f}"
        return f"{self.name} | {self.seconds:.3f} | {errors}"


def clustered_features(n_samples: int, dim: int, n_clusters: int) -> Floats:
    """Non-negative clusters that vary along a few shared directions, like pooled activations."""
    rng = np.random.default_rng(0)
    codes = rng.standard_normal((n_clusters, 24))[rng.integers(n_clusters, size=n_samples)]
    codes += 0.5 * rng.standard_normal(codes.shape)
    features = codes.astype(np.float32) @ rng.standard_normal((24, dim), np.float32) / 12
    features += 0.3 + 0.1 * rng.standard_normal(features.shape, np.float32)
    return np.maximum(features, 0)


def rackmatch(case: Case, **settings: Any) -> Floats:
    shape: dict[str, Any] = {
        "rows": case.side,
        "cols": case.side,
        "radius": case.radius,
        "start": "sample",
    }
    return SelfOrganizingMap(**shape | settings).fit(case.samples).weights_


def rackmatch_batch(case: Case, epochs: int) -> Floats:
    return rackmatch(case, training="batch", epochs=epochs)


def rackmatch_online(case: Case, steps: int) -> Floats:
    return rackmatch(case, time_scale=steps / math.log(case.radius / STOP_RADIUS))


def minisom(case: Case, steps: int, radius: float | None = None) -> Floats:
    radius = radius or case.radius

    def fade(first: float, step: int, n_steps: int) -> float:
        return first * (STOP_RADIUS / radius) ** (step / n_steps)

    som = import_module("minisom").MiniSom(
        case.side, case.side, case.samples.shape[1], radius, 1.0, fade, random_seed=0
    )
    # The constructor takes a function for the learning rate's decay, but not for the radius's.
    som._sigma_decay_function = fade
    som.random_weights_init(case.samples)
    som.train(case.samples, steps, random_order=True)
    return som.get_weights()


def somoclu(case: Case, epochs: int) -> Floats:
    start = case.samples[np.random.default_rng(0).integers(len(case.samples), size=case.side**2)]
    som = import_module("somoclu").Somoclu(case.side, case.side, initialcodebook=start)
    # Its radius is twice the Gaussian's deviation.
    som.train(case.samples, epochs, case.side, round(2 * STOP_RADIUS), "exponential")
    return som.codebook


def torchsom(case: Case, epochs: int) -> Floats:
    torch = import_module("torch")
    samples = torch.from_numpy(case.samples)
    batch_size = min(len(samples), 256)
    som = import_module("torchsom").SOM(
        case.side, case.side, samples.shape[1], epochs, batch_size, case.radius, device="cpu"
    )
    radii = np.geomspace(case.radius, STOP_RADIUS, epochs)
    som.sigma_schedule = torch.tensor(radii, dtype=torch.float32)
    # It averages updates over a batch, so its own rates barely move a narrow neighbourhood.
    rates = np.clip(case.side**2 / (8 * np.pi * radii**2), 1, batch_size / 8)
    som.lr_schedule = torch.tensor(rates, dtype=torch.float32)
    som.initialize_weights(samples, mode="random")
    som.fit(samples, verbose=False)
    return som.weights.detach().numpy()


Trainer = Callable[[Case, int], Floats]
LADDERS: dict[str, tuple[Trainer, str, tuple[int, ...]]] = {
    "batch": (rackmatch_batch, "epochs", EPOCHS),
    "online": (rackmatch_online, "steps", STEPS),
    "minisom": (minisom, "steps", STEPS),
    "somoclu": (somoclu, "epochs", EPOCHS),
    "torchsom": (torchsom, "epochs", EPOCHS),
}


def measure(name: str, case: Case, train: Callable[[], Floats]) -> Run:
    """The best time of up to five runs in half a second, and the errors by one shared formula."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.5:
        began = time.perf_counter()
        weights = train()
        times.append(time.perf_counter() - began)
    weights = weights.reshape(case.side**2, -1).astype(np.float64)
    placement = place(weights, case.samples, Lattice(case.side, case.side))
    return Run(name, min(times), placement.quantization_error, placement.topographic_error)


def climb(name: str, case: Case, goal: float, patience: float) -> Run:
    """The shortest training that reaches the goal's error, or else the one that came nearest."""
    train, unit, lengths = LADDERS[name]
    runs = []
    for length in lengths:
        runs.append(measure(f"{name}, {length:,} {unit}", case, partial(train, case, length)))
        if runs[-1].quantization_error <= goal or runs[-1].seconds > patience:
            break
    return min(runs, key=lambda run: np.nan_to_num(run.quantization_error, nan=np.inf))


def row(case: Case, peer: Run, ours: Run) -> str:
    caveat = "" if ours.quantization_error <= peer.quantization_error else ", at a higher error"
    return f"| {case} | {peer} | {ours} | {peer.seconds / ours.seconds:,.1f}×{caveat} |"


def paper_rows() -> Iterator[str]:
    case = Case(clustered_features(70, 2048, 6), PAPER_ESOM["rows"], "online")
    steps = SelfOrganizingMap(**PAPER_ESOM).fit(case.samples).n_iter_
    train_peer = partial(minisom, case, steps, PAPER_ESOM["radius"])
    train_ours = partial(rackmatch, case, **PAPER_ESOM, start="uniform")
    peer = measure(f"minisom, {steps} steps", case, train_peer)
    yield row(case, peer, measure(f"online, {steps} steps", case, train_ours))


def matched_rows(peers: list[str], patience: float) -> Iterator[str]:
    windows = clustered_features(70, 2048, 6)
    products = clustered_features(10_000, 768, 50)
    for case in (
        Case(windows, 8, "online"),
        Case(windows, 50, "online"),
        Case(products, 20, "batch"),
    ):
        usual = measure("usual", case, partial(rackmatch, case, training=case.usual_training))
        for name in peers:
            peer = climb(name, case, usual.quantization_error, patience)
            goal = peer.quantization_error
            if goal > usual.quantization_error:
                peer = replace(peer, name=f"{peer.name} (short of {usual.quantization_error:.3f})")
            runs = [climb(rule, case, goal, min(patience, peer.seconds)) for rule in OUR_RULES]
            ours = min(runs, key=lambda run: (max(run.quantization_error, goal), run.seconds))
            yield row(case, peer, ours)


def print_table(title: str, rows: Iterable[str]) -> None:
    print(f"\n### {title}\n")
    print("| Input | Peer | s | QE | TE | Rackmatch | s | QE | TE | Speed-up |")
    print("|---|---|--:|--:|--:|---|--:|--:|--:|--:|")
    for line in rows:
        print(line, flush=True)


def working_peers() -> list[str]:
    peers = []
    for name, module in PEER_MODULES.items():
        try:
            import_module(module)
        except ImportError as error:
            print(f"- {name}: skipped ({error})")
        else:
            print(f"- {name} {metadata.version(name)}")
            peers.append(name)
    return peers


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the SOM against other libraries.")
    parser.add_argument(
        "--patience", type=float, default=3, help="stop lengthening a run that takes this many s"
    )
    patience = parser.parse_args().patience
    print(f"{os.cpu_count()} cores. QE and TE are the quantization and topographic errors.\n")
    peers = working_peers()
    if "minisom" in peers:
        print_table("The paper's ESOM setting", paper_rows())
    print_table("At equal or lower quantization error", matched_rows(peers, patience))
    catalogue = Case(clustered_features(40_000, 768, 200), 30, "batch")
    run = measure("batch", catalogue, partial(rackmatch, catalogue, training="batch"))
    print(f"\nBatch training of {catalogue} takes {run.seconds:.2f} s.")


if __name__ == "__main__":
    main()

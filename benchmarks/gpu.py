"""A GPU's agreement with the CPU, and its speed beside the plain recipe: python -m benchmarks.gpu

It runs on generated photos, and on the Keras backend that RACKMATCH_RUNTIME names.
"""

import argparse
import io
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file, save_file

from benchmarks.harness import empty_cache, timed
from core import Box, cache
from core.demo.shop import GarmentDesign, design_range, render_packshot, render_worn
from core.features.appearance import PRODUCT, QUERY
from core.features.extraction import Region
from core.features.windowed import InceptionWindows
from core.networks import runtime
from core.networks.specs import SIGLIP, NetworkSpec
from core.photos.photo import read_photo, to_jpeg
from core.threads import single_blas_thread
from core.vectors import unit

NETWORKS = (NetworkSpec("siglip", SIGLIP.side), NetworkSpec("inception", 299))
DESIGNS, COPIES, COMPARED, ROUNDS = 64, 64, 20, 3
PACKSHOT_SIZE = (768, 1024)
PEER_BATCH, SOME = 64, 256
# The processor without "Pil" resizes on the GPU.
PEERS = (
    ("float16", "SiglipImageProcessorPil"),
    ("float16", "SiglipImageProcessor"),
    ("bfloat16", "SiglipImageProcessor"),
)

Query = tuple[Path, Box]


def draw(folder: Path, number: int, garment: GarmentDesign) -> Query:
    encoded = io.BytesIO()
    Image.fromarray(render_packshot(garment)).resize(PACKSHOT_SIZE).save(
        encoded, "JPEG", quality=90
    )
    for copy in range(COPIES):
        (folder / f"product-{copy:02}-{number:02}.jpg").write_bytes(encoded.getvalue())
    worn, path = render_worn(garment, number), folder / f"query-{number:02}.jpg"
    path.write_bytes(to_jpeg(worn.pixels))
    return path, Box(*worn.box)


def compared_photos(folder: Path, side: int) -> np.ndarray:
    paths = sorted(folder.glob("query-*"))[:COMPARED]
    return np.stack([read_photo(path).pixels(size=(side, side)) for path in paths])


def outputs(folder: Path) -> dict[str, np.ndarray]:
    return {
        f"{spec.name}, output {i}": output
        for spec in NETWORKS
        for i, output in enumerate(runtime.load(spec)(compared_photos(folder, spec.side)))
    }


def agreement(folder: Path) -> None:
    """The centred cosine leaves out what all photos share, which would flatter the plain one."""
    command = [sys.executable, "-m", "benchmarks.gpu", "--reference", folder]
    hidden = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu"}
    with subprocess.Popen(command, env=os.environ | hidden):
        found = outputs(folder)
    print("\nAgainst float32 on the CPU: relative error; least cosine; least centred cosine")
    for name, exact in sorted(load_file(folder / "reference").items()):
        error = np.linalg.norm(found[name] - exact) / np.linalg.norm(exact)
        plain, centred = (
            (unit(found[name] - mean) * unit(exact - mean)).sum(axis=-1).min()
            for mean in (0, exact.mean(axis=0))
        )
        print(f"| {name} {exact.shape} | {error:.1e} | {plain:.6f} | {centred:.6f} |", flush=True)


class GpuRecipe:
    """The plain recipe of `peer`, on the GPU, from the weights that Rackmatch itself loads."""

    def __init__(self, dtype: str, processor: str) -> None:
        import torch
        import transformers

        self.name = f"Peer, {dtype}, {processor}"
        self.processor = getattr(transformers, processor)()
        self.options = {} if processor.endswith("Pil") else {"device": "cuda"}
        self.model = transformers.SiglipVisionModel.from_pretrained(
            SIGLIP.weights.fetch().parent,
            config=transformers.SiglipVisionConfig(),
            dtype=getattr(torch, dtype),
        ).cuda()

    def index(self, paths: Sequence[Path], workers: int = 0) -> None:
        """With `workers`, processes decode and resize ahead, which is no longer plain."""
        from torch.utils.data import DataLoader

        def collate(batch: list[Path]) -> object:
            images = [Image.open(path).convert("RGB") for path in batch]
            return self._pixels(images, {} if workers else self.options)

        for pixels in DataLoader(paths, PEER_BATCH, num_workers=workers, collate_fn=collate):
            self._embed(pixels)

    def query(self, path: Path, box: Box) -> None:
        self._embed(self._pixels([Image.open(path).convert("RGB").crop(tuple(box))], self.options))

    def _pixels(self, images: list[Image.Image], options: dict[str, str]) -> object:
        return self.processor(images, return_tensors="pt", **options)["pixel_values"]

    def _embed(self, pixels: object) -> np.ndarray:
        import torch

        with torch.inference_mode():
            pooled = self.model(pixels.cuda().to(self.model.dtype)).pooler_output
            return torch.nn.functional.normalize(pooled.float()).cpu().numpy()


def index(paths: Sequence[Path], extractor=PRODUCT) -> None:
    """As an import does: from files to all features, written to the cache."""
    regions = [Region(f"{i:08}", partial(read_photo, path)) for i, path in enumerate(paths)]
    for _ in extractor.cached(regions):
        pass


@single_blas_thread()
def query(path: Path, box: Box) -> None:
    QUERY.extract([Region.of(read_photo(path), box)])


def rate(work: Callable[[Sequence[Path]], None], paths: Sequence[Path]) -> float:
    work(paths[:PEER_BATCH])
    seconds = []
    for _ in range(ROUNDS):
        cache.clear()
        seconds.append(timed(work, paths)[1])
    return len(paths) / np.median(seconds)


def milliseconds(contenders: Sequence[Callable[..., None]], queries: Sequence[Query]) -> np.ndarray:
    """Each one's median. They take turns, so that they meet the same machine load."""
    rounds = [
        [[timed(work, *asked)[1] for asked in queries] for work in contenders]
        for _ in range(ROUNDS)
    ]
    return 1000 * np.median(rounds, axis=(0, 2))


def speed(folder: Path, queries: Sequence[Query]) -> None:
    paths = sorted(folder.glob("product-*"))
    peers = [GpuRecipe(dtype, processor) for dtype, processor in PEERS]
    ours, *theirs = milliseconds([query, *(peer.query for peer in peers)], queries)
    print(f"\nPhotos a second over {len(paths):,} files; a warm query, file to features")
    for peer, latency in zip(peers, theirs, strict=True):
        # Some of the files are enough, as it works through them one at a time.
        print(f"| {peer.name} | {rate(peer.index, paths[:SOME]):.0f} | {latency:.1f} ms |")
    loaded = partial(peers[1].index, workers=os.cpu_count())
    print(f"| {peers[1].name}, a loader process a core | {rate(loaded, paths):.0f} | |")
    print(f"| Rackmatch | {rate(index, paths):.0f} | {ours:.1f} ms |")
    windows = partial(index, extractor=InceptionWindows())
    print(f"| Rackmatch, the paper's windows | {rate(windows, paths[:SOME]):.0f} | |")


def prepared(folder: Path, *, random_weights: bool) -> list[Query]:
    with ProcessPoolExecutor() as pool:
        queries = list(pool.map(partial(draw, folder), range(DESIGNS), design_range(DESIGNS)))
    if random_weights:
        from benchmarks.random_weights import use_random_weights

        use_random_weights(folder / "weights", compared_photos(folder, 299))
    return queries


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random-weights", action="store_true", help="download nothing")
    parser.add_argument("--reference", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ.setdefault("RACKMATCH_RUNTIME", "tensorflow")
    if args.reference:
        save_file(outputs(args.reference), args.reference / "reference")
        sys.exit()
    with empty_cache() as scratch:
        worn_photos = prepared(scratch, random_weights=args.random_weights)
        if not runtime.on_gpu():
            sys.exit(f"Networks run on the {runtime.device()} here, and this needs a GPU.")
        print(f"{runtime.device()}, {os.cpu_count()} cores")
        agreement(scratch)
        speed(scratch, worn_photos)

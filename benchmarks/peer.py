"""The plain recipe: transformers' SigLIP on PyTorch, pooled vectors in FAISS."""

import time
from collections.abc import Sequence
from pathlib import Path

import faiss
import numpy as np
import torch
from PIL import Image
from transformers import SiglipImageProcessorPil, SiglipVisionModel

from core import Box
from core.jobs import silent
from core.networks import runtime
from core.networks.backbone import BACKBONE
from core.networks.specs import SIGLIP
from core.vectors import unit

BATCH = 16


class PlainRecipe:
    def __init__(self, dtype: torch.dtype) -> None:
        self.dtype = dtype
        self.processor = SiglipImageProcessorPil.from_pretrained(SIGLIP.weights.repository)
        self.model = SiglipVisionModel.from_pretrained(SIGLIP.weights.repository, dtype=dtype)
        self.index = faiss.IndexFlatIP(BACKBONE.width)

    @classmethod
    def fastest(cls) -> "PlainRecipe":
        """The faster of float32 and bfloat16 on this machine."""
        return min((cls(dtype) for dtype in (torch.float32, torch.bfloat16)), key=cls._seconds)

    def add(self, paths: Sequence[Path]) -> None:
        for start in range(0, len(paths), BATCH):
            self.index.add(
                self._embed([Image.open(p).convert("RGB") for p in paths[start:][:BATCH]])
            )

    def search(self, path: Path, box: Box | None, top: int = 10) -> list[int]:
        image = Image.open(path).convert("RGB")
        query = self._embed([image.crop(tuple(box)) if box else image])
        return self.index.search(query, top)[1][0].tolist()

    @torch.inference_mode()
    def _embed(self, images: list[Image.Image]) -> np.ndarray:
        pixels = self.processor(images, return_tensors="pt")["pixel_values"].to(self.dtype)
        return torch.nn.functional.normalize(self.model(pixels).pooler_output.float()).numpy()

    def _seconds(self) -> float:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            self._embed([Image.new("RGB", (BACKBONE.side,) * 2)])
            times.append(time.perf_counter() - start)
        return min(times)


class OpenVinoRecipe(PlainRecipe):
    """The same recipe on OpenVINO, unquantised, in bfloat16 where the CPU has it."""

    def __init__(self) -> None:
        self.network = runtime.OpenVinoNetwork(SIGLIP, silent)
        self.index = faiss.IndexFlatIP(BACKBONE.width)

    def _embed(self, images: list[Image.Image]) -> np.ndarray:
        resized = [image.resize((SIGLIP.side,) * 2, Image.Resampling.BILINEAR) for image in images]
        return unit(self.network(np.stack(resized))[0])

"""Words as vectors in the space of photos' pooled vectors."""

from collections.abc import Sequence
from functools import cache as once
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from core import cache
from core.errors import RackmatchError
from core.jobs import Progress, silent, tracked
from core.networks import runtime
from core.networks.backbone import BACKBONE
from core.networks.specs import SIGLIP_TEXT
from core.vectors import unit

MAX_CHARACTERS = 300


def embed(texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
    """(n, dim) unit vectors, through the cache: for lists that are asked for again and again."""
    vectors = [
        cache.cached(
            f"words/{SIGLIP_TEXT.identity}/{text}", np.ndarray, partial(embed_one, text, progress)
        )
        for text in tracked(texts, len(texts), "Reading the words", progress)
    ]
    return np.array(vectors, np.float32).reshape(-1, BACKBONE.width)


def embed_one(text: str, progress: Progress = silent) -> np.ndarray:
    """A (dim,) unit vector. Nothing of the text is written to disk."""
    text = checked(text)
    network = runtime.load(SIGLIP_TEXT, progress)
    ids = _tokenizer(BACKBONE.tokenizer.fetch(progress)).encode(text.lower()).ids
    with safe_open(SIGLIP_TEXT.weights.fetch(progress), "numpy") as tensors:
        table = tensors.get_slice("text_model.embeddings.token_embedding.weight")
        tokens = np.concatenate([table[i : i + 1] for i in ids])
    return unit(network(tokens[None])[0][0])


def is_common_word(word: str) -> bool:
    """Whether the text model has a token for it, as for the usual words of many languages."""
    return _tokenizer(BACKBONE.tokenizer.fetch()).token_to_id(f"\u2581{word}") is not None


def checked(text: str) -> str:
    """The text with single spaces."""
    if len(text) > MAX_CHARACTERS:
        raise RackmatchError(
            f"The words run to {len(text):,} characters, and the limit is {MAX_CHARACTERS}."
        )
    return " ".join(text.encode(errors="replace").decode().split())


@once
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.enable_truncation(SIGLIP_TEXT.side)
    tokenizer.enable_padding(length=SIGLIP_TEXT.side)
    return tokenizer

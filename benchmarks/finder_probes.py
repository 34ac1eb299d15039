"""Makes the finder's shipped directions: python -m benchmarks.finder_probes

The nouns for kinds and the words for body and scenery go through SigLIP's text tower. The
backdrop's direction is a logistic regression on generated garments, pasted at random on plain,
softly lit backdrops. That of clothes is one on words alone. No real photo is used.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from core.demo.shop import design_range, render_packshot
from core.detection import vocabulary as v
from core.detection.naming import CLOTHES, NOUN_VECTORS, STRANGERS
from core.features import words as text
from core.features.appearance import GRID, QUERY, SIZE
from core.features.extraction import Region
from core.kinds import NOUNS, OTHER
from core.networks.backbone import BACKBONE
from core.photos.foreground import foreground
from core.photos.photo import Photo, to_jpeg
from core.vectors import unit

GARMENTS = 32
PROMPTS = ("a photo of a {}.", "{}", "a product photo of a {}, from a fashion shop.")
PEOPLE = (
    *("person", "woman", "man", "child", "group of people", "person wearing an outfit"),
    "fashion model",
)
NO_CLOTHES = """landscape mountain forest field beach sea river sky sunset night city street
building tower house room kitchen window wall floor road tree plant leaf grass flower fruit
vegetable meal drink animal cat dog bird horse insect fish monkey car bicycle motorbike boat
aircraft machine tool computer phone camera clock sofa chair table bed lamp rug vase bottle cup box
toy ball book cosmetic stone coin logo icon document handwriting diagram map chart screenshot
painting drawing sculpture wallpaper pattern texture gradient blur shape colour flag microscopy"""


def on_a_backdrop(packshot: np.ndarray, rng: np.random.Generator) -> tuple[Photo, np.ndarray]:
    """The photo, and the share of each cell that the garment covers."""
    scale = rng.uniform(90, 260) / len(packshot)
    warp = np.array([[scale * rng.uniform(0.8, 1.4), 0, 0], [0, scale, 0]])
    warp[:, 2] = rng.uniform(70, 154, 2) - warp[:, :2] @ packshot.shape[1::-1] / 2
    cover = cv2.warpAffine(foreground(packshot).astype(np.float32), warp, SIZE)[..., None]
    ramp = np.linspace(-1, 1, SIZE[0])
    colour = rng.uniform(170, 255) + rng.normal(0, 4, 3)
    backdrop = colour + (ramp[:, None] * rng.normal(0, 8) + ramp * rng.normal(0, 8))[..., None]
    garment = cv2.warpAffine(cv2.GaussianBlur(packshot, (0, 0), 0.4 / scale), warp, SIZE)
    pixels = np.clip(cover * garment + (1 - cover) * backdrop, 0, 255).astype(np.uint8)
    return Photo(to_jpeg(pixels)), cv2.resize(cover, (GRID, GRID), interpolation=cv2.INTER_AREA)


def backdrop_probe() -> np.ndarray:
    rng = np.random.default_rng(0)
    pasted = [on_a_backdrop(render_packshot(garment), rng) for garment in design_range(GARMENTS)]
    features = QUERY.cached([Region.of(photo) for photo, _ in pasted])
    patches = np.concatenate([each.patches for each in features], dtype=np.float32)
    cover = np.ravel([cover for _, cover in pasted])
    is_clear = (cover < 0.02) | (cover > 0.5)
    model = LogisticRegression(C=3).fit(patches[is_clear], cover[is_clear] < 0.02)
    return np.append(model.coef_, model.intercept_)


def noun_vectors(nouns: Sequence[str], prompts: Sequence[str]) -> np.ndarray:
    texts = [prompt.format(noun) for noun in nouns for prompt in prompts]
    return unit(text.embed(texts).reshape(len(nouns), len(prompts), -1).sum(axis=1))


def clothes_probe() -> np.ndarray:
    worn = [noun for noun, kinds in NOUNS.items() if kinds != OTHER] + 3 * [*PEOPLE]
    vectors = noun_vectors([*worn, *NO_CLOTHES.split()], PROMPTS[:2])
    model = LogisticRegression(C=10, class_weight="balanced")
    return unit(model.fit(vectors, np.arange(len(vectors)) < len(worn)).coef_[0])


if __name__ == "__main__":
    arrays = v.directions([*v.JEWELLERY, *v.CLOTH, *v.BODY, *v.SCENERY]) | {
        v.BACKDROP: backdrop_probe()
    }
    arrays |= {NOUN_VECTORS: noun_vectors([*NOUNS, *STRANGERS], PROMPTS), CLOTHES: clothes_probe()}
    save_file(
        {name: array.astype(np.float16) for name, array in arrays.items()},
        BACKBONE.calibration.probes,
    )

"""Makes the finder's shipped directions: python -m benchmarks.finder_probes

The nouns for kinds and the words for body and scenery go through SigLIP's text tower. The
backdrop's direction is a logistic regression on generated garments, pasted at random on plain,
softly lit backdrops. No real photo is used.
"""

import cv2
import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from core.demo.shop import design_range, render_packshot
from core.detection import vocabulary as v
from core.detection.naming import NOUN_VECTORS, STRANGERS
from core.features import words as text
from core.features.appearance import GRID, QUERY, SIZE
from core.features.extraction import Region
from core.kinds import NOUNS
from core.networks.backbone import BACKBONE
from core.photos.foreground import foreground
from core.photos.photo import Photo, to_jpeg
from core.vectors import unit

GARMENTS = 32
PROMPTS = ("a photo of a {}.", "{}", "a product photo of a {}, from a fashion shop.")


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


if __name__ == "__main__":
    arrays = v.directions([*v.JEWELLERY, *v.BODY, *v.SCENERY]) | {v.BACKDROP: backdrop_probe()}
    prompts = [prompt.format(noun) for noun in (*NOUNS, *STRANGERS) for prompt in PROMPTS]
    arrays[NOUN_VECTORS] = unit(
        text.embed(prompts).reshape(-1, len(PROMPTS), BACKBONE.width).sum(1)
    )
    save_file(
        {name: array.astype(np.float16) for name, array in arrays.items()},
        BACKBONE.calibration.probes,
    )

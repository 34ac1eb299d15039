import math
from types import SimpleNamespace

import numpy as np

from core.methods.patches import compare
from core.vectors import unit


def test_cues_equal_a_plain_loop():
    rng = np.random.default_rng(0)
    query = unit(rng.normal(size=(9, 4)))
    photos = [
        SimpleNamespace(patches=unit(rng.normal(size=(n, 4))), cells=rng.choice(196, n))
        for n in (5, 1, 7)
    ]
    cells = rng.choice(196, len(query))
    cues = compare(query, cells, photos, owners=np.array([4, 4, 2])).cues

    for i, photo in enumerate(photos):
        weights = [1.1 - cell // 14 / 13 for cell in photo.cells]
        coverage = mutual = 0
        for patch, weight in zip(photo.patches, weights, strict=True):
            partner = max(query, key=lambda q: q @ patch)
            share = max(partner @ patch, 0) * weight / sum(weights)
            coverage += share
            mutual += share * all(partner @ p <= partner @ patch for p in photo.patches)
        explained = np.average(
            [max(0, *(q @ p for p in photo.patches)) for q in query], 0, 1.1 - cells // 14 / 13
        )
        found = [cues.coverage[i], cues.mutual[i], cues.explained[i]]
        np.testing.assert_allclose(found, [coverage, mutual, explained], atol=1e-5)

    first, second = [*photos[0].patches, *photos[1].patches], photos[2].patches
    votes = total = 0
    for q in query:
        a, b = max(q @ p for p in first), max(q @ p for p in second)
        votes += max(a, b) ** 4 / (1 + math.exp(20 * (b - a)))
        total += max(a, b) ** 4
    share = votes / total
    np.testing.assert_allclose(cues.votes**2, [share, share, 1 - share], atol=1e-5)

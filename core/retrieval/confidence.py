"""The chance that the top product is the very garment, and not merely the nearest one."""

import math

import numpy as np

from core.cache import Arrays
from core.vectors import sigmoid

COHORT = 4
# What an unrelated product scores. It stands in for the rivals that a tiny catalogue lacks.
STRANGER = {"pooled": 0.62, "colour": 0.3, "coverage": 0.33, "mutual": 0.07, "total": 0.3}
# Hardly any true match's colour is less alike than this, however well the cut agrees.
LEAST_COLOUR = 0.5
# Fitted by benchmarks/tune_match.py, for a shop that stocks half of what it is asked for.
COEFFICIENTS = {
    "constant": -20.39,
    "size": 0.08,
    "pooled": 15.41,
    "pooled lead": -1.87,
    "colour": 4.64,
    "colour lead": 1.49,
    "coverage": 4.13,
    "coverage lead": 8.28,
    "mutual": -1.89,
    "mutual lead": 18.23,
    "lead": 25.14,
    "off colour": -20.74,
    "distinct": -1.04,
}
# On the tuning set, 3.5% of unstocked garments reach it.
THRESHOLD = 0.76


def signs(cues: Arrays, leaders: np.ndarray, products: int) -> dict[str, float]:
    """What speaks for the top product. `leaders` places each product's best photo, best first."""
    found = {"constant": 1.0, "size": math.log(products / 250)}
    for cue, stranger in STRANGER.items():
        top, *rivals = np.append(cues[cue][leaders[: COHORT + 1]], [stranger] * COHORT).tolist()
        if cue == "total":
            found["lead"] = min(top - max(rivals), 0.15)
        else:
            found |= {cue: top, f"{cue} lead": top - sum(rivals[:COHORT]) / COHORT}
    found["off colour"] = max(LEAST_COLOUR - found["colour"], 0)
    found["distinct"] = float(cues["distinct"][leaders[0]])
    return found


def probability(found: dict[str, float]) -> float:
    return float(sigmoid(np.array(sum(found[name] * c for name, c in COEFFICIENTS.items()))))

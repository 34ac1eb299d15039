"""The chance that the top product is the very garment, and not merely the nearest one."""

import math

import numpy as np

from core.methods.evidence import MatchEvidence
from core.networks.backbone import BACKBONE
from core.vectors import sigmoid

RIVALS = 4
# Hardly any true match's colour is less alike than this, however well the cut agrees.
MIN_COLOUR = 0.5


def confidence_features(evidence: MatchEvidence, products: int) -> dict[str, float]:
    """What speaks for the top product. The baseline stands in for rivals that a shop lacks."""
    calibration, cues, ranking = BACKBONE.calibration, evidence.cues, evidence.ranking
    found = {"constant": 1.0, "size": math.log(products / 250)}
    for cue, baseline in calibration.baseline.items():
        values = cues.total(calibration.cue_weights) if cue == "total" else getattr(cues, cue)
        top, *rivals = np.append(values[ranking[: RIVALS + 1]], [baseline] * RIVALS).tolist()
        if cue == "total":
            found["lead"] = min(top - max(rivals), 0.15)
        else:
            found |= {cue: top, f"{cue} lead": top - sum(rivals[:RIVALS]) / RIVALS}
    found["off colour"] = max(MIN_COLOUR - found["colour"], 0)
    found["distinct"] = float(cues.distinct[ranking[0]])
    return found


def confidence(evidence: MatchEvidence, products: int) -> float:
    found = confidence_features(evidence, products)
    weights = BACKBONE.calibration.confidence_weights
    return float(sigmoid(np.array(sum(found[name] * weight for name, weight in weights.items()))))

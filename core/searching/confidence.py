"""The chance that the top product is the very garment, and not merely the nearest one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.methods.evidence import Shortlist
from core.networks.backbone import BACKBONE
from core.vectors import sigmoid

RIVALS = 4
MAX_LEAD = 0.15
# Two shots of one garment hardly ever have a larger mutual cue than this.
ONE_SHOT = 0.35
# The chance that an item is the one for sale, where its photo has a likelier one.
SECOND_ITEM = 0.5
# Past this many products, more of them change the odds no further.
MAX_SIZE = 2000


@dataclass(frozen=True)
class Judgement:
    """The chance that the top product is the garment's style, and if so that it is its colour."""

    style: float
    colour: float

    @property
    def confidence(self) -> float:
        return self.style * self.colour

    @property
    def is_other_colour(self) -> bool:
        return self.style * (1 - self.colour) > 0.5


def confidence_features(shortlist: Shortlist, products: int) -> dict[str, float]:
    """What speaks for the top product. The baseline stands in for rivals that a shop lacks."""
    cues, ranking = shortlist.cues, shortlist.ranking
    found = {"constant": 1.0, "size": math.log(min(products, MAX_SIZE) / 250)}
    for cue, baseline in BACKBONE.calibration.baseline.items():
        values = shortlist.totals if cue == "total" else getattr(cues, cue)
        top, *rivals = np.append(values[ranking[: RIVALS + 1]], [baseline] * RIVALS).tolist()
        if cue == "total":
            found["lead"] = min(top - max(rivals), MAX_LEAD)
        else:
            found |= {cue: top, f"{cue} lead": top - sum(rivals[:RIVALS]) / RIVALS}
    found["distinct"] = float(cues.distinct[ranking[0]])
    lightness, hue = shortlist.colour_gaps[ranking[0]].tolist()
    gaps = {
        "lightness gap": lightness,
        "hue gap": hue,
        "colour gap": max(1 - found.pop("colour"), 0) ** 0.5,
    }
    # Where two photos are one shot, a difference in colour is not the light's.
    found["one shot"] = one_shot = max(found["mutual"] - ONE_SHOT, 0)
    found |= gaps | {f"{name} in one shot": gap * one_shot for name, gap in gaps.items()}
    return found


def judge(shortlist: Shortlist, products: int, offset: float = 0) -> Judgement:
    """`offset` moves the style's log-odds, as a shop's own pairs have shown that it should."""
    if not shortlist.is_near[shortlist.ranking[0]]:
        return Judgement(0, 0)
    found, calibration = confidence_features(shortlist, products), BACKBONE.calibration

    def logit(weights: Mapping[str, float]) -> float:
        return sum(found[name] * weight for name, weight in weights.items())

    logits = [logit(calibration.style_weights) + offset, logit(calibration.colour_weights)]
    style, colour = sigmoid(np.array(logits)).tolist()
    return Judgement(
        style * (1 if shortlist.is_main[shortlist.ranking[0]] else SECOND_ITEM), colour
    )

"""The chance that the top product is the very garment, and not merely the nearest one."""

import math
from dataclasses import dataclass

import numpy as np

from core.methods.evidence import Shortlist
from core.networks.backbone import BACKBONE
from core.vectors import softmax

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
    """The chances that the top product is the very garment, and its style in another colour."""

    confidence: float
    other_colour: float

    @property
    def style(self) -> float:
        return self.confidence + self.other_colour

    @property
    def is_other_colour(self) -> bool:
        return self.other_colour > 0.5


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
    found["lightness gap"], found["hue gap"] = shortlist.colour_gaps[ranking[0]].tolist()
    found["colour gap"] = max(1 - found.pop("colour"), 0) ** 0.5
    # Where two photos are one shot, a difference in colour is not the light's.
    found["one shot"] = max(found["mutual"] - ONE_SHOT, 0)
    found["colour gap in one shot"] = found["colour gap"] * found["one shot"]
    return found


def judge(shortlist: Shortlist, products: int, offset: float = 0) -> Judgement:
    """`offset` moves the style's log-odds, as a shop's own pairs have shown that it should."""
    if not shortlist.is_near[shortlist.ranking[0]]:
        return Judgement(0, 0)
    found, weights = confidence_features(shortlist, products), BACKBONE.calibration.verdict_weights
    other_colour, other_style = np.dot([found[name] for name in weights], [*weights.values()])
    chances = softmax(np.array([0, other_colour, other_style - offset]))[:2]
    is_main = shortlist.is_main[shortlist.ranking[0]]
    return Judgement(*(chances * (1 if is_main else SECOND_ITEM)).tolist())

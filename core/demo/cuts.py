"""Garment shapes, measured in centimetres from the centre line and the base of the neck."""

from dataclasses import dataclass

import numpy as np

from core.demo.curves import Points, spline, symmetric, trace

WAIST_Y = 38
HIP_Y = 56
SHOULDER = 17.8 + 4.4j

# Each runs from the centre front to the shoulder.
NECKLINES = {
    "crew-neck": "0,6 3,5.6 6,3.3 7.3,-0.2",
    "scoop-neck": "0,12 4,11.3 8,7.5 9.5,0.8",
    "V-neck": "0,15 4.6,8.5 8,0.1",
    "square-neck": "0,12.5 9,12! 9.8,0.9",
    "boat-neck": "0,5.4 6,4.6 11.5,1.6",
    "strappy": "0,17.5 5.5,15.2 10,11.5! 10.6,1.6",
    "collared": "0,8.5 3.6,4 6.3,-0.8",
    "roll-neck": "0,3 4,2 6.3,-0.6",
    "hooded": "0,6 4,3.5 7,-0.4",
    "lapelled": "0,30 4.2,14 6.4,-0.8",
    "open": "9.5,64 8,40 7.4,18 6.8,-0.8",
}


@dataclass(frozen=True)
class Sleeve:
    """`reach` is the share of the arm covered; `radii` go from the shoulder to the wrist."""

    length: str
    reach: float
    radii: tuple[float, ...]
    cuffed: bool = False


SHORT = Sleeve("short", 0.32, (4.6, 5.2, 5.1, 5, 5))
PUFF = Sleeve("short", 0.41, (5.4, 6.6, 3.7, 4, 4), cuffed=True)
BRACELET = Sleeve("three-quarter", 0.78, (4.5, 4.6, 4, 3.7, 3.3))
SLIM = Sleeve("long", 1, (4.5, 4.5, 3.8, 3.4, 2.6))
FULL = Sleeve("long", 1, (4.8, 5.2, 4.8, 4.5, 2.9), cuffed=True)
BISHOP = Sleeve("long", 1, (4.5, 4.7, 4.8, 5.6, 2.8), cuffed=True)
TAILORED = Sleeve("long", 1, (4.9, 5.1, 4.7, 4.3, 3.7))


@dataclass(frozen=True)
class Cut:
    """`waist` and `hem` are half-widths. `trims` names details, separated by spaces."""

    name: str
    category: str
    neckline: str
    sleeve: Sleeve | None
    length: float
    waist: float
    hem: float
    trims: str = ""

    @property
    def flared(self) -> bool:
        return self.hem > 22

    @property
    def gather_lines(self) -> list[int]:
        """The heights of the seams that cloth is gathered into."""
        return [WAIST_Y] * ("gathers" in self.trims) + [60, 80] * ("tiers" in self.trims)

    @property
    def neck(self) -> Points:
        return trace(NECKLINES[self.neckline])

    def half_width(self, y: float) -> float:
        side = self._side()
        return float(np.interp(y, side.imag, side.real))

    def across(self, y: float) -> Points:
        """The line round the body at height `y`, which dips at the front."""
        x = np.linspace(1, -1, 65)
        return x * self.half_width(y) + 1j * (y + 0.07 * self.hem * (1 - x**2))

    def panels(self, hemline: Points) -> list[Points]:
        """The front of the garment: one outline, or two if it hangs open."""
        half = np.concatenate([self.neck, self._armhole(), self._side()])
        if self.neckline == "open":
            return [half, -half.conj()]
        return [np.insert(symmetric(half), len(half), hemline)]

    def _armhole(self) -> Points:
        if self.neckline == "strappy":
            return trace("11.4,1.9 11,11.5! 13.4,16.5 16,20")
        if self.sleeve is None:
            return trace("13.8,2.8 13.4,10 14.4,16.5 16,20")
        return spline([13 + 2.3j, SHOULDER, 17.6 + 12j])

    def _side(self) -> Points:
        chest = max(16.0, self.waist + 0.4)
        knots = [chest + 20j, self.waist + WAIST_Y * 1j]
        if self.length > HIP_Y + 15:
            knots.append(max(18.8, self.waist + 0.42 * (self.hem - self.waist)) + HIP_Y * 1j)
        return spline([*knots, complex(self.hem, self.length)])


CUTS = {
    cut.name: cut
    for cut in (
        Cut("tee", "T-shirt", "crew-neck", SHORT, 56, 16, 18.4),
        Cut("long-sleeve top", "top", "boat-neck", SLIM, 55, 14.4, 18),
        Cut("blouse", "top", "V-neck", BISHOP, 54, 15.6, 18.6),
        Cut("puff-sleeve top", "top", "square-neck", PUFF, 53, 13.4, 19, "gathers"),
        Cut("tank", "top", "scoop-neck", None, 53, 13.8, 17.6),
        Cut("cami", "top", "strappy", None, 53, 15, 18.2),
        Cut("shirt", "shirt", "collared", FULL, 60, 16, 19, "buttons chest-pocket"),
        Cut("resort shirt", "shirt", "collared", SHORT, 56, 17, 18.6, "buttons"),
        Cut("polo", "T-shirt", "collared", SHORT, 56, 15.4, 18.2, "placket"),
        Cut("hoodie", "sweatshirt", "hooded", FULL, 57, 18.2, 17.8, "rib pouch"),
        Cut("sweater", "knitwear", "crew-neck", FULL, 55, 17.4, 17.4, "rib"),
        Cut("jumper", "knitwear", "roll-neck", SLIM, 55, 14.8, 17.6, "rib"),
        Cut("cardigan", "knitwear", "V-neck", FULL, 53, 17, 17.2, "rib buttons"),
        Cut("jacket", "jacket", "collared", FULL, 52, 17, 17.6, "buttons flaps waistband"),
        Cut("blazer", "jacket", "lapelled", TAILORED, 64, 15.2, 19.8, "buttons welts"),
        Cut("tea dress", "dress", "V-neck", PUFF, 98, 13, 29, "gathers sash"),
        Cut("sundress", "dress", "strappy", None, 100, 13, 31, "gathers tiers"),
        Cut("skater dress", "dress", "scoop-neck", None, 86, 13, 29, "gathers"),
        Cut("shirt dress", "dress", "collared", BRACELET, 98, 13.4, 26, "buttons gathers sash"),
        Cut("shift dress", "dress", "boat-neck", BRACELET, 84, 15.4, 20.5),
        Cut("slip dress", "dress", "strappy", None, 102, 13.4, 20),
        Cut("midi dress", "dress", "square-neck", BISHOP, 102, 13, 28, "gathers tiers"),
    )
}

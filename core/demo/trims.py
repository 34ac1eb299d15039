"""Sewn-on details: collars, cuffs, ribbing, buttons, pockets and seams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.demo.canvas import Canvas
from core.demo.cloth import Cloth
from core.demo.colours import COLOURS, GOLD, INK, WHITE, Colour, mix
from core.demo.curves import Points, between, oval, pair, ribbon, spaced, spline, symmetric, trace
from core.demo.cuts import WAIST_Y
from core.demo.garments import GarmentDesign
from core.demo.shading import Form, paint

# Each is the right half of a pair, or of one piece if it starts on the centre line.
POCKETS = {
    "flaps": "5,17 13,17! 13,26.5! 9,28! 5,26.5! 5,17",
    "welts": "8,46 16,45.4! 16.3,48.6! 8.2,49.2! 8,46",
    "pouch": "0,35.5 8.5,35.5! 10,41 13.5,45! 13,51.5! 0,52.4",
}
COLLARS = {
    "collared": "5.8,-4 7.6,-1.8 9.4,2! 6.6,11.4! 3.2,7.4 0.3,7.6! 3.8,2.6 5.8,-4",
    "lapelled": "5.8,-4 9.6,1.4 11,8! 8.4,9.6! 11.6,11.6! 6.6,22 0,32! 3.8,14 5.8,-4",
    "hooded": "6,-9 10.4,-6.4 13,-1 10.6,4.6 5,8.4 -0.6,9! 0,6 4.6,1.6 6.6,-3.4 6,-9",
}
HOOD = "0,-11 6,-10 10,-6 10,2 0,8"
ROLL_NECK = "0,-4.4 3.6,-4.9 5.8,-6.2! 6.3,-3 7,0.6! 4,3.2 0,4"
BOW = "0,0 4,-2.8 6.4,-1.6 5,1 0.6,0.6! 3.4,8 5,18! 2.4,19.4! 1.2,9 0,0"


@dataclass(frozen=True)
class Trimmer:
    canvas: Canvas
    garment: GarmentDesign

    @property
    def colour(self) -> Colour:
        return COLOURS[self.garment.print.colour]

    @property
    def collar_outline(self) -> Points:
        """What stands above the shoulders, or else the neckline."""
        cut = self.garment.cut
        path = (COLLARS | {"hooded": HOOD, "roll-neck": ROLL_NECK}).get(cut.neckline)
        return symmetric(trace(path) if path else cut.neck)

    def finish(self, hemline: Points) -> None:
        """Adds everything that the cut's body carries."""
        cut = self.garment.cut
        trims = cut.trims.split()
        if "rib" in trims or "waistband" in trims:
            self._band(cut.across(cut.length - 4.5), hemline)
        elif cut.neckline != "open":
            self.seams([hemline - 1.6j, *map(cut.across, cut.gather_lines)])
        for name in (trim for trim in trims if trim in POCKETS):
            half = trace(POCKETS[name])
            self._patches([symmetric(half)] if half[0].real == 0 else pair(half))
        if "chest-pocket" in trims:
            self._patches([trace(POCKETS["flaps"])])
        if "buttons" in trims or "placket" in trims:
            self._buttons(cut.length if "buttons" in trims else 22)
        if "sash" in trims:
            knot = complex(-4, WAIST_Y + 0.8)
            bow = [knot + half for half in pair(trace(BOW))]
            for piece in ([ribbon(cut.across(WAIST_Y - 0.5), 3)], bow, [oval(knot, 1.2, 1.5)]):
                paint(self.canvas, Form(piece, 0.9, 0.35), mix(self.colour, WHITE, 0.1))
        self._neck()

    def seams(self, lines: Sequence[Points]) -> None:
        for line in lines:
            self.canvas.stroke([line], INK, 0.16)
            self.canvas.stroke([line + 0.3j], WHITE, 0.08)

    def binding(self, line: Points, width: float) -> None:
        self._solid([ribbon(line, width)], 0.15)

    def cuff(self, outer: Points, inner: Points, banded: bool) -> None:
        start = -5 if banded and len(outer) > 20 else -2
        top, end = (np.linspace(outer[i], inner[i], 8) for i in (start, -1))
        if banded:
            self._band(top, end)
        else:
            self.seams([top])

    def hood(self) -> None:
        """The back of the hood, which goes behind the neck."""
        if self.garment.cut.neckline == "hooded":
            self._solid([self.collar_outline])
            self.canvas.fill([oval(-1.5j, 6.5, 6.5)], INK, 0.5, blur=0.9)

    def _solid(self, outlines: Sequence[Points], shadow: float = 0.25) -> None:
        paint(self.canvas, Form(outlines, 0.9, shadow), self.colour)

    def _patches(self, outlines: Sequence[Points], roundness: float = 0.6) -> None:
        cloth = Cloth(self.garment.print, lambda z: z + 1.1 + 0.8j)
        paint(self.canvas, Form(outlines, roundness, 0.3), cloth)
        self.canvas.stroke(outlines, INK, 0.14)

    def _band(self, top: Points, bottom: Points) -> None:
        self.seams([top])
        if "rib" in self.garment.cut.trims:
            count = round(abs(top[0] - top[-1]) / 0.8)
            ribs = np.stack([spaced(top, count), spaced(bottom, count)], axis=1)
            self.canvas.stroke(list(ribs[1:-1]), INK, 0.17)

    def _buttons(self, bottom: float) -> None:
        cut = self.garment.cut
        top, tailored = cut.neck[0].imag, cut.neckline == "lapelled"
        edge = np.linspace(top, bottom + 1, 12) * 1j
        self.seams([edge] if tailored else [edge - 1.3, edge + 1.3])
        heights = (35, 44) if tailored else np.arange(top + 3, bottom - 1, 7.5)
        outerwear = cut.category in ("jacket", "knitwear")
        buttons = [oval(complex(1.2 * tailored, y), 0.75 if outerwear else 0.48) for y in heights]
        self.canvas.fill([button + 0.1 + 0.2j for button in buttons], INK, 0.4)
        self.canvas.fill(buttons, GOLD if outerwear else COLOURS["ivory"])

    def _neck(self) -> None:
        cut = self.garment.cut
        if cut.neckline in COLLARS:
            hooded = cut.neckline == "hooded"
            self._patches(pair(trace(COLLARS[cut.neckline])), 2.5 if hooded else 0.8)
            if hooded:
                cords = pair(ribbon(spline([2.6 + 7.4j, 3.4 + 14j, 3 + 23j]), 0.45))
                paint(self.canvas, Form(cords, 0.4), mix(self.colour, WHITE, 0.7))
        elif cut.neckline == "roll-neck":
            self._solid([self.collar_outline])
            self._band(trace("-5.8,-5.8 0,-4.2 5.8,-5.8"), trace("-6.8,0.6 0,3.9 6.8,0.6"))
        elif cut.neckline == "open":
            self._solid([between(edge, edge + 0.3 * edge[-1].real) for edge in pair(cut.neck)])
        elif cut.neckline != "strappy":
            self.binding(symmetric(cut.neck[:0:-1]) + 0.4j, 1.9 if "rib" in cut.trims else 1.1)

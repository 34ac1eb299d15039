"""The shop's range: distinct designs first, then look-alikes of each."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from core.demo.colours import near_colours
from core.demo.cuts import CUTS, Cut
from core.demo.prints import PATTERNS, Print

MAX_PRODUCTS = 216
PRICES = {
    "T-shirt": 19,
    "top": 29,
    "shirt": 45,
    "sweatshirt": 49,
    "knitwear": 59,
    "dress": 69,
    "jacket": 99,
}
SWAPPABLE_NECKLINES = ("crew-neck", "scoop-neck", "V-neck", "square-neck", "boat-neck")

DESIGNS = (
    ("tea dress", Print("floral", "navy", "blush", "coral")),
    ("long-sleeve top", Print("Breton stripe", "red")),
    ("sundress", Print("gingham", "mustard")),
    ("resort shirt", Print("palm leaf", "emerald", "ivory", "mint")),
    ("hoodie", Print("colour-block", "lilac", "ivory", "plum")),
    ("shirt", Print("tartan", "red", "navy", "butter")),
    ("skater dress", Print("polka dot", "cobalt")),
    ("blouse", Print("leopard", "camel", "black", "rust")),
    ("sweater", Print("Fair Isle", "forest", "ivory", "coral")),
    ("tee", Print("sunset motif", "ivory", "terracotta", "teal")),
    ("blazer", Print("plain", "camel")),
    ("puff-sleeve top", Print("daisy", "cornflower", "ivory", "mustard")),
    ("jacket", Print("plain", "indigo")),
    ("midi dress", Print("floral", "ivory", "rose", "cornflower", 0.8)),
    ("polo", Print("multi-stripe", "navy", "ivory", "emerald")),
    ("sweater", Print("cable-knit", "oatmeal")),
    ("slip dress", Print("plain", "emerald")),
    ("shirt", Print("candy stripe", "cornflower")),
    ("cardigan", Print("ribbed", "rose")),
    ("cami", Print("polka dot", "black", scale=0.7)),
    ("shirt dress", Print("plain", "terracotta")),
    ("tee", Print("Breton stripe", "navy")),
    ("shift dress", Print("zebra", "oatmeal", "chocolate")),
    ("jumper", Print("ribbed", "burgundy")),
    ("tank", Print("multi-stripe", "coral", "ivory", "mustard", 0.7)),
    ("hoodie", Print("plain", "sage")),
    ("blazer", Print("tartan", "oatmeal", "chocolate", "rust", 0.7)),
    ("sundress", Print("palm leaf", "rust", "blush", "butter")),
    ("tee", Print("plain", "black")),
    ("sweater", Print("heart motif", "blush", "red")),
    ("tea dress", Print("daisy", "red", "ivory", "butter", 0.7)),
    ("puff-sleeve top", Print("gingham", "forest", scale=0.7)),
    ("shirt", Print("plain", "ivory")),
    ("blouse", Print("floral", "black", "fuchsia", "butter", 0.7)),
    ("cardigan", Print("cable-knit", "sky")),
    ("long-sleeve top", Print("plain", "charcoal")),
)


@dataclass(frozen=True)
class GarmentDesign:
    cut: Cut
    print: Print

    @property
    def name(self) -> str:
        design, cut = self.print, self.cut
        usual = CUTS[cut.name]
        named_neck = cut.neckline in (*SWAPPABLE_NECKLINES, "roll-neck")
        words = (
            design.colour,
            "mini" if design.scale < 0.75 else "bold" if design.scale > 1.2 else "",
            design.pattern if design.pattern != "plain" else "",
            cut.neckline if named_neck and (cut != usual or cut.category != "dress") else "",
            cut.name,
        )
        name = " ".join(filter(None, words))
        return name[0].upper() + name[1:]

    @property
    def price(self) -> int:
        return PRICES[self.cut.category] + 5 * (list(PATTERNS).index(self.print.pattern) % 4)


def design_range(n_products: int, seed: int = 0) -> list[GarmentDesign]:
    """Garments with unique names; garment i is a look-alike of garment i % len(DESIGNS)."""
    if not 1 <= n_products <= MAX_PRODUCTS:
        raise ValueError(f"The demo shop holds 1 to {MAX_PRODUCTS} products, not {n_products}.")
    rng = np.random.default_rng(seed)
    originals = [GarmentDesign(CUTS[cut], design) for cut, design in DESIGNS]
    by_name = {garment.name: garment for garment in originals[:n_products]}
    while len(by_name) < n_products:
        garment = _look_alike(originals[len(by_name) % len(originals)], rng)
        by_name.setdefault(garment.name, garment)
    return list(by_name.values())


def _look_alike(garment: GarmentDesign, rng: Generator) -> GarmentDesign:
    """The garment with one thing changed: its neckline, print size, cut or colour."""
    cut, design = garment.cut, garment.print
    change = rng.choice(["neckline", "scale", "cut", "colour"], p=[0.15, 0.2, 0.35, 0.3])
    knitted = design.pattern in ("ribbed", "cable-knit", "Fair Isle")
    placed = PATTERNS[design.pattern].placed
    if change == "neckline" and cut.neckline in SWAPPABLE_NECKLINES:
        return GarmentDesign(replace(cut, neckline=str(rng.choice(SWAPPABLE_NECKLINES))), design)
    if change == "scale" and not (placed or knitted or design.pattern == "plain"):
        return GarmentDesign(cut, replace(design, scale=1.2 * design.scale + 0.4))
    if change == "cut":
        categories: tuple[str, ...] = ("T-shirt", "top", "shirt", "dress")
        if placed:
            categories = ("T-shirt", "sweatshirt")
        if knitted or cut.category == "jacket":
            categories = (cut.category,)
        others = [name for name, other in CUTS.items() if other.category in categories]
        return GarmentDesign(CUTS[rng.choice(others)], design)
    shades = [c for c in near_colours(design.colour) if c not in (design.second, design.third)]
    return GarmentDesign(cut, replace(design, colour=shades[min(rng.geometric(0.4), 8) - 1]))

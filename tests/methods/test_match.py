from core import Box, Catalogue, evaluate
from core.demo.garments import DESIGNS, MAX_PRODUCTS, design_range
from core.demo.photos import render_packshot, render_worn


def test_match_beats_pooled_among_look_alikes_and_colourways(tmp_path):
    """Four designs, each with five others that differ only in colour, neckline, print or cut."""
    designs = design_range(MAX_PRODUCTS)
    families = [designs[first :: len(DESIGNS)] for first in (1, 5, 9, 13)]
    assert sum(each.cut == family[0].cut for family in families for each in family[1:]) >= 4
    catalogue = Catalogue.create(tmp_path / "shop")
    for seed, design in enumerate(each for family in families for each in family):
        worn = render_worn(design, seed)
        catalogue.add(design.name, render_packshot(design))
        catalogue.add_query("worn", worn.pixels, design.name, Box(*worn.box))
    match, pooled = (
        each.top(1) for each in evaluate(catalogue, methods=["match", "pooled"]).outcomes
    )
    assert match >= max(pooled + 2 / 24, 0.7)

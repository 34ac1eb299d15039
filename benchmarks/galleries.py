"""Gallery photos placed by their look: python -m benchmarks.galleries SET...

Each query of a set, whose ids are STYLE-COLOUR, is given to one of its style's colourways.
"""

import sys
from collections import defaultdict
from pathlib import Path

from core.photos import read_photo
from core.sources.query_tables import read_query_table
from core.workflows.galleries import garment_colour

for folder in map(Path, sys.argv[1:]):
    styles, right = defaultdict(dict), []
    for path in (folder / "catalogue").iterdir():
        styles[path.stem.partition("-")[0]][path.stem] = garment_colour(read_photo(path))
    for row in read_query_table(folder / "queries.csv", labelled=True):
        if len(colourways := styles[row.product.partition("-")[0]]) > 1:
            colour = garment_colour(read_photo(row.path))
            likeness = {product: colour @ own for product, own in colourways.items()}
            right.append(max(likeness, key=likeness.get) == row.product)
    print(f"{folder.name}: {sum(right)} of {len(right)}")

"""The products of one block that pass some conditions, and the counts of their values."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from core.catalogue.block import Block
from core.catalogue.field_column import FieldColumn, Mask
from core.fields import folded
from core.filters import Condition
from core.vectors import top_k

MAX_FACET_VALUES = 1000


class Selection:
    """A product passes if one of its variants meets all the conditions, which are by field."""

    def __init__(self, block: Block, conditions: Mapping[str, Sequence[Condition]]) -> None:
        self._block, self._variants = block, {}
        self.passing = np.ones(len(block), bool)
        for name, each in conditions.items():
            field = block.field(name)
            passing = field.passing(each).take(block.codes(name))
            if len(field.variant_rows):
                self._variants[name] = passing
            else:
                self.passing &= passing
        if self._variants:
            has_one = np.zeros(len(block), bool)
            has_one[block.variant_owners[np.flatnonzero(_all(self._variants.values()))]] = True
            self.passing &= has_one

    def counts(self, name: str, among: Mask) -> tuple[FieldColumn, np.ndarray]:
        """How many of the passing products `among` these have each of the field's `facet_names`.

        A variant's value counts only if the variant meets the conditions on the other fields.
        """
        block, rows = self._block, self.passing & among
        field, codes = block.field(name), block.codes(name)
        if not len(field.variant_rows):
            return field, field.facet_counts(codes[np.flatnonzero(rows)])
        others = [mask for other, mask in self._variants.items() if other != name]
        counted = _all([rows.take(block.variant_owners), *others])
        counts, doubtful = field.facet_counts(codes[counted]), block.repeating(name)
        doubtful = doubtful[counted[doubtful]]
        _, repeated = field.repeats(codes[doubtful], block.variant_owners[doubtful])
        return field, counts - np.bincount(repeated, minlength=len(counts))


def facet(
    selections: Sequence[Selection], among: Sequence[Mask], name: str, containing: str
) -> dict[str, int]:
    """Over several blocks. Spellings of one value count together."""
    counted = [each.counts(name, rows) for each, rows in zip(selections, among, strict=True)]
    leading: dict[str, str] = {}
    words = folded(containing)
    for field, counts in counted:
        wanted = counts > 0
        if containing:
            wanted &= np.array([words in each for each in field.facet_places], bool)
        for place in top_k(counts, MAX_FACET_VALUES, wanted).tolist():
            leading.setdefault(folded(field.facet_names[place]), field.facet_names[place])
    totals = {
        value: sum(int(n[f.facet_places[key]]) for f, n in counted if key in f.facet_places)
        for key, value in leading.items()
    }
    return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0]))[:MAX_FACET_VALUES])


def _all(masks: Iterable[Mask]) -> Mask:
    return reduce(np.logical_and, masks)

"""What a catalogue holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import and_, or_
from typing import Literal

from core.catalogue.variants import Variant
from core.fields import KIND_FIELD, can_be_ordered, value_of, whole_number
from core.kinds import ANY_KIND, PRODUCT_KINDS, Kinds, kinds_in, kinds_named
from core.photos import Box

Origin = Literal["source", "person", "model", "unknown"]
"""Who gave a value. Catalogues of format 1 did not record it."""
CONFIRMED = "confirmed_labels"
"""The setting that lists each (id, field, value) that a person has reviewed."""
_TYPE_FIELD = re.compile(r"^garment$|^(?:article|product|item)?[ _]?type$|categor(?:y|ies)$")


@lru_cache(1024)
def _is_a_type(field: str) -> bool:
    return bool(_TYPE_FIELD.search(field.casefold()))


@dataclass(frozen=True)
class Product:
    """One style in one colour. `photos` are content hashes, the main photo first.

    `fields` sum up the `variants`, if there are any: sizes as a list, and prices as a range.
    With `standalone`, the field `style` holds a word such as "casual", and links no colourways.
    """

    id: str
    name: str
    photos: tuple[str, ...]
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    variants: tuple[Variant, ...] = ()
    standalone: bool = False
    origins: Mapping[str, Origin] = field(default_factory=dict, compare=False, repr=False)

    def origin(self, name: str) -> Origin:
        """Who gave the value of this field."""
        return self.origins.get(name, "source")

    @property
    def description(self) -> str:
        return value_of(self.fields, ("description",))

    @property
    def available(self) -> bool:
        """Whether any of it can be ordered."""
        if self.variants:
            return any(variant.available for variant in self.variants)
        return can_be_ordered(self.fields.get("stock", ""))

    @property
    def style(self) -> str:
        """What the product has in common with its other colours."""
        return self.id if self.standalone else self.fields.get("style", self.id)

    @property
    def chosen_kind(self) -> str | None:
        chosen = self.fields.get(KIND_FIELD, "").casefold()
        return chosen if chosen in PRODUCT_KINDS else None

    @property
    def kinds(self) -> Kinds:
        """What its fields and its name say that it is, or none."""
        if self.chosen_kind:
            return kinds_named(self.chosen_kind)
        types = [kinds_in(value) for name, value in self.fields.items() if _is_a_type(name)]
        said = [kinds for kinds in (*types, kinds_in(self.name)) if kinds]
        return reduce(and_, said, ANY_KIND if said else 0) or reduce(or_, said, 0)

    @property
    def link(self) -> str:
        """The product's page in the shop. Anything but a web address could run as a script."""
        link = self.fields.get("link", "")
        return link if re.fullmatch(r"https?://\S.*", link, re.IGNORECASE) else ""

    @property
    def offer(self) -> str:
        """The price and the stock, where they are known."""
        stock = self.fields.get("stock", "").replace("_", " ")
        if (count := whole_number(stock)) is not None:
            stock = f"{count} in stock" if count > 0 else "out of stock"
        elif stock and not re.search("stock|order", stock, re.IGNORECASE):
            stock = f"stock: {stock}"
        price = self.fields.get("price", "")
        if re.fullmatch(r"[\d.,\s–]+", price):
            price = f"Price {price}"
        return " · ".join(filter(None, [price, stock]))


@dataclass(frozen=True)
class LabelledQuery:
    """A stored photo of a known product, with what a reviewer has noted about it."""

    name: str
    photo: str
    product: str
    box: Box | None = None
    adjusted_box: Box | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skipped:
    """A row or photo that was left out, and why."""

    source: str
    reason: str

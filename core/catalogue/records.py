"""What a catalogue holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from core.photos import Box


def whole_number(text: str) -> int | None:
    """Exports write 12 as 12.0 or 12.0000. 12.000 is left alone, as it may be twelve thousand."""
    match = re.fullmatch(r"(-?\d{1,9})(?:[.,](?:0|00|0000))?", text)
    return int(match[1]) if match else None


@dataclass(frozen=True)
class Product:
    """One style in one colour. `photos` are content hashes, the main photo first."""

    id: str
    name: str
    photos: tuple[str, ...]
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def style(self) -> str:
        """What the product has in common with its other colours."""
        return self.fields.get("style", self.id)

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
        elif stock and "stock" not in stock.casefold():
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

"""A product's variants: the sizes, and other choices, that can be ordered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from core.fields import BARCODE, OFFER, SIZE, SKU, can_be_ordered, summary, value_of

Fields = Mapping[str, str]


@dataclass(frozen=True)
class Sale:
    """A price from `starts` until just before `ends`, in seconds since 1970. None is no limit."""

    price: str
    starts: float | None = None
    ends: float | None = None

    def is_on(self, now: float) -> bool:
        return (self.starts is None or self.starts <= now) and (
            self.ends is None or now < self.ends
        )


NO_SALE = Sale("")
"""In a row whose table has a column for sales. With None, the row says nothing of them."""


@dataclass(frozen=True)
class Variant:
    """Where its `fields` are silent, its product's count."""

    fields: Fields = field(hash=False)
    sale: Sale | None = None

    @property
    def sku(self) -> str:
        return value_of(self.fields, SKU)

    @property
    def barcode(self) -> str:
        return value_of(self.fields, BARCODE)

    @property
    def size(self) -> str:
        return value_of(self.fields, SIZE)

    @property
    def price(self) -> str:
        return self.fields.get("price", "")

    @property
    def available(self) -> bool:
        return can_be_ordered(self.fields.get("stock", ""))

    def as_json(self) -> dict[str, str | bool]:
        return {**self.fields, "available": self.available}

    def at(self, now: float) -> "Variant":
        """With the price that counts then."""
        if self.sale and self.sale.is_on(now):
            return Variant({**self.fields, "price": self.sale.price}, self.sale)
        return self

    def without(self, names: Collection[str]) -> "Variant":
        kept = {name: value for name, value in self.fields.items() if value and name not in names}
        return Variant(kept, None if "price" in names or self.sale == NO_SALE else self.sale)


def field_names(variants: Sequence[Variant]) -> dict[str, None]:
    return {name: None for variant in variants for name in variant.fields}


def summarised(fields: Fields, variants: Sequence[Variant]) -> dict[str, str]:
    """The product's fields. A value that several variants inherit, such as stock, counts once."""
    whole = dict(fields)
    for name in field_names(variants):
        values = [value for variant in variants if (value := variant.fields.get(name))]
        if len(values) < len(variants) and fields.get(name):
            values.append(fields[name])
        whole[name] = summary(name, values) if values else ""
    return whole


def completed(fields: Fields, variants: Sequence[Variant]) -> tuple[Variant, ...]:
    """Each with what it inherits of the offer, and of the fields that another has of its own."""
    names = [*field_names(variants), *OFFER]
    inherited = {name: fields[name] for name in names if name in fields}
    return tuple(Variant(inherited | dict(v.fields), v.sale) if inherited else v for v in variants)


def tidied(variants: Sequence[Variant], without: Collection[str] = ()) -> tuple[Variant, ...]:
    """Without those fields and empty ones. None are left if nothing tells them from the product."""
    kept = tuple([variant.without(without) for variant in variants])
    return kept if any(variant.fields or variant.sale for variant in kept) else ()


def sale_dates(variants: Sequence[Variant]) -> set[float]:
    sales = [variant.sale for variant in variants if variant.sale]
    return {date for sale in sales for date in (sale.starts, sale.ends) if date is not None}

"""Which of a product's variants the rows of a table are about."""

from collections.abc import Sequence

from core.catalogue.variants import OFFER, Fields, Variant, field_names, summarised
from core.fields import BARCODE, SIZE, SKU, field_key, folded

Updated = tuple[dict[str, str], list[Variant]]


def replaced(
    fields: Fields, variants: Sequence[Variant], news: Fields, rows: Sequence[Variant]
) -> Updated:
    """After rows that list every variant. A price, stock or code without a column stays."""
    given = field_names(rows)
    kept = [n for n in field_names(variants) if n not in given and (n in OFFER or _is_code(n))]

    def with_kept(row: Variant) -> Variant:
        identity = _identity(row.fields, variants)
        old = next((each for each in variants if _is_named(each, identity)), Variant({}))
        inherited = {name: old.fields.get(name, "") for name in kept}
        sale = row.sale or (old.sale if "price" in kept else None)
        return Variant({**inherited, **row.fields}, sale)

    whole = {name: value for name, value in fields.items() if name not in given} | dict(news)
    return whole, list(map(with_kept, rows) if kept else rows)


def patched(
    fields: Fields, variants: Sequence[Variant], news: Fields, rows: Sequence[Variant], now: float
) -> Updated:
    """After rows that update prices or stock, and `news` of the whole product.

    A row is about the variant with its SKU or barcode, else those with its size and other choices.
    With none of those, or with the product's own list of them, it is about the whole product.
    """
    shown = summarised(fields, [variant.at(now) for variant in variants])
    variants, general, loose = list(variants), dict(news), []
    for row in rows:
        identity = _identity({**news, **row.fields}, variants)
        named = [i for i, each in enumerate(variants) if _is_named(each, identity)]
        is_new = any(shown.get(name) != value for name, value in identity.items())
        if not (named or (is_new and (rows[1:] or row.fields.keys() & OFFER))):
            loose.append(row)
            continue
        for i in named:
            variants[i] = _with_news(variants[i], row, now)
        variants += [] if named else [Variant({**identity, **row.fields}, row.sale)]
        general = {name: value for name, value in general.items() if name not in identity}
    general |= summarised({}, loose)
    general = {name: value for name, value in general.items() if value != shown.get(name, "")}
    variants = [variant.without(general) for variant in variants]
    if sale := next((row.sale for row in loose if row.sale), None):
        variants = [Variant(variant.fields, sale) for variant in variants or [Variant({})]]
    return {**fields, **general}, variants


def _with_news(variant: Variant, row: Variant, now: float) -> Variant:
    """A row that repeats the price of a running sale does not end the sale."""
    shown = variant.at(now).fields
    news = {name: value for name, value in row.fields.items() if value != shown.get(name, "")}
    kept = variant.without(news)
    return Variant({**kept.fields, **news}, row.sale or kept.sale)


def _identity(cells: Fields, variants: Sequence[Variant]) -> Fields:
    """The cells that say which variant is meant."""
    known = field_names(variants)
    given = {name: value for name, value in cells.items() if value and name in known}
    codes = {name: value for name, value in given.items() if _is_code(name)}
    for name, code in codes.items():
        if any(_is_named(variant, {name: code}) for variant in variants):
            return {name: code}
    choices = {
        name: value
        for name, value in given.items()
        if name not in (*OFFER, *codes)
        and (field_key(name) in SIZE or len({each.fields.get(name) for each in variants}) > 1)
    }
    return choices or codes


def _is_code(name: str) -> bool:
    return field_key(name) in (*SKU, *BARCODE)


def _is_named(variant: Variant, identity: Fields) -> bool:
    return bool(identity) and all(
        folded(variant.fields.get(name, "")) == folded(value) for name, value in identity.items()
    )

"""Which of a product's variants the rows of a table are about."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from core.catalogue.variants import Fields, Sale, Variant, completed, field_names, summarised
from core.fields import BARCODE, COLOUR, OFFER, SIZE, SKU, field_key, folded, members

Updated = tuple[dict[str, str], list[Variant]]


class _Finder:
    """Finds variants by their SKU or barcode, else by their size and other choices."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self._variants, self.names = variants, field_names(variants)
        self._by_value, self._choices = cache(self._grouped), cache(self._telling_apart)

    def identity(self, cells: Fields) -> Fields:
        """The cells that say which variant is meant."""
        given = {name: value for name, value in cells.items() if value and name not in OFFER}
        codes = {name: value for name, value in given.items() if _is_code(name)}
        for name, code in codes.items():
            if self.find({name: code}):
                return {name: code}
        return {name: given[name] for name in self._choices(tuple(given))} or codes

    def _telling_apart(self, names: Sequence[str]) -> list[str]:
        """The size, and each other of these fields without which two variants would be alike."""
        chosen = [name for name in names if field_key(name) in SIZE]
        others = [name for name in names if name not in chosen and not _is_code(name)]

        def distinct(names: Sequence[str]) -> int:
            return len({tuple(map(each.fields.get, names)) for each in self._variants})

        for name in others:
            is_colour = field_key(name) in COLOUR and distinct([name]) > 1
            if is_colour or (name in self.names and distinct([*chosen, name]) > distinct(chosen)):
                chosen.append(name)
        return chosen

    def find(self, identity: Fields) -> list[int]:
        places = [
            self._by_value(name).get(folded(value), set()) for name, value in identity.items()
        ]
        return sorted(set.intersection(*places)) if places else []

    def _grouped(self, name: str) -> dict[str, set[int]]:
        places = defaultdict(set)
        for place, variant in enumerate(self._variants if name in self.names else ()):
            places[folded(variant.fields.get(name, ""))].add(place)
        return places


def replaced(
    fields: Fields, variants: Sequence[Variant], news: Fields, rows: Sequence[Variant]
) -> Updated:
    """After rows that list every variant. A price, sale, stock or code without a column stays."""
    given = field_names(rows)
    whole = {name: value for name, value in fields.items() if name not in given} | dict(news)
    kept = [n for n in field_names(variants) if n not in given and (n in OFFER or _is_code(n))]
    if not (kept or any(variant.sale for variant in variants)):
        return whole, list(rows)
    finder = _Finder(variants)

    def with_kept(row: Variant) -> Variant:
        old = next((variants[i] for i in finder.find(finder.identity(row.fields))), Variant({}))
        cells = {**{name: old.fields.get(name, "") for name in kept}, **row.fields}
        return Variant(
            cells, row.sale or (old.sale if cells.get("price", "") == old.price else None)
        )

    return whole, list(map(with_kept, rows))


def patched(
    fields: Fields, variants: Sequence[Variant], news: Fields, rows: Sequence[Variant], now: float
) -> Updated:
    """After rows that update some variants or all alike, and `news` of the whole product."""
    if not field_names(variants) and (name := _size_offered(rows)):
        sale = variants[0].sale if variants else None
        variants = [Variant({name: size}, sale) for size in members(name, fields.get(name, ""))]
    variants, finder = list(variants), _Finder(completed(fields, variants))
    shown = summarised(fields, [each.at(now) for each in variants])
    general = {name: value for name, value in news.items() if value or name not in finder.names}
    loose = []
    for row in rows:
        cells = {name: value for name, value in row.fields.items() if value or name in OFFER}
        identity = finder.identity({**news, **cells})
        is_one = all(len(members(name, value)) == 1 for name, value in identity.items())
        if named := finder.find(identity):
            own = {name: value for name, value in cells.items() if name not in identity}
            for i in named:
                price = variants[i].at(now).price or fields.get("price", "")
                variants[i] = _with(variants[i], _but_repeated(own, price, row.sale), row.sale)
        elif identity and is_one and (variants or row.size) and (len(rows) > 1 or _is_offer(row)):
            variants.append(Variant({**identity, **cells}, row.sale))
        else:
            loose.append(Variant(cells, row.sale))
            continue
        general = {name: value for name, value in general.items() if name not in identity}
    sale = next((row.sale for row in loose if row.sale), None)
    general = _but_repeated(general | summarised({}, loose), shown.get("price", ""), sale)
    general = {
        name: value
        for name, value in general.items()
        if value != shown.get(name, "") or (name == "price" and sale)
    }
    cleared = dict.fromkeys(general, "")
    return {**fields, **general}, [_with(v, cleared, sale) for v in variants or [Variant({})]]


def _size_offered(rows: Sequence[Variant]) -> str | None:
    """The field in which a row offers one size. A product's mere list of sizes is then split."""
    offers = (row for row in rows if len(rows) > 1 or _is_offer(row))
    sizes = ((k, v) for row in offers for k, v in row.fields.items() if field_key(k) in SIZE)
    return next((name for name, size in sizes if len(members(name, size)) == 1), None)


def _is_offer(row: Variant) -> bool:
    return bool(row.sale or row.fields.keys() & OFFER)


def _but_repeated(cells: Fields, shown_price: str, sale: Sale | None) -> dict[str, str]:
    """An exported table has a running sale's price as its price. That is no new regular price."""
    is_repeated = sale is None and cells.get("price") == shown_price
    return {name: value for name, value in cells.items() if not (name == "price" and is_repeated)}


def _with(variant: Variant, cells: Fields, sale: Sale | None) -> Variant:
    """A new price ends a sale of which the table says nothing."""
    is_repriced = "price" in cells and (cells["price"] != variant.price or not cells["price"])
    return Variant({**variant.fields, **cells}, sale or (None if is_repriced else variant.sale))


def _is_code(name: str) -> bool:
    return field_key(name) in (*SKU, *BARCODE)

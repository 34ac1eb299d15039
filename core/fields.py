"""A field's name, and its text read as a list, as numbers or as stock. The text itself is kept."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

COLOUR = ("colour", "color", "colourway", "colorway", "farbe", "couleur", "colore", "kleur", "cor")
SIZE = ("size", "sizes", "grösse", "groesse", "taille", "talla", "taglia", "maat", "tamanho")
SKU = ("sku", "variantsku")
BARCODE = ("barcode", "variantbarcode", "gtin", "gtin13", "ean", "ean13", "upc")
OFFER = ("price", "stock")
KIND_FIELD = "item for sale"
"""Holds the owner's own word on which kind of item is for sale."""
STANDARD = (*OFFER, "link", "style", "size", KIND_FIELD)
"""These have a meaning of their own, and one spelling. A photo does not show them."""
IN_STOCK, OUT_OF_STOCK, ON_BACK_ORDER = "in stock", "out of stock", "on back order"

_EMPTY = frozenset({"", "na", "n/a"})
_RANGE = " – "
_NEVER_LISTS = re.compile(
    "price|description|(?:stock|link|url)$|^(?:product|brand)?(?:name|title|brand|vendor|style)$"
)
_ALL_COMMAS = re.compile("|".join([*SIZE, "^tags$"]))
# A comma between digits may be a number's own.
_SEPARATOR = re.compile(r"[;|\n]|(?<![\d\\]),|(?<!\\),(?!\d)")
_HALF_SIZES = re.compile(r"\D*\d+,5\D*|.*(?:, |[;|]).*", re.DOTALL)
_MAX_NUMBER_TEXT = 200
_NUMBER = re.compile(
    r"(?P<whole>[1-9]\d?(?:,\d\d)+,\d{3}(?!\d)"  # As in India.
    r"|[1-9]\d{0,2}(?P<mark>[\s'\u2019.,])\d{3}(?:(?P=mark)\d{3})*(?!\d)|\d+|(?<!\w)(?=\.\d))"
    r"(?:[.,](?P<fraction>\d+))?(?!\d|x+[sl]\b)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"-?[^\w\s.<>=]?\s*\.?\d[\d\s.,']*(?:[^\w\s]|[^\W\d]{2,3})?")
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d+)?[eE][-+]\d\d?")
_THREE_DECIMALS = re.compile(r"\b(?:BHD|IQD|JOD|KWD|LYD|OMR|TND)\b")
_UNCOUNTED = re.compile("tracked|limit|almost|nearly")
_SOLD_OUT = re.compile(
    r"\b(?:no|non|not|none|nil|oos|out|false|nein|nicht|falsch|faux|nee|niet|nej|não|slut|brak|нет)\b"
    r"|^[n-]$|outof|sold|unavail|discont|ausverk|épuis|rupture|indispon|agotad|sin stock|esaurit"
    r"|esgotad|uitverk|在庫切れ|在庫なし|売り切れ|缺货"
)


@lru_cache(4096)
def field_key(name: str) -> str:
    """What all spellings of a field's name share."""
    return re.sub(r"[\s_-]+", "", name.casefold()) or name.strip()


def plain(text: str) -> str:
    """Without its case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


def value_of(fields: Mapping[str, str], keys: Collection[str]) -> str:
    """That of the first field with one of these keys."""
    return next((value for name, value in fields.items() if field_key(name) in keys), "")


def is_empty(value: str) -> bool:
    return value.casefold() in _EMPTY


def folded(value: str) -> str:
    """What spellings of a value share: case, spacing and the ".0" of an export do not count."""
    value = " ".join(unicodedata.normalize("NFC", value).casefold().split())
    return value.removesuffix(".0") if value.removesuffix(".0").isdigit() else value


def members(field: str, text: str) -> list[str]:
    """The values of a list. Any other text is a list of one."""
    key = field_key(field)
    if key == "price":
        pieces = text.split(_RANGE)
    elif _NEVER_LISTS.search(key):
        pieces = [text]
    elif _ALL_COMMAS.search(key) and (key == "tags" or not _HALF_SIZES.fullmatch(text)):
        pieces = re.split(r"[;|\n]|(?<!\\),", text)
    else:
        pieces = _SEPARATOR.split(text)
    return [piece.strip().replace("\\,", ",") for piece in pieces if piece.strip()]


def facet_values(field: str, text: str) -> list[str]:
    """The members, with a path such as "Women > Tops" as its steps."""
    return [step.strip() for member in members(field, text) for step in member.split(" > ")]


def spellings(field: str, text: str) -> set[str]:
    """Every folded value that the text passes for."""
    return set(map(folded, {text, *members(field, text), *facet_values(field, text)}))


def numbers(field: str, text: str) -> list[float]:
    """The first number in each member. Stock that is sold without a count is infinite."""
    if field == "stock":
        return [_quantity(text)]
    found = (number(each, money="price" in field_key(field)) for each in members(field, text))
    return [each for each in found if each is not None]


def number(text: str, *, money: bool = False) -> float | None:
    """Reads 1,299.50 and 1.299,50 alike. 1.299 is over a thousand only as money."""
    if _SCIENTIFIC.fullmatch(text):
        return float(text.replace(",", "."))
    if not (found := _NUMBER.search(text[:_MAX_NUMBER_TEXT])):
        return None
    whole, fraction = found["whole"], found["fraction"]
    is_grouped = money and not _THREE_DECIMALS.search(text)
    if not (fraction or is_grouped) and whole.count(".") == 1:
        whole, fraction = whole.split(".")
    sign = "-" * text.startswith(("-", "\u2212"))
    return float(f"{sign}0{''.join(filter(str.isdigit, whole))}.{fraction or 0}")


def is_number(text: str) -> bool:
    """Whether it is one number, with at most a currency or a unit."""
    return len(text) <= _MAX_NUMBER_TEXT and bool(_AMOUNT.fullmatch(text.strip()))


def whole_number(text: str) -> int | None:
    """Exports write 12 as 12.0 or 12.0000. 12.000 is left alone, as it may be twelve thousand."""
    match = re.fullmatch(r"(-?\d{1,9})(?:[.,](?:0|00|0000))?", text)
    return int(match[1]) if match else None


def can_be_ordered(stock: str) -> bool:
    return _quantity(stock) > 0


def summary(field: str, values: Sequence[str]) -> str:
    """A product's value, given those of its variants."""
    distinct = list(dict.fromkeys(values))
    if field == "stock" and len(values) > 1:
        return _total_stock(values)
    if len(distinct) == 1:
        return distinct[0]
    if field == "price":
        prices = [each for value in distinct for each in members(field, value)]
        prices.sort(key=lambda price: number(price, money=True) or 0)
        return f"{prices[0]}{_RANGE}{prices[-1]}"
    if _NEVER_LISTS.search(field_key(field)):
        return distinct[0]
    return ", ".join(dict.fromkeys(each for value in distinct for each in members(field, value)))


def _quantity(stock: str) -> float:
    words = stock.casefold().replace("_", " ")
    if _SOLD_OUT.search(words) and not _UNCOUNTED.search(words):
        return 0
    count = None if "order" in words else number(words)
    return math.inf if count is None else count


def _total_stock(values: Sequence[str]) -> str:
    counts = [max(count, 0) for count in map(whole_number, values) if count is not None]
    if len(counts) == len(values):
        return str(sum(counts))
    uncounted = [value for value in values if _quantity(value) == math.inf]
    if uncounted:
        return IN_STOCK if any(counts) else min(uncounted, key=lambda text: "order" in text.lower())
    return " / ".join(sorted(dict.fromkeys(filter(can_be_ordered, values)))) or values[0]

"""The kinds of thing that people wear, and reading them from a product's type or name.

A set of kinds is a number with one bit for each, so that a million products' fit in one array.
A large catalogue's snapshot holds them: when the nouns change, rename it in catalogue/revisions.py.
"""

import re
from functools import lru_cache, reduce
from operator import or_
from typing import TypeVar

import numpy as np

KINDS = (
    *("top", "outerwear", "dress", "trousers", "skirt", "shorts"),
    *("shoes", "bag", "hat", "glasses", "scarf", "belt"),
)
CLASSES = (*KINDS, "body", "background")
"""What the parser tells apart. The body includes hair, hosiery and jewellery."""
PRODUCT_KINDS = (*KINDS, "other")

Kinds = int
K = TypeVar("K", int, np.ndarray)


def kinds_named(*names: str) -> Kinds:
    return reduce(or_, (1 << PRODUCT_KINDS.index(name) for name in names), 0)


def names_of(kinds: Kinds) -> list[str]:
    return [name for bit, name in enumerate(PRODUCT_KINDS) if kinds >> bit & 1]


OTHER, ANY_KIND = kinds_named("other"), kinds_named(*PRODUCT_KINDS)
_NEAR = [
    kinds_named(*names.split())
    for names in ("top outerwear dress", "dress skirt", "skirt shorts trousers")
]
_NOUNS = {
    "top": "top topwear tee t-shirt tshirt shirt blouse tank cami camisole polo henley bra "
    "bralette bodysuit turtleneck singlet bustier corset",
    "top outerwear": "sweater jumper pullover sweatshirt hoodie hoody cardigan knitwear fleece "
    "vest jersey overshirt poncho shrug",
    "top dress": "tunic kurta kurti swimsuit",
    "outerwear": "outerwear jacket coat blazer parka anorak raincoat overcoat trenchcoat "
    "windbreaker gilet waistcoat cape bomber puffer",
    "outerwear trousers": "suit tracksuit",
    "dress": "dress gown sundress minidress jumpsuit romper playsuit kaftan saree nightdress",
    "trousers": "trouser pant jean legging jegging chino jogger sweatpant trackpant capri culotte "
    "slacks",
    "trousers other": "tight",
    "trousers skirt shorts": "bottom bottomwear",
    "skirt": "skirt miniskirt skort",
    "shorts": "short bermuda",
    "shoes": "shoe footwear sneaker trainer boot bootie sandal heel pump loafer flats flip-flop "
    "slipper mule clog espadrille moccasin brogue",
    "bag": "bag handbag backpack rucksack tote clutch purse satchel crossbody duffel",
    "bag other": "wallet",
    "hat": "hat cap beanie beret fedora headwear",
    "glasses": "glasses sunglasses eyeglasses eyewear",
    "scarf": "scarf scarves shawl stole snood muffler dupatta",
    "belt": "belt",
    "other": "necklace earring bracelet bangle ring pendant jewellery jewelry watch sock glove "
    "necktie cufflink briefs perfume lipstick deodorant",
}
NOUNS = {
    noun: kinds_named(*kinds.split()) for kinds, nouns in _NOUNS.items() for noun in nouns.split()
}
_NOUN = re.compile(rf"\b({'|'.join(noun.replace('-', '[- ]') for noun in NOUNS)})(e?s)?\b")
# What follows these words only describes the product, as do these pairs of words.
_ASIDE = re.compile(
    r"\s(?:with|in|for|w/)\s.*|\b(?:high|low|hi)[- ]top\b|\b\w+[- ](?:sleeve|cut|handle|neck|fit)"
)
# A department that lists one of these, such as "Shoes & Accessories", holds more than it names.
_CATCH_ALL = re.compile(
    r"(?:&|\band)\s+(?:accessories|more)\b|\b(?:clothing|apparel)\b.*(?:&|\band\b)"
)
_PHRASES = re.compile(r"\s[-–|]\s|\(")
_JOINED = re.compile(r"[&,/+;]|\band\b")


def near(kinds: K) -> K:
    """With the kinds that these are easily taken for. It also takes an array."""
    widened = kinds
    for group in _NEAR:
        widened = widened | (kinds & group != 0) * group
    return widened


@lru_cache(4096)
def kinds_in(text: str) -> Kinds:
    """Those that English text names, or none. Of "shirt dress" or a path, the last noun counts."""
    for step in reversed(text.casefold().split(">")):
        for phrase in _PHRASES.split(_ASIDE.sub(" ", step)) if not _CATCH_ALL.search(step) else ():
            nouns = (_NOUN.findall(part) for part in _JOINED.split(phrase))
            # "Short" is more often a length than a pair of shorts.
            last = [
                max(each[::-1], key=lambda noun: "".join(noun) != "short") for each in nouns if each
            ]
            if last:
                return reduce(or_, (NOUNS[noun.replace(" ", "-")] for noun, _ in last))
    return 0

"""The shop's named colours."""

import math

Colour = tuple[int, ...]


def palette(codes: str) -> list[Colour]:
    """RGB colours from hex codes separated by spaces."""
    return [tuple(bytes.fromhex(code)) for code in codes.split()]


_NAMED = """
    ivory:f0e9da oatmeal:d9cab0 camel:c0935f chocolate:593b2e black:222126 charcoal:46484f
    grey:a6a8ad navy:1f2c50 indigo:3a5280 cobalt:2752b4 sky:a3c3e2 cornflower:7397d2
    teal:1c6a72 emerald:16785a forest:25493a olive:70733f sage:a3b596 mint:b6dbc8
    butter:f3df96 mustard:d9a32e terracotta:c4673f rust:a34a28 coral:ee7f69 red:c72c32
    burgundy:74203a plum:5b2f58 fuchsia:cc3a7c rose:dc8f9d blush:eec4bd lilac:bba6d6
"""
COLOURS = {entry[:-7]: palette(entry[-6:])[0] for entry in _NAMED.split()}
WHITE, INK, GOLD = palette("ffffff 160f12 d8b368")


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def near_colours(name: str) -> list[str]:
    """The other colours' names, the most similar first."""
    return sorted(COLOURS, key=lambda other: math.dist(COLOURS[name], COLOURS[other]))[1:]

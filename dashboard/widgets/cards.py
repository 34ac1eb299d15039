"""Grids of photos with captions. All text in them is escaped."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from pathlib import Path

import streamlit as st

from core.catalogue import Catalogue, Product
from core.photos import Box, data_url, read_photo

THUMBNAIL_SIDE = 320


@lru_cache(maxsize=1000)
def thumbnail_url(stored: Path, side: int = THUMBNAIL_SIDE, box: Box | None = None) -> str:
    """For photos in a catalogue, whose paths change with their content."""
    return data_url(read_photo(stored).thumbnail(side, box))


def card(image_url: str, title: str, *lines: str, marked: bool = False, link: str = "") -> str:
    captions = "".join(f"<span>{escape(line)}</span>" for line in lines if line)
    if link:
        captions += f'<a href="{escape(link)}" target="_blank" rel="noreferrer">View in shop</a>'
    return (
        f'<figure class="card{" marked" * marked}"><img src="{image_url}" alt="{escape(title)}">'
        f"<figcaption><b>{escape(title)}</b>{captions}</figcaption></figure>"
    )


def product_card(
    catalogue: Catalogue, product: Product, *lines: str, rank: int = 0, marked: bool = False
) -> str:
    title = f"{rank}. {product.name}" if rank else product.name
    image = thumbnail_url(catalogue.photo_path(product.photos[0]))
    others = len(catalogue.products.same_style(product))
    details = (product.id * (product.id != product.name), product.offer)
    related = f"{others} more of this style" * bool(others)
    return card(image, title, *details, related, *lines, marked=marked, link=product.link)


def grid(cards: Iterable[str], width: int = 128) -> None:
    st.html(f'<div class="cards" style="--card: {width}px">{"".join(cards)}</div>')

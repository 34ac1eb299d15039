"""`rackmatch search` and `rackmatch detect`."""

from pathlib import Path
from typing import Any

import click

from core.cli import console


@click.command()
@click.argument("queries", nargs=-1, type=console.PATH)
@click.option("--box", metavar="L,T,R,B", help="The garment, in pixels of the upright photo.")
@click.option("--text", metavar="WORDS", help="Search by words, or refine a photo with them.")
@click.option("--outfit", is_flag=True, help="Search for every garment found, not only the first.")
@click.option("--method", default="match")
@console.listing_options
@console.settings_option
@console.common_options
def search(queries: tuple[Path, ...], box: str | None, outfit: bool, **options: Any) -> None:
    """Find the products in photos, folders of photos, or tables with a `photo` column."""
    from core.workflows import searching

    if not queries and not options["text"]:
        raise click.UsageError("Give a photo, a folder or a table to search with, or --text.")
    catalogue = console.open_catalogue()
    options |= {"settings": dict(options["settings"]), "progress": console.progress}
    for name, photo, region in (
        console.read_queries(queries, box) if queries else [(None, None, box)]
    ):
        if photo and outfit:
            searches = searching.search_outfit(catalogue, photo, region, **options)
        else:
            searches = [searching.search(catalogue, photo, region, **options)]
        for found in searches:
            garment = found.garments[0] if found.garments and found.box else None
            place = f", {garment.name} at {garment.box}" if garment else ""
            heading = f"{name or options['text']}{place}. {found.verdict}."
            console.answer({"photo": name, **found.as_json()}, heading, *console.hit_lines(found))


@click.command()
@click.argument("photos", nargs=-1, required=True, type=console.PATH)
@console.common_options
def detect(photos: tuple[Path, ...]) -> None:
    """Find what is worn in photos, or in folders of photos. It needs no catalogue."""
    from core.workflows import searching

    for name, photo, _ in console.read_queries(photos, None):
        garments = searching.detect(photo, progress=console.progress)
        lines = (f"  {each.name:<10} {each.score:.2f}  {each.box}" for each in garments)
        found = {"photo": name, "garments": [each.as_json() for each in garments]}
        console.answer(found, f"{name}{'' if garments else ': no clothes found'}", *lines)

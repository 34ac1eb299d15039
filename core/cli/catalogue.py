"""Commands that change a catalogue."""

from pathlib import Path

import click

from core.cli import console


@click.command("import")
@click.argument("source", type=console.PATH)
@click.option("--images", type=console.PATH, help="Where a table's photos are.")
@click.option(
    "--ids",
    type=click.Choice(["stem", "folder", "prefix"]),
    help="A photo's product: its file name, its folder, or its name up to the last - or _.",
)
@console.catalogue_option
@console.json_option
def import_(
    source: Path, images: Path | None, ids: str | None, folder: Path | None, as_json: bool
) -> None:
    """Add a folder of photos or a product table, and index it."""
    from core.catalogue import places
    from core.workflows.importing import import_products

    report = import_products(source, folder, images=images, ids=ids, progress=console.progress)
    places.remember(report.catalogue)
    console.say(f"Catalogue: {report.catalogue.name}, in {report.folder}", aside=True)
    if as_json:
        console.say_json(report.as_json())
    else:
        console.say_skipped(report.skipped)
        console.say(f"Imported {report.products} products, {report.photos} photos.")


@click.command()
@click.argument("products", nargs=-1, required=True)
@console.catalogue_option
@console.json_option
def remove(products: tuple[str, ...], folder: Path | None, as_json: bool) -> None:
    """Delete products, by id, and their photos."""
    console.open_catalogue(folder).remove(*products)
    if as_json:
        console.say_json({"removed": products})
    else:
        console.say(f"Removed {', '.join(products)}.")

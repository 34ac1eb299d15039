"""Commands that change or export a catalogue."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.cli import console

if TYPE_CHECKING:
    from core.sources.changes import Plan


@click.command("import")
@click.argument("source")
@click.option("--images", type=console.PATH, help="Where a table's photos are.")
@click.option(
    "--ids",
    type=click.Choice(["stem", "folder", "prefix"]),
    help="A photo's product: its file name, its folder, or its name up to the last - or _.",
)
@console.pairs_option(
    "--map",
    "mapping",
    metavar="ROLE=COLUMN",
    help="The column for id, name, photo, price, stock, link, style, colour, size or any field.",
)
@click.option("--sync", is_flag=True, help="Preview, then archive products that SOURCE lacks.")
@click.option("--yes", "-y", is_flag=True, help="Sync without asking.")
@click.option(
    "--max-archive",
    type=click.IntRange(min=0),
    metavar="N",
    help="Let the sync archive up to N products. By default the limit is a third.",
)
@click.option("--prefer-source", is_flag=True, help="Let changed values replace a person's.")
@click.option("--refresh-photos", is_flag=True, help="Fetch the photos that are known, too.")
@click.option("--ray", metavar="ADDRESS", help="Extract features on this Ray cluster: HOST:PORT.")
@console.common_options
def import_(source: str, sync: bool, yes: bool, **options: Any) -> None:
    """Add a folder of photos, a zip, a product table or a feed's URL, and index it."""
    from core.workflows.importing import import_products

    options |= {"sync": sync and partial(_confirm, yes=yes), "progress": console.progress}
    # Ray prints its notices, such as that a worker died, on stdout.
    with redirect_stdout(sys.stderr):
        report = import_products(source, console.folder(), remember=True, **options)
    console.say(f"Catalogue: {report.catalogue.name}, in {report.folder}", aside=True)
    if not console.wants_json():
        console.say_skipped(report.skipped)
        for clash in report.clashes:
            console.say(f"Clash: {clash}. --prefer-source takes that.", aside=True)
    console.answer(report.as_json(), report.summary)


def _confirm(plan: "Plan", *, yes: bool) -> bool:
    for product in plan.missing:
        console.say(f"To archive: {product.id}  {product.name}", aside=True)
    console.say(f"Products: {plan.summary}, {len(plan.missing):,} to archive.", aside=True)
    return yes or not plan.missing or click.confirm("Go on? (--yes skips this)", err=True)


@click.command()
@click.argument("target", type=console.PATH)
@click.option("--overwrite", is_flag=True, help="Replace TARGET if it exists.")
@console.common_options
def export(target: Path, overwrite: bool) -> None:
    """Write the whole catalogue to a .zip that `import` restores, or its products to a .csv."""
    from core.workflows.exporting import export_catalogue

    catalogue = console.open_catalogue()
    path = export_catalogue(catalogue, target, overwrite=overwrite, progress=console.progress)
    count = len(catalogue)
    console.answer(
        {"file": str(path), "products": count}, f"Exported {count:,} products to {path}."
    )


@click.command()
@click.argument("products", nargs=-1, required=True)
@console.common_options
def remove(products: tuple[str, ...]) -> None:
    """Delete products, by id, and their photos."""
    console.open_catalogue().remove(*products)
    console.answer({"removed": products}, f"Removed {', '.join(products)}.")

"""Commands that change or export a catalogue."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.cli import console

if TYPE_CHECKING:
    from core.sources.changes import Plan


@click.command("import")
@click.argument("source", type=console.PATH)
@click.option("--images", type=console.PATH, help="Where a table's photos are.")
@click.option(
    "--ids",
    type=click.Choice(["stem", "folder", "prefix"]),
    help="A photo's product: its file name, its folder, or its name up to the last - or _.",
)
@console.pairs_option(
    "--map",
    "pairs",
    metavar="ROLE=COLUMN",
    help="The column for id, name, photo, price, stock, link, style, colour, size or any field.",
)
@click.option("--sync", is_flag=True, help="Preview, then archive products that SOURCE lacks.")
@click.option("--yes", "-y", is_flag=True, help="Sync without asking.")
@click.option("--ray", metavar="ADDRESS", help="Extract features on this Ray cluster: HOST:PORT.")
@console.catalogue_option
@console.json_option
def import_(
    source: Path,
    images: Path | None,
    ids: str | None,
    pairs: list[tuple[str, str]],
    sync: bool,
    yes: bool,
    ray: str | None,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Add a folder of photos, a zip or a product table, and index it."""
    from core.workflows.importing import import_products

    # Ray prints its notices, such as that a worker died, on stdout.
    with redirect_stdout(sys.stderr):
        report = import_products(
            source,
            folder,
            images=images,
            ids=ids,
            mapping={role: [column for key, column in pairs if key == role] for role, _ in pairs},
            sync=partial(_confirm, yes=yes) if sync else False,
            remember=True,
            ray=ray,
            progress=console.progress,
        )
    console.say(f"Catalogue: {report.catalogue.name}, in {report.folder}", aside=True)
    if as_json:
        console.say_json(report.as_json())
    else:
        console.say_skipped(report.skipped)
        console.say(report.summary)


def _confirm(plan: "Plan", *, yes: bool) -> bool:
    for product in plan.missing:
        console.say(f"To archive: {product.id}  {product.name}", aside=True)
    console.say(f"Products: {plan.summary}, {len(plan.missing):,} to archive.", aside=True)
    return yes or not plan.missing or click.confirm("Go on? (--yes skips this)", err=True)


@click.command()
@click.argument("target", type=console.PATH)
@click.option("--overwrite", is_flag=True, help="Replace TARGET if it exists.")
@console.catalogue_option
@console.json_option
def export(target: Path, overwrite: bool, folder: Path | None, as_json: bool) -> None:
    """Write the whole catalogue to a .zip that `import` restores, or its products to a .csv."""
    from core.workflows.exporting import export_catalogue

    catalogue = console.open_catalogue(folder)
    path = export_catalogue(catalogue, target, overwrite=overwrite, progress=console.progress)
    if as_json:
        console.say_json({"file": str(path), "products": len(catalogue)})
    else:
        console.say(f"Exported {len(catalogue):,} products to {path}.")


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

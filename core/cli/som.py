"""`rackmatch som`."""

from dataclasses import asdict
from functools import cache
from pathlib import Path

import click

from core.cli import console


@click.command()
@click.argument("photo", type=console.PATH, required=False)
@click.option("--box", metavar="L,T,R,B", help="The garment, in pixels of the upright photo.")
@click.option("--product", metavar="ID", help="Map this product's windows, with PHOTO's or alone.")
@click.option("--preset", default="SOM", help="SOM, ESOM, or settings saved in the catalogue.")
@console.settings_option
@click.option("--sweep", nargs=2, metavar="KEY KEY", help="Add heat maps of error to the report.")
@click.option("--out", default="som", type=console.PATH, help="The folder to write to.")
@console.common_options
def som(
    photo: Path | None,
    box: str | None,
    product: str | None,
    preset: str,
    settings: list[tuple[str, str]],
    sweep: tuple[str, str] | None,
    out: Path,
) -> None:
    """Train a self-organizing map on a photo's windows, and write its plots."""
    if photo is None and (product is None or box is not None):
        raise click.UsageError("Give a PHOTO, or --product with no --box.")
    from core.maps.study import Study
    from core.maps.tuning import PRESETS, named
    from core.photos import read_photo
    from core.workflows import maps

    # A photo and a preset need no catalogue, and opening one may mean making the demo.
    catalogue = cache(console.open_catalogue)
    tuning = (PRESETS.get(preset.upper()) or named(catalogue(), preset)).changed(dict(settings))
    subjects = []
    if product is not None:
        listed = catalogue().products[product]
        subjects.append(maps.product_subject(catalogue(), listed, console.progress))
    if photo is not None:
        subjects.append(maps.photo_subject(read_photo(photo), box, console.progress))
    study = Study(subjects, tuning)
    errors = study.sweep(*sweep, console.progress) if sweep else None
    paths = [str(path) for path in maps.write_study(study, out, errors)]
    found = {"parts": study.parts.count, "settings": asdict(tuning), "files": paths}
    data = {"photo": photo and str(photo), "product": product, **study.summary, **found}
    console.answer(data, str(tuning), f"{study.description}, {study.parts.count} parts", *paths)

"""Writing a catalogue out: whole as a zip, or its products as a table."""

import io
import os
from pathlib import Path

from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.files import replacing
from core.jobs import Progress, silent
from core.sources.exports import write_export
from core.spreadsheets import to_csv


def export_catalogue(
    catalogue: Catalogue,
    target: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Path:
    """Writes a .zip, which `import_products` restores whole, or a .csv of the products on sale."""
    path = Path(target).expanduser()
    if path.suffix.lower() not in (".zip", ".csv"):
        raise RackmatchError(
            f'Cannot export to "{path}". Name a .zip for all of the catalogue, or a .csv.'
        )
    if path.exists() and not overwrite:
        raise RackmatchError(f'"{path}" exists. Name another file, or pass --overwrite.')
    with replacing(path) as file:
        if path.suffix.lower() == ".zip":
            write_export(catalogue, file, progress)
        else:
            file.write(as_table(catalogue))
    return path


def as_zip(catalogue: Catalogue) -> bytes:
    file = io.BytesIO()
    write_export(catalogue, file)
    return file.getvalue()


def as_table(catalogue: Catalogue) -> bytes:
    return to_csv(
        [
            {"id": product.id, "name": product.name}
            | {_header(name): value for name, value in product.fields.items()}
            for product in catalogue.products
        ]
    )


def _header(field: str) -> str:
    return f"{field} (field)" if field.casefold() in ("id", "name") else field

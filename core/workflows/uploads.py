"""Importing files that were sent through the app."""

import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from core.catalogue import places
from core.jobs import Progress
from core.workflows.importing import ImportReport, import_products


def import_uploads(
    files: Iterable[tuple[str, bytes]], folder: Path, ids: str | None, progress: Progress
) -> ImportReport:
    """Takes (name, content) pairs: photos, and perhaps a product table that names them."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "upload"
        source.mkdir()
        for name, content in files:
            (source / PurePosixPath(name.replace("\\", "/")).name).write_bytes(content)
        table = next(source.glob("*.csv"), None)
        report = import_products(table or source, folder, ids=ids, progress=progress)
    places.remember(report.catalogue)
    return report

"""Importing files that were sent through the app: they reach nothing else on the server."""

from collections.abc import Iterable
from functools import cached_property

from core.catalogue import places
from core.jobs import Progress, silent
from core.sources import addresses, archives
from core.sources.columns import ColumnMap, Columns
from core.sources.destinations import Destination
from core.sources.entries import Contents
from core.sources.scratch import Scratch
from core.sources.source import Source, unwrapped
from core.workflows.import_report import ImportReport
from core.workflows.importing import ImportOptions, import_contents


class Upload:
    """(name, content) pairs of photos, tables and zips, on disk while this object lives."""

    def __init__(self, files: Iterable[tuple[str, bytes]]) -> None:
        self._scratch = Scratch()
        folder = self._scratch.folder / "Uploaded"
        folder.mkdir()
        for name, content in files:
            if (path := archives.new_file(folder, name, "The upload")) is None:
                continue
            path.write_bytes(content)
            if path.suffix.lower() == ".zip":
                archives.unpack(path, path.parent)
                path.unlink()
        self.key = self._scratch.folder.name
        self._source = Source(unwrapped(folder), roots=[folder])
        self._reading: tuple[object, Contents] | None = None

    @cached_property
    def columns(self) -> Columns | None:
        """How the product table is read unless the user maps its columns, if there is one."""
        return self._source.columns()

    def read(self, ids: str | None = None, mapping: ColumnMap | None = None) -> Contents:
        """The latest reading is kept, as a page asks again at every click."""
        if self._reading is None or self._reading[0] != (ids, mapping):
            self._reading = ((ids, mapping), self._source.read(ids, mapping))
        return self._reading[1]

    def import_into(
        self,
        destination: Destination,
        contents: Contents,
        options: ImportOptions | None = None,
        progress: Progress = silent,
    ) -> ImportReport:
        """`contents` is what `read` gave, and so what the user has seen a preview of."""
        options = options or ImportOptions()
        report = import_contents(contents, destination, addresses.is_public, options, progress)
        places.remember(report.catalogue)
        return report

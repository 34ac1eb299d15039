"""Which catalogue an import goes into. Two sources share one only if the user says so."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from filelock import FileLock

from core.catalogue import Catalogue, places
from core.errors import RackmatchError


class Destination(ABC):
    @abstractmethod
    def folder(self) -> Path:
        """Asked again at the end of an import, as another may have taken the place meanwhile."""

    def settings(self) -> Mapping[str, str]:
        return {}

    def existing(self) -> Catalogue | None:
        folder = self.folder()
        Catalogue.check_place(folder)
        return Catalogue(folder) if Catalogue.exists(folder) else None

    @contextmanager
    def opened(self) -> Iterator[Catalogue]:
        """The catalogue. If it is made for a block that then fails, it is unmade."""
        with FileLock(places.home() / "import.lock"):
            folder = self.folder()
            Catalogue.check_place(folder)
            had_folder, had_catalogue = folder.exists(), Catalogue.exists(folder)
            try:
                catalogue = Catalogue.create(folder)
                for key, value in self.settings().items():
                    catalogue.save_setting(key, value)
                yield catalogue
            except BaseException:
                if not had_catalogue:
                    shutil.rmtree(folder, ignore_errors=True)
                if had_folder:
                    folder.mkdir(exist_ok=True)
                raise


@dataclass(frozen=True)
class Chosen(Destination):
    """The catalogue in a folder that the user named."""

    path: Path

    def folder(self) -> Path:
        return self.path


@dataclass(frozen=True)
class New(Destination):
    name: str

    def folder(self) -> Path:
        if not self.name.strip():
            raise RackmatchError("The new catalogue needs a name.")
        if not _is_vacant(folder := places.folder_for(self.name)):
            raise RackmatchError(
                f'There is a catalogue "{self.name}" already. '
                "Give another name, or choose that catalogue and import into it."
            )
        return folder

    def settings(self) -> Mapping[str, str]:
        return {"name": self.name.strip()}


@dataclass(frozen=True)
class NamedAfter(Destination):
    """The catalogue that this very source made before, else a new one: shop, shop-2 and so on."""

    name: str
    source: str

    def folder(self) -> Path:
        first = places.folder_for(self.name)
        for folder in filter(Catalogue.exists, sorted(first.parent.glob(f"{first.name}*"))):
            if Catalogue(folder).setting("source") == self.source:
                return folder
        numbered = (first.with_name(f"{first.name}-{number}") for number in count(2))
        return next(filter(_is_vacant, chain([first], numbered)))

    def settings(self) -> Mapping[str, str]:
        return {"source": self.source}


def _is_vacant(folder: Path) -> bool:
    """A catalogue that has never held a product is what a killed first import leaves."""
    if Catalogue.exists(folder):
        return Catalogue(folder).setting("revision") is None
    return not folder.exists()

"""Choosing a catalogue, and making the demo shop."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from core.catalogue import Catalogue, places
from core.errors import RackmatchError
from core.features import PRODUCT
from core.jobs import Progress, silent

DEMO_NAME = "Demo shop (synthetic)"


def available() -> tuple[list[Catalogue], list[str]]:
    """The catalogues on offer, the default first; and why any others do not open."""
    folders = [places.configured(), *places.imported()]
    opened, faults = {}, []
    for folder in filter(None, [*folders, places.demo_folder()]):
        try:
            if folder in folders or has_demo():
                opened[folder] = Catalogue(folder)
        except RackmatchError as error:
            faults.append(str(error))
    return list(opened.values()), list(dict.fromkeys(faults))


def current(named: Path | None = None, progress: Progress = silent) -> Catalogue:
    """The catalogue named here or in the environment, else the last imported, else the demo."""
    folder = named or places.configured() or next(iter(places.imported()), None)
    return Catalogue(folder) if folder else demo_catalogue(progress)


def has_demo() -> bool:
    folder = places.demo_folder()
    return Catalogue.exists(folder) and Catalogue(folder).synthetic


def demo_catalogue(progress: Progress = silent) -> Catalogue:
    """The generated shop, which is drawn and indexed the first time that it is asked for."""
    with FileLock(places.home() / "demo.lock"):
        if not has_demo():
            _make_demo(progress)
    return Catalogue(places.demo_folder())


def _make_demo(progress: Progress) -> None:
    from core.demo.shop import write_shop
    from core.workflows.importing import import_products

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
        source = Path(scratch) / "Worn photos"
        drawn = pool.submit(write_shop, source)
        PRODUCT.load(progress)
        progress("Drawing the demo shop", 0, 0)
        drawn.result()
        catalogue = import_products(source, places.demo_folder(), progress=progress).catalogue
    catalogue.save_setting("name", DEMO_NAME)
    catalogue.save_setting("public_query_sets", [source.name])
    catalogue.save_setting("synthetic", True)

"""From products and photos to what the maps are drawn from, and from a study to its files."""

from pathlib import Path

import numpy as np

from core.catalogue import Catalogue, LabelledQuery, Product
from core.features import QUERY, Region
from core.features.windowed import InceptionWindows
from core.files import write_whole
from core.jobs import Progress, silent
from core.maps import exports
from core.maps.atlas import atlas_of
from core.maps.study import Study
from core.maps.subject import Subject
from core.photos import Box, BoxLike, Photo
from core.som.sweep import Sweep

WINDOWS = InceptionWindows()
_STAGE = "Describing the photo's windows"


def product_for(catalogue: Catalogue, sample: LabelledQuery | None) -> Product:
    """The product to show beside a sample: its own if that is on sale, else the first."""
    products = catalogue.products
    if sample and sample.product in products:
        return products[sample.product]
    return products.products[0]


def product_subject(catalogue: Catalogue, product: Product, progress: Progress = silent) -> Subject:
    return _stored_subject(product.name, Region.stored(catalogue, product.photos[0]), progress)


def sample_subject(
    catalogue: Catalogue, sample: LabelledQuery, progress: Progress = silent
) -> Subject:
    region = Region.stored(catalogue, sample.photo, sample.adjusted_box or sample.box)
    return _stored_subject(sample.name, region, progress)


def photo_subject(photo: Photo, box: BoxLike | None = None, progress: Progress = silent) -> Subject:
    """For a photo or box that the catalogue does not hold. Nothing of it is written to disk."""
    region = Region.of(photo, None if box is None else photo.region(box))
    WINDOWS.load(progress)
    progress(_STAGE, 0, 0)
    return Subject.of(Path(photo.name).name, region, WINDOWS.extract([region])[0])


def _stored_subject(title: str, region: Region, progress: Progress) -> Subject:
    progress(_STAGE, 0, 0)
    return Subject.of(title, region, *WINDOWS.cached([region], progress))


def query_vector(photo: Photo, box: Box | None = None, progress: Progress = silent) -> np.ndarray:
    """What `Atlas.locate` takes. Nothing of the photo is written to disk."""
    QUERY.load(progress)
    progress("Placing the query", 0, 0)
    return QUERY.extract([Region.of(photo, box)])[0].pooled


def write_study(study: Study, folder: Path, sweep: Sweep | None = None) -> list[Path]:
    """Writes every export into the folder, and returns their paths."""
    makers = {folder / name: make for name, make in exports.files(study, sweep).items()}
    for path, make in makers.items():
        write_whole(path, make())
    return list(makers)


def prepare_maps(catalogue: Catalogue, progress: Progress = silent) -> None:
    """Caches what the two map pages open on."""
    if not catalogue.products:
        return
    sample = next(iter(catalogue.queries_in(catalogue.query_sets())), None)
    product_subject(catalogue, product_for(catalogue, sample), progress)
    if sample:
        sample_subject(catalogue, sample, progress)
    atlas_of(catalogue, progress=progress)

"""Rackmatch: find the exact product that a person is wearing."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from core.catalogue.store import Catalogue as Catalogue
    from core.errors import RackmatchError as RackmatchError
    from core.photos.box import Box as Box
    from core.retrieval.why import why as why
    from core.som.estimator import SelfOrganizingMap as SelfOrganizingMap
    from core.workflows.catalogues import demo_catalogue as demo_catalogue
    from core.workflows.evaluating import evaluate as evaluate
    from core.workflows.exporting import export_catalogue as export_catalogue
    from core.workflows.importing import import_products as import_products
    from core.workflows.labelling import label as label
    from core.workflows.labelling import train as train
    from core.workflows.learning import confirm as confirm
    from core.workflows.learning import learn as learn
    from core.workflows.learning import undo_learning as undo_learning
    from core.workflows.searching import search as search
    from core.workflows.searching import search_outfit as search_outfit
    from core.workflows.similarity import similar as similar

# Imported on first use, so that a search does not wait for scikit-learn.
_MODULES = {
    "Box": "core.photos.box",
    "Catalogue": "core.catalogue.store",
    "RackmatchError": "core.errors",
    "SelfOrganizingMap": "core.som.estimator",
    "demo_catalogue": "core.workflows.catalogues",
    "evaluate": "core.workflows.evaluating",
    "export_catalogue": "core.workflows.exporting",
    "import_products": "core.workflows.importing",
    "label": "core.workflows.labelling",
    "search": "core.workflows.searching",
    "search_outfit": "core.workflows.searching",
    "confirm": "core.workflows.learning",
    "learn": "core.workflows.learning",
    "undo_learning": "core.workflows.learning",
    "why": "core.retrieval.why",
    "similar": "core.workflows.similarity",
    "train": "core.workflows.labelling",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)

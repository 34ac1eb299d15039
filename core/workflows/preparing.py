"""Doing ahead of a demo all that the pages need, and saying what is in place."""

from dataclasses import dataclass

from core import cache
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.evaluation import trial
from core.jobs import Progress, silent
from core.networks import export
from core.retrieval.registry import METHODS, PRESETS, make_methods
from core.workflows.evaluating import SAMPLE_PRODUCTS, compare
from core.workflows.searching import get_ready, get_ready_for_words


@dataclass(frozen=True)
class CachedModel:
    name: str
    bytes: int


def prepare(
    catalogue: Catalogue, preset: str = PRESETS[0], progress: Progress = silent
) -> list[str]:
    """Afterwards every page opens at once and offline. Returns what was left out, and why."""
    from core.workflows.maps import prepare_maps

    default, *others = methods = make_methods(list(METHODS), {"preset": preset})
    get_ready(catalogue, default, progress)
    prepare_maps(catalogue, progress)
    left_out = []
    try:
        get_ready_for_words(catalogue, progress)
    except RackmatchError as error:
        left_out.append(str(error))
    if len(catalogue) <= SAMPLE_PRODUCTS:
        for method in others:
            try:
                get_ready(catalogue, method, progress)
            except RackmatchError as error:
                left_out.append(str(error))
    else:
        left_out.append(
            f"With over {SAMPLE_PRODUCTS} products, the paper's methods are fitted only on the "
            "comparison's sample. The Search page offers each with its estimate."
        )
    try:
        compare(trial.default(catalogue).sampled(SAMPLE_PRODUCTS), methods, progress)
    except RackmatchError as error:
        left_out.append(str(error))
    return left_out


def cached_models() -> list[CachedModel]:
    return [
        CachedModel(done.parent.name, sum(path.stat().st_size for path in done.parent.iterdir()))
        for done in sorted((cache.folder() / "models").glob(f"*/{export.CHECKSUM}"))
    ]

"""Doing ahead of a demo all that the pages need, and saying what is in place."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core import cache
from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.evaluation import eval_sets
from core.features import words
from core.jobs import Progress, silent
from core.methods.registry import METHODS, PRESETS, make_methods
from core.networks import export
from core.searching.engine import Engine
from core.workflows.evaluating import SAMPLE_PRODUCTS, compare
from core.workflows.searching import get_ready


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

    def attempt(work: Callable[[], object]) -> None:
        try:
            work()
        except RackmatchError as error:
            left_out.append(str(error))

    attempt(partial(words.embed_one, "a dress", progress))
    attempt(Engine.of(catalogue).vocabulary.prepare)
    if len(catalogue) <= SAMPLE_PRODUCTS:
        for method in others:
            attempt(partial(get_ready, catalogue, method, progress))
    else:
        left_out.append(
            f"With over {SAMPLE_PRODUCTS} products, the paper's methods are fitted only on the "
            "comparison's sample. The Search page offers each with its estimate."
        )
    attempt(
        lambda: compare([eval_sets.default(catalogue).sampled(SAMPLE_PRODUCTS)], methods, progress)
    )
    return left_out


def cached_models() -> list[CachedModel]:
    return [
        CachedModel(done.parent.name, sum(path.stat().st_size for path in done.parent.iterdir()))
        for done in sorted((cache.folder() / "models").glob(f"*/{export.CHECKSUM}"))
    ]

"""Learning from confirmed matches, and taking it back."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from core.catalogue import Catalogue, LabelledQuery, Skipped
from core.detection.items import ClothesMap
from core.errors import RackmatchError
from core.evaluation import eval_sets
from core.features import PRODUCT, Region
from core.feedback import fitting
from core.jobs import Progress, silent, tracked
from core.photos import Box, BoxLike, PhotoLike, read_photo
from core.searching.engine import Engine

CONFIRMED = "Confirmed matches"
MAX_OWN_PRODUCTS = 1000


@dataclass(frozen=True)
class Learned:
    """`new` of the `pairs` came with this step. `validation` is None if they are too few."""

    pairs: int
    new: int
    applied: bool
    validation: fitting.CrossValidation | None
    skipped: Sequence[Skipped] = ()

    @property
    def summary(self) -> str:
        counts = f"Pairs to learn from: {self.pairs:,}, of which {self.new:,} new."
        if self.validation is None:
            return f"{counts} Learning begins with pairs of {fitting.MIN_PRODUCTS} products."
        before, after = self.validation.top1
        verdict = "It ranked worse, so it is not applied."
        if self.applied:
            matched, false = self.validation.matched, self.validation.false_matches
            verdict = (
                f"Those that are right and called a match go from {matched[0]:.1%} to "
                f"{matched[1]:.1%}, and false matches from {false[0]:.1%} to {false[1]:.1%}. "
                "It is applied."
            )
        return (
            f"{counts} On {len(self.validation.before):,} pairs, each kept aside in turn, top-1 is "
            f"{before:.1%} without learning and {after:.1%} with it. {verdict}"
        )

    def as_json(self) -> dict[str, Any]:
        before, after = self.validation.top1 if self.validation else (None, None)
        return {
            "pairs": self.pairs,
            "new": self.new,
            "applied": self.applied,
            "top1_before": before,
            "top1_after": after,
            "skipped": [vars(skipped) for skipped in self.skipped],
        }


def learn(
    catalogue: Catalogue, queries: str | os.PathLike[str] | None = None, progress: Progress = silent
) -> Learned:
    """Learns from a table of `photo` and `product`, whose rows join the confirmed matches.

    Without one, it learns from the products that have both a packshot and a worn photo.
    """
    if queries is None:
        own = list(_own_pairs(catalogue, progress))
        if not own and not catalogue.queries(CONFIRMED):
            raise RackmatchError(
                f'No product of "{catalogue.name}" has both a packshot and a worn photo. '
                "Give a table of `photo` and `product` to learn from."
            )
        return _learn(catalogue, [], own, progress)
    table = eval_sets.from_table(catalogue, Path(queries))
    rows = [(table.path(query), query.product, query.box) for query in table.queries]
    return _learn(catalogue, rows, [], progress, table.skipped)


def confirm(
    catalogue: Catalogue,
    photo: PhotoLike,
    product: str,
    box: BoxLike | None = None,
    progress: Progress = silent,
) -> Learned:
    """Saves that the photo shows this product, and learns from it. The photo is kept."""
    photo = read_photo(photo)
    row = (photo, catalogue.products[product].id, None if box is None else photo.region(box))
    return _learn(catalogue, [row], [], progress)


def can_undo(catalogue: Catalogue) -> bool:
    return bool(Engine.of(catalogue).history.steps)


def undo_learning(catalogue: Catalogue) -> int:
    """Takes back the last step and deletes the pairs that it saved. Returns the steps left."""
    with _lock(catalogue):
        if not (history := Engine.of(catalogue).history).steps:
            raise RackmatchError(f'"{catalogue.name}" has learned nothing that could be undone.')
        history.up_to(len(history.steps) - 1).save(Engine.of(catalogue).history_path)
        for pair in catalogue.queries(CONFIRMED):
            if fitting.pair_of(pair) in history.steps[-1].saved:
                catalogue.remove_query(CONFIRMED, pair)
    return len(history.steps) - 1


def _learn(
    catalogue: Catalogue,
    rows: Sequence[tuple[PhotoLike, str, Box | None]],
    own: Sequence[LabelledQuery],
    progress: Progress,
    skipped: Sequence[Skipped] = (),
) -> Learned:
    with _lock(catalogue):
        history = (engine := Engine.of(catalogue)).history
        known = set(map(fitting.pair_of, catalogue.queries(CONFIRMED)))
        for row in tracked(rows, len(rows), "Saving pairs", progress):
            catalogue.add_query(CONFIRMED, *row)
        confirmed = catalogue.queries(CONFIRMED)
        saved = [key for key in map(fitting.pair_of, confirmed) if key not in known]
        grown, validation = fitting.fit_adapter(engine, [*confirmed, *own], saved, progress)
        step = grown.steps[-1]
        if step.saved or step.taught or (step.strength and not history.applied.cue_weights):
            grown.save(engine.history_path)
    return Learned(len(grown.pairs), len(step.taught), step.strength > 0, validation, skipped)


def _own_pairs(catalogue: Catalogue, progress: Progress) -> Iterator[LabelledQuery]:
    products = [p for p in catalogue.products if len(p.photos) > 1][:MAX_OWN_PRODUCTS]
    for product in tracked(products, len(products), "Looking for worn photos", progress):
        features = PRODUCT.cached(Region.all_stored(catalogue, product.photos))
        is_worn = [ClothesMap(each).shows_a_body for each in features]
        for photo, worn in zip(product.photos, is_worn, strict=True):
            if worn and not all(is_worn):
                yield LabelledQuery(product.id, photo, product.id)


def _lock(catalogue: Catalogue) -> FileLock:
    return FileLock(Engine.of(catalogue).history_path.with_name(".matching.lock"))

"""Learning from confirmed matches, and taking it back."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from core import metrics
from core.catalogue.records import LabelledQuery, Skipped
from core.catalogue.store import Catalogue
from core.detection import finder
from core.errors import RackmatchError
from core.evaluation import trial
from core.features.appearance import PRODUCT
from core.features.extraction import Region
from core.jobs import Progress, silent, tracked
from core.photos.box import Box
from core.photos.photo import BoxLike, PhotoLike, read_photo
from core.retrieval import framing, lesson, teaching

CONFIRMED = "Confirmed matches"
MOST_OWN_PRODUCTS = 1000


@dataclass(frozen=True)
class Learned:
    """`new` of the `pairs` came with this step. `check` is None if they were too few to try."""

    pairs: int
    new: int
    applied: bool
    check: teaching.Check | None
    skipped: Sequence[Skipped] = ()

    @property
    def summary(self) -> str:
        counts = f"Pairs to learn from: {self.pairs:,}, of which {self.new:,} new."
        if self.check is None:
            return f"{counts} Learning begins with pairs of {teaching.LEAST_PRODUCTS} products."
        before, after = (metrics.top_k(ranks, 1) for ranks in vars(self.check).values())
        verdict = (
            "It is applied." if self.applied else "It ranked them worse, so it is not applied."
        )
        return (
            f"{counts} On {len(self.check.before):,} pairs, each kept aside in turn, top-1 is "
            f"{before:.1%} without the lesson and {after:.1%} with it. {verdict}"
        )

    def as_json(self) -> dict[str, Any]:
        ranks = vars(self.check) if self.check else {"before": None, "after": None}
        return {
            "pairs": self.pairs,
            "new": self.new,
            "applied": self.applied,
            **{f"top1_{k}": None if r is None else metrics.top_k(r, 1) for k, r in ranks.items()},
            "skipped": [vars(skipped) for skipped in self.skipped],
        }


def learn(
    catalogue: Catalogue,
    queries: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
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
    table = trial.from_table(catalogue, Path(queries))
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
    return bool(lesson.ledger_of(catalogue).steps)


def undo_learning(catalogue: Catalogue) -> int:
    """Takes back the last step and deletes the pairs that it saved. Returns the steps left."""
    with _lock(catalogue):
        if not (ledger := lesson.ledger_of(catalogue)).steps:
            raise RackmatchError(f'"{catalogue.name}" has learned nothing that could be undone.')
        ledger.up_to(len(ledger.steps) - 1).save(catalogue)
        for pair in catalogue.queries(CONFIRMED):
            if teaching.key_of(pair) in ledger.steps[-1].saved:
                catalogue.remove_query(CONFIRMED, pair)
    return len(ledger.steps) - 1


def _learn(
    catalogue: Catalogue,
    rows: Sequence[tuple[PhotoLike, str, Box | None]],
    own: Sequence[LabelledQuery],
    progress: Progress,
    skipped: Sequence[Skipped] = (),
) -> Learned:
    with _lock(catalogue):
        ledger = lesson.ledger_of(catalogue)
        known = set(map(teaching.key_of, catalogue.queries(CONFIRMED)))
        for row in tracked(rows, len(rows), "Saving pairs", progress):
            catalogue.add_query(CONFIRMED, *row)
        confirmed = catalogue.queries(CONFIRMED)
        saved = [key for key in map(teaching.key_of, confirmed) if key not in known]
        grown, check = teaching.teach(catalogue, ledger, [*confirmed, *own], saved, progress)
        step = grown.steps[-1]
        if step.saved or step.taught or (step.strength and not ledger.lesson):
            grown.save(catalogue)
    return Learned(len(grown.taught), len(step.taught), step.strength > 0, check, skipped)


def _own_pairs(catalogue: Catalogue, progress: Progress) -> Iterator[LabelledQuery]:
    vocabulary = framing.vocabulary_of(catalogue)
    products = [p for p in catalogue.products if len(p.photos) > 1][:MOST_OWN_PRODUCTS]
    for product in tracked(products, len(products), "Looking for worn photos", progress):
        features = PRODUCT.cached([Region.stored(catalogue, photo) for photo in product.photos])
        is_worn = [finder.is_worn(each["patches"], vocabulary) for each in features]
        for photo, worn in zip(product.photos, is_worn, strict=True):
            if worn and not all(is_worn):
                yield LabelledQuery(product.id, photo, product.id)


def _lock(catalogue: Catalogue) -> FileLock:
    return FileLock(lesson.path_in(catalogue).with_name(".matching.lock"))

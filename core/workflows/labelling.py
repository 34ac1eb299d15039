"""Training a model on a catalogue's labels, and labelling photos with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.jobs import Progress, duration, silent
from core.labelling import model as models
from core.labelling.examples import Examples
from core.labelling.heads import heads_for, label_fields
from core.labelling.labellers import Labeller, labeller_of
from core.labelling.model import LabelModel
from core.labelling.recipes import DEFAULT_MODEL, PRETRAINED, TITLES, recipe_for
from core.labelling.results import Labels
from core.labelling.scores import HeadScores
from core.labelling.split import Split
from core.labelling.tags import Words, heads_of
from core.labelling.training import trained_model
from core.photos import PhotoLike, read_photo


@dataclass(frozen=True)
class TrainingReport:
    model: LabelModel

    @property
    def scores(self) -> list[HeadScores]:
        return [HeadScores(self.model, number) for number in range(len(self.model.heads))]

    @property
    def summary(self) -> str:
        model, run = self.model, self.model.run
        epochs = f"{round(float(model.curves.epochs[-1]), 1):g} of {run.epochs:g} epochs"
        return (
            f"{TITLES[model.name]}: {len(model.rows.parts):,} products at {model.split}, "
            f"{epochs} in {duration(run.seconds)}."
        )

    def as_json(self) -> dict[str, Any]:
        return {"model": self.model.name, "fields": [each.as_json() for each in self.scores]}


def train(
    catalogue: Catalogue,
    fields: Sequence[str] = (),
    *,
    model: str = DEFAULT_MODEL,
    split: str = "80:20",
    restart: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> TrainingReport:
    """Trains one model for all the fields, and keeps it in the catalogue. No label is changed.

    A field may be a combination, as in "gender+category". With none, those that look like
    categories are taken. The settings are `epochs`, `minutes` and `full_rank`, and for the networks
    `side`, `remove_background`, `grey` and `normalisation`. A run that was stopped is resumed,
    unless `restart` is set.
    """
    recipe, products = recipe_for(model, **settings), catalogue.products
    heads = heads_for(products, [fields] if isinstance(fields, str) else fields)
    examples = Examples.of(list(products), heads, Split.parse(split))
    with trained_model(catalogue, examples, recipe, progress, restart=restart) as trained:
        trained.save(catalogue)
    return TrainingReport(trained)


def labeller_for(
    catalogue: Catalogue, model: str | None = None, words: Words | None = None
) -> Labeller:
    """By default the trained heads; or tags, given `words` or a catalogue with no labels."""
    if words is not None and model not in (None, PRETRAINED):
        raise RackmatchError(
            f'"{model}" gives the labels that it learned. Leave out it or the words.'
        )
    if model is None and words is None:
        ready = models.trained(catalogue)
        if ready or label_fields(catalogue.products):
            model = next(iter(ready), DEFAULT_MODEL)
    name = model or PRETRAINED
    return labeller_of(catalogue, name, heads_of(words) if name == PRETRAINED else ())


def label(
    catalogue: Catalogue,
    photo: PhotoLike,
    *,
    model: str | None = None,
    words: Words | None = None,
    progress: Progress = silent,
) -> Labels:
    """The photo's labels, by the model that `labeller_for` picks. Nothing of it is written."""
    photo = read_photo(photo)
    labeller = labeller_for(catalogue, model, words)
    labeller.load(progress)
    return labeller.label(photo)

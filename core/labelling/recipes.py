"""The models on offer, and the settings that each is trained with."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

from annotated_types import Interval

from core import validation
from core.errors import RackmatchError, one_of
from core.labelling.preprocessing import Preprocessing

DEFAULT_MODEL = "heads"
PRETRAINED = "pretrained"
"""SigLIP's own vector, which finds similar products with no training."""
MAX_EPOCHS, MAX_MINUTES = 1000, 10**6


@dataclass(frozen=True)
class Recipe:
    """With no `preprocessing`, the model reads cached features and not pixels."""

    name: str
    title: str
    epochs: Annotated[int, Interval(ge=1, le=MAX_EPOCHS)]
    preprocessing: Preprocessing | None = None
    minutes: Annotated[float, Interval(ge=0, le=MAX_MINUTES)] = 0
    full_rank: bool = False
    batch_size: int = 128
    learning_rate: float = 2e-3

    def __post_init__(self) -> None:
        validation.check_settings(self)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("heads", "Heads on SigLIP", 12, batch_size=256),
        Recipe("dfcnn", "DFCNN", 50, Preprocessing(57)),
        Recipe("cnn", "CNN", 20, Preprocessing(48), learning_rate=4e-3),
        Recipe("autoencoder", "Autoencoder", 20, Preprocessing(32), learning_rate=4e-3),
    )
}
TITLES = {name: recipe.title for name, recipe in RECIPES.items()} | {PRETRAINED: "SigLIP alone"}


def recipe_for(model: str, **settings: Any) -> Recipe:
    """Takes `Recipe`'s and `Preprocessing`'s settings by name. None keeps the model's own."""
    recipe = RECIPES[one_of(model, RECIPES, "model")]
    given = {k: value for k, value in settings.items() if value is not None}
    steps = {k: value for k, value in given.items() if k in asdict(Preprocessing(32))}
    others = {k: value for k, value in given.items() if k not in steps}
    if unknown := others.keys() - {"epochs", "minutes", "full_rank"}:
        raise RackmatchError(f'Training has no setting "{min(unknown)}".')
    if steps and recipe.preprocessing is None:
        raise RackmatchError(
            f'The model "{model}" reads cached features, so "{min(steps)}" does not apply to it. '
            "Leave that out, or choose a network with --model."
        )
    preprocessing = recipe.preprocessing and replace(recipe.preprocessing, **steps)
    return replace(recipe, preprocessing=preprocessing, **others)

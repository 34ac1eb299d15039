"""Labels for the user to look at: those that the model doubts, and those that are missing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.catalogue import Catalogue, Change, Listing, Product
from core.catalogue.records import CONFIRMED
from core.errors import RackmatchError
from core.fields import is_empty
from core.labelling.heads import Head
from core.labelling.predictor import Predictions

DOUBT = 0.8
"""A label is a likely mistake where the model gives another at least this probability."""


@dataclass(frozen=True)
class Suggestion:
    """`current` is empty for a missing label."""

    product: Product
    field: str
    current: str
    value: str
    probability: float

    def as_json(self) -> dict[str, object]:
        return vars(self) | {"product": self.product.id, "probability": round(self.probability, 4)}


def field_heads(heads: Sequence[Head]) -> dict[str, tuple[int, int]]:
    """For each field, the smallest head that has it, and its place in that head."""
    largest_first = sorted(range(len(heads)), key=lambda i: -len(heads[i].fields))
    found = {field: (i, j) for i in largest_first for j, field in enumerate(heads[i].fields)}
    return {field: found[field] for head in heads for field in head.fields}


def field_values(heads: Sequence[Head], field: str) -> list[str]:
    number, place = field_heads(heads)[field]
    return sorted({values[place] for values in heads[number].classes})


def suggestions(
    catalogue: Catalogue,
    products: Listing,
    heads: Sequence[Head],
    predictions: Predictions,
    field: str,
) -> list[Suggestion]:
    """The field's likely mistakes and missing labels, the most certain first."""
    number, place = field_heads(heads)[field]
    values = [each[place] for each in heads[number].classes]
    # A label that the model was never offered is not one that it can doubt.
    offered = {value.casefold() for value in values}
    confirmed = {tuple(each) for each in catalogue.setting(CONFIRMED, [])}
    classes, confidence = predictions.classes[:, number], predictions.confidence[:, number]
    found = []
    for product, chosen, chance in zip(
        products, classes.tolist(), confidence.tolist(), strict=True
    ):
        current, value = product.fields.get(field, ""), values[chosen]
        if current == value:
            continue
        if is_empty(current):
            found.append(Suggestion(product, field, "", value, chance))
        elif (
            chance >= DOUBT
            and current.casefold() in offered - {value.casefold()}
            and (product.id, field, current) not in confirmed
        ):
            found.append(Suggestion(product, field, current, value, chance))
    return [found[i] for i in np.argsort([-each.probability for each in found], kind="stable")]


def fill(catalogue: Catalogue, suggested: Iterable[Suggestion]) -> int:
    """Saves predictions, but only where the label is still empty. Returns how many."""
    products, fields = catalogue.products, dict[str, dict[str, str]]()
    for each in suggested:
        product_id = each.product.id
        if product_id in products and is_empty(products[product_id].fields.get(each.field, "")):
            fields.setdefault(product_id, {})[each.field] = each.value
    if fields:
        catalogue.apply(Change(each, fields=new, origin="model") for each, new in fields.items())
    return sum(map(len, fields.values()))


def decide(catalogue: Catalogue, field: str, values: Mapping[str, str]) -> None:
    """Saves the user's own choice for each product. No model questions those labels again."""
    products = catalogue.products
    chosen = {product_id: value.strip() for product_id, value in values.items()}
    if not field.strip() or not all(chosen.values()):
        raise RackmatchError("A correction needs a field and a value. Nothing was changed.")
    catalogue.apply(
        Change(products[product_id].id, fields={field: value}, origin="person", confirms=True)
        for product_id, value in chosen.items()
    )
    confirmed = [[product_id, field, value] for product_id, value in chosen.items()]
    catalogue.save_setting(CONFIRMED, [*catalogue.setting(CONFIRMED, []), *confirmed])

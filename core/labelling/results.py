"""What labelling and finding similar products give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.catalogue.records import Product
from core.labelling.heads import Head, label_of
from core.labelling.labellers import Reading


@dataclass(frozen=True)
class Label:
    value: str
    probability: float


@dataclass(frozen=True)
class Labels(Mapping[str, Label]):
    """A photo's labels, by field."""

    model: str
    labels: dict[str, Label]

    @classmethod
    def of(cls, model: str, heads: Sequence[Head], reading: Reading, row: int = 0) -> "Labels":
        chosen = zip(heads, reading.classes[row], reading.confidence[row].tolist(), strict=True)
        return cls(model, {head.name: Label(head.titles[i], chance) for head, i, chance in chosen})

    def __getitem__(self, field: str) -> Label:
        return self.labels[field]

    def __iter__(self) -> Iterator[str]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def as_json(self) -> dict[str, Any]:
        return {"model": self.model, "labels": {f: dict(vars(label)) for f, label in self.items()}}

    def as_row(self) -> dict[str, object]:
        row: dict[str, object] = {}
        for field, label in self.items():
            row |= {field: label.value, f"{field} probability": round(label.probability, 4)}
        return row


@dataclass(frozen=True)
class Neighbour:
    """`score` is the cosine."""

    product: str
    score: float
    details: Product


@dataclass(frozen=True)
class Similar:
    """`labels` are the query's: a product's own, or those predicted for a photo."""

    model: str
    neighbours: tuple[Neighbour, ...]
    labels: Mapping[tuple[str, ...], tuple[str, ...]]

    def __iter__(self) -> Iterator[Neighbour]:
        return iter(self.neighbours)

    def __len__(self) -> int:
        return len(self.neighbours)

    def __getitem__(self, rank: int) -> Neighbour:
        return self.neighbours[rank]

    @property
    def agreement(self) -> dict[str, float]:
        """For each field, the share of the labelled neighbours that have the query's label."""
        shares = {}
        for fields, own in self.labels.items():
            if own and (theirs := [t for n in self if (t := label_of(n.details, fields))]):
                shares["+".join(fields)] = theirs.count(own) / len(theirs)
        return shares

    def agrees(self, neighbour: Neighbour) -> bool:
        """Whether it has all the query's labels."""
        known = [(fields, own) for fields, own in self.labels.items() if own]
        return bool(known) and all(label_of(neighbour.details, f) == own for f, own in known)

    def as_json(self) -> dict[str, Any]:
        results = [{"product": each.product, "score": each.score} for each in self]
        return {"model": self.model, "results": results, "agreement": self.agreement}

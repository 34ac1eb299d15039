"""What an import did."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.catalogue import Catalogue, Clash, Skipped


@dataclass(frozen=True)
class ImportReport:
    """What the source held, and where it went.

    Of its `products`, the `changed` ones are new or differ, and the source keeps the `hidden` ones
    from sale. `archived` are those that it lacks.
    """

    folder: Path
    products: int
    photos: int
    queries: int
    archived: tuple[str, ...]
    skipped: list[Skipped]
    changed: int
    hidden: int
    clashes: Sequence[Clash]

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.folder)

    @property
    def summary(self) -> str:
        queries = f", {_counted(self.queries, 'query', 'queries')}" * bool(self.queries)
        products = _counted(self.products, "product", "products")
        photos = _counted(self.photos, "photo", "photos")
        counts = {
            "Unchanged": self.products - self.changed,
            "Not on sale": self.hidden,
            "Archived": len(self.archived),
            "Skipped": len(self.skipped),
            "Clashes": len(self.clashes),
        }
        notes = "".join(f" {title} {count:,}." for title, count in counts.items() if count)
        return f"Imported {products}, {photos}{queries}.{notes}"

    def as_json(self) -> dict[str, Any]:
        return {
            "products": self.products,
            "photos": self.photos,
            "queries": self.queries,
            "changed": self.changed,
            "hidden": self.hidden,
            "archived": list(self.archived),
            "skipped": [vars(skipped) for skipped in self.skipped],
            "clashes": [vars(clash) for clash in self.clashes],
        }


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"

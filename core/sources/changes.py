"""What importing a source would change in a catalogue."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.catalogue import Catalogue, Change, Product, Skipped
from core.catalogue.stored import NAMED, StoredProduct
from core.collector import collector_paused
from core.errors import RackmatchError
from core.sources.entries import Contents, Entry, PhotoRef
from core.sources.identities import identify
from core.sources.product_tables import MAX_COLOURWAYS
from core.sources.staging import Staged, StagedPhoto

# Two or three ids with one photo are duplicate listings. More are a size chart or a placeholder.
MAX_STYLES_PER_PHOTO = 3


@dataclass(frozen=True)
class Plan:
    """Known before any photo is read."""

    entries: Sequence[Entry]
    known: frozenset[str] = frozenset()
    on_sale: int = 0
    cut_off: str = ""
    find_missing: Callable[[], Iterable[Product]] = tuple
    skipped: Sequence[Skipped] = ()

    @cached_property
    def missing(self) -> tuple[Product, ...]:
        """The products that a sync would archive."""
        return tuple(self.find_missing())

    @property
    def summary(self) -> str:
        again = sum(entry.id in self.known for entry in self.entries)
        return f"{len(self.entries) - again:,} new, {again:,} already in the catalogue"

    @property
    def is_drastic(self) -> bool:
        """Whether a sync would archive over a third of the products on sale."""
        return 3 * len(self.missing) > self.on_sale

    @property
    def photos(self) -> Iterator[PhotoRef]:
        return (photo for entry in self.entries for photo in (*entry.photos, *entry.gallery))

    def check_sync(self, max_archive: int | None) -> None:
        """Refuses a source that looks incomplete."""
        count = len(self.missing)
        if self.cut_off:
            raise RackmatchError(
                f"{self.cut_off}: the file ends in the middle of this row, so nothing was changed. "
                "Export it again. If the row is whole, add a line break after it."
            )
        if not self.entries:
            raise RackmatchError("The source lists no products, so there is nothing to sync with.")
        if self.is_drastic if max_archive is None else count > max_archive:
            limit = "a third of them" if max_archive is None else f"the {max_archive:,} allowed"
            raise RackmatchError(
                f"The sync would archive {count:,} of {self.on_sale:,} products, which is over "
                f"{limit}, so nothing was changed. If the source is complete, pass "
                f"--max-archive {count}."
            )


@dataclass(frozen=True)
class Accepted:
    """An entry with its usable photos. If it is `incomplete`, the product keeps its old ones."""

    entry: Entry
    photos: tuple[StagedPhoto, ...]
    gallery: tuple[StagedPhoto, ...]
    incomplete: bool

    def change(self, *, overrule: bool) -> Change:
        photos = [photo.digest if photo.is_stored else photo for photo in self.photos]
        return self.entry.change(photos, keep_photos=self.incomplete, overrule=overrule)


@collector_paused()
def plan(contents: Contents, catalogue: Catalogue | None) -> Plan:
    if catalogue is None:
        return Plan(contents.entries, cut_off=contents.cut_off)
    with catalogue.reading() as db:
        archived = dict(db.execute("SELECT id, archived FROM products ORDER BY rowid"))

    def read(condition: str, **lists: Collection[str]) -> list[Product]:
        values = {name: json.dumps([*each]) for name, each in lists.items()}
        with catalogue.reading() as db:
            return [each.at(time.time()) for _, each in StoredProduct.select(db, condition, values)]

    entries, skipped = identify(contents, archived, read)
    on_sale = [product_id for product_id, is_archived in archived.items() if not is_archived]
    spared = {entry.id for entry in entries} | contents.unread

    def missing() -> list[Product]:
        unlisted = read(NAMED, ids=[each for each in on_sale if each not in spared])
        return [product for product in unlisted if product.style not in contents.unread]

    return Plan(entries, frozenset(archived), len(on_sale), contents.cut_off, missing, skipped)


@collector_paused()
def accept(plan: Plan, staged: Staged, *, verbatim: bool) -> tuple[list[Accepted], list[Skipped]]:
    """A new product needs a usable photo of its own. A known one may bring only its fields."""
    shared = {} if verbatim else shared_photos(plan.entries, staged)
    accepted, skipped = [], [*plan.skipped, *shared.values()]

    def usable(photos: Sequence[PhotoRef]) -> tuple[StagedPhoto, ...]:
        results = (staged[photo] for photo in photos)
        sound = {r.digest: r for r in results if not isinstance(r, str) and r.digest not in shared}
        return tuple(sound.values())

    for entry in plan.entries:
        results = [staged[photo] for photo in (*entry.photos, *entry.gallery)]
        faults = [Skipped(entry.place, result) for result in results if isinstance(result, str)]
        skipped += faults
        if (photos := usable(entry.photos)) or entry.id in plan.known:
            accepted.append(Accepted(entry, photos, usable(entry.gallery), bool(faults)))
        elif not faults:
            reason = f'The product "{entry.id}" has no photo{" of its own" * bool(results)}.'
            skipped.append(Skipped(entry.place, reason))
    return accepted, skipped


def shared_photos(entries: Sequence[Entry], staged: Staged) -> dict[str, Skipped]:
    """A report of each photo that too many styles have, by its content."""
    owners: dict[str, dict[str, str]] = defaultdict(dict)
    names: dict[str, str] = {}
    for entry in entries:
        style = entry.id if entry.standalone else entry.fields.get("style") or entry.id
        for photo in (*entry.photos, *entry.gallery):
            if isinstance(result := staged.get(photo), StagedPhoto):
                owners[result.digest][entry.id if photo in entry.photos else style] = style
                names.setdefault(result.digest, photo.name)
    return {
        digest: Skipped(
            names[digest],
            f"{len(styles):,} products share this photo ({', '.join([*styles][:3])}, ...), "
            "as they would a size chart, so it is not indexed.",
        )
        for digest, styles in owners.items()
        if len(set(styles.values())) > MAX_STYLES_PER_PHOTO or len(styles) > MAX_COLOURWAYS
    }

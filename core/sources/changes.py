"""What importing a source would change in a catalogue."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from core.catalogue import Catalogue, Change, Listing, Product, Skipped
from core.sources import formats
from core.sources.entries import Contents, Entry
from core.sources.staging import Staged, StagedPhoto
from core.sources.tables import plain

# Two or three ids with one photo are duplicate listings. More are a size chart or a placeholder.
MAX_STYLES_PER_PHOTO = 3
# A column called "style" may hold words such as "casual", which link nothing.
MAX_COLOURWAYS = 30


@dataclass(frozen=True)
class Plan:
    """Known before any photo is read. `missing` are the products that a sync would archive."""

    entries: Sequence[Entry]
    known: frozenset[str]
    missing: tuple[Product, ...]

    @property
    def summary(self) -> str:
        again = sum(entry.id in self.known for entry in self.entries)
        return f"{len(self.entries) - again:,} new, {again:,} already in the catalogue"


@dataclass(frozen=True)
class Accepted:
    """An entry with its usable photos. If it is `incomplete`, the product keeps its old ones."""

    entry: Entry
    photos: tuple[StagedPhoto, ...]
    incomplete: bool

    def change(self) -> Change:
        entry, photos = self.entry, (photo.read() for photo in self.photos)
        return Change(entry.id, photos, entry.name, entry.fields, self.incomplete, entry.archived)


def plan(contents: Contents, catalogue: Catalogue | None) -> Plan:
    none = Listing(())
    on_sale, archived = (catalogue.products, catalogue.archived) if catalogue else (none, none)
    known = {product.id: product for product in (*on_sale, *archived)}
    entries = list(_under_known_ids(contents.entries, known))
    spared = {entry.id for entry in entries} | contents.unread
    missing = [p for p in on_sale if p.id not in spared and p.style not in contents.unread]
    return Plan(entries, frozenset(known), tuple(missing))


def accept(plan: Plan, staged: Staged, *, verbatim: bool) -> tuple[list[Accepted], list[Skipped]]:
    """A new product needs a usable photo of its own. A known one may bring only its fields."""
    shared, skipped = (set(), []) if verbatim else _shared(plan.entries, staged)
    accepted = []
    for entry in plan.entries:
        results = [staged[photo] for photo in entry.photos]
        faults = [Skipped(entry.place, result) for result in results if isinstance(result, str)]
        photos = {r.digest: r for r in results if not isinstance(r, str) and r.digest not in shared}
        skipped += faults
        if photos or entry.id in plan.known:
            accepted.append(Accepted(entry, tuple(photos.values()), bool(faults)))
        elif not faults:
            reason = f'The product "{entry.id}" has no photo{" of its own" * bool(results)}.'
            skipped.append(Skipped(entry.place, reason))
    return accepted, skipped


def _under_known_ids(entries: Sequence[Entry], known: Mapping[str, Product]) -> Iterator[Entry]:
    taken = {entry.id for entry in entries}
    for entry in entries:
        earlier = None if entry.id in known or entry.alias in taken else known.get(entry.alias)
        if earlier and _colour(earlier.fields) == _colour(entry.fields):
            taken.add(earlier.id)
            entry = replace(entry, id=earlier.id)
        yield entry


def _colour(fields: Mapping[str, str]) -> list[str]:
    return [value.casefold() for key, value in fields.items() if plain(key) in formats.COLOUR]


def _shared(entries: Sequence[Entry], staged: Staged) -> tuple[set[str], list[Skipped]]:
    """The photos that too many styles have, by content, and a report of each."""
    owners: dict[str, dict[str, str]] = defaultdict(dict)
    names: dict[str, str] = {}
    for entry in entries:
        for photo in entry.photos:
            if not isinstance(result := staged[photo], str):
                owners[result.digest][entry.id] = entry.fields.get("style") or entry.id
                names.setdefault(result.digest, photo.name)
    reports = {
        digest: Skipped(
            names[digest],
            f"{len(styles):,} products share this photo ({', '.join([*styles][:3])}, ...), "
            "as they would a size chart, so it is not indexed.",
        )
        for digest, styles in owners.items()
        if len(set(styles.values())) > MAX_STYLES_PER_PHOTO or len(styles) > MAX_COLOURWAYS
    }
    return set(reports), list(reports.values())
